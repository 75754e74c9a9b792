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

/// How often each question that may still be open has been asked.
type Asked = FxHashMap<(PortId, Question), u32>;
/// The count of a question that was answered or refused.
const SETTLED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Attempt {
    question: (PortId, Question),
    /// From 1.
    number: u32,
}

/// Requests that go together, each with what it is for.
struct Round {
    attempts: Vec<Attempt>,
    requests: Vec<Request>,
}

struct Failure<'a> {
    question: (PortId, Question),
    get: &'a Get,
    reply: Reply,
}

impl Question {
    /// Whether any answer takes it off the open questions, so that it need not be remembered.
    fn is_closed_by_answer(self) -> bool {
        matches!(self, Self::Description | Self::PortInfo)
    }
}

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

    /// The port by which `path` leaves the nodes that are known.
    fn next_exit(&self, path: &DrPath) -> Option<PortId> {
        let origin = self.fabric.origin?;
        let hops = self.fabric.follow(origin.node, path);
        let last = hops.last().map_or(origin, |(_, entry)| *entry);
        path.exits().get(hops.len()).map(|port| last.sibling(*port))
    }

    /// The requests for those of `questions` that have tries left.
    fn prepare(&self, questions: &[(PortId, Question)], asked: &Asked) -> Round {
        let mut round = Round {
            attempts: Vec::with_capacity(questions.len()),
            requests: Vec::with_capacity(questions.len()),
        };
        for question in questions.iter().copied() {
            let (before, tries) =
                (asked.get(&question).copied().unwrap_or(0), self.tries(question.1));
            if before < tries
                && let Some(request) = self.request(question, before > 0)
            {
                let attempt = Attempt { question, number: before + 1 };
                let is_last = question.1 == Question::Neighbour && attempt.number == tries;
                let times = if is_last { LAST_TRIES } else { 1 };
                round.attempts.extend(std::iter::repeat_n(attempt, times));
                round.requests.extend(std::iter::repeat_n(request, times));
            }
        }
        round
    }

    /// Sends the requests of `round`, and returns those whose last try has failed.
    fn send<'r>(&mut self, round: &'r Round, asked: &mut Asked) -> io::Result<Vec<Failure<'r>>> {
        let mut failures = Vec::new();
        for (attempts, requests) in round.attempts.chunks(BATCH).zip(round.requests.chunks(BATCH)) {
            let replies = self.probe(requests)?;
            for ((attempt, request), reply) in attempts.iter().zip(requests).zip(replies) {
                let Attempt { question, number } = *attempt;
                if let Some(data) = reply.data().filter(|_| question.1.is_closed_by_answer()) {
                    self.learn(question, &request.get, data);
                    continue;
                }
                let count = asked.entry(question).or_default();
                if *count == SETTLED {
                    continue;
                }
                *count = if reply.is_worth_retrying() { number } else { SETTLED };
                // The last tries of one question go in a row, and the latest outcome counts.
                failures.pop_if(|it: &mut Failure<'_>| it.question == question);
                if let Some(data) = reply.data() {
                    self.learn(question, &request.get, data);
                } else if *count >= self.tries(question.1) {
                    failures.push(Failure { question, get: &request.get, reply });
                }
            }
        }
        Ok(failures)
    }

    /// Returns whether anything was left to ask.
    fn round(&mut self, asked: &mut Asked, only: Option<&DrPath>) -> io::Result<bool> {
        // Only a new link between switches or a loss changes the best routes.
        if std::mem::take(&mut self.has_new_paths) || self.tally.has_losses() {
            self.paths.plan(&self.fabric, &self.tally, None);
        }
        // A new link may lead to a known node, so the two kinds of request do not go together.
        let (mut across, to_known): (Vec<_>, Vec<_>) =
            self.open_questions().into_iter().partition(|it| it.1 == Question::Neighbour);
        if let Some(path) = only {
            let exit = self.next_exit(path);
            across.retain(|(id, _)| Some(*id) == exit);
        }
        let rounds = [to_known, across].map(|questions| self.prepare(&questions, asked));
        let mut failures = Vec::new();
        for round in &rounds {
            failures.extend(self.send(round, asked)?);
        }
        for Failure { question: (id, question), get, reply } in failures {
            self.scan.unread_ports += usize::from(question == Question::PortInfo);
            self.give_up(get, &reply);
            // The link may have gone down since its port was read.
            if question == Question::Neighbour && self.fabric.peer(id).is_none() {
                self.doubt(id);
            }
        }
        for question in self.reopened.drain(..) {
            asked.remove(&question);
            self.unsettled.insert(question.0.node);
        }
        Ok(rounds.iter().any(|round| !round.requests.is_empty()))
    }

    fn reason_to_stop(&self, asked: &Asked) -> Option<String> {
        let is_silent = |((id, question), count): &(&(PortId, Question), &u32)| {
            *question == Question::Neighbour && **count > 1 && self.fabric.peer(*id).is_none()
        };
        let has_trouble =
            self.has_losses() || self.scan.failed > 0 || !self.scan.duplicates.is_empty();
        let silent = if has_trouble { asked.iter().filter(is_silent).count() } else { 0 };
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
