//! The hops of one path.

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::graph::Graph;
use super::map::Map;
use super::paths::{Router, Routing};
use super::routes::{self, Break, Walk};
use super::{World, ecmp};
use crate::model::counters::{self, Counters};
use crate::model::fabric::{Link, PortId, PortState};
use crate::wire::counter::Metric::{Fcs, InErrors, Oversize, RxDrops, TxDrops, Uncorrected};
use crate::wire::id::{DrPath, Guid, Lid};
use crate::wire::rate::Rate;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Hop {
    pub guid: Option<Guid>,
    pub name: String,
    pub lid: Option<Lid>,
    pub in_port: Option<u8>,
    pub out_port: Option<u8>,
    /// On Ethernet, in place of the ports' numbers.
    pub in_interface: Option<String>,
    pub out_interface: Option<String>,
    /// Of the link that it was entered by.
    pub rate: Option<Rate>,
    pub in_errors: Option<Counters>,
    pub out_errors: Option<Counters>,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Trace {
    pub hops: Vec<Hop>,
    /// Why the path ends before its goal.
    pub broken: Option<String>,
    /// Present if packets may take other paths than this static one.
    pub one_of: Option<Alternatives>,
}

#[derive(Serialize)]
pub struct Alternatives {
    /// How many there are, with the one shown.
    pub paths: u64,
    /// Whether all shortest paths were counted, as no adaptive routing table gave them.
    pub assumed: bool,
    #[serde(skip)]
    pub is_ecmp: bool,
}

pub enum Goal {
    Directed(DrPath),
    Routed(PortId),
}

pub fn walk(map: &Map<'_>, from: PortId, goal: &Goal) -> Walk {
    let (mut hops, mut why) = match goal {
        Goal::Routed(to) => routes::routed(&map.fabric, from, *to),
        Goal::Directed(path) => {
            let hops = map.fabric.follow(from.node, path);
            let is_in_adapter =
                hops.last().is_some_and(|(_, entry)| !map.fabric.is_switch(entry.node));
            let why = path
                .exits()
                .get(hops.len())
                .map(|port| if is_in_adapter { Break::NotSwitch } else { Break::NoLink(*port) });
            (hops, why)
        }
    };
    if let Some(place) =
        hops.iter().position(|(exit, entry)| map.changes.gone.contains(&Link::new(*exit, *entry)))
    {
        why = Some(Break::NoLink(hops[place].0.number()));
        hops.truncate(place);
    }
    (hops, why)
}

fn explain(map: &Map<'_>, last: PortId, why: Break) -> String {
    let node = map.node(last.node);
    match why {
        Break::NoLid => "the goal has no LID, so no route leads to it".to_owned(),
        Break::NoTable => format!(
            "no input has the forwarding table of {node}: add dump_fts output, ibdiagnet2.far, or a snapshot made with scan --routes"
        ),
        Break::NoRoute => format!("{node} has no route to the goal"),
        Break::NotSwitch => format!("{node} is no switch, and passes nothing on"),
        Break::Loop => format!("the route loops back to {node}"),
        Break::NoLink(port) => match map.fabric.port(last.sibling(port)).and_then(|it| it.state) {
            Some(PortState::Down) => format!("the link at {node}:{port} is down"),
            Some(_) => {
                format!("the link at {node}:{port} is up, but the node behind it does not answer")
            }
            None => format!("no link is known at {node}:{port}"),
        },
    }
}

fn alternatives(map: &Map<'_>, from: PortId, goal: &Goal) -> Option<Alternatives> {
    let Goal::Routed(to) = goal else { return None };
    let set = Router::new(map, &Graph::of(&map.fabric)).one_way(&map.fabric, from, *to)?;
    let is_one_of_several = set.routing == Routing::Adaptive && set.count > 1;
    is_one_of_several.then_some(Alternatives {
        paths: set.count,
        assumed: set.is_assumed,
        is_ecmp: false,
    })
}

fn errors(map: &Map<'_>, id: PortId) -> Option<Counters> {
    if let Some(port) = map.ethernet.at(id) {
        let counts =
            [Fcs, InErrors, Uncorrected, Oversize, RxDrops, TxDrops].map(|it| port.count(it));
        counts.iter().flatten().next()?;
        let counted = counts.into_iter().flatten().filter(|it| it.count.value > 0);
        return Some(counted.map(|it| (it.name().into(), it.count.value)).collect());
    }
    let counts = counters::errors(map.fabric.port(id)?.counters.as_ref()?, None);
    Some(counts.iter().map(|count| (count.name.into(), count.value)).collect())
}

fn hops(map: &Map<'_>, from: PortId, steps: &[(PortId, PortId)]) -> Vec<Hop> {
    let entries = std::iter::once(None).chain(steps.iter().map(|(_, entry)| Some(*entry)));
    let exits = steps.iter().map(|(exit, _)| Some(*exit)).chain([None]);
    let hop = |(entry, exit): (Option<PortId>, Option<PortId>)| {
        let id = entry.unwrap_or(from);
        let [entered, left] = [entry, exit].map(|it| it.map(|id| map.end(id)));
        Hop {
            guid: map.node(id.node).guid,
            name: map.name(id.node).to_owned(),
            lid: map.fabric.lid(id),
            in_port: entered.as_ref().and_then(|it| it.port),
            out_port: left.as_ref().and_then(|it| it.port),
            in_interface: entered.and_then(|it| it.interface),
            out_interface: left.and_then(|it| it.interface),
            rate: entry.and_then(|it| map.fabric.rate(map.fabric.link(it)?)),
            in_errors: entry.and_then(|it| errors(map, it)),
            out_errors: exit.and_then(|it| errors(map, it)),
        }
    };
    entries.zip(exits).map(hop).collect()
}

pub fn trace(map: &Map<'_>, from: PortId, goal: &Goal) -> Trace {
    let (steps, why) = walk(map, from, goal);
    let last = steps.last().map_or(from, |(_, entry)| *entry);
    Trace {
        hops: hops(map, from, &steps),
        broken: why.map(|why| explain(map, last, why)),
        one_of: alternatives(map, from, goal),
    }
}

pub fn on_ethernet(world: &World<'_>, from: PortId, to: PortId) -> Trace {
    let (steps, paths) = ecmp::path(world, [from, to], None).unwrap_or_default();
    let why = || format!("no known cables that are up lead to {}", world.map.end(to));
    Trace {
        hops: hops(&world.map, from, &steps),
        broken: (paths == 0).then(why),
        one_of: (paths > 1).then_some(Alternatives { paths, assumed: true, is_ecmp: true }),
    }
}
