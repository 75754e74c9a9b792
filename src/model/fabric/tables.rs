//! The nodes of a fabric and the ports of a node: in order, and quick to look up.

use std::collections::BTreeSet;
use std::ops::Index;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Node, Port};
use crate::wire::id::Guid;

/// By node GUID, or by port GUID where the input gives no other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nodes {
    by_guid: FxHashMap<Guid, Node>,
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
        self.by_guid.get(guid)
    }

    pub fn contains_key(&self, guid: &Guid) -> bool {
        self.by_guid.contains_key(guid)
    }

    pub(super) fn get_or_add(&mut self, guid: Guid) -> &mut Node {
        self.by_guid.entry(guid).or_insert_with(|| {
            self.order.insert(guid);
            Node::default()
        })
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Guid> {
        self.order.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Guid, &Node)> {
        self.keys().map(|guid| (guid, &self[guid]))
    }

    pub fn unordered_mut(&mut self) -> impl Iterator<Item = (&Guid, &mut Node)> {
        self.by_guid.iter_mut()
    }
}

impl Index<&Guid> for Nodes {
    type Output = Node;

    fn index(&self, guid: &Guid) -> &Node {
        &self.by_guid[guid]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(u8, Port)>")]
pub struct Ports(Vec<(u8, Port)>);

impl Ports {
    /// Where the port is, or else where it belongs.
    fn place(&self, number: u8) -> Result<usize, usize> {
        // Numbers seldom have gaps.
        let guess = usize::from(number.wrapping_sub(self.0.first().map_or(0, |(first, _)| *first)));
        match self.0.get(guess) {
            Some((found, _)) if *found == number => Ok(guess),
            _ => self.0.binary_search_by_key(&number, |(number, _)| *number),
        }
    }

    pub fn get(&self, number: &u8) -> Option<&Port> {
        self.place(*number).ok().map(|place| &self.0[place].1)
    }

    pub fn get_or_add(&mut self, number: u8) -> &mut Port {
        let place = self.place(number).unwrap_or_else(|place| {
            // Most nodes are adapters, with one port.
            self.0.reserve_exact(usize::from(self.0.is_empty()));
            self.0.insert(place, (number, Port::default()));
            place
        });
        &mut self.0[place].1
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&u8, &Port)> {
        self.0.iter().map(|(number, port)| (number, port))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &u8> {
        self.iter().map(|(number, _)| number)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Port> {
        self.0.iter_mut().map(|(_, port)| port)
    }
}

impl From<Vec<(u8, Port)>> for Ports {
    fn from(listed: Vec<(u8, Port)>) -> Self {
        let mut ports = Self::default();
        listed.into_iter().for_each(|(number, port)| *ports.get_or_add(number) = port);
        ports
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_are_found_and_in_order_however_they_were_listed() {
        let port = |number| Port { lmc: Some(number), ..Port::default() };
        let ports =
            Ports::from(Vec::from([255, 3, 7, 2, 3, 4].map(|number| (number, port(number)))));
        assert!(ports.keys().eq(&[2, 3, 4, 7, 255]));
        for number in 0..=255 {
            let wanted = ports.keys().any(|it| *it == number).then(|| port(number));
            assert_eq!(ports.get(&number), wanted.as_ref());
        }
    }
}
