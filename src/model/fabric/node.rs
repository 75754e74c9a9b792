//! A node, and the nodes of a fabric: in order, and quick to look up.

use std::collections::BTreeSet;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::adaptive::{AdaptiveTable, NO_ROUTE};
use super::port::Ports;
use crate::model::Name;
use crate::wire::id::{Guid, Lid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Adapter,
    Switch,
    Router,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub kind: Option<NodeKind>,
    pub description: Option<Name>,
    pub device_id: Option<u16>,
    pub ports: Ports,
    /// A switch's exit port for each LID.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<u8>,
    pub adaptive: Option<Arc<AdaptiveTable>>,
}

impl Node {
    pub fn is_switch(&self) -> bool {
        self.kind == Some(NodeKind::Switch)
    }

    pub fn set_route(&mut self, lid: Lid, port: u8) {
        let lid = usize::from(lid.0);
        self.routes.resize(self.routes.len().max(lid + 1), NO_ROUTE);
        self.routes[lid] = port;
    }

    pub fn has_table(&self) -> bool {
        !self.routes.is_empty() || self.adaptive.is_some()
    }

    /// The exit port of the static route to `lid`.
    pub fn static_port(&self, lid: Lid) -> Option<u8> {
        let listed = self.routes.get(usize::from(lid.0)).copied().filter(|port| *port != NO_ROUTE);
        listed.or_else(|| Some(self.adaptive.as_ref()?.get(lid)?.static_port))
    }

    /// A table of other subnets' LIDs, or one that is cut off, must not replace the whole one.
    pub fn keep_fuller_table(&mut self, table: &Arc<AdaptiveTable>) {
        if self.adaptive.as_ref().is_none_or(|own| own.routed_lids() <= table.routed_lids()) {
            self.adaptive = Some(Arc::clone(table));
        }
    }
}

/// By node GUID, or by port GUID where the input gives no other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nodes {
    /// Readings of one fabric may share the nodes that did not change.
    by_guid: FxHashMap<Guid, Arc<Node>>,
    order: BTreeSet<Guid>,
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn get(&self, guid: &Guid) -> Option<&Node> {
        self.by_guid.get(guid).map(Arc::as_ref)
    }

    pub fn shared_mut(&mut self, guid: &Guid) -> Option<&mut Arc<Node>> {
        self.by_guid.get_mut(guid)
    }

    pub fn contains_key(&self, guid: &Guid) -> bool {
        self.by_guid.contains_key(guid)
    }

    pub(super) fn get_or_add(&mut self, guid: Guid) -> &mut Node {
        Arc::make_mut(self.by_guid.entry(guid).or_insert_with(|| {
            self.order.insert(guid);
            Arc::default()
        }))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Guid> {
        self.order.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Guid, &Node)> {
        self.keys().map(|guid| (guid, &self[guid]))
    }

    pub fn unordered_mut(&mut self) -> impl Iterator<Item = (&Guid, &mut Node)> {
        self.by_guid.iter_mut().map(|(guid, node)| (guid, Arc::make_mut(node)))
    }
}

impl Index<&Guid> for Nodes {
    type Output = Node;

    fn index(&self, guid: &Guid) -> &Node {
        &self.by_guid[guid]
    }
}
