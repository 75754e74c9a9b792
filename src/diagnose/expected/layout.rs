//! Cables that are out of the order which the others keep: a leaf serves one rail, and its hosts'
//! numbers rise with its ports'. Only two that are in each other's places count, as chance and
//! custom give many other orders.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::topology::{self, Planned, Topology};
use crate::diagnose::alike::{majority, stem};
use crate::diagnose::catalog::expected::cabling;
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::symptom::Symptom;
use crate::model::fabric::PortId;
use crate::wire::id::Guid;

/// Fewer adapters show no order.
const LEAST_ADAPTERS: usize = 3;
/// If more than one in so many seem swapped, that is how the site cables.
const SWAPPED_ONE_IN: usize = 4;

/// A host's name up to its last number, and that number.
type Numbered<'a> = (&'a str, i64);

fn numbered(host: &str) -> Option<Numbered<'_>> {
    let name = host.trim_end_matches(|c: char| !c.is_ascii_digit());
    let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((prefix, name[prefix.len()..].parse::<u32>().ok()?.into()))
}

/// An adapter, at a switch's port.
#[derive(Clone, Copy)]
struct Seat<'a> {
    port: PortId,
    host: &'a str,
    device: &'a str,
}

/// The order that a leaf keeps.
struct Order<'a> {
    rail: Option<&'a str>,
    /// What its hosts' names start with, and a host's number less its port's.
    row: Option<Numbered<'a>>,
}

pub struct Seats<'a> {
    all: Vec<Seat<'a>>,
    orders: BTreeMap<Guid, Order<'a>>,
}

/// The row that at least half of `seats` are in, and more than are in any other.
fn row<'a>(seats: &[Seat<'a>]) -> Option<Numbered<'a>> {
    let mut counts: BTreeMap<Numbered<'a>, usize> = BTreeMap::new();
    for seat in seats {
        let Some((prefix, number)) = numbered(seat.host) else { continue };
        *counts.entry((prefix, number - i64::from(seat.port.port))).or_default() += 1;
    }
    let (row, most) = counts.iter().max_by_key(|(_, count)| **count)?;
    let is_alone = counts.values().filter(|count| *count == most).count() == 1;
    (is_alone && most * 2 >= seats.len()).then_some(*row)
}

impl<'a> Seats<'a> {
    pub fn of(topology: &Topology<'a>) -> Self {
        let mut it = Self { all: Vec::new(), orders: BTreeMap::new() };
        for (leaf, ports) in topology.leaves() {
            let seat = |port: &PortId| {
                let (host, device) = topology.adapter_behind(*port)?;
                Some(Seat { port: *port, host, device: device.unwrap_or_default() })
            };
            let seats: Vec<Seat<'a>> = ports.iter().filter_map(seat).collect();
            if seats.len() >= LEAST_ADAPTERS {
                let rail = majority(seats.iter().map(|seat| seat.device)).map(|(rail, _)| rail);
                it.orders.insert(leaf, Order { rail, row: row(&seats) });
                it.all.extend(seats);
            }
        }
        it
    }

    /// The host that `port` should lead to.
    fn due_host(&self, port: PortId) -> Option<Numbered<'a>> {
        let (prefix, offset) = self.orders.get(&port.node)?.row?;
        Some((prefix, offset + i64::from(port.port)))
    }

    /// The one port with no link at which the adapter would be in order.
    pub fn empty_seat(&self, topology: &Topology<'a>, host: &str, device: &str) -> Option<PortId> {
        let (prefix, number) = numbered(host)?;
        let fabric = &topology.world.map.fabric;
        let mut ports = self.orders.iter().filter_map(|(leaf, order)| {
            let (_, offset) =
                order.row.filter(|row| row.0 == prefix && order.rail == Some(device))?;
            let port = PortId::new(*leaf, u8::try_from(number - offset).ok().filter(|it| *it > 0)?);
            let is_used = |step: i16| {
                let beside = port.port.saturating_add_signed(step);
                topology.adapter_behind(PortId { port: beside, ..port }).is_some()
            };
            (fabric.peer(port).is_none() && (is_used(-1) || is_used(1))).then_some(port)
        });
        ports.next().filter(|_| ports.next().is_none())
    }

    /// The seats that have what another should have, which has theirs: each with that other.
    fn swaps<K: Ord + Copy, V: Ord + Copy>(
        &self,
        has_and_due: impl Fn(&Seat<'a>) -> Option<(K, V, V)>,
    ) -> Vec<(Seat<'a>, Seat<'a>)> {
        let mut odd: BTreeMap<(K, V, V), Vec<Seat<'a>>> = BTreeMap::new();
        for seat in &self.all {
            if let Some(key) = has_and_due(seat).filter(|(_, has, due)| has != due) {
                odd.entry(key).or_default().push(*seat);
            }
        }
        let with_other = |((within, has, due), seats): (&(K, V, V), &Vec<Seat<'a>>)| {
            let others = odd.get(&(*within, *due, *has)).into_iter().flatten().copied();
            Vec::from_iter(seats.iter().copied().zip(others))
        };
        let swaps: Vec<_> = odd.iter().flat_map(with_other).collect();
        if swaps.len() * SWAPPED_ONE_IN > self.all.len() { Vec::new() } else { swaps }
    }

    /// The ports with no link between two hosts of a row, whose own host is nowhere.
    fn gaps(&self, topology: &Topology<'a>) -> Vec<Symptom<'a>> {
        let map = &topology.world.map;
        let named = || map.fabric.nodes.keys().filter_map(|node| numbered(map.host(*node)?.0));
        let (present, mut told) = (LazyCell::new(|| BTreeSet::from_iter(named())), BTreeSet::new());
        let is_in_row = |seat: &Seat<'a>| numbered(seat.host) == self.due_host(seat.port);
        let gap = |pair: &[Seat<'a>]| {
            let port = PortId { port: pair[0].port.port + 1, ..pair[0].port };
            let is_between = pair[1].port == PortId { port: port.port + 1, ..port };
            let is_gap =
                is_between && pair.iter().all(is_in_row) && map.fabric.peer(port).is_none();
            self.due_host(port)
                .filter(|due| is_gap && !present.contains(due) && told.insert(*due))?;
            let (before, after) = (pair[0].host, pair[1].host);
            let text = format!("{} has no link, between {before} and {after}", map.end(port));
            Some(topology::at_switch(cabling::GAP, port, text))
        };
        self.all.windows(2).filter_map(gap).map(topology::as_note).collect()
    }
}

pub fn symptoms<'a>(topology: &Topology<'a>, planned: &Planned) -> Vec<Symptom<'a>> {
    let (map, mut seats) = (&topology.world.map, Seats::of(topology));
    seats.all.retain(|seat| !planned.switches.contains(&seat.port.node));
    let rails = seats.swaps(|it| Some((it.host, it.device, seats.orders[&it.port.node].rail?)));
    let hosts = seats.swaps(|it| Some((it.device, numbered(it.host)?, seats.due_host(it.port)?)));
    let symptom = |kind: Kind, (seat, other): (Seat<'a>, Seat<'a>)| {
        let text = format!(
            "{} {} is at {}; by its neighbours it belongs at {}, where {} {} is",
            seat.host,
            seat.device,
            map.end(seat.port),
            map.end(other.port),
            other.host,
            other.device
        );
        topology.misplaced(kind, seat.port, text)
    };
    let mut symptoms = if topology.is_complete { seats.gaps(topology) } else { Vec::new() };
    symptoms.extend(rails.into_iter().map(|swap| symptom(cabling::RAILS_SWAPPED, swap)));
    let hosts = hosts.into_iter().filter(|(one, other)| stem(one.host) == stem(other.host));
    symptoms.extend(hosts.map(|swap| symptom(cabling::HOSTS_SWAPPED, swap)));
    symptoms
}
