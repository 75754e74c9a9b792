//! Quoting and wrapping, as mail programs do them.

use super::Carrier;
use crate::read::cursor::Cursor;

/// Mail is wrapped at 72 to 80 columns, and quoting adds to that.
const WRAP_COLUMNS: std::ops::RangeInclusive<usize> = 64..=100;

/// `line` without the `> ` of its quoting, and without its indent.
pub fn unquote(line: &[u8]) -> &[u8] {
    // Files that were joined leave their byte-order marks at the starts of lines.
    let mut cursor = Cursor(line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line));
    cursor.take_while(|byte| matches!(byte, b'>' | b' ' | b'\t'));
    cursor.0
}

/// Whether mail would have broken `line`, and so has not.
pub fn is_too_long(line: &[u8]) -> bool {
    line.len() > *WRAP_COLUMNS.end()
}

/// Whether `next` may be the rest of `line`: its first word had no room there, and it has no
/// prefix of its own. A false positive is harmless, as each line is also read by itself.
pub fn may_wrap(line: &[u8], next: &[u8]) -> bool {
    if is_too_long(line) {
        return false;
    }
    let next = unquote(next);
    let first_word = Cursor(next).take_while(|byte| byte != b' ');
    !first_word.is_empty()
        && !unquote(line).is_empty()
        && line.len() + 1 + first_word.len() > *WRAP_COLUMNS.start()
        && Carrier::peel(next).time.is_none()
}
