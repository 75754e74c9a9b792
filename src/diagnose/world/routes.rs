//! The static route between two ports.

use crate::model::fabric::{Fabric, PortId};

/// Why a walk did not arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Break {
    NoLid,
    NoTable,
    NoRoute,
    /// Nothing is known behind this port of the last node.
    NoLink(u8),
    NotSwitch,
    Loop,
}

/// The ports by which a packet leaves and enters, and why it stops short, if it does.
pub type Walk = (Vec<(PortId, PortId)>, Option<Break>);

/// The path to `to` by the forwarding tables.
pub fn routed(fabric: &Fabric, from: PortId, to: PortId) -> Walk {
    let mut hops: Vec<(PortId, PortId)> = Vec::new();
    loop {
        let here = hops.last().map_or(from, |(_, entry)| *entry);
        if fabric.addressed(here) == fabric.addressed(to) {
            return (hops, None);
        }
        let exit =
            match (fabric.nodes.get(&here.node).filter(|node| node.is_switch()), fabric.lid(to)) {
                (_, None) => Err(Break::NoLid),
                _ if hops
                    .iter()
                    .any(|(exit, _)| exit.node == here.node && fabric.is_switch(here.node)) =>
                {
                    Err(Break::Loop)
                }
                (None, _) => hops.is_empty().then_some(here.number()).ok_or(Break::NotSwitch),
                (Some(switch), _) if !switch.has_table() => Err(Break::NoTable),
                (Some(switch), Some(lid)) => switch.static_port(lid).ok_or(Break::NoRoute),
            };
        let hop = exit
            .map(|port| here.sibling(port))
            .and_then(|exit| Ok((exit, fabric.peer(exit).ok_or(Break::NoLink(exit.number()))?)));
        match hop {
            Ok(hop) => hops.push(hop),
            Err(why) => return (hops, Some(why)),
        }
    }
}
