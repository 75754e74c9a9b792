//! A path, from saved evidence or from the live subnet.

use std::io;

use crate::diagnose::world::World;
use crate::diagnose::world::map::Map;
use crate::diagnose::world::trace::{self, Goal, Trace};
use crate::model::evidence::Evidence;
use crate::model::fabric::PortId;
use crate::probe::Transport;
use crate::probe::sweep::Sweep;
use crate::wire::id::DrPath;

/// Of a name that means more ports, the rest are only counted.
const MAX_CHOICES: usize = 16;

/// A path as the user gave it.
pub struct Wanted {
    pub from: Option<String>,
    pub path: Option<DrPath>,
    pub to: Option<String>,
}

pub fn find(map: &Map<'_>, node: &str) -> io::Result<PortId> {
    match map.find(node)[..] {
        [port] => Ok(port),
        [] => Err(io::Error::other(format!("no node has the GUID, LID or name '{node}'"))),
        ref several => {
            let mut choices: Vec<String> = several
                .iter()
                .take(MAX_CHOICES)
                .map(|port| map.end(*port))
                .map(|end| end.guid.map_or(end.to_string(), |guid| format!("{guid} {end}")))
                .collect();
            if several.len() > MAX_CHOICES {
                choices.push(format!("and {} more", several.len() - MAX_CHOICES));
            }
            Err(io::Error::other(format!(
                "'{node}' names several ports; give one's GUID or whole name:\n{}",
                choices.join("\n")
            )))
        }
    }
}

impl Wanted {
    fn resolve(&self, map: &Map<'_>) -> io::Result<(PortId, Goal)> {
        let origin = || {
            map.fabric.origin.ok_or_else(|| {
                io::Error::other(
                    "the inputs do not say where they were taken: name the start with --from",
                )
            })
        };
        let from = self.from.as_ref().map_or_else(origin, |node| find(map, node))?;
        let to = self.to.as_ref().map(|node| find(map, node)).transpose()?;
        Ok((
            from,
            to.map_or_else(|| Goal::Directed(self.path.clone().unwrap_or_default()), Goal::Routed),
        ))
    }

    pub fn saved(&self, evidence: &Evidence) -> io::Result<Trace> {
        let world = World::of(evidence);
        let map = &world.map;
        if map.fabric.links().next().is_none() {
            return Err(io::Error::other(
                "the inputs hold no topology\nGive the output of ibnetdiscover, a snapshot from ibwhy scan --save, or LLDP's neighbours.",
            ));
        }
        match self.resolve(map)? {
            (from, Goal::Routed(to)) if map.is_ethernet(from.node) => {
                Ok(trace::on_ethernet(&world, from, to))
            }
            (from, _) if map.is_ethernet(from.node) => {
                Err(io::Error::other("Ethernet has no directed routes: give the goal with --to"))
            }
            (from, goal) => Ok(trace::trace(map, from, &goal)),
        }
    }

    pub fn live<T: Transport>(
        &self,
        mut sweep: Sweep<'_, T>,
        mut evidence: Evidence,
    ) -> io::Result<Trace> {
        sweep.discover(self.path.as_ref().filter(|_| self.from.is_none()))?;
        evidence.fabrics = vec![sweep.fabric.clone()];
        let (from, goal) = self.resolve(&Map::of(&evidence))?;
        if let Goal::Routed(to) = goal
            && let Some(lid) = sweep.fabric.lid(to)
        {
            sweep.read_routes(Some(lid))?;
            evidence.fabrics = vec![sweep.fabric.clone()];
        }
        let mut ports: Vec<PortId> = trace::walk(&Map::of(&evidence), from, &goal)
            .0
            .into_iter()
            .flat_map(<[PortId; 2]>::from)
            .collect();
        ports.sort();
        sweep.read_counters(&ports)?;
        evidence.fabrics = vec![sweep.finish()];
        Ok(trace::trace(&Map::of(&evidence), from, &goal))
    }
}
