//! The rate that a link should have, going by the fabric's other links.

use rustc_hash::FxHashMap;

use crate::diagnose::alike::stem;
use crate::diagnose::world::map::Map;
use crate::model::fabric::{Link, PortId};
use crate::wire::id::Guid;
use crate::wire::rate::{Rate, Speed};

/// A link is unlike its kind if there are this many, and only one, or one in ten, differs.
const LEAST_ALIKE: usize = 8;
const ODD_ONE_IN: usize = 10;
/// The device in a switch that sums for SHARP.
const AGGREGATION_NODE: u16 = 0xcf09;
/// The adapters of which every card runs at QDR or more, by `pci.ids`: ConnectX for QDR,
/// ConnectX-3 to -8, Connect-IB, BlueField, and QLogic's 7322.
const QDR_OR_MORE: [u16; 15] = [
    0x673c, 0x6746, 0x1003, 0x1007, 0x1011, 0x1013, 0x1017, 0x1019, 0x101b, 0x1021, 0x1023, 0xa2d2,
    0xa2d6, 0xa2dc, 0x7322,
];

/// What makes links alike.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Models([Option<u16>; 2]),
    /// With the models unknown: adapters of one maker's range of GUIDs, in hosts that are named
    /// alike but for their numbers, and have the same name there.
    Twins {
        range: u32,
        host: String,
        device: Option<String>,
    },
    HostsOf(Guid),
}

pub struct UsualRates {
    by_likeness: FxHashMap<Likeness, Rate>,
    /// The speed of the fastest link of each node, and of each model.
    of_node: FxHashMap<Guid, Speed>,
    of_model: FxHashMap<u16, Speed>,
}

fn model(map: &Map<'_>, node: Guid) -> Option<u16> {
    map.fabric.nodes[&node].device_id.filter(|id| *id != 0)
}

fn models(map: &Map<'_>, link: Link) -> [Option<u16>; 2] {
    map.oriented(link).map(|end| model(map, end.node))
}

/// Whether it leads to a switch's own aggregation node, and so has no cable.
pub fn is_internal(map: &Map<'_>, link: Link) -> bool {
    link.ends().into_iter().any(|end| {
        let description = map.fabric.nodes[&end.node].description.as_deref().unwrap_or_default();
        model(map, end.node) == Some(AGGREGATION_NODE) || description.ends_with("Aggregation Node")
    })
}

fn twins(map: &Map<'_>, link: Link) -> Option<Likeness> {
    let adapter = map.oriented(link)[1].node;
    let (host, device) = map.host(adapter)?;
    let host = stem(host);
    Some(Likeness::Twins { range: (adapter.0 >> 32) as u32, host, device: device.map(Into::into) })
}

fn hosts_of_switch(map: &Map<'_>, link: Link) -> Option<Likeness> {
    let [near, far] = map.oriented(link);
    (!map.fabric.is_switch(far.node)).then_some(Likeness::HostsOf(near.node))
}

/// The rate that nearly all of `rates` are.
fn usual(mut rates: Vec<Rate>) -> Option<Rate> {
    rates.sort_by_key(|rate| rate.megabits());
    let median = *rates.get(rates.len() / 2)?;
    let odd = rates.iter().filter(|rate| **rate != median).count();
    (rates.len() >= LEAST_ALIKE && odd <= (rates.len() / ODD_ONE_IN).max(1)).then_some(median)
}

impl UsualRates {
    pub fn of(map: &Map<'_>) -> Self {
        let mut rates: FxHashMap<Likeness, Vec<Rate>> = FxHashMap::default();
        let (mut of_node, mut of_model) = (FxHashMap::default(), FxHashMap::default());
        let raise = |speed: &mut Speed, rate: Rate| *speed = rate.speed.max(*speed);
        let has_unknown_model =
            map.fabric.nodes.iter().any(|(guid, _)| model(map, *guid).is_none());
        for link in map.fabric.links().filter(|link| !is_internal(map, *link)) {
            let Some(rate) = map.fabric.rate(link) else { continue };
            let mut add = |likeness| rates.entry(likeness).or_default().push(rate);
            add(Likeness::Models(models(map, link)));
            if has_unknown_model {
                twins(map, link).into_iter().chain(hosts_of_switch(map, link)).for_each(add);
            }
            for end in link.ends() {
                raise(of_node.entry(end.node).or_insert(rate.speed), rate);
                if let Some(model) = model(map, end.node) {
                    raise(of_model.entry(model).or_insert(rate.speed), rate);
                }
            }
        }
        let by_likeness = rates.into_iter().filter_map(|(it, rates)| Some((it, usual(rates)?)));
        Self { by_likeness: by_likeness.collect(), of_node, of_model }
    }

    /// The higher rate of the links between the same models, if that says what this one can do.
    pub fn of_like_models(&self, map: &Map<'_>, link: Link, rate: Rate) -> Option<Rate> {
        let models = models(map, link);
        let like = *self.by_likeness.get(&Likeness::Models(models))?;
        // An adapter of an unknown model may be older, and so slower, but hardly narrower.
        let is_telling = !models.contains(&None) || rate.lanes == 1 && like.lanes > 1;
        (is_telling && like.megabits() > rate.megabits()).then_some(like)
    }

    /// The higher rate of the adapters that seem to be like this one, whose model is unknown.
    fn of_like_adapters(&self, map: &Map<'_>, link: Link, rate: Rate) -> Option<Rate> {
        if models(map, link)[1].is_some() {
            return None;
        }
        let usual = |likeness| self.by_likeness.get(&likeness).copied();
        // A link that fails to train falls back to SDR, which few adapters stop at.
        let is_fallback = |like: &Rate| rate.speed == Speed::Sdr && like.speed >= Speed::Qdr;
        let of_switch = hosts_of_switch(map, link).and_then(usual).filter(is_fallback);
        let of_twins =
            twins(map, link).and_then(usual).filter(|_| self.is_below_switch(map, link, rate));
        of_twins.or(of_switch).filter(|it| it.megabits() > rate.megabits())
    }

    /// Whether the link's switch runs others faster, so that it is not what holds this one back.
    fn is_below_switch(&self, map: &Map<'_>, link: Link, rate: Rate) -> bool {
        self.of_node.get(&map.oriented(link)[0].node).is_some_and(|it| *it > rate.speed)
    }

    /// Whether the node at `end` surely runs at QDR or more. `speed` is that of its link.
    fn is_fast(&self, map: &Map<'_>, end: PortId, far: PortId, speed: Speed) -> bool {
        let shows = |node, least| self.of_node.get(&node).is_some_and(|it| *it >= least);
        match model(map, end.node) {
            _ if shows(end.node, Speed::Qdr) => true,
            _ if map.fabric.is_switch(end.node) => false,
            Some(model) => {
                QDR_OR_MORE.contains(&model)
                    || self.of_model.get(&model).is_some_and(|it| *it >= Speed::Qdr)
            }
            // Adapters that stop at SDR were gone long before such switches came.
            None => speed == Speed::Sdr && shows(far.node, Speed::Edr),
        }
    }

    /// Why `link` seems meant to be faster than `rate`, where nothing shows that it is.
    pub fn guess_at_more(&self, map: &Map<'_>, link: Link, rate: Rate) -> Option<String> {
        if let Some(like) = self.of_like_adapters(map, link, rate) {
            return Some(format!("links like it run at {like}"));
        }
        let [one, other] = link.ends();
        let is_held_back = rate.speed < Speed::Qdr
            && self.is_fast(map, one, other, rate.speed)
            && self.is_fast(map, other, one, rate.speed);
        is_held_back.then(|| "both ends can run at QDR or more".to_owned())
    }
}
