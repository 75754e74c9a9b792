//! The stretches of time within which records are counted together.

use super::hash::hash_of;
use crate::model::time::{Clock, DAY, HOUR, MINUTE, Stamp};

/// When the records of a key were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Period {
    Untimed,
    /// Its start.
    Time(Clock, i64),
    /// Stands in for a window where there is no date: the first bits of a hash of the input's name.
    Inputs(u64),
}

impl Period {
    pub fn minute(time: Option<Stamp>) -> Self {
        time.map_or(Self::Untimed, |time| Self::Time(time.clock, time.micros).floor(MINUTE))
    }

    pub fn floor(self, length: i64) -> Self {
        match self {
            Self::Time(clock, micros) => Self::Time(clock, micros - micros.rem_euclid(length)),
            _ => self,
        }
    }
}

/// How often windows were joined. At first each is an hour, or one input that has no dates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Width(u32);

impl Width {
    /// Over 10,000 years.
    const WIDEST: Self = Self(26);
    /// The first joining leaves at most 2 to this power of windows without dates.
    const INPUT_BITS: u32 = 7;

    pub fn wider(self) -> Option<Self> {
        (self != Self::WIDEST).then_some(Self(self.0 + 1))
    }

    /// Each length is a multiple of the one before, so that windows only ever join.
    pub fn micros(self) -> i64 {
        match self.0 {
            0 => HOUR,
            step @ 1..=3 => (3 * HOUR) << (step - 1),
            step => DAY << (step - 4),
        }
    }

    /// The window that holds `period` of `input`.
    pub fn window(self, period: Period, input: Option<&str>) -> Period {
        let hash = match period {
            Period::Time(clock, _) if clock != Clock::Uptime => return period.floor(self.micros()),
            Period::Inputs(hash) => hash,
            _ => hash_of(&input),
        };
        match self.0 {
            0 => Period::Inputs(hash),
            step => Period::Inputs(hash & !(u64::MAX >> Self::INPUT_BITS.saturating_sub(step - 1))),
        }
    }
}
