//! Reading the physical layer of every port that a sweep found.

use std::collections::BTreeMap;
use std::io;

use super::Sweep;
use crate::model::fabric::{PortId, PortState};
use crate::probe::Transport;
use crate::probe::phy::{self, Device, PhyPort};
use crate::wire::id::{Guid, Lid};

/// The pages of no more nodes than this are held at once.
const BATCH: usize = 256;

impl<T: Transport> Sweep<'_, T> {
    /// The node under each of its LIDs. A switch's ports that are down may tell why.
    fn devices(&self, guid: Guid, is_routed: bool) -> Vec<Device> {
        let node = &self.fabric.nodes[&guid];
        let mut by_lid: BTreeMap<Option<Lid>, Vec<PhyPort>> = BTreeMap::new();
        for (number, port) in node.ports.iter().filter(|(number, _)| **number != 0) {
            if port.rate.is_some() || port.state == Some(PortState::Down) {
                let lid = self.fabric.lid(PortId { node: guid, port: *number });
                let width = port.rate.map(|rate| rate.lanes);
                by_lid.entry(lid).or_default().push(PhyPort::new(*number as u8, width));
            }
        }
        let device = |(lid, mut ports): (Option<Lid>, Vec<PhyPort>)| {
            if !node.is_switch() {
                // A scan of one plane sees one port of several.
                let has_planes = !self.exchange.transport.local().planes.is_empty();
                let has_ports = self.traits.get(&guid).is_some_and(|it| it.port_count > 1);
                let are_planes = ports.len() > 1 || has_planes && has_ports;
                phy::number_adapter_ports(&mut ports, are_planes);
            }
            Device {
                node: guid,
                lid: lid.filter(|_| is_routed),
                vendor: self.traits.get(&guid).map_or(0, |traits| traits.vendor),
                device_id: node.device_id.unwrap_or(0),
                is_switch: node.is_switch(),
                ports,
            }
        };
        by_lid.into_iter().map(device).collect()
    }

    pub fn read_phy(&mut self) -> io::Result<()> {
        self.read_phy_of(|_| true)
    }

    pub fn read_phy_of(&mut self, is_wanted: impl Fn(PortId) -> bool) -> io::Result<()> {
        let (is_routed, sharing) = (self.can_send_by_lid(), self.nodes_with_shared_lids());
        let nodes: Vec<Guid> = self.fabric.nodes.keys().copied().collect();
        for batch in nodes.chunks(BATCH) {
            let mut devices: Vec<Device> = batch
                .iter()
                .flat_map(|guid| self.devices(*guid, is_routed && !sharing.contains(guid)))
                .collect();
            for Device { node, ports, .. } in &mut devices {
                ports.retain(|port| is_wanted(PortId::new(*node, port.number)));
            }
            devices.retain(|device| !device.ports.is_empty());
            phy::read(self.exchange, &mut devices)?;
            for device in devices {
                for read in device.ports {
                    let port = self.fabric.port_mut(PortId::new(device.node, read.number));
                    if let Some(mut quality) = read.pages.quality(read.width) {
                        // A standard attribute may have given these.
                        let known = port.quality.take().unwrap_or_default();
                        quality.fec = quality.fec.or(known.fec);
                        quality.has_retransmission =
                            quality.has_retransmission.or(known.has_retransmission);
                        port.quality = Some(Box::new(quality));
                    }
                    port.label = read.pages.label();
                    if let Some(gap) = read.gap.filter(|_| read.width.is_some()) {
                        *self.scan.phy_gaps.entry(gap).or_default() += 1;
                    }
                }
            }
        }
        Ok(())
    }
}
