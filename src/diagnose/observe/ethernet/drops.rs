//! Frames that were dropped for lack of buffers. That is no fault of a part.

use std::collections::BTreeSet;

use super::priorities::lossless;
use super::seen::Scene;
use crate::diagnose::catalog::ethernet::{DROPS, HEAVY_DROPS, LOSSLESS_DROPS};
use crate::diagnose::catalog::measured::port;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::ethernet::{Moved, Port};
use crate::model::incident::Severity::{Info, Warning};
use crate::wire::counter::Metric::{PriorityDrops, RxDrops, TxDrops, TxPackets};

/// A total of unknown age matters from here on.
const NOTABLE: u64 = 1000;
/// Of the frames sent. RoCE sends again all that followed a lost frame, and so makes little way.
const HEAVY_SHARE: f64 = 0.01;

fn is_heavy(port: &Port<'_>, dropped: &Moved<'_>) -> bool {
    let sent = port.count(TxPackets).filter(|it| it.rise.is_some() == dropped.rise.is_some());
    let is_outgoing = dropped.count.metric != RxDrops && port.is_up() != Some(false);
    let least = sent.map(|it| HEAVY_SHARE * it.amount() as f64).filter(|it| *it > 0.0);
    is_outgoing
        && dropped.amount() >= NOTABLE
        && least.is_some_and(|it| dropped.amount() as f64 >= it)
}

fn of_port<'a>(scene: Scene<'a>, port: &'a Port<'a>) -> Option<Symptom<'a>> {
    let matters = |it: &Moved<'_>| it.rise.is_some() || it.amount() >= NOTABLE;
    let counts = [PriorityDrops, RxDrops, TxDrops].into_iter().filter_map(|it| port.counted(it));
    let counts: Vec<_> = counts.filter(matters).collect();
    let reading = scene.reading(port, counts.get(..1).and(Some(&counts))?);
    let lossless = lossless(scene.network, port);
    // With nothing else to go by, a host that drops is what its user came to hear of.
    if port.id.is_none() && lossless.is_none_or(|it| !it.is_empty()) {
        return Some(scene.faulty(port::DROPS, port, reading));
    }
    let is_lossless =
        |priority: Option<u8>| lossless.zip(priority).is_some_and(|(all, it)| all.has(it));
    // A switch's other drops include those by filters and for unknown VLANs.
    Some(match port.count_in(PriorityDrops, is_lossless).and_then(|it| it.rise) {
        Some(1..) => scene.incidental(LOSSLESS_DROPS, Warning, port, reading),
        _ if scene.network.is_on_switch(port) && counts.iter().any(|it| is_heavy(port, it)) => {
            scene.incidental(HEAVY_DROPS, Warning, port, reading)
        }
        _ => scene.incidental(DROPS, Info, port, reading),
    })
}

/// `held` are the indices of the ports that a storm holds up, which drop because of it.
pub fn symptoms<'a>(scene: Scene<'a>, held: &BTreeSet<usize>) -> Vec<Symptom<'a>> {
    let is_held = |index: usize, port: &Port<'_>| {
        held.contains(&index) || port.far.is_some_and(|far| held.contains(&far))
    };
    let ports =
        scene.network.ports.iter().enumerate().filter(|(index, port)| !is_held(*index, port));
    ports.filter_map(|(_, port)| of_port(scene, port)).collect()
}
