//! A log that is still being written.

use memchr::{memchr2, memrchr2};

use super::assemble::Assembler;
use super::chunk::{Chunk, MAX_LINE};
use super::fragment::Fragments;
use super::item::Item;
use super::litter::clean;
use super::progress::ProgressWatch;
use super::scan::Scanner;
use super::site_rules::SiteRules;
use super::traceback::Tracebacks;
use crate::read::line::{AHEAD, BEHIND, count_lines};

/// Takes a log in whatever pieces it arrives.
#[derive(Default)]
pub struct Follower {
    /// Lines that were read, whole lines that wait for more after them, and part of a line.
    text: Vec<u8>,
    waiting: std::ops::Range<usize>,
    lines: u64,
    /// Whether the line that is being written has proved too long.
    is_skipping: bool,
    long_line: Option<u64>,
    scanner: Scanner,
    rules: SiteRules,
    tracebacks: Tracebacks,
    progress: ProgressWatch,
    assembler: Assembler,
}

impl Follower {
    pub fn new(rules: &SiteRules) -> Self {
        Self { rules: rules.clone(), ..Self::default() }
    }

    /// Passes on what waits, and takes what follows for a new log.
    pub fn restart(&mut self, emit: &mut dyn FnMut(Item)) {
        self.pause(emit);
        *self = Self::new(&self.rules);
    }

    fn read_up_to(&mut self, end: usize, emit: &mut dyn FnMut(Item)) {
        let chunk = Chunk::of(
            self.text[..self.waiting.end].to_vec(),
            self.waiting.start..end,
            self.lines + 1,
        );
        let mut fragments = Fragments::default();
        self.scanner.scan(&chunk, &mut fragments);
        self.rules.apply(&chunk, &mut fragments);
        self.tracebacks.read(&chunk, &mut fragments);
        self.progress.read(&chunk, &mut fragments);
        self.assembler.add_all(&mut fragments, emit);
        self.lines += count_lines(chunk.own_text());
        let dropped = self.text.drain(..end.saturating_sub(BEHIND)).len();
        self.waiting = end - dropped..self.waiting.end - dropped;
    }

    /// Adds `bytes`, of which there are so few that only their first line can be too long.
    fn append(&mut self, mut bytes: &[u8]) {
        let start = self.waiting.end;
        let first_end = memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        if self.is_skipping || self.text.len() - start + first_end > MAX_LINE {
            if !self.is_skipping {
                let before = self.lines + count_lines(&self.text[self.waiting.clone()]);
                self.long_line.get_or_insert(before + 1);
            }
            self.text.truncate(start);
            bytes = &bytes[first_end..];
            self.is_skipping = bytes.is_empty();
        }
        let fresh = self.text.len();
        self.text.extend(bytes);
        if let Some(last) = memrchr2(b'\n', b'\r', bytes) {
            self.waiting.end += clean(&mut self.text[start..=fresh + last]);
            self.text.drain(self.waiting.end..=fresh + last);
        }
    }

    pub fn push(&mut self, bytes: &[u8], emit: &mut dyn FnMut(Item)) {
        bytes.chunks(MAX_LINE).for_each(|piece| self.append(piece));
        let ready = self
            .text
            .get(self.waiting.start..self.waiting.end.saturating_sub(AHEAD))
            .unwrap_or_default();
        if let Some(last) = memrchr2(b'\n', b'\r', ready) {
            self.read_up_to(self.waiting.start + last + 1, emit);
        }
    }

    /// Says why lines were skipped, if any were since the last call.
    pub fn take_problem(&mut self) -> Option<String> {
        let line = self.long_line.take()?;
        Some(format!("line {line} is longer than {} MiB, and was skipped", MAX_LINE >> 20))
    }

    /// Takes the records so far for whole, as the writer has paused.
    pub fn pause(&mut self, emit: &mut dyn FnMut(Item)) {
        if !self.waiting.is_empty() {
            self.read_up_to(self.waiting.end, emit);
        }
        self.assembler.flush(emit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_do_not_matter() {
        let log = include_str!("../../../tests/fixtures/records/opensm.txt").repeat(5);
        let items = |size: usize| {
            let (mut follower, mut items) = (Follower::default(), Vec::new());
            log.as_bytes()
                .chunks(size)
                .for_each(|piece| follower.push(piece, &mut |item| items.push(item)));
            follower.pause(&mut |item| items.push(item));
            items
        };
        assert!(items(log.len()).len() > 50);
        assert_eq!(items(37), items(log.len()));
    }

    #[test]
    fn only_an_overlong_line_is_skipped_and_it_is_named() {
        let record = "ib0: failed send event (status=12, wrid=1 vend_err 81)";
        let follow = |filler: String| {
            let (mut follower, mut records) = (Follower::default(), 0);
            let log = format!("{record}\n{filler}{record}\n{record}\n");
            for piece in log.as_bytes().chunks(70_000) {
                follower.push(piece, &mut |_| records += 1);
            }
            follower.pause(&mut |_| records += 1);
            (records, follower.take_problem().unwrap_or_default())
        };
        let problem = "line 2 is longer than 1 MiB, and was skipped".to_owned();
        assert_eq!(follow(" ".repeat(3 * MAX_LINE)), (2, problem));
        assert_eq!(follow("progress\r".repeat(MAX_LINE / 4)), (3, String::new()));
    }
}
