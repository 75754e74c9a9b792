//! The rows of one node, gathered into listings. A value that comes again starts the next listing.

use rustc_hash::FxHashMap;

use super::row::Row;
use crate::model::Name;
use crate::model::ethernet::{Interface, Listing, MAX_INTERFACES};
use crate::model::quality::Quality;
use crate::model::time::Stamp;
use crate::read::tool::found::Found;
use crate::wire::interface::{InterfaceKind, System};

/// Of routes and of ARP's entries together, in one listing.
const MAX_DESTINATIONS: usize = 1 << 16;

/// Who printed some lines, and when.
#[derive(Clone, Default, PartialEq)]
pub struct Origin {
    pub node: Option<String>,
    /// What a launcher or `grep` put before them.
    pub label: Name,
    pub file: Option<String>,
    pub time: Option<Stamp>,
}

#[derive(Default)]
pub struct Collector {
    origin: Origin,
    listing: Listing,
    indices: FxHashMap<Name, usize>,
    last_index: usize,
    destinations: usize,
    /// How many listings before it named no node.
    unnamed: usize,
    pub system: Option<System>,
    /// The port that the last command or heading named.
    pub port: Option<Name>,
    /// What stands for a port that nothing names.
    stand_in: Option<Name>,
}

fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

fn is_repeat(known: &Interface, new: &Interface) -> bool {
    let is_known =
        |name, priority| known.counts.iter().any(|it| it.name == name && it.priority == priority);
    let light = |it: &Interface| it.quality.as_ref()?.module.as_ref()?.rx_power.as_ref().map(drop);
    new.counts.first().is_some_and(|it| is_known(it.name, it.priority))
        || differ(known.is_up, new.is_up)
        || differ(known.mtu, new.mtu)
        || differ(known.lossless, new.lossless)
        || differ(known.trust, new.trust)
        || light(known).and(light(new)).is_some()
}

fn merge_quality(known: &mut Quality, new: Quality) {
    known.raw_ber = new.raw_ber.or(known.raw_ber);
    known.effective_ber = new.effective_ber.or(known.effective_ber);
    let Some(new) = new.module else { return };
    let known = known.module.get_or_insert_default();
    known.vendor = new.vendor.or(known.vendor.take());
    known.part_number = new.part_number.or(known.part_number.take());
    known.serial_number = new.serial_number.or(known.serial_number.take());
    known.temperature = new.temperature.or(known.temperature.take());
    known.voltage = new.voltage.or(known.voltage.take());
    known.bias_current = new.bias_current.or(known.bias_current.take());
    known.rx_power = new.rx_power.or(known.rx_power.take());
    known.tx_power = new.tx_power.or(known.tx_power.take());
    known.flags.extend(new.flags);
}

fn merge(known: &mut Interface, new: Interface) {
    macro_rules! fill {
        ($($field:ident),*) => { $(if new.$field.is_some() { known.$field = new.$field })* };
    }
    macro_rules! append {
        ($($field:ident),*) => { $(known.$field.extend(new.$field);)* };
    }
    fill!(alias, device, parent, master, mac, is_up, is_enabled, mtu, speed, lossless, trust, dscp);
    fill!(is_steady);
    known.is_stormed = known.is_stormed.max(new.is_stormed);
    known.has_strict_arp = known.has_strict_arp.max(new.has_strict_arp);
    append!(dscp_priorities, neighbours, addresses, routes, arp);
    for count in new.counts {
        if count.value > 0 || known.counts.iter().all(|it| it.name != count.name) {
            known.counts.push(count);
        }
    }
    if let Some(quality) = new.quality {
        merge_quality(known.quality.get_or_insert_default(), *quality);
    }
}

impl Collector {
    /// The rows that follow are from `origin`.
    pub fn set_origin(&mut self, origin: Origin, found: &mut Found<'_>) {
        if origin != self.origin {
            self.keep(found);
            self.origin = origin;
        }
    }

    pub fn forget_port(&mut self) {
        (self.port, self.stand_in) = (None, None);
    }

    fn starts_next_listing(&self, new: &Interface) -> bool {
        let Some(index) = self.indices.get(&new.name).copied() else { return false };
        let known = &self.listing.content.interfaces[index];
        // A port's several neighbours stand together.
        let has_other_neighbours =
            index != self.last_index || known.neighbours.first() == new.neighbours.first();
        is_repeat(known, new)
            || !known.neighbours.is_empty() && !new.neighbours.is_empty() && has_other_neighbours
    }

    fn name_port(&mut self, interface: &mut Interface, number: u64) {
        if let Some(port) = &self.port {
            return interface.name.clone_from(port);
        }
        let by_line = || Name::from(format!("(line {number})"));
        interface.name = self.stand_in.get_or_insert_with(by_line).clone();
        // It is as likely another port's as a second reading.
        if self.starts_next_listing(interface) {
            interface.name = self.stand_in.insert(by_line()).clone();
        }
    }

    /// Takes a row that ended at the line of this number.
    pub fn add(&mut self, mut row: Row, number: u64, found: &mut Found<'_>) {
        if !row.has_values || row.is_unit {
            return;
        }
        row.complete();
        // A virtual interface may have thousands of addresses, and none of them matters.
        let kind = InterfaceKind::of(&row.interface.name);
        let is_port = matches!(kind, InterfaceKind::SwitchPort | InterfaceKind::HostPort);
        if row.is_cut && (is_port || row.interface.name.is_empty() && row.destinations.is_empty()) {
            found.flaw("values of a port", || {
                format!("the port up to line {number} has too many values; the rest were skipped")
            });
        }
        let mut interface = row.interface;
        let content = &mut self.listing.content;
        content.routes_by_source = content.routes_by_source.max(row.routes_by_source);
        content.has_all_routes |= row.has_table;
        self.listing.node = row.node.map_or(std::mem::take(&mut self.listing.node), Into::into);
        let is_of_host = !interface.routes.is_empty()
            || row.routes_by_source.is_some()
            || !self.listing.node.is_empty() && interface.counts.is_empty();
        if interface.name.is_empty() {
            if is_of_host || interface == Interface::default() {
                return;
            }
            self.name_port(&mut interface, number);
        }
        if self.starts_next_listing(&interface) {
            self.keep(found);
        }
        // A switch has a route to every host, and none of them matters.
        if InterfaceKind::of(&interface.name) == InterfaceKind::SwitchPort
            || interface.name.starts_with("PortChannel")
        {
            (interface.routes, interface.arp) = Default::default();
        }
        self.destinations += interface.routes.len() + interface.arp.len();
        if found
            .within(self.destinations, MAX_DESTINATIONS, "routes and neighbours in one listing")
            .is_none()
        {
            (interface.routes, interface.arp) = Default::default();
        }
        let listing = &mut self.listing;
        if listing.content.interfaces.is_empty() {
            listing.line = number;
        }
        (listing.taken, listing.system) =
            (listing.taken.or(row.time), listing.system.or(self.system));
        let interfaces = &mut listing.content.interfaces;
        if let Some(index) = self.indices.get(&interface.name) {
            self.last_index = *index;
            merge(&mut interfaces[*index], interface);
        } else if found
            .within(interfaces.len(), MAX_INTERFACES, "interfaces in one listing")
            .is_some()
        {
            self.last_index = interfaces.len();
            self.indices.insert(interface.name.clone(), interfaces.len());
            interfaces.push(interface);
        }
    }

    pub fn keep(&mut self, found: &mut Found<'_>) {
        let mut listing = std::mem::take(&mut self.listing);
        self.indices.clear();
        self.destinations = 0;
        if listing.content.interfaces.is_empty() && listing.content.routes_by_source.is_none() {
            return;
        }
        let Origin { node, label, file, time } = &self.origin;
        if listing.node.is_empty() {
            listing.node = node.clone().unwrap_or_else(|| {
                self.unnamed += 1;
                found.unnamed_node(self.unnamed - 1, label, file.as_deref(), listing.line)
            });
        }
        listing.taken = listing.taken.or(*time);
        found.keep_ethernet(listing);
    }
}
