//! Links and nodes that were lost after discovery had found them.

use std::io;

use super::Sweep;
use crate::model::fabric::{Fabric, Link, PortId, PortState};
use crate::probe::Transport;
use crate::probe::exchange::Request;
use crate::wire::mad::subnet::{PORT_INFO, STATE};

impl<T: Transport> Sweep<'_, T> {
    /// Whether one of `links` is down by now, at the end that is nearer to us.
    fn is_any_down(&mut self, links: &[Link]) -> io::Result<bool> {
        let request = |link: &Link| {
            let exit = self.near_end(*link)?;
            self.get(exit, PORT_INFO.id, exit.port.into())
        };
        let gets: Vec<Request> = links.iter().filter_map(request).collect();
        let mut is_down = false;
        self.exchange.all(&gets, |_, reply| {
            let state = reply.data().and_then(|info| PortState::of_code(STATE.get(info)));
            is_down |= state == Some(PortState::Down);
        })?;
        Ok(is_down)
    }

    fn note_changes(&mut self, now: Fabric) {
        let mut changed: Vec<(PortId, PortState)> = Vec::new();
        for (id, port) in self.fabric.ports().filter(|(id, _)| id.port != 0) {
            let Some(state) = now.port(id).and_then(|it| it.state) else { continue };
            let (was_down, is_down) =
                (port.state == Some(PortState::Down), state == PortState::Down);
            let is_new = self.scan.came_up.contains(&id)
                || port.peer.is_some_and(|peer| self.scan.came_up.contains(&peer));
            if is_down && port.rate.is_some() {
                self.scan.went_down.insert(id);
                changed.push((id, state));
            } else if is_new && !was_down {
                // The subnet manager may have activated it since.
                changed.push((id, state));
            } else if was_down && !is_down {
                self.scan.came_up.insert(id);
            }
        }
        for (id, state) in changed {
            let port = self.fabric.port_mut(id);
            port.state = Some(state);
            port.rate = port.rate.filter(|_| port.peer.is_some() || state != PortState::Down);
        }
        let nodes = self.fabric.nodes.keys().copied();
        self.scan.lost_nodes = nodes.filter(|node| !now.nodes.contains_key(node)).collect();
    }

    /// Discovers the subnet once more if there is a sign that it has changed, such as one of the
    /// `tested` links being down. Else a lost switch shows only as its neighbours' discards.
    pub fn look_for_changes(&mut self, tested: &[Link]) -> io::Result<()> {
        let may_have_changed = self.may_have_changed
            || !self.scan.came_up.is_empty()
            || self.has_losses() && self.is_any_down(tested)?;
        if !may_have_changed || self.exchange.is_stopped() {
            return Ok(());
        }
        let mut again = Sweep::new(self.exchange, self.keys, &self.fabric);
        if again.meet_origin()?.is_ok() {
            again.explore(None)?;
        } else {
            again.scan.cut_short = Some("the local adapter stopped answering".to_owned());
        }
        let (probes, now) = (again.probes(), again.finish());
        match now.scan.as_ref().and_then(|scan| scan.cut_short.clone()) {
            Some(why) => self.scan.cut_short = Some(why),
            None => {
                self.note_changes(now);
                self.later_probes = probes;
            }
        }
        Ok(())
    }
}
