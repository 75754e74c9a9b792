//! Each symptom's possible explanations: the catalogue's rows, at the components in their roles.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::concentration::Concentration;
use super::crossing::Crossing;
use crate::diagnose::catalog::cause::{Cause, Scope};
use crate::diagnose::catalog::cost::{ANYWHERE, Cost, FITS};
use crate::diagnose::catalog::kind::{Explains, Nature, Role};
use crate::diagnose::catalog::tag::Tag;
use crate::diagnose::catalog::weights;
use crate::diagnose::symptom::{Endpoint, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::diagnose::world::routes::Router;
use crate::model::incident::Severity;
use crate::wire::adapter::DeviceName;

/// Taking an adapter that is not named for one that is.
const UNNAMED_DEVICE: Cost = 0.3;
/// Taking names of two kinds, such as a PCI address and `mlx5_0`, for one adapter.
const OTHER_NAME: Cost = 0.7;
/// Taking the peer's adapter for one of another rail.
const OTHER_RAIL: Cost = 2.0;
/// Keeps rows of equal cost in their order.
const ROW_STEP: Cost = 0.001;
const MAX_DEVICES: usize = 32;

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

/// A component at which a row may apply.
#[derive(Clone, Copy)]
struct Place<'a> {
    at: Component<'a>,
    fit: Cost,
    penalty: Cost,
}

fn exactly(at: Component<'_>) -> Place<'_> {
    Place { at, fit: FITS, penalty: 0.0 }
}

fn has_scope(component: Component<'_>, scope: Scope) -> bool {
    matches!(
        (component, scope),
        (Component::Link(_), Scope::Link)
            | (Component::Switch(_), Scope::Switch)
            | (Component::Host(_), Scope::Host)
            | (Component::Manager, Scope::Manager)
    )
}

pub struct Offerer<'a> {
    world: &'a World<'a>,
    /// The names by which each host's adapters show symptoms of their own.
    devices: FxHashMap<HostId<'a>, BTreeSet<Option<&'a str>>>,
    /// The links and switches that may show a symptom of their own.
    showing: FxHashSet<Component<'a>>,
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

impl<'a> Offerer<'a> {
    pub fn new(world: &'a World<'a>, symptoms: &[Symptom<'a>]) -> Self {
        let mut it = Self { world, devices: FxHashMap::default(), showing: FxHashSet::default() };
        for symptom in symptoms.iter().filter(|it| it.kind.nature != Nature::Background) {
            match &symptom.site {
                Site::At(endpoint) => {
                    it.devices.entry(endpoint.host).or_default().insert(endpoint.device);
                    it.showing
                        .extend(endpoint.ports.iter().filter_map(|port| world.link_at(*port)));
                    it.showing.extend(it.switch_of(endpoint));
                }
                Site::Among(parts) => it.showing.extend(parts.iter().map(|(part, _)| *part)),
                Site::Between(..) | Site::Unplaced => {}
            }
        }
        it
    }

    fn switch_of(&self, endpoint: &Endpoint<'_>) -> Option<Component<'a>> {
        let port = endpoint.ports.first().filter(|_| endpoint.is_placed)?;
        self.world.node_at(self.world.map.fabric.peer(*port)?)
    }

    /// The adapter of `endpoint` by its own name, and by the others that may be the same adapter's.
    fn adapters(
        &self,
        endpoint: &Endpoint<'a>,
        role: Role,
        component: fn(HostId<'a>, Option<&'a str>) -> Component<'a>,
    ) -> Vec<Place<'a>> {
        let kind = |name: &str| DeviceName::classify(name.as_bytes()).unwrap_or(DeviceName::Rdma);
        let mut places = vec![exactly(component(endpoint.host, endpoint.device))];
        let others = self.devices.get(&endpoint.host).into_iter().flatten().take(MAX_DEVICES);
        for other in others.filter(|other| **other != endpoint.device) {
            let penalty = match endpoint.device.zip(*other) {
                None => UNNAMED_DEVICE,
                Some((own, other)) if kind(own) != kind(other) => OTHER_NAME,
                Some(_) if role == Role::Peer => OTHER_RAIL,
                Some(_) => continue,
            };
            // Of two names for one adapter, the suspect should go by the more telling.
            let penalty = if other.is_none() { 2.0 * penalty } else { penalty };
            places.push(Place { penalty, ..exactly(component(endpoint.host, *other)) });
        }
        places
    }

    fn at_own_place(&self, endpoint: &Endpoint<'a>, scope: Scope) -> Vec<Place<'a>> {
        let unmapped = || self.adapters(endpoint, Role::Reporter, Component::HostLink);
        match scope {
            Scope::Host => vec![exactly(Component::Host(endpoint.host))],
            Scope::Switch if endpoint.is_placed => {
                Vec::from_iter(self.switch_of(endpoint).map(exactly))
            }
            Scope::Switch => unmapped(),
            Scope::Link => {
                let penalty = if endpoint.is_placed {
                    0.0
                } else {
                    OTHER_NAME + (endpoint.ports.len() as f64).ln()
                };
                let links = endpoint.ports.iter().filter_map(|port| self.world.link_at(*port));
                let mut places = if endpoint.is_placed { Vec::new() } else { unmapped() };
                places.extend(links.map(|link| Place { penalty, ..exactly(link) }));
                places
            }
            Scope::Adapter | Scope::Usage | Scope::Manager => {
                self.adapters(endpoint, Role::Reporter, Component::Adapter)
            }
        }
    }

    fn at_end(&self, endpoint: &Endpoint<'a>, role: Role, scope: Scope) -> Vec<Place<'a>> {
        match scope {
            Scope::Host => vec![exactly(Component::Host(endpoint.host))],
            Scope::Link if endpoint.ports.len() != 1 => {
                self.adapters(endpoint, role, Component::HostLink)
            }
            // A peer's setting fails requests from every rail.
            Scope::Usage if role == Role::Peer && endpoint.device.is_some() => {
                let mut places = self.adapters(endpoint, role, Component::Adapter);
                places.push(exactly(Component::Adapter(endpoint.host, None)));
                places
            }
            Scope::Adapter | Scope::Usage => self.adapters(endpoint, role, Component::Adapter),
            Scope::Link | Scope::Switch | Scope::Manager => Vec::new(),
        }
    }

    /// The places of `row` for a symptom between two hosts, and how the failures gather on each.
    fn between(
        &self,
        row: &Explains,
        (own, peer): (&Endpoint<'a>, Option<&Endpoint<'a>>),
        crossing: &Crossing<'a>,
        concentration: &impl Fn(Component<'a>) -> Concentration,
    ) -> Vec<(Place<'a>, Concentration)> {
        let (scope, mut places) = (row.cause.scope, Vec::new());
        for (part, share) in crossing.shares.iter().filter(|(part, _)| has_scope(**part, scope)) {
            places.push((Place { fit: FITS - share.ln(), ..exactly(*part) }, concentration(*part)));
        }
        let own_link = |host| Component::HostLink(host, None);
        if let Some(peer) = peer.filter(|_| row.role != Role::Reporter) {
            let place =
                if scope == Scope::Link { own_link(peer.host) } else { Component::Host(peer.host) };
            places.extend(
                self.at_end(peer, Role::Peer, scope)
                    .into_iter()
                    .map(|it| (it, concentration(place))),
            );
        }
        if row.role != Role::Peer {
            let gathered = match scope {
                _ if peer.is_none() => Concentration::Weak,
                Scope::Link => concentration(own_link(own.host)),
                _ => Concentration::Weak,
            };
            let mut own_places = self.at_end(own, Role::Reporter, scope);
            if peer.is_none()
                && matches!(scope, Scope::Link | Scope::Switch)
                && own.ports.len() == 1
            {
                own_places = self.at_own_place(own, scope);
            }
            places.extend(own_places.into_iter().map(|it| (it, gathered)));
        }
        places
    }

    /// The explanations of the symptom at `index`.
    pub fn offers(
        &self,
        (index, symptom): (usize, &Symptom<'a>),
        router: &mut Router<'_>,
        concentration: impl Fn(Component<'a>) -> Concentration,
    ) -> Vec<Offer<'a>> {
        let pair = symptom.pair();
        let crossing =
            pair.map(|(own, peer)| Crossing::of(self.world, router, own, peer)).unwrap_or_default();
        // Rails that were never joined fail across the spines too.
        let is_setting = symptom.tags.has(Tag::AcrossRails) && !symptom.tags.has(Tag::HasWorked);
        let mut offers = Vec::new();
        for row in rows(symptom) {
            let offer = |place: Place<'a>| Offer {
                symptom: index,
                cause: row.cause,
                at: place.at,
                fit: place.fit,
                prior: row.cost + place.penalty,
                needs: if row.needs_witness { Needs::Witness } else { Needs::Nothing },
                needs_event: row.needs_witness,
                names_part: row.cause.scope != Scope::Usage,
                is_on_known_path: crossing.is_exact,
                is_firm: place.penalty == 0.0,
            };
            match &symptom.site {
                Site::Unplaced if row.needs_witness => {}
                Site::Unplaced => {
                    offers.push(offer(exactly(Component::Unplaced(symptom.kind.title))))
                }
                Site::Among(parts) => {
                    let parts = parts.iter().filter(|(part, _)| has_scope(*part, row.cause.scope));
                    offers.extend(
                        parts.map(|(part, fit)| offer(Place { fit: *fit, ..exactly(*part) })),
                    );
                }
                Site::At(endpoint) => {
                    let is_shown = symptom.reading.is_some() && symptom.severity > Severity::Info;
                    let is_here = row.role != Role::Peer && row.cause.scope != Scope::Manager;
                    let mut places = self.at_own_place(endpoint, row.cause.scope);
                    // A port that is spare, or may be, is only ever itself.
                    places.retain(|place| place.penalty == 0.0 || symptom.tolerance.is_none());
                    offers.extend(places.into_iter().map(offer).map(|it| Offer {
                        names_part: is_shown || it.names_part && is_here,
                        ..it
                    }));
                }
                Site::Between(own, _) => {
                    if let Some(job) = symptom.job().filter(|_| !row.needs_witness) {
                        offers.push(offer(Place { fit: ANYWHERE, ..exactly(Component::Job(job)) }));
                    }
                    let ends = (own, pair.map(|(_, peer)| peer));
                    for (place, gathered) in self.between(&row, ends, &crossing, &concentration) {
                        let is_on_path = place.at.host().is_none();
                        let is_blamed =
                            gathered >= Concentration::Clear && !(is_setting && is_on_path);
                        let needs = match gathered {
                            _ if is_blamed && !row.needs_witness => Needs::Nothing,
                            Concentration::Chance => Needs::TimedWitness,
                            _ => Needs::Witness,
                        };
                        let may_show = match place.at.host() {
                            Some(host) => {
                                self.devices.contains_key(&host)
                                    || self.showing.contains(&Component::Host(host))
                            }
                            None => self.showing.contains(&place.at),
                        };
                        if needs == Needs::Nothing || may_show {
                            let is_firm = gathered == Concentration::Sure
                                && (crossing.is_exact || !is_on_path);
                            offers.push(Offer { needs, is_firm, ..offer(place) });
                        }
                    }
                }
            }
        }
        offers
    }
}
