//! `ibwhy scan`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::explain::ReportArgs;
use super::inputs::{InputArgs, seconds};
use super::live::{LiveArgs, stop_on_signal};
use super::save::{Destination, Kind};
use super::{Outcome, output};
use crate::diagnose::world::map::Map;
use crate::model::stored::Entry;
use crate::probe::sweep::Sweep;
use crate::report;
use crate::run::scan::{Plan, logged_suspects, scan};
use crate::run::wait;

/// Sweep the subnet and name its faulty parts; an earlier topology or snapshot is the baseline
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ibwhy scan --save good.snapshot\n  ibwhy scan good.snapshot /var/log/opensm.log\n  ibwhy scan --interval 60"
)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    report: ReportArgs,

    /// Also read the forwarding tables
    #[arg(long)]
    routes: bool,

    /// Also read bit error rates and modules, from NVIDIA's registers (not tried on hardware)
    #[arg(long)]
    phy: bool,

    /// Read the counters twice, this far apart, to tell what rises
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    interval: Option<std::time::Duration>,

    /// Send this many more requests across every link, to find one that loses few
    #[arg(long, value_name = "N", default_value_t = 0)]
    probes: u16,

    /// Write a snapshot, which explain, scan and others take as input
    #[arg(long, value_name = "FILE", conflicts_with = "redact")]
    save: Option<PathBuf>,

    #[command(flatten)]
    live: LiveArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let keys = args.live.keys()?;
    let snapshot = args.save.as_deref().map(|path| Destination::new(path, Kind::FabricSnapshot));
    let snapshot = snapshot.transpose()?;
    let mut evidence = args.inputs.read()?;
    let mut exchange = args.live.connect(stop_on_signal()?)?;
    let stop = exchange.pace.stop.clone();
    let expected =
        if keys.by_port.is_empty() { Default::default() } else { Map::of(&evidence).fabric };
    let plan = Plan {
        routes: args.routes,
        phy: args.phy,
        interval: args.interval,
        probes: args.probes.into(),
        suspects: logged_suspects(&evidence),
    };
    let spinner = output::spinner("scanning");
    let mut fabric =
        scan(Sweep::new(&mut exchange, &keys, &expected), &plan, |time| wait(time, &stop))?;
    spinner.finish_and_clear();
    fabric.taken = Some(jiff::Timestamp::now().into());
    let saved = snapshot.map(|mut snapshot| {
        // Only root may ask the subnet, as a rule.
        snapshot.keep_private();
        if !fabric.is_whole || stop.load(Ordering::Relaxed) {
            snapshot.mark_partial("the scan was cut short");
        }
        snapshot.save(|out| report::stored::write(out, "the subnet", Entry::of_fabric(&fabric)))
    });
    let has_counters = fabric.ports().any(|(_, port)| port.counters.is_some());
    evidence.fabrics.push(fabric);
    let outcome = args.report.print(evidence)?;
    saved.transpose()?;
    anyhow::ensure!(
        has_counters || outcome != Outcome::Clean,
        "no port's counters could be read\nThey are asked for by LID, which needs routes and a partition shared with each node."
    );
    Ok(outcome)
}
