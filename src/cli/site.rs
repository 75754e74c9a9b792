//! `ibwhy site`.

use std::io::{self, Write};

use anyhow::Context;
use jiff::civil::Date;

use super::config::{ConfigArg, DEFAULT};
use super::host_source::SourceArgs;
use super::inputs::{InputArgs, complain_of_problems};
use super::{Outcome, output};
use crate::diagnose::world::map::LIVE;
use crate::model::incident::Severity;
use crate::read::log::Item;
use crate::read::site::Site;
use crate::report::terminal::printable;
use crate::report::{self, Report};
use crate::wire::number::counted;

/// Write or check the site file: expected state, known faults and a site's own messages
#[derive(clap::Subcommand)]
pub enum What {
    /// Print a site file from good hosts or a good fabric; with no input, from this host
    #[command(
        after_help = "Examples:\n  ibwhy site write > /etc/ibwhy.toml\n  ibwhy site write good.snapshot bundles/"
    )]
    Write {
        #[command(flatten)]
        source: SourceArgs,
        #[command(flatten)]
        inputs: Box<InputArgs>,
    },
    /// Check the site file, and run its rules' examples
    Check {
        #[command(flatten)]
        config: ConfigArg,
    },
}

fn write(source: &SourceArgs, inputs: &InputArgs) -> anyhow::Result<Outcome> {
    // The shell may already have emptied the site file, and the old one has no say in the new.
    let mut evidence = inputs.read_for(&Site::default(), None)?;
    if inputs.inputs.is_empty() || source.sysfs.is_some() {
        evidence.hosts.push((LIVE.into(), source.read()?));
    }
    if complain_of_problems(&evidence) == Outcome::Failed {
        return Ok(Outcome::Failed);
    }
    let report = Report::of(&evidence);
    anyhow::ensure!(
        report::site::has_subject(&report.world),
        "found no active port and no topology\nGive a snapshot, a bundle, or the output of ibstat or ibnetdiscover."
    );
    output::print(|out| report::site::write(out, &report.world))?;
    let Some(alarm) = report.incidents.iter().find(|it| it.severity > Severity::Info) else {
        return Ok(Outcome::Clean);
    };
    let summary = printable(&alarm.summary);
    output::complain(&format!(
        "the file may take a fault for what is expected: {summary}\n`ibwhy explain` or `ibwhy host` lists them all; repair them, or edit the file."
    ));
    Ok(Outcome::Findings)
}

fn describe(out: &mut dyn Write, name: &str, site: &Site, today: Date) -> io::Result<()> {
    let examples: Vec<_> = site.rules.examples().flatten().collect();
    let counts = [
        counted(site.file.expected.len(), "expectation"),
        counted(site.file.cables.len(), "cable"),
        counted(site.file.known.len(), "known fault"),
        counted(examples.len(), "rule"),
    ];
    writeln!(out, "{} is valid: {}.", printable(name), counts.join(", "))?;
    for known in site.file.known.iter().filter(|it| !it.note.holds_on(Some(today))) {
        let line =
            format!("{} was known until {}: {}", known.part, known.note.until, known.note.reason);
        writeln!(out, "expired: {}", printable(&line))?;
    }
    let mut events = examples.into_iter().map(|(_, event)| Item::Event(Box::new(event)));
    events.try_for_each(|event| report::event::write_text(out, "rule", &event))
}

fn check(config: &ConfigArg) -> anyhow::Result<Outcome> {
    let path = config.path().with_context(|| {
        format!("there is no {DEFAULT}\nName a site file with --config, or make one with `ibwhy site write`.")
    })?;
    let (site, today) = (config.read()?, super::period::today());
    output::print(|out| describe(out, &path.display().to_string(), &site, today))?;
    Ok(Outcome::Clean)
}

pub(super) fn run(what: What) -> anyhow::Result<Outcome> {
    match what {
        What::Write { source, inputs } => write(&source, &inputs),
        What::Check { config } => check(&config),
    }
}
