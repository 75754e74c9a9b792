//! The entries of a host's `unread` that its main checks do without. Snapshots store these words,
//! so they must not change.

pub const QUEUE_PAIR_OWNERS: &str = "the owners of queue pairs";
pub const ETHERNET_COUNTERS: &str = "pause and discard counters";
pub const ETHERNET_INTERFACES: &str = "Ethernet interfaces and routes";
pub const ACS_SETTINGS: &str = "the ACS settings of PCIe bridges";
/// Counters that count no errors.
pub const STATISTICS: &str = "statistics";

pub fn is_optional(entry: &str) -> bool {
    let subject = entry.split(',').next().unwrap_or_default();
    [QUEUE_PAIR_OWNERS, ETHERNET_COUNTERS, ETHERNET_INTERFACES, ACS_SETTINGS, STATISTICS]
        .contains(&subject)
}
