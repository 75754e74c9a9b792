//! Many requests in flight, with congestion control. Each ends in exactly one reply.

mod batch;
mod request;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use self::batch::{Batch, Open};
pub use self::request::{Reply, Request};
use super::destination::{Destination, Limits, MOST_OPEN};
use super::partition::{Partitions, partitioned_lid};
use super::{Arrival, Transport};
use crate::wire::id::Lid;
use crate::wire::mad::codes::Method;
use crate::wire::mad::get::Get;

/// A request that has waited this many round trips, and this long, has left the links' buffers.
/// It frees its slot in the window, but may still be in its destination's queue.
const OVERDUE_TRIPS: u32 = 8;
const LEAST_OVERDUE: Duration = Duration::from_millis(5);
/// With the overdue ones, no more than this are open. ibsim deadlocks at 400.
const MAX_OPEN: usize = 256;
/// So many losses and no answer are more than a lossy link explains.
const HOPELESS: u32 = 32;

#[derive(Clone, Debug)]
pub struct Pace {
    pub timeout: Duration,
    pub retries: u32,
    /// SMPs have no flow control, so few may be in flight.
    pub smp_window: usize,
    pub counter_window: usize,
    /// Once set, nothing more is sent.
    pub stop: Arc<AtomicBool>,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            timeout: Duration::from_millis(500),
            retries: 2,
            smp_window: 4,
            counter_window: 32,
            stop: Arc::default(),
        }
    }
}

pub struct Exchange<T> {
    pub transport: T,
    pub pace: Pace,
    pub partitions: Partitions,
    transaction: u32,
    round_trip: Option<Duration>,
    /// The share of the window that is in use. Losses halve it, and answers restore it.
    openness: f64,
    limits: Limits,
}

impl<T: Transport> Exchange<T> {
    pub fn new(transport: T, pace: Pace) -> Self {
        Self {
            partitions: Partitions::new(transport.local()),
            transport,
            pace,
            transaction: 0,
            round_trip: None,
            openness: 1.0,
            limits: Limits::default(),
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.pace.stop.load(Ordering::Relaxed)
    }

    fn window(&self, get: &Get) -> usize {
        let full =
            if get.class.is_subnet() { self.pace.smp_window } else { self.pace.counter_window };
        ((full as f64 * self.openness).round() as usize).max(1)
    }

    fn overdue(&self) -> Duration {
        self.round_trip.map_or(self.pace.timeout, |trip| (trip * OVERDUE_TRIPS).max(LEAST_OVERDUE))
    }

    /// The kernel reports a timeout, but not every send that failed.
    fn deadline(&self) -> Duration {
        self.pace.timeout + self.pace.timeout / 2
    }

    /// The request that `arrival` ends. Late, repeated and foreign replies end none.
    fn settle(
        &mut self,
        arrival: Arrival,
        now: Duration,
        batch: &mut Batch<'_>,
    ) -> Option<(Open, Reply)> {
        let mad = match arrival {
            Arrival::Reply(mad) => mad,
            Arrival::TimedOut(transaction) => {
                let position =
                    batch.position_of(transaction).filter(|it| !batch.open[*it].was_crowded)?;
                return Some((batch.open.remove(position), Reply::TimedOut));
            }
            Arrival::Noise => return None,
        };
        // The kernel overwrites the upper half with its agent number.
        let position = batch.position_of(mad.transaction_id() as u32)?;
        let get = &batch.requests[batch.open[position].index].get;
        if (mad.class(), mad.method(), mad.attr_id())
            != (get.class, Method::GET_RESPONSE, get.attribute)
        {
            return None;
        }
        self.partitions.note_answer(get);
        let ended = batch.open.remove(position);
        let trip = now - ended.sent;
        self.round_trip = Some(self.round_trip.map_or(trip, |known| (known * 7 + trip) / 8));
        if trip >= LEAST_OVERDUE {
            for later in batch.open[position..].iter_mut().filter(|it| it.to == ended.to) {
                later.was_crowded = true;
            }
        }
        Some((
            ended,
            if mad.status().0 == 0 { Reply::Answered(mad) } else { Reply::Refused(mad.status()) },
        ))
    }

    /// Sends all that the window and the destinations' limits allow.
    fn fill(&mut self, batch: &mut Batch<'_>, now: Duration) -> io::Result<()> {
        let Some(first) = batch.requests.first() else { return Ok(()) };
        let (window, overdue) = (self.window(&first.get), self.overdue());
        let oldest = now.checked_sub(overdue);
        let is_flying = |open: &Open| oldest.is_none_or(|oldest| open.sent > oldest);
        while batch.open.iter().filter(|open| is_flying(open)).count() < window
            && batch.open.len() < MAX_OPEN
            && !self.is_stopped()
            && let Some(index) = batch.pick(&self.limits, is_flying)
        {
            let Request { get, to } = &batch.requests[index];
            self.transaction = self.transaction.wrapping_add(1);
            self.transport.send(
                get,
                self.partitions.addressing(get),
                self.transaction,
                self.pace.timeout,
            )?;
            let transaction = self.transaction;
            batch.open.push(Open { transaction, index, to: *to, sent: now, was_crowded: false });
        }
        Ok(())
    }

    /// Tries each of `requests`, which are of one class, and tells `take` how it ended. A loss
    /// that we may have caused does not count as an attempt: that request is sent again, alone.
    pub fn once(
        &mut self,
        requests: &[Request],
        mut take: impl FnMut(usize, Reply),
    ) -> io::Result<()> {
        let mut batch = Batch::of(requests);
        let deadline = self.deadline();
        let drained = deadline.max(self.pace.timeout * MOST_OPEN as u32);
        let end = |open: &Open| open.sent + if open.was_crowded { drained } else { deadline };
        let mut latest = self.transport.now();
        loop {
            let (now, overdue) = (latest, self.overdue());
            self.fill(&mut batch, now)?;
            if batch.open.is_empty() {
                batch.unsent().for_each(|index| take(index, Reply::Cancelled));
                return Ok(());
            }
            let limits = batch.open.iter().flat_map(|it| [it.sent + overdue, end(it)]);
            let patience = limits
                .filter(|limit| *limit > now)
                .min()
                .map_or(Duration::ZERO, |limit| limit - now);
            let arrival = self.transport.receive(patience)?;
            latest = self.transport.now();
            let settled = arrival.and_then(|arrival| self.settle(arrival, latest, &mut batch));
            let expired: Vec<_> = batch
                .open
                .extract_if(.., |open| now >= end(open))
                .map(|open| (open, Reply::TimedOut))
                .collect();
            for (ended, reply) in settled.into_iter().chain(expired) {
                if reply != Reply::TimedOut {
                    self.openness = (self.openness + 0.02).min(1.0);
                    take(ended.index, reply);
                } else if ended.was_crowded {
                    self.limits.note_overrun(ended.to);
                    batch.hold(ended.index);
                } else {
                    self.openness = (self.openness / 2.0).max(0.01);
                    self.limits.note_loss(ended.to);
                    take(ended.index, reply);
                }
            }
        }
    }

    /// Like `once`, but asks again after a timeout or a busy node.
    pub fn all(&mut self, requests: &[Request], take: impl FnMut(usize, Reply)) -> io::Result<()> {
        self.retrying(self.pace.retries, requests, take)
    }

    /// Asks the subnet administrator how to reach `lids`, and returns those that need another
    /// partition or service level than they were asked in.
    fn look_up_paths(&mut self, mut lids: Vec<Lid>) -> io::Result<FxHashSet<Lid>> {
        let mut readdressed = FxHashSet::default();
        lids.sort();
        lids.dedup();
        for lid in lids {
            let Some(get) = self.partitions.path_query(lid) else { continue };
            let mut outcome = Reply::Cancelled;
            self.once(&[Request { get, to: Destination::Administrator }], |_, it| outcome = it)?;
            match outcome {
                Reply::Answered(mad) => {
                    if self.partitions.learn_path(lid, mad.record()) {
                        readdressed.insert(lid);
                    }
                }
                Reply::Refused(status) => self.partitions.learn_refusal(lid, status),
                Reply::TimedOut | Reply::Cancelled => self.partitions.note_silence(),
            }
        }
        Ok(readdressed)
    }

    /// A destination that answers none of many requests is not asked them all again.
    pub fn retrying(
        &mut self,
        retries: u32,
        requests: &[Request],
        mut take: impl FnMut(usize, Reply),
    ) -> io::Result<()> {
        let mut left: Vec<usize> = (0..requests.len()).collect();
        let mut losses: FxHashMap<Destination, u32> = FxHashMap::default();
        let mut alive = FxHashSet::default();
        let mut retries_left = retries;
        while !left.is_empty() {
            let is_pathless =
                |index: &mut usize| self.partitions.is_pathless(&requests[*index].get);
            left.extract_if(.., is_pathless).for_each(|index| take(index, Reply::TimedOut));
            let asked = std::mem::take(&mut left);
            let batch: Vec<Request> = asked.iter().map(|index| requests[*index].clone()).collect();
            let mut failed = Vec::new();
            self.once(&batch, |index, reply| {
                if reply == Reply::TimedOut {
                    *losses.entry(batch[index].to).or_default() += 1;
                } else {
                    alive.insert(batch[index].to);
                }
                if reply.is_worth_retrying() {
                    failed.push((asked[index], reply))
                } else {
                    take(asked[index], reply)
                }
            })?;
            let lid_of = |index: usize| partitioned_lid(&requests[index].get);
            let readdressed =
                self.look_up_paths(failed.iter().filter_map(|(it, _)| lid_of(*it)).collect())?;
            for (index, reply) in failed {
                let to = requests[index].to;
                let is_dead =
                    !alive.contains(&to) && losses.get(&to).is_some_and(|it| *it >= HOPELESS);
                if lid_of(index).is_some_and(|lid| readdressed.contains(&lid)) {
                    losses.remove(&to);
                    left.push(index);
                } else if retries_left > 0 && !is_dead {
                    left.push(index);
                } else {
                    take(index, reply);
                }
            }
            retries_left = retries_left.saturating_sub(1);
        }
        Ok(())
    }

    pub fn one(&mut self, get: &Get) -> io::Result<Reply> {
        let mut outcome = Reply::Cancelled;
        let request = Request { get: get.clone(), to: Destination::Named };
        self.all(&[request], |_, reply| outcome = reply)?;
        Ok(outcome)
    }
}
