//! The piece of a line that is kept to be shown.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::Item;
use super::secret::{self, masked};
use crate::model::event::Detail;

/// How much of a line is kept before and after the place of interest.
const BEFORE: usize = 160;
const AFTER: usize = 280;
/// A line is not cut to save less than this at its start.
const SLACK: usize = 64;
/// How far around that a secret's name or end is looked for. One line may hold thousands of
/// records, and each must not search all of it.
const CONTEXT: usize = 4096;

/// The text around `place`. Secrets are found before the cut, which may part one from its name.
pub fn excerpt(line: &[u8], place: usize) -> String {
    let start = if place > BEFORE + SLACK { place - BEFORE } else { 0 };
    let end = line.len().min(place + AFTER);
    let offset = start.saturating_sub(CONTEXT);
    let context = &line[offset..line.len().min(end + CONTEXT)];
    let mut shown = start - offset..end - offset;
    let is_mid_character = |byte: &&u8| **byte & 0xc0 == 0x80;
    if start > 0 {
        shown.start += context[shown.clone()].iter().take_while(is_mid_character).count();
    }
    // A word that began before the context may be a secret whose name is out of sight.
    if offset > 0 && context[..shown.start].find_byteset(b" \t\"'").is_none() {
        let rest = context[shown.start..place - offset].find_byteset(b" \t\"'");
        shown.start = rest.map_or(place - offset, |length| shown.start + length);
    }
    let kept = secret::without(context, shown, &secret::find(context));
    let text = kept.trim_ascii().to_str_lossy();
    if start > 0 { format!("...{text}") } else { text.into_owned() }
}

fn mask<T: AsRef<str> + From<String>>(text: &mut T) {
    if let Cow::Owned(kept) = masked(text.as_ref()) {
        *text = kept.into();
    }
}

/// An item that was read back, with what an earlier release left in it masked.
pub fn masked_again(mut item: Item) -> Item {
    use Detail::*;
    match &mut item {
        Item::Event(event) => {
            mask(&mut event.instance.text);
            match &mut event.signature.detail {
                VerbsError(it) | CmError(it) | LinkEvent(it) | DeviceError(it) | HostEvent(it) => {
                    it.about.iter_mut().for_each(mask);
                }
                MadError(it) | SmEvent(it) => it.about.iter_mut().for_each(mask),
                CompletionError(_) | AsyncEvent { .. } => {}
            }
        }
        Item::Unknown { text, .. } => mask(text),
        _ => {}
    }
    item
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_shows_a_piece_of_a_secret() {
        for length in (1..600).chain([CONTEXT - 1, 3 * CONTEXT]) {
            let secret = "Z".repeat(length);
            let before = format!("run HF_TOKEN={secret} then failed");
            let text = excerpt(before.as_bytes(), before.len() - "failed".len());
            assert!(!text.contains('Z') && text.ends_with("then failed"), "{text}");

            let after = format!("failed {} redis://me:ZZZZZZZZ@meta/0", ".".repeat(length));
            assert!(!excerpt(after.as_bytes(), 0).contains('Z'), "{length}");
        }
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let line = "é".repeat(400) + " failed";
        assert_eq!(excerpt(line.as_bytes(), 801), format!("...{} failed", "é".repeat(79)));
    }
}
