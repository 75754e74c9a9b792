//! What blame is made of. Costs are in nats: a difference of 4.6 is odds of 100 to 1.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::counters::Badness;
use crate::diagnose::fabric::map::Map;
use crate::diagnose::log::Record;
use crate::model::fabric::{Link, PortId};
use crate::model::incident::Observation;
use crate::wire::id::Guid;

/// What it costs to call one more part faulty.
pub const FAULT: f64 = 7.5;
/// The cost of a clue under a part that explains it as well as any could.
pub const FITS: f64 = 0.5;
/// What it costs a node that one of its links shows nothing.
const QUIET_LINK: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Link(Link),
    Switch(Guid),
    /// A host with several links, by its first adapter's port.
    Host(PortId),
    /// The subnet manager, when it cannot keep up.
    Manager,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Requests of a subnet manager or tool were lost on one route.
    Lost,
    /// A switch said that one of its links changed.
    Changed,
    /// The subnet manager dropped a node.
    Removed {
        is_back: bool,
    },
    /// A job's requests between two hosts ran out of retries. The route may be only a guess.
    Timeout {
        is_routed: bool,
    },
    /// A scan lost requests on one route.
    Probed {
        answered: u32,
        lost: u32,
    },
    /// A counter or a trap told of errors at a port.
    Errors,
    Down,
    Slow,
}

/// One observation, and the parts that could explain it.
pub struct Clue<'a> {
    pub sign: Sign,
    pub candidates: Vec<(Part, f64)>,
    /// What it costs to leave it unexplained.
    pub unexplained: f64,
    pub records: Vec<Record<'a>>,
    /// For a clue that is in no log.
    pub words: Option<Observation>,
    /// The route of a scan's requests.
    pub path: Option<crate::wire::id::DrPath>,
    /// Of a counter.
    pub badness: Option<Badness>,
}

impl<'a> Clue<'a> {
    pub fn new(
        sign: Sign,
        candidates: Vec<(Part, f64)>,
        unexplained: f64,
        records: Vec<Record<'a>>,
    ) -> Self {
        Self { sign, candidates, unexplained, records, words: None, path: None, badness: None }
    }
}

/// The clues of one stretch of time, and what speaks against each part.
#[derive(Default)]
pub struct Inquiry<'a> {
    pub clues: Vec<Clue<'a>>,
    pub doubts: BTreeMap<Part, f64>,
    /// Nodes that a scan found no way to.
    pub gone: BTreeSet<Guid>,
    /// The ports of a node that speak of that node itself: requests were lost on entering there,
    /// or the link changed as the node left.
    pub entered: BTreeSet<PortId>,
}

/// The links of the host that `port` is in.
pub fn host_links(map: &Map<'_>, port: PortId) -> Vec<PortId> {
    map.host(port.node).map(|(host, _)| map.adapters(host, None, None)).unwrap_or_default()
}

/// The switch of `port` or, if it has several links, its host.
pub fn node_part(map: &Map<'_>, port: PortId) -> Option<Part> {
    if map.fabric.is_switch(port.node) {
        return Some(Part::Switch(port.node));
    }
    Some(host_links(map, port)).filter(|ports| ports.len() > 1).map(|ports| Part::Host(ports[0]))
}

impl Inquiry<'_> {
    /// A dead node shows on all its links, so each link that shows nothing speaks against it.
    pub fn doubt_nodes(&mut self, map: &Map<'_>) {
        let candidates = || self.clues.iter().flat_map(|clue| &clue.candidates);
        // A loss on the way out of a node says nothing of that node, so losses count by `entered`.
        let others =
            self.clues.iter().filter(|clue| !matches!(clue.sign, Sign::Lost | Sign::Probed { .. }));
        let showing: BTreeSet<Part> = others
            .flat_map(|clue| &clue.candidates)
            .filter(|(_, cost)| *cost <= 2.0 * FITS)
            .map(|(part, _)| *part)
            .collect();
        // A job leaves most links unused, so their silence says little.
        let most = if self.clues.iter().all(|clue| matches!(clue.sign, Sign::Timeout { .. })) {
            10.0
        } else {
            60.0
        };
        let mut timeouts: BTreeMap<Part, usize> = BTreeMap::new();
        for clue in self.clues.iter().filter(|clue| matches!(clue.sign, Sign::Timeout { .. })) {
            let crossed = clue.candidates.iter().filter(|(_, cost)| *cost <= 2.0 * FITS);
            crossed.for_each(|(part, _)| *timeouts.entry(*part).or_default() += 1);
        }
        for part in candidates().map(|(part, _)| *part).collect::<BTreeSet<_>>() {
            let ports: Vec<PortId> = match part {
                Part::Switch(node) if self.gone.contains(&node) => Vec::new(),
                Part::Switch(node) => map.fabric.cables(node).map(|(near, _)| near).collect(),
                Part::Host(port) => host_links(map, port),
                Part::Link(_) | Part::Manager => continue,
            };
            let quiet = ports
                .iter()
                .filter(|port| !self.entered.contains(port))
                .filter_map(|port| map.fabric.link(*port))
                .filter(|link| !showing.contains(&Part::Link(*link)))
                .count();
            // Were the node at fault, its failed pairs would hardly all share one of its links.
            let mut links = ports.iter().filter_map(|port| map.fabric.link(*port));
            let sharing = timeouts
                .get(&part)
                .filter(|count| links.any(|link| timeouts.get(&Part::Link(link)) == Some(count)));
            let coincidence = sharing.map_or(0.0, |count| *count as f64 * std::f64::consts::LN_2);
            *self.doubts.entry(part).or_default() +=
                FITS + (QUIET_LINK * quiet as f64).min(most) + coincidence;
        }
    }

    pub fn price(&self, part: Part) -> f64 {
        FAULT + self.doubts.get(&part).unwrap_or(&0.0)
    }
}
