//! The result of `verify`.

use std::io::{self, Write};

use serde::Serialize;

use super::layout::{BOLD, paragraph};
use super::terminal::printable;
use crate::model::verification::{Checked, Grade, overall};

fn word(grade: Grade) -> &'static str {
    ["skipped", "pass", "unknown", "fail"][grade as usize]
}

pub fn write_text(out: &mut dyn Write, parts: &[Checked]) -> io::Result<()> {
    for (index, part) in parts.iter().enumerate() {
        let verdict = match overall(std::slice::from_ref(part)) {
            Grade::Pass => "Pass",
            Grade::Fail => "Fail",
            Grade::Unknown | Grade::Skipped => "Cannot tell",
        };
        let gap = if index > 0 { "\n" } else { "" };
        writeln!(out, "{gap}{BOLD}{verdict}{BOLD:#}: {}", printable(&part.part))?;
        for it in &part.checks {
            let name = format!("{:?}", it.check).to_lowercase();
            paragraph(out, &format!("  {name:<9}{:<9}", word(it.result)), &it.text)?;
        }
    }
    Ok(())
}

pub fn write_json(out: &mut dyn Write, parts: &[Checked]) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        schema: u32,
        result: Grade,
        parts: &'a [Checked],
    }
    super::json::write(
        out,
        &Document { schema: super::json::SCHEMA, result: overall(parts), parts },
    )
}
