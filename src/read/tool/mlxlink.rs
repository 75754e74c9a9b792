//! `mlxlink`: its counters, bit error rates and module readings.

use super::*;

pub const SIGN: Sign = Sign {
    pattern: r"Physical Counters and BER Info|Troubleshooting Info|Digital Diagnostic Monitoring +:",
    hints: &["Inf", "Monitoring"],
};
/// InfiniBand's bound for a link, after error correction. The raw rate is normally far higher.
const MAX_BIT_ERROR_RATE: f64 = 1e-12;

#[derive(Default)]
pub struct Reader {
    hosts: HostList,
}

/// Whether any lane of a reading such as `-1.2,-14.6 [-10..4]` is outside the module's limits.
fn is_out_of_range(value: &str) -> Option<bool> {
    let (lanes, range) = value.split_once('[')?;
    let (least, most) = range.trim_end_matches(']').split_once("..")?;
    let range = least.parse::<f64>().ok()?..=most.parse().ok()?;
    Some(
        lanes
            .split(',')
            .filter_map(|lane| lane.trim().parse().ok())
            .any(|lane| !range.contains(&lane)),
    )
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let (host, place) = self.hosts.of(line, found)?;
        if let Some(it) = pattern!(r"m(?:lx|st)link .*?-d (?:\S*/)?(?<device>[A-Za-z0-9_.:-]+)")
            .captures(line.text)
        {
            place.0 = Some(it["device"].to_owned());
            return Some(());
        }
        let (key, value) =
            line.text.split_once(" : ").map(|(key, value)| (key.trim(), value.trim()))?;
        let port = host.device_mut(place.0.as_deref().unwrap_or("the-port")).port_mut(1);
        let is_fault = match key {
            "Effective Physical BER" | "Symbol BER" => {
                value.parse::<f64>().ok()? > MAX_BIT_ERROR_RATE
            }
            "Recommendation" => {
                !value.starts_with("No issue") && !value.contains("unplugged") && value != "N/A"
            }
            "Link Down Counter" | "Link Error Recovery Counter" | "Symbol Errors" => {
                port.counters.insert(
                    key.replace("Down ", "Downed ").replace(' ', "").into(),
                    value.parse().ok()?,
                );
                false
            }
            _ => is_out_of_range(value) == Some(true),
        };
        port.faults.extend(
            (is_fault && port.faults.len() < 32).then(|| format!("mlxlink says {key}: {value}")),
        );
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.hosts.keep(found);
    }
}
