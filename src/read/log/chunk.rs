//! A stream as runs of whole, clean lines that can be scanned apart.

use std::hash::BuildHasher;
use std::io::{self, Read};
use std::mem::swap;
use std::ops::Range;

use memchr::{memchr2, memrchr2};
use rustc_hash::FxBuildHasher;

use super::block::{Block, OVERLAP};
use super::litter;
use crate::read::line::{AHEAD, BEHIND, count_lines};
use crate::read::tool::own_report;

/// A longer line is no log line, and is skipped.
pub const MAX_LINE: usize = 1 << 20;

/// Some lines, with enough around them that no result depends on where chunks end.
#[derive(Default)]
pub struct Chunk {
    /// May be longer than `length`, so that a used chunk is filled again without being cleared.
    buffer: Vec<u8>,
    length: usize,
    /// The lines that this chunk owns.
    pub own: Range<usize>,
    /// The number of the first of them.
    pub first_line: u64,
    /// Tells the inputs of one run apart.
    pub input: usize,
    pub is_last: bool,
}

impl Chunk {
    pub fn of(buffer: Vec<u8>, own: Range<usize>, first_line: u64) -> Self {
        Self { length: buffer.len(), buffer, own, first_line, input: 0, is_last: false }
    }

    pub fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub fn own_text(&self) -> &[u8] {
        &self.buffer[self.own.clone()]
    }

    pub fn blank(&mut self, range: Range<usize>) {
        self.buffer[range].fill(b' ');
    }

    /// Every other has some of the lines before its own.
    pub fn is_first(&self) -> bool {
        self.own.start == 0
    }
}

/// Cuts one stream into chunks.
pub struct Chunker {
    /// The size of its blocks.
    pub step: usize,
    input: usize,
    /// A hash of the stream's start.
    pub head: u64,
    /// What the last chunk left: lines that it owned, clean lines, and part of a line.
    carry: Vec<u8>,
    own_start: usize,
    clean_end: usize,
    is_skipping: bool,
    /// How many the blocks so far have held.
    line_ends: u64,
    pub is_over: bool,
    /// How many lines the chunks so far have owned.
    pub lines: u64,
    pub first_long_line: Option<u64>,
    /// How many over-long lines were reports of ibwhy's, and so no loss.
    pub long_reports: u64,
    /// Why the stream ended early. What came before is kept.
    pub error: Option<io::Error>,
}

impl Chunker {
    /// Chunks own about `step` bytes. `input` is the stream's number.
    pub fn new(step: usize, input: usize) -> Self {
        Self {
            input,
            head: 0,
            step: step.clamp(1, MAX_LINE),
            carry: Vec::new(),
            own_start: 0,
            clean_end: 0,
            is_skipping: false,
            line_ends: 0,
            is_over: false,
            lines: 0,
            first_long_line: None,
            long_reports: 0,
            error: None,
        }
    }

    /// The carry and then the block, which is not moved if the carry just fits in front.
    fn join(&mut self, Block { mut buffer, start, end, .. }: Block) -> Chunk {
        let length = self.carry.len() + end - start;
        if self.carry.len() == start {
            buffer[..start].copy_from_slice(&self.carry);
        } else {
            self.carry.extend_from_slice(&buffer[start..end]);
            swap(&mut self.carry, &mut buffer);
        }
        Chunk { buffer, length, ..Chunk::default() }
    }

    /// Deals with what follows the last line end.
    fn finish(&mut self, chunk: &mut Chunk, ending: io::Result<()>) {
        (self.is_over, self.error) = (true, ending.err());
        let fresh = chunk.length;
        // A line that was cut off may end in half a number.
        if self.error.is_none() && fresh > self.clean_end {
            chunk.buffer.resize(chunk.buffer.len().max(fresh + 1), 0);
            chunk.buffer[fresh] = b'\n';
            chunk.length += 1;
            self.line_ends += 1;
            self.settle(chunk, fresh, false);
        }
    }

    fn remove(chunk: &mut Chunk, range: Range<usize>) {
        chunk.buffer.copy_within(range.end..chunk.length, range.start);
        chunk.length -= range.len();
    }

    /// Takes in the bytes from `fresh` on. Only the first line there can be too long.
    fn settle(&mut self, chunk: &mut Chunk, mut fresh: usize, may_hold_litter: bool) {
        let first_end = memchr2(b'\n', b'\r', &chunk.text()[fresh..]).map(|offset| fresh + offset);
        let line = self.clean_end..first_end.unwrap_or(chunk.length);
        if self.is_skipping || line.len() > MAX_LINE {
            let before = &chunk.buffer[self.own_start..line.start];
            if self.is_skipping {
                // It was judged by its start.
            } else if own_report::is_json(&chunk.buffer[line.clone()]) {
                self.long_reports += 1;
            } else {
                self.first_long_line.get_or_insert_with(|| self.lines + count_lines(before) + 1);
            }
            self.is_skipping = first_end.is_none();
            fresh = line.start;
            Self::remove(chunk, line);
        }
        if let Some(last) = memrchr2(b'\n', b'\r', &chunk.text()[fresh..]) {
            let end = fresh + last + 1;
            let is_clean =
                !may_hold_litter && !litter::may_be_in(&chunk.buffer[self.clean_end..fresh]);
            let lines = &mut chunk.buffer[self.clean_end..end];
            self.clean_end += if is_clean { lines.len() } else { litter::clean(lines) };
            Self::remove(chunk, self.clean_end..end);
        }
    }

    /// Where the lines end that have enough text after them.
    fn own_end(&self, chunk: &Chunk) -> Option<usize> {
        if self.is_over {
            return Some(self.clean_end);
        }
        let ready = chunk.buffer.get(self.own_start..self.clean_end.checked_sub(AHEAD)?)?;
        let length = memrchr2(b'\n', b'\r', ready)? + 1;
        (length >= self.step / 2).then_some(self.own_start + length)
    }

    /// Adds a block of `reader`, in the memory of `spare`.
    pub fn read(&mut self, reader: impl Read, spare: Vec<u8>) -> Option<Chunk> {
        self.add(Block::read(reader, self.step, self.carry.is_empty(), spare))
    }

    /// The chunk that the stream's next block completes, if any.
    pub fn add(&mut self, mut block: Block) -> Option<Chunk> {
        if self.is_over {
            return None;
        }
        self.line_ends += block.line_ends;
        let (fresh, may_hold_litter) = (self.carry.len(), block.may_hold_litter);
        let ending = block.ending.take();
        let mut chunk = self.join(block);
        self.settle(&mut chunk, fresh, may_hold_litter);
        if let Some(ending) = ending {
            self.finish(&mut chunk, ending);
        }
        let Some(own_end) = self.own_end(&chunk) else {
            chunk.buffer.truncate(chunk.length);
            self.carry = chunk.buffer;
            return None;
        };
        let kept = own_end.saturating_sub(BEHIND).min(chunk.length.saturating_sub(OVERLAP));
        chunk.text()[kept..].clone_into(&mut self.carry);
        (chunk.own, chunk.first_line, chunk.length) =
            (self.own_start..own_end, self.lines + 1, self.clean_end);
        (chunk.input, chunk.is_last) = (self.input, self.is_over);
        if chunk.is_first() {
            self.head = FxBuildHasher.hash_one(&chunk.text()[..chunk.length.min(AHEAD)]);
        }
        self.lines = self.line_ends - count_lines(&chunk.text()[own_end..]);
        (self.own_start, self.clean_end) = (own_end - kept, self.clean_end - kept);
        Some(chunk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owned(mut text: &[u8], step: usize) -> (String, Option<u64>) {
        let mut chunker = Chunker::new(step, 1);
        let mut all = Vec::new();
        while !chunker.is_over {
            let Some(chunk) = chunker.read(&mut text, Vec::new()) else { continue };
            assert_eq!(chunk.first_line, count_lines(&all) + 1);
            all.extend(chunk.own_text());
        }
        assert_eq!(chunker.lines, count_lines(&all));
        (String::from_utf8(all).unwrap(), chunker.first_long_line)
    }

    #[test]
    fn litter_goes_wherever_the_reads_end() {
        let text = "\x1b[31mred\x1b[0m\u{a0}à\0\0\n".repeat(2000);
        for step in [1, 7, 4096, MAX_LINE] {
            assert_eq!(owned(text.as_bytes(), step), ("red à\n".repeat(2000), None));
        }
    }

    #[test]
    fn a_long_line_is_emptied_and_its_neighbours_stay() {
        for step in [1000, MAX_LINE] {
            let text = format!("a\n{}\nb", "x".repeat(MAX_LINE + 1));
            assert_eq!(owned(text.as_bytes(), step), ("a\n\nb\n".to_owned(), Some(2)));
            assert_eq!(owned(text.replacen('x', "", 1).as_bytes(), step).1, None);
        }
    }
}
