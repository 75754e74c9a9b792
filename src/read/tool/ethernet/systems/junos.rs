//! Juniper's Junos, as text and with `| display json`.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;
use crate::wire::counter::Metric::*;
use crate::wire::interface::System;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: Some(System::Junos),
    hints: &["local interface", "physical interface:", "admin link~proto", "\"lldp-neighbors-information\"", "\"physical-interface\""],
    tables: &[
        table("Local Interface {..}Chassis Id", &[
            ("Local Interface", Port), ("Parent Interface", Ignored), ("Chassis Id", FarChassis), ("Port info", FarPort), ("System Name", FarSystem),
        ]),
    ],
    blocks: &[
        block(&[T("Local Interface : {}", &[Port])], &[
            T("Chassis ID : {..}", &[FarChassis]), T("Port ID : {..}", &[FarPort]), T("Port description : {..}", &[FarDescription]), T("System name : {..}", &[FarSystem]),
        ]),
        block(&[
            T("Physical interface: {}, {} {..}Physical link is {}", &[Interface, Enabled, Ignored, State]),
            T("Physical interface: {}$", &[Interface]),
            // What follows is of a unit, and not of the port.
            T("Logical interface {}", &[Unit]),
        ], &[
            T("Link-level type: {..}MTU: {},", &[Ignored, Mtu]), T("*Speed: {},", &[Speed]),
            T("Last flapped : {..}({..} ago)", &[Ignored, Age]),
            T("Carrier transitions: {}, Errors: {}, Drops: {},", &[Count(LinkChanges, "Carrier transitions"), Ignored, Count(TxDrops, "Output drops")]),
            T("Errors: {}, Drops: {}, Framing errors: {},", &[Ignored, Count(RxDrops, "Input drops"), Count(Fcs, "Framing errors")]),
            T("Total octets {} {}", &[Ignored, Count(TxBytes, "Total octets sent")]),
            T("Total packets {} {}", &[Count(RxPackets, "Total packets"), Count(TxPackets, "Total packets sent")]),
            T("CRC/Align errors {}", &[Count(Fcs, "CRC/Align errors")]), T("Oversized frames {}", &[Count(Oversize, "Oversized frames")]),
            T("FEC Corrected Errors {}$", &[Count(Corrected, "FEC Corrected Errors")]), T("FEC Uncorrected Errors {}$", &[Count(Uncorrected, "FEC Uncorrected Errors")]),
            T("Priority : {} {} {}$", &[Priority, Count(RxPauses, "PFC received at priority #"), Count(TxPauses, "PFC sent at priority #")]),
            T("Queue: {},", &[Priority]), T("Tail-dropped packets : {}", &[Count(PriorityDrops, "Tail-dropped packets of queue #")]),
            T("ECN-CE packets : {}", &[Count(EcnMarks, "ECN-CE packets of queue #")]),
            T("{..} : {..}", &[ModuleKey, ModuleValue]),
        ]),
        list(&["Interface Admin Link Proto"], &[T("{} {} {}", &[Port, Enabled, State])]),
    ],
    documents: &[
        Document { marks: &["lldp-neighbors-information"], members: &[
            ("lldp-local-interface/data", &[Port]), ("lldp-local-port-id/data", &[Port]), ("lldp-remote-chassis-id/data", &[FarChassis]),
            ("lldp-remote-port-id/data", &[FarPort]), ("lldp-remote-port-description/data", &[FarDescription]), ("lldp-remote-system-name/data", &[FarSystem]),
        ] },
        Document { marks: &["physical-interface"], members: &[
            ("physical-interface/name/data", &[Port]), ("physical-interface/admin-status/data", &[Enabled]), ("physical-interface/oper-status/data", &[State]),
            ("physical-interface/mtu/data", &[Mtu]), ("physical-interface/speed/data", &[Speed]),
            ("carrier-transitions/data", &[Count(LinkChanges, "carrier-transitions")]),
            ("ethernet-mac-statistics/input-packets/data", &[Count(RxPackets, "input-packets")]),
            ("input-crc-errors/data", &[Count(Fcs, "input-crc-errors")]), ("input-oversized-frames/data", &[Count(Oversize, "input-oversized-frames")]),
            ("fec_ccw_count/data", &[Count(Corrected, "fec_ccw_count")]), ("fec_nccw_count/data", &[Count(Uncorrected, "fec_nccw_count")]),
        ] },
    ],
};
