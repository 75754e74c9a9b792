//! Results for programs.

use std::io::{self, Write};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;

use super::Report;
use super::unknown::NotUnderstood;
use crate::diagnose::job::recurring;
use crate::model::evidence::{InputFormat, Problem};
use crate::model::history::History;
use crate::model::host::Host;
use crate::model::incident::Incident;
use crate::model::job::{Job, Recurrence};
use crate::model::omission::Omission;

pub const SCHEMA: u32 = 1;

/// Writes `value` and a line end.
pub fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    // JSON lets DEL, C1 controls and direction overrides through, and a terminal obeys them.
    for c in serde_json::to_string(value)?.split_inclusive(super::terminal::is_unprintable) {
        match c.chars().next_back().filter(|last| super::terminal::is_unprintable(*last)) {
            Some(last) => write!(out, "{}\\u{:04x}", &c[..c.len() - last.len_utf8()], last as u32)?,
            None => out.write_all(c.as_bytes())?,
        }
    }
    writeln!(out)
}

/// The report of `explain`, `host` and `scan`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Report")]
struct Document<'a> {
    schema: u32,
    incidents: &'a [Incident],
    /// The failed ones first.
    jobs: &'a [Job],
    /// The hosts that failed first in several of them.
    recurring_hosts: Vec<Recurrence>,
    history: &'a History,
    fabric: super::fabric::Summary,
    hosts: Vec<&'a Host>,
    /// Every file, in the order of their names.
    inputs: Vec<Input<'a>>,
    read: Amounts,
    /// Lines that look like RDMA errors and were not understood.
    not_understood: NotUnderstood,
    problems: &'a [Problem],
    /// What the report does not cover.
    left_out: &'a [Omission],
}

#[derive(Serialize, JsonSchema)]
struct Input<'a> {
    file: &'a str,
    format: InputFormat,
}

#[derive(Serialize, JsonSchema)]
struct Amounts {
    files: u64,
    lines: u64,
    records: u64,
}

pub fn report_schema() -> Schema {
    SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Document<'_>>()
}

pub fn write_report(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let Report { evidence, world, incidents, .. } = report;
    let document = Document {
        schema: SCHEMA,
        incidents,
        jobs: &report.jobs,
        recurring_hosts: recurring(&report.jobs),
        history: &report.history,
        fabric: super::fabric::summary(&world.map, report.lists_links),
        hosts: world.hosts.values().map(|view| &*view.now).collect(),
        inputs: evidence.inputs.iter().map(|(file, it)| Input { file, format: *it }).collect(),
        read: Amounts {
            files: evidence.files,
            lines: evidence.lines,
            records: evidence.log.records(),
        },
        not_understood: NotUnderstood::of(&evidence.log),
        problems: &evidence.problems,
        left_out: &report.left_out,
    };
    write(out, &document)
}
