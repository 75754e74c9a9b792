//! The adapters that each host of a job said it would use.

use std::collections::BTreeMap;

use super::time::Stamp;
use super::{InputName, Name};

/// Past this, those of the last inputs by name are dropped.
const MAX_LISTS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AdapterList {
    pub host: Name,
    /// With commas between them.
    pub devices: Box<str>,
    /// The minute in which it was printed.
    pub time: Option<Stamp>,
}

/// Every rank of a host prints the same list, which is kept once.
#[derive(Clone, Debug, Default)]
pub struct JobAdapters {
    /// Each with the first line that gives it.
    pub lists: BTreeMap<(InputName, AdapterList), u64>,
    pub has_overflowed: bool,
}

impl JobAdapters {
    pub fn add(&mut self, input: &InputName, line: u64, list: AdapterList) {
        self.lists.entry((input.clone(), list)).or_insert(line);
        if self.lists.len() > MAX_LISTS {
            self.lists.pop_last();
            self.has_overflowed = true;
        }
    }
}
