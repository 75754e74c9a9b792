//! The JSON lines that ibwhy wrote, after a log system or `jq` has written them again.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::read::pair::holds;

const START: &[u8] = br#"{"ibwhy":"#;

/// `message` with no spaces and with `ibwhy` and `file` first, if it is one of ibwhy's lines.
pub fn restore(message: &[u8]) -> Option<Cow<'_, [u8]>> {
    if matches!(message.strip_prefix(START), Some([b'0'..=b'9', b',', ..])) {
        return Some(message.into());
    }
    let is_likely = message.starts_with(b"{") && holds(message, br#""ibwhy""#);
    let mut members: Map<String, Value> =
        is_likely.then(|| serde_json::from_slice(message).ok())??;
    let version = members.shift_remove_entry("ibwhy").filter(|(_, version)| version.is_u64())?;
    let first = [Some(version), members.shift_remove_entry("file")].into_iter().flatten();
    serde_json::to_vec(&first.chain(members).collect::<Map<_, _>>()).ok().map(Cow::Owned)
}
