//! A set of Ethernet's eight priorities.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Priorities(pub u8);

impl Priorities {
    pub const COUNT: u8 = 8;

    pub fn has(self, priority: u8) -> bool {
        priority < Self::COUNT && self.0 >> priority & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..Self::COUNT).filter(move |priority| self.has(*priority))
    }
}

impl FromIterator<u8> for Priorities {
    fn from_iter<T: IntoIterator<Item = u8>>(priorities: T) -> Self {
        let valid = priorities.into_iter().filter(|priority| *priority < Self::COUNT);
        Self(valid.fold(0, |bits, priority| bits | 1 << priority))
    }
}

impl fmt::Display for Priorities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &Vec::from_iter(self.iter().map(|priority| priority.to_string()))[..] {
            [] => f.write_str("no priority"),
            [only] => write!(f, "priority {only}"),
            [first @ .., last] => write!(f, "priorities {} and {last}", first.join(", ")),
        }
    }
}
