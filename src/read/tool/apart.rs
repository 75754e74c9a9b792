//! Reading a small file of listings on a worker's thread. A fabric comes as thousands of them.

use super::dispatch::Tools;
use super::ibdiagnet::folder;
use super::recognise::{Sighting, ToolId};
use crate::model::InputName;
use crate::model::evidence::Evidence;

/// What the readers find in `text`, which is all of `input`. None if it may hold more than hosts and
/// Ethernet's listings, whose readers alone need nothing of other inputs.
pub fn read(input: &InputName, text: &[u8], sightings: &[Sighting]) -> Option<Evidence> {
    let is_listing = |it: &Sighting| [ToolId::ETHERNET, ToolId::STATISTICS].contains(&it.tool);
    if sightings.is_empty() || !sightings.iter().all(is_listing) || folder::holds_messages(input) {
        return None;
    }
    let mut evidence = Evidence::default();
    let mut tools = Tools::new(&mut evidence);
    tools.begin(input);
    tools.read(text, 0..text.len(), 1, sightings);
    tools.finish();
    drop(tools);
    Some(evidence)
}

impl Tools<'_> {
    /// Takes what [`read`] found in the current input.
    pub fn take(&mut self, apart: Evidence) {
        let found = self.found();
        apart.inputs.into_values().for_each(|format| found.recognise(format));
        apart.hosts.into_iter().for_each(|(_, host)| found.keep_host(host));
        apart.ethernet.into_iter().for_each(|listing| found.keep_ethernet(listing));
        found.evidence.problems.extend(apart.problems);
    }
}
