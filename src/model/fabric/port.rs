//! A port, and the ports of a node: in order, and quick to look up.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::model::Name;
use crate::model::counters::Counters;
use crate::model::quality::Quality;
use crate::wire::id::{Guid, Lid};
use crate::wire::rate::{Rate, Rates};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PortId {
    pub node: Guid,
    /// An Ethernet switch may have more ports than InfiniBand can number.
    pub port: u16,
}

impl PortId {
    /// The port that has this number on InfiniBand.
    pub fn new(node: Guid, number: u8) -> Self {
        Self { node, port: number.into() }
    }

    /// Its number on InfiniBand.
    pub fn number(self) -> u8 {
        self.port as u8
    }

    /// The port of the same node that has this number on InfiniBand.
    pub fn sibling(self, number: u8) -> Self {
        Self::new(self.node, number)
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum PortState {
    Down,
    Init,
    Armed,
    Active,
}

impl PortState {
    /// Of PortInfo's code. 5 is sysfs's "active, deferred".
    pub fn of_code(code: u64) -> Option<Self> {
        [Self::Down, Self::Init, Self::Armed, Self::Active, Self::Active]
            .get(code.checked_sub(1)? as usize)
            .copied()
    }

    /// Of any tool's word for it.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let states = [
            ("dow", Self::Down),
            ("dwn", Self::Down),
            ("ini", Self::Init),
            ("arm", Self::Armed),
            ("act", Self::Active),
        ];
        states
            .into_iter()
            .find(|(start, _)| word.trim_start_matches("port_").starts_with(start))
            .map(|(_, state)| state)
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Port {
    pub guid: Option<Guid>,
    /// A switch has its LID on port 0.
    pub lid: Option<Lid>,
    pub lmc: Option<u8>,
    pub peer: Option<PortId>,
    pub state: Option<PortState>,
    pub rate: Option<Rate>,
    pub enabled: Option<Rates>,
    /// Those that are zero may be left out.
    pub counters: Option<Counters>,
    /// An earlier reading of the same scan.
    pub counters_before: Option<Counters>,
    /// What is printed on the switch's front, such as `1/32/2`.
    pub label: Option<Name>,
    pub quality: Option<Box<Quality>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(u16, Port)>")]
pub struct Ports(Vec<(u16, Port)>);

impl Ports {
    /// The port's index, or else the index at which to insert it.
    fn search(&self, number: u16) -> Result<usize, usize> {
        // Numbers seldom have gaps.
        let guess = usize::from(number.wrapping_sub(self.0.first().map_or(0, |(first, _)| *first)));
        match self.0.get(guess) {
            Some((found, _)) if *found == number => Ok(guess),
            _ => self.0.binary_search_by_key(&number, |(number, _)| *number),
        }
    }

    pub fn get(&self, number: &u16) -> Option<&Port> {
        self.search(*number).ok().map(|index| &self.0[index].1)
    }

    /// Makes room for `count` ports in all.
    pub fn reserve(&mut self, count: usize) {
        self.0.reserve_exact(count.saturating_sub(self.0.len()));
    }

    pub fn get_or_add(&mut self, number: u16) -> &mut Port {
        let index = self.search(number).unwrap_or_else(|index| {
            // Most nodes are adapters, with one port.
            self.0.reserve_exact(usize::from(self.0.is_empty()));
            self.0.insert(index, (number, Port::default()));
            index
        });
        &mut self.0[index].1
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&u16, &Port)> {
        self.0.iter().map(|(number, port)| (number, port))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &u16> {
        self.iter().map(|(number, _)| number)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Port> {
        self.0.iter_mut().map(|(_, port)| port)
    }
}

impl From<Vec<(u16, Port)>> for Ports {
    fn from(listed: Vec<(u16, Port)>) -> Self {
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
        let port = |number: u16| Port { lmc: Some(number as u8), ..Port::default() };
        let ports =
            Ports::from(Vec::from([255, 3, 7, 2, 3, 4].map(|number| (number, port(number)))));
        assert!(ports.keys().eq(&[2, 3, 4, 7, 255]));
        for number in 0..=255 {
            let wanted = ports.keys().any(|it| *it == number).then(|| port(number));
            assert_eq!(ports.get(&number), wanted.as_ref());
        }
    }
}
