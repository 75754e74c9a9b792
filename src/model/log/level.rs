//! How coarse the records of one kind are in one window.

use rustc_hash::FxHashSet;

use super::hash::hash_of;
use super::key::Key;
use super::loss::Loss;
use super::window::Width;
use crate::model::time::{DAY, HOUR};

#[derive(Clone, Copy, Debug)]
pub struct Level {
    loss: Loss,
    /// Signatures that hash below this are the sample, which loses no more than its particulars.
    threshold: u64,
}

impl Level {
    pub const FINEST: Self = Self { loss: Loss::Nothing, threshold: u64::MAX };

    /// The level at which two windows that are joined can both be counted.
    pub fn join(self, other: Self) -> Self {
        Self { loss: self.loss.max(other.loss), threshold: self.threshold.min(other.threshold) }
    }

    pub fn apply(self, key: &mut Key, width: Width) {
        let mut loss = key.loss.max(self.loss.min(Loss::Particulars));
        key.period = match loss {
            Loss::Nothing => key.period,
            Loss::Minute => key.period.floor(HOUR),
            Loss::Hour => key.period.floor(DAY.min(width.micros())),
            _ => key.window(width),
        };
        loss.apply(&mut key.signature);
        if self.loss > loss && (loss >= Loss::Peer || hash_of(&key.signature) >= self.threshold) {
            loss = self.loss;
            loss.apply(&mut key.signature);
        }
        if loss == Loss::Input {
            key.input = None;
        }
        key.loss = loss;
    }

    /// The distinct keys that `keys` become.
    fn outcome(self, keys: &[&Key], width: Width) -> Outcome {
        let (mut seen, mut outcome) = (FxHashSet::default(), Outcome::default());
        for key in keys {
            let mut key = (*key).clone();
            self.apply(&mut key, width);
            if !seen.insert(hash_of(&key)) {
                continue;
            } else if key.loss < Loss::Peer {
                outcome.whole.push(hash_of(&key.signature));
            } else {
                outcome.rest += 1;
            }
        }
        outcome
    }

    /// The finest level, from this one on, at which `keys` make at most `room` groups.
    pub fn fit(self, keys: &[&Key], width: Width, room: usize) -> Self {
        use Loss::*;
        for loss in [Minute, Hour, Day, Particulars] {
            let level = Self { loss, ..self };
            if loss >= self.loss && level.outcome(keys, width).whole.len() <= room {
                return level;
            }
        }
        // Half of the room is the sample's, so that the rest cannot crowd it out.
        let (half, mut level) = (room / 2, Self { loss: self.loss.max(Peer), ..self });
        let mut hashes = level.outcome(keys, width).whole;
        if hashes.len() > half {
            level.threshold = *hashes.select_nth_unstable(half).1;
        }
        let fitting = [Peer, Device, Host].into_iter().find(|&loss| {
            loss >= level.loss && Self { loss, ..level }.outcome(keys, width).rest <= room - half
        });
        Self { loss: fitting.unwrap_or(Input), ..level }
    }
}

#[derive(Default)]
struct Outcome {
    /// The hashes of the signatures that keep both ends.
    whole: Vec<u64>,
    /// How many keys do not.
    rest: usize,
}
