//! The tables that EOS and NX-OS print alike.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;
use crate::wire::counter::Metric::*;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: None,
    hints: &["status~vlan~", "inucastpkts", "outucastpkts", " indiscards"],
    tables: &[
        table("Port InOctets", &[("Port", Port), ("InUcastPkts", Count(RxPackets, "InUcastPkts"))]),
        table("Port OutOctets", &[("Port", Port), ("OutOctets", Count(TxBytes, "OutOctets")), ("OutUcastPkts", Count(TxPackets, "OutUcastPkts"))]),
        table("Port InDiscards", &[("Port", Port), ("InDiscards", Count(RxDrops, "InDiscards")), ("OutDiscards", Count(TxDrops, "OutDiscards"))]),
    ],
    blocks: &[list(&["Port Name Status Vlan"], &[T("{} {..}", &[Port, LastState])])],
    documents: &[],
};
