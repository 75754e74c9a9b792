//! The piece of a line that is kept to be shown.

use std::borrow::Cow;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use crate::read::pair::Pair;

/// How much of a line is kept before and after the place of interest.
const BEFORE: usize = 160;
const AFTER: usize = 280;

static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)((?:m|sa|local|remote)[_ ]?key(?: is| of)?[ .:=(\[]*)(?:0x[0-9a-f]+|[0-9a-f]{16}|[0-9]+\b)";
    Regex::new(pattern).expect("a valid pattern")
});

/// `text` without the values of management keys.
pub fn masked(text: &str) -> Cow<'_, str> {
    let may_hold_key = Pair::of(b"key", 0, 2).find_map(text.as_bytes(), Some).is_some();
    if may_hold_key { KEY.replace_all(text, "$1(not shown)") } else { text.into() }
}

/// The text around `place`, with management keys masked.
pub fn excerpt(line: &[u8], place: usize) -> String {
    let start = place.saturating_sub(BEFORE);
    // A key must not be cut from its name, so the cut comes after the masking.
    let wide = &line[start.saturating_sub(64)..line.len().min(place + AFTER)];
    let text = wide.trim_ascii().to_str_lossy();
    let text = masked(&text).into_owned();
    if start > 64 { format!("...{}", &text[text.ceil_char_boundary(64)..]) } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn management_keys_are_masked_and_memory_keys_are_not() {
        let line = b"M_Key 0x00000000deadbeef, sm_key: 17, m_key....0x5e, rkey 0x6029";
        assert_eq!(
            excerpt(line, 0),
            "M_Key (not shown), sm_key: (not shown), m_key....(not shown), rkey 0x6029"
        );
    }
}
