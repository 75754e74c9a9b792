//! What one row, block or object says of one port.

use super::field::Field;
use super::values::{self, State};
use crate::model::Name;
use crate::model::ethernet::{Count, Interface, Neighbour, Priorities, Subnet, Trust};
use crate::model::quality::Module;
use crate::model::time::Stamp;
use crate::read::carrier::clock;
use crate::read::cursor::Cursor;
use crate::read::tool::module_keys::{self, Quantity};
use crate::read::tool::module_values::{MAX_LANES, number, words};
use crate::wire::counter::Metric;
use crate::wire::interface::{self, InterfaceKind};
use crate::wire::mac::Mac;

/// More than a port has of any one thing, but for routes and ARP's entries.
const MAX_ITEMS: usize = 256;
/// mlxlink and NVUE print this for a rate with no error.
const NO_ERRORS: f64 = 15e-255;

#[derive(Default)]
pub struct Row {
    /// With no name, it is the port that the command was for.
    pub interface: Interface,
    pub node: Option<Name>,
    pub time: Option<Stamp>,
    pub routes_by_source: Option<bool>,
    /// Whether it is a route that names its table.
    pub has_table: bool,
    pub has_values: bool,
    pub is_unit: bool,
    /// Whether it had more values than are kept.
    pub is_cut: bool,
    priority: Option<u8>,
    /// Whether it is of a queue that carries no RoCE.
    is_other_queue: bool,
    pub destinations: Vec<Subnet>,
    destination_mac: Option<Mac>,
    is_of_arp: bool,
    module_key: String,
}

fn push_within<T>(items: &mut Vec<T>, item: T, is_cut: &mut bool) {
    if items.len() < MAX_ITEMS {
        items.push(item);
    } else {
        *is_cut = true;
    }
}

impl Row {
    fn neighbour(&mut self) -> &mut Neighbour {
        let neighbours = &mut self.interface.neighbours;
        if neighbours.is_empty() {
            neighbours.reserve_exact(1);
            neighbours.push(Neighbour::default());
        }
        let last = neighbours.len() - 1;
        &mut neighbours[last]
    }

    fn module(&mut self) -> &mut Module {
        self.interface.quality.get_or_insert_default().module.get_or_insert_default()
    }

    fn set_name(&mut self, name: &str, is_any_name: bool) -> Option<()> {
        let is_port = is_any_name || InterfaceKind::of(name) != InterfaceKind::Unknown;
        (interface::is_name(name) && is_port)
            .then(|| self.interface.name = interface::in_full(name))
    }

    fn set_state(&mut self, state: State) {
        self.interface.is_up = Some(state == State::Up);
        if state == State::SwitchedOff {
            self.interface.is_enabled = Some(false);
        }
    }

    fn add_flags(&mut self, flags: &str) {
        let has = |wanted| flags.split(',').any(|flag| flag == wanted);
        let Interface { is_up, is_enabled, .. } = &mut self.interface;
        *is_enabled = Some(has("UP") || *is_enabled == Some(true));
        *is_up = Some(has("LOWER_UP") || *is_up == Some(true));
    }

    fn add_count(&mut self, metric: Metric, name: &'static str, priority: Option<u8>, value: u64) {
        let counts = &mut self.interface.counts;
        // One zero shows that the counter was read.
        let is_idle = value == 0 && counts.last().is_some_and(|last| last.name == name);
        if !self.is_other_queue && !is_idle {
            push_within(counts, Count { metric, name, priority, value }, &mut self.is_cut);
        }
    }

    fn add_gauge(&mut self, field: Field, quantity: Quantity, text: &str) -> Option<()> {
        let is_power = matches!(quantity, Quantity::RxPower | Quantity::TxPower);
        let value = number(text).map(|it| if is_power { it } else { quantity.in_own_unit(it) })?;
        let gauge = quantity.gauge(self.module());
        let most = if matches!(quantity, Quantity::Temperature | Quantity::Voltage) {
            1
        } else {
            MAX_LANES
        };
        match field {
            Field::LowAlarm(_) => gauge.low = Some(value),
            Field::HighAlarm(_) => gauge.high = Some(value),
            _ if gauge.values.len() < most => gauge.values.push(value),
            _ => {}
        }
        Some(())
    }

    fn set_far(&mut self, field: Field, text: &str) -> Option<()> {
        let value = values::text(text);
        if matches!(field, Field::FarChassis) && self.neighbour().chassis.is_some() {
            push_within(&mut self.interface.neighbours, Neighbour::default(), &mut self.is_cut);
        }
        let far = self.neighbour();
        let slot = match field {
            Field::FarChassis => {
                far.chassis = value.and_then(|it| it.parse().ok());
                return Some(());
            }
            Field::FarSystem => &mut far.system,
            Field::FarPort => &mut far.port,
            _ => &mut far.description,
        };
        // A later line of the same name is of the link's aggregation.
        *slot = slot.take().or(value);
        Some(())
    }

    fn add_dscp(&mut self, dscp: u8, priority: u8) {
        if priority != dscp / 8 {
            push_within(&mut self.interface.dscp_priorities, (dscp, priority), &mut self.is_cut);
        }
    }

    fn set_present(&mut self, field: Field, text: &str) -> Option<()> {
        let interface = &mut self.interface;
        let rate = || number(text).map(|it| if it <= NO_ERRORS { 0.0 } else { it });
        match field {
            Field::Ignored => {}
            Field::Port => self.set_name(text, false)?,
            Field::Interface => {
                let (name, parent) = text.split_once('@').unzip();
                // A veth's other end is in another namespace, and goes by its index.
                interface.parent =
                    parent.filter(|it| !it.starts_with("if") && *it != "NONE").map(Name::from);
                self.set_name(name.unwrap_or(text), true)?;
            }
            Field::PortAndQueue => {
                let (port, queue) = text.rsplit_once(':')?;
                self.priority = values::priority(queue);
                self.set_name(port, false)?;
            }
            Field::Unit => self.is_unit = true,
            Field::Node => self.node = values::text(text),
            Field::Time => self.time = clock::epoch(&mut Cursor(text.as_bytes())),
            Field::Alias => interface.alias = values::text(text),
            Field::Device => interface.device = values::text(text),
            Field::Parent => interface.parent = values::text(text),
            Field::Master => interface.master = values::text(text),
            Field::Mac => interface.mac = interface.mac.or(text.parse().ok()),
            Field::State => values::state(text).into_iter().for_each(|it| self.set_state(it)),
            Field::LastState => {
                let mut words = text.split_whitespace().rev().filter(|word| word.len() > 1);
                let is_off = text.contains("Administratively down");
                let state = words.find_map(values::state)?;
                self.set_state(if is_off { State::SwitchedOff } else { state });
            }
            Field::Reason => self.set_state(if text.starts_with("Admin") {
                State::SwitchedOff
            } else {
                State::Down
            }),
            Field::Enabled => interface.is_enabled = values::state(text).map(|it| it == State::Up),
            Field::Age => interface.is_steady = Some(values::is_a_day_or_more(text)),
            Field::Flags => self.add_flags(text),
            Field::Mtu => {
                interface.mtu =
                    values::count(text).and_then(|it| it.try_into().ok()).filter(|mtu| *mtu > 0)
            }
            Field::Speed => interface.speed = values::speed(text),
            Field::SpeedIn(bits) => {
                let megabits = values::count(text)?.saturating_mul(bits) / 1_000_000;
                interface.speed = megabits.try_into().ok().filter(|it| *it > 0);
            }
            Field::Priority => {
                self.priority = values::priority(text);
                self.is_other_queue = self.priority.is_none();
            }
            Field::Count(metric, name) => {
                let priority = self.priority.filter(|_| name.contains('#'));
                self.add_count(metric, name, priority, values::count(text)?);
            }
            Field::CountOf(metric, name, index) => {
                self.add_count(metric, name, Some(index), values::count(text)?)
            }
            Field::Watchdog => {
                let is_stormed = matches!(text, "stormed" | "DEADLOCK");
                interface.is_stormed = interface.is_stormed.max(Some(is_stormed));
            }
            Field::Lossless => interface.lossless = Some(values::priorities(text)?),
            Field::LosslessFlags => interface.lossless = Some(values::priority_flags(text)?),
            Field::LosslessBits => {
                interface.lossless = Some(Priorities(u8::from_str_radix(text, 16).ok()?))
            }
            Field::NoLossless => interface.lossless = Some(Priorities::default()),
            Field::Trust => interface.trust = values::trust(text),
            Field::Dscps => {
                let priority = self.priority?;
                text.split(',').filter_map(values::dscp).for_each(|it| self.add_dscp(it, priority));
            }
            Field::DscpPairs => {
                interface.trust = Some(Trust::Dscp);
                for (dscp, priority) in text.split_whitespace().filter_map(|it| it.split_once(':'))
                {
                    self.add_dscp(values::dscp(dscp)?, values::priority(priority)?);
                }
            }
            Field::TrafficClass => interface.dscp = Some(text.parse::<u8>().ok()? / 4),
            Field::StrictArp => interface.has_strict_arp = Some(text != "0"),
            Field::FarSystem | Field::FarChassis | Field::FarPort | Field::FarDescription => {
                self.set_far(field, text)?
            }
            Field::FarFrameSize => {
                self.neighbour().frame_size = text.parse().ok().filter(|it| *it > 0)
            }
            Field::Address => {
                push_within(&mut interface.addresses, text.parse().ok()?, &mut self.is_cut)
            }
            Field::PrefixLength => interface.addresses.last_mut()?.prefix = text.parse().ok()?,
            Field::Destination => self.destinations = values::destinations(text)?,
            Field::DestinationMac => {
                (self.destination_mac, self.is_of_arp) = (text.parse().ok(), true)
            }
            Field::ArpState => self.is_of_arp = true,
            Field::RouteTable => self.has_table = true,
            Field::RuleSource => self.routes_by_source = Some(text != "all"),
            Field::RawBer => interface.quality.get_or_insert_default().raw_ber = Some(rate()?),
            Field::EffectiveBer => {
                interface.quality.get_or_insert_default().effective_ber = Some(rate()?)
            }
            Field::Gauge(it) | Field::LowAlarm(it) | Field::HighAlarm(it) => {
                self.add_gauge(field, it, text)?
            }
            Field::Alarms(it) => {
                let mut limits = text.split_whitespace().filter(|word| number(word).is_some());
                self.add_gauge(Field::HighAlarm(it), it, limits.next()?)?;
                self.add_gauge(Field::LowAlarm(it), it, limits.next()?)?;
            }
            Field::Vendor => self.module().vendor = words(text),
            Field::PartNumber => self.module().part_number = words(text),
            Field::SerialNumber => self.module().serial_number = words(text),
            Field::ModuleKey => self.module_key = text.trim_end().to_ascii_lowercase(),
            Field::ModuleValue => {
                let key = std::mem::take(&mut self.module_key);
                if module_keys::take(&mut Module::default(), &key, None, text).is_some() {
                    module_keys::take(self.module(), &key, None, text);
                }
            }
        }
        Some(())
    }

    /// None if `text` cannot be a value of `field`.
    pub fn set(&mut self, field: Field, text: &str) -> Option<()> {
        match field {
            Field::Ignored => return Some(()),
            Field::Port | Field::Interface | Field::PortAndQueue => {
                return self.set_present(field, text);
            }
            Field::Lossless | Field::NoLossless => {}
            _ if values::is_absent(text) => return Some(()),
            _ => {}
        }
        self.set_present(field, text)?;
        self.has_values = true;
        Some(())
    }

    /// Puts what only the whole row tells in its place.
    pub fn complete(&mut self) {
        let interface = &mut self.interface;
        interface
            .neighbours
            .retain(|it| it.chassis.is_some() || it.system.is_some() || it.port.is_some());
        match (self.is_of_arp, self.destinations.first()) {
            (true, Some(it)) => {
                interface.arp.extend(self.destination_mac.map(|mac| (it.address, mac)))
            }
            _ => interface.routes.extend(&self.destinations),
        }
    }
}
