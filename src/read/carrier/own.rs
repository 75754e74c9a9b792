//! The JSON lines that ibwhy wrote, after a log system or `jq` has written them again.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::read::pair::holds;

const START: &[u8] = br#"{"ibwhy":"#;
const FILE: &[u8] = br#""file""#;

/// `message` with no spaces and with `ibwhy` and `file` first, if it is one of ibwhy's lines.
pub fn restore(message: &[u8]) -> Option<Cow<'_, [u8]>> {
    let as_written = match message.strip_prefix(START) {
        Some([b'0'..=b'9', b',', rest @ ..]) if rest.starts_with(FILE) || !holds(rest, FILE) => {
            return Some(message.into());
        }
        Some([b'0'..=b'9', b',', ..]) => Some(message.into()),
        _ if message.starts_with(b"{") && holds(message, br#""ibwhy""#) => None,
        _ => return None,
    };
    let Ok(mut members) = serde_json::from_slice::<Map<String, Value>>(message) else {
        return as_written;
    };
    let version = members.shift_remove_entry("ibwhy").filter(|(_, version)| version.is_u64())?;
    let first = [Some(version), members.shift_remove_entry("file")].into_iter().flatten();
    serde_json::to_vec(&first.chain(members).collect::<Map<_, _>>()).ok().map(Cow::Owned)
}
