//! All dialects, indexed for searching.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::{relay, row};
use crate::model::source::Source;
use crate::read::carrier::json;
use crate::read::dialect;
use crate::read::pattern::header::writers;
use crate::read::pattern::rule::{Dialect, Rule};
use crate::read::prefilter::{Prefilter, WINDOW};
use crate::read::tool::{self, ToolId};

/// How far from its start a record's clauses and marks are looked for.
pub const MAX_RECORD: usize = 1024;

/// A traceback's heading, and a frame of one whose heading was cut off.
const FRAME_HINTS: [&[u8]; 2] = [b"traceback (most recent call last)", b".py\", line "];

/// A rule's index, by dialect. Earlier rules sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleId {
    dialect: u16,
    rule: u16,
}

/// What the prefilter has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitKind {
    /// An offset where a rule may match.
    Start(RuleId),
    /// A line in which a rule may match.
    Neighbour(RuleId),
    Row,
    /// A line of a Python traceback.
    Frame,
    /// A line that ibwhy wrote, or whose JSON hides its words.
    Stored,
    /// A line that a tool may have printed.
    Tool(ToolId),
}

/// What to look for, so that no match of `rule` is missed.
fn search_texts(rule: &'static Rule, id: RuleId) -> impl Iterator<Item = (&'static [u8], HitKind)> {
    let has_short_start = rule.starts.iter().any(|start| start.text.len() < WINDOW);
    let longest =
        rule.template.literals().max_by_key(|literal| literal.len()).filter(|_| has_short_start);
    let neighbours = rule
        .neighbours
        .iter()
        .map(|neighbour| &*neighbour.text)
        .chain(longest)
        .map(move |text| (text, HitKind::Neighbour(id)));
    let starts = rule.starts.iter().map(move |start| (&*start.text, HitKind::Start(id)));
    starts.chain(neighbours).filter(|(text, _)| text.len() >= WINDOW)
}

pub struct Grammar {
    dialects: &'static [Dialect],
    pub prefilter: Prefilter<HitKind>,
}

impl Grammar {
    #[cfg(test)]
    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        (0..).zip(self.dialects).flat_map(|(dialect, _)| RuleId { dialect, rule: 0 }.siblings())
    }

    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.dialects.iter().map(|dialect| dialect.source)
    }
}

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let dialects: &'static [Dialect] = dialect::all().leak();
    let starts = (0..).zip(dialects).flat_map(|(dialect, it)| {
        (0..)
            .zip(&it.rules)
            .filter(|(_, it)| !it.is_in_net)
            .flat_map(move |(rule, it)| search_texts(it, RuleId { dialect, rule }))
    });
    let prefilter = Prefilter::new(
        starts
            .chain(row::HINTS.map(|text| (text, HitKind::Row)))
            .chain(FRAME_HINTS.map(|text| (text, HitKind::Frame)))
            .chain(relay::HINTS.map(|text| (text, HitKind::Stored)))
            .chain(json::HINTS.map(|text| (text, HitKind::Stored)))
            .chain(tool::long_hints().map(|(text, tool)| (text, HitKind::Tool(tool)))),
    );
    Grammar { dialects, prefilter }
});

/// The marks of all dialects, each with its dialect and whether it is a quiet one.
static MARKS: LazyLock<(AhoCorasick, Vec<(&Dialect, bool)>)> = LazyLock::new(|| {
    let (marks, owners): (Vec<&str>, _) = (GRAMMAR.dialects.iter())
        .flat_map(|dialect| {
            let of = move |marks: &'static [&str], is_quiet| {
                marks.iter().map(move |mark| (*mark, (dialect, is_quiet)))
            };
            of(dialect.marks, false).chain(of(dialect.quiet, true))
        })
        .unzip();
    let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(marks);
    (finder.expect("the marks are few and short"), owners)
});

static QUIET_MARKS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let marks = GRAMMAR.dialects.iter().flat_map(|dialect| dialect.quiet);
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks);
    finder.expect("the marks are few and short")
});

/// The part of `text` within `MAX_RECORD` of `offset`.
pub fn near(text: &[u8], offset: usize) -> &[u8] {
    &text[offset.saturating_sub(MAX_RECORD)..text.len().min(offset + MAX_RECORD)]
}

/// What the marks in a line tell.
pub struct Marks {
    /// Of several, the first in the list of dialects.
    pub dialect: Option<&'static Dialect>,
    pub is_quiet: bool,
    /// Their indices in `MARKS`.
    found: Vec<usize>,
}

impl Marks {
    fn of(line: &[u8]) -> Self {
        let (finder, owners) = &*MARKS;
        let found: Vec<usize> =
            finder.find_overlapping_iter(line).map(|it| it.pattern().as_usize()).collect();
        let first = found.iter().filter(|mark| !owners[**mark].1).min();
        Self {
            dialect: first.map(|mark| owners[*mark].0),
            is_quiet: found.iter().any(|mark| owners[*mark].1),
            found,
        }
    }

    /// The same as `around(..).is_quiet`, and far quicker on a line with no quiet mark.
    pub fn are_quiet_around(line: &[u8], offset: usize) -> bool {
        QUIET_MARKS.is_match(near(line, offset)) && Self::around(line, offset).is_quiet
    }

    /// Those near `offset`. Where lines are glued together, only those of the line that holds it.
    pub fn around(line: &[u8], offset: usize) -> Self {
        let (text, offset) = (near(line, offset), offset.min(MAX_RECORD));
        let all = Self::of(text);
        let mut dialects: Vec<&Dialect> = all.found.iter().map(|mark| MARKS.1[*mark].0).collect();
        dialects.sort_by_key(|dialect| dialect.source);
        dialects.dedup_by_key(|dialect| dialect.source);
        if !all.is_quiet && dialects.len() < 2 {
            return all;
        }
        let (mut start, mut end) = (0, text.len());
        for header in dialects.iter().flat_map(|dialect| writers(&dialect.headers, text)) {
            if header.span.start <= offset {
                start = start.max(header.span.start);
            } else {
                end = end.min(header.span.start);
            }
        }
        // With no mark beside it, what looked like a header was none.
        Some(Self::of(&text[start..end])).filter(|own| own.dialect.is_some()).unwrap_or(all)
    }
}

impl RuleId {
    /// The rules of its dialect.
    pub fn siblings(self) -> impl Iterator<Item = Self> {
        (0..)
            .zip(&GRAMMAR.dialects[usize::from(self.dialect)].rules)
            .map(move |(rule, _)| Self { rule, ..self })
    }

    pub fn get(self) -> (&'static Dialect, &'static Rule) {
        let dialect = &GRAMMAR.dialects[usize::from(self.dialect)];
        (dialect, &dialect.rules[usize::from(self.rule)])
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;

    #[test]
    fn every_rule_can_be_found() {
        let mut lost = Vec::new();
        for dialect in GRAMMAR.dialects {
            let has_net = dialect.rules.iter().any(|rule| rule.meaning.is_of_net());
            assert!(
                has_net || dialect.rules.iter().all(|it| !it.is_in_net),
                "{:?} has no net",
                dialect.source
            );
            for rule in dialect.rules.iter().filter(|rule| !rule.is_in_net) {
                let found: Vec<_> = search_texts(rule, RuleId { dialect: 0, rule: 0 }).collect();
                let has_neighbour =
                    found.iter().any(|(_, kind)| matches!(kind, HitKind::Neighbour(_)));
                let texts =
                    rule.neighbours.iter().chain(rule.starts.iter().filter(|_| !has_neighbour));
                lost.extend(texts.map(|it| it.text.as_bstr()).filter(|text| text.len() < WINDOW));
                assert!(
                    !found.is_empty() || !lost.is_empty(),
                    "a rule of {:?} has no start",
                    dialect.source
                );
                assert!(
                    !rule.needs_mark || !dialect.marks.is_empty(),
                    "{:?} has no marks",
                    dialect.source
                );
            }
        }
        assert!(
            lost.is_empty(),
            "shorter than {WINDOW} bytes; see Rule::starting and Rule::near: {lost:?}"
        );
    }
}
