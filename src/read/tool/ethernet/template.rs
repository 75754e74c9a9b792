//! A line with slots for its values.
//!
//! `{}` is a word, and `{..}` some text or the rest of the line. A space is any white space, or
//! none. A template matches the start of a line, or after a `*` the start of any word; a `$` is
//! the line's end.

use super::field::Field;
use super::row::Row;

/// No layout has longer lines, and a match may go back over one.
const MAX_BYTES: usize = 1024;
const MAX_SLOTS: usize = 8;

/// Its text, and the field of each slot.
#[derive(Clone, Copy)]
pub struct Template(pub &'static str, pub &'static [Field]);

#[derive(Default)]
pub struct Values<'a>([&'a str; MAX_SLOTS]);

impl<'a> Values<'a> {
    /// Tries each end for the slot of this index, which may take up to `most` bytes.
    fn fill(&mut self, slot: usize, rest: &[u8], text: &'a str, most: usize) -> bool {
        let mut ends = |end: usize| {
            self.0[slot] = text[..end].trim_ascii_end();
            self.take(slot + 1, rest, &text[end..])
        };
        match rest.trim_ascii_start().first() {
            Some(next) if !matches!(next, b'$' | b'{') => {
                let is_start = |end: &usize| text.as_bytes().get(*end) == Some(next);
                (0..most).filter(is_start).any(&mut ends) || ends(most)
            }
            _ => ends(most),
        }
    }

    fn take(&mut self, slot: usize, mut template: &[u8], mut text: &'a str) -> bool {
        loop {
            match template {
                [] => return true,
                [b'$'] => return text.is_empty(),
                [b' ', rest @ ..] => (template, text) = (rest, text.trim_ascii_start()),
                [b'{', b'.', b'.', b'}', rest @ ..] => {
                    return self.fill(slot, rest, text, text.len());
                }
                [b'{', b'}', rest @ ..] => {
                    let word =
                        text.bytes().position(|it| it.is_ascii_whitespace()).unwrap_or(text.len());
                    if rest.first().is_none_or(|next| *next == b' ') {
                        self.0[slot] = &text[..word];
                        return word > 0 && self.take(slot + 1, rest, &text[word..]);
                    }
                    return word > 0 && self.fill(slot, rest, text, word);
                }
                [byte, rest @ ..] if text.as_bytes().first() == Some(byte) => {
                    (template, text) = (rest, &text[1..])
                }
                _ => return false,
            }
        }
    }
}

impl Template {
    pub fn find(self, text: &str) -> Option<Values<'_>> {
        let template = self.0.as_bytes();
        // Most lines are ruled out by their first letter.
        if !matches!(template[0], b'{' | b'*') && text.as_bytes().first() != Some(&template[0])
            || text.len() > MAX_BYTES
        {
            return None;
        }
        let mut values = Values::default();
        let is_match = match template {
            [b'*', template @ ..] => {
                let later = text.match_indices(' ').map(|(space, _)| &text[space + 1..]);
                std::iter::once(text).chain(later).any(|rest| values.take(0, template, rest))
            }
            _ => values.take(0, template, text),
        };
        is_match.then_some(values)
    }

    /// None if `text` does not match, or has a value that its field cannot have.
    pub fn read(self, text: &str, row: &mut Row) -> Option<()> {
        self.apply(&self.find(text)?, row)
    }

    pub fn apply(self, values: &Values<'_>, row: &mut Row) -> Option<()> {
        self.1.iter().zip(values.0).try_for_each(|(field, value)| row.set(*field, value))
    }

    #[cfg(test)]
    pub fn has_field_for_each_slot(self) -> bool {
        let slots = self.0.matches('{').count();
        self.0.is_ascii() && slots <= MAX_SLOTS && (self.1.is_empty() || self.1.len() == slots)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(template: &'static str, text: &'static str) -> Option<String> {
        let found = Template(template, &[]).find(text)?;
        Some(found.0[..template.matches('{').count()].join("|"))
    }

    #[test]
    fn slots_end_where_the_next_words_begin() {
        for (template, text, wanted) in [
            ("Interface: {}, via:", "Interface:    eth1, via: LLDP", Some("eth1")),
            ("lldp.{}.via=", "lldp.eth0.100.via=LLDP", Some("eth0.100")),
            ("*{} CRC", "12 runts  34 CRC  0 no buffer", Some("34")),
            ("{..} : {..}", "Module voltage   :  3.3 V", Some("Module voltage|3.3 V")),
            ("{} is {}$", "Ethernet1/1 is up now", None),
            ("Name: {..}", "Name: été", Some("été")),
        ] {
            assert_eq!(values(template, text).as_deref(), wanted, "{template}");
        }
    }
}
