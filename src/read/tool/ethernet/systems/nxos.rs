//! Cisco's NX-OS, as text and with `| json`.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;
use crate::read::tool::module_keys::Quantity::*;
use crate::wire::counter::Metric::*;
use crate::wire::interface::System;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: Some(System::NxOs),
    hints: &[
        "local intf~hold", "local port id:", "admin state is ", "dedicated interface", "align-err~fcs", "stomped-crc", "sqetest-err", "oper(vl bmap)",
        "transceiver is ", "mode~status~reason", "\"table_nbor", "\"table_cdp_neighbor", "\"table_interface\"",
    ],
    tables: &[
        table("Device ID Local Intf", &[("Device ID", FarSystem), ("Local Intf", Port), ("Port ID", FarPort)]),
        table("Port Align-Err", &[("Port", Port), ("FCS-Err", Count(Fcs, "FCS-Err")), ("OutDiscards", Count(TxDrops, "OutDiscards"))]),
        table("Port Giants", &[("Port", Port), ("Giants", Count(Oversize, "Giants")), ("Symbol-Err", Count(Uncorrected, "Symbol-Err"))]),
        table("Port Stomped-CRC", &[("Port", Port), ("Stomped-CRC", Count(Stomped, "Stomped-CRC"))]),
    ],
    blocks: &[
        block(&[T("Chassis id: {..}", &[FarChassis])], &[
            T("Port id: {..}", &[FarPort]), T("Local Port id: {}", &[Port]), T("Port Description: {..}", &[FarDescription]), T("System Name: {..}", &[FarSystem]),
        ]),
        block(&[T("{} is down ({..})$", &[Port, Reason]), T("{} is {}$", &[Port, State]), T("{} is {} ({..})$", &[Port, State, Ignored])], &[
            T("admin state is {}", &[Enabled]), T("MTU {} bytes", &[Mtu]), T("*BW {} Kbit", &[SpeedIn(1000)]),
            T("Last link flapped {..}", &[Age]), T("{} interface resets", &[Count(LinkDowns, "interface resets")]),
            T("{} input packets", &[Count(RxPackets, "input packets")]),
            T("{} output packets {} bytes", &[Count(TxPackets, "output packets"), Count(TxBytes, "output bytes")]),
            T("*{} giants", &[Count(Oversize, "giants")]), T("{} runts {} giants {} CRC", &[Ignored, Ignored, Count(Fcs, "CRC")]),
            T("*{} Stomped CRC", &[Count(Stomped, "Stomped CRC")]),
            T("*{} input discard", &[Count(RxDrops, "input discard")]), T("*{} output discard", &[Count(TxDrops, "output discard")]),
        ]),
        Block { headings: &["transceiver is "], starts: &[T("{}$", &[Port])], lines: &[
            T("name is {..}", &[Vendor]), T("part number is {..}", &[PartNumber]), T("serial number is {..}", &[SerialNumber]),
            T("Temperature {} C {..}", &[Gauge(Temperature), Alarms(Temperature)]), T("Voltage {} V {..}", &[Gauge(Voltage), Alarms(Voltage)]),
            T("Current {} mA {..}", &[Gauge(Bias), Alarms(Bias)]),
            T("Tx Power {} dBm {..}", &[Gauge(TxPower), Alarms(TxPower)]), T("Rx Power {} dBm {..}", &[Gauge(RxPower), Alarms(RxPower)]),
        ] },
        list(&["Port Mode Oper(VL bmap)"], &[
            T("{} {} On ({}) {} {}", &[Port, Ignored, LosslessBits, Count(RxPauses, "RxPPP"), Count(TxPauses, "TxPPP")]),
            T("{} {} {} {} {}$", &[Port, Ignored, NoLossless, Count(RxPauses, "RxPPP"), Count(TxPauses, "TxPPP")]),
        ]),
        list(&["Ethernet VLAN Type Mode Status", "Interface Ch #"], &[T("{} {..}", &[Port, LastState])]),
    ],
    documents: &[
        Document { marks: &["TABLE_nbor", "TABLE_nbor_detail"], members: &[
            ("l_port_id", &[Port]), ("port_id", &[FarPort]), ("sys_name", &[FarSystem]), ("port_desc", &[FarDescription]),
            // The short form gives the name there, if there is one.
            ("ROW_nbor/chassis_id", &[FarSystem]), ("ROW_nbor_detail/chassis_id", &[FarChassis]),
        ] },
        Document { marks: &["TABLE_cdp_neighbor_brief_info", "TABLE_cdp_neighbor_detail_info"], members: &[
            ("intf_id", &[Port]), ("device_id", &[FarSystem]), ("port_id", &[FarPort]),
        ] },
        Document { marks: &["TABLE_interface"], members: &[
            ("interface", &[Port]), ("state", &[State]), ("admin_state", &[Enabled]), ("eth_mtu", &[Mtu]), ("eth_bw", &[SpeedIn(1000)]),
            ("eth_link_flapped", &[Age]), ("eth_reset_cntr", &[Count(LinkDowns, "eth_reset_cntr")]), ("eth_inpkts", &[Count(RxPackets, "eth_inpkts")]), ("eth_outpkts", &[Count(TxPackets, "eth_outpkts")]),
            ("eth_crc", &[Count(Fcs, "eth_crc")]), ("eth_fcs_err", &[Count(Fcs, "eth_fcs_err")]), ("eth_stomped_crc", &[Count(Stomped, "eth_stomped_crc")]),
            ("eth_symbol_err", &[Count(Uncorrected, "eth_symbol_err")]), ("eth_giants", &[Count(Oversize, "eth_giants")]),
            ("eth_indiscard", &[Count(RxDrops, "eth_indiscard")]), ("eth_outdiscard", &[Count(TxDrops, "eth_outdiscard")]),
            ("eth_indisc", &[Count(RxDrops, "eth_indisc")]), ("eth_outdisc", &[Count(TxDrops, "eth_outdisc")]),
            ("partnum", &[PartNumber]), ("serialnum", &[SerialNumber]),
            ("temperature", &[Gauge(Temperature)]), ("temp_alrm_hi", &[HighAlarm(Temperature)]), ("temp_alrm_lo", &[LowAlarm(Temperature)]),
            ("voltage", &[Gauge(Voltage)]), ("volt_alrm_hi", &[HighAlarm(Voltage)]), ("volt_alrm_lo", &[LowAlarm(Voltage)]),
            ("current", &[Gauge(Bias)]), ("current_alrm_hi", &[HighAlarm(Bias)]), ("current_alrm_lo", &[LowAlarm(Bias)]),
            ("tx_pwr", &[Gauge(TxPower)]), ("tx_pwr_alrm_hi", &[HighAlarm(TxPower)]), ("tx_pwr_alrm_lo", &[LowAlarm(TxPower)]),
            ("rx_pwr", &[Gauge(RxPower)]), ("rx_pwr_alrm_hi", &[HighAlarm(RxPower)]), ("rx_pwr_alrm_lo", &[LowAlarm(RxPower)]),
        ] },
    ],
};
