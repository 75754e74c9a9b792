//! A subnet with a virtual clock, for what ibsim cannot show.

mod agent;
mod answers;
mod change;
mod layouts;
mod partition;
pub mod registers;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::Duration;

pub use self::agent::Agent;
pub use self::change::{Change, Event};
#[cfg(test)]
pub use self::layouts::port;
pub use self::partition::Membership;
use self::registers::Registers;
use super::local::{Local, Plane, PlaneUsage};
use super::partition::Addressing;
use super::{Arrival, Transport};
use crate::model::counters::Counters;
use crate::model::fabric::{Fabric, Link, PortId};
use crate::wire::id::{Guid, Lid};
use crate::wire::mad::codes::MgmtClass;
use crate::wire::mad::get::{Address, Get, MKey};
use crate::wire::mad::packet::{Mad, RECORD};
use crate::wire::mad::path_record::{LIDS, NO_RECORDS};

/// What a node does with a request, in place of plainly answering it.
pub enum Quirk {
    Drop,
    Refuse(u16),
    /// The answer comes twice, after the timeout.
    Late,
}

type Quirks = Box<dyn FnMut(PortId, &Get, &mut [u8]) -> Option<Quirk>>;

pub struct Subnet {
    pub fabric: Fabric,
    /// Each link here loses one request in so many.
    pub lossy: BTreeMap<Link, u32>,
    pub keys: BTreeMap<Guid, MKey>,
    /// The other nodes answer at once, however many ask.
    pub agents: BTreeMap<Guid, Agent>,
    pub local: Local,
    /// The other nodes are full members of the default partition.
    pub memberships: BTreeMap<Guid, Membership>,
    /// By their fields' names. A narrow counter shows as much as it can hold.
    pub counters: BTreeMap<PortId, Counters>,
    /// What every node's ClassPortInfo offers, in its two masks.
    pub counter_capabilities: [u64; 2],
    /// FECModeActive of the link at each of these ports. The others run RS(544,514).
    pub fec_modes: BTreeMap<PortId, u16>,
    pub events: Vec<Event>,
    /// The nodes to which no link is left.
    cut_off: BTreeSet<Guid>,
    /// May also change the data of the answer.
    pub quirks: Quirks,
    pub registers: Registers,
    /// The most SMPs that were ever in flight at once.
    pub peak: usize,
    pub sent: u32,
    clock: Duration,
    due: BTreeMap<(Duration, u32), (Arrival, bool)>,
}

impl Subnet {
    /// As `layouts::tree` describes it.
    pub fn tree(hosts_per_leaf: u8) -> Self {
        Self::of(layouts::tree(hosts_per_leaf))
    }

    /// As `layouts::planes` describes it. It loses every SMP that goes by LID.
    pub fn four_planes() -> Self {
        let mut subnet = Self::of(layouts::planes());
        let plane = |port| Plane { port, usage: PlaneUsage::Open };
        subnet.local.planes = (1..=layouts::PLANES).map(plane).collect();
        subnet.local.device = Some("smi0".to_owned());
        subnet
    }

    fn of(fabric: Fabric) -> Self {
        let lid = fabric.origin.and_then(|origin| fabric.lid(origin));
        let pkeys = vec![Membership::DEFAULT.pkey];
        Self {
            fabric,
            local: Local { lid, sm_lid: lid, pkeys, ..Local::default() },
            memberships: BTreeMap::new(),
            counters: BTreeMap::new(),
            // It has Reed-Solomon counters.
            counter_capabilities: [1 << 14, 0],
            fec_modes: BTreeMap::new(),
            events: Vec::new(),
            cut_off: BTreeSet::new(),
            lossy: BTreeMap::new(),
            keys: BTreeMap::new(),
            agents: BTreeMap::new(),
            quirks: Box::new(|_, _, _| None),
            registers: Registers::default(),
            peak: 0,
            sent: 0,
            clock: Duration::ZERO,
            due: BTreeMap::new(),
        }
    }

    pub fn with_registers(mut self) -> Self {
        self.registers.are_offered = true;
        self
    }

    /// Pseudo-random numbers with a fixed seed.
    fn dice(&self, sides: u32) -> u32 {
        (u64::from(self.sent).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32 % sides
    }

    pub fn count(&mut self, id: PortId, name: &str, more: u64) {
        *self.counters.entry(id).or_default().entry(name.into()).or_default() += more;
    }

    /// Takes a link away, and leaves no trace in the counters.
    pub fn unplug(&mut self, link: Link) {
        link.ends().into_iter().for_each(|end| self.fabric.port_mut(end).peer = None);
    }

    fn apply(&mut self, change: Change) {
        let lost: Vec<Link> = match change {
            Change::Up(link) => {
                self.fabric.connect(link.ends()[0], link.ends()[1]);
                Vec::new()
            }
            Change::Down(link) => vec![link],
            Change::PowerOff(node) => {
                self.fabric.cables(node).map(|(a, b)| Link::new(a, b)).collect()
            }
        };
        for link in lost {
            self.unplug(link);
            for end in link.ends() {
                self.count(end, "LinkDownedCounter", 1);
                self.count(end, "PortXmitDiscards", 500);
            }
        }
        self.cut_off = change::cut_off(&self.fabric);
    }

    fn membership(&self, node: Guid) -> Membership {
        self.memberships.get(&node).copied().unwrap_or(Membership::DEFAULT)
    }

    fn owner(&self, lid: Lid) -> Option<PortId> {
        let (id, _) = self.fabric.ports().find(|(_, port)| port.lid == Some(lid))?;
        Some(id).filter(|id| !self.cut_off.contains(&id.node))
    }

    fn deliver(&self, get: &Get, addressing: Addressing) -> Option<PortId> {
        let origin = self.fabric.origin?;
        let origin = self.local.plane_of(get).map_or(origin, |plane| origin.sibling(plane));
        let entry = match &get.to {
            Address::Lid(lid) if get.class.is_subnet() => {
                self.owner(*lid).filter(|_| self.local.planes.is_empty())?
            }
            Address::Lid(lid) => {
                let admits = |id: &PortId| self.membership(id.node).admits(&self.local, addressing);
                self.owner(*lid).filter(admits)?
            }
            Address::Directed(path) => {
                if path.exits().first().is_some_and(|first| *first != origin.number()) {
                    return None;
                }
                let hops = self.fabric.follow(origin.node, path);
                let is_lost = |(exit, entry): &(PortId, PortId)| {
                    self.lossy
                        .get(&Link::new(*exit, *entry))
                        .is_some_and(|odds| self.dice(*odds) == 0)
                };
                (hops.len() == path.exits().len() && !hops.iter().any(is_lost))
                    .then(|| hops.last().map_or(origin, |(_, entry)| *entry))?
            }
        };
        (!get.class.is_subnet() || self.keys.get(&entry.node).is_none_or(|key| *key == get.key))
            .then_some(entry)
    }

    fn answer_path(&self, record: &mut [u8]) -> Option<Quirk> {
        let owner = self.owner(Lid((LIDS.get(record) >> 16) as u16));
        let has_path =
            owner.is_some_and(|id| self.membership(id.node).write_path(&self.local, record));
        (!has_path).then_some(Quirk::Refuse(NO_RECORDS.0))
    }
}

impl Transport for Subnet {
    fn local(&self) -> &Local {
        &self.local
    }

    fn send(
        &mut self,
        get: &Get,
        addressing: Addressing,
        transaction: u32,
        timeout: Duration,
    ) -> io::Result<()> {
        self.sent += 1;
        let mut bytes = get.encode(transaction);
        assert_eq!(bytes[3], 1, "only Get may be sent");
        self.registers.note(bytes);
        bytes[3] = 0x81;
        let mut delay = Duration::ZERO;
        let entry = self.deliver(get, addressing);
        let quirk = entry.map_or(Some(Quirk::Drop), |entry| {
            if let Some(agent) = self.agents.get_mut(&entry.node) {
                // The kernel discards an answer that comes after the timeout.
                match agent.serve(self.clock).filter(|delay| *delay < timeout) {
                    Some(served_in) => delay = served_in,
                    None => return Some(Quirk::Drop),
                }
            }
            let refusal = if get.class == MgmtClass::ADMINISTRATION {
                self.answer_path(&mut bytes[RECORD..])
            } else if get.class == MgmtClass::VENDOR {
                self.registers.answer(&self.fabric, entry, &mut bytes);
                None
            } else {
                self.answer(entry, get, &mut bytes[64..]);
                None
            };
            (self.quirks)(entry, get, &mut bytes[64..]).or(refusal)
        });
        let is_due = |event: &mut Event| entry.is_some_and(|entry| (event.after)(entry, get));
        for event in Vec::from_iter(self.events.extract_if(.., is_due)) {
            self.apply(event.change);
        }
        if let Some(Quirk::Refuse(status)) = quirk {
            bytes[4..6].copy_from_slice(&status.to_be_bytes());
        }
        let reply = || Arrival::Reply(Box::new(Mad::read(&bytes).unwrap()));
        // Latencies differ, so replies overtake each other.
        let (soon, late) = (
            self.clock + delay + Duration::from_micros(100 + u64::from(self.dice(400))),
            self.clock + timeout,
        );
        let arrivals = match quirk {
            Some(Quirk::Drop) => vec![(late, Arrival::TimedOut(transaction))],
            Some(Quirk::Late) => vec![
                (soon, Arrival::Noise),
                (late * 2 - self.clock, reply()),
                (late * 2 - self.clock + timeout, reply()),
            ],
            _ => vec![(soon, reply())],
        };
        for (time, arrival) in arrivals {
            self.due.insert((time, transaction), (arrival, get.class.is_subnet() && time == soon));
        }
        self.peak = self.peak.max(self.due.values().filter(|(_, is_flying)| *is_flying).count());
        Ok(())
    }

    fn receive(&mut self, patience: Duration) -> io::Result<Option<Arrival>> {
        let next = self.due.first_entry().filter(|next| next.key().0 <= self.clock + patience);
        self.clock =
            next.as_ref().map_or(self.clock + patience, |next| next.key().0.max(self.clock));
        Ok(next.map(|next| next.remove().0))
    }

    fn now(&self) -> Duration {
        self.clock
    }
}
