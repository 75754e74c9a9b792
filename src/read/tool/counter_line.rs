//! Lines that give counters, wherever their heading is.

use bstr::ByteSlice;

use super::parse::pattern;
use crate::read::carrier::Carrier;
use crate::wire::counter::{Counter, Sign, Spelling};

/// Whether only a RoCE port's `ethtool -S` has a counter of this name.
pub fn is_of_ethernet(name: &str) -> bool {
    Spelling::of(name).is_some()
}

/// Whether no other program is likely to count something of this name.
pub fn is_unmistakable(name: &str) -> bool {
    /// `send_err` is too short to tell.
    const SHORTEST: usize = 8;
    Counter::named(name).is_some_and(|counter| {
        let words = name.split('_').count();
        let is_damage = matches!(counter.sign, Sign::Damage | Sign::Flap | Sign::Hardware);
        is_of_ethernet(name)
            || is_damage && name.len() >= SHORTEST + usize::from(words > 1)
            || counter.is_error() && words > 2 && name != "out_of_sequence"
    })
}

/// Whether `line` only gives counters. Their names may hold a status, as `rx_loc_len_err` does.
pub fn only_counts(line: &[u8]) -> bool {
    let counts = pattern!(concat!(
        r#"^(?:\S*[:/-])?\s*"?[a-z][a-z0-9]*(?:_[a-z0-9]+){2,}"?[: ] *[0-9]+,?$"#,
        r"|^link [A-Za-z0-9_.-]+/[0-9]+(?: +[A-Za-z0-9_]+ [0-9]+)+$",
        r#"|^\[\{"ifname": ?"[^"]+", ?"port": ?[0-9]+,"#,
    ));
    let message = Carrier::peel(line).message.trim_ascii_end();
    matches!(message.last(), Some(b'0'..=b'9' | b',' | b']'))
        && message.to_str().is_ok_and(|text| counts.is_match(text))
}
