//! Removing what terminals and copying leave in a log's lines.

use std::sync::LazyLock;

use memchr::memchr3;
use regex::bytes::Regex;

/// Colour and cursor codes, NULs, and (in the group) no-break spaces.
static LITTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\x1b\[[0-9;?]{0,32}[A-Za-z]|\x00+|(\xc2\xa0)").expect("a valid pattern")
});

/// The bytes that it starts with.
pub const STARTS: [u8; 3] = [0x1b, 0, 0xc2];

pub fn may_be_in(text: &[u8]) -> bool {
    memchr3(STARTS[0], STARTS[1], STARTS[2], text).is_some()
}

/// Cleans `lines` in place, and returns their new length.
pub fn clean(lines: &mut [u8]) -> usize {
    if !may_be_in(lines) {
        return lines.len();
    }
    let (mut from, mut to) = (0, 0);
    loop {
        let litter = LITTER.find_at(lines, from).map(|it| it.range());
        let end = litter.as_ref().map_or(lines.len(), |litter| litter.start);
        lines.copy_within(from..end, to);
        to += end - from;
        let Some(litter) = litter else { return to };
        if lines[litter.start] == 0xc2 {
            lines[to] = b' ';
            to += 1;
        }
        from = litter.end;
    }
}
