//! Lines that ibwhy printed and that each stand alone: those of `events` as text, and metrics.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::grammar::GRAMMAR;
use crate::read::pair::holds;

/// Such a line holds one of these.
const HINTS: [&[u8]; 5] = [b": error: ", b": warning: ", b": info: ", b": not und", b"ibwhy_"];

static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    let titles: Vec<String> = GRAMMAR.sources().map(|it| regex::escape(it.title())).collect();
    let event = format!(r"(?:error|warning|info): (?:[0-9+-]\S+ )?(?:{})[ :]", titles.join("|"));
    let shape = format!(r"(?-u):\d+: (?:{event}|not understood: )|^(?:# HELP )?ibwhy_[a-z_]+[{{ ]");
    Regex::new(&shape).expect("a valid pattern")
});

pub fn is_own(line: &[u8]) -> bool {
    HINTS.iter().any(|hint| holds(line, hint)) && SHAPE.is_match(line)
}
