//! `ibwhy explain`, and the report that `host` and `scan` share with it.

use std::collections::BTreeSet;
use std::io;
use std::mem::ManuallyDrop;

use anyhow::Context;
use clap::ValueEnum;
use nodeset::NodeSet;

use super::Outcome;
use super::inputs::{InputArgs, complain_of_problems};
use super::output;
use super::redact::RedactArg;
use crate::model::evidence::{Evidence, Problem};
use crate::model::host::short;
use crate::model::incident::Severity;
use crate::read::hostlist;
use crate::report::redact::{Known, Syntax};
use crate::report::{self, Report};

/// More hosts than any cluster has.
const MAX_EXPECTED: u64 = 1 << 20;

/// Turn logs and saved tool output into a verdict for each job, and ranked incidents
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ibwhy explain slurm-4711.out logs/\n  journalctl -k | ibwhy explain"
)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    report: ReportArgs,

    /// The hosts whose bundles should be among the inputs; those missing are named
    #[arg(long, value_name = "node[001-512]")]
    expect: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
enum Bar {
    /// An incident above info
    Warning,
    /// An incident of that severity
    Error,
    /// A job's verdict that a host should be drained
    Drain,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Show everything: routine records, all evidence and causes, lines not understood
    #[arg(short, long)]
    pub verbose: bool,

    /// List each link of the fabric, with its names and rate
    #[arg(long)]
    links: bool,

    /// What makes the exit status 1
    #[arg(long, value_enum, value_name = "WHAT", default_value_t = Bar::Warning)]
    fail_on: Bar,

    #[command(flatten)]
    redact: RedactArg,
}

type Writer = fn(&mut dyn io::Write, &Report<'_>) -> io::Result<()>;

impl ReportArgs {
    /// Diagnoses `evidence` and prints the report.
    pub(super) fn print(&self, evidence: Evidence) -> anyhow::Result<Outcome> {
        // The process is about to end, which frees these faster.
        let evidence = &*ManuallyDrop::new(evidence);
        let report = ManuallyDrop::new(Report {
            is_verbose: self.verbose,
            lists_links: self.links,
            ..Report::of(evidence)
        });
        if let Some(node) = &evidence.manager {
            crate::run::trace::find(&report.world.map, node).context("--sm")?;
        }
        let (write, syntax): (Writer, _) = match self.format {
            Format::Html => (report::html::write_report, Syntax::Html),
            Format::Text => (report::text::write_report, Syntax::Text),
            Format::Json => (report::json::write_report, Syntax::Json),
        };
        let draft = self.redact.draft()?;
        output::print(|out| {
            let Some(mut draft) = draft else { return write(out, &report) };
            write(draft.out(), &report)?;
            draft.publish(Known::of(&report), syntax, out)
        })?;
        let reaches = |bar| report.incidents.iter().any(|incident| incident.severity >= bar);
        let found = match self.fail_on {
            Bar::Warning => reaches(Severity::Warning),
            Bar::Error => reaches(Severity::Error),
            Bar::Drain => report.jobs.iter().any(|job| !job.drain.is_empty()),
        };
        Ok(complain_of_problems(evidence).max(if found {
            Outcome::Findings
        } else {
            Outcome::Clean
        }))
    }
}

/// Names the hosts of `expected` of which there is no reading.
fn note_missing(expected: &NodeSet, evidence: &mut Evidence) {
    let present: BTreeSet<&str> =
        evidence.hosts.iter().map(|(_, host)| short(&host.name)).collect();
    // Folding the missing names takes quadratic time, and there may be a million.
    let found: Vec<String> = expected.iter().filter(|it| present.contains(short(it))).collect();
    let missing = expected.difference(&found.join(",").parse().unwrap_or_default());
    if !missing.is_empty() {
        evidence.problems.push(Problem::new(missing, "no bundle among the inputs"));
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let expected = args.expect.as_deref().map(|list| hostlist::parse(list, MAX_EXPECTED));
    let expected = expected.transpose().context("--expect")?;
    let mut evidence = args.inputs.or_standard_input("explain")?.read()?;
    if let Some(expected) = &expected {
        note_missing(expected, &mut evidence);
    }
    args.report.print(evidence)
}
