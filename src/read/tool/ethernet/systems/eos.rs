//! Arista's EOS, as text and with `| json`.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;
use crate::read::tool::module_keys::Quantity::*;
use crate::wire::counter::Metric::*;
use crate::wire::interface::System;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: Some(System::Eos),
    hints: &[
        "neighbor device id", " lldp neighbors:", "line protocol is ", "symbol~rx~runts", "rxpfc~txpfc", "priorities~active", "(celsius)~(", "(dbm)~(dbm)", "txq~counter/pkts", "droppkts~dropoctets",
        "\"lldpneighbors\"", "\"lineprotocolstatus\"", "\"interfacecounters\"", "\"interfaceerrorcounters\"", "\"interfacestatuses\"", "\"inucastpkts\"",
        "\"outdiscards\"", "\"rxpower\":~",
    ],
    tables: &[
        table("Port Neighbor Device ID", &[("Port", Port), ("Neighbor Device ID", FarSystem), ("Neighbor Port ID", FarPort)]),
        table("Port FCS Align", &[("Port", Port), ("FCS", Count(Fcs, "FCS")), ("Symbol", Count(Uncorrected, "Symbol")), ("Giants", Count(Oversize, "Giants"))]),
        table("Port RxPfc", &[("Port", Port), ("RxPfc", Count(RxPauses, "RxPfc")), ("TxPfc", Count(TxPauses, "TxPfc"))]),
        table("Port (Celsius) (Volts)", &[
            ("Port", Port), ("(Celsius)", Gauge(Temperature)), ("(Volts)", Gauge(Voltage)), ("(mA)", Gauge(Bias)), ("(dBm)", Gauge(TxPower)), ("(dBm)", Gauge(RxPower)),
            ("Last Update", Ignored),
        ]),
        Table { above: "Temperature", ..table("Port (Celsius) (Celsius) (Celsius)", &[("Port", Port), ("(Celsius)", Gauge(Temperature)), ("(Celsius)", HighAlarm(Temperature)), ("(Celsius)", Ignored), ("(Celsius)", LowAlarm(Temperature))]) },
        Table { above: "Voltage", ..table("Port (Volts) (Volts) (Volts)", &[("Port", Port), ("(Volts)", Gauge(Voltage)), ("(Volts)", HighAlarm(Voltage)), ("(Volts)", Ignored), ("(Volts)", LowAlarm(Voltage))]) },
        Table { above: "Current", ..table("Port (mA) (mA) (mA)", &[("Port", Port), ("(mA)", Gauge(Bias)), ("(mA)", HighAlarm(Bias)), ("(mA)", Ignored), ("(mA)", LowAlarm(Bias))]) },
        Table { above: "Tx Power", ..table("Port (dBm) (dBm) (dBm)", &[("Port", Port), ("(dBm)", Gauge(TxPower)), ("(dBm)", HighAlarm(TxPower)), ("(dBm)", Ignored), ("(dBm)", LowAlarm(TxPower))]) },
        Table { above: "Rx Power", ..table("Port (dBm) (dBm) (dBm)", &[("Port", Port), ("(dBm)", Gauge(RxPower)), ("(dBm)", HighAlarm(RxPower)), ("(dBm)", Ignored), ("(dBm)", LowAlarm(RxPower))]) },
    ],
    blocks: &[
        block(&[T("Interface {} detected {} LLDP neighbors", &[Port, Ignored])], &[
            T("Chassis ID : {..}", &[FarChassis]), T("Port ID : {..}", &[FarPort]), T("- System Name: {..}", &[FarSystem]),
            T("- Port Description: {..}", &[FarDescription]), T("- IEEE802.3 Maximum Frame Size: {}", &[FarFrameSize]),
        ]),
        block(&[
            T("{} is administratively down, line protocol is {..}({})", &[Port, Ignored, State]),
            T("{} is {..}, line protocol is {}", &[Port, Ignored, State]),
        ], &[
            T("*MTU {} bytes", &[Mtu]), T("*BW {} kbit", &[SpeedIn(1000)]),
            T("Up {..}", &[Age]), T("{} link status changes", &[Count(LinkChanges, "link status changes")]),
            T("{} packets input", &[Count(RxPackets, "packets input")]),
            T("{} packets output, {} bytes", &[Count(TxPackets, "packets output"), Count(TxBytes, "bytes output")]),
            T("*{} giants", &[Count(Oversize, "giants")]), T("*{} CRC", &[Count(Fcs, "CRC")]), T("*{} symbol", &[Count(Uncorrected, "symbol")]),
            T("*{} input discards", &[Count(RxDrops, "input discards")]), T("*{} output discards", &[Count(TxDrops, "output discards")]),
        ]),
        list(&["Egress Traffic Pkts Octets DropPkts", "Port Class$"], &[
            T("{} {} {} {} {} {}$", &[Port, Priority, Count(TxPackets, "Pkts of TC#"), Ignored, Count(PriorityDrops, "DropPkts of TC#"), Ignored]),
        ]),
        list(&["Port Enabled Priorities Active"], &[T("{} Yes {} Yes", &[Port, Lossless]), T("{} No {..}", &[Port, NoLossless])]),
    ],
    documents: &[
        Document { marks: &["lldpNeighbors"], members: &[
            ("lldpNeighbors/port", &[Port]), ("neighborDevice", &[FarSystem]), ("neighborPort", &[FarPort]),
            ("chassisId", &[FarChassis]), ("systemName", &[FarSystem]), ("interfaceId", &[FarPort]), ("interfaceDescription", &[FarDescription]),
            ("maxFrameSize", &[FarFrameSize]),
        ] },
        Document { marks: &["lineProtocolStatus", "interfaceCounters", "interfaceErrorCounters", "interfaceStatuses", "inUcastPkts", "outDiscards"], members: &[
            ("lineProtocolStatus", &[State]), ("interfaceStatus", &[State]), ("linkStatus", &[State]), ("mtu", &[Mtu]), ("bandwidth", &[SpeedIn(1)]),
            ("counterRefreshTime", &[Time]), ("linkStatusChanges", &[Count(LinkChanges, "linkStatusChanges")]),
            ("inUcastPkts", &[Count(RxPackets, "inUcastPkts")]), ("outUcastPkts", &[Count(TxPackets, "outUcastPkts")]), ("outOctets", &[Count(TxBytes, "outOctets")]),
            ("inDiscards", &[Count(RxDrops, "inDiscards")]), ("outDiscards", &[Count(TxDrops, "outDiscards")]),
            ("fcsErrors", &[Count(Fcs, "fcsErrors")]), ("symbolErrors", &[Count(Uncorrected, "symbolErrors")]),
            ("giantFrames", &[Count(Oversize, "giantFrames")]), ("frameTooLongs", &[Count(Oversize, "frameTooLongs")]),
            ("rxFrames", &[Count(RxPauses, "rxFrames")]), ("txFrames", &[Count(TxPauses, "txFrames")]),
        ] },
        Document { marks: &["rxPower"], members: &[
            ("vendorSn", &[SerialNumber]), ("rxPower", &[Gauge(RxPower)]), ("txPower", &[Gauge(TxPower)]), ("txBias", &[Gauge(Bias)]),
            ("temperature", &[Gauge(Temperature)]), ("voltage", &[Gauge(Voltage)]),
            ("rxPower/channels/*", &[Ignored, Gauge(RxPower)]), ("txPower/channels/*", &[Ignored, Gauge(TxPower)]),
            ("rxPower/threshold/lowAlarm", &[LowAlarm(RxPower)]), ("rxPower/threshold/highAlarm", &[HighAlarm(RxPower)]),
            ("txPower/threshold/lowAlarm", &[LowAlarm(TxPower)]), ("txPower/threshold/highAlarm", &[HighAlarm(TxPower)]),
            ("rxPower/lowAlarm", &[LowAlarm(RxPower)]), ("rxPower/highAlarm", &[HighAlarm(RxPower)]),
            ("txPower/lowAlarm", &[LowAlarm(TxPower)]), ("txPower/highAlarm", &[HighAlarm(TxPower)]),
        ] },
    ],
};
