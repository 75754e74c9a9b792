//! Which tools' output an input holds.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memchr;
use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

use super::*;
use crate::read::log;

/// A tool's output is recognised within this much of an input's start.
const HEAD_BYTES: usize = 64 << 10;

type Start = fn() -> Box<dyn Tool>;

fn start<T: Tool + Default + 'static>() -> Box<dyn Tool> {
    Box::new(T::default())
}

/// What only one tool prints.
pub struct Sign {
    /// Fits a line of it.
    pub pattern: &'static str,
    /// Such a line holds one of these, or a double quote. They are looked for by their first three
    /// bytes, so those should be rare.
    pub hints: &'static [&'static str],
}

const TOOLS: &[(Sign, Start)] = &[
    (ibnetdiscover::SIGN, start::<ibnetdiscover::Reader>),
    (ports::SIGN, start::<ports::Reader>),
    (iblinkinfo::SIGN, start::<iblinkinfo::Reader>),
    (ibqueryerrors::SIGN, start::<ibqueryerrors::Reader>),
    (fields::SIGN, start::<fields::Reader>),
    (forwarding::SIGN, start::<forwarding::Reader>),
    (subnet_list::SIGN, start::<subnet_list::Reader>),
    (db_csv::SIGN, start::<db_csv::Reader>),
    (names::NODE_SIGN, start::<names::NodeNames>),
    (adapters::SIGN, start::<adapters::Reader>),
    (show_gids::SIGN, start::<show_gids::Reader>),
    (statistics::SIGN, start::<statistics::Reader>),
    (mlxlink::SIGN, start::<mlxlink::Reader>),
    (stored::SIGN, start::<stored::Reader>),
];

/// A vector search tells eight texts apart, and also stops at blends of any more. Blends of capitals
/// are rare, so the hints in small letters have a search of their own.
static HINT_FINDERS: LazyLock<[AhoCorasick; 2]> = LazyLock::new(|| {
    let hints = TOOLS.iter().flat_map(|(sign, _)| sign.hints);
    let (small, others): (BTreeSet<&str>, _) =
        hints.partition(|hint| hint.contains(char::is_lowercase));
    [small, others].map(|hints| {
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(hints);
        finder.expect("the hints are few and short")
    })
});
static SIGNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let signs =
        RegexSetBuilder::new(TOOLS.iter().map(|(sign, _)| sign.pattern)).unicode(false).build();
    signs.expect("valid patterns")
});
static HOSTS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    let sign =
        RegexBuilder::new(names::HOSTS_SIGN).unicode(false).multi_line(true).crlf(true).build();
    sign.expect("a valid pattern")
});

/// The lines of `text` in which `find` finds something.
fn lines_with(
    mut text: &[u8],
    find: impl Fn(&[u8]) -> Option<usize>,
) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line = log::line::Line::around(text, find(text)?);
        text = &text[line.range.end..];
        Some(line.bytes())
    })
}

/// The tools whose output is at the start of an input.
pub struct Recognised(Vec<Start>);

impl Recognised {
    pub fn in_text(text: &[u8]) -> Self {
        let head = &text[..text.len().min(HEAD_BYTES)];
        let hinted = HINT_FINDERS
            .iter()
            .flat_map(|hints| lines_with(head, |text| Some(hints.find(text)?.start())));
        let quoting = lines_with(head, |text| memchr(b'"', text));
        let seen: BTreeSet<usize> =
            hinted.chain(quoting).flat_map(|line| SIGNS.matches(line)).collect();
        let hosts = HOSTS_FILE.is_match(head).then_some(start::<names::Hosts> as Start);
        Self(seen.into_iter().map(|tool| TOOLS[tool].1).chain(hosts).collect())
    }

    pub(super) fn readers(self) -> impl Iterator<Item = Box<dyn Tool>> {
        self.0.into_iter().map(|start| start())
    }
}
