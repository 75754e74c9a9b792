//! The Ethernet ports of one switch or host, as one reading saw them.

mod interface;
mod priorities;
mod subnet;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub use self::interface::{Count, Interface, Neighbour, Trust};
pub use self::priorities::Priorities;
pub use self::subnet::Subnet;
use super::InputName;
use super::time::Stamp;
use crate::wire::interface::System;

/// The largest switches have about a thousand ports.
pub const MAX_INTERFACES: usize = 16_384;
/// The name under which Linux keeps what holds for every interface.
pub const ALL_INTERFACES: &str = "all";

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ethernet {
    pub interfaces: Vec<Interface>,
    /// Whether `ip rule` picks a routing table by the source's address.
    pub routes_by_source: Option<bool>,
    /// Whether the routes are those of every table, and not only of the main one.
    pub has_all_routes: bool,
}

/// What a run of commands printed on one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub input: InputName,
    pub line: u64,
    /// Output that names no node goes by its file's path.
    pub node: String,
    pub taken: Option<Stamp>,
    /// If only that system prints one of its layouts.
    pub system: Option<System>,
    /// Whether it tells how the cables should run, and not how they do.
    pub is_plan: bool,
    pub content: Ethernet,
}

impl Listing {
    pub fn is_named(&self) -> bool {
        !self.node.contains('/')
    }

    pub fn neighbours(&self) -> impl Iterator<Item = (&Interface, &Neighbour)> {
        self.content
            .interfaces
            .iter()
            .flat_map(|own| own.neighbours.iter().map(move |it| (own, it)))
    }
}
