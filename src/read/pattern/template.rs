//! Messages written much as their programs' format strings have them.
//!
//! Letters match in either case. A space matches any white space or none. `{name}` is a field,
//! `{name:x}` one in hex with or without `0x`; other numbers are decimal unless they have `0x`.
//! `{#}` passes over a number, `{_}` a word, `{..}` some text, and `{=}` what parts a name from
//! its value. `{x}` is any one hex digit, and counts as part of the text around it.

use std::ops::Range;
use std::sync::OnceLock;

use super::field::{self, Field};
use super::findings::{Findings, Found};
use super::literal::Literal;
use super::sketch::{self, Sketch};
use crate::read::cursor::{Cursor, is_name_byte};
use crate::read::line::JOINT;
use crate::read::pair::holds;

/// The most that one field takes, which bounds the backtracking.
const REACH: usize = 256;
/// A shorter word is in most lines.
const SHORTEST_KEY: usize = 3;

enum Piece {
    Literal(Literal),
    Separator,
    Field(Field, u32),
    /// The next byte is not one of these.
    Boundary(fn(u8) -> bool),
}

pub struct Template {
    pieces: Vec<Piece>,
    /// Few of the thousands of templates ever need it.
    needs: OnceLock<Box<Needs>>,
}

/// What a text with a match must hold, and is far quicker to test.
struct Needs {
    /// The template's longest word but the first, and the shape of that.
    key: Option<[Literal; 2]>,
    /// The bits that the words of its literals set in a sketch.
    bits: Box<[u16]>,
}

/// Whether the first byte of `text` is `is_part`.
#[inline]
fn starts_with(text: &[u8], is_part: fn(u8) -> bool, out: &mut impl Findings) -> bool {
    out.tests(&text[..text.len().min(1)], is_part);
    text.first().is_some_and(|byte| is_part(*byte))
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic()
}

/// What follows `pieces`, if `text` starts with them. One that fails sets nothing.
#[inline]
fn run<'a>(mut pieces: &[Piece], mut text: &'a [u8], out: &mut impl Findings) -> Option<&'a [u8]> {
    while let Some((piece, rest)) = pieces.split_first() {
        text = match piece {
            Piece::Literal(literal) => literal.strip(text)?,
            Piece::Separator => {
                let mut cursor = Cursor(text);
                cursor.take_while(|byte| byte <= b' ' || b":=.(".contains(&byte));
                cursor.0
            }
            Piece::Boundary(is_part) if starts_with(text, *is_part, out) => return None,
            Piece::Boundary(_) => text,
            Piece::Field(field, radix) => return run_field(*field, *radix, rest, text, out),
        };
        pieces = rest;
    }
    Some(text)
}

/// The same for a field and the `rest` after it. It is set as the recursion returns.
fn run_field<'a, F: Findings>(
    field: Field,
    radix: u32,
    rest: &[Piece],
    text: &'a [u8],
    out: &mut F,
) -> Option<&'a [u8]> {
    let near = &text[..text.len().min(REACH)];
    let mut cursor = Cursor(text);
    let can_end = |length: &usize| match rest.first() {
        Some(Piece::Literal(next)) => next.may_begin(&text[*length..]),
        _ => true,
    };
    let end_at = |tail: &'a [u8], number: u64, out: &mut F| {
        let text = &text[..text.len() - tail.len()];
        run(rest, tail, out).inspect(|_| out.take(Found { field, radix, text, number }))
    };
    match field {
        Field::Number(_) => {
            out.seeks_number(text, radix);
            let number = cursor.number(radix)?;
            end_at(cursor.0, number, out)
        }
        Field::Errno => {
            let is_negative = cursor.expect("-").is_some();
            let signless = cursor.0;
            out.seeks_number(signless, 10);
            let number = cursor.decimal();
            if is_negative {
                out.depends_on(&signless[..signless.len() - cursor.0.len()]);
            }
            end_at(cursor.0, number.filter(|number| !(is_negative && *number == 1))?, out)
        }
        Field::Phrase(phrases, _) => phrases.iter().find_map(|(phrase, code)| {
            let tail = phrase.may_begin(text).then(|| phrase.strip(text))??;
            (!starts_with(tail, is_letter, out)).then(|| end_at(tail, *code, out))?
        }),
        Field::Run(is_part, _) => {
            let most = Cursor(near).take_while(is_part).len();
            out.tests(&near[..near.len().min(most + 1)], is_part);
            (1..=most).rev().filter(can_end).find_map(|length| end_at(&text[length..], 0, out))
        }
        Field::Text(_) => {
            let least = if rest.is_empty() {
                Cursor(near).take_while(|byte| byte != JOINT).len()
            } else {
                0
            };
            (least..=near.len()).filter(can_end).find_map(|length| end_at(&text[length..], 0, out))
        }
    }
}

#[inline]
fn is_inside_word(text: &[u8], offset: usize, out: &mut impl Findings) -> bool {
    offset > 0
        && starts_with(&text[offset - 1..], is_letter, out)
        && starts_with(&text[offset..], is_letter, out)
        && !text[..offset].ends_with(b"\\n")
}

impl Template {
    /// Panics if `text` is no template. All are written in the dialects, and a test builds them.
    pub fn new(text: &str) -> Self {
        let literal =
            |text: &str| (!text.is_empty()).then(|| Piece::Literal(Literal::new(text.as_bytes())));
        let fields = text.bytes().filter(|byte| *byte == b'{').count();
        let (mut pieces, mut from) = (Vec::with_capacity(2 * fields + 1), 0);
        for (start, _) in text.match_indices('{').filter(|(at, _)| !text[*at..].starts_with("{x}"))
        {
            let (name, rest) =
                text[start + 1..].split_once('}').expect("a field ends with a brace");
            pieces.extend(literal(&text[from..start]));
            from = text.len() - rest.len();
            let (name, radix) = name.strip_suffix(":x").map_or((name, 10), |name| (name, 16));
            pieces.push(match name {
                "=" => Piece::Separator,
                _ => Piece::Field(
                    field::named(name).unwrap_or_else(|| panic!("no field {name}")),
                    radix,
                ),
            });
        }
        pieces.extend(literal(&text[from..]));
        Self { pieces, needs: OnceLock::new() }
    }

    /// Makes a word that stands before a space a whole word. Else each field tries every length, and
    /// several of them take minutes on one long word.
    pub fn with_whole_words(mut self) -> Self {
        for index in (1..self.pieces.len()).rev() {
            if let [Piece::Field(Field::Run(is_part, _), _), Piece::Literal(next)] =
                &self.pieces[index - 1..=index]
                && next.text.starts_with(b" ")
            {
                self.pieces.insert(index, Piece::Boundary(*is_part));
            }
        }
        self
    }

    /// The texts that a match can start with.
    pub fn starts(&self) -> Vec<Literal> {
        match self.pieces.first() {
            Some(Piece::Literal(literal)) => vec![literal.clone()],
            Some(Piece::Field(Field::Phrase(phrases, _), _)) => {
                phrases.iter().map(|(phrase, _)| phrase.clone()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn needed_literals(&self) -> impl Iterator<Item = &Literal> {
        self.pieces.iter().filter_map(|piece| {
            if let Piece::Literal(literal) = piece { Some(literal) } else { None }
        })
    }

    /// All that its fields of fixed phrases may be.
    pub(super) fn phrases(&self) -> impl Iterator<Item = &Literal> {
        let phrases = self.pieces.iter().flat_map(|piece| match piece {
            Piece::Field(Field::Phrase(phrases, _), _) => phrases.as_slice(),
            _ => &[],
        });
        phrases.map(|(phrase, _)| phrase)
    }

    /// Its literals, in lower case.
    pub fn literals(&self) -> impl Iterator<Item = &[u8]> {
        self.needed_literals().map(|literal| &*literal.text)
    }

    fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.literals().flat_map(|literal| literal.split(|byte| *byte == b' '))
    }

    #[inline]
    fn needs(&self) -> &Needs {
        self.needs.get_or_init(|| {
            let first = usize::from(matches!(self.pieces.first(), Some(Piece::Literal(_))));
            let longest = self.words().skip(first).max_by_key(|word| word.len());
            let key = longest.filter(|word| word.len() >= SHORTEST_KEY);
            Box::new(Needs {
                key: key.map(|key| [Literal::new(key), Literal::new(key).shape()]),
                bits: self.words().flat_map(sketch::bits).collect(),
            })
        })
    }

    /// If not, the text of `sketch` holds no match.
    #[inline]
    pub fn fits(&self, sketch: &Sketch) -> bool {
        sketch.may_hold(&self.needs().bits)
    }

    /// If not, `text` holds no match.
    fn may_be_in(&self, text: &[u8]) -> bool {
        self.needs().key.as_ref().is_none_or(|[key, _]| key.is_in(text))
    }

    /// If not, no text of this shape holds a match.
    pub fn may_be_in_shape(&self, shape: &[u8]) -> bool {
        self.needs().key.as_ref().is_none_or(|[_, key]| key.is_in(shape))
    }

    /// Where a match that begins at `start` ends. No match begins inside a word.
    #[inline]
    pub fn match_at(&self, text: &[u8], start: usize, out: &mut impl Findings) -> Option<usize> {
        (!is_inside_word(text, start, out))
            .then(|| run(&self.pieces, &text[start..], out))?
            .map(|rest| text.len() - rest.len())
    }

    /// The first match in `text`.
    pub fn find(&self, text: &[u8], out: &mut impl Findings) -> Option<Range<usize>> {
        let attempt = |start: usize| self.match_at(text, start, out).map(|end| start..end);
        match self.pieces.first()? {
            Piece::Literal(literal) => literal.rarest.find_map(text, attempt),
            _ if !self.may_be_in(text) => None,
            _ => (0..text.len())
                .filter(|start| *start == 0 || !is_name_byte(text[start - 1]))
                .find_map(attempt),
        }
    }

    /// If not, `text` holds no match. This spares an attempt at every word.
    pub fn may_span(&self, text: &[u8]) -> bool {
        match (self.pieces.first(), self.literals().last()) {
            (Some(Piece::Literal(first)), _) => first.is_in(text),
            (_, last) => last.is_some_and(|last| holds(text, last.trim_ascii())),
        }
    }

    /// The first match from `from` on. One that starts with a literal may begin inside a word.
    pub fn find_span(
        &self,
        text: &[u8],
        from: usize,
        out: &mut impl Findings,
    ) -> Option<Range<usize>> {
        let mut attempt = |start: usize| {
            run(&self.pieces, &text[start..], out).map(|rest| start..text.len() - rest.len())
        };
        match self.pieces.first()? {
            Piece::Literal(first) => first.rarest.find_map(&text[from..], |at| attempt(from + at)),
            _ => (from..text.len())
                .filter(|start| *start == 0 || !is_name_byte(text[start - 1]))
                .find_map(attempt),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::pattern::draft::Draft;

    fn read(template: &str, text: &str) -> Option<Draft> {
        let mut draft = Draft::default();
        Template::new(template).find(text.as_bytes(), &mut draft).map(|_| draft)
    }

    #[test]
    fn the_template_says_the_base_unless_the_number_does() {
        let vendor_err = |template, text| read(template, text).unwrap().vendor_err;
        assert_eq!(vendor_err("err {vendor_err}", "err 81"), Some(81));
        assert_eq!(vendor_err("err {vendor_err:x}", "err 81"), Some(0x81));
        assert_eq!(vendor_err("err {vendor_err}", "ERR#012  0x81"), Some(0x81));
    }

    #[test]
    fn a_name_gives_back_what_the_rest_needs() {
        assert_eq!(read("{host}.{pid}", "n2.example.77").unwrap().host.unwrap(), "n2.example");
    }

    #[test]
    fn whole_words_give_nothing_back() {
        let template = Template::new("to {peer} {device} down").with_whole_words();
        let matches = |text: &str| template.find(text.as_bytes(), &mut Draft::default()).is_some();
        assert!(matches("to oss07 mlx5_0 down") && !matches("to oss07 down"));
    }

    #[test]
    fn any_hex_digit_stands_for_an_x() {
        for (line, port) in [("on bus 3F: 2", Some(2)), ("on bus 3g: 2", None), ("bus 3: 2", None)]
        {
            assert_eq!(read("bus {x}{x}: {port}", line).and_then(|it| it.port), port, "{line}");
        }
    }

    #[test]
    fn a_failed_match_sets_nothing() {
        let mut draft = Draft::default();
        assert_eq!(Template::new("port {port} up").find(b"port 3 down", &mut draft), None);
        assert_eq!(draft.port, None);
    }

    #[test]
    fn no_match_begins_inside_a_word() {
        assert!(read("lid {lid}", "invalid 7").is_none());
    }
}
