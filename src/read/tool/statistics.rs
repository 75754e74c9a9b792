//! Lists of counters: `rdma statistic`, `ethtool -S` and `hfi1stats`. The shape of the last is
//! known only from scripts that parse it.

use super::found::Found;
use super::line::Line;
use super::listing::Listing;
use super::parse::{group, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::counters::keep_highest;
use crate::model::host::counter_name;
use crate::wire::counter::Counter;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"link [\w.-]+/\d+ +\w+ \d|NIC statistics:|\b[A-Z][\w,]+:? +\d[\d.]*[KMG]?\s*$",
    hints: &["nic statistics:"],
};

#[derive(Default)]
pub struct Reader {
    listing: Listing,
    /// Whether the line before was ethtool's command line, which alone names the interface.
    follows_command: bool,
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
            _ => ("the-interface".to_owned(), Some(1)),
        };
        self.listing.open(&heading[0], &device, line, found);
        self.listing.port = port;
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let heading = pattern!(r"^link (?<device>[A-Za-z0-9_.-]+)/(?<port>[0-9]+)|^(?:Port|Unit)(?<unit>[0-9]+)(?:,(?<unit_port>[0-9]+))?:|ethtool (?:-S|--statistics) (?<netdev>[A-Za-z0-9_.-]+)|^NIC statistics:").captures(line.text);
        if let Some(it) = &heading {
            self.open(it, line, found);
        }
        let pairs = pattern!(
            r"(?<name>[A-Za-z][A-Za-z0-9_,]*(?: [A-Za-z][A-Za-z0-9_]*)?):?\s+(?<value>[0-9][0-9.]*[KMG]?)(?:\s|$)"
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
        let port = self.listing.port;
        let device = self.listing.device_mut()?;
        match port {
            Some(port) => keep_highest(&mut device.port_mut(port).counters, known),
            None => keep_highest(&mut device.counters, known),
        }
        Some(())
    }

    fn pause(&mut self) {
        (self.listing.device, self.follows_command) = (None, false);
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
