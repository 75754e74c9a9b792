//! Each symptom's possible explanations: the catalogue's rows, at the components in their roles.

use std::collections::BTreeSet;

use super::crossing::Crossing;
use super::level::{Concentration, Concentrations};
use super::places::{Place, Places, has_scope};
use crate::diagnose::catalog::cause::{Cause, Scope};
use crate::diagnose::catalog::causes::ethernet::PAUSE_STORM;
use crate::diagnose::catalog::cost::{ANYWHERE, Cost, FITS};
use crate::diagnose::catalog::kind::{Explains, Nature, Role};
use crate::diagnose::catalog::tag::Tag;
use crate::diagnose::catalog::weights;
use crate::diagnose::symptom::{Endpoint, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::model::incident::Severity;

/// Keeps rows of equal cost in their order.
const ROW_STEP: Cost = 0.001;

/// The most that each pair pays for a part's small share of its packets; the rest is paid once. A
/// transfer has so many packets that a bad link fails it even so.
const MOST_FOR_SHARE: Cost = 3.0;

/// What an explanation needs before its fault is considered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// A symptom of the fault's own, that may have come just before.
    Witness,
    /// One that is known to have.
    TimedWitness,
}

#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub symptom: usize,
    pub cause: &'static Cause,
    pub at: Component<'a>,
    /// Paid for each symptom.
    pub fit: Cost,
    /// Paid once for all symptoms of this kind that the fault explains.
    pub prior: Cost,
    pub needs: Needs,
    /// Whether a reading that shows only a weak spot is no witness for it.
    pub needs_event: bool,
    /// Whether the component is then a suspect.
    pub names_part: bool,
    /// Whether the tables put the component on the path, and it is not one of several possible.
    pub is_on_known_path: bool,
    /// Whether the symptom surely points at the component.
    pub is_firm: bool,
}

fn rows(symptom: &Symptom<'_>) -> Vec<Explains> {
    let own = symptom.kind.explains;
    let is_open = |nature| matches!(nature, Nature::Traffic | Nature::Local | Nature::Death);
    let first = symptom.records.first().filter(|_| is_open(symptom.kind.nature));
    let witnessed = first.map_or(&[][..], |record| record.stage().witnessed());
    let witnessed = witnessed.iter().filter(|row| !own.iter().any(|it| it.cause == row.cause));
    let mut rows: Vec<Explains> = own.iter().chain(witnessed).copied().collect();
    rows.retain(|row| row.needs_tag.is_none_or(|tag| symptom.tags.has(tag)));
    for (index, row) in rows.iter_mut().enumerate() {
        let weights = weights::on(row.cause, symptom.tags).map(|weight| weight.cost);
        row.cost += weights.sum::<Cost>() + ROW_STEP * index as f64;
    }
    rows.retain(|row| row.cost.is_finite());
    // The likeliest cause of every symptom costs nothing, so that hints cannot pay for a fault.
    let unaided = rows.iter().filter(|row| !row.needs_witness);
    let least = unaided.map(|row| row.cost).fold(0.0, f64::min);
    rows.iter_mut().for_each(|row| row.cost -= least);
    rows
}

/// Whether `at` is the very part that a cause of `scope` lies in. A switch that no topology shows
/// is known only as what a host's link leads to.
fn names_part(scope: Scope, at: Component<'_>) -> bool {
    match scope {
        Scope::Switch | Scope::Load | Scope::Manager => has_scope(at, scope),
        Scope::Link | Scope::Host | Scope::Adapter => true,
        Scope::Usage => false,
    }
}

/// A part that `share` of a failed pair's packets cross.
fn on_path<'a>(
    world: &'a World<'a>,
    at: Component<'a>,
    share: f64,
    gathered: Concentration,
) -> Place<'a> {
    if let Concentration::OneOf(count) = gathered {
        return Place { penalty: (count as f64).ln(), ..Place::exactly(at) };
    }
    // Whichever of a host's rails is bad, it is the same one for every pair.
    let each = if world.host_of(at).is_some() { 0.0 } else { MOST_FOR_SHARE.min(-share.ln()) };
    Place { at, fit: FITS + each, penalty: -share.ln() - each }
}

/// Makes the offers for one symptom.
pub struct Offerer<'s, 'a> {
    pub places: &'s Places<'a>,
    pub index: usize,
    pub symptom: &'s Symptom<'a>,
    /// What its traffic crosses, and where its job's failures gather.
    pub crossing: Crossing<'a>,
    pub concentrations: Option<&'s Concentrations<'a>>,
}

impl<'a> Offerer<'_, 'a> {
    fn offer(&self, row: &Explains, place: Place<'a>) -> Offer<'a> {
        Offer {
            symptom: self.index,
            cause: row.cause,
            at: place.at,
            fit: place.fit,
            prior: row.cost + place.penalty,
            needs: if row.needs_witness { Needs::Witness } else { Needs::Nothing },
            needs_event: row.needs_witness,
            names_part: names_part(row.cause.scope, place.at),
            is_on_known_path: self.crossing.is_exact,
            is_firm: place.penalty == 0.0,
        }
    }

    fn at(&self, row: &Explains, endpoint: &Endpoint<'a>) -> Vec<Offer<'a>> {
        let is_shown = (self.symptom.reading.as_ref())
            .is_some_and(|it| it.names_adapter || self.symptom.severity > Severity::Info);
        let offer = |place| {
            let offer = self.offer(row, place);
            Offer { names_part: is_shown || offer.names_part && row.role != Role::Peer, ..offer }
        };
        self.places.at(self.symptom, endpoint, row.cause.scope).into_iter().map(offer).collect()
    }

    fn concentration(&self, place: Component<'a>) -> Concentration {
        self.concentrations.and_then(|all| all.get(&place)).copied().unwrap_or_default()
    }

    /// The places of `row` for failed traffic, and how the job's failures gather on each.
    fn along(&self, row: &Explains, own: &Endpoint<'a>) -> Vec<(Place<'a>, Concentration)> {
        let (symptom, scope, mut along) = (self.symptom, row.cause.scope, Vec::new());
        let mut add = |places: Vec<Place<'a>>, gathered| {
            along.extend(places.into_iter().map(|it| (it, gathered)))
        };
        let Some((_, peer)) = symptom.pair() else {
            if row.role != Role::Peer && scope != Scope::Load {
                add(self.places.at(symptom, own, scope), Concentration::Weak);
            }
            return along;
        };
        for (part, share) in
            self.crossing.shares.iter().filter(|(part, _)| has_scope(**part, scope))
        {
            let gathered = self.concentration(*part);
            add(vec![on_path(self.places.world, *part, *share, gathered)], gathered);
        }
        // Pauses spread against the traffic, so their origin need not lie on its path.
        if row.cause == &PAUSE_STORM {
            let held = self.crossing.shares.keys().filter_map(|part| self.places.storms.get(part));
            let origins: BTreeSet<_> = held.copied().collect();
            add(origins.into_iter().map(Place::exactly).collect(), Concentration::Weak);
        }
        let link_of = |end: &Endpoint<'a>| self.concentration(Component::HostLink(end.host, None));
        if row.role != Role::Reporter {
            let gathered = match scope {
                Scope::Link => link_of(peer),
                Scope::Switch => link_of(peer).min(Concentration::Weak),
                _ => self.concentration(Component::Host(peer.host)),
            };
            add(self.places.at_end(symptom, peer, Role::Peer, scope), gathered);
            if scope == Scope::Link {
                add(self.places.down_links_of(symptom, peer.host), Concentration::Weak);
            }
        }
        if row.role != Role::Peer {
            // A setting that all hosts share fails all pairs, and so gathers nowhere.
            let gathered = match scope {
                Scope::Link => link_of(own),
                Scope::Usage => Concentration::Weak,
                _ => link_of(own).min(Concentration::Weak),
            };
            add(self.places.at_end(symptom, own, Role::Reporter, scope), gathered);
        }
        along
    }

    fn between(&self, row: &Explains, own: &Endpoint<'a>) -> Vec<Offer<'a>> {
        let (tags, mut offers) = (self.symptom.tags, Vec::new());
        if let Some(job) = self.symptom.job().filter(|_| !row.needs_witness) {
            offers.push(
                self.offer(row, Place { fit: ANYWHERE, ..Place::exactly(Component::Job(job)) }),
            );
        }
        // Rails that were never joined fail across the spines too.
        let is_setting = tags.has(Tag::AcrossRails) && !tags.has(Tag::HasWorked);
        for (place, gathered) in self.along(row, own) {
            let is_on_path = place.at.host().is_none();
            let needs = match gathered {
                Concentration::Chance => Needs::TimedWitness,
                Concentration::Weak => Needs::Witness,
                _ if row.needs_witness || is_setting && is_on_path => Needs::Witness,
                _ => Needs::Nothing,
            };
            if needs == Needs::Nothing || self.places.may_show(place.at) {
                let is_firm =
                    gathered == Concentration::Sure && (self.crossing.is_exact || !is_on_path);
                offers.push(Offer { needs, is_firm, ..self.offer(row, place) });
            }
        }
        offers
    }

    pub fn offers(&self) -> Vec<Offer<'a>> {
        let mut offers = Vec::new();
        for row in &rows(self.symptom) {
            match &self.symptom.site {
                Site::Unplaced if row.needs_witness => {}
                Site::Unplaced => {
                    offers.push(
                        self.offer(
                            row,
                            Place::exactly(Component::Unplaced(self.symptom.kind.title)),
                        ),
                    );
                }
                Site::Among(parts) => {
                    for (part, fit) in
                        parts.iter().filter(|(it, _)| has_scope(*it, row.cause.scope))
                    {
                        offers.push(self.offer(row, Place { fit: *fit, ..Place::exactly(*part) }));
                    }
                }
                Site::At(endpoint) => offers.extend(self.at(row, endpoint)),
                Site::Between(own, _) => offers.extend(self.between(row, own)),
            }
        }
        offers
    }
}
