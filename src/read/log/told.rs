//! The lines of facts that were already passed on. Every rank of a job repeats them.

use std::hash::Hasher;
use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::{FxHashSet, FxHasher};

use crate::read::cursor::Cursor;
use crate::read::shape::DIGIT;

const MAX_REMEMBERED: usize = 1 << 16;

/// Where the lines of one shape tell a fact.
pub struct FactLayout {
    /// The process and its GPU, as in `node7:4711:4712 [3]`.
    process: Range<usize>,
    /// The part of the message that does not change the fact.
    varying: Range<usize>,
}

/// The length of the process and GPU that `shape` starts with.
fn process_length(shape: &[u8]) -> Option<usize> {
    let mut rest = Cursor(shape);
    for before in [":", ":", " ["] {
        rest.expect(before)?;
        rest.word(|byte| byte == DIGIT)?;
    }
    rest.expect("]").map(|()| shape.len() - rest.0.len())
}

impl FactLayout {
    /// The fact's rule may match at `start` of `shape`.
    pub fn of(shape: &[u8], start: usize, varies_up_to: Option<u8>) -> Self {
        let (prefix, message) = shape.split_at(start);
        let process_at = |colon: usize| Some(colon..colon + process_length(&prefix[colon..])?);
        let process = prefix.rfind_iter(":").find_map(process_at).unwrap_or(0..0);
        let varying = varies_up_to.and_then(|byte| message.rfind_byte(byte)).unwrap_or(0);
        Self { process, varying: start..start + varying }
    }

    /// A hash of what `line` tells.
    fn gist(&self, line: &[u8]) -> u64 {
        let mut hasher = FxHasher::default();
        hasher.write(&line[..self.process.start]);
        if self.varying.is_empty() {
            hasher.write(&line[self.process.end..]);
        } else {
            hasher.write(&line[self.process.end..self.varying.start]);
            hasher.write(&line[self.varying.end..]);
        }
        hasher.finish()
    }
}

#[derive(Default)]
pub struct Told(FxHashSet<u64>);

impl Told {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether `line` may tell what no line before it did.
    pub fn is_new(&mut self, line: &[u8], layout: &FactLayout) -> bool {
        if self.0.len() >= MAX_REMEMBERED {
            self.0.clear();
        }
        let gist = layout.gist(line);
        !self.0.contains(&gist) && self.0.insert(gist)
    }
}
