//! The parts that fail most, and the links whose error rate grows, as text.

use std::io::{self, Write};

use super::Report;
use super::layout::{BOLD, paragraph};
use crate::diagnose::history::words;

/// Without `-v`, so many of each list are shown.
const SHOWN: usize = 5;

pub fn write(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let history = &report.history;
    // An incident has told all of its own part, and one part makes no ranking.
    let is_told = matches!(&history.parts[..], [only]
        if report.incidents.iter().any(|it| it.failures == only.failures));
    let parts = history.parts.iter().filter(|_| !is_told);
    let lists: [Vec<String>; 2] = [
        parts.map(|it| format!("{} {}", it.part, words::of_part(it))).collect(),
        history.growing.iter().map(|it| format!("{} {}", it.part, words::of_trend(it))).collect(),
    ];
    if lists.iter().all(Vec::is_empty) {
        return Ok(());
    }
    writeln!(out, "{BOLD}History{BOLD:#}")?;
    for lines in lists {
        let shown = if report.is_verbose { lines.len() } else { lines.len().min(SHOWN) };
        lines[..shown].iter().try_for_each(|line| paragraph(out, "  - ", line))?;
        if shown < lines.len() {
            writeln!(out, "  - and {} more (-v)", lines.len() - shown)?;
        }
    }
    writeln!(out)
}
