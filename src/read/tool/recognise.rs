//! Where in a text some tool's output, or a report of ibwhy's, may stand.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::bytes::{Regex, RegexBuilder};

use super::*;
use crate::read::log::WINDOW;

/// What only one tool prints.
pub struct Sign {
    /// Fits a line of it.
    pub pattern: &'static str,
    /// Such a line holds one of these. One of `WINDOW` bytes or more is in lower case, and is found
    /// together with the dialects' texts. A shorter one slows the reading of every log, the more so
    /// the commoner its first three bytes are.
    pub hints: &'static [&'static str],
}

pub(super) type Start = fn() -> Box<dyn Tool>;

fn start<T: Tool + Default + 'static>() -> Box<dyn Tool> {
    Box::new(T::default())
}

pub(super) const TOOLS: [(Sign, Start); 16] = [
    (own_report::SIGN, start::<own_report::Reader>),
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
    (names::HOSTS_SIGN, start::<names::Hosts>),
];

/// A tool's index in `TOOLS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ToolId(u8);

impl ToolId {
    /// It comes first, as its lines are kept from the others.
    pub(super) const OWN_REPORT: Self = Self(0);
    /// A hosts file need not name `localhost`, so the start of each input is tried as one.
    const HOSTS: Self = Self(TOOLS.len() as u8 - 1);

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    fn has_sign_in(self, line: &[u8]) -> bool {
        static SIGNS: [OnceLock<Regex>; TOOLS.len()] = [const { OnceLock::new() }; _];
        let compile = || {
            let sign = RegexBuilder::new(TOOLS[self.index()].0.pattern).unicode(false).build();
            sign.expect("a valid pattern")
        };
        SIGNS[self.index()].get_or_init(compile).is_match(line)
    }
}

fn hints() -> impl Iterator<Item = (&'static [u8], ToolId)> {
    (0..).zip(&TOOLS).flat_map(|(index, (sign, _))| {
        sign.hints.iter().map(move |hint| (hint.as_bytes(), ToolId(index)))
    })
}

/// The hints that the prefilter can look for.
pub fn long_hints() -> impl Iterator<Item = (&'static [u8], ToolId)> {
    hints().filter(|(hint, _)| hint.len() >= WINDOW)
}

struct ShortHints {
    finder: AhoCorasick,
    all: Vec<(&'static [u8], ToolId)>,
}

static SHORT_HINTS: LazyLock<ShortHints> = LazyLock::new(|| {
    let all: Vec<_> = hints().filter(|(hint, _)| hint.len() < WINDOW).collect();
    let texts = all.iter().map(|(hint, _)| hint);
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(texts);
    ShortHints { finder: finder.expect("the hints are few and short"), all }
});

/// A line that only one tool prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sighting {
    /// Where the line starts in its chunk.
    pub start: usize,
    pub tool: ToolId,
}

/// Finds the sightings in a text, from some offset on.
pub struct Search<'a> {
    text: &'a [u8],
    from: usize,
    /// A line is judged once for each tool, however many hints it holds.
    judged_up_to: [usize; TOOLS.len()],
    sightings: Vec<Sighting>,
}

impl<'a> Search<'a> {
    /// Looks for the short hints.
    pub fn begin(text: &'a [u8], from: usize) -> Self {
        let mut search = Self { text, from, judged_up_to: [from; _], sightings: Vec::new() };
        let ShortHints { finder, all } = &*SHORT_HINTS;
        if from == 0 {
            for (hint, tool) in all {
                if hint.strip_prefix(b"\n").is_some_and(|rest| text.starts_with(rest)) {
                    search.judge(0, *tool);
                }
            }
            if names::starts_like_hosts_file(text) {
                search.sightings.push(Sighting { start: 0, tool: ToolId::HOSTS });
            }
        }
        let input = aho_corasick::Input::new(text).range(from.saturating_sub(1)..);
        for found in finder.find_iter(input) {
            // One hint may be the start of another.
            for (_, tool) in all.iter().filter(|(hint, _)| text[found.start()..].starts_with(hint))
            {
                search.judge(found.end() - 1, *tool);
            }
        }
        search
    }

    fn judge(&mut self, offset: usize, tool: ToolId) {
        if offset >= self.judged_up_to[tool.index()] {
            let line = log::line::Line::around(self.text, offset);
            self.judged_up_to[tool.index()] = line.range.end + 1;
            if tool.has_sign_in(line.bytes()) {
                self.sightings.push(Sighting { start: line.range.start, tool });
            }
        }
    }

    /// Takes the offsets of the [`long_hints`], and returns all sightings, each in order.
    pub fn finish(mut self, long: impl Iterator<Item = (usize, ToolId)>) -> Vec<Sighting> {
        self.judged_up_to.fill(self.from);
        long.for_each(|(offset, tool)| self.judge(offset, tool));
        self.sightings.sort_unstable();
        self.sightings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_hints_are_in_the_prefilters_case() {
        assert!(long_hints().all(|(hint, _)| !hint.iter().any(u8::is_ascii_uppercase)));
    }
}
