//! Where results and complaints go.

use std::io::{self, BufWriter, Write};

use anyhow::Context;
use clap::ValueEnum;

use crate::report::json;
use crate::report::lookup::Answer;
use crate::report::terminal::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct FormatArg {
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text, global = true)]
    pub format: Format,
}

/// Lets `write` print the result. A reader that has gone away, as `head` does, is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(anstream::stdout());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the result"),
    }
}

/// Shows on a terminal that work goes on.
pub fn spinner(work: &'static str) -> indicatif::ProgressBar {
    let spinner = indicatif::ProgressBar::new_spinner()
        .with_message(work)
        .with_finish(indicatif::ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(std::time::Duration::from_millis(200));
    }
    spinner
}

/// Prints a blank line between texts, or one JSON object a line.
pub fn print_answers(answers: &[Answer], format: Format) -> anyhow::Result<()> {
    print(|out| {
        answers.iter().enumerate().try_for_each(|(index, answer)| match format {
            Format::Json => json::write(out, &answer.json),
            Format::Text if index > 0 => writeln!(out).and_then(|()| answer.write_text(out)),
            Format::Text => answer.write_text(out),
        })
    })
}

/// Says on standard error what went wrong. Lines after the first give the remedy.
pub fn complain(message: &str) {
    let lines: Vec<String> = message.lines().map(|line| printable(line.trim())).collect();
    // There is nowhere left to report a failure to complain.
    let _ = writeln!(io::stderr(), "ibwhy: {}", lines.join("\n  "));
}
