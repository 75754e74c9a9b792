//! Switches whose parallel uplinks carry very unequal loads.

use super::seen::Scene;
use super::tiers::Tiers;
use crate::diagnose::catalog::ethernet::UNEVEN;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::ethernet::{Moved, Node, Port};
use crate::model::incident::Severity::Warning;
use crate::wire::counter::Metric::{EcnMarks, RxPauses, TxBytes, TxPackets};
use crate::wire::number::{counted, grouped};

/// The busiest uplink carries at least so many times the mean of the others.
const LEAST_RATIO: u64 = 3;
/// Of its speed. An uneven load on links that have room slows nothing.
const BUSY_SHARE: f64 = 0.5;
/// What a packet of a large RoCE message has at least, where only packets are counted.
const PACKET_BYTES: f64 = 1024.0;

fn is_busy(port: &Port<'_>, sent: &Moved<'_>) -> bool {
    let bytes =
        sent.amount() as f64 * if sent.count.metric == TxBytes { 1.0 } else { PACKET_BYTES };
    let capacity = sent
        .seconds
        .zip(port.latest(|it| it.speed))
        .map(|(seconds, speed)| seconds * f64::from(speed) * 1e6 / 8.0);
    capacity.is_some_and(|it| bytes >= BUSY_SHARE * it)
        || port.counted(EcnMarks).is_some_and(|it| it.rise.is_some())
}

fn of_switch<'a>(scene: Scene<'a>, tiers: &Tiers, switch: &Node<'a>) -> Option<Symptom<'a>> {
    let network = scene.network;
    let ports = switch.ports.iter().map(|it| &network.ports[*it]);
    let uplinks = ports.filter(|it| tiers.leads_up(network, it) && !network.is_down(it));
    let sent = |port: &'a Port<'a>| {
        Some((
            port,
            port.count(TxBytes).or_else(|| port.count(TxPackets)).filter(|it| it.rise.is_some())?,
        ))
    };
    let mut loads: Vec<_> = uplinks.filter_map(sent).collect();
    loads.sort_by_key(|(_, sent)| sent.amount());
    let (busiest, most) = loads.pop()?;
    loads.retain(|(port, _)| port.latest(|it| it.speed) == busiest.latest(|it| it.speed));
    let sum = loads.iter().fold(0, |sum: u64, (_, sent)| sum.saturating_add(sent.amount()));
    let mean = sum.checked_div(loads.len() as u64)?;
    if most.amount() <= mean.saturating_mul(LEAST_RATIO) || !is_busy(busiest, &most) {
        return None;
    }
    let signs = [EcnMarks, RxPauses]
        .into_iter()
        .filter_map(|it| busiest.counted(it))
        .filter(|it| it.rise.is_some());
    let mut reading = scene.reading(busiest, &Vec::from_iter([most].into_iter().chain(signs)));
    let text = format!(
        "On its {} it rose by {} on average",
        counted(loads.len(), "other uplink"),
        grouped(mean)
    );
    reading.lines.insert(1, text.into());
    Some(scene.unplaced(UNEVEN, Warning, reading))
}

pub fn symptoms<'a>(scene: Scene<'a>, tiers: &Tiers) -> Vec<Symptom<'a>> {
    scene
        .network
        .nodes
        .iter()
        .filter(|it| it.is_switch)
        .filter_map(|it| of_switch(scene, tiers, it))
        .collect()
}
