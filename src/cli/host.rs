//! `ibwhy host`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::explain::ReportArgs;
use super::host_source::SourceArgs;
use super::inputs::{InputArgs, seconds};
use super::save::{Destination, Kind};
use super::{Outcome, output};
use crate::diagnose::world::map::LIVE;
use crate::model::host::Host;
use crate::model::incident::{CauseClass, Incident, Severity};
use crate::model::omission::OmissionKind;
use crate::model::stored::Entry;
use crate::probe::host::kernel_log;
use crate::report::terminal::printable;
use crate::report::{self, Report};

/// Check this host's adapters, counters, settings and kernel log
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ibwhy host\n  ibwhy host --interval 10\n  ibwhy host --pid 4711 slurm-88.out"
)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    report: ReportArgs,

    /// Read the counters twice, this far apart, to tell what rises
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    interval: Option<Duration>,

    /// Write a snapshot; as a later input, it tells what has changed
    #[arg(long, value_name = "FILE", conflicts_with = "redact")]
    save: Option<PathBuf>,

    /// Write Prometheus metrics, for node_exporter's textfile collector
    #[arg(long, value_name = "FILE", conflicts_with = "redact")]
    metrics: Option<PathBuf>,

    /// Print one line and exit 1 only if an adapter or its link is broken now, or not as expected; for health checks
    #[arg(long, conflicts_with_all = ["inputs", "pid", "redact"], requires = "since")]
    drain_reason: bool,
}

/// Whether no adapter is missing from the reading, as one that went away in the middle of it is.
pub(super) fn is_read_whole(host: &Host) -> bool {
    host.is_whole && host.devices.iter().all(|device| !device.ports.is_empty())
}

/// Neither an old count nor what a user's program did to itself is the node's fault.
fn calls_for_draining(incident: &&Incident) -> bool {
    let is_of_node = incident.causes.first().is_some_and(|cause| {
        cause.id == "bad-cable" && incident.is_outage
            || matches!(cause.id, "firmware-fault" | "pcie-fault" | "overheating")
    });
    let is_of_program = incident.causes.iter().any(|cause| cause.class == CauseClass::Application);
    incident.severity == Severity::Error && is_of_node && !is_of_program
        || incident.severity > Severity::Info && incident.is_unfit
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let destination = |path: &Option<PathBuf>, kind| {
        path.as_deref().map(|path| Destination::new(path, kind)).transpose()
    };
    let snapshot = destination(&args.save, Kind::HostSnapshot)?;
    let metrics = destination(&args.metrics, Kind::Metrics)?;
    let stamped = |host: Host| Host {
        taken: host.taken.or_else(|| Some(jiff::Timestamp::now().into())),
        ..host
    };
    let earlier = args
        .interval
        .map(|interval| args.source.read().map(stamped).inspect(|_| std::thread::sleep(interval)))
        .transpose()?;
    let mut now = stamped(args.source.read()?);
    let log = args.source.kernel_log(&mut now);
    let mut evidence =
        args.inputs.read_with(log.as_deref().map(|log| (kernel_log::DEVICE, log)))?;
    let saved = snapshot.map(|mut snapshot| {
        args.source.guard(&now, &mut snapshot);
        if !is_read_whole(&now) {
            snapshot.mark_partial("not every adapter could be read");
        }
        snapshot.save(|out| report::stored::write(out, &now.name, Entry::of_host(&now)))
    });
    evidence.hosts.extend(earlier.into_iter().chain([now]).map(|host| (LIVE.into(), host)));
    let metrics = metrics.map(|mut metrics| {
        // Metrics quote no line, and node_exporter must read them: this host's own state is no secret.
        let copy = args.source.sysfs.as_ref().map(|root| root.join("class"));
        for source in args.inputs.inputs.iter().chain(&copy) {
            metrics.made_from(if source == "-" { Path::new("/dev/stdin") } else { source });
        }
        metrics.save(|out| report::metrics::write_report(out, &Report::of(&evidence)))
    });
    let outcome = if args.drain_reason {
        let report = Report::of(&evidence);
        let reason = report.incidents.iter().find(calls_for_draining);
        output::print(|out| {
            reason.map_or(Ok(()), |incident| writeln!(out, "{}", printable(&incident.summary)))
        })?;
        let unchecked = report.left_out.iter().find(|it| it.kind == OmissionKind::Unchecked);
        match (reason, unchecked) {
            (Some(_), _) => Outcome::Findings,
            (None, Some(omission)) => {
                output::complain(&printable(&omission.text));
                Outcome::Failed
            }
            (None, None) => Outcome::Clean,
        }
    } else {
        args.report.print(evidence)?
    };
    saved.transpose()?;
    metrics.transpose().map(|_| outcome)
}
