//! Which windows stand for a text.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// The length of a window, and so of the shortest text that can be found.
pub const WINDOW: usize = STRIDE + GRAM - 1;
pub const STRIDE: usize = 6;
pub const GRAM: usize = 6;

/// Pieces of the words that fill all logs. A window with them would be found too often.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "erro", "rror", "fail", "iled", "warn", "info", "nccl", "onnec", "ction", "time", "remot",
    "emote", "host", "closed by", "found", "with", "mlx5", "core", "net/", "kern", "start", "send",
    "recv", "count", "rank", "vers", "ware", "0000", "chann", "ssion", "check", "ing ", "user",
];

static COMMON_FINDER: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::new(COMMON).expect("the pieces are few and short"));

/// The offsets in `text` of its rarest window, and of one that outlasts a line break in that.
pub fn offsets(text: &[u8]) -> impl Iterator<Item = usize> + use<> {
    // Many texts are just one window, which leaves nothing to choose.
    if text.len() == WINDOW {
        return Some(0).into_iter().chain(None);
    }
    let mut commonness = vec![0; text.len()];
    for found in COMMON_FINDER.find_overlapping_iter(text) {
        commonness[found.range()].fill(3);
    }
    let cost = |offset: &usize| -> usize {
        let blanks = text[*offset..offset + WINDOW].iter().filter(|byte| **byte == b' ').count();
        blanks + commonness[*offset..offset + WINDOW].iter().sum::<usize>()
    };
    let offsets = || 0..(text.len() + 1).saturating_sub(WINDOW);
    let best = offsets().min_by_key(cost);
    let spare = best.and_then(|best| {
        let breaks: Vec<usize> =
            (best..best + WINDOW).filter(|offset| text[*offset] == b' ').collect();
        let is_clear =
            |offset: &usize| !breaks.iter().any(|at| (*offset..offset + WINDOW).contains(at));
        offsets().filter(is_clear).min_by_key(cost).filter(|spare| *spare != best)
    });
    // Two windows that overlap would be found together, for little gain.
    best.into_iter()
        .chain(spare.filter(|spare| best.is_some_and(|best| best.abs_diff(*spare) > WINDOW / 2)))
}
