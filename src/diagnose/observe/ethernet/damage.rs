//! Links that corrupt frames, told from the sound ones that count what a switch passed on.

use std::collections::{BTreeMap, BTreeSet};

use super::seen::Scene;
use crate::diagnose::catalog::ethernet::{FORWARDED, OLD_COUNTS_AT_LINK};
use crate::diagnose::catalog::measured::port::DAMAGE;
use crate::diagnose::catalog::measured::quality::MARGINAL;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::words::few;
use crate::diagnose::world::ethernet::{Moved, Port};
use crate::model::incident::Severity;
use crate::model::omission::{Omission, OmissionKind};
use crate::wire::counter::Metric::*;
use crate::wire::number::counted;

/// A total of unknown age matters from here on.
const NOTABLE: u64 = 100;
/// Of frames. IEEE 802.3's limit on bit errors allows about so many to be lost.
const TOLERATED_SHARE: f64 = 1e-8;
/// Readings of two switches are not of one moment, so what one passes on may seem so much more.
const SLACK: u64 = 4;

struct Damage<'a> {
    /// Frames that failed their checksum.
    frames: Option<Moved<'a>>,
    /// What only this link can have caused.
    own: Option<Moved<'a>>,
    stomped: Option<Moved<'a>>,
    /// How many frames are damaged, as far as they matter.
    amount: u64,
}

fn matters(port: &Port<'_>, moved: &Moved<'_>, amount: u64) -> bool {
    let packets = port.count(RxPackets).filter(|it| it.rise.is_some() == moved.rise.is_some());
    let is_frequent =
        packets.is_none_or(|it| amount as f64 >= TOLERATED_SHARE * it.amount() as f64);
    is_frequent && amount >= if moved.rise.is_some() { 1 } else { NOTABLE }
}

impl<'a> Damage<'a> {
    fn of(port: &Port<'a>) -> Self {
        let (frames, amount) = match port.has(Fcs) {
            true => (port.counted(Fcs), 0),
            // A count of all bad frames has those that were too long.
            false => (port.counted(InErrors), port.counted(Oversize).map_or(0, |it| it.amount())),
        };
        let stomped = port.counted(Stomped);
        let amount = frames.map_or(0, |it| it.amount().saturating_sub(amount));
        let amount = [(frames, amount), (stomped, stomped.map_or(0, |it| it.amount()))]
            .into_iter()
            .filter(|(moved, amount)| moved.is_some_and(|it| matters(port, &it, *amount)))
            .map(|(_, amount)| amount);
        // A port with no link counts noise.
        let own = port
            .counted(Uncorrected)
            .filter(|it| matters(port, it, it.amount()) && port.is_up() != Some(false));
        Self { frames, own, stomped, amount: amount.max().unwrap_or(0) }
    }

    fn counts(&self) -> Vec<Moved<'a>> {
        [self.own, self.frames, self.stomped].into_iter().flatten().collect()
    }

    /// Whether the port's own counters show that the frames were damaged before its link.
    fn is_from_further_back(&self, port: &Port<'_>) -> bool {
        let unmarked = self.amount.saturating_sub(self.stomped.map_or(0, |it| it.amount()));
        let has_clean_fec = port.has(Uncorrected)
            && port.counted(Uncorrected).is_none()
            && port.count(Corrected).is_some_and(|it| it.count.value > 0);
        self.stomped.is_some() && unmarked * SLACK < self.amount || has_clean_fec
    }
}

struct Search<'a> {
    scene: Scene<'a>,
    damaged: BTreeMap<usize, Damage<'a>>,
    /// For each switch, its ports that receive damaged frames, the worst first.
    by_switch: BTreeMap<usize, Vec<usize>>,
}

impl Search<'_> {
    /// The port at which the switch before `index` receives what it may have passed on.
    fn upstream(&self, index: usize, visited: &BTreeSet<usize>) -> Option<usize> {
        let (network, damage) = (self.scene.network, &self.damaged[&index]);
        let far = network.ports[index].far.filter(|_| damage.own.is_none())?;
        let is_source = |it: &usize| {
            let other = &self.damaged[it];
            let amount = other.amount.max(other.own.map_or(0, |it| it.amount()));
            *it != far && !visited.contains(it) && amount.saturating_mul(SLACK) >= damage.amount
        };
        self.by_switch.get(&network.ports[far].node)?.iter().copied().find(is_source)
    }

    /// The furthest port back that the frames at `index` can be followed to.
    fn origin(&self, index: usize) -> usize {
        let (mut visited, mut last) = (BTreeSet::from([index]), index);
        while let Some(next) = self.upstream(last, &visited) {
            visited.insert(next);
            last = next;
        }
        last
    }
}

fn small_counts<'a>(
    scene: Scene<'a>,
    port: &'a Port<'a>,
    unsettled: &mut Vec<String>,
) -> Option<Symptom<'a>> {
    let is_counted = |metric| {
        port.readings
            .iter()
            .any(|it| it.counts.iter().any(|it| it.metric == metric && it.value > 0))
    };
    let counts: Vec<_> = [Uncorrected, Fcs, InErrors]
        .into_iter()
        .filter(|it| is_counted(*it))
        .filter_map(|it| port.count(it))
        .collect();
    if counts.iter().any(|it| it.rise.is_none() && it.count.value >= NOTABLE)
        && port.is_up() != Some(false)
    {
        unsettled.push(scene.place(port));
    }
    let mut reading = scene.reading(port, counts.get(..1).and(Some(&counts))?);
    reading.count = counts.len() as u64;
    Some(scene.incidental(OLD_COUNTS_AT_LINK, Severity::Info, port, reading))
}

pub fn symptoms<'a>(scene: Scene<'a>, left_out: &mut Vec<Omission>) -> Vec<Symptom<'a>> {
    let (network, mut symptoms, mut unsettled) = (scene.network, Vec::new(), Vec::new());
    let mut search = Search { scene, damaged: BTreeMap::new(), by_switch: BTreeMap::new() };
    for (index, port) in network.ports.iter().enumerate() {
        let damage = Damage::of(port);
        if damage.amount > 0 || damage.own.is_some() {
            search
                .by_switch
                .entry(port.node)
                .or_default()
                .extend(network.is_on_switch(port).then_some(index));
            search.damaged.insert(index, damage);
        } else if let Some(moved) =
            port.counted(BarelyCorrected).filter(|it| it.rise.is_some() || it.amount() >= NOTABLE)
        {
            symptoms.push(scene.faulty(MARGINAL, port, scene.reading(port, &[moved])));
        } else {
            symptoms.extend(small_counts(scene, port, &mut unsettled));
        }
    }
    for ports in search.by_switch.values_mut() {
        ports.sort_by_key(|it| {
            std::cmp::Reverse((search.damaged[it].own.is_some(), search.damaged[it].amount))
        });
    }
    let mut by_origin: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for index in search.damaged.keys().copied() {
        let origin = search.origin(index);
        by_origin.entry(origin).or_default().extend((index != origin).then_some(index));
    }
    for (origin, followers) in by_origin {
        let (port, damage) = (&network.ports[origin], &search.damaged[&origin]);
        let mut reading = scene.reading(port, &damage.counts());
        let places: Vec<String> =
            followers.iter().map(|it| scene.place(&network.ports[*it])).collect();
        if let Some(first) = places.first() {
            let ports = counted(places.len(), "more port");
            reading.consequences.push(format!("Switches passed the damaged frames on to {ports}, such as {first}; nothing speaks against the cables there").into());
        }
        let is_behind_host = network.far(port).is_some_and(|it| !network.is_on_switch(it));
        symptoms.push(
            if damage.own.is_none() && damage.is_from_further_back(port) && !is_behind_host {
                reading.port = network.far(port).and_then(|it| it.id).or(port.id);
                scene.unplaced(FORWARDED, Severity::Warning, reading)
            } else {
                let is_sure = damage.own.is_some() || is_behind_host;
                Symptom {
                    signs: 1 + u64::from(is_sure && port.far.is_some()),
                    ..scene.faulty(DAMAGE, port, reading)
                }
            },
        );
    }
    if let Some(ports) = few(unsettled.iter().map(String::as_str), "port") {
        let text = format!(
            "The errors at {ports} are few beside the traffic, and may be old or new. A second reading some minutes later would tell."
        );
        left_out.push(Omission {
            kind: OmissionKind::Unsettled,
            count: unsettled.len() as u64,
            text,
        });
    }
    symptoms
}
