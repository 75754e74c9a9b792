//! Sending many requests across a link, to see whether it loses any.

use std::io;

use super::Sweep;
use crate::model::fabric::{Link, PortId};
use crate::model::verification::Crossings;
use crate::probe::Transport;
use crate::probe::exchange::{Reply, Request};
use crate::wire::mad::subnet::NODE_INFO;

/// A link's test ends after a batch of requests if it has lost this many, as each loss holds its
/// node for a whole timeout.
const FIRST_TEST_REQUESTS: usize = 40;
const LATER_TEST_REQUESTS: usize = 200;
const ENOUGH_LOSSES: usize = 10;

impl<T: Transport> Sweep<'_, T> {
    /// The end of `link` by which requests cross it.
    pub(super) fn near_end(&self, link: Link) -> Option<PortId> {
        let ends = link.ends().into_iter();
        let exits =
            ends.filter(|end| self.fabric.is_switch(end.node) || self.fabric.is_local(*end));
        exits.min_by_key(|exit| self.paths.cost(exit.node))
    }

    /// Sends `times` requests across `link`, and as many that stop just short of it, and adds
    /// how they fared to `crossings`.
    pub fn test_link(
        &mut self,
        link: Link,
        times: usize,
        crossings: &mut Crossings,
    ) -> io::Result<()> {
        self.paths.plan(&self.fabric, &self.tally, Some(link));
        let Some(exit) = self.near_end(link) else { return Ok(()) };
        let Some(pair) = self.get_across(exit).zip(self.get(exit, NODE_INFO.id, 0)) else {
            return Ok(());
        };
        let mut left = times;
        while left > 0 && crossings.lost < ENOUGH_LOSSES {
            let batch =
                left.min(if left == times { FIRST_TEST_REQUESTS } else { LATER_TEST_REQUESTS });
            let requests = std::iter::repeat_n(<[Request; 2]>::from(pair.clone()), batch).flatten();
            for [across, before] in self.probe(&Vec::from_iter(requests))?.as_chunks().0 {
                crossings.sent += usize::from(*across != Reply::Cancelled);
                crossings.lost += usize::from(*across == Reply::TimedOut);
                crossings.lost_before += usize::from(*before == Reply::TimedOut);
            }
            left -= batch;
        }
        Ok(())
    }

    /// Sends up to `times` requests across `link`, until one is lost.
    fn cross_until_loss(&mut self, link: Link, times: usize) -> io::Result<()> {
        self.paths.plan(&self.fabric, &self.tally, Some(link));
        let Some(across) = self.near_end(link).and_then(|exit| self.get_across(exit)) else {
            return Ok(());
        };
        for _ in 0..times {
            self.probe(std::slice::from_ref(&across))?;
            if self.has_losses() {
                break;
            }
        }
        Ok(())
    }

    /// Tests each of `links`. The requests that stop short of a link only tell where a loss
    /// happens, so none is sent before there has been one.
    pub fn test(&mut self, links: &[Link], times: usize) -> io::Result<()> {
        for link in links {
            if !self.has_losses() {
                self.cross_until_loss(*link, times)?;
            }
            if self.has_losses() {
                self.test_link(*link, times, &mut Crossings::default())?;
            }
        }
        Ok(())
    }

    /// Sends `times` requests across each of `links`.
    pub fn cross(&mut self, links: &[Link], times: usize) -> io::Result<()> {
        let exits = links.iter().filter_map(|link| {
            link.ends()
                .into_iter()
                .filter(|end| self.fabric.is_switch(end.node))
                .min_by_key(|end| self.paths.cost(end.node))
        });
        let gets: Vec<Request> = exits.filter_map(|exit| self.get_across(exit)).collect();
        (0..times).try_for_each(|_| self.probe(&gets).map(drop))
    }
}
