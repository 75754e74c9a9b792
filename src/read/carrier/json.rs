//! Records inside a line of JSON: the journal's, a container's, a log system's and `dmesg --json`'s.

use super::clock;
use super::entry::{Entry, Fields};
use super::member::read_object;
use crate::read::cursor::Cursor;

/// The prefilter cannot see into a message that the journal gives as an array of bytes.
pub const HINTS: [&[u8]; 3] = [br#""message":["#, br#""message": ["#, br#""message" : ["#];

/// The entry that `object` is.
pub fn entry(object: &[u8]) -> Option<Entry> {
    let mut fields = Fields::default();
    read_object(object, &mut fields)?;
    fields.finish().map(innermost)
}

/// A collector may ship a whole entry as its message. That one knows better whose it is.
pub fn innermost(outer: Entry) -> Entry {
    let Some(inner) = entry(outer.message.as_bytes()) else { return outer };
    let time = outer.time.into_iter().chain(inner.time).min_by_key(|time| time.clock);
    Entry { host: inner.host.or(outer.host), time, tag: inner.tag.or(outer.tag), ..inner }
}

/// The message of `line`, if it is an object or dmesg's `"msg"` member. dmesg gives the time in
/// the member before.
pub fn unwrap(line: &[u8], line_before: impl FnOnce() -> Vec<u8>) -> Option<Entry> {
    let line = line.trim_ascii();
    if let Some(message) = line.strip_prefix(b"\"msg\":") {
        let before = line_before();
        let mut time = Cursor(before.trim_ascii());
        let time = time.expect("\"time\":").and_then(|()| clock::seconds(time.spaces()));
        return Some(Entry {
            message: serde_json::from_slice(message).ok()?,
            time,
            ..Entry::default()
        });
    }
    line.starts_with(b"{").then(|| entry(line))?
}

/// If not, [`unwrap`] finds no entry in any line of this one's shape.
pub fn may_be_entry(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'{' | b'"', ..])
}
