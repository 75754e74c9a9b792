//! Lists of counters: `rdma statistic`, `ethtool -S` and `hfi1stats`. The shape of the last is
//! known only from scripts that parse it.

use super::*;
use crate::model::host::counter_name;
use crate::wire::counter::Counter;

pub const SIGN: Sign = Sign {
    pattern: r"link [\w.-]+/\d+ +\w+ \d|NIC statistics:|^[> ]*(Port\d+,\d+|Unit\d+):",
    hints: &["link ", "NIC s", "Port", "Uni"],
};

#[derive(Default)]
pub struct Reader {
    hosts: HostList,
}

/// hfi1stats shortens large values.
fn value(text: &str) -> Option<u64> {
    let scale = [('K', 1e3), ('M', 1e6), ('G', 1e9)]
        .into_iter()
        .find_map(|(suffix, scale)| Some(text.strip_suffix(suffix)?.parse::<f64>().ok()? * scale));
    text.parse().ok().or(scale.map(|value| value as u64))
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let (host, place) = self.hosts.of(line, found)?;
        let heading = pattern!(r"^link (?<device>[A-Za-z0-9_.-]+)/(?<port>[0-9]+)|^(?:Port|Unit)(?<unit>[0-9]+)(?:,(?<unit_port>[0-9]+))?:|ethtool (?:-S|--statistics) (?<netdev>[A-Za-z0-9_.-]+)|^NIC statistics:").captures(line.text);
        if let Some(it) = &heading {
            *place = match (group(it, "device").or(group(it, "netdev")), group(it, "unit")) {
                (Some(device), _) => (Some(device.to_owned()), parsed(it, "port").or(Some(1))),
                (_, Some(unit)) => (Some(format!("hfi1_{unit}")), parsed(it, "unit_port")),
                // ethtool does not name the interface, unless its command line was saved too.
                _ => (place.0.take().or(Some("the-interface".to_owned())), Some(1)),
            };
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
            return heading.map(drop);
        }
        let device = host.device_mut(place.0.as_ref()?);
        match place.1 {
            Some(port) => device.port_mut(port).counters.extend(known),
            None => device.counters.extend(known),
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.hosts.keep(found);
    }
}
