//! Which request of a batch goes next.

use std::collections::VecDeque;
use std::time::Duration;

use super::request::Request;
use crate::probe::destination::{Destination, Limits};

/// A request that was sent, and has not ended.
pub struct Open {
    pub transaction: u32,
    pub index: usize,
    pub to: Destination,
    pub sent: Duration,
    /// Whether its destination has proved to be busy with an earlier request when it came.
    /// If so, its timeout does not end it, as it may still be in the queue and delay the next.
    pub was_crowded: bool,
}

/// The requests of one batch: unsent, held back by the limits, or open.
pub struct Batch<'a> {
    pub requests: &'a [Request],
    /// The first that has been neither sent nor held back.
    next: usize,
    /// Those that wait for their destination, while requests to others go ahead.
    held: Vec<(Destination, VecDeque<usize>)>,
    pub open: Vec<Open>,
}

impl<'a> Batch<'a> {
    pub fn of(requests: &'a [Request]) -> Self {
        Self { requests, next: 0, held: Vec::new(), open: Vec::new() }
    }

    pub fn hold(&mut self, index: usize) {
        let to = self.requests[index].to;
        match self.held.iter_mut().rfind(|(known, _)| *known == to) {
            Some((_, queue)) => queue.push_back(index),
            None => self.held.push((to, VecDeque::from([index]))),
        }
    }

    /// The next request whose destination can take it.
    pub fn pick(&mut self, limits: &Limits, is_flying: impl Fn(&Open) -> bool) -> Option<usize> {
        let admits = |open: &[Open], to| {
            let (mut there, mut flying) = (0, 0);
            for request in open.iter().filter(|it| it.to == to) {
                if request.was_crowded {
                    return false;
                }
                there += 1;
                flying += usize::from(is_flying(request));
            }
            there == 0 || limits.admits_another(to, there, flying)
        };
        if let Some(position) = self.held.iter().position(|(to, _)| admits(&self.open, *to)) {
            let index = self.held[position].1.pop_front();
            if self.held[position].1.is_empty() {
                self.held.remove(position);
            }
            return index;
        }
        while let Some(request) = self.requests.get(self.next) {
            let index = self.next;
            self.next += 1;
            if admits(&self.open, request.to) {
                return Some(index);
            }
            self.hold(index);
        }
        None
    }

    pub fn position_of(&self, transaction: u32) -> Option<usize> {
        self.open.iter().position(|it| it.transaction == transaction)
    }

    pub fn unsent(&self) -> impl Iterator<Item = usize> {
        let held = self.held.iter().flat_map(|(_, queue)| queue).copied();
        held.chain(self.next..self.requests.len())
    }
}
