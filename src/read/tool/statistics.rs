//! Lists of counters: `rdma statistic`, `ethtool -S` and `hfi1stats`. The shape of the last is
//! known only from scripts that parse it.

use rustc_hash::FxHashSet;

use super::counter_line::{is_of_ethernet, is_unmistakable};
use super::found::Found;
use super::line::Line;
use super::listing::{Listing, UNNAMED};
use super::parse::{group, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::Name;
use crate::model::counters::keep_highest;
use crate::model::host::counter_name;
use crate::read::pair::holds;
use crate::wire::adapter::{DeviceName, LinkLayer};
use crate::wire::counter::{Counter, Spelling};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"link [\w.-]+/\d+ +\w+ \d|NIC statistics:|\b[A-Z][\w,]+:? +\d[\d.]*[KMG]?\s*$|\w_\w+(\.nic|\x22)?[: ]\s*\d+,?\s*$",
    hints: &["nic statistics:"],
    has_long_listings: true,
    ..Trigger::PLAIN
};

const MAX_UNKNOWN: usize = 4096;

#[derive(Default)]
pub struct Reader {
    listing: Listing,
    /// Whether the line before was ethtool's command line, which alone names the interface.
    follows_command: bool,
    /// Whether the lines are those of `rdma -j`, which has a reader of its own.
    is_in_json: bool,
    is_of_ethtool: bool,
    /// Each port repeats these names, and looking one up in every spelling is slow.
    unknown: FxHashSet<Name>,
}

/// hfi1stats shortens large values.
fn value(text: &str) -> Option<u64> {
    let scale = [('K', 1e3), ('M', 1e6), ('G', 1e9)]
        .into_iter()
        .find_map(|(suffix, scale)| Some(text.strip_suffix(suffix)?.parse::<f64>().ok()? * scale));
    text.parse().ok().or(scale.map(|value| value as u64))
}

impl Reader {
    fn open(&mut self, heading: &regex::Captures<'_>, line: &Line<'_>, found: &mut Found<'_>) {
        let netdev = group(heading, "netdev");
        let follows_command = std::mem::replace(&mut self.follows_command, netdev.is_some());
        let (device, port) = match (group(heading, "device").or(netdev), group(heading, "unit")) {
            (Some(device), _) => (device.to_owned(), parsed(heading, "port").or(Some(1))),
            (_, Some(unit)) => (format!("hfi1_{unit}"), parsed(heading, "unit_port")),
            _ if follows_command => return,
            _ => {
                let netdev = found.device_in_name(line, DeviceName::Netdev);
                (netdev.unwrap_or_else(|| UNNAMED.to_owned()), Some(1))
            }
        };
        self.listing.open(&heading[0], &device, line, found);
        self.listing.port = port;
        self.is_of_ethtool = group(heading, "device").or(group(heading, "unit")).is_none();
        if self.is_of_ethtool {
            self.take_for_interface();
        }
    }

    /// `ethtool` knows interfaces, so its device is one.
    fn take_for_interface(&mut self) {
        self.listing.port = Some(1);
        let Some(device) = self.listing.device_mut() else { return };
        let netdev = device.known_name().map(str::to_owned);
        let layer = netdev.as_ref().and_then(|name| LinkLayer::of_interface(name.as_bytes()));
        let port = device.port_mut(1);
        (port.netdev, port.link_layer) = (netdev, layer.or(Some(LinkLayer::Ethernet)));
    }

    /// Takes a line that is one counter, where `grep` has left no heading.
    fn read_alone(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let pair = pattern!(
            r#"^"?(?<name>[A-Za-z][A-Za-z0-9_,]*(?:\.nic)?)"?[: ]\s*(?<value>[0-9][0-9.]*[KMG]?),?$"#
        );
        let it = pair.captures(line.text).filter(|_| !self.is_in_json)?;
        let (name, value) = (counter_name(&it["name"]), value(&it["value"])?);
        if self.listing.device.is_some() {
            Counter::named(&name)?;
        } else if !is_unmistakable(&name) {
            return None;
        } else if is_of_ethernet(&name) {
            self.listing.open_headless(DeviceName::Netdev, line, found);
            self.take_for_interface();
        } else {
            self.listing.open_headless(DeviceName::Rdma, line, found);
        }
        self.add([(name, value)])
    }

    fn is_wanted(&mut self, name: &str, value: u64) -> bool {
        match Spelling::of(name) {
            // Most priorities are idle, and the first shows that the counter was read.
            Some(it) => value > 0 || it.priority.is_none_or(|it| it == 0) || name.contains("pause"),
            None if self.unknown.contains(name) => false,
            None => {
                let is_known = Counter::named(name).is_some();
                if !is_known && self.unknown.len() < MAX_UNKNOWN {
                    self.unknown.insert(name.into());
                }
                is_known
            }
        }
    }

    fn add(&mut self, counts: impl IntoIterator<Item = (Name, u64)>) -> Option<()> {
        let port = self.listing.port;
        let device = self.listing.device_mut()?;
        match port {
            Some(port) => keep_highest(&mut device.port_mut(port).counters, counts),
            None => keep_highest(&mut device.counters, counts),
        }
        Some(())
    }
}

impl Tool for Reader {
    fn continues(&mut self, text: &str, _: u64, _: &mut Found<'_>) -> bool {
        // bnxt_en puts a queue's number before some.
        let pair = text
            .trim_ascii()
            .rsplit_once(": ")
            .filter(|_| self.is_of_ethtool && self.listing.device.is_some());
        let Some((name, value)) =
            pair.and_then(|(name, value)| Some((name, value.parse::<u64>().ok()?)))
        else {
            return false;
        };
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if name.starts_with('[') || !name.bytes().all(is_name) {
            return name.starts_with('[') && name.contains("]: ");
        }
        if self.is_wanted(name, value) {
            self.add([(counter_name(name), value)]);
        }
        true
    }

    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        // `rdma link` starts its lines alike.
        if line.text.contains(" physical_state ") {
            return None;
        }
        let heading = pattern!(r"^link (?<device>[A-Za-z0-9_.-]+)/(?<port>[0-9]+)|^(?:Port|Unit)(?<unit>[0-9]+)(?:,(?<unit_port>[0-9]+))?:|ethtool (?:-S|--statistics) (?<netdev>[A-Za-z0-9_.-]+)|^NIC statistics:").captures(line.text);
        if let Some(it) = &heading {
            self.open(it, line, found);
        } else if line.text.starts_with("\"ifname\"") {
            let next = line.raw.following().next();
            self.is_in_json = next.is_some_and(|next| holds(next.bytes(), b"\"port\""));
        } else if self.read_alone(line, found).is_some() {
            return Some(());
        }
        let pairs = pattern!(
            r"(?<name>[A-Za-z][A-Za-z0-9_,]*(?:\.nic| [A-Za-z][A-Za-z0-9_]*)?):?\s+(?<value>[0-9][0-9.]*[KMG]?)(?:\s|$)"
        );
        let rest =
            &line.text[heading.as_ref().and_then(|it| it.get(0)).map_or(0, |whole| whole.end())..];
        // Other tools' lines have this shape too, so only a known name counts.
        let known = pairs
            .captures_iter(rest)
            .filter_map(|it| Some((counter_name(&it["name"]), value(&it["value"])?)))
            .filter(|(name, _)| Counter::named(name).is_some());
        let known: Vec<_> = known.collect();
        if known.is_empty() {
            // ethtool lists thousands of queues' counters between those that are known.
            let is_counter = pattern!(r"^[\w.\[\]-]+: [0-9]+$").is_match(line.text);
            return (heading.is_some() || is_counter && self.listing.device.is_some())
                .then_some(());
        }
        self.add(known)
    }

    fn pause(&mut self) {
        (self.listing.device, self.follows_command, self.is_in_json) = (None, false, false);
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
