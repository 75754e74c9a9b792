//! Finds floods of routine records as they are read, before their hosts and minutes can be shed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::hash::hash_of;
use super::key::Key;
use super::window::Period;
use crate::model::InputName;

/// This many similar records from one host in a minute are a flood. IPoIB logs at most 600.
const FLOOD_PER_MINUTE: u64 = 100;
/// The same for records that have no time.
const FLOOD_UNTIMED: u64 = 1000;
/// Past this many keys, counting starts anew. A flood soon shows again.
const MAX_KEYS: usize = 1 << 14;

/// Counts within one input, so that what was read before it cannot matter.
#[derive(Clone, Debug, Default)]
pub struct FloodMeter {
    input: Option<InputName>,
    counts: FxHashMap<u64, u64>,
}

impl FloodMeter {
    /// Counts `more` records of `key`, and tells whether there have been enough for a flood.
    pub fn count(&mut self, input: &InputName, key: &Key, more: u64) -> bool {
        if !self.input.as_ref().is_some_and(|own| Arc::ptr_eq(own, input) || own == input) {
            *self = Self { input: Some(input.clone()), counts: FxHashMap::default() };
        } else if self.counts.len() >= MAX_KEYS {
            self.counts.clear();
        }
        let count = self.counts.entry(hash_of(&(&key.signature, key.period))).or_default();
        *count += more;
        *count >= if key.period == Period::Untimed { FLOOD_UNTIMED } else { FLOOD_PER_MINUTE }
    }
}
