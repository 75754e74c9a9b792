//! A scan's lost requests as symptoms, and its answered ones as what speaks against a part.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::catalog::cost::{Cost, FITS};
use crate::diagnose::catalog::measured::link;
use crate::diagnose::symptom::{Observed, Probed, Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::model::fabric::{Fabric, PortId, Probes};
use crate::model::incident::Severity;

/// A request that is lost for no reason: once in about 8,000.
const STRAY_LOSS: Cost = 9.0;

#[derive(Clone, Copy, Default)]
struct Requests {
    answered: f64,
    lost: f64,
}

impl Requests {
    fn loss_rate(self) -> f64 {
        self.lost / (self.answered + self.lost)
    }
}

/// Each part is assumed to be the lossy one, with the loss rate of all requests through it. The
/// log-likelihood of its losses is then their cost, and that of its answers adds to its price.
pub fn observe<'a>(world: &'a World<'a>, view: &Fabric, observed: &mut Observed<'a>) {
    let has_losses = view.is_whole && view.probes.iter().any(|probes| probes.lost > 0);
    let Some(origin) = view.origin.filter(|_| has_losses) else { return };
    let entries = |probes: &Probes| -> Vec<PortId> {
        let hops = world.map.fabric.follow(origin.node, &probes.path);
        let is_whole = hops.len() == probes.path.exits().len();
        hops.into_iter().filter(|_| is_whole).map(|(_, entry)| entry).collect()
    };
    let parts_on = |probes: &Probes| -> BTreeSet<Component<'a>> {
        let parts =
            entries(probes).into_iter().flat_map(|it| [world.node_at(it), world.link_at(it)]);
        parts.flatten().collect()
    };
    let mut totals: BTreeMap<Component<'a>, Requests> = BTreeMap::new();
    for probes in &view.probes {
        for part in parts_on(probes) {
            let total = totals.entry(part).or_default();
            total.answered += f64::from(probes.answered);
            total.lost += f64::from(probes.lost);
        }
    }
    for (part, total) in totals.iter().filter(|(_, it)| it.answered > 0.0 && it.lost > 0.0) {
        *observed.answers.entry(*part).or_default() -=
            total.answered * (1.0 - total.loss_rate()).ln();
    }
    for probes in view.probes.iter().filter(|probes| probes.lost > 0) {
        let Probes { path, answered, lost } = probes.clone();
        let cost = |part| FITS - f64::from(lost) * totals[&part].loss_rate().ln();
        let parts: Vec<_> = parts_on(probes).into_iter().map(|part| (part, cost(part))).collect();
        if parts.is_empty() {
            continue;
        }
        let reading = Reading {
            count: 1,
            probed: Some(Probed { path, answered, lost }),
            ..Reading::default()
        };
        observed.symptoms.push(Symptom {
            tolerance: Some(STRAY_LOSS * f64::from(lost)),
            signs: lost.into(),
            entered: entries(probes),
            ..Symptom::measured(link::LOST_PROBES, Site::Among(parts), Severity::Info, reading)
        });
    }
}
