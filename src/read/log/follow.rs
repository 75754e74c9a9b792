//! A log that is still being written.

use super::Item;
use super::assemble::Assembler;
use super::chunk::{AHEAD, BEHIND, Chunk, MAX_LINE, clean, count_lines};
use super::fragment::Fragments;
use super::scan::Scanner;

/// Takes a log in whatever pieces it arrives.
#[derive(Default)]
pub struct Follower {
    /// Lines that were read, whole lines that wait for more after them, and part of a line.
    text: Vec<u8>,
    waiting: std::ops::Range<usize>,
    lines: u64,
    scanner: Scanner,
    assembler: Assembler,
}

impl Follower {
    fn read_up_to(&mut self, end: usize, emit: &mut dyn FnMut(Item)) {
        let chunk = Chunk::of(
            self.text[..self.waiting.end].to_vec(),
            self.waiting.start..end,
            self.lines + 1,
        );
        let mut fragments = Fragments::default();
        self.scanner.scan(&chunk, &mut fragments);
        self.assembler.add_all(&mut fragments, emit);
        self.lines += count_lines(chunk.own_text());
        let dropped = self.text.drain(..end.saturating_sub(BEHIND)).len();
        self.waiting = end - dropped..self.waiting.end - dropped;
    }

    pub fn push(&mut self, bytes: &[u8], emit: &mut dyn FnMut(Item)) {
        let fresh = self.waiting.end;
        self.text.extend(bytes);
        match memchr::memrchr(b'\n', &self.text[fresh..]) {
            Some(last) => {
                self.waiting.end += clean(&mut self.text[fresh..=fresh + last]);
                self.text.drain(self.waiting.end..=fresh + last);
            }
            None if self.text.len() - fresh > MAX_LINE => self.text.truncate(fresh),
            None => {}
        }
        let ready = self
            .text
            .get(self.waiting.start..self.waiting.end.saturating_sub(AHEAD))
            .unwrap_or_default();
        if let Some(last) = memchr::memrchr(b'\n', ready) {
            self.read_up_to(self.waiting.start + last + 1, emit);
        }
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
        let log = include_str!("../../../tests/fixtures/records/subnet.txt").repeat(5);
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
}
