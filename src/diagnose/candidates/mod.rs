//! The faults that could explain the symptoms: a cause, at a component, on one occasion.

pub mod against;
mod concentration;
mod crossing;
mod level;
pub mod narrow;
mod occasion;
pub mod offer;
mod places;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use self::against::{Objection, Objections};
use self::crossing::Crossing;
use self::level::{Concentration, Concentrations};
use self::occasion::Splitter;
use self::offer::{Offer, Offerer};
use self::places::Places;
use super::catalog::cause::Cause;
use super::catalog::cost::{Cost, FAULT};
use super::catalog::kind::KindId;
use super::catalog::stage::Stage;
use super::episode::{self, Jobs};
use super::symptom::{Observed, Symptom};
use super::world::World;
use super::world::component::{Component, JobId};

pub struct Fault<'a> {
    pub cause: &'static Cause,
    pub at: Component<'a>,
    pub objections: Objections,
    /// By symptom.
    pub offers: Vec<Offer<'a>>,
}

impl<'a> Fault<'a> {
    fn new(world: &'a World<'a>, symptoms: &[Symptom<'a>], mut offers: Vec<Offer<'a>>) -> Self {
        offers.sort_by(|a, b| a.symptom.cmp(&b.symptom).then(a.prior.total_cmp(&b.prior)));
        offers.dedup_by_key(|offer| offer.symptom);
        let objections = against::objections(world, symptoms, &offers);
        Self { cause: offers[0].cause, at: offers[0].at, objections, offers }
    }

    pub fn price(&self) -> Cost {
        FAULT + self.objections.iter().map(|(_, cost)| cost).sum::<Cost>()
    }

    /// What each of its symptoms costs under it. Repeats say no more of the cause than the first,
    /// so the symptoms of a kind share their prior.
    pub fn costs(&self, symptoms: &[Symptom<'_>]) -> Vec<(usize, Cost)> {
        let kind = |offer: &Offer<'_>| symptoms[offer.symptom].kind.id();
        let mut alike: BTreeMap<KindId, f64> = BTreeMap::new();
        self.offers.iter().for_each(|offer| *alike.entry(kind(offer)).or_default() += 1.0);
        self.offers.iter().map(|it| (it.symptom, it.fit + it.prior / alike[&kind(it)])).collect()
    }

    pub fn offer(&self, symptom: usize) -> Option<&Offer<'a>> {
        let index = self.offers.binary_search_by_key(&symptom, |offer| offer.symptom).ok()?;
        Some(&self.offers[index])
    }
}

/// Where each job's failed pairs gather: in the job alone, or in all that failed at that time.
fn concentrations<'a>(
    places: &Places<'a>,
    jobs: &Jobs<'a>,
    symptoms: &[Symptom<'a>],
) -> FxHashMap<(Option<JobId>, Stage), Concentrations<'a>> {
    let mut by_job: BTreeMap<_, Vec<&Symptom<'a>>> = BTreeMap::new();
    let mut timed = Vec::new();
    for symptom in symptoms.iter().filter(|symptom| symptom.pair().is_some()) {
        let stage = symptom.records[0].stage();
        by_job.entry((symptom.job(), stage)).or_default().push(symptom);
        if stage == Stage::Timeout && symptom.period.is_some() {
            timed.push(symptom);
        }
    }
    let mut gathered: FxHashMap<_, _> =
        by_job.iter().map(|(key, it)| (*key, concentration::of(places, jobs, it))).collect();
    let together = Stage::Timeout.delay();
    for wave in episode::split(timed, |symptom| symptom.period, (together, together)) {
        let members: BTreeSet<_> = wave.iter().map(|symptom| symptom.job()).collect();
        if members.len() < 2 {
            continue;
        }
        let mut shared = concentration::of(places, jobs, &wave);
        shared.retain(|_, it| *it > Concentration::Weak);
        for job in members {
            let own = gathered.entry((job, Stage::Timeout)).or_default();
            for (place, level) in &shared {
                own.entry(*place).and_modify(|known| *known = (*known).max(*level));
            }
        }
    }
    gathered
}

/// Every fault that explains a symptom, in an order that depends on content alone.
pub fn all<'a>(world: &'a World<'a>, jobs: &Jobs<'a>, observed: &Observed<'a>) -> Vec<Fault<'a>> {
    let symptoms = &observed.symptoms;
    let places = Places::new(world, symptoms);
    let gathered = concentrations(&places, jobs, symptoms);
    let mut offers = Vec::new();
    for (index, symptom) in symptoms.iter().enumerate() {
        let stage = symptom.records.first().map(|record| record.stage());
        let concentrations = stage.and_then(|stage| gathered.get(&(symptom.job(), stage)));
        let crossing = symptom.pair().map(|(own, peer)| Crossing::of(&places, own, peer));
        let crossing = crossing.unwrap_or_default();
        offers
            .extend(Offerer { places: &places, index, symptom, crossing, concentrations }.offers());
    }
    // Two kinds of failure that no component ties together are two faults, whatever they may share.
    let fault_of = |offer: &Offer<'a>| {
        let kind = matches!(offer.at, Component::Job(_)).then(|| symptoms[offer.symptom].kind.id());
        (offer.at, offer.cause.id, kind)
    };
    offers.sort_by_cached_key(fault_of);

    let splitter = Splitter { symptoms, timeline: &world.timeline };
    let mut faults = Vec::new();
    for alike in offers.chunk_by(|one, next| fault_of(one) == fault_of(next)) {
        for occasion in splitter.split(alike) {
            let mut fault = Fault::new(world, symptoms, occasion);
            let is_probed = |offer: &Offer<'_>| symptoms[offer.symptom].probed().is_some();
            if let Some(cost) =
                observed.answers.get(&fault.at).filter(|_| fault.offers.iter().any(is_probed))
            {
                // Answers speak against its losing packets now, and not against its other faults.
                let others: Vec<_> =
                    fault.offers.iter().filter(|it| !is_probed(it)).copied().collect();
                if !others.is_empty() {
                    faults.push(Fault::new(world, symptoms, others));
                }
                fault.objections.push((Objection::Answers, *cost));
            }
            faults.push(fault);
        }
    }
    faults
}
