//! Pause storms, told from the pauses of a fabric that is only busy.

use std::collections::BTreeSet;

use super::seen::{Scene, line};
use super::storms::{self, Paused};
use crate::diagnose::catalog::ethernet::{DEADLOCK, PAST_STORM, PAUSED, STORM};
use crate::diagnose::observe::host::IDLE_TOLERANCE;
use crate::diagnose::symptom::{Reading, Symptom};
use crate::diagnose::words::few;
use crate::diagnose::world::ethernet::{Moved, Port};
use crate::model::incident::Severity::{Error, Info, Warning};
use crate::wire::counter::Metric::{self, *};
use crate::wire::number::counted;

/// Of the time. A link that is paused for more is held up.
const HELD_SHARE: f64 = 0.25;
/// The bits that one pause frame can stop: 65,535 quanta of 512.
const LONGEST_PAUSE: f64 = 65_535.0 * 512.0;
/// In Mb/s. It takes the most frames to hold a fast link, so this claims the least.
const ASSUMED_SPEED: u32 = 400_000;
/// Of its packets, where the time between two readings is not known.
const HELD_PER_PACKET: f64 = 0.005;
const LEAST_FRAMES: u64 = 100_000;
/// A host must pause so many times as much as the median host, where there are so many.
const OVER_PEERS: u64 = 10;
const LEAST_PEERS: usize = 4;

/// The counter that shows `port` to have sent, or received, pauses that hold its link up.
fn heavy<'a>(port: &Port<'a>, [frames, time]: [Metric; 2]) -> Option<Moved<'a>> {
    // Frames that resume the traffic count too, so a duration tells more.
    if let Some((moved, seconds)) = port.count(time).and_then(|it| Some((it, it.seconds?))) {
        return (moved.rise? as f64 >= HELD_SHARE * seconds * 1e6).then_some(moved);
    }
    let moved = port.counted(frames)?;
    let rise = moved.rise? as f64;
    let is_heavy = match moved.seconds {
        Some(seconds) => {
            rise * LONGEST_PAUSE
                >= seconds * 1e6 * f64::from(port.latest(|it| it.speed).unwrap_or(ASSUMED_SPEED))
        }
        None => {
            let packets = [RxPackets, TxPackets]
                .map(|it| port.count(it).and_then(|it| it.rise))
                .into_iter()
                .max()?;
            moved.amount() >= LEAST_FRAMES
                && packets.is_none_or(|it| rise >= HELD_PER_PACKET * it as f64)
        }
    };
    is_heavy.then_some(moved)
}

/// What shows that the far end holds a port paused.
#[derive(Default)]
struct Hold<'a> {
    received: Option<Moved<'a>>,
    sent: Option<Moved<'a>>,
    watchdog: Option<Moved<'a>>,
    /// The far end's own count of the times that it gave up.
    admitted: Option<Moved<'a>>,
    is_stormed: bool,
}

impl<'a> Hold<'a> {
    fn of(scene: Scene<'a>, port: &Port<'a>) -> Self {
        let far = scene.network.far(port);
        let is_stormed = port.latest(|it| it.is_stormed) == Some(true);
        Self {
            received: heavy(port, [RxPauses, RxPauseTime]),
            sent: far.and_then(|it| heavy(it, [TxPauses, TxPauseTime])),
            watchdog: port.counted(WatchdogStorms).filter(|it| it.rise.is_some() || is_stormed),
            admitted: far.and_then(|it| it.counted(OwnStorms)).filter(|it| it.rise.is_some()),
            is_stormed,
        }
    }

    fn is_confirmed(&self) -> bool {
        self.is_stormed || self.watchdog.or(self.admitted).is_some()
    }

    fn reading(&self, scene: Scene<'a>, port: &Port<'a>) -> Reading<'a> {
        let mut reading =
            scene.reading(port, &Vec::from_iter(self.watchdog.into_iter().chain(self.received)));
        if let Some(far) = scene.network.far(port) {
            let sent = self.admitted.iter().chain(&self.sent).map(|it| scene.counter(far, it));
            reading.lines.splice(..0, sent);
            reading.port = far.id;
        }
        if self.is_stormed {
            let text =
                format!("The PFC watchdog reports a storm on a queue of {}", scene.place(port));
            reading.lines.insert(
                0,
                line(
                    text,
                    port.readings
                        .iter()
                        .rfind(|it| it.interface.is_stormed.is_some())
                        .map(|it| it.source),
                ),
            );
        }
        reading
    }
}

fn sent_frames(scene: Scene<'_>, host_port: &Port<'_>) -> Option<u64> {
    let received = || scene.network.far(host_port)?.count(RxPauses);
    host_port.count(TxPauses).or_else(received)?.rise
}

/// How many pause frames a host's port may send and still be like its peers.
fn usual_frames(scene: Scene<'_>) -> u64 {
    let hosts = scene.network.ports.iter().filter(|it| !scene.network.is_on_switch(it));
    let mut frames: Vec<u64> = hosts.filter_map(|it| sent_frames(scene, it)).collect();
    frames.sort_unstable();
    frames
        .get(frames.len() / 2)
        .filter(|_| frames.len() >= LEAST_PEERS)
        .map_or(0, |it| it.saturating_mul(OVER_PEERS))
}

fn storm<'a>(scene: Scene<'a>, hold: &Hold<'a>, held: &[usize]) -> Symptom<'a> {
    let (network, port) = (scene.network, &scene.network.ports[held[0]]);
    let mut reading = hold.reading(scene, port);
    (reading.culprit, reading.held_links) =
        (Some(storms::sender(network, held[0])), storms::links(scene.world, held));
    if let Some(nodes) =
        few(held[1..].iter().map(|it| &*network.node_with(&network.ports[*it]).name), "node")
    {
        reading.consequences.push(
            format!("The pauses spread to {} of {nodes}", counted(held.len() - 1, "port")).into(),
        );
    }
    let is_of_host = network.far(port).is_some_and(|it| !network.is_on_switch(it));
    let severity = if hold.is_confirmed() || held.len() > 1 { Error } else { Warning };
    Symptom { severity, signs: 1 + u64::from(is_of_host), ..scene.faulty(STORM, port, reading) }
}

/// What a port's own counters show, where they are of unknown age or its far end is not known.
fn alone<'a>(scene: Scene<'a>, port: &'a Port<'a>) -> Option<Symptom<'a>> {
    let is_host = !scene.network.is_on_switch(port);
    let admitted = port.counted(OwnStorms).filter(|it| it.rise.is_none() || port.far.is_none());
    let sent =
        (is_host && port.far.is_none()).then(|| heavy(port, [TxPauses, TxPauseTime])).flatten();
    if admitted.or(sent).is_some() {
        let mut reading = scene.reading(port, &Vec::from_iter(admitted.into_iter().chain(sent)));
        reading.culprit = Some(scene.place(port));
        return Some(scene.faulty(STORM, port, reading));
    }
    let past = port
        .counted(WatchdogStorms)
        .filter(|it| it.rise.is_none() && port.latest(|it| it.is_stormed) != Some(true))?;
    let symptom = scene.incidental(PAST_STORM, Info, port, scene.reading(port, &[past]));
    Some(Symptom { tolerance: Some(IDLE_TOLERANCE), ..symptom })
}

/// The symptoms, and the indices of the ports that storms hold up.
pub fn symptoms(scene: Scene<'_>) -> (Vec<Symptom<'_>>, BTreeSet<usize>) {
    let network = scene.network;
    let mut symptoms: Vec<_> = network.ports.iter().filter_map(|port| alone(scene, port)).collect();
    let holds = network.ports.iter().map(|port| Hold::of(scene, port)).enumerate();
    let holds: Vec<_> =
        holds.filter(|(_, it)| it.is_confirmed() || it.received.or(it.sent).is_some()).collect();
    let paused = Paused::new(network, holds.iter().map(|(index, _)| *index));
    let usual = if holds.is_empty() { 0 } else { usual_frames(scene) };
    let from_host =
        |index: usize| network.far(&network.ports[index]).filter(|it| !network.is_on_switch(it));
    let is_odd_host = |index| {
        from_host(index)
            .is_some_and(|it| sent_frames(scene, it).is_none_or(|frames| frames >= usual))
    };
    // A switch whose pause counters were read, and that receives none, is only congested.
    let is_unread = |index: usize| {
        let sender = network.far(&network.ports[index]).map(|it| network.node_with(it));
        sender.is_none_or(|it| !it.ports.iter().any(|port| network.ports[*port].has(RxPauses)))
    };
    let mut taken = BTreeSet::new();
    let mut senders = BTreeSet::new();
    for is_of_hosts in [true, false] {
        for (index, hold) in
            holds.iter().filter(|(index, _)| from_host(*index).is_some() == is_of_hosts)
        {
            let is_storm = match is_of_hosts {
                true => hold.is_confirmed() || is_odd_host(*index),
                false => {
                    hold.is_confirmed()
                        && paused.is_first(*index)
                        && is_unread(*index)
                        && !taken.contains(index)
                }
            };
            let sender = network.far(&network.ports[*index]).filter(|_| !is_of_hosts);
            if is_storm && sender.is_some_and(|it| !senders.insert(it.node)) {
                paused.behind(*index, &mut taken);
            } else if is_storm {
                symptoms.push(storm(scene, hold, &paused.behind(*index, &mut taken)));
            }
        }
    }
    let mut explained = taken.clone();
    for (index, _) in holds.iter().filter(|(index, _)| paused.is_first(*index)) {
        paused.behind(*index, &mut explained);
    }
    for (index, hold) in holds.iter().filter(|(index, _)| !taken.contains(index)) {
        let reading = hold.reading(scene, &network.ports[*index]);
        symptoms.push(match (hold.is_confirmed(), explained.contains(index)) {
            (true, false) => scene.unplaced(DEADLOCK, Error, reading),
            (true, true) => scene.unplaced(PAUSED, Warning, reading),
            (false, _) => scene.unplaced(PAUSED, Info, reading),
        });
    }
    (symptoms, taken)
}
