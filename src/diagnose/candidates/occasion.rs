//! Splitting the explanations by one cause at one component into the times that it failed.

use super::offer::{Needs, Offer};
use crate::diagnose::catalog::cause::Scope;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::catalog::weights::UNTIMED_EVENT;
use crate::diagnose::episode::EPISODE_GAP;
use crate::diagnose::symptom::{Site, Symptom, Testimony};
use crate::diagnose::world::timeline::{Period, STALE, Scale, Timeline};
use crate::model::time::MINUTE;

/// The longest that a program waits before it reports a fault.
const REACH: i64 = 10 * MINUTE;
/// A fault may be logged this long after what it caused: clocks differ, and sweeps take time.
const LAG: i64 = MINUTE;
/// How many earlier occasions, and witnesses of each, a symptom is held against.
const MAX_LOOKS_BACK: usize = 64;

#[derive(Default)]
struct Occasion<'a> {
    offers: Vec<Offer<'a>>,
    /// One for each scale.
    periods: Vec<Period<'a>>,
    /// Those of its symptoms that show the fault itself.
    witnesses: Vec<usize>,
    is_lasting: bool,
}

pub struct Splitter<'s, 'a> {
    pub symptoms: &'s [Symptom<'a>],
    pub timeline: &'s Timeline,
}

/// Whether it goes on, so that its records may be sparse: a manager sweeps now and then, and a
/// service retries.
fn is_lasting(symptom: &Symptom<'_>) -> bool {
    let is_event =
        matches!(symptom.kind.nature, Nature::Changed | Nature::Left | Nature::Background);
    match symptom.site {
        Site::At(_) => false,
        Site::Among(_) => !is_event,
        Site::Between(..) | Site::Unplaced => true,
    }
}

/// Whether `witness` can be why `symptom` happened, if the time fits.
fn can_cause(witness: &Symptom<'_>, offer: &Offer<'_>, symptom: &Symptom<'_>) -> bool {
    let is_weak_spot = witness.reading.is_some() && offer.needs_event;
    witness.kind.nature.stops_traffic()
        || offer.cause.scope == Scope::Usage
        || symptom.kind.nature != Nature::Traffic && !is_weak_spot
}

/// The latest of `occasions` that `fits` for sure or else possibly, and whether that is sure.
fn best<'a>(
    occasions: &[Occasion<'a>],
    fits: impl Fn(&Occasion<'a>) -> Option<bool>,
) -> Option<(usize, bool)> {
    let mut possible = None;
    for (index, occasion) in occasions.iter().enumerate().rev() {
        match fits(occasion) {
            Some(true) => return Some((index, true)),
            None => possible = possible.or(Some((index, false))),
            Some(false) => {}
        }
    }
    possible
}

impl<'a> Splitter<'_, 'a> {
    /// Whether `other` came within `delay` of `period`. `None` if that is possible and not known.
    fn is_near(
        &self,
        period: Option<Period<'_>>,
        other: &Symptom<'_>,
        delay: (i64, i64),
    ) -> Option<bool> {
        let taken = other.reading.as_ref().and_then(|reading| reading.taken);
        if taken.is_some() && self.timeline.follows(taken, period, (i64::MIN, STALE)) == Some(false)
        {
            return Some(false);
        }
        self.timeline.follows(period, other.period, delay)
    }

    fn belongs(&self, occasion: &Occasion<'a>, symptom: &Symptom<'a>) -> Option<bool> {
        let own_scale = symptom.period.map(|period| period.scale);
        let comparable = occasion.periods.iter().find(|it| Some(it.scale) == own_scale);
        let period = comparable.or(occasion.periods.first()).copied();
        let gap = if occasion.is_lasting && is_lasting(symptom) { EPISODE_GAP } else { REACH };
        self.is_near(period, symptom, (-gap, gap))
    }

    /// Whether `witness` came just before `symptom`.
    fn precedes(&self, witness: &Symptom<'a>, symptom: &Symptom<'a>) -> Option<bool> {
        // A link that loses or damages packets goes on doing so.
        let goes_on = matches!(
            witness.kind.nature,
            Nature::Loss | Nature::Blocked | Nature::Damage | Nature::Flapping
        );
        let delay = if goes_on { (-EPISODE_GAP, EPISODE_GAP) } else { (-REACH, LAG) };
        match self.is_near(symptom.period, witness, delay) {
            None if witness.period.is_none() && witness.job() == symptom.job() => Some(true),
            None if witness.testimony == Testimony::IfTimed => Some(false),
            answer => answer,
        }
    }

    fn is_witnessed(&self, occasion: &Occasion<'a>, offer: &Offer<'a>) -> Option<bool> {
        let symptom = &self.symptoms[offer.symptom];
        let latest =
            occasion.witnesses.iter().rev().take(MAX_LOOKS_BACK).map(|it| &self.symptoms[*it]);
        let mut is_witnessed = Some(false);
        for witness in latest.filter(|witness| can_cause(witness, offer, symptom)) {
            match self.precedes(witness, symptom) {
                Some(true) => return Some(true),
                None => is_witnessed = None,
                Some(false) => {}
            }
        }
        is_witnessed
    }

    /// Runs of `offers` that are close in time. What has no time of day joins the latest.
    fn runs(&self, mut offers: Vec<Offer<'a>>) -> Vec<Occasion<'a>> {
        offers.sort_by_key(|offer| {
            let period = self.symptoms[offer.symptom].period;
            let is_uptime = period.is_some_and(|it| matches!(it.scale, Scale::Uptime(_)));
            (period.is_none(), is_uptime, period.map(|it| it.first))
        });
        let mut occasions: Vec<Occasion<'a>> = Vec::new();
        for offer in offers {
            let symptom = &self.symptoms[offer.symptom];
            let start = occasions.len().saturating_sub(MAX_LOOKS_BACK);
            let known = best(&occasions[start..], |it| self.belongs(it, symptom));
            let index = known.map_or(occasions.len(), |(index, _)| start + index);
            occasions.resize_with(occasions.len().max(index + 1), Occasion::default);
            let occasion = &mut occasions[index];
            occasion.offers.push(offer);
            occasion.is_lasting |= is_lasting(symptom);
            if !matches!(symptom.kind.nature, Nature::Traffic | Nature::Background) {
                occasion.witnesses.push(offer.symptom);
            }
            if let Some(period) = symptom.period {
                match occasion.periods.iter_mut().find(|it| it.scale == period.scale) {
                    Some(known) => known.extend(period),
                    None => occasion.periods.push(period),
                }
            }
        }
        occasions
    }

    /// The offers of each occasion on which the fault showed itself, and of each on which only
    /// failed traffic points at it. Traffic may be in one of each, and the solver decides.
    pub fn split(&self, offers: &[Offer<'a>]) -> Vec<Vec<Offer<'a>>> {
        let nature = |offer: &Offer<'_>| self.symptoms[offer.symptom].kind.nature;
        let opening = || offers.iter().copied().filter(|offer| offer.needs == Needs::Nothing);
        let mut shown = self.runs(opening().filter(|it| nature(it) != Nature::Traffic).collect());
        for offer in
            offers.iter().filter(|it| it.needs != Needs::Nothing || nature(it) == Nature::Traffic)
        {
            let Some((index, is_sure)) = best(&shown, |it| self.is_witnessed(it, offer)) else {
                continue;
            };
            if is_sure || offer.needs != Needs::TimedWitness {
                let is_read =
                    shown[index].witnesses.iter().any(|it| self.symptoms[*it].reading.is_some());
                let penalty = if is_sure || is_read { 0.0 } else { UNTIMED_EVENT };
                shown[index].offers.push(Offer { prior: offer.prior + penalty, ..*offer });
            }
        }
        let felt = self.runs(opening().filter(|it| nature(it) >= Nature::Traffic).collect());
        let has_traffic = |occasion: &Occasion<'_>| {
            occasion.offers.iter().any(|it| nature(it) == Nature::Traffic)
        };
        // Many small counts make no fault.
        let shown = shown.into_iter().filter(|occasion| !occasion.witnesses.is_empty());
        shown.chain(felt.into_iter().filter(has_traffic)).map(|occasion| occasion.offers).collect()
    }
}
