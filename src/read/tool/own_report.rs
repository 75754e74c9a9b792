//! ibwhy's own reports. They quote evidence, and often lie beside it or at the end of a job's log.

use super::*;
use crate::read::carrier::Carrier;

pub const SIGN: Sign = Sign {
    pattern: concat!(
        r"confidence: (high|medium|low)\s*$|with [\d,]+ RDMA records?\.|No RDMA failure found\.",
        r#"|that may tell of RDMA errors;|"schema": ?1,|<meta http-equiv="Content-Security-Policy""#,
        r"|# HELP ibwhy_|ibwhy_incident\{",
    ),
    hints: &[
        "confidence: ",
        " rdma record",
        "no rdma failure found",
        "that may tell of",
        "# help ibwhy_",
        "ibwhy_incident{",
        "\"schema\":1,",
        "\"schema\": 1,",
        "style-src 'unsafe-inline'\"><title>",
    ],
};

/// As ibwhy writes it, and as Python writes it again.
const JSON_STARTS: [&str; 2] = [r#"{"schema":1,"incidents":["#, r#"{"schema": 1, "incidents": ["#];
const METRIC: &str = r"^(?:# (?:HELP|TYPE) )?ibwhy_[a-z_]+[{ ]";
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
    /// Lines that are indented further than this belong to it.
    Block(usize),
    /// A block whose indents were lost in pasting. An empty line ends it.
    FlatBlock,
    /// A sentence of the footer that goes on in the next line.
    Sentence,
    Page,
}

#[derive(Default)]
pub struct Reader {
    part: Part,
    /// The label of the line that began the part.
    label: String,
}

/// A line's message, and the white space before that.
struct Indented<'a> {
    indent: usize,
    text: &'a [u8],
}

impl<'a> Indented<'a> {
    fn of(line: &'a [u8]) -> Self {
        let text = Carrier::peel(line).message;
        let prefix = &line[..line.len() - text.len()];
        let blanks = prefix.split(|byte| !matches!(byte, b' ' | b'\t')).map(<[u8]>::len);
        // A launcher pads its label too, but by as much on every line.
        Self { indent: blanks.sum(), text: text.trim_ascii_end() }
    }

    fn starts_footer(&self) -> bool {
        let start = pattern!(concat!(
            r"^(?:No RDMA failure found\.|Cannot tell: not everything could be read",
            r"|Read [\d,]+ lines? in [\d,]+ files?, with |Checked [\d,]+ adapters? on ",
            r"|Not understood: [\d,]+ lines? that may tell)"
        ));
        self.text.to_str().is_ok_and(|text| start.is_match(text))
    }

    fn gives_confidence(&self) -> bool {
        let levels = ["confidence: high", "confidence: medium", "confidence: low"];
        levels.iter().any(|level| self.text.ends_with_str(level))
    }
}

fn following<'a>(line: &Line<'a>) -> impl Iterator<Item = Indented<'a>> + use<'a> {
    line.raw.following().map(|next| Indented::of(next.bytes()))
}

/// Other programs start lines with a severity too, so the lines below must bear it out.
fn block_under_headline(line: &Line<'_>, own: &Indented<'_>) -> Option<Part> {
    let mut below = following(line).take(HEADLINE_LINES).take_while(|next| !next.text.is_empty());
    if !is_padded(line.text) {
        return below.take(2).any(|next| next.gives_confidence()).then_some(Part::FlatBlock);
    }
    let is_incident = below
        .find(|next| next.indent <= own.indent || next.gives_confidence())
        .is_some_and(|next| next.gives_confidence());
    let is_own = is_incident || following(line).take(NOTE_LINES).any(|next| next.starts_footer());
    let is_flat = following(line).next().is_some_and(|next| next.indent <= own.indent);
    is_own.then_some(if is_incident && is_flat { Part::FlatBlock } else { Part::Block(own.indent) })
}

/// The part that `line` starts, if any.
fn part_starting_at(line: &Line<'_>, own: &Indented<'_>) -> Option<Part> {
    let has_incidents = |next: Indented<'_>| next.text.starts_with(br#""incidents": ["#);
    if matches!(line.text.split_once(' '), Some(("error" | "warning" | "info", _))) {
        block_under_headline(line, own)
    } else if own.starts_footer() {
        Some(after_sentence(own))
    } else if is_json(own.text) || pattern!(METRIC).is_match(line.text) {
        Some(Part::None)
    } else if line.text == r#""schema": 1,"# && following(line).next().is_some_and(has_incidents) {
        Some(Part::Block(own.indent.checked_sub(1)?))
    } else {
        line.text.contains(HTML_HEAD).then_some(Part::Page)
    }
}

/// Whether a headline's text starts in the column where a report puts it.
fn is_padded(text: &str) -> bool {
    ["error   ", "warning ", "info    "].iter().any(|lead| text.starts_with(lead))
}

fn after_sentence(line: &Indented<'_>) -> Part {
    match line.text.last() {
        Some(b'.') => Part::None,
        Some(b':') => Part::Block(line.indent),
        _ => Part::Sentence,
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, _: &mut Found<'_>) -> Option<()> {
        let is_anothers = !self.label.is_empty() && self.label != line.label;
        if is_anothers && !matches!(self.part, Part::None | Part::Page) {
            return None;
        }
        let own = Indented::of(line.raw.bytes());
        self.part = match std::mem::take(&mut self.part) {
            Part::Page if line.text.contains("</html>") => Part::None,
            Part::Page => Part::Page,
            _ if own.text.is_empty() => return None,
            Part::Block(indent) if own.indent > indent => Part::Block(indent),
            Part::FlatBlock => Part::FlatBlock,
            Part::Sentence => after_sentence(&own),
            _ => {
                line.label.clone_into(&mut self.label);
                part_starting_at(line, &own)?
            }
        };
        Some(())
    }

    fn pause(&mut self) {
        if self.part != Part::Page {
            self.part = Part::None;
        }
    }
}
