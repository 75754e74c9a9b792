//! Finding nodes and links. Each round asks for all that is still missing, by the best routes.

use std::io;

use rustc_hash::FxHashMap;

use super::{PERSISTENCE, Sweep, Traits, here};
use crate::model::fabric::{MAX_NODES, Manager, NodeKind, PortId, PortState};
use crate::probe::Transport;
use crate::probe::destination::Destination;
use crate::probe::exchange::{Reply, Request};
use crate::wire::id::{DrPath, Guid, Lid};
use crate::wire::mad::attribute;
use crate::wire::mad::get::{Address, Get};
use crate::wire::mad::subnet::*;
use crate::wire::rate::{Capabilities, Rate, Rates, Speed, speaks_mepi};

/// A very lossy link looks dead to a few requests, so this many more go before it is called so.
const LAST_TRIES: usize = 14;
/// With this many silent ports, and four times as many as have answered, going on is pointless.
const WIDESPREAD: usize = 16;
const MASTER: u64 = 3;
/// No more replies than this are held at once.
const BATCH: usize = 4096;

/// Something to find out about a port, or about its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Question {
    Description,
    PortInfo,
    Fdr10,
    Neighbour,
    Manager,
}

/// How often each question has been asked. One that is settled counts as asked for ever.
type Asked = FxHashMap<(PortId, Question), u32>;

impl<T: Transport> Sweep<'_, T> {
    /// Takes in a NodeInfo, and returns the port by which the request entered.
    fn meet(&mut self, info: &[u8]) -> PortId {
        let entry = PortId { node: Guid(NODE_GUID.get(info)), port: ENTRY_PORT.get(info) as u8 };
        let traits = Traits {
            vendor: VENDOR_ID.get(info) as u32,
            port_count: NUM_PORTS.get(info) as u8,
            capabilities: None,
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
        let addressed = self.fabric.addressed(entry);
        self.fabric.port_mut(addressed).guid = Some(Guid(PORT_GUID.get(info)));
        entry
    }

    fn learn_neighbour(&mut self, exit: PortId, get: &Get, info: &[u8]) {
        let entry = self.meet(info);
        let known = self.fabric.port(entry);
        // The port is cabled elsewhere, or has no link, so this is another node of that GUID.
        let is_taken = known.is_some_and(|port| {
            port.peer.is_some_and(|peer| peer != exit) || port.state == Some(PortState::Down)
        });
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
        }
        if is_addressed {
            (port.lid, port.lmc) = (
                Some(Lid(LID.get(info) as u16)).filter(|lid| lid.is_unicast()),
                Some(LMC.get(info) as u8),
            );
            if capabilities.is_manager() {
                self.scan.managers.push(Manager { port: id, is_master: None });
            }
        }
    }

    fn learn(&mut self, (id, question): (PortId, Question), get: &Get, data: &[u8]) {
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
                let managers = self.scan.managers.iter_mut().filter(|manager| manager.port == id);
                managers.for_each(|manager| manager.is_master = Some(SM_STATE.get(data) == MASTER));
            }
        }
    }

    fn open_questions(&mut self) -> Vec<(PortId, Question)> {
        let mut questions = Vec::new();
        self.unsettled.retain(|guid| {
            let (node, traits, before) =
                (&self.fabric.nodes[guid], self.traits[guid], questions.len());
            let id = |port: u8| PortId { node: *guid, port };
            // A switch's other ports cannot be read before its port 0.
            let numbers: Vec<u8> = match traits.capabilities {
                Some(_) if node.is_switch() => (0..=traits.port_count).collect(),
                None if node.is_switch() => vec![0],
                _ => node.ports.keys().copied().collect(),
            };
            questions.extend(
                numbers
                    .first()
                    .filter(|_| node.description.is_none())
                    .map(|port| (id(*port), Question::Description)),
            );
            for number in numbers {
                let Some(port) = node.ports.get(&number).filter(|port| port.state.is_some()) else {
                    questions.push((id(number), Question::PortInfo));
                    continue;
                };
                let leads_on =
                    number != 0 && (node.is_switch() || Some(id(number)) == self.fabric.origin);
                if leads_on && port.peer.is_none() && port.state != Some(PortState::Down) {
                    questions.push((id(number), Question::Neighbour));
                }
                if port.rate.is_some_and(|rate| rate.speed == Speed::Qdr)
                    && speaks_mepi(traits.vendor, node.device_id.unwrap_or(0))
                {
                    questions.push((id(number), Question::Fdr10));
                }
            }
            questions.len() > before
        });
        questions.extend(
            self.scan
                .managers
                .iter()
                .filter(|it| it.is_master.is_none())
                .map(|it| (it.port, Question::Manager)),
        );
        questions
    }

    fn request(&self, (id, question): (PortId, Question), is_retry: bool) -> Option<Request> {
        match question {
            // Else the links of a dead switch would wait out their timeouts in turn.
            Question::Neighbour if is_retry => {
                self.get_across(id).map(|it| Request { to: Destination::Behind(id), ..it })
            }
            Question::Description => self.get(id, NODE_DESCRIPTION.id, 0),
            Question::PortInfo => self.get(id, PORT_INFO.id, id.port.into()),
            Question::Fdr10 => self.get(id, MEPI.id, id.port.into()),
            Question::Manager => self.get(id, SM_INFO.id, 0),
            Question::Neighbour => self.get_across(id),
        }
    }

    fn tries(&self, question: Question) -> u32 {
        let tries = self.exchange.pace.retries + 1;
        match question {
            Question::Neighbour => tries + 1,
            Question::Fdr10 => tries,
            _ => tries * PERSISTENCE,
        }
    }

    /// Returns whether anything was left to ask.
    fn round(&mut self, asked: &mut Asked, only: Option<&DrPath>) -> io::Result<bool> {
        // Only a new link between switches or a loss changes the best routes.
        if std::mem::take(&mut self.has_new_paths) || self.paths.has_losses() {
            self.paths.plan(&self.fabric, None);
        }
        let (mut questions, mut gets) = (Vec::new(), Vec::new());
        let next_exit = only.zip(self.fabric.origin).map(|(path, origin)| {
            let hops = self.fabric.follow(origin.node, path);
            path.exits().get(hops.len()).map(|port| PortId {
                port: *port,
                ..hops.last().map_or(origin, |(_, entry)| *entry)
            })
        });
        let is_wanted = |(id, question): (PortId, Question)| {
            question != Question::Neighbour || next_exit.is_none_or(|exit| exit == Some(id))
        };
        let mut open = self.open_questions();
        open.sort_by_key(|(_, question)| *question == Question::Neighbour);
        for question in open {
            let (count, tries) =
                (asked.get(&question).copied().unwrap_or(0), self.tries(question.1));

            let Some(get) = (count < tries && is_wanted(question))
                .then(|| self.request(question, count > 0))
                .flatten()
            else {
                continue;
            };
            asked.insert(question, count + 1);
            let times = if question.1 == Question::Neighbour && count + 1 == tries {
                LAST_TRIES
            } else {
                1
            };
            questions.extend(std::iter::repeat_n(question, times));
            gets.extend(std::iter::repeat_n(get, times));
        }
        let mut unanswered = FxHashMap::default();
        // A new link may lead to a known node, so the two kinds of request do not go together.
        let known = questions.partition_point(|(_, question)| *question != Question::Neighbour);
        let batches = [0..known, known..questions.len()]
            .into_iter()
            .flat_map(|kind| questions[kind.clone()].chunks(BATCH).zip(gets[kind].chunks(BATCH)));
        for (questions, gets) in batches {
            let replies = self.probe(gets)?;
            for ((question, Request { get, .. }), reply) in questions.iter().zip(gets).zip(replies)
            {
                if !reply.is_worth_retrying() && asked.insert(*question, u32::MAX) == Some(u32::MAX)
                {
                    continue;
                }
                match reply.data() {
                    Some(data) => (self.learn(*question, get, data), unanswered.remove(question)).0,
                    None if reply != Reply::TimedOut || asked[question] != u32::MAX => {
                        drop(unanswered.insert(*question, (get, reply)))
                    }
                    None => {}
                }
            }
        }
        for question in &questions {
            if let Some((get, reply)) = unanswered.remove(question)
                && asked[question] >= self.tries(question.1)
            {
                self.scan.unread_ports += usize::from(question.1 == Question::PortInfo);
                self.give_up(get, &reply);
            }
        }
        Ok(!gets.is_empty())
    }

    fn reason_to_stop(&self, asked: &Asked) -> Option<String> {
        let is_silent = |((id, question), count): &(&(PortId, Question), &u32)| {
            *question == Question::Neighbour && **count > 1 && self.fabric.peer(*id).is_none()
        };
        let silent = asked.iter().filter(is_silent).count();
        if silent >= WIDESPREAD && silent > 4 * self.fabric.nodes.len() {
            Some(format!(
                "{silent} ports lead to nodes that do not answer. If the subnet uses M_Keys, give them with --m-key or --guid2mkey"
            ))
        } else {
            (self.fabric.nodes.len() > MAX_NODES)
                .then(|| format!("it found more than {MAX_NODES} nodes"))
        }
    }

    /// Finds the whole subnet or, with `only`, the nodes on that route.
    pub fn discover(&mut self, only: Option<&DrPath>) -> io::Result<()> {
        let own = Get::subnet(
            here(),
            NODE_INFO.id,
            0,
            self.expected.origin.map_or(self.keys.default, |port| self.key(self.expected, port)),
        );
        let reply = self.exchange.one(&own)?;
        let Some(info) = reply.data() else {
            return Err(io::Error::other(format!(
                "the local adapter did not tell who it is: {own} {}\nOn a virtual function, or with M_Keys, it may not be allowed to.",
                reply.describe(own.class)
            )));
        };
        let origin = self.meet(info);
        self.fabric.origin = Some(self.fabric.addressed(origin));
        self.has_new_paths = true;
        let mut asked = Asked::default();
        while self.scan.cut_short.is_none()
            && !self.exchange.is_stopped()
            && self.round(&mut asked, only)?
        {
            self.scan.cut_short = self.reason_to_stop(&asked);
        }
        Ok(())
    }
}
