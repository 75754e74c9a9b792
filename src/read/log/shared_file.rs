//! A file of which each thread reads its own blocks, all at once. Text that one core has read and
//! another scans takes longer to cross between their caches than to scan.

use std::fs::File;
use std::io::{self, Read};
use std::mem::replace;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use crossbeam_channel::{Receiver, bounded};

use super::block::Block;
use super::chunk::{Chunk, Chunker};

struct ReaderAt<'a>(&'a File, u64);

impl Read for ReaderAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|count| self.1 += *count as u64)
    }
}

/// A block's place in the line for the chunker.
struct Turn {
    offset: u64,
    /// Closes once the chunker has had the block before.
    before: Receiver<()>,
}

/// `R` is where a block's result goes.
pub struct SharedFile<R> {
    file: File,
    block_size: usize,
    chunker: Mutex<Chunker>,
    next: Mutex<Turn>,
    /// One for each block, in their order.
    replies: Receiver<R>,
    is_over: AtomicBool,
}

impl<R> SharedFile<R> {
    pub fn new(file: File, chunker: Chunker, replies: Receiver<R>) -> Self {
        Self {
            file,
            block_size: chunker.step,
            chunker: Mutex::new(chunker),
            next: Mutex::new(Turn { offset: 0, before: bounded(1).1 }),
            replies,
            is_over: AtomicBool::new(false),
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(Ordering::Relaxed)
    }

    pub fn chunker(&self) -> MutexGuard<'_, Chunker> {
        self.chunker.lock().expect("no reading has panicked")
    }

    /// The turn after this one waits for `done`.
    fn take_turn(&self, done: Receiver<()>) -> (Turn, R) {
        let mut next = self.next.lock().expect("no reading has panicked");
        let following = Turn { offset: next.offset + self.block_size as u64, before: done };
        let reply = self.replies.try_recv().expect("a job's reply is sent before it");
        (replace(&mut next, following), reply)
    }

    /// Reads one more block into the memory of `spare`.
    pub fn next(&self, spare: Vec<u8>) -> (Option<Chunk>, R) {
        let (_until_return, done) = bounded(1);
        let (Turn { offset, before }, reply) = self.take_turn(done);
        let block = Block::read(ReaderAt(&self.file, offset), self.block_size, offset == 0, spare);
        let _ = before.recv();
        let mut chunker = self.chunker();
        let chunk = chunker.add(block);
        self.is_over.store(chunker.is_over, Ordering::Relaxed);
        (chunk, reply)
    }
}
