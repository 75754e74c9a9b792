//! The piece of a line that is kept to be shown.

use std::borrow::Cow;
use std::ops::Range;

use bstr::{ByteSlice, ByteVec};

use super::item::Item;
use super::plan::Foresight;
use super::secret::{self, masked};
use crate::model::event::Detail;
use crate::read::pattern::draft::Draft;

/// How much of a line is kept before and after the offset of interest.
const BEFORE: usize = 160;
const AFTER: usize = 280;
/// A line is not cut to save less than this at its start.
const SLACK: usize = 64;
/// How far around that a secret's name or end is looked for. One line may hold thousands of
/// records, and each must not search all of it.
const CONTEXT: usize = 4096;
const WORD_ENDS: &[u8] = b" \t\"'";

/// The part of a line around an offset of interest. Its secrets are found before it is cut, as the
/// cut may separate one from its name.
pub struct Sample<'a> {
    context: &'a [u8],
    /// These are offsets in `context`.
    shown: Range<usize>,
    secrets: Vec<Range<usize>>,
    is_cut_at_start: bool,
}

impl<'a> Sample<'a> {
    pub fn around(line: &'a [u8], offset: usize, foresight: Foresight<'_>) -> Self {
        let start = if offset > BEFORE + SLACK { offset - BEFORE } else { 0 };
        let end = line.len().min(offset + AFTER);
        let context_start = start.saturating_sub(CONTEXT);
        let context = &line[context_start..line.len().min(end + CONTEXT)];
        let mut shown = start - context_start..end - context_start;
        let is_mid_character = |byte: &&u8| **byte & 0xc0 == 0x80;
        if start > 0 {
            shown.start += context[shown.clone()].iter().take_while(is_mid_character).count();
        }
        // A word that began before the context may be a secret whose name is out of sight.
        if context_start > 0 && context[..shown.start].find_byteset(WORD_ENDS).is_none() {
            let rest = context[shown.start..].find_byteset(WORD_ENDS).unwrap_or(context.len());
            shown.start = (shown.start + rest).min(offset - context_start);
        }
        let secrets = if foresight.may_have_secret() { secret::find(context) } else { Vec::new() };
        Self { context, shown, secrets, is_cut_at_start: start > 0 }
    }

    /// Appends it to `text`.
    pub fn write(self, text: &mut Vec<u8>) {
        let kept = secret::without(self.context, self.shown, &self.secrets);
        if self.is_cut_at_start {
            text.extend(b"...");
        }
        text.extend(kept.trim_ascii());
    }

    pub fn text(self) -> String {
        let mut text = Vec::new();
        self.write(&mut text);
        text.into_string_lossy()
    }

    /// Takes the secrets out of the fields that were read from the line.
    pub fn mask_fields(&self, draft: &mut Draft) {
        for secret in self.secrets.iter().map(|range| &self.context[range.clone()]) {
            // Where two programs write at once, a secret runs into the next line's host.
            for name in [&mut draft.host, &mut draft.peer, &mut draft.device] {
                name.take_if(|name| secret.contains_str(name.as_bytes()));
            }
            // A field that was cut off within a URL no longer shows that it ends in a password.
            if let Some(about) = &mut draft.about
                && let Some((_, last)) = about.rsplit_once("://")
                && secret.starts_with(last.as_bytes())
            {
                about.truncate(about.len() - last.len());
            }
        }
        draft.about.iter_mut().for_each(mask);
    }
}

pub fn excerpt(line: &[u8], offset: usize) -> String {
    Sample::around(line, offset, Foresight::default()).text()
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
