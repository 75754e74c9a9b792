//! What one dated reading shows of a part.

use crate::model::counters::{Counters, LEAST_FLAPS, errors};
use crate::model::quality::Quality;
use crate::model::time::Stamp;
use crate::wire::counter::Sign;

/// How a link's counters moved since the reading before.
#[derive(Clone, Copy, Default)]
pub struct Errors {
    /// Of the counters of damage. None with no reading before, or if one is full.
    pub rise: Option<u64>,
    /// Whether they rose by enough to call it a failure.
    pub are_many: bool,
    /// Whether they show that nothing is wrong.
    pub are_clean: bool,
}

#[derive(Clone)]
pub struct State {
    pub time: Stamp,
    /// None if the reading does not say.
    pub is_up: Option<bool>,
    /// Whether it ran faster before.
    pub is_slow: bool,
    /// Whether a scan lost requests across it. Another link on their route may be why.
    pub has_losses: bool,
    /// None if the counters were not read.
    pub errors: Option<Errors>,
    pub raw_ber: Option<f64>,
    pub serial_numbers: Vec<String>,
}

impl Errors {
    pub fn of(now: &Counters, before: Option<&Counters>) -> Self {
        let mut it = Self { rise: before.map(|_| 0), are_many: false, are_clean: true };
        for count in errors(now, before) {
            let rise = count.rise.filter(|_| !count.is_stuck());
            match count.counter.sign {
                Sign::Damage => {
                    it.rise = it.rise.zip(rise).map(|(sum, rise)| sum.saturating_add(rise));
                    it.are_many |= count.rise.is_some_and(|rise| rise >= count.counter.notable);
                    it.are_clean &= !count.matters();
                }
                Sign::Flap => {
                    let has_flapped = count.rise.is_some_and(|rise| rise >= LEAST_FLAPS);
                    it.are_many |= has_flapped;
                    it.are_clean &= !has_flapped && (rise.is_some() || !count.matters());
                }
                _ => {}
            }
        }
        it
    }

    /// Those of both ends of a link.
    pub fn with(self, other: Self) -> Self {
        Self {
            rise: self.rise.zip(other.rise).map(|(one, other)| one.saturating_add(other)),
            are_many: self.are_many || other.are_many,
            are_clean: self.are_clean && other.are_clean,
        }
    }
}

impl State {
    pub fn new(time: Stamp, is_up: Option<bool>) -> Self {
        let serial_numbers = Vec::new();
        Self {
            time,
            is_up,
            is_slow: false,
            has_losses: false,
            errors: None,
            raw_ber: None,
            serial_numbers,
        }
    }

    pub fn add_raw_ber(&mut self, raw_ber: Option<f64>) {
        self.raw_ber = self.raw_ber.into_iter().chain(raw_ber).reduce(f64::max);
    }

    pub fn add_quality(&mut self, quality: Option<&Quality>) {
        let Some(quality) = quality else { return };
        self.add_raw_ber(quality.raw_ber);
        self.serial_numbers.extend(quality.module.as_ref().and_then(|it| it.serial_number.clone()));
        self.serial_numbers.dedup();
    }

    pub fn has_many_errors(&self) -> bool {
        self.errors.is_some_and(|errors| errors.are_many)
    }

    pub fn is_faulty(&self) -> bool {
        self.is_up == Some(false) || self.is_slow || self.has_many_errors()
    }

    pub fn is_healthy(&self, needs_counters: bool) -> bool {
        let is_clean = self.errors.map_or(!needs_counters, |errors| errors.are_clean);
        self.is_up == Some(true)
            && !self.is_slow
            && is_clean
            && !(needs_counters && self.has_losses)
    }
}
