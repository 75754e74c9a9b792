//! Which hex digits of a line decide how templates match it. In any line of its shape that agrees in
//! those, they match just so, and their fields lie at the same offsets.

use std::ops::Range;

use super::draft::Draft;
use super::field::Field;
use super::findings::{Findings, Found};
use super::literal::Literal;
use super::template::Template;
use crate::read::cursor::{Cursor, SAFE_DIGITS};

/// The bits of a hex digit that tell decimal digits, small letters and capitals apart.
const CLASS: u8 = 0x60;
const ALL: u8 = 0xff;

/// Where the lines have a field.
pub struct Capture {
    field: Field,
    radix: u32,
    span: Range<usize>,
    number: u64,
}

impl Capture {
    #[inline]
    pub fn fill(&self, line: &[u8], draft: &mut Draft) {
        let text = &line[self.span.clone()];
        let number = match self.field {
            Field::Number(_) | Field::Errno => Cursor(text).number(self.radix),
            _ => None,
        };
        self.field.set(draft, text, number.unwrap_or(self.number));
    }
}

/// Every text that it is given is a part of its line, which has none of syslog's escapes.
pub struct Trace<'a> {
    line: &'a [u8],
    /// For each byte of the line, the bits that matter.
    pub decisive: Vec<u8>,
    /// The fields of the matches so far.
    pub captures: Vec<Capture>,
}

impl<'a> Trace<'a> {
    pub fn of(line: &'a [u8]) -> Self {
        Self { line, decisive: vec![0; line.len()], captures: Vec::new() }
    }

    fn span(&self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr().addr() - self.line.as_ptr().addr();
        start..start + part.len()
    }

    fn mark(&mut self, part: &[u8], bits: impl Fn(u8) -> u8) {
        let span = self.span(part);
        for (decisive, byte) in self.decisive[span].iter_mut().zip(part) {
            *decisive |= if byte.is_ascii_hexdigit() { bits(*byte) } else { 0 };
        }
    }

    /// Lets only decimal digits differ in `part`.
    pub fn keep_letters(&mut self, part: &[u8]) {
        self.mark(part, |byte| if byte.is_ascii_digit() { CLASS } else { ALL });
    }

    /// Marks where `text` may hold `literal`.
    pub fn compare(&mut self, literal: &Literal, text: &[u8]) {
        literal.lookalikes(text).for_each(|part| self.depends_on(part));
    }

    /// What `search` returns, which matches `template` within `text`.
    pub fn search<T>(
        &mut self,
        template: &Template,
        text: &[u8],
        search: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if template.needed_literals().any(|literal| literal.lookalikes(text).next().is_none()) {
            return None;
        }
        let literals = template.needed_literals().chain(template.phrases());
        literals.for_each(|literal| self.compare(literal, text));
        search(self)
    }
}

impl Findings for Trace<'_> {
    fn take(&mut self, Found { field, radix, text, number }: Found<'_>) {
        self.captures.push(Capture { field, radix, span: self.span(text), number });
    }

    fn seeks_number(&mut self, text: &[u8], radix: u32) {
        let (radix, text) = match text {
            [_, b'x', ..] => {
                self.depends_on(&text[..1]);
                (16, &text[2..])
            }
            _ => (radix, text),
        };
        let length = Cursor(text).take_while(|byte| char::from(byte).is_digit(radix)).len();
        if length > SAFE_DIGITS {
            self.depends_on(&text[..length]);
        }
        if radix == 10 {
            self.mark(&text[..text.len().min(length + 1)], |_| CLASS);
        }
    }

    fn tests(&mut self, bytes: &[u8], is_part: fn(u8) -> bool) {
        if is_part(b'0') != is_part(b'a') {
            self.mark(bytes, |_| CLASS);
        }
    }

    fn depends_on(&mut self, bytes: &[u8]) {
        self.mark(bytes, |_| ALL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `line` with a `.` where any hex digit may stand, and a `:` where one of the same class may.
    fn outline(template: &str, line: &str) -> String {
        let (template, text) = (Template::new(template), line.as_bytes());
        let mut trace = Trace::of(text);
        trace.search(&template, text, |trace| template.find(text, trace));
        let shown = |(letter, bits): (char, u8)| match bits {
            0 if letter.is_ascii_hexdigit() => '.',
            CLASS => ':',
            _ => letter,
        };
        line.chars().zip(trace.decisive).map(shown).collect()
    }

    #[test]
    fn only_the_digits_that_a_template_tells_apart_are_decisive() {
        for (template, line, wanted) in [
            ("on {host} port {port}", "on n4a port 12b 77", "on n.. port ::: .."),
            ("qp {qpn}", "qp 0x1f2", "qp 0x..."),
            ("is 12 on {host}", "is 13 on n7", "is 13 on n."),
            ("is 12 on {host}", "is 13 up n7", "is .. up n."),
            ("is {errno}", "is -5", "is -5"),
            ("is {#}", "is 99999999999999999999", "is 99999999999999999999"),
            ("via {path}", "via 0,1,9f", "via :,:,::"),
        ] {
            assert_eq!(outline(template, line), wanted, "{template}");
        }
    }
}
