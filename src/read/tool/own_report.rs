//! ibwhy's own reports. They quote evidence, and often lie beside it or at the end of a job's log.

use bstr::ByteSlice;

use super::found::Found;
use super::line::Line;
use super::parse::pattern;
use super::reader::{Tool, Trigger};
use crate::read::carrier::Carrier;

pub const TRIGGER: Trigger = Trigger {
    pattern: concat!(
        r"confidence: (high|medium|low)\s*$|with [\d,]+ RDMA records?[. ]|No RDMA failure found\.",
        r#"|that may tell of RDMA errors;|"schema": ?1,|<meta http-equiv="Content-Security-Policy""#,
        r"|(?:error|info) +(?:Job \S+|Job in .+|The job): [^:]",
        r"|# HELP ibwhy_|ibwhy_incident\{",
    ),
    hints: &[
        "confidence: ",
        "error   job ",
        "info    job ",
        "error   the job",
        "info    the job",
        " rdma record",
        "no rdma failure found",
        "that may tell of",
        "# help ibwhy_",
        "ibwhy_incident{",
        "\"schema\":1,",
        "\"schema\": 1,",
        "style-src 'unsafe-inline'\"><title>",
    ],
    ..Trigger::PLAIN
};

/// As ibwhy writes it, and as Python writes it again.
const JSON_STARTS: [&str; 2] = [r#"{"schema":1,"incidents":["#, r#"{"schema": 1, "incidents": ["#];
const METRIC: &str = r"^(?:# (?:HELP|TYPE) )?ibwhy_[a-z_]+[{ ]";
/// The least that a report indents by.
const INDENT: &[u8] = b"  ";
const HTML_HEAD: &str = r#"content="default-src 'none'; style-src 'unsafe-inline'"><title>"#;
/// The most lines that a headline takes, with the line of times and counts below it.
const HEADLINE_LINES: usize = 8;
/// The most lines between a note and the footer: other notes, and a host's ports.
const NOTE_LINES: usize = 60;

pub fn is_json(line: &[u8]) -> bool {
    JSON_STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
}

/// The part of a report that the last line belonged to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    None,
    /// Indented lines belong to it.
    Block,
    /// A block whose indents were lost in pasting. An empty line ends it.
    FlatBlock,
    Page,
}

/// What stands before a report's lines: nothing, mail's quoting, a label or a time.
#[derive(Default)]
struct Margin(Vec<u8>);

impl Margin {
    fn of(line: &[u8]) -> Self {
        Self(line[..line.len() - Carrier::peel(line).message.len()].to_vec())
    }

    /// Whether `line` has this margin, with other numbers perhaps, and is indented beyond it.
    fn indents(&self, line: &[u8]) -> bool {
        let is_alike = |(a, b): (&u8, &u8)| a == b || a.is_ascii_digit() && b.is_ascii_digit();
        line.get(self.0.len()..).is_some_and(|rest| rest.starts_with(INDENT))
            && self.0.iter().zip(line).all(is_alike)
    }
}

#[derive(Default)]
pub struct Reader {
    part: Part,
    /// Of the line that began the part.
    label: String,
    margin: Margin,
}

fn message(line: &[u8]) -> &[u8] {
    Carrier::peel(line).message.trim_ascii_end()
}

fn starts_footer(line: &[u8]) -> bool {
    let start = pattern!(concat!(
        r"^(?:No RDMA failure found\.|Cannot tell: not everything could be read",
        r"|Only (?:known|past) faults were found\.",
        r"|Read [\d,]+ lines? in [\d,]+ files?, with |Checked [\d,]+ adapters? on ",
        r"|Not understood: [\d,]+ lines? that may tell)"
    ));
    message(line).to_str().is_ok_and(|text| start.is_match(text))
}

fn gives_confidence(line: &[u8]) -> bool {
    let levels = ["confidence: high", "confidence: medium", "confidence: low"];
    levels.iter().any(|level| line.trim_ascii_end().ends_with_str(level))
}

fn following<'a>(line: &Line<'a>) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    line.raw.following().map(|next| next.bytes())
}

impl Reader {
    /// Other programs start lines with a severity too, so the lines below must bear it out.
    fn block_under_headline(&self, line: &Line<'_>) -> Option<Part> {
        let below = || following(line).take(HEADLINE_LINES);
        let leads_to_footer = || following(line).take(NOTE_LINES).any(starts_footer);
        let is_padded =
            ["error   ", "warning ", "info    "].iter().any(|it| line.text.starts_with(it));
        let is_of_job =
            is_padded && ["Job ", "The job: "].iter().any(|it| line.text[8..].starts_with(it));
        if is_of_job {
            let is_indented = below().next().is_none_or(|next| self.margin.indents(next));
            Some(if is_indented { Part::Block } else { Part::FlatBlock })
        } else if below().take_while(|next| self.margin.indents(next)).any(gives_confidence) {
            Some(Part::Block)
        } else if below().take(2).any(gives_confidence) && !is_cut_off(line) {
            Some(Part::FlatBlock)
        } else {
            (is_padded && leads_to_footer()).then_some(Part::Block)
        }
    }

    /// The part that `line` starts, if any.
    fn part_starting_at(&mut self, line: &Line<'_>) -> Option<Part> {
        line.label.clone_into(&mut self.label);
        self.margin = Margin::of(line.raw.bytes());
        let has_incidents = |next| message(next).starts_with(br#""incidents": ["#);
        if matches!(line.text.split_once(' '), Some(("error" | "warning" | "info", _))) {
            self.block_under_headline(line)
        } else if starts_footer(line.raw.bytes()) {
            Some(if line.text.ends_with(':') { Part::Block } else { Part::None })
        } else if is_json(line.text.as_bytes()) || pattern!(METRIC).is_match(line.text) {
            Some(Part::None)
        } else if line.text == r#""schema": 1,"#
            && following(line).next().is_some_and(has_incidents)
        {
            self.margin.0.truncate(self.margin.0.strip_suffix(INDENT)?.len());
            Some(Part::Block)
        } else {
            line.text.contains(HTML_HEAD).then_some(Part::Page)
        }
    }
}

/// With no indents, only the footer shows that a report goes on to its end.
fn is_cut_off(line: &Line<'_>) -> bool {
    !following(line).any(starts_footer)
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, _: &mut Found<'_>) -> Option<()> {
        let is_anothers = !self.label.is_empty() && self.label != line.label;
        if is_anothers && !matches!(self.part, Part::None | Part::Page) {
            return None;
        }
        self.part = match std::mem::take(&mut self.part) {
            Part::Page if line.text.contains("</html>") => Part::None,
            // Each of its lines closes an element or a rule of style.
            Part::Page if line.text.contains("</") || line.text.ends_with("; }") => Part::Page,
            _ if line.text.is_empty() => return None,
            Part::Block if self.margin.indents(line.raw.bytes()) => Part::Block,
            Part::FlatBlock => Part::FlatBlock,
            _ => self.part_starting_at(line)?,
        };
        Some(())
    }
}
