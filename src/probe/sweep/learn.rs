//! Taking in the answers of discovery.

use super::{Question, Sweep, Traits};
use crate::model::fabric::{Manager, NodeKind, PortId, PortState};
use crate::probe::Transport;
use crate::wire::id::{Guid, Lid};
use crate::wire::mad::attribute;
use crate::wire::mad::get::{Address, Get};
use crate::wire::mad::subnet::*;
use crate::wire::rate::{Capabilities, Rate, Rates, Speed};

const MASTER: u64 = 3;

impl<T: Transport> Sweep<'_, T> {
    /// Takes in a NodeInfo, and returns the port by which the request entered.
    pub(super) fn meet(&mut self, info: &[u8]) -> PortId {
        let entry = PortId::new(Guid(NODE_GUID.get(info)), ENTRY_PORT.get(info) as u8);
        let traits = Traits {
            vendor: VENDOR_ID.get(info) as u32,
            port_count: NUM_PORTS.get(info) as u8,
            ..Traits::default()
        };
        self.traits.entry(entry.node).or_insert(traits);
        self.unsettled.insert(entry.node);
        let node = self.fabric.node_mut(entry.node);
        node.device_id = Some(DEVICE_ID.get(info) as u16);
        node.kind.get_or_insert(match NODE_TYPE.get(info) {
            2 => NodeKind::Switch,
            3 => NodeKind::Router,
            _ => NodeKind::Adapter,
        });
        if node.is_switch() {
            node.ports.reserve(usize::from(traits.port_count) + 1);
        }
        let addressed = self.fabric.addressed(entry);
        self.fabric.port_mut(addressed).guid = Some(Guid(PORT_GUID.get(info)));
        entry
    }

    /// Has the state of `id` read once more. Returns false if that was done before.
    pub(super) fn doubt(&mut self, id: PortId) -> bool {
        let is_new = !self.doubted.contains_key(&id);
        if is_new {
            self.doubted.insert(id, self.fabric.port_mut(id).state.take());
            self.reopened.push((id, Question::PortInfo));
        }
        is_new
    }

    fn learn_neighbour(&mut self, exit: PortId, get: &Get, info: &[u8]) {
        let entry = self.meet(info);
        let is_down = self.fabric.port(entry).is_some_and(|it| it.state == Some(PortState::Down))
            && !self.scan.went_down.contains(&entry);
        // Its link may have come up since it was read. So it is read again, and then crossed again.
        if is_down && self.doubt(entry) {
            self.reopened.push((exit, Question::Neighbour));
            return;
        }
        // The port is cabled elsewhere, or has no link, so this is another node of that GUID.
        let is_taken = is_down || self.fabric.peer(entry).is_some_and(|peer| peer != exit);
        match &get.to {
            Address::Directed(path) if is_taken => {
                self.scan.duplicates.push((entry.node, path.clone()))
            }
            _ => {
                self.fabric.connect(exit, entry);
                self.has_new_paths |= self.fabric.is_switch(entry.node);
                self.share_sound_link(exit, entry);
            }
        }
    }

    /// Where one end is active at the best rate that it enables, a switch's port at the other end
    /// has nothing to add. That spares a sixth of a fat tree's requests.
    fn share_sound_link(&mut self, exit: PortId, entry: PortId) {
        let Some(near) = self.fabric.port(exit).filter(|_| self.fabric.is_switch(entry.node))
        else {
            return;
        };
        let (state, rate) = (near.state, near.rate);
        // QDR may yet turn out to be FDR10.
        let is_best = rate.is_some_and(|rate| rate.speed != Speed::Qdr)
            && rate == near.enabled.and_then(|rates| rates.best());
        let far = self.fabric.port_mut(entry);
        if is_best && state == Some(PortState::Active) && far.state.is_none() {
            (far.state, far.rate) = (state, rate);
        }
    }

    fn learn_port(&mut self, id: PortId, info: &[u8]) {
        let is_addressed = self.fabric.addressed(id) == id;
        let traits = self.traits.entry(id.node).or_default();
        let capabilities =
            traits.capabilities.filter(|_| !is_addressed).unwrap_or_else(|| Capabilities::of(info));
        traits.capabilities = Some(capabilities);
        let port = self.fabric.port_mut(id);
        port.state = Some(PortState::of_code(STATE.get(info)).unwrap_or(PortState::Down));
        if id.port != 0 && port.state != Some(PortState::Down) {
            (port.rate, port.enabled) = (
                Rates::active(info, capabilities).best(),
                Some(Rates::enabled(info, capabilities)),
            );
            if self.doubted.get(&id) == Some(&Some(PortState::Down)) {
                self.scan.came_up.insert(id);
            }
        } else if port.rate.take().is_some() {
            self.scan.went_down.insert(id);
        }
        if is_addressed {
            (port.lid, port.lmc) = (
                Some(Lid(LID.get(info) as u16)).filter(|lid| lid.is_unicast()),
                Some(LMC.get(info) as u8),
            );
            let is_known = self.scan.managers.iter().any(|it| it.port == id);
            if capabilities.is_manager() && !is_known {
                self.scan.managers.push(Manager { port: id, is_master: None });
            }
        }
    }

    pub(super) fn learn(&mut self, (id, question): (PortId, Question), get: &Get, data: &[u8]) {
        match question {
            Question::Description => {
                self.fabric.node_mut(id.node).description = Some(attribute::text(data).into())
            }
            Question::PortInfo => self.learn_port(id, data),
            Question::Neighbour => self.learn_neighbour(id, get, data),
            Question::Fdr10 => {
                let port = self.fabric.port_mut(id);
                port.rate = port.rate.map(|rate| {
                    if MEPI_SPEED_ACTIVE.get(data) & 1 == 1 {
                        Rate { speed: Speed::Fdr10, ..rate }
                    } else {
                        rate
                    }
                });
                port.enabled = port.enabled.map(|rates| {
                    if MEPI_SPEED_ENABLED.get(data) & 1 == 1 { rates.with_fdr10() } else { rates }
                });
            }
            Question::Manager => {
                // A manager shows on each plane of its port, and may listen on only one.
                let managers = self.scan.managers.iter_mut();
                let managers = managers.filter(|it| self.fabric.is_same_port(it.port, id));
                managers.for_each(|manager| manager.is_master = Some(SM_STATE.get(data) == MASTER));
            }
        }
    }
}
