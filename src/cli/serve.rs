//! `ibwhy serve`.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Context;
use jiff::Timestamp;

use super::host_source::SourceArgs;
use super::inputs::{InputArgs, complain_of_problems, seconds};
use super::live::{LiveArgs, stop_on_signal};
use super::{Outcome, output};
use crate::model::evidence::Problem;
use crate::model::fabric::Fabric;
use crate::model::host::Host;
use crate::probe::host::kernel_log;
use crate::probe::sweep::Sweep;
use crate::run::follow::{POLL, Tail};
use crate::run::http::{self, Page};
use crate::run::scan::{Plan, scan};
use crate::run::watch::Watch;

/// Export Prometheus metrics at /metrics; inputs are a baseline and names
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ibwhy serve\n  ibwhy serve --listen 0.0.0.0:9316 --scan 300 --log /var/log/opensm.log good.snapshot"
)]
pub struct Args {
    /// Where to listen
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:9316")]
    listen: SocketAddr,

    /// How often to read this host
    #[arg(long, value_name = "SECONDS", default_value = "15", value_parser = seconds)]
    interval: Duration,

    /// Also scan the subnet, this often. One node of a subnet is enough
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    scan: Option<Duration>,

    /// Follow this log, besides the kernel's
    #[arg(long, value_name = "FILE")]
    log: Vec<PathBuf>,

    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    live: LiveArgs,
}

/// Whether `period` has passed since `last`, which is then set to now.
fn is_due(last: &mut Option<Instant>, period: Duration) -> bool {
    last.take_if(|last| last.elapsed() >= period);
    last.is_none() && last.replace(Instant::now()).is_none()
}

/// Takes in what is new in a log, and returns whether there may be more at once.
fn read_on(tail: &mut Tail, watch: &mut Watch, now: Timestamp) -> bool {
    let mut items = Vec::new();
    let polled = tail.poll(&mut |item| items.push(item));
    let written = tail.idle_since().map_or(now, |then| then.min(now));
    items.into_iter().for_each(|item| watch.note(&tail.name, item, written, now));
    for problem in tail.take_problems() {
        output::complain(&problem.to_string());
        watch.note_problem(problem, now);
    }
    watch.outcome("logs", polled, now).unwrap_or(false)
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let (keys, site) = (args.live.keys()?, args.inputs.config.read()?);
    let (mut base, stop) = (args.inputs.read_for(&site, None)?, stop_on_signal()?);
    if complain_of_problems(&base) == Outcome::Failed {
        return Ok(Outcome::Failed);
    }
    let expected = crate::diagnose::world::map::Map::of(&base).fabric;
    let open = |path: &PathBuf| {
        Tail::open(path, &site.rules).with_context(|| format!("cannot follow {}", path.display()))
    };
    let mut tails: Vec<Tail> = args.log.iter().map(open).collect::<Result<_, _>>()?;
    let complain = |error: anyhow::Error| output::complain(&format!("{error:#}"));
    let kernel = args.source.sysfs.is_none().then(|| open(&kernel_log::DEVICE.into()));
    if let Some(Err(error)) = &kernel {
        base.problems.push(Problem::new(kernel_log::DEVICE, error.root_cause()));
    }
    let mut watch = Watch::new(base, args.inputs.window()?, Timestamp::now());
    if let Some(kernel) = kernel {
        tails.extend(watch.outcome("logs", kernel, Timestamp::now()).map_err(complain));
    }
    let page = Page::default();
    let listener = TcpListener::bind(args.listen)
        .with_context(|| format!("cannot listen on {}", args.listen))?;
    eprintln!("ibwhy: serving http://{}/metrics", listener.local_addr()?);
    http::listen(listener, page.clone());

    // The device is opened anew each time, as the driver may have been reloaded.
    let sweep = || -> anyhow::Result<Fabric> {
        let mut exchange = args.live.connect(stop.clone())?;
        let fabric = scan(Sweep::new(&mut exchange, &keys, &expected), &Plan::default(), |_| ())?;
        Ok(Fabric { taken: Some(Timestamp::now().into()), ..fabric })
    };
    let (mut last_reading, mut last_scan) = (None, None);
    while !stop.load(Ordering::Relaxed) {
        let (now, mut has_more) = (Timestamp::now(), false);
        for tail in &mut tails {
            has_more |= read_on(tail, &mut watch, now);
        }
        let is_reading_due = is_due(&mut last_reading, args.interval);
        if is_reading_due
            && let Ok(host) = watch.outcome("host", args.source.read(), now).map_err(complain)
        {
            watch.add_host(Host { taken: Some(now.into()), ..host });
        }
        let is_scan_due = args.scan.is_some_and(|period| is_due(&mut last_scan, period));
        if is_scan_due && let Ok(fabric) = watch.outcome("scan", sweep(), now).map_err(complain) {
            watch.add_scan(fabric);
        }
        if is_reading_due || is_scan_due {
            let mut text = Vec::new();
            watch.write(&mut text, now)?;
            page.set(text);
        }
        std::thread::sleep(if has_more { Duration::ZERO } else { POLL.min(args.interval) });
    }
    Ok(Outcome::Clean)
}
