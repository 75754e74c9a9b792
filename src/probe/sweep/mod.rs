//! A read-only sweep of the subnet, by directed routes, so that it needs no subnet manager.

mod changes;
mod counters;
mod discover;
pub mod fec;
mod learn;
mod links;
mod paths;
mod phy;
mod tables;
mod tally;
mod wide;

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use self::paths::Paths;
use self::tally::{Fate, Tally};
use super::Transport;
use super::destination::Destination;
use super::exchange::{Exchange, Reply, Request};
use crate::model::fabric::{Fabric, Link, PortId, PortState, Probes, Scan};
use crate::wire::id::{DrPath, Guid};
use crate::wire::mad::codes::AttrId;
use crate::wire::mad::get::{Address, Get, MKey};
use crate::wire::mad::subnet::{NODE_INFO, SM_INFO};
use crate::wire::rate::Capabilities;

/// How many failed requests are named.
const MAX_FAILURES: usize = 20;

/// A node that has answered once is worth this many times the retries.
const PERSISTENCE: u32 = 4;

/// The M_Keys of ports.
#[derive(Clone, Default)]
pub struct Keys {
    pub default: MKey,
    pub by_port: BTreeMap<Guid, MKey>,
}

impl Keys {
    pub fn of(&self, port: Option<Guid>) -> MKey {
        port.and_then(|guid| self.by_port.get(&guid)).copied().unwrap_or(self.default)
    }
}

/// What a node has told of itself, beyond what is stored.
#[derive(Clone, Copy, Default)]
struct Traits {
    vendor: u32,
    port_count: u8,
    capabilities: Option<Capabilities>,
    /// ClassPortInfo's AllPortSelect.
    sums_all_ports: Option<bool>,
}

/// Something to find out about a port, or about its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Question {
    Description,
    PortInfo,
    Fdr10,
    Neighbour,
    Manager,
}

pub struct Sweep<'a, T> {
    pub exchange: &'a mut Exchange<T>,
    keys: &'a Keys,
    /// Says whose key to use for a node that has not yet answered.
    expected: &'a Fabric,
    pub fabric: Fabric,
    pub scan: Scan,
    traits: FxHashMap<Guid, Traits>,
    /// The nodes of which something may be left to ask.
    unsettled: BTreeSet<Guid>,
    /// The ports that have FEC counters and did not give them.
    unread_fec: FxHashSet<PortId>,
    /// The ports whose state has been read a second time, as what lay behind them did not fit it,
    /// each with its first state.
    doubted: BTreeMap<PortId, Option<PortState>>,
    /// The questions that discovery must ask anew.
    reopened: Vec<(PortId, Question)>,
    /// Whether two readings of the counters suggest that a link or a node was lost between them.
    may_have_changed: bool,
    /// How the requests of a second discovery fared.
    later_probes: Vec<Probes>,
    has_new_paths: bool,
    paths: Paths,
    tally: Tally,
}

impl<'a, T: Transport> Sweep<'a, T> {
    pub fn new(exchange: &'a mut Exchange<T>, keys: &'a Keys, expected: &'a Fabric) -> Self {
        Self {
            exchange,
            keys,
            expected,
            fabric: Fabric::default(),
            scan: Scan::default(),
            traits: FxHashMap::default(),
            unsettled: Default::default(),
            unread_fec: FxHashSet::default(),
            doubted: BTreeMap::new(),
            reopened: Vec::new(),
            may_have_changed: false,
            later_probes: Vec::new(),
            has_new_paths: false,
            paths: Paths::default(),
            tally: Tally::default(),
        }
    }

    fn key(&self, fabric: &Fabric, port: PortId) -> MKey {
        self.keys.of(fabric.port(fabric.addressed(port)).and_then(|it| it.guid).or(Some(port.node)))
    }

    /// A request to the node of `port`, by the best route that is known.
    pub fn get(&self, port: PortId, attribute: AttrId, modifier: u32) -> Option<Request> {
        let (path, key) = (self.paths.to(&self.fabric, port)?, self.key(&self.fabric, port));
        let get = Get::subnet(Address::Directed(path), attribute, modifier, key);
        Some(Request { get, to: Destination::Node(port.node) })
    }

    /// A request to whatever is behind `exit`.
    fn get_across(&self, exit: PortId) -> Option<Request> {
        let path = self.paths.to(&self.fabric, exit)?.then(exit.number())?;
        let key = [&self.fabric, self.expected]
            .into_iter()
            .find_map(|fabric| Some(self.key(fabric, fabric.peer(exit)?)))
            .unwrap_or(self.keys.default);
        let to =
            self.fabric.peer(exit).map_or(Destination::Unknown, |it| Destination::Node(it.node));
        Some(Request { get: Get::subnet(Address::Directed(path), NODE_INFO.id, 0, key), to })
    }

    fn give_up(&mut self, get: &Get, reply: &Reply) {
        self.scan.failed += 1;
        if self.scan.failures.len() < MAX_FAILURES {
            self.scan.failures.push(format!("{get} {}", reply.describe(get.class)));
        }
    }

    /// Sends each request once, and keeps count of how each directed route fared.
    fn probe(&mut self, requests: &[Request]) -> io::Result<Vec<Reply>> {
        let mut replies = vec![Reply::Cancelled; requests.len()];
        self.exchange.once(requests, |index, reply| replies[index] = reply)?;
        for (Request { get, to }, reply) in requests.iter().zip(&replies) {
            let Address::Directed(path) = &get.to else { continue };
            // A node may drop a vendor's attribute, and a manager its own, on a sound path.
            if get.attribute.is_vendors() || get.attribute == SM_INFO.id {
                continue;
            }
            match (reply, to) {
                (Reply::Cancelled, _) => {}
                (Reply::TimedOut, Destination::Node(_)) => self.tally.count(path, Fate::Lost),
                (Reply::TimedOut, _) => self.tally.count(path, Fate::LostExploring),
                _ => self.tally.count(path, Fate::Answered),
            }
        }
        Ok(replies)
    }

    /// Asks each request, with retries, and returns the answers' data.
    fn ask(
        &mut self,
        gets: &[Request],
        mut take: impl FnMut(&mut Self, usize, &[u8]),
    ) -> io::Result<()> {
        let mut replies = Vec::new();
        // The tables may send these across a lossy link, which a directed route would avoid.
        let persistence = if self.tally.has_losses() { PERSISTENCE } else { 1 };
        self.exchange.retrying(
            self.exchange.pace.retries * persistence,
            gets,
            |index, reply| replies.push((index, reply)),
        )?;
        for (index, reply) in replies {
            match reply.data() {
                Some(data) => take(self, index, data),
                None => self.give_up(&gets[index].get, &reply),
            }
        }
        Ok(())
    }

    pub fn has_losses(&self) -> bool {
        self.tally.has_losses()
    }

    /// The share of the requests through each link that was lost, with the losses that are only a
    /// reason to test it. Empty if there were none.
    pub fn loss_rates(&self) -> BTreeMap<Link, f64> {
        let links = self.tally.by_link(&self.fabric).into_iter();
        links.map(|(link, it)| (link, it.lost as f64 / it.sent as f64)).collect()
    }

    /// Whether `path` meets a link or a node that was lost meanwhile. How it fared then says
    /// nothing of the share of requests that a part loses.
    fn meets_change(&self, path: &DrPath) -> bool {
        let Scan { went_down, lost_nodes, .. } = &self.scan;
        let mut node = self.fabric.origin.map(|origin| origin.node);
        for port in path.exits() {
            let Some(exit) = node.map(|node| PortId::new(node, *port)) else { break };
            node = self.fabric.peer(exit).map(|entry| entry.node);
            if went_down.contains(&exit) || node.is_some_and(|it| lost_nodes.contains(&it)) {
                return true;
            }
        }
        false
    }

    /// How each route fared, as evidence.
    fn probes(&mut self) -> Vec<Probes> {
        self.tally.catch_up();
        // Several new links may lead to one switch, so we may have caused a loss while exploring.
        // It is evidence only where nothing ever answered; the other links have been tested since.
        let is_dead_end = |path: &DrPath| {
            let hops = self.fabric.origin.map(|origin| self.fabric.follow(origin.node, path));
            hops.is_none_or(|hops| hops.len() < path.exits().len())
        };
        let mut probes = Vec::from_iter(self.tally.probes(is_dead_end));
        if !self.scan.went_down.is_empty() || !self.scan.lost_nodes.is_empty() {
            probes.retain(|it| !self.meets_change(&it.path));
        }
        probes.sort_by(|a, b| a.path.cmp(&b.path));
        probes.append(&mut self.later_probes);
        probes
    }

    pub fn finish(mut self) -> Fabric {
        if self.exchange.is_stopped() {
            self.scan.cut_short = Some("it was interrupted".to_owned());
        }
        self.scan.unread_fec = self.unread_fec.len();
        // The SMI device may have shown a plane as up that is not.
        if let Some(origin) = self.fabric.origin
            && !self.exchange.transport.local().planes.is_empty()
        {
            let dead = self.fabric.planes(origin).filter(|id| self.fabric.peer(*id).is_none());
            self.scan.unused_planes.extend(dead.map(PortId::number));
        }
        self.scan.pathless_lids = self.exchange.partitions.pathless_count();
        let local = self.exchange.transport.local();
        self.scan.device.clone_from(&local.device);
        self.scan.pkey_index = Some(local.pkey_index()).filter(|index| *index != 0);
        // Answers only weigh against losses, and a healthy subnet has thousands of routes.
        let has_losses = self.has_losses() || self.later_probes.iter().any(|it| it.lost > 0);
        let probes = if has_losses { self.probes() } else { Vec::new() };
        Fabric {
            is_whole: self.scan.cut_short.is_none(),
            probes,
            scan: Some(self.scan),
            ..self.fabric
        }
    }
}

/// The route to the local port itself.
fn here() -> Address {
    Address::Directed(DrPath::default())
}
