//! What the file of each layout provides, and the limit on what it may hold at once.

use std::io::{self, BufRead, BufReader, Read, Take};

use super::batch::{Batch, Order};

/// Of one JSON document, line or journal entry.
pub const MAX_UNIT: u64 = 128 << 20;

pub type Input<'a> = Take<BufReader<&'a mut dyn Read>>;

pub trait Layout {
    /// Adds the next entries to `batch`, and says whether more may follow.
    fn read(&mut self, batch: &mut Batch) -> io::Result<bool>;

    /// The order of its entries, where their times do not tell.
    fn usual_order(&self) -> Order {
        Order::OldestFirst
    }

    /// Why some of it was left as it stood.
    fn flaw(&self) -> Option<String> {
        None
    }
}

/// Fails if `input` has only ended because a unit was too large.
pub fn check_size(input: &Input<'_>) -> io::Result<()> {
    match input.limit() {
        0 => Err(io::Error::other(format!(
            "an export's document or entry has over {} MiB; export less at a time",
            MAX_UNIT >> 20
        ))),
        _ => Ok(()),
    }
}

/// Replaces `line` with the next one and its end, and says whether there was one.
pub fn next_line(input: &mut Input<'_>, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    input.set_limit(MAX_UNIT);
    let length = input.read_until(b'\n', line)?;
    check_size(input).map(|()| length > 0)
}

/// The first lines of `head`, among which an export starts. A prompt or a title may precede it.
pub fn first_lines(head: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    const MAX_PREAMBLE: usize = 12;
    let lines = head.split_inclusive(|byte| *byte == b'\n').take(MAX_PREAMBLE);
    lines.scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)))
}
