//! Counting the repeats of a record without making an event of each. A summary needs no more.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash, Hasher};

use bstr::ByteSlice;
use foldhash::fast::FixedState;
use rustc_hash::FxHashMap;

use super::item::Item;
use crate::model::event::Event;
use crate::model::time::Stamp;
use crate::read::pattern::draft::Draft;

/// With this many signatures, their counts are passed on and forgotten.
const MAX_SIGNATURES: usize = 14_000;

/// The records after the first of one signature and minute.
#[derive(Default)]
struct Run {
    count: u64,
    /// Microseconds on their clock, if they have one.
    earliest: i64,
    latest: i64,
    /// The first of them.
    event: Option<Box<Event>>,
}

#[derive(Default)]
pub struct Repeats(FxHashMap<u64, Run>);

fn hash_of(draft: &Draft) -> u64 {
    // Fx would let two addresses that differ in their last bytes collide.
    let mut hasher = FixedState::default().build_hasher();
    draft.hash_signature(&mut hasher);
    draft.time.map(Stamp::minute).hash(&mut hasher);
    hasher.finish()
}

impl Repeats {
    /// Takes the record if it repeats one that it was offered before, and tells whether it did.
    #[inline]
    pub fn take(&mut self, line: u64, draft: &mut Draft, quote: &[u8]) -> bool {
        // Each of these tells of its own process.
        if draft.topic.is_none_or(|topic| topic.is_of_process()) {
            return false;
        }
        let run = match self.0.entry(hash_of(draft)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Run::default());
                return false;
            }
        };
        let micros = draft.time.map_or(0, |time| time.micros);
        if run.count == 0 {
            run.event = draft.finish(line, quote.to_str_lossy().into()).map(Box::new);
            (run.earliest, run.latest) = (micros, micros);
        }
        (run.earliest, run.latest) = (run.earliest.min(micros), run.latest.max(micros));
        run.count += 1;
        true
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_SIGNATURES
    }

    /// Passes on what it took: of each signature the earliest, which stands for the others, and
    /// the latest.
    pub fn flush(&mut self, emit: &mut dyn FnMut(Item)) {
        for (_, Run { mut count, earliest, latest, event }) in self.0.drain() {
            let Some(mut event) = event else { continue };
            let at = |micros| event.instance.time.map(|time| Stamp { micros, ..time });
            let (first, last) = (at(earliest), at(latest));
            if first != last {
                event.instance.time = last;
                emit(Item::Event(event.clone()));
                count -= 1;
            }
            (event.instance.time, event.instance.repeats) = (first, count - 1);
            emit(Item::Event(event));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::Reading;
    use crate::read::window::{Bounds, Window};

    /// Returns how many records `log` has.
    fn assert_counted_as_one_by_one(log: &str) -> u64 {
        let open = Bounds { since: None, until: None, zone: None, now: jiff::Timestamp::now() };
        let [counted, one_by_one] = [None, Some(open)].map(|bounds| {
            let reading = Reading { window: Window { zone: None, bounds }, ..Reading::default() };
            reading.evidence(|walk| _ = walk.stream("log", &mut log.as_bytes())).log
        });
        let (groups, wanted) = (counted.groups(), one_by_one.groups());
        let difference = groups.iter().zip(&wanted).find(|(group, wanted)| group != wanted);
        assert_eq!((difference, groups.len()), (None, wanted.len()));
        counted.records()
    }

    #[test]
    fn every_programs_repeats_give_the_summary_that_single_records_do() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/records");
        for path in std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
            let once = std::fs::read_to_string(path).unwrap();
            let at = |time| once.replace("\n", &format!("\n2026-03-03T10:{time}Z "));
            let times = ["15:30", "15:40", "15:02", "16:01", "15:59", "15:31"];
            assert_counted_as_one_by_one(&(once.repeat(3) + &times.map(at).concat()));
        }
    }

    #[test]
    fn no_count_is_lost_among_more_signatures_than_are_remembered() {
        let line = |number: usize| {
            let host = number / 3 % (MAX_SIGNATURES + 9);
            format!("n{host}: ib0: failed send event (status=2, wrid=74 vend_err 67)\n")
        };
        let count = 4 * MAX_SIGNATURES;
        let log = String::from_iter((0..count).map(line));
        assert_eq!(assert_counted_as_one_by_one(&log), count as u64);
    }

    #[test]
    fn a_flood_and_a_second_manager_are_still_seen() {
        let opensm = |text: &str| format!("Mar 03 10:15:02 000250 [1DED56C0] {text}\n");
        let manager = |guid| {
            opensm(&format!("0x02 -> osm_vendor_bind: Mgmt class 0x81 binding to port GUID {guid}"))
        };
        let errors = opensm("0x01 -> sm_mad_ctrl_send_err_cb: ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet(NodeInfo), attr_mod 0x0").repeat(5);
        let flood =
            "Mar  3 10:15:02 gpu7 kernel: mlx5_core 0000:3b:00.0 ib0: Link up\n".repeat(100);
        let log = [manager("0x11"), errors.clone(), manager("0x22"), errors, flood].concat();
        assert_eq!(assert_counted_as_one_by_one(&log), 110);
        let log = crate::read::read_stream("log", log.as_bytes()).log;
        let groups = log.groups().into_iter().map(|(key, tally)| (tally.count, key.is_flood));
        assert_eq!(Vec::from_iter(groups), [(100, true), (5, false), (5, false)]);
    }
}
