//! A few short words, looked for in a line or in its shape.

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::shape;

/// Each finder is built at its first use.
pub struct Keywords {
    words: fn() -> Vec<String>,
    in_text: OnceLock<AhoCorasick>,
    in_shape: OnceLock<AhoCorasick>,
}

impl Keywords {
    pub const fn new(words: fn() -> Vec<String>) -> Self {
        Self { words, in_text: OnceLock::new(), in_shape: OnceLock::new() }
    }

    fn finder(&self, spell: fn(&[u8]) -> Vec<u8>) -> AhoCorasick {
        let words = (self.words)().into_iter().map(|word| spell(word.as_bytes()));
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words);
        finder.expect("the words are few and short")
    }

    /// The first in `text` from `from` on.
    pub fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        let finder = self.in_text.get_or_init(|| self.finder(<[u8]>::to_vec));
        Some(finder.find(Input::new(text).range(from..))?.range())
    }

    /// If not, no line of this shape holds any.
    pub fn may_be_in(&self, shape: &[u8]) -> bool {
        self.in_shape.get_or_init(|| self.finder(shape::of)).is_match(shape)
    }
}
