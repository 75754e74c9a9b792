//! How long a log goes on after its last record. Most of a syslog is no record, and only its other
//! lines show that an error in it is days old.

use bstr::ByteSlice;

use super::chunk::Chunk;
use super::item::Item;
use crate::model::fact::{Claim, Fact};
use crate::model::time::{DAY, Stamp};
use crate::read::carrier::Carrier;
use crate::read::cursor::name;
use crate::read::line::count_lines;

/// Only the lines within this many bytes of the end are looked at. The last chunk has more.
const TAIL: usize = 4096;

#[derive(Default)]
pub struct Ending {
    /// The last line that has a time, with its number.
    last_line: Option<(u64, Fact)>,
}

impl Ending {
    /// Call this for the last chunk.
    pub fn see_chunk(&mut self, chunk: &Chunk) {
        let text = chunk.own_text();
        let start = text.len().saturating_sub(TAIL);
        let whole_lines = text[start..].lines().skip(usize::from(start > 0)).collect::<Vec<_>>();
        let after_last = chunk.first_line + count_lines(text);
        self.last_line = whole_lines.into_iter().rev().zip(1..).find_map(|(line, back)| {
            let Carrier { time, host, .. } = Carrier::peel(line);
            let fact = Fact { host: host.map(name), claim: Claim::LogEnd { time: time?.minute() } };
            Some((after_last.saturating_sub(back), fact))
        });
    }

    /// Where the log ends, if that is over a day after its last record.
    pub fn fact(self, last_record: Option<Stamp>) -> Option<Item> {
        let (line, fact) = self.last_line?;
        let (micros, _) = fact.claim.time()?.since(last_record?)?;
        // With no year, January comes long before the December that it follows.
        (micros.abs() > DAY).then_some(Item::Fact { line, fact })
    }
}
