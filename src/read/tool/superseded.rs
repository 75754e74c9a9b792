//! Trimming a fabric's older readings to what history needs, so that a year of them fits in memory.
//!
//! All else that is diagnosed rests on a port's two latest readings. What is left of the others
//! seldom changes, so they share their nodes.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::fabric::{Fabric, Node, Port, PortId};
use crate::model::quality::{Module, Quality};
use crate::wire::counter::{Counter, Sign};
use crate::wire::id::Guid;

/// A rise takes two readings.
const KEPT_WHOLE: usize = 2;

/// What a reading of a port may hold. Only a later one that holds the same supersedes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aspect {
    Counters,
    ErrorRates,
    Module,
}

impl Aspect {
    const ALL: [Self; 3] = [Self::Counters, Self::ErrorRates, Self::Module];

    fn is_in(self, port: &Port) -> bool {
        match self {
            Self::Counters => port.counters.is_some(),
            Self::ErrorRates => port.quality.as_ref().is_some_and(|it| it.has_rates()),
            Self::Module => port.quality.as_ref().is_some_and(|it| it.module.is_some()),
        }
    }

    fn trim(self, fabric: &mut Fabric, id: PortId) {
        let port = fabric.port_mut(id);
        match (self, port.quality.as_deref_mut()) {
            (Self::Counters, _) => trim_counters(port),
            (Self::ErrorRates, Some(quality)) => {
                if let Some(raw_ber) = take_rates(quality) {
                    fabric.superseded_bers.insert(id, raw_ber);
                }
            }
            (Self::Module, Some(Quality { module: Some(module), .. })) => {
                *module = Module { serial_number: module.serial_number.take(), ..Module::default() }
            }
            _ => {}
        }
    }
}

fn trim_counters(port: &mut Port) {
    let shows_failure = |it: &Counter| matches!(it.sign, Sign::Damage | Sign::Flap);
    port.counters_before = None;
    if let Some(counters) = &mut port.counters {
        counters.retain(|name, _| Counter::named(name).is_some_and(shows_failure));
    }
}

/// Returns the raw bit error rate.
fn take_rates(quality: &mut Quality) -> Option<f64> {
    (quality.effective_ber, quality.symbol_ber, quality.minutes_since_clear) = (None, None, None);
    (quality.effective_errors, quality.symbol_errors) = (None, None);
    quality.raw_ber.take()
}

/// The fabrics, by their indices, that were taken at one time.
#[derive(Default)]
struct Moment {
    micros: Option<i64>,
    fabrics: Vec<usize>,
}

/// The latest moments at which one aspect of one port was read, the earliest first.
#[derive(Default)]
struct Latest([Moment; KEPT_WHOLE]);

impl Latest {
    /// Returns the fabrics that are superseded now, which may be the new one.
    fn add(&mut self, micros: i64, fabric: usize) -> Vec<usize> {
        if let Some(same) = self.0.iter_mut().find(|it| it.micros == Some(micros)) {
            same.fabrics.push(fabric);
            return Vec::new();
        }
        let mut moment = Moment { micros: Some(micros), fabrics: vec![fabric] };
        if moment.micros > self.0[0].micros {
            std::mem::swap(&mut moment, &mut self.0[0]);
            self.0.sort_by_key(|it| it.micros);
        }
        moment.fabrics
    }
}

#[derive(Default)]
pub struct Trimmer {
    times: BTreeSet<i64>,
    /// How many fabrics `latest` covers.
    indexed: usize,
    latest: FxHashMap<(PortId, Aspect), Latest>,
    last_trimmed: FxHashMap<Guid, Arc<Node>>,
}

impl Trimmer {
    /// To be called whenever `fabrics` has grown. Their order does not change what is trimmed.
    pub fn update(&mut self, fabrics: &mut [Fabric]) {
        self.times.extend(fabrics.last().and_then(|it| it.taken).map(|time| time.micros));
        // Most runs have no history, and need not pay for the index.
        if self.times.len() > KEPT_WHOLE {
            (self.indexed..fabrics.len()).for_each(|index| self.add(fabrics, index));
            self.indexed = fabrics.len();
        }
    }

    fn add(&mut self, fabrics: &mut [Fabric], index: usize) {
        let Some(time) = fabrics[index].taken else { return };
        let mut superseded = Vec::new();
        for (id, port) in fabrics[index].ports() {
            for aspect in Aspect::ALL.into_iter().filter(|it| it.is_in(port)) {
                let older = self.latest.entry((id, aspect)).or_default().add(time.micros, index);
                superseded.extend(older.into_iter().map(|fabric| (fabric, id, aspect)));
            }
        }
        let mut nodes = BTreeSet::new();
        for (fabric, id, aspect) in superseded {
            aspect.trim(&mut fabrics[fabric], id);
            nodes.insert((fabric, id.node));
        }
        for (fabric, guid) in nodes {
            let Some(node) = fabrics[fabric].nodes.shared_mut(&guid) else { continue };
            match self.last_trimmed.get(&guid) {
                Some(same) if same == node => *node = Arc::clone(same),
                _ => drop(self.last_trimmed.insert(guid, Arc::clone(node))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PORT: PortId = PortId { node: Guid(1), port: 1 };

    fn reading(day: u32) -> Fabric {
        let taken = serde_json::from_value(json!(format!("2026-03-{day:02}T06:00:00Z"))).unwrap();
        let module = json!({"serial_number": "S1", "temperature": {"values": [40 + day]}});
        let port = json!({
            "counters": {"SymbolErrorCounter": 7, "PortXmitWait": day},
            "quality": {"raw_ber": day, "effective_errors": day, "module": module},
        });
        let mut fabric = Fabric { taken, ..Fabric::default() };
        *fabric.port_mut(PORT) = serde_json::from_value(port).unwrap();
        fabric
    }

    /// The earliest first.
    fn trimmed(readings: impl IntoIterator<Item = Fabric>) -> Vec<Fabric> {
        let (mut trimmer, mut fabrics) = (Trimmer::default(), Vec::new());
        for fabric in readings {
            fabrics.push(fabric);
            trimmer.update(&mut fabrics);
        }
        fabrics.sort_by_key(|it| it.taken);
        fabrics
    }

    #[test]
    fn older_readings_share_their_nodes_and_keep_their_raw_error_rates() {
        let fabrics = trimmed((1..=9).map(reading));
        assert_eq!(fabrics[7..], [reading(8), reading(9)]);
        for (day, fabric) in (1..).zip(&fabrics[..7]) {
            assert!(std::ptr::eq(&fabric.nodes[&PORT.node], &fabrics[0].nodes[&PORT.node]));
            assert_eq!(fabric.superseded_bers[&PORT], f64::from(day));
        }
    }

    #[test]
    fn the_order_of_readings_does_not_change_what_is_trimmed() {
        let in_order = trimmed([1, 2, 2, 3, 4, 4].map(reading));
        for days in [[4, 4, 3, 2, 2, 1], [2, 4, 1, 3, 4, 2]] {
            assert_eq!(trimmed(days.map(reading)), in_order, "{days:?}");
        }
    }

    #[test]
    fn later_readings_without_modules_leave_an_earlier_one_its_module() {
        let plain = |day| {
            let mut fabric = reading(day);
            fabric.port_mut(PORT).quality = None;
            fabric
        };
        let fabrics = trimmed([reading(1), plain(2), plain(3), plain(4)]);
        assert_eq!(fabrics[0].port(PORT).unwrap().quality, reading(1).port(PORT).unwrap().quality);
    }
}
