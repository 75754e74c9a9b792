//! What a cell, a word or a member of JSON can say of a port.

use crate::read::tool::module_keys::Quantity;
use crate::wire::counter::Metric;

#[derive(Clone, Copy)]
pub enum Field {
    Ignored,
    /// A switch's port. A word that no system calls a port shows that the line is no row.
    Port,
    /// An interface of any name, perhaps with `@` and its parent.
    Interface,
    /// A logical interface, whose values are of no use.
    Unit,
    /// A port and its queue, as `Ethernet0:3`.
    PortAndQueue,
    /// The node whose output it is.
    Node,
    /// Seconds since 1970.
    Time,
    Alias,
    Device,
    Parent,
    Master,
    Mac,
    /// A word for the link's state. Some of them also say that the port is switched off.
    State,
    /// Some text, of which the last such word counts.
    LastState,
    /// Why the link is down.
    Reason,
    Enabled,
    /// How long ago the link last changed.
    Age,
    /// Linux's flags, as `UP,LOWER_UP`.
    Flags,
    Mtu,
    /// With a unit, as `400G`.
    Speed,
    /// A speed in so many bits a second.
    SpeedIn(u64),
    /// The priority or queue that the counts after it are of.
    Priority,
    /// A counter and its name.
    Count(Metric, &'static str),
    /// A counter of this priority or bin.
    CountOf(Metric, &'static str, u8),
    Watchdog,
    /// The priorities with PFC, as `3,4`.
    Lossless,
    /// A flag for each priority, as `0 0 0 1` or `0:off 3:on`.
    LosslessFlags,
    /// A bit for each, in hex.
    LosslessBits,
    /// Whatever it is, it says that PFC is off.
    NoLossless,
    Trust,
    /// The DSCPs of the row's priority, as `31,30,`.
    Dscps,
    /// Pairs such as `AF31:3`.
    DscpPairs,
    TrafficClass,
    StrictArp,
    FarSystem,
    /// It starts the next neighbour, if the port has several.
    FarChassis,
    FarPort,
    FarDescription,
    FarFrameSize,
    /// An address, perhaps with the length of its prefix.
    Address,
    PrefixLength,
    /// Of a route, or of an entry of ARP.
    Destination,
    DestinationMac,
    /// Whatever it is, it shows the row to be of ARP.
    ArpState,
    RouteTable,
    /// The source that an `ip rule` is for.
    RuleSource,
    RawBer,
    EffectiveBer,
    /// A module's reading, for its next lane. Power is in dBm.
    Gauge(Quantity),
    LowAlarm(Quantity),
    HighAlarm(Quantity),
    /// Some text whose first two numbers are the high and the low alarm.
    Alarms(Quantity),
    Vendor,
    PartNumber,
    SerialNumber,
    /// One of ethtool's keys, and then its value.
    ModuleKey,
    ModuleValue,
}
