//! `ibwhy verify`.

use std::time::Duration;

use super::Outcome;
use super::host_source::SourceArgs;
use super::inputs::{InputArgs, complain_of_problems, seconds};
use super::live::{LiveArgs, stop_on_signal};
use super::output::{self, Format, FormatArg};
use crate::diagnose::verify::adapter;
use crate::diagnose::world::World;
use crate::diagnose::world::map::{LIVE, Map};
use crate::model::evidence::Evidence;
use crate::model::fabric::PortState;
use crate::model::host::Host;
use crate::model::part::PartName;
use crate::model::verification::{Checked, Grade, overall};
use crate::probe::sweep::Sweep;
use crate::report::terminal::printable;
use crate::report::verification;
use crate::run::verify::{Test, verify};
use crate::run::wait;

/// Pass or fail for a link or an adapter after a repair; an earlier topology says how it should be
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ibwhy verify leaf05:9\n  ibwhy verify gpu07:mlx5_3 good.snapshot --interval 600\n  ibwhy verify mlx5_3"
)]
pub struct Args {
    /// Either end of a link, a host, or an adapter of this host
    part: String,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    format: FormatArg,

    /// How long the counters must stand still
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    interval: Duration,

    /// How many requests must cross the link with none lost
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u16).range(1..))]
    probes: u16,

    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    live: LiveArgs,
}

fn on_host(
    args: &Args,
    inputs: Evidence,
    part: &PartName,
    first: Host,
) -> anyhow::Result<Vec<Checked>> {
    let stamped = |host| (LIVE.into(), Host { taken: Some(jiff::Timestamp::now().into()), ..host });
    let has_link =
        adapter::ports(&first, part).iter().any(|(_, it)| it.state == Some(PortState::Active));
    let mut hosts = vec![stamped(first)];
    if has_link {
        std::thread::sleep(args.interval);
        hosts.push(stamped(args.source.read()?));
    }
    let evidence = Evidence { hosts, site: inputs.site, ..Evidence::default() };
    Ok(adapter::judge(&World::of(&evidence), part))
}

fn in_subnet(args: &Args, inputs: &Evidence, part: &PartName) -> anyhow::Result<Vec<Checked>> {
    let (keys, expected) = (args.live.keys()?, Map::of(inputs).fabric);
    let mut exchange = args.live.connect(stop_on_signal()?)?;
    let stop = exchange.pace.stop.clone();
    let test = Test { probes: args.probes.into(), interval: args.interval };
    let sweep = Sweep::new(&mut exchange, &keys, &expected);
    Ok(verify(sweep, inputs, part, test, |time| wait(time, &stop))?)
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let (part, inputs) = (PartName::new(&args.part), args.inputs.read()?);
    if complain_of_problems(&inputs) == Outcome::Failed {
        return Ok(Outcome::Failed);
    }
    let host = args.source.read()?;
    let spinner = output::spinner("verifying");
    let parts = if args.source.sysfs.is_some() || !adapter::ports(&host, &part).is_empty() {
        on_host(&args, inputs, &part, host)?
    } else {
        in_subnet(&args, &inputs, &part)?
    };
    spinner.finish_and_clear();
    anyhow::ensure!(
        !parts.is_empty(),
        "found no link or adapter named '{}'\nName a switch's port as leaf05:9, or an adapter as gpu07:mlx5_3. If its link is down, add an earlier topology.",
        printable(&args.part)
    );
    output::print(|out| match args.format.format {
        Format::Text => verification::write_text(out, &parts),
        Format::Json => verification::write_json(out, &parts),
    })?;
    Ok(match overall(&parts) {
        Grade::Pass => Outcome::Clean,
        Grade::Fail => Outcome::Findings,
        Grade::Unknown | Grade::Skipped => Outcome::Failed,
    })
}
