//! Shares out the room for groups: among priorities, then kinds, then windows.
//!
//! Whatever has been coarsened is charged its whole share from then on, however little it takes.
//! So more records can only shrink a share, and the outcome depends on the records alone, not on
//! when shedding ran.

use rustc_hash::FxHashMap;

use super::key::Key;
use super::kind::{Kind, Priority};
use super::level::Level;
use super::window::{Period, Width};

/// The demand of what has been coarsened: more than any share.
const UNBOUNDED: usize = usize::MAX;

/// Of the limit, in percent: what shedding leaves, so that it need not run again soon.
const BUDGET: usize = 80;
/// What errors cannot take from routine records and echoes.
const RESERVE: usize = 10;
/// Windows are joined sooner than left with less than this.
const MIN_SHARE: usize = 2;

fn total(demands: impl IntoIterator<Item = usize>) -> usize {
    demands.into_iter().fold(0, usize::saturating_add)
}

/// The max-min fair share: the largest cap on each demand under which all fit in `room`.
fn fair_share(demands: impl IntoIterator<Item = usize>, mut room: usize) -> usize {
    let mut demands: Vec<usize> = demands.into_iter().collect();
    demands.sort_unstable();
    for (index, demand) in demands.iter().enumerate() {
        let share = room / (demands.len() - index);
        if *demand > share {
            return share;
        }
        room -= demand;
    }
    UNBOUNDED
}

/// The windows of one kind that have been coarsened.
#[derive(Clone, Debug, Default)]
struct Windows {
    width: Width,
    levels: FxHashMap<Period, Level>,
}

impl Windows {
    fn split<'a>(&self, keys: &[&'a Key]) -> FxHashMap<Period, Vec<&'a Key>> {
        let mut windows: FxHashMap<Period, Vec<&Key>> = FxHashMap::default();
        for key in keys {
            windows.entry(key.window(self.width)).or_default().push(key);
        }
        windows
    }

    fn demand(&self, window: &Period, keys: &[&Key]) -> usize {
        if self.levels.contains_key(window) { UNBOUNDED } else { keys.len() }
    }

    fn widen(&mut self, width: Width) {
        self.width = width;
        for (window, level) in std::mem::take(&mut self.levels) {
            let joined = self.levels.entry(width.window(window, None)).or_insert(level);
            *joined = joined.join(level);
        }
    }

    fn fit(&mut self, keys: &[&Key], room: usize, min_share: usize) {
        let (windows, mut share) = loop {
            let windows = self.split(keys);
            let demands = windows.iter().map(|(window, keys)| self.demand(window, keys));
            let share = fair_share(demands, room);
            match self.width.wider() {
                Some(wider) if share < min_share => self.widen(wider),
                _ => break (windows, share),
            }
        };
        // Joining windows frees room, but cannot bring back what they had shed.
        if self.width != Width::default() {
            share = share.min(min_share);
        }
        for (window, keys) in windows {
            if self.demand(&window, &keys) > share {
                let level = self.levels.entry(window).or_insert(Level::FINEST);
                *level = level.fit(&keys, self.width, share);
            }
        }
    }
}

/// What each kind of record sheds in each window. Empty until the limit is first passed.
#[derive(Clone, Debug, Default)]
pub struct Plan(FxHashMap<Kind, Windows>);

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, key: &mut Key) {
        if !self.is_empty()
            && let Some(windows) = self.0.get(&key.kind())
            && let Some(level) = windows.levels.get(&key.window(windows.width))
        {
            level.apply(key, windows.width);
        }
    }

    /// Sheds as much more as brings `keys` well under `limit`.
    pub fn fit<'a>(&mut self, keys: impl Iterator<Item = &'a Key>, limit: usize) {
        let percent = |part: usize| limit * part / 100;
        let mut kinds: FxHashMap<Kind, Vec<&Key>> = FxHashMap::default();
        keys.for_each(|key| kinds.entry(key.kind()).or_default().push(key));
        let (errors, others): (Vec<_>, Vec<_>) = kinds
            .iter()
            .map(|(kind, keys)| {
                (*kind, if self.0.contains_key(kind) { UNBOUNDED } else { keys.len() })
            })
            .partition(|(kind, _)| kind.priority == Priority::Error);
        let demand = |kinds: &[(Kind, usize)]| total(kinds.iter().map(|(_, demand)| *demand));
        let for_errors = percent(BUDGET) - demand(&others).min(percent(RESERVE));
        let for_others = percent(BUDGET).saturating_sub(demand(&errors)).max(percent(RESERVE));
        for (demands, room) in [(errors, for_errors), (others, for_others)] {
            let share = fair_share(demands.iter().map(|(_, demand)| *demand), room);
            for (kind, _) in demands.into_iter().filter(|(_, demand)| *demand > share) {
                self.0.entry(kind).or_default().fit(&kinds[&kind], share, percent(MIN_SHARE));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_demands_are_met_and_large_ones_split_the_rest() {
        assert_eq!(fair_share([10, 500, UNBOUNDED, 20], 100), 35);
        assert_eq!(fair_share([10, 90], 100), UNBOUNDED);
    }
}
