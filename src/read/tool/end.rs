//! The ends of links in the tools' listings.

use crate::model::fabric::{Fabric, NodeKind, PortId};
use crate::read::cursor::name;
use crate::wire::id::{Guid, Lid};
use crate::wire::rate::Rate;

/// One end of a link, as a line of some tool gives it.
#[derive(Default)]
pub struct End<'a> {
    pub port: u8,
    pub kind: Option<NodeKind>,
    pub description: Option<&'a str>,
    pub port_guid: Option<Guid>,
    pub lid: Option<Lid>,
    pub rate: Option<Rate>,
}

impl End<'_> {
    pub fn add_to(self, fabric: &mut Fabric, guid: Guid) -> PortId {
        let (id, node) = (PortId::new(guid, self.port), fabric.node_mut(guid));
        node.kind = node.kind.or(self.kind);
        node.description =
            node.description.take().or_else(|| Some(name(self.description?.trim().as_bytes())));
        let port = fabric.port_mut(id);
        port.rate = port.rate.or(self.rate);
        let addressed = fabric.port_mut(fabric.addressed(id));
        (addressed.guid, addressed.lid) =
            (addressed.guid.or(self.port_guid), addressed.lid.or(self.lid));
        id
    }
}

/// The kind of node that a tool's abbreviation starts like.
pub fn kind(word: &str) -> Option<NodeKind> {
    match word.bytes().next()?.to_ascii_uppercase() {
        b'S' => Some(NodeKind::Switch),
        b'R' => Some(NodeKind::Router),
        b'C' | b'H' => Some(NodeKind::Adapter),
        _ => None,
    }
}
