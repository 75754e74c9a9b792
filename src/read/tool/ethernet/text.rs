//! A line's words, with their places in it.

use std::ops::Range;

use crate::read::carrier::mail;

#[derive(Clone, Copy)]
pub struct Text<'a> {
    /// Without its quoting and its indent.
    pub text: &'a str,
    /// How many bytes came before that.
    pub indent: usize,
}

impl<'a> Text<'a> {
    pub fn of(line: &'a str) -> Self {
        let indent = line.len() - mail::unquote(line.as_bytes()).len();
        Self { text: line[indent..].trim_ascii_end(), indent }
    }

    pub fn words(self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let start = self.text.as_ptr().addr();
        self.text.split_ascii_whitespace().map(move |word| {
            let offset = word.as_ptr().addr() - start + self.indent;
            offset..offset + word.len()
        })
    }

    /// The text of one of its [`words`](Self::words), or of several.
    pub fn at(self, span: &Range<usize>) -> &'a str {
        if span.is_empty() {
            ""
        } else {
            &self.text[span.start - self.indent..span.end - self.indent]
        }
    }

    pub fn is_rule(self) -> bool {
        self.text.len() > 2
            && self.text.bytes().all(|byte| matches!(byte, b'-' | b'=' | b' ' | b'\t' | b'+'))
    }

    /// Headings have none.
    pub fn has_number(self) -> bool {
        self.text
            .split_ascii_whitespace()
            .any(|word| word.starts_with(|c: char| c.is_ascii_digit()))
    }
}
