//! A subnet manager's records as symptoms, where a topology places them. The tools that sweep as
//! it does count too.

use std::collections::{BTreeMap, BTreeSet};

use super::traps::{Port, Traps};
use crate::diagnose::catalog::cost::{Cost, FAULT, FITS};
use crate::diagnose::catalog::logged;
use crate::diagnose::catalog::measured::link;
use crate::diagnose::episode::{self, EPISODE_GAP};
use crate::diagnose::record::{Record, count};
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::model::event::Outcome;
use crate::model::fabric::PortId;
use crate::model::time::DAY;
use crate::model::topic::Topic;
use crate::wire::id::Guid;
use crate::wire::mad::subnet::NODE_INFO;
use crate::wire::opensm::Trap;

/// A loss beyond a link that is known to lose requests itself.
const BEYOND: Cost = 2.0;
/// A route that never answers, sweep after sweep, is unlike the chance losses of an earlier link.
/// Each of its first few losses adds this much, if that link is known to be lossy and if not.
const MAX_REPEATS: u64 = 6;
const REPEAT_BEYOND: Cost = 0.4;
const REPEAT_ANYWHERE: Cost = 2.0;
/// The most links of one switch that are taken to lose requests at once.
const MAX_LOSSY_LINKS: usize = 3;
/// An overloaded manager loses a route's request once, and seldom again.
const OVERLOAD_LOSS: Cost = 3.0;
const OVERLOAD_REPEAT: Cost = 2.0;
/// A port that came back, as after a reboot, needs no fault.
const RETURN_TOLERANCE: Cost = 3.0;

type Hops = Vec<(PortId, PortId)>;
type Records<'a> = Vec<&'a Record<'a>>;

/// What a record speaks of.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Route(Hops),
    Switch(Guid),
    Presence(PortId),
    Errors(PortId),
    Cancellation,
}

pub fn subject(world: &World<'_>, record: &Record<'_>) -> Option<Subject> {
    let (signature, fabric) = (record.signature, &world.map.fabric);
    let it = signature.management().filter(|_| world.graph.link_count() > 0)?;
    let port = || Some(record.node(world)?.sibling(signature.port?));
    Some(match (signature.topic, it.outcome, it.trap) {
        (Topic::Request, Some(Outcome::Cancelled), _) => Subject::Cancellation,
        (Topic::Request, None | Some(Outcome::Timeout), _)
            if !it.attr_id.is_some_and(|id| id.is_vendors()) =>
        {
            let length = it.dr_path.as_ref()?.exits().len();
            Subject::Route(record.hops(world).filter(|hops| length > 0 && hops.len() == length)?)
        }
        (Topic::UnknownRemote, ..) => Subject::Route(vec![(port()?, fabric.peer(port()?)?)]),
        (_, _, Some(Trap::LINK_STATE)) => {
            Subject::Switch(record.node(world).filter(|it| fabric.is_switch(it.node))?.node)
        }
        (_, _, Some(Trap::LINK_INTEGRITY | Trap::BUFFER_OVERRUN | Trap::FLOW_CONTROL)) => {
            Subject::Errors(port().filter(|port| fabric.peer(*port).is_some())?)
        }
        (Topic::PortRemoved | Topic::PortAdded, ..) => Subject::Presence(record.node(world)?),
        _ => return None,
    })
}

/// Any request but NodeInfo goes only on a route that has already answered.
fn has_answered(records: &[&Record<'_>]) -> bool {
    let attribute = |record: &&Record<'_>| record.signature.management()?.attr_id;
    records.iter().filter_map(attribute).any(|id| id != NODE_INFO.id)
}

/// Whether a port was removed, and whether it came back after that.
fn presence(records: &[&Record<'_>]) -> Option<Port> {
    let last = |topic| {
        let records = records.iter().filter(|it| it.signature.topic == topic);
        records.map(|it| (it.period.map(|period| period.last), it.tally.sample.instance.line)).max()
    };
    let removed = last(Topic::PortRemoved)?;
    Some(if last(Topic::PortAdded) > Some(removed) { Port::Returned } else { Port::Removed })
}

/// For each node, the ports at which requests that no removed switch had to pass on were lost.
type SilentEntries = BTreeMap<Guid, BTreeSet<PortId>>;

/// The records of one stretch of time.
struct Episode<'a> {
    world: &'a World<'a>,
    lost: BTreeMap<Hops, Records<'a>>,
    traps: Traps<'a>,
    dead: BTreeSet<Guid>,
}

impl<'a> Episode<'a> {
    fn is_removed(&self, port: PortId) -> bool {
        self.traps.ports.get(&self.world.map.fabric.addressed(port)) == Some(&Port::Removed)
    }

    /// The ports that every lost request which reached their node went through, in or out.
    fn shared_ports(&self) -> impl Iterator<Item = PortId> {
        let mut shared: BTreeMap<Guid, BTreeSet<PortId>> = BTreeMap::new();
        for hops in self.lost.keys() {
            let used: BTreeSet<PortId> =
                hops.iter().flat_map(|(exit, entry)| [*exit, *entry]).collect();
            for (_, entry) in hops {
                let own = || used.iter().copied().filter(|port| port.node == entry.node).collect();
                shared.entry(entry.node).or_insert_with(own).retain(|port| used.contains(port));
            }
        }
        shared.into_values().flatten()
    }

    fn silent_entries(&self) -> SilentEntries {
        let mut entries = SilentEntries::new();
        for ((_, entry), earlier) in self.lost.keys().filter_map(|hops| hops.split_last()) {
            if !earlier.iter().any(|(_, earlier)| self.is_removed(*earlier)) {
                entries.entry(entry.node).or_default().insert(*entry);
            }
        }
        entries
    }

    /// The removed switches that are silent on too many links for those to be at fault.
    fn dead_switches(&self, silent: &SilentEntries) -> BTreeSet<Guid> {
        let is_dead = |ports: &BTreeSet<PortId>| {
            ports.len() > MAX_LOSSY_LINKS && ports.iter().all(|port| self.is_removed(*port))
        };
        silent.iter().filter(|(_, ports)| is_dead(ports)).map(|(node, _)| *node).collect()
    }

    /// The parts that show a fault of their own: links that changed or on which a node that had
    /// answered then did not, and switches that were removed or are silent by several paths.
    fn proven_parts(
        &self,
        traps: &[Symptom<'a>],
        silent: SilentEntries,
    ) -> BTreeSet<Component<'a>> {
        let mut proven = BTreeSet::new();
        let longer = self.lost.keys().skip(1).map(Some).chain([None]);
        for ((hops, records), next) in self.lost.iter().zip(longer) {
            let (_, entry) = hops[hops.len() - 1];
            // A sweep goes on only from a node that has answered. Routes through it sort next.
            let has_answered = has_answered(records) || next.is_some_and(|it| it.starts_with(hops));
            // A switch that dies during a sweep silences all that was being read through it.
            let is_cut = hops.iter().any(|(_, entry)| self.dead.contains(&entry.node));
            proven.extend(self.world.link_at(entry).filter(|_| has_answered && !is_cut));
        }
        for trap in traps {
            if let Site::Among(parts) = &trap.site {
                proven
                    .extend(parts.iter().filter(|(_, cost)| *cost < BEYOND).map(|(part, _)| *part));
            }
        }
        let silent = silent.into_values().filter(|ports| ports.len() > 1).flatten();
        let nodes = silent.chain(self.traps.ports.keys().copied());
        let switches = nodes.filter(|port| self.world.map.fabric.is_switch(port.node));
        proven.extend(switches.filter_map(|port| self.world.node_at(port)));
        for port in self.shared_ports() {
            // A lossy link gets the switch behind it dropped too, which then proves nothing.
            if self.world.link_at(port).is_some_and(|link| proven.contains(&link))
                && let Some(node) = self.world.node_at(port)
            {
                proven.remove(&node);
            }
        }
        proven
    }

    fn loss(
        &self,
        hops: &Hops,
        records: &Records<'a>,
        proven: &BTreeSet<Component<'a>>,
    ) -> Symptom<'a> {
        let losses = count(records);
        let repeats = if has_answered(records) { 0.0 } else { losses.min(MAX_REPEATS) as f64 };
        // One link among all of them.
        let anywhere = (self.world.graph.link_count() as f64).ln().clamp(3.0, FAULT - 1.0);
        let overload = OVERLOAD_LOSS + OVERLOAD_REPEAT * (losses - 1) as f64;
        let mut parts = BTreeMap::from([(Component::Manager, overload)]);
        for (index, (_, entry)) in hops.iter().enumerate() {
            for part in self.world.node_at(*entry).into_iter().chain(self.world.link_at(*entry)) {
                let cost = match (proven.contains(&part), part) {
                    _ if index + 1 == hops.len() => FITS,
                    (true, Component::Switch(_)) if self.is_removed(*entry) => FITS,
                    (true, Component::Switch(_)) => 3.0 * FITS,
                    (true, _) => BEYOND + REPEAT_BEYOND * repeats,
                    (false, _) => anywhere + REPEAT_ANYWHERE * repeats,
                };
                parts.insert(part, cost);
            }
        }
        let is_proven =
            |entry: &PortId| self.world.link_at(*entry).is_some_and(|it| proven.contains(&it));
        let entries = hops.iter().map(|(_, entry)| *entry);
        let entered =
            entries.clone().find(is_proven).map_or_else(|| entries.collect(), |it| vec![it]);
        let site = Site::Among(parts.into_iter().collect());
        Symptom {
            signs: losses,
            entered,
            ..Symptom::logged(link::LOST_REQUESTS, site, records.clone())
        }
    }

    /// For each node that lost requests, the faulty links and dead switches on the routes to it.
    fn lossy_paths(
        &self,
        proven: &BTreeSet<Component<'a>>,
    ) -> BTreeMap<Guid, BTreeSet<Component<'a>>> {
        let mut paths: BTreeMap<Guid, BTreeSet<Component<'a>>> = BTreeMap::new();
        for hops in self.lost.keys() {
            let links = hops.iter().filter_map(|(exit, _)| self.world.link_at(*exit));
            let dead = hops.iter().filter(|(exit, _)| self.dead.contains(&exit.node));
            let switches = dead.filter_map(|(exit, _)| self.world.node_at(*exit));
            paths
                .entry(hops[hops.len() - 1].1.node)
                .or_default()
                .extend(links.filter(|it| proven.contains(it)).chain(switches));
        }
        paths
    }

    fn removal(
        &self,
        port: PortId,
        records: Records<'a>,
        lossy_paths: &BTreeMap<Guid, BTreeSet<Component<'a>>>,
    ) -> Symptom<'a> {
        let (world, fabric) = (self.world, &self.world.map.fabric);
        let Some(state) = self.traps.ports.get(&port) else {
            return Symptom::logged(logged::routine(records[0].signature), Site::Unplaced, records);
        };
        let own = if *state == Port::Returned { 3.0 * FITS } else { FITS };
        let cables: Hops =
            fabric.cables(port.node).filter(|(near, _)| fabric.addressed(*near) == port).collect();
        // A healthy node is dropped when the path to it, or to its switch, fails.
        let nodes = std::iter::once(port.node).chain(cables.iter().map(|(_, far)| far.node));
        let on_paths = nodes.filter_map(|node| lossy_paths.get(&node)).flatten();
        // The next sweep finds it again by a way around a dead switch.
        let on_paths = on_paths
            .filter(|part| *state == Port::Returned || !matches!(part, Component::Switch(_)));
        let mut parts: BTreeMap<_, _> = on_paths.map(|part| (*part, 2.0 * FITS)).collect();
        let has_one_cable = cables.len() == 1;
        for (near, far) in &cables {
            parts.extend(world.link_at(*near).filter(|_| has_one_cable).map(|link| (link, own)));
            if fabric.is_switch(far.node) && self.traps.ports.contains_key(&fabric.addressed(*far))
            {
                let cost = if has_one_cable { FITS / 2.0 } else { BEYOND };
                parts.extend(world.node_at(*far).map(|switch| (switch, cost)));
            }
        }
        parts.extend(world.node_at(port).map(|node| (node, own)));
        let trapped = fabric.cables(port.node).filter(|(_, far)| self.traps.has_trapped(far.node));
        let mut symptom =
            Symptom::logged(link::REMOVED, Site::Among(parts.into_iter().collect()), records);
        symptom.entered = trapped.map(|(near, _)| near).collect();
        if *state == Port::Returned {
            (symptom.kind, symptom.tolerance, symptom.signs) =
                (link::RETURNED, Some(RETURN_TOLERANCE), 0);
        }
        symptom
    }
}

fn of_episode<'a>(
    world: &'a World<'a>,
    records: Vec<(Subject, &'a Record<'a>)>,
) -> Vec<Symptom<'a>> {
    let mut by_subject: BTreeMap<Subject, Records<'a>> = BTreeMap::new();
    for (subject, record) in records {
        by_subject.entry(subject).or_default().push(record);
    }
    let mut episode =
        Episode { world, lost: BTreeMap::new(), traps: Traps::new(world), dead: BTreeSet::new() };
    let (mut symptoms, mut presences) = (Vec::new(), Vec::new());
    for (subject, records) in by_subject {
        let kind = logged::of(records[0].signature);
        match subject {
            Subject::Route(hops) => _ = episode.lost.insert(hops, records),
            Subject::Switch(switch) => episode.traps.add(switch, records),
            Subject::Presence(port) => {
                episode.traps.ports.extend(presence(&records).map(|state| (port, state)));
                presences.push((port, records));
            }
            Subject::Errors(port) => {
                let site =
                    Site::Among(Vec::from_iter(world.link_at(port).map(|link| (link, FITS))));
                symptoms.push(Symptom { signs: 2, ..Symptom::logged(kind, site, records) });
            }
            Subject::Cancellation => {
                let site = Site::Among(vec![(Component::Manager, FITS)]);
                symptoms.push(Symptom {
                    signs: count(&records),
                    ..Symptom::logged(kind, site, records)
                });
            }
        }
    }
    let silent = episode.silent_entries();
    episode.dead = episode.dead_switches(&silent);
    let traps = episode.traps.symptoms();
    let proven = episode.proven_parts(&traps, silent);
    let lossy_paths = episode.lossy_paths(&proven);
    symptoms
        .extend(episode.lost.iter().map(|(hops, records)| episode.loss(hops, records, &proven)));
    symptoms
        .extend(presences.into_iter().map(|(port, it)| episode.removal(port, it, &lossy_paths)));
    symptoms.extend(traps);
    symptoms
}

pub fn symptoms<'a>(
    world: &'a World<'a>,
    records: Vec<(Subject, &'a Record<'a>)>,
) -> Vec<Symptom<'a>> {
    let episodes = episode::split(records, |(_, record)| record.period, (EPISODE_GAP, DAY));
    episodes.into_iter().flat_map(|records| of_episode(world, records)).collect()
}
