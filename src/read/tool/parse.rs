//! Patterns, and the values in their captures.

use crate::wire::id::Lid;
use crate::wire::number;

/// A regular expression that is compiled at its first use.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

pub fn lid(text: &str) -> Option<Lid> {
    number::parse(text).map(Lid).filter(|lid| lid.is_unicast())
}

pub fn group<'a>(captures: &regex::Captures<'a>, name: &str) -> Option<&'a str> {
    captures.name(name).map(|found| found.as_str())
}

pub fn parsed<T: std::str::FromStr>(captures: &regex::Captures<'_>, name: &str) -> Option<T> {
    group(captures, name)?.parse().ok()
}
