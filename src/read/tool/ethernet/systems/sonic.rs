//! SONiC: the scripts of sonic-utilities that `show` runs.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;
use crate::read::tool::module_keys::Quantity::*;
use crate::wire::counter::Metric::*;
use crate::wire::interface::System;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: Some(System::Sonic),
    hints: &[
        "remoteportid", "iface~state", "iface~bin0~bin1", "rx_err~rx_drp", "lanes~speed", "oper~admin~", "flap count~admin", "port rx~pfc0", "port tx~pfc0", "lossless priorities",
        "storm detected/", "counter/pkts", "wreddrp/pkts", "sfp eeprom ", "symbol errors per codeword", "\"rx_drp\": \"", "\"fec_uncorr\"",
    ],
    tables: &[
        table("LocalPort RemoteDevice", &[("LocalPort", Port), ("RemoteDevice", FarSystem), ("RemotePortID", FarPort), ("RemotePortDescr", FarDescription)]),
        table("Interface Lanes", &[("Interface", Port), ("Speed", Speed), ("MTU", Mtu), ("Alias", Alias), ("Oper", State), ("Admin", Enabled), ("Asym PFC", Ignored)]),
        table("Interface Oper Admin Alias", &[("Interface", Port), ("Oper", State), ("Admin", Enabled), ("Alias", Alias)]),
        table("Interface Flap Count", &[
            ("Interface", Port), ("Flap Count", Count(LinkChanges, "Flap Count")), ("Admin", Enabled), ("Oper", State),
            ("Link Down TimeStamp(UTC)", Ignored), ("Link Up TimeStamp(UTC)", Ignored),
        ]),
        table("IFACE STATE", &[
            ("IFACE", Port), ("STATE", State), ("RX_OK", Count(RxPackets, "RX_OK")), ("RX_ERR", Count(InErrors, "RX_ERR")),
            ("RX_DRP", Count(RxDrops, "RX_DRP")), ("RX_OVR", Count(Oversize, "RX_OVR")), ("TX_OK", Count(TxPackets, "TX_OK")),
            ("TX_DRP", Count(TxDrops, "TX_DRP")), ("FEC_CORR", Count(Corrected, "FEC_CORR")), ("FEC_UNCORR", Count(Uncorrected, "FEC_UNCORR")),
            ("FEC_PRE_BER", RawBer), ("FLR(P) (Accuracy)", Ignored),
        ]),
        table("IFACE BIN0", &[
            ("IFACE", Port), ("BIN13", CountOf(BarelyCorrected, "BIN#", 13)), ("BIN14", CountOf(BarelyCorrected, "BIN#", 14)), ("BIN15", CountOf(BarelyCorrected, "BIN#", 15)),
        ]),
        table("Port Rx PFC0", &[
            ("Port Rx", Port), ("PFC0", CountOf(RxPauses, "Rx PFC#", 0)), ("PFC1", CountOf(RxPauses, "Rx PFC#", 1)), ("PFC2", CountOf(RxPauses, "Rx PFC#", 2)), ("PFC3", CountOf(RxPauses, "Rx PFC#", 3)),
            ("PFC4", CountOf(RxPauses, "Rx PFC#", 4)), ("PFC5", CountOf(RxPauses, "Rx PFC#", 5)), ("PFC6", CountOf(RxPauses, "Rx PFC#", 6)), ("PFC7", CountOf(RxPauses, "Rx PFC#", 7)),
        ]),
        table("Port Tx PFC0", &[
            ("Port Tx", Port), ("PFC0", CountOf(TxPauses, "Tx PFC#", 0)), ("PFC1", CountOf(TxPauses, "Tx PFC#", 1)), ("PFC2", CountOf(TxPauses, "Tx PFC#", 2)), ("PFC3", CountOf(TxPauses, "Tx PFC#", 3)),
            ("PFC4", CountOf(TxPauses, "Tx PFC#", 4)), ("PFC5", CountOf(TxPauses, "Tx PFC#", 5)), ("PFC6", CountOf(TxPauses, "Tx PFC#", 6)), ("PFC7", CountOf(TxPauses, "Tx PFC#", 7)),
        ]),
        table("Interface Lossless priorities", &[("Interface", Port), ("Lossless priorities", Lossless)]),
        table("QUEUE {..}STORM DETECTED/", &[
            ("QUEUE", PortAndQueue), ("STATUS", Watchdog), ("STORM DETECTED/RESTORED", Count(WatchdogStorms, "STORM DETECTED on queue #")),
            ("TX OK/DROP", Ignored), ("RX OK/DROP", Ignored), ("TX LAST OK/DROP", Ignored), ("RX LAST OK/DROP", Ignored),
        ]),
        table("Port TxQ", &[
            ("Port", Port), ("TxQ", Priority), ("Counter/pkts", Count(TxPackets, "Counter/pkts of UC#")),
            ("Drop/pkts", Count(PriorityDrops, "Drop/pkts of UC#")), ("EcnMarked/pkts", Count(EcnMarks, "EcnMarked/pkts of UC#")),
        ]),
    ],
    blocks: &[
        block(&[T("{}: SFP EEPROM {}", &[Port, Ignored])], &[
            T("Vendor Name: {..}", &[Vendor]), T("Vendor PN: {..}", &[PartNumber]), T("Vendor SN: {..}", &[SerialNumber]),
            T("RX{}Power: {}", &[Ignored, Gauge(RxPower)]), T("TX{}Power: {}", &[Ignored, Gauge(TxPower)]), T("TX{}Bias: {}", &[Ignored, Gauge(Bias)]),
            T("Temperature: {}", &[Gauge(Temperature)]), T("Vcc: {}", &[Gauge(Voltage)]),
            T("RxPowerHighAlarm : {}", &[HighAlarm(RxPower)]), T("RxPowerLowAlarm : {}", &[LowAlarm(RxPower)]),
            T("TxPowerHighAlarm : {}", &[HighAlarm(TxPower)]), T("TxPowerLowAlarm : {}", &[LowAlarm(TxPower)]),
            T("TxBiasHighAlarm : {}", &[HighAlarm(Bias)]), T("TxBiasLowAlarm : {}", &[LowAlarm(Bias)]),
            T("TempHighAlarm : {}", &[HighAlarm(Temperature)]), T("TempLowAlarm : {}", &[LowAlarm(Temperature)]),
            T("VccHighAlarm : {}", &[HighAlarm(Voltage)]), T("VccLowAlarm : {}", &[LowAlarm(Voltage)]),
        ]),
        block(&[T("Symbol Errors Per Codeword", &[])], &[
            T("BIN13 {}", &[CountOf(BarelyCorrected, "BIN#", 13)]),
            T("BIN14 {}", &[CountOf(BarelyCorrected, "BIN#", 14)]),
            T("BIN15 {}", &[CountOf(BarelyCorrected, "BIN#", 15)]),
        ]),
    ],
    documents: &[Document { marks: &["RX_DRP", "FEC_UNCORR"], members: &[
        ("STATE", &[State]), ("RX_OK", &[Count(RxPackets, "RX_OK")]), ("RX_ERR", &[Count(InErrors, "RX_ERR")]), ("RX_DRP", &[Count(RxDrops, "RX_DRP")]),
        ("RX_OVR", &[Count(Oversize, "RX_OVR")]), ("TX_OK", &[Count(TxPackets, "TX_OK")]), ("TX_DRP", &[Count(TxDrops, "TX_DRP")]),
        ("FEC_CORR", &[Count(Corrected, "FEC_CORR")]), ("FEC_UNCORR", &[Count(Uncorrected, "FEC_UNCORR")]),
    ] }],
};
