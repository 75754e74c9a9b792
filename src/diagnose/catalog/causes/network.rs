//! Causes in cables, switches and the subnet manager.

use super::link::READ_SWITCH_PORT;
use crate::diagnose::catalog::cause::{Cause, Scope, Variant};
use crate::diagnose::catalog::subject::Case::{
    At, DownEthernetLink, LinkWithFec, LinkWithRareFec, MeasuredLink, MeasuredPort, OnAdapter,
    OnEthernet, OnEthernetLink, OnPlanes, OwnPortOf, OwnPortOnEthernet,
};
use crate::diagnose::catalog::subject::Target;
use crate::model::incident::CauseClass::Fabric;
use crate::wire::adapter::Family::{Hfi1, Mlx5};

pub const BAD_CABLE: Cause = Cause {
    id: "bad-cable",
    class: Fabric,
    scope: Scope::Link,
    summary: "A cable or transceiver on the path is losing packets",
    check: "ibqueryerrors --report-port",
    variants: &[
        Variant {
            case: DownEthernetLink,
            summary: Some("The cable was pulled, is badly seated or has failed"),
            check: Some("{show state}"),
            advice: Some(
                "If it is still down with both ports enabled, reseat both ends, then swap the cable.",
            ),
        },
        Variant::check(OnEthernetLink, "{show errors}"),
        Variant {
            case: MeasuredLink,
            summary: Some("The cable, a transceiver or one of the two ports is faulty"),
            check: Some(READ_SWITCH_PORT),
            advice: Some(
                "Drain the link, then clean and reseat both ends. Read it again after 10 minutes of traffic, and replace the cable if it is no better.",
            ),
        },
        Variant::check(MeasuredPort, "mlxlink -d {adapter} -m -c"),
        Variant::check(
            LinkWithRareFec,
            "perfquery {lid} {port}; ibwhy query PortExtendedSpeedsCounters {lid} {port}; perfquery {far_lid} {far_port}; ibwhy query PortExtendedSpeedsCounters {far_lid} {far_port}",
        ),
        Variant::check(
            LinkWithFec,
            "perfquery {lid} {port}; perfquery -T {lid} {port}; perfquery {far_lid} {far_port}; perfquery -T {far_lid} {far_port}",
        ),
        Variant {
            case: At(Target::Link),
            summary: Some("The cable, a transceiver or one of the two ports is faulty"),
            check: Some("perfquery {lid} {port}; perfquery {far_lid} {far_port}"),
            advice: Some(
                "Run it twice, and see whether the errors rise. Drain the link, then reseat the cable; replace it if they return.",
            ),
        },
        Variant {
            case: At(Target::LoggedLink),
            summary: Some("The cable, a transceiver or one of the two ports is faulty"),
            check: Some("ibwhy query PortCounters -G {guid} {port}"),
            advice: Some(
                "Run it twice, and see whether the errors rise. Drain the link, then reseat the cable; replace it if they return.",
            ),
        },
        Variant {
            case: At(Target::DownLink),
            summary: Some("The cable was pulled, is badly seated or has failed"),
            check: Some("iblinkinfo -G {guid}"),
            advice: Some(
                "It shows which of the switch's links is down. Reseat both ends, then swap the cable.",
            ),
        },
        Variant {
            case: At(Target::Lid),
            summary: Some("The cable of the port with that LID is out or failing"),
            check: Some("perfquery {lid}"),
            advice: Some(
                "If it gets no answer while the host runs, or its errors rise, reseat both ends, then swap the cable.",
            ),
        },
        Variant {
            case: At(Target::LostHost),
            summary: Some("That host's cable is out or failing"),
            check: Some("ssh {peer} ibwhy host"),
            advice: Some(
                "If a port is down or counts errors, reseat both ends, then swap the cable.",
            ),
        },
        Variant::check(OwnPortOf(Mlx5), "mlxlink -d {adapter} -m -c"),
        Variant::check(OwnPortOf(Hfi1), "opainfo"),
        Variant::check(OwnPortOnEthernet, "ethtool {netdev}; ethtool -m {netdev}"),
        Variant {
            case: At(Target::OwnPort),
            summary: Some("The cable at this port is out, badly seated or failing"),
            check: Some("ibstat {device} {port}"),
            advice: Some(
                "If the link is not up, or keeps dropping, reseat both ends, then swap the cable.",
            ),
        },
        Variant::check(OnAdapter(Hfi1), "opareport -o errors"),
        Variant::check(OnEthernet, "ethtool -S {netdev} | grep -Ei 'crc|symbol|link_down'"),
    ],
    advice: "Run it twice. Reseat the cable whose error counters rise; replace it if they rise again.",
};

pub const SLOW_LINK: Cause = Cause {
    id: "slow-link",
    class: Fabric,
    scope: Scope::Link,
    summary: "A lane has failed, the cable is of a slower kind, or a port was limited by hand",
    check: "ibportstate {lid} {port} query",
    variants: &[
        Variant::check(OwnPortOf(Mlx5), "mlxlink -d {adapter} -m -c"),
        Variant::check(OwnPortOf(Hfi1), "opainfo"),
        Variant::check(At(Target::OwnPort), "ibstat {device} {port}"),
        Variant::check(OnPlanes, "ibwhy query portinfo -G {guid} {port}"),
    ],
    advice: "If both ends enable more than is active, reseat or replace the cable. If not, enable it and reset the port.",
};

pub const DEAD_SWITCH: Cause = Cause {
    id: "dead-switch",
    class: Fabric,
    scope: Scope::Switch,
    summary: "A switch or one of its ports went down",
    check: "iblinkinfo --down",
    variants: &[
        Variant::check(OnEthernetLink, "ping -c3 {switch}"),
        Variant::check(OnEthernet, "lldpctl {netdev}"),
        Variant::check(OnPlanes, "ibwhy query nodeinfo -G {guid}"),
        Variant {
            case: At(Target::Switch),
            summary: Some("The switch has lost power or hangs"),
            check: Some("smpquery nodeinfo {lid}"),
            advice: Some(
                "If it gets no answer, look at the switch's power and console, and restart it. Its cables and hosts need no work.",
            ),
        },
        Variant::check(OnAdapter(Hfi1), "opareport -o links"),
    ],
    advice: "If many links of one switch went down together, check its power and its log.",
};

pub const POWER_SUPPLY: Cause = Cause {
    id: "power-supply",
    class: Fabric,
    scope: Scope::Switch,
    summary: "One of the switch's power supplies has failed, or gets no power",
    check: "mlxreg -d lid-{lid} --reg_name MSPS --get",
    variants: &[],
    advice: "The switch runs on without a spare. Check that supply's cord and outlet, then replace it.",
};

pub const FAILED_CHECK: Cause = Cause {
    id: "failed-check",
    class: Fabric,
    scope: Scope::Usage,
    summary: "One of ibdiagnet's checks failed, and its message does not show which part is at fault",
    check: "grep -A3 -e '^-E-' /var/tmp/ibdiagnet2/ibdiagnet2.log",
    variants: &[],
    advice: "Run ibdiagnet again, and see whether the message returns or its count rises.",
};

pub const ROCE_PACKET_LOSS: Cause = Cause {
    id: "roce-packet-loss",
    class: Fabric,
    scope: Scope::Usage,
    summary: "The Ethernet network drops RoCE packets: congestion without working PFC or ECN, or a bad link",
    check: "ethtool -S {netdev} | grep -Ei 'discard|pause|crc|err'",
    variants: &[],
    advice: "Run it twice at both ends. Rising discards call for PFC and ECN on RoCE's traffic class; CRC errors for a new cable.",
};

pub const CONGESTION: Cause = Cause {
    id: "congestion",
    class: Fabric,
    scope: Scope::Load,
    summary: "The path is congested for longer than the timeout allows",
    check: "ibqueryerrors --report-port | grep -E 'GUID|XmitDiscards|XmitWait'",
    variants: &[Variant::check(OnAdapter(Hfi1), "opareport -o errors")],
    advice: "Rising discards with no symbol or receive errors mean congestion, not a cable. Check the routing, or raise {timeout}.",
};

pub const NO_SM: Cause = Cause {
    id: "no-sm",
    class: Fabric,
    scope: Scope::Usage,
    summary: "No subnet manager is answering",
    check: "sminfo",
    variants: &[Variant::check(OnAdapter(Hfi1), "opafabricinfo")],
    advice: "If it gets no answer, start one, or find out why the master stopped.",
};

pub const SWITCH_WITHOUT_LID: Cause = Cause {
    id: "switch-without-lid",
    class: Fabric,
    scope: Scope::Usage,
    summary: "No subnet manager has set the switch up: it has just started, or the manager cannot reach it",
    check: "sminfo; grep -i {guid} /var/log/opensm.log | tail",
    variants: &[],
    advice: "A switch that has just started has its LID after the next sweep. If it still has none, look for lost requests to it, or for another manager's M_Key.",
};

pub const PLANE_DOWN: Cause = Cause {
    id: "plane-down",
    class: Fabric,
    scope: Scope::Usage,
    summary: "The link of one plane is down: its lane of the cable, or that plane's switch",
    check: "ibwhy query portinfo -G {guid} {port}",
    variants: &[],
    advice: "That shows the plane's own state, which ibstat does not. If one host lacks the plane, reseat its cable, then swap it. If all hosts of a switch do, look at that switch.",
};

pub const SM_OVERLOADED: Cause = Cause {
    id: "sm-overloaded",
    class: Fabric,
    scope: Scope::Manager,
    summary: "The subnet manager has more requests under way than it can track",
    check: "top -bHn1 -p \"$(pgrep -d, opensm)\"",
    variants: &[],
    advice: "Look for busy threads, a trap storm or very verbose logging. Cancelled requests say nothing about their paths.",
};

pub const SILENT_NODE: Cause = Cause {
    id: "silent-node",
    class: Fabric,
    scope: Scope::Usage,
    summary: "The node at the end of the route is hung, or the last cable to it is bad",
    check: "smpquery -D nodeinfo {path}",
    variants: &[Variant {
        case: At(Target::Lid),
        summary: Some("The node is down or hung, or the route to its LID is broken"),
        check: Some("ibwhy trace --to {lid}"),
        advice: Some("The last hop that answers faces the fault."),
    }],
    advice: "Drop one hop at a time until it answers: the first hop that fails is at fault.",
};
