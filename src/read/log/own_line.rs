//! The lines of `events` as text. They describe records, and are none.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::grammar::GRAMMAR;
use crate::read::pair::holds;

/// Such a line holds one of these.
const HINTS: [&[u8]; 4] = [b": error: ", b": warning: ", b": info: ", b": not und"];

static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    let titles: Vec<String> = GRAMMAR.sources().map(|it| regex::escape(it.title())).collect();
    let event = format!(r"(?:error|warning|info): (?:[0-9+-]\S+ )?(?:{})[ :]", titles.join("|"));
    let shape = format!(r"(?-u):\d+: (?:{event}|not understood: )");
    Regex::new(&shape).expect("a valid pattern")
});

pub fn is_own(line: &[u8]) -> bool {
    HINTS.iter().any(|hint| holds(line, hint)) && SHAPE.is_match(line)
}
