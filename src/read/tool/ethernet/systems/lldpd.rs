//! `lldpctl` and `lldpcli show neighbors`, on hosts, Cumulus Linux and SONiC. lldpd's
//! `src/client/display.c` and its writers.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: None,
    hints: &["lldp neighbors:", ", via: lldp", ", via: cdpv", ".chassis.mac=", ".chassis.name=", "\"via\": \"lldp", "\"via\":\"lldp", "\"local-chassis\""],
    tables: &[],
    blocks: &[
        block(&[T("LLDP neighbors:", &[]), T("Interface: {}, via:", &[Interface])], &[
            T("ChassisID: {} {..}", &[Ignored, FarChassis]),
            T("SysName: {..}", &[FarSystem]),
            T("PortID: {} {..}", &[Ignored, FarPort]),
            T("PortDescr: {..}", &[FarDescription]),
            T("MFS: {}", &[FarFrameSize]),
            T("Chassis:", &[]),
            T("Port:", &[]),
        ]),
        block(&[T("lldp.{}.via=", &[Interface])], &[
            T("lldp.{}.chassis.mac={}", &[Ignored, FarChassis]),
            T("lldp.{}.chassis.name={..}", &[Ignored, FarSystem]),
            T("lldp.{}.port.ifname={..}", &[Ignored, FarPort]),
            T("lldp.{}.port.local={..}", &[Ignored, FarPort]),
            T("lldp.{}.port.ifalias={..}", &[Ignored, FarPort]),
            T("lldp.{}.port.mac={}", &[Ignored, FarPort]),
            T("lldp.{}.port.descr={..}", &[Ignored, FarDescription]),
            T("lldp.{}.port.mfs={}", &[Ignored, FarFrameSize]),
        ]),
    ],
    documents: &[Document { marks: &["via", "local-chassis"], members: &[
        ("local-chassis/chassis/*/id/type", &[Node, Ignored]),
        ("interface/*/via", &[Interface, Ignored]),
        ("chassis/*/id/value", &[FarSystem, FarChassis]),
        ("port/descr", &[FarDescription]),
        ("port/mfs", &[FarFrameSize]),
        // `-f json0` puts each value into a list of objects.
        ("interface/name", &[Interface]),
        ("chassis/id/value", &[FarChassis]),
        ("chassis/name/value", &[FarSystem]),
        ("port/id/value", &[FarPort]),
        ("port/descr/value", &[FarDescription]),
        ("port/mfs/value", &[FarFrameSize]),
    ] }],
};
