//! Cumulus Linux: NVUE's `nv show` and NCLU's `net show`, as its user guide shows them. The keys
//! of JSON are taken to be those of the tables.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;
use crate::wire::counter::Metric::*;
use crate::wire::interface::System;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: Some(System::Cumulus),
    hints: &[
        "remotehost~remoteport", "host~remote port", "remote port~", "operational~", "counter~receive", "rx-pause-frames", "deadlock-count", "tx-uc-buffer-discards",
        "carrier-transitions", "rx_ok~rx_err", "\"oper-status\"", "\"pfc-priority\"", "\"iface_obj\"",
    ],
    tables: &[
        table("LocalPort Speed", &[("LocalPort", Port), ("Speed", Speed), ("RemoteHost", FarSystem), ("RemotePort", FarPort)]),
        table("Interface {..}Remote Host", &[
            ("Interface", Port), ("Admin Status", Enabled), ("Oper Status", State), ("State", State), ("Speed", Speed), ("MTU", Mtu),
            ("Remote Host", FarSystem), ("Remote Port", FarPort),
        ]),
        table("Neighbor {..}Remote Port", &[("Neighbor", FarSystem), ("Remote IP", Ignored), ("SW Version", Ignored), ("Remote Port", FarPort)]),
        table("{} MTU {..}RX_OK", &[
            ("Interface", Port), ("Iface", Port), ("MTU", Mtu), ("RX_OK", Count(RxPackets, "RX_OK")), ("RX_ERR", Count(InErrors, "RX_ERR")),
            ("RX_DRP", Count(RxDrops, "RX_DRP")), ("TX_OK", Count(TxPackets, "TX_OK")), ("TX_DRP", Count(TxDrops, "TX_DRP")),
        ]),
        table("switch-priority rx-pause-frames", &[
            ("switch-priority", Priority), ("rx-pause-frames", Count(RxPauses, "rx-pause-frames of priority #")), ("tx-pause-frames", Count(TxPauses, "tx-pause-frames of priority #")),
        ]),
        table("traffic-class tx-frames", &[
            ("traffic-class", Priority), ("tx-uc-buffer-discards", Count(PriorityDrops, "tx-uc-buffer-discards of class #")), ("ecn-marked-frames", Count(EcnMarks, "ecn-marked-frames of class #")),
        ]),
        table("traffic-class status deadlock-count", &[
            ("traffic-class", Priority), ("status", Watchdog), ("deadlock-count", Count(WatchdogStorms, "deadlock-count of class #")),
        ]),
    ],
    blocks: &[
        block(&[T("Counter Receive Transmit", &[])], &[
            T("Total Packets {} {}", &[Count(RxPackets, "Total Packets"), Count(TxPackets, "Total Packets sent")]),
            T("Total Octets {} {}", &[Ignored, Count(TxBytes, "Total Octets sent")]),
            T("Buffer Drops {}", &[Count(RxDrops, "Buffer Drops")]),
            T("Queue Drops {} {}", &[Ignored, Count(TxDrops, "Queue Drops")]),
            T("FCS Errors {}", &[Count(Fcs, "FCS Errors")]),
            T("Oversize Errors {}", &[Count(Oversize, "Oversize Errors")]),
            T("Symbol Errors {}", &[Count(Uncorrected, "Symbol Errors")]),
        ]),
        block(&[T("operational applied", &[]), T("operational$", &[])], &[
            T("admin-status {}", &[Enabled]), T("oper-status {}", &[State]), T("mtu {}", &[Mtu]), T("speed {}", &[Speed]),
            T("carrier-transitions {}", &[Count(LinkChanges, "carrier-transitions")]),
            T("in-pkts {}", &[Count(RxPackets, "in-pkts")]), T("in-errors {}", &[Count(InErrors, "in-errors")]),
            T("pfc-priority {}", &[Lossless]), T("trust-mode {}", &[Trust]),
            T("effective-errors {}", &[Count(Uncorrected, "effective-errors")]), T("raw-ber {}", &[RawBer]), T("effective-ber {}", &[EffectiveBer]),
        ]),
    ],
    documents: &[Document { marks: &["pfc-stats", "egress-queue-stats", "carrier-transitions", "oper-status", "pfc-priority", "deadlock-count"], members: &[
        ("link/admin-status", &[Enabled]), ("link/oper-status", &[State]), ("link/mtu", &[Mtu]), ("link/speed", &[Speed]),
        ("carrier-transitions", &[Count(LinkChanges, "carrier-transitions")]),
        ("in-pkts", &[Count(RxPackets, "in-pkts")]), ("out-pkts", &[Count(TxPackets, "out-pkts")]), ("in-errors", &[Count(InErrors, "in-errors")]),
        ("lldp/neighbor/*/port/name", &[FarSystem, FarPort]),
        ("pfc-priority", &[Lossless]), ("trust-mode", &[Trust]),
        ("pfc-stats/*/rx-pause-frames", &[Priority, Count(RxPauses, "rx-pause-frames of priority #")]),
        ("pfc-stats/*/tx-pause-frames", &[Priority, Count(TxPauses, "tx-pause-frames of priority #")]),
        ("egress-queue-stats/*/tx-uc-buffer-discards", &[Priority, Count(PriorityDrops, "tx-uc-buffer-discards of class #")]),
        ("egress-queue-stats/*/ecn-marked-frames", &[Priority, Count(EcnMarks, "ecn-marked-frames of class #")]),
        ("*/deadlock-count", &[Priority, Count(WatchdogStorms, "deadlock-count of class #")]),
        ("status/*/status", &[Ignored, Watchdog]),
    ] }, Document { marks: &["iface_obj"], members: &[
        ("linkstate", &[State]), ("iface_obj/mtu", &[Mtu]), ("adj_hostname", &[FarSystem]), ("adj_port", &[FarPort]),
    ] }],
};
