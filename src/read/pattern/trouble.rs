//! Whether a line speaks of trouble at all.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::read::shape;

/// Stems, so that they fit either case of the first letter and stay few enough to vectorise.
#[rustfmt::skip]
const STEMS: &[&str] = &[
    "rror", "ERR", "fail", "Fail", "FAIL", "WARN", "warn", "Warn", "imeout", "imed out", "atal", "FATAL",
    "nable to", "ouldn't", "ould not", "annot ", "an't ", "nexpected",
];

fn finder(spell: fn(&[u8]) -> Vec<u8>) -> AhoCorasick {
    let stems = STEMS.iter().map(|stem| spell(stem.as_bytes()));
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(stems);
    finder.expect("the stems are few and short")
}

pub fn speaks_of_trouble(line: &[u8]) -> bool {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| finder(<[u8]>::to_vec));
    FINDER.is_match(line)
}

/// If not, no line of this shape does.
pub fn may_speak_of_trouble(shape: &[u8]) -> bool {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| finder(shape::of));
    FINDER.is_match(shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stem_shows_in_its_lines_shape() {
        for line in STEMS.iter().map(|stem| format!("mlx5_0: {stem} 12")) {
            assert!(speaks_of_trouble(line.as_bytes()), "{line}");
            assert!(may_speak_of_trouble(&shape::of(line.as_bytes())), "{line}");
        }
        let healthy = b"about the firmware version 28.39";
        assert!(!speaks_of_trouble(healthy) && !may_speak_of_trouble(&shape::of(healthy)));
    }
}
