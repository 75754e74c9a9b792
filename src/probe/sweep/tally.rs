//! How the requests on each directed route fared.

use rustc_hash::FxHashMap;

use crate::model::fabric::{Fabric, Link, Probes};
use crate::wire::id::DrPath;

/// Room for the routes of the largest subnet's discovery.
const MAX_BACKLOG: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Answered,
    Lost,
    /// Lost on the path to a node that was not yet known.
    LostExploring,
}

/// How many requests on one route had each fate.
#[derive(Default)]
struct Counts {
    answered: u32,
    lost: u32,
    lost_exploring: u32,
}

#[derive(Default)]
pub struct Tally {
    by_route: FxHashMap<DrPath, Counts>,
    /// The hop count and exit ports of each answered request that is not yet in `by_route`.
    /// Answers matter only beside a loss, so most sweeps never need to look their routes up.
    backlog: Vec<u8>,
    has_losses: bool,
}

impl Tally {
    pub fn count(&mut self, path: &DrPath, fate: Fate) {
        self.has_losses |= fate != Fate::Answered;
        if !self.has_losses && self.backlog.len() < MAX_BACKLOG {
            self.backlog.push(path.exits().len() as u8);
            self.backlog.extend(path.exits());
            return;
        }
        self.catch_up();
        let counts = self.by_route.entry(path.clone()).or_default();
        match fate {
            Fate::Answered => counts.answered += 1,
            Fate::Lost => counts.lost += 1,
            Fate::LostExploring => counts.lost_exploring += 1,
        }
    }

    /// Makes [`Self::probes`] complete though nothing was lost.
    pub fn catch_up(&mut self) {
        let mut bytes = std::mem::take(&mut self.backlog).into_iter();
        while let Some(hops) = bytes.next() {
            if let Some(path) = DrPath::of(bytes.by_ref().take(hops.into()).collect()) {
                self.by_route.entry(path).or_default().answered += 1;
            }
        }
    }

    pub fn has_losses(&self) -> bool {
        self.has_losses
    }

    /// In no order. Losses while exploring count on the routes that `counts_all` picks.
    pub fn probes(&self, counts_all: impl Fn(&DrPath) -> bool) -> impl Iterator<Item = Probes> {
        let of_route = move |(path, counts): (&DrPath, &Counts)| {
            let is_counted = counts.lost_exploring > 0 && counts_all(path);
            let lost = counts.lost + if is_counted { counts.lost_exploring } else { 0 };
            Probes { path: path.clone(), answered: counts.answered, lost }
        };
        self.by_route.iter().map(of_route).filter(|it| it.answered + it.lost > 0)
    }

    /// The requests through each link, if any was lost. Losses while exploring count too.
    pub fn by_link(&self, fabric: &Fabric) -> FxHashMap<Link, Losses> {
        let mut links: FxHashMap<Link, Losses> = FxHashMap::default();
        let Some(origin) = fabric.origin.filter(|_| self.has_losses) else { return links };
        for (path, counts) in &self.by_route {
            let hops = fabric.follow(origin.node, path);
            // A route whose last hop has never answered says nothing of the hops before.
            for (exit, entry) in hops.iter().filter(|_| hops.len() == path.exits().len()) {
                let link = links.entry(Link::new(*exit, *entry)).or_default();
                let lost = u64::from(counts.lost + counts.lost_exploring);
                link.lost += lost;
                link.sent += lost + u64::from(counts.answered);
            }
        }
        links
    }
}

#[derive(Clone, Copy, Default)]
pub struct Losses {
    pub lost: u64,
    pub sent: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_from_before_the_first_loss_are_counted() {
        let (mut tally, path) = (Tally::default(), |text: &str| text.parse::<DrPath>().unwrap());
        for route in ["0", "0,1,9", "0,1", "0,1,9"] {
            tally.count(&path(route), Fate::Answered);
        }
        tally.count(&path("0,1,9"), Fate::Lost);
        let mut probes =
            Vec::from_iter(tally.probes(|_| true).map(|it| (it.path, it.answered, it.lost)));
        probes.sort();
        assert_eq!(probes, [(path("0"), 1, 0), (path("0,1"), 1, 0), (path("0,1,9"), 2, 1)]);
    }
}
