//! Which of an adapter's counters matter.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::check::Found;
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::measured::port;
use crate::diagnose::counters::{Badness, describe};
use crate::diagnose::world::hosts::View;
use crate::model::counters::Count;
use crate::model::host::Device;
use crate::model::incident::Severity::{self, Info, Warning};
use crate::wire::adapter::LinkLayer;
use crate::wire::counter::{Sign, Spelling};

fn judge(count: &Count<'_>) -> (Kind, Severity) {
    let has_threshold = count.counter.notable != u64::MAX;
    match count.counter.sign {
        Sign::Flap if count.matters() => (port::FLAPS, Warning),
        Sign::Damage if count.matters() => (port::DAMAGE, Warning),
        Sign::Hardware if count.matters() => (port::HARDWARE_ERRORS, Warning),
        Sign::Failure if count.has_risen() => (port::FAILING, Warning),
        Sign::Congestion if count.matters() && has_threshold => (port::DROPS, Warning),
        _ if count.has_risen() => (port::RETRIES, Info),
        _ => (port::OLD_ERRORS, Info),
    }
}

/// What each port's counters show. Those of one kind move together, so they are one finding.
pub fn of_device(view: &View<'_>, device: &Device) -> Vec<(Option<u8>, Found)> {
    let mut counts = view.counts(device);
    // An Ethernet port's own counters are judged beside those of its far end.
    let is_ethernet = |number| {
        device
            .ports
            .iter()
            .any(|it| Some(it.port) == number && it.link_layer == Some(LinkLayer::Ethernet))
    };
    counts.retain(|(port, count)| Spelling::of(count.name).is_none() || !is_ethernet(*port));
    counts.sort_by_key(|(_, count)| Reverse(Badness::of(count)));
    let mut found: BTreeMap<_, Found> = BTreeMap::new();
    for (port, count) in counts {
        let (kind, severity) = judge(&count);
        let place = device.place(port);
        let text =
            format!("{}. {}", describe(&count, &place, view.seconds()), count.counter.meaning);
        let badness = Some(Badness::of(&count));
        let first =
            || Found { lines: Vec::new(), badness, ..Found::new(kind, severity, String::new()) };
        found.entry((port, kind.id())).or_insert_with(first).lines.push(text);
    }
    found.into_iter().map(|((port, _), found)| (port, found)).collect()
}
