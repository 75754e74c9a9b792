//! Seeded random logs, whose decoded values no carrier, split or order may change.

use std::io::Read;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::command::Files;
use crate::dialects::{all_cases, events};

const OUTER: &[&str] = &["", "> ", ">> > ", "logs/job.out:88:", "2026-04-02T11:00:00Z stderr F "];
const INNER: &[&str] =
    &["", " 17: ", "[1,4]<stdout>:", "[rank3]: ", "\x1b[1;31m(Worker pid=9)\x1b[0m "];
const ENDS: &[&str] = &["\n", "\r\n", " \n", "\x1b[0m\n"];

fn logs() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(
        select(Vec::from_iter(all_cases().into_iter().map(|case| case.log))),
        1..12,
    )
}

/// The events of `log`, without what its carrier adds.
fn values(log: String) -> Vec<Value> {
    let mut events = events(log);
    for event in &mut events {
        event
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["text", "time", "rank", "pid", "process"].contains(&key.as_str()));
    }
    events
}

/// Gives its bytes in pieces of the given sizes, as a pipe may.
struct Pieces<'a, I>(&'a [u8], I);

impl<I: Iterator<Item = usize>> Read for Pieces<'_, I> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(self.1.next().unwrap() as u64).read(buffer)
    }
}

/// The width of a blank first line that puts the end of the first chunk `offset` bytes after it.
fn width_before_first_border(offset: usize) -> usize {
    // As in `Sharing::default`, and `line::AHEAD`.
    const CHUNK_BYTES: usize = 256 << 10;
    const READ_AHEAD: usize = 8 << 10;
    CHUNK_BYTES - READ_AHEAD - offset
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_nesting_of_carriers_keeps_the_values(
        logs in logs(), outer in select(OUTER), inner in select(INNER), end in select(ENDS),
    ) {
        let log = logs.join(&"\n".repeat(300));
        let carried = log.lines().map(|line| format!("{outer}{inner}{line}{end}")).collect();
        prop_assert_eq!(values(carried), values(log));
    }

    #[test]
    fn any_split_keeps_the_incidents(
        logs in logs(), sizes in prop::collection::vec(1..100usize, 1..9), border in any::<Index>(),
    ) {
        let (gap, records) = ("\n".repeat(300), logs.concat());
        let log = [&*gap, &records, &"\n".repeat(16 << 10)].concat();
        let wide = " ".repeat(width_before_first_border(gap.len() + border.index(records.len()))) + &log;
        let pieces = Pieces(wide.as_bytes(), sizes.into_iter().cycle());
        let split = ibwhy::diagnose(&ibwhy::read_stream("log", pieces));
        prop_assert_eq!(split, ibwhy::diagnose(&ibwhy::read_stream("log", log.as_bytes())));
    }

    #[test]
    fn any_order_of_inputs_keeps_the_incidents(logs in logs(), swaps in any::<[Index; 12]>()) {
        let files = Files::of(&[]);
        let mut paths = vec![concat!(env!("CARGO_MANIFEST_DIR"), "/samples/bad-cable").into()];
        for (place, log) in logs.iter().enumerate() {
            files.write(&place.to_string(), log);
            paths.push(files.path(&place.to_string()));
        }
        let wanted = ibwhy::diagnose(&ibwhy::read_paths(&paths));
        for (place, other) in (1..paths.len()).zip(swaps) {
            paths.swap(place, other.index(place + 1));
        }
        prop_assert_eq!(ibwhy::diagnose(&ibwhy::read_paths(&paths)), wanted);
    }
}
