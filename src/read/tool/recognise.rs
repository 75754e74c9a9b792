//! Where in a text some tool's output, or a report of ibwhy's, may stand.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memchr2;
use regex::bytes::{Regex, RegexBuilder};

use super::ibdiagnet::{self, db_csv, fdbs, folder, net_dump, net_dump_ext, port_blocks};
use super::reader::{Tool, Trigger};
use super::{
    adapters, dot, ethernet, ethtool_module, far, fields, forwarding, iblinkinfo, ibnetdiscover,
    ibqueryerrors, mlxlink, names, nccl_tests, opainfo, own_report, perftest, ports, rdma_link,
    sacct, show_gids, statistics, statistics_json, stored, subnet_list, sysfs, ufm,
};
use crate::read::pair::holds;
use crate::read::prefilter::WINDOW;
use crate::read::shape;
use crate::wire::counter::{Spelling, catalogue};

pub(super) type Start = fn() -> Box<dyn Tool>;

fn start<T: Tool + Default + 'static>() -> Box<dyn Tool> {
    Box::new(T::default())
}

pub(super) const TOOLS: [(Trigger, Start); 34] = [
    (own_report::TRIGGER, start::<own_report::Reader>),
    (ethernet::TRIGGER, start::<ethernet::Reader>),
    (ibnetdiscover::TRIGGER, start::<ibnetdiscover::Reader>),
    (ports::TRIGGER, start::<ports::Reader>),
    (iblinkinfo::TRIGGER, start::<iblinkinfo::Reader>),
    (ibqueryerrors::TRIGGER, start::<ibqueryerrors::Reader>),
    (fields::TRIGGER, start::<fields::Reader>),
    (forwarding::TRIGGER, start::<forwarding::Reader>),
    (subnet_list::TRIGGER, start::<subnet_list::Reader>),
    (db_csv::TRIGGER, start::<db_csv::Reader>),
    (names::NODE_TRIGGER, start::<names::NodeNames>),
    (adapters::TRIGGER, start::<adapters::Reader>),
    (show_gids::TRIGGER, start::<show_gids::Reader>),
    (statistics::TRIGGER, start::<statistics::Reader>),
    (mlxlink::TRIGGER, start::<mlxlink::Reader>),
    (ethtool_module::TRIGGER, start::<ethtool_module::Reader>),
    (ibdiagnet::log::TRIGGER, start::<ibdiagnet::log::Reader>),
    (net_dump::TRIGGER, start::<net_dump::Reader>),
    (net_dump_ext::TRIGGER, start::<net_dump_ext::Reader>),
    (port_blocks::TRIGGER, start::<port_blocks::Reader>),
    (fdbs::TRIGGER, start::<fdbs::Reader>),
    (folder::TRIGGER, start::<folder::Reader>),
    (ufm::TRIGGER, start::<ufm::Reader>),
    (rdma_link::TRIGGER, start::<rdma_link::Reader>),
    (opainfo::TRIGGER, start::<opainfo::Reader>),
    (sacct::TRIGGER, start::<sacct::Reader>),
    (statistics_json::TRIGGER, start::<statistics_json::Reader>),
    (sysfs::TRIGGER, start::<sysfs::Reader>),
    (far::TRIGGER, start::<far::Reader>),
    (dot::TRIGGER, start::<dot::Reader>),
    (perftest::TRIGGER, start::<perftest::Reader>),
    (nccl_tests::TRIGGER, start::<nccl_tests::Reader>),
    (stored::TRIGGER, start::<stored::Reader>),
    (names::HOSTS_TRIGGER, start::<names::Hosts>),
];

/// A tool's index in `TOOLS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ToolId(u8);

impl ToolId {
    /// It comes first, as its lines are kept from the others.
    pub(super) const OWN_REPORT: Self = Self(0);
    pub(super) const ETHERNET: Self = Self(1);
    pub(super) const STATISTICS: Self = Self(13);
    /// A hosts file need not name `localhost`, so the start of each input is tried as one.
    const HOSTS: Self = Self(TOOLS.len() as u8 - 1);

    pub(super) fn of(trigger: &Trigger) -> Option<Self> {
        let index = TOOLS.iter().position(|(own, _)| own.pattern == trigger.pattern)?;
        index.try_into().ok().map(Self)
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    fn has_trigger_in(self, line: &[u8]) -> bool {
        static PATTERNS: [OnceLock<Regex>; TOOLS.len()] = [const { OnceLock::new() }; _];
        let compile = || {
            let pattern = match self {
                Self::ETHERNET => ethernet::trigger_pattern(),
                _ => TOOLS[self.index()].0.pattern.to_owned(),
            };
            RegexBuilder::new(&pattern).unicode(false).build().expect("a valid pattern")
        };
        PATTERNS[self.index()].get_or_init(compile).is_match(line)
    }
}

fn hints() -> impl Iterator<Item = (&'static [u8], ToolId)> {
    (0..).zip(&TOOLS).flat_map(|(index, (trigger, _))| {
        trigger.hints.iter().map(move |hint| (hint.as_bytes(), ToolId(index)))
    })
}

/// The hints that the prefilter can look for.
pub fn long_hints() -> impl Iterator<Item = (&'static [u8], ToolId)> {
    let counters = counter_hints().map(|hint| (hint, ToolId::STATISTICS));
    let layouts = ethernet::hints().map(|hint| (hint.leak().as_bytes(), ToolId::ETHERNET));
    hints().filter(|(hint, _)| hint.len() >= WINDOW).chain(counters).chain(layouts)
}

/// Lists of counters have no long heading. In their columns, a short name has blanks beside it.
fn counter_hints() -> impl Iterator<Item = &'static [u8]> {
    let of_priorities = Spelling::all().filter(|(_, it)| it.priority.is_some());
    let of_priorities = of_priorities.map(|(name, _)| name.to_owned());
    let names = catalogue().flat_map(|counter| counter.names).filter(|name| !name.contains('#'));
    let names = names.map(|name| (*name).to_owned()).chain(of_priorities);
    let padded = names.map(|name| format!("{name:<WINDOW$}").to_ascii_lowercase());
    padded.map(|hint| hint.leak().as_bytes())
}

fn short_hints() -> &'static [(&'static [u8], ToolId)] {
    static ALL: LazyLock<Vec<(&[u8], ToolId)>> =
        LazyLock::new(|| hints().filter(|(hint, _)| hint.len() < WINDOW).collect());
    &ALL
}

/// Whether `line` holds `hint`, which may start with the end of the line before.
fn holds_hint(line: &[u8], hint: &[u8]) -> bool {
    match hint {
        [b'\n' | b'\r', start @ ..] => line.starts_with(start),
        _ => holds(line, hint),
    }
}

/// The short hints that the lines of one shape may hold: a bit for each.
#[derive(Clone, Copy, Default)]
pub struct ShortHints(u64);

impl ShortHints {
    pub fn of(shape: &[u8]) -> Self {
        static SHAPES: LazyLock<Vec<Vec<u8>>> =
            LazyLock::new(|| short_hints().iter().map(|(hint, _)| shape::of(hint)).collect());
        static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
            let finder =
                AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(&*SHAPES);
            finder.expect("the hints are few and short")
        });
        let starts = |hint: &Vec<u8>| matches!(hint[0], b'\n' | b'\r') && holds_hint(shape, hint);
        let has_any = || FINDER.is_match(shape) || SHAPES.iter().any(starts);
        if memchr2(b'"', b'\'', shape).is_none() || !has_any() {
            return Self(0);
        }
        let held = SHAPES.iter().enumerate().filter(|(_, hint)| holds_hint(shape, hint));
        Self(held.fold(0, |bits, (index, _)| bits | 1 << index))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A line that only one tool prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sighting {
    /// Where the line starts in its chunk.
    pub start: usize,
    pub tool: ToolId,
}

/// The sightings in a text so far. It is shown lines in their order.
pub struct Search<'a> {
    text: &'a [u8],
    /// A line is judged once for each tool, however many hints it holds.
    judged_up_to: [usize; TOOLS.len()],
    sightings: Vec<Sighting>,
}

impl<'a> Search<'a> {
    /// The lines before `from` are passed over.
    pub fn new(text: &'a [u8], from: usize) -> Self {
        let mut sightings = Vec::new();
        if from == 0 && names::starts_like_hosts_file(text) {
            sightings.push(Sighting { start: 0, tool: ToolId::HOSTS });
        }
        Self { text, judged_up_to: [from; _], sightings }
    }

    /// Takes a line that may hold a hint of `tool`.
    pub fn see(&mut self, line: Range<usize>, tool: ToolId) {
        if line.start >= self.judged_up_to[tool.index()] {
            self.judged_up_to[tool.index()] = line.end + 1;
            if tool.has_trigger_in(&self.text[line.clone()]) {
                self.sightings.push(Sighting { start: line.start, tool });
            }
        }
    }

    /// Takes a line whose shape has these `hints`.
    pub fn see_short(&mut self, line: Range<usize>, hints: ShortHints) {
        for (index, (hint, tool)) in short_hints().iter().enumerate() {
            if hints.0 >> index & 1 != 0 && holds_hint(&self.text[line.clone()], hint) {
                self.see(line.clone(), *tool);
            }
        }
    }

    pub fn finish(mut self) -> Vec<Sighting> {
        self.sightings.sort_unstable();
        self.sightings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_tools_are_at_their_indices() {
        for (tool, trigger) in [
            (ToolId::OWN_REPORT, own_report::TRIGGER),
            (ToolId::ETHERNET, ethernet::TRIGGER),
            (ToolId::STATISTICS, statistics::TRIGGER),
            (ToolId::HOSTS, names::HOSTS_TRIGGER),
        ] {
            assert_eq!(TOOLS[tool.index()].0.pattern, trigger.pattern);
        }
    }

    #[test]
    fn each_short_hint_has_a_bit() {
        assert!(short_hints().len() <= u64::BITS as usize);
    }

    #[test]
    fn long_hints_are_in_the_prefilters_case() {
        assert!(long_hints().all(|(hint, _)| !hint.iter().any(u8::is_ascii_uppercase)));
    }
}
