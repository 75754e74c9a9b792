//! Finding nodes and links. Each round asks for all that is still missing, by the best routes.

use std::io;

use rustc_hash::FxHashMap;

use super::{PERSISTENCE, Question, Sweep, here};
use crate::model::fabric::{MAX_NODES, PortId, PortState};
use crate::probe::Transport;
use crate::probe::destination::Destination;
use crate::probe::exchange::{Reply, Request};
use crate::probe::local::PlaneUsage;
use crate::wire::id::DrPath;
use crate::wire::mad::get::Get;
use crate::wire::mad::subnet::*;
use crate::wire::rate::{Speed, speaks_mepi};

/// A very lossy link looks dead to a few requests, so this many more go before it is called so.
const LAST_TRIES: usize = 14;
/// With this many silent ports, and four times as many as have answered, going on is pointless.
const WIDESPREAD: usize = 16;
/// No more replies than this are held at once.
const BATCH: usize = 4096;

/// How often each question has been asked. One that is settled counts as asked for ever.
type Asked = FxHashMap<(PortId, Question), u32>;

impl<T: Transport> Sweep<'_, T> {
    fn open_questions(&mut self) -> Vec<(PortId, Question)> {
        let mut questions = Vec::new();
        self.unsettled.retain(|guid| {
            let (node, traits, before) =
                (&self.fabric.nodes[guid], self.traits[guid], questions.len());
            let id = |port: u8| PortId::new(*guid, port);
            // A switch's other ports cannot be read before its port 0.
            let numbers: Vec<u8> = match traits.capabilities {
                Some(_) if node.is_switch() => (0..=traits.port_count).collect(),
                None if node.is_switch() => vec![0],
                _ => node.ports.keys().map(|port| *port as u8).collect(),
            };
            questions.extend(
                numbers
                    .first()
                    .filter(|_| node.description.is_none())
                    .map(|port| (id(*port), Question::Description)),
            );
            for number in numbers {
                let Some(port) = node.ports.get(&number.into()).filter(|port| port.state.is_some())
                else {
                    questions.push((id(number), Question::PortInfo));
                    continue;
                };
                let leads_on =
                    number != 0 && (node.is_switch() || self.fabric.is_local(id(number)));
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
        let unasked = self.scan.managers.iter().filter(|it| it.is_master.is_none());
        questions.extend(unasked.map(|it| (it.port, Question::Manager)));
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
                port: (*port).into(),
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
                // The link may have gone down since its port was read.
                if question.1 == Question::Neighbour && self.fabric.peer(question.0).is_none() {
                    self.doubt(question.0);
                }
            }
        }
        for question in self.reopened.drain(..) {
            asked.remove(&question);
            self.unsettled.insert(question.0.node);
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

    /// Adds the other planes of the local port, so that one sweep goes through all.
    fn add_planes(&mut self, origin: PortId) {
        let guid = self.fabric.port(origin).and_then(|port| port.guid);
        for plane in &self.exchange.transport.local().planes {
            if plane.usage != PlaneUsage::Open {
                self.scan.unused_planes.insert(plane.port);
            }
            if plane.usage != PlaneUsage::Unwanted {
                let port = self.fabric.port_mut(origin.sibling(plane.port));
                port.guid = guid;
                port.state = (plane.usage == PlaneUsage::Down).then_some(PortState::Down);
            }
        }
    }

    /// Asks the local adapter who it is. The inner error says why it did not tell.
    pub(super) fn meet_origin(&mut self) -> io::Result<Result<(), String>> {
        let own = Get::subnet(
            here(),
            NODE_INFO.id,
            0,
            self.expected.origin.map_or(self.keys.default, |port| self.key(self.expected, port)),
        );
        let reply = self.exchange.one(&own)?;
        let Some(info) = reply.data() else {
            return Ok(Err(format!(
                "the local adapter did not tell who it is: {own} {}\nOn a virtual function, or with M_Keys, it may not be allowed to.",
                reply.describe(own.class)
            )));
        };
        let origin = self.meet(info);
        self.fabric.origin = Some(self.fabric.addressed(origin));
        self.add_planes(origin);
        self.has_new_paths = true;
        Ok(Ok(()))
    }

    /// Finds the whole subnet or, with `only`, the nodes on that route.
    pub fn discover(&mut self, only: Option<&DrPath>) -> io::Result<()> {
        self.meet_origin()?.map_err(io::Error::other)?;
        self.explore(only)
    }

    pub(super) fn explore(&mut self, only: Option<&DrPath>) -> io::Result<()> {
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
