//! The components at which a cause may lie, seen from a symptom's adapters.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnose::catalog::cause::Scope;
use crate::diagnose::catalog::cost::{Cost, FITS};
use crate::diagnose::catalog::kind::{Nature, Role};
use crate::diagnose::catalog::tag::Tag;
use crate::diagnose::symptom::{Endpoint, Site, Symptom, Testimony};
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId, JobId};
use crate::wire::adapter::DeviceName;

/// Taking an adapter that is not named for one that is.
const UNNAMED_DEVICE: Cost = 0.3;
/// Taking names of two kinds, such as a PCI address and `mlx5_0`, for one adapter.
const OTHER_NAME: Cost = 0.7;
/// Taking the peer's adapter for one of another rail.
const OTHER_RAIL: Cost = 2.0;
/// Hosts are set up alike, so a setting is seldom wrong on one alone.
const ODD_SETTING: Cost = 0.5;
/// Taking a host whose port went down for the owner of an address that nothing resolves.
const UNRESOLVED_PEER: Cost = 2.0;
/// With more such ports in a job, none is a likely owner.
const MAX_DOWN_PORTS: usize = 2;
const MAX_DEVICES: usize = 32;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub at: Component<'a>,
    /// Paid for each symptom.
    pub fit: Cost,
    /// Paid once, for its perhaps being another adapter.
    pub penalty: Cost,
}

impl<'a> Place<'a> {
    pub fn exactly(at: Component<'a>) -> Self {
        Self { at, fit: FITS, penalty: 0.0 }
    }
}

fn is_unresolved(host: HostId<'_>) -> bool {
    matches!(host, HostId::Address(_) | HostId::Lid(_))
}

pub fn has_scope(component: Component<'_>, scope: Scope) -> bool {
    matches!(
        (component, scope),
        (Component::Link(_), Scope::Link | Scope::Load)
            | (Component::LoggedLink(_) | Component::Port(_), Scope::Link)
            | (Component::Switch(_), Scope::Switch)
            | (Component::Host(_), Scope::Host)
            | (Component::Manager, Scope::Manager)
    )
}

/// What an adapter's own symptoms say of it.
#[derive(Clone, Copy)]
struct Shown {
    is_ethernet: bool,
    may_be_spare: bool,
}

type Maker<'a> = fn(HostId<'a>, Option<&'a str>) -> Component<'a>;

pub struct Places<'a> {
    pub world: &'a World<'a>,
    /// The names by which each host's adapters show symptoms of their own.
    devices: FxHashMap<HostId<'a>, BTreeMap<Option<&'a str>, Shown>>,
    /// The parts of the topology that may show a symptom of their own.
    showing: FxHashSet<Component<'a>>,
    /// The links that a job's own log shows going down, with their hosts.
    down_links: FxHashMap<JobId, BTreeSet<(HostId<'a>, Component<'a>)>>,
    /// Each host with those that it failed to reach, and so is not.
    lost_peers: FxHashSet<[HostId<'a>; 2]>,
    /// For each link that a pause storm holds up, where that comes from.
    pub storms: FxHashMap<Component<'a>, Component<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(world: &'a World<'a>, symptoms: &[Symptom<'a>]) -> Self {
        let mut it = Self {
            world,
            devices: FxHashMap::default(),
            showing: FxHashSet::default(),
            down_links: FxHashMap::default(),
            lost_peers: FxHashSet::default(),
            storms: FxHashMap::default(),
        };
        for symptom in symptoms.iter().filter(|it| it.kind.nature != Nature::Background) {
            match &symptom.site {
                Site::At(endpoint) => {
                    let shown = Shown {
                        is_ethernet: symptom.tags.has(Tag::Ethernet),
                        may_be_spare: symptom.testimony == Testimony::IfNamed,
                    };
                    let known = it
                        .devices
                        .entry(endpoint.host)
                        .or_default()
                        .entry(endpoint.device)
                        .or_insert(shown);
                    known.is_ethernet |= shown.is_ethernet;
                    known.may_be_spare &= shown.may_be_spare;
                    it.showing
                        .extend(endpoint.ports.iter().filter_map(|port| world.link_at(*port)));
                    it.showing.extend(it.switch_of(endpoint));
                    it.note_down_link(symptom, endpoint);
                }
                Site::Among(parts) => {
                    let held = symptom.reading.iter().flat_map(|reading| &reading.held_links);
                    it.showing.extend(parts.iter().map(|(part, _)| part).chain(held.clone()));
                    it.storms.extend(held.filter_map(|link| Some((*link, parts.first()?.0))));
                }
                Site::Between(..) | Site::Unplaced => {}
            }
        }
        for (own, peer) in symptoms.iter().filter_map(Symptom::pair) {
            if is_unresolved(peer.host) {
                it.lost_peers.insert([own.host, peer.host]);
            }
        }
        it
    }

    fn note_down_link(&mut self, symptom: &Symptom<'a>, endpoint: &Endpoint<'a>) {
        let is_down = symptom.kind.nature == Nature::Down && symptom.tolerance.is_none();
        if let Some(job) = symptom.job().filter(|_| is_down) {
            let link = endpoint.placed_port().and_then(|port| self.world.link_at(port));
            let link = link.unwrap_or(Component::HostLink(endpoint.host, endpoint.device));
            self.down_links.entry(job).or_default().insert((endpoint.host, link));
        }
    }

    /// The links that went down in the job of `symptom`, and may be those of its unresolved `peer`.
    pub fn down_links_of(&self, symptom: &Symptom<'_>, peer: HostId<'a>) -> Vec<Place<'a>> {
        let links = symptom.job().and_then(|job| self.down_links.get(&job));
        let links = links.filter(|it| it.len() <= MAX_DOWN_PORTS && is_unresolved(peer));
        let may_be_peer = |(host, _): &&(_, _)| !self.lost_peers.contains(&[*host, peer]);
        let place =
            |(_, link): &(_, _)| Place { penalty: UNRESOLVED_PEER, ..Place::exactly(*link) };
        links.into_iter().flatten().filter(may_be_peer).map(place).collect()
    }

    /// Whether `component` may have a symptom of its own.
    pub fn may_show(&self, component: Component<'a>) -> bool {
        match component.host() {
            Some(host) => {
                self.devices.contains_key(&host) || self.showing.contains(&Component::Host(host))
            }
            None => self.showing.contains(&component),
        }
    }

    fn switch_of(&self, endpoint: &Endpoint<'_>) -> Option<Component<'a>> {
        self.world.node_at(self.world.map.fabric.peer(endpoint.placed_port()?)?)
    }

    /// The adapter of `endpoint` by its own name, and by the others that may be the same adapter's.
    fn adapters(
        &self,
        symptom: &Symptom<'_>,
        endpoint: &Endpoint<'a>,
        role: Role,
        make: Maker<'a>,
    ) -> Vec<Place<'a>> {
        let kind = |name: &str| DeviceName::classify(name.as_bytes()).unwrap_or(DeviceName::Rdma);
        let is_of_whole_host = symptom.reading.is_some() && endpoint.device.is_none();
        let mut places = vec![Place::exactly(make(endpoint.host, endpoint.device))];
        for (other, shown) in
            self.devices.get(&endpoint.host).into_iter().flatten().take(MAX_DEVICES)
        {
            let penalty = match (endpoint.device, *other) {
                _ if *other == endpoint.device => continue,
                _ if shown.is_ethernet && symptom.tags.has(Tag::InfiniBand) => continue,
                _ if shown.may_be_spare && !is_of_whole_host => continue,
                (None, _) => UNNAMED_DEVICE,
                // The suspect should go by the more telling name.
                (_, None) => 2.0 * UNNAMED_DEVICE,
                (Some(own), Some(other)) if kind(own) != kind(other) => OTHER_NAME,
                _ if role == Role::Peer => OTHER_RAIL,
                _ => continue,
            };
            places.push(Place { penalty, ..Place::exactly(make(endpoint.host, *other)) });
        }
        places
    }

    /// For a symptom of `endpoint` alone.
    pub fn at(
        &self,
        symptom: &Symptom<'_>,
        endpoint: &Endpoint<'a>,
        scope: Scope,
    ) -> Vec<Place<'a>> {
        let adapters = |make| self.adapters(symptom, endpoint, Role::Reporter, make);
        let links =
            endpoint.ports.iter().filter_map(|port| self.world.link_at(*port)).map(Place::exactly);
        let mut places = match scope {
            Scope::Host => vec![Place::exactly(Component::Host(endpoint.host))],
            Scope::Switch if endpoint.is_placed => {
                Vec::from_iter(self.switch_of(endpoint).map(Place::exactly))
            }
            Scope::Switch => adapters(Component::HostLink),
            Scope::Link if endpoint.is_placed => links.collect(),
            Scope::Link => {
                let penalty = OTHER_NAME + (endpoint.ports.len() as f64).ln();
                let guessed = links.map(|link| Place { penalty, ..link });
                adapters(Component::HostLink).into_iter().chain(guessed).collect()
            }
            Scope::Adapter | Scope::Usage | Scope::Load | Scope::Manager => {
                adapters(Component::Adapter)
            }
        };
        // A port that may be unused is only ever itself.
        places.retain(|place| place.penalty == 0.0 || symptom.tolerance.is_none());
        places
    }

    /// For one end of failed traffic. The parts that the topology shows are on its path instead.
    pub fn at_end(
        &self,
        symptom: &Symptom<'_>,
        endpoint: &Endpoint<'a>,
        role: Role,
        scope: Scope,
    ) -> Vec<Place<'a>> {
        let adapters = |make| self.adapters(symptom, endpoint, role, make);
        match scope {
            Scope::Host => vec![Place::exactly(Component::Host(endpoint.host))],
            Scope::Switch => adapters(Component::HostLink),
            Scope::Link if endpoint.ports.len() != 1 => adapters(Component::HostLink),
            // A peer's setting fails requests from every rail.
            Scope::Usage if role == Role::Peer => {
                let mut places = adapters(Component::Adapter);
                places.push(Place::exactly(Component::Adapter(endpoint.host, None)));
                places.iter_mut().for_each(|place| place.penalty += ODD_SETTING);
                places
            }
            Scope::Adapter | Scope::Usage => adapters(Component::Adapter),
            Scope::Link | Scope::Load | Scope::Manager => Vec::new(),
        }
    }
}
