//! `ibwhy events`.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Context;

use super::Outcome;
use super::inputs::{InputArgs, complain_of_problems};
use super::live::stop_on_signal;
use super::output::{self, Format, FormatArg};
use super::redact::{Draft, RedactArg};
use crate::model::evidence::Evidence;
use crate::model::omission::OmissionKind;
use crate::read::log::Item;
use crate::report::event;
use crate::report::redact::{Known, Syntax};
use crate::report::terminal::printable;
use crate::run::follow::{POLL, Tail};

/// List every decoded record, in input order
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dmesg | ibwhy events\n  ibwhy events --format json opensm.log"
)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    format: FormatArg,

    /// List only the lines that look like RDMA errors and were not understood
    #[arg(long)]
    unknown: bool,

    /// Go on as the files or /dev/kmsg grow, across rotation, until interrupted
    #[arg(short, long, requires = "inputs", conflicts_with = "redact")]
    follow: bool,

    #[command(flatten)]
    redact: RedactArg,
}

type Writer = fn(&mut dyn io::Write, &str, &Item) -> io::Result<()>;

fn listed(item: Item, unknown: bool) -> Option<Item> {
    match unknown {
        true => item.not_understood(),
        false => Some(item).filter(|item| !matches!(item, Item::Unknown { .. })),
    }
}

fn follow(inputs: &InputArgs, write: Writer, unknown: bool) -> anyhow::Result<Outcome> {
    let rules = inputs.config.read()?.rules;
    let open = |path: &PathBuf| {
        Tail::open(path, &rules).with_context(|| format!("cannot follow {}", path.display()))
    };
    let mut tails: Vec<Tail> = inputs.inputs.iter().map(open).collect::<Result<_, _>>()?;
    let (window, stop) = (inputs.window()?, stop_on_signal()?);
    let mut outcome = Outcome::Clean;
    output::print(|out| {
        loop {
            let (is_last, mut has_more, mut items) =
                (stop.load(Ordering::Relaxed), false, Vec::new());
            let window = window.at(jiff::Timestamp::now());
            for tail in &mut tails {
                has_more |= tail.poll(&mut |item| items.push(item))?;
                for problem in tail.take_problems() {
                    output::complain(&problem.to_string());
                    outcome = Outcome::Failed;
                }
                if is_last {
                    tail.finish(&mut |item| items.push(item));
                }
                items.retain_mut(|item| window.admits(item));
                items
                    .drain(..)
                    .filter_map(|item| listed(item, unknown))
                    .try_for_each(|item| write(out, &tail.name, &item))?;
            }
            out.flush()?;
            if is_last {
                return Ok(());
            }
            crate::run::wait(if has_more { Duration::ZERO } else { POLL }, &stop);
        }
    })?;
    Ok(outcome)
}

/// Standard output holds only records, so this goes to standard error.
fn say_what_is_left_out(evidence: &Evidence) -> Outcome {
    for problem in evidence.problems().iter().filter(|problem| problem.skipped) {
        output::complain(&printable(&format!("skipped {problem}")));
    }
    // The problems name what was unread, and a list of records gives no all-clear to take away.
    let is_said = |kind| !matches!(kind, OmissionKind::Unread | OmissionKind::Unknown);
    for omission in evidence.omissions().iter().filter(|it| is_said(it.kind)) {
        output::complain(&omission.text);
    }
    complain_of_problems(evidence)
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let inputs = args.inputs.or_standard_input("events")?;
    let (write, syntax): (Writer, _) = match args.format.format {
        Format::Text => (event::write_text, Syntax::Text),
        Format::Json => (event::write_json, Syntax::Json),
    };
    if args.follow {
        return follow(&inputs, write, args.unknown);
    }
    let mut outcome = Ok(Outcome::Clean);
    let (mut draft, mut known) = (args.redact.draft()?, Known::default());
    output::print(|out| {
        let mut result = Ok(());
        let evidence = inputs.stream(&mut |file, item| {
            if draft.is_some() {
                known.file(file);
                known.item(&item);
            }
            if let Some(item) = listed(item, args.unknown) {
                result = write(draft.as_mut().map_or(&mut *out, Draft::out), file, &item);
            }
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if let (Some(draft), Ok(evidence), Ok(())) = (draft, &evidence, &result) {
            known.evidence(evidence);
            result = draft.publish(known, syntax, out);
        }
        outcome = evidence.map(|evidence| say_what_is_left_out(&evidence));
        result
    })?;
    outcome
}
