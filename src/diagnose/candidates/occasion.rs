//! Splitting the explanations by one cause at one component into the times that it failed.

use super::offer::{Needs, Offer};
use crate::diagnose::catalog::cause::Scope;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::episode::EPISODE_GAP;
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::world::timeline::{Period, SKEW, STALE, Scale, Timeline};
use crate::model::time::MINUTE;

/// The longest that a program waits before it reports a fault.
const REACH: i64 = 10 * MINUTE;
/// What shows itself this long after the last failed request did not make it fail.
const TOO_LATE: i64 = MINUTE;
/// How many earlier occasions, and witnesses of each, a symptom is held against.
const MAX_LOOKS_BACK: usize = 64;

#[derive(Default)]
pub struct Occasion<'a> {
    pub offers: Vec<Offer<'a>>,
    /// One for each scale.
    periods: Vec<Period<'a>>,
    /// Those of its symptoms that show the fault itself.
    witnesses: Vec<usize>,
}

pub struct Splitter<'s, 'a> {
    pub symptoms: &'s [Symptom<'a>],
    pub timeline: &'s Timeline,
}

/// A manager sweeps now and then, and a service retries, so their records of one fault are sparse.
fn gap(symptom: &Symptom<'_>) -> i64 {
    match symptom.site {
        Site::Among(_) | Site::Unplaced => EPISODE_GAP,
        Site::At(_) | Site::Between(..) => REACH,
    }
}

fn is_witness(symptom: &Symptom<'_>) -> bool {
    !matches!(symptom.kind.nature, Nature::Traffic | Nature::Background)
}

impl<'a> Splitter<'_, 'a> {
    /// Whether `later` came within `delay` of `period`, or a reading can still speak for its time.
    fn is_near(
        &self,
        period: Option<Period<'_>>,
        other: &Symptom<'_>,
        delay: (i64, i64),
    ) -> Option<bool> {
        match other.reading.as_ref().and_then(|reading| reading.taken) {
            Some(taken)
                if self.timeline.follows(Some(taken), period, (i64::MIN, STALE)) == Some(false) =>
            {
                Some(false)
            }
            _ => self.timeline.follows(period, other.period, delay),
        }
    }

    /// Whether `symptom` is of `occasion`. `None` if that is possible and not known.
    fn belongs(&self, occasion: &Occasion<'a>, symptom: &Symptom<'a>) -> Option<bool> {
        let is_late_witness = occasion.witnesses.is_empty() && is_witness(symptom);
        let is_of_job = || {
            occasion
                .offers
                .iter()
                .any(|it| self.symptoms[it.symptom].kind.nature == Nature::Traffic)
        };
        let most = if is_late_witness && is_of_job() { TOO_LATE } else { gap(symptom) };
        let own_scale = symptom.period.map(|period| period.scale);
        let comparable = occasion.periods.iter().find(|it| Some(it.scale) == own_scale);
        let period = comparable.or(occasion.periods.first()).copied();
        self.is_near(period, symptom, (-gap(symptom), most))
    }

    /// Whether a witness of `occasion` came just before the symptom of `offer`.
    fn is_witnessed(&self, occasion: &Occasion<'a>, offer: &Offer<'a>) -> Option<bool> {
        let symptom = &self.symptoms[offer.symptom];
        let mut is_witnessed = Some(false);
        for witness in occasion.witnesses.iter().rev().take(MAX_LOOKS_BACK) {
            let witness = &self.symptoms[*witness];
            let is_strong = witness.kind.nature.stops_traffic()
                || offer.cause.scope == Scope::Usage
                || symptom.kind.nature != Nature::Traffic
                    && !(offer.needs_event && witness.reading.is_some());
            match self.is_near(symptom.period, witness, (-REACH, SKEW)) {
                Some(true) if is_strong => return Some(true),
                None if is_strong => is_witnessed = None,
                _ => {}
            }
        }
        is_witnessed
    }

    /// The latest of `occasions` that `fits` for sure or, if `may_guess`, possibly.
    fn best(
        occasions: &[Occasion<'a>],
        may_guess: bool,
        fits: impl Fn(&Occasion<'a>) -> Option<bool>,
    ) -> Option<usize> {
        let mut possible = None;
        for (index, occasion) in occasions.iter().enumerate().rev() {
            match fits(occasion) {
                Some(true) => return Some(index),
                None if may_guess => possible = possible.or(Some(index)),
                _ => {}
            }
        }
        possible
    }

    pub fn split(&self, offers: Vec<Offer<'a>>) -> Vec<Occasion<'a>> {
        let (mut opening, joining): (Vec<_>, Vec<_>) =
            offers.into_iter().partition(|it| it.needs == Needs::Nothing);
        // What has no time of day comes last, and so joins the latest.
        opening.sort_by_key(|offer| {
            let period = self.symptoms[offer.symptom].period;
            (
                period.is_none_or(|it| matches!(it.scale, Scale::Uptime(_))),
                period.is_none(),
                period.map(|it| it.first),
            )
        });
        let mut occasions: Vec<Occasion<'a>> = Vec::new();
        for offer in opening {
            let symptom = &self.symptoms[offer.symptom];
            let start = occasions.len().saturating_sub(MAX_LOOKS_BACK);
            let known = Self::best(&occasions[start..], true, |it| self.belongs(it, symptom));
            let index = known.map_or(occasions.len(), |index| start + index);
            occasions.resize_with(occasions.len().max(index + 1), Occasion::default);
            let occasion = &mut occasions[index];
            occasion.offers.push(offer);
            if is_witness(symptom) {
                occasion.witnesses.push(offer.symptom);
            }
            if let Some(period) = symptom.period {
                match occasion.periods.iter_mut().find(|it| it.scale == period.scale) {
                    Some(known) => known.extend(period),
                    None => occasion.periods.push(period),
                }
            }
        }
        for offer in joining {
            let may_guess = offer.needs == Needs::Witness;
            if let Some(index) =
                Self::best(&occasions, may_guess, |it| self.is_witnessed(it, &offer))
            {
                occasions[index].offers.push(offer);
            }
        }
        occasions
    }
}
