//! Single records, as `events` prints them.

use std::io::{self, Write};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;

use super::terminal::{printable, severity_style};
use crate::diagnose::catalog::severity;
use crate::diagnose::describe;
use crate::diagnose::words::after;
use crate::model::event::Event;
use crate::model::incident::Severity;
use crate::model::stored::Stored;
use crate::read::log::Item;

#[derive(Serialize, JsonSchema)]
struct Line<'a, T> {
    file: &'a str,
    #[serde(flatten)]
    rest: T,
}

#[derive(Serialize, JsonSchema)]
struct Judged<'a> {
    /// Of this record taken alone.
    severity: Severity,
    #[serde(flatten)]
    event: &'a Event,
}

#[derive(Serialize)]
struct Numbered<T> {
    line: u64,
    #[serde(flatten)]
    rest: T,
}

pub fn schema() -> schemars::Schema {
    SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Stored<Line<'_, Judged<'_>>>>()
}

fn write_line(out: &mut dyn Write, file: &str, rest: impl Serialize) -> io::Result<()> {
    super::json::write(out, &Stored::new(Line { file, rest }))
}

pub fn write_json(out: &mut dyn Write, file: &str, item: &Item) -> io::Result<()> {
    match item {
        Item::Event(event) => {
            write_line(out, file, Judged { severity: severity::alone(&event.signature), event })
        }
        Item::Fact { line, fact } => write_line(out, file, Numbered { line: *line, rest: fact }),
        Item::Unknown { line, text } => {
            write_line(out, file, serde_json::json!({"line": line, "not_understood": text}))
        }
        Item::Relayed(file, item) => write_json(out, file, item),
    }
}

/// Facts are for programs, and are left out.
pub fn write_text(out: &mut dyn Write, file: &str, item: &Item) -> io::Result<()> {
    let file = printable(file);
    match item {
        Item::Event(event) => {
            let Event { signature, instance } = &**event;
            let severity = severity::alone(signature);
            let style = severity_style(severity);
            let words = format!(
                "{}{}{}{}: {}{}{}",
                instance.time.map(|time| format!("{time} ")).unwrap_or_default(),
                signature.source.title(),
                after(" on ", signature.host.as_ref()),
                after(" ", describe::device(signature)),
                describe::what(signature),
                after("; to ", describe::peer(signature)),
                describe::particulars(instance),
            );
            writeln!(
                out,
                "{file}:{}: {style}{severity}{style:#}: {}",
                instance.line,
                printable(&words)
            )
        }
        Item::Fact { .. } => Ok(()),
        Item::Relayed(file, item) => write_text(out, file, item),
        Item::Unknown { line, text } => {
            writeln!(out, "{file}:{line}: not understood: {}", printable(text))
        }
    }
}
