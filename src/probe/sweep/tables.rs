//! Reading the switches' forwarding tables.

use std::io;

use super::Sweep;
use crate::model::fabric::PortId;
use crate::probe::Transport;
use crate::wire::id::Lid;
use crate::wire::mad::subnet::FORWARDING_TABLE;

const LIDS_IN_BLOCK: u16 = 64;

impl<T: Transport> Sweep<'_, T> {
    /// Reads the entries for every LID in use or, with `only`, for that one.
    pub fn read_routes(&mut self, only: Option<Lid>) -> io::Result<()> {
        let ports =
            self.fabric.ports().filter_map(|(_, port)| Some((port.lid?.0, port.lmc.unwrap_or(0))));
        let in_use = ports.flat_map(|(lid, lmc)| [lid, lid.saturating_add((1 << lmc) - 1)]);
        let mut blocks: Vec<u16> = only
            .map_or_else(|| in_use.collect(), |lid| vec![lid.0])
            .iter()
            .map(|lid| lid / LIDS_IN_BLOCK)
            .collect();
        blocks.sort_unstable();
        blocks.dedup();
        let switches: Vec<_> =
            self.fabric.nodes.keys().copied().filter(|node| self.fabric.is_switch(*node)).collect();
        // Neighbouring requests go to different switches, which are slow to answer many.
        for block in blocks {
            let get = |node: &_| {
                Some((
                    *node,
                    self.get(PortId { node: *node, port: 0 }, FORWARDING_TABLE.id, block.into())?,
                ))
            };
            let (asked, gets): (Vec<_>, Vec<_>) = switches.iter().filter_map(get).unzip();
            self.ask(&gets, |sweep, index, ports| {
                let node = sweep.fabric.node_mut(asked[index]);
                (0..).zip(ports).for_each(|(offset, port)| {
                    node.set_route(Lid(block * LIDS_IN_BLOCK + offset), *port)
                });
            })?;
        }
        Ok(())
    }
}
