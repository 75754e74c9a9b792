//! The fixed text of a template: in either case, with any white space, and with `{x}` for a hex digit.

use bstr::ByteSlice;

use crate::read::cursor::Cursor;
use crate::read::line::JOINT;
use crate::read::pair::Pair;
use crate::read::shape::{self, DIGIT};

/// The bytes by which a literal is looked for lie within this many of its start.
const MAX_PAIR_OFFSET: usize = 256;

/// Bytes of logs, the commonest last.
const COMMON_BYTES: &[u8] = b"qzjkwvy(=bxgfhu_-.mpdl:csnaiot9876543210re";

/// Each byte's index in [`COMMON_BYTES`], from 1.
static COMMONNESS: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < COMMON_BYTES.len() {
        table[COMMON_BYTES[index] as usize] = index as u8 + 1;
        index += 1;
    }
    table[DIGIT as usize] = u8::MAX;
    table
};

fn skip_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [b' ' | b'\t' | b'\r' | b'\n' | JOINT, rest @ ..] => rest,
            // How syslog and quoted strings write a line end or a tab.
            [b'#', b'0', b'1', b'1' | b'2', rest @ ..] | [b'\\', b'n' | b't', rest @ ..] => rest,
            _ => return text,
        };
    }
}

/// Eight bytes in lower case.
#[inline]
fn lowered(word: u64) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let low = word & (0x7f * ONES);
    let from = |first: u8| low + u64::from(0x80 - first) * ONES;
    word | (from(b'A') & !from(b'Z' + 1) & !word & (0x80 * ONES)) >> 2
}

/// What follows `literal` if `text` starts with it, going byte by byte.
fn after_bytes<'a>(literal: &[u8], mut text: &'a [u8]) -> Option<&'a [u8]> {
    for wanted in literal {
        text = match text {
            _ if *wanted == b' ' => skip_blanks(text),
            [byte, rest @ ..] if byte.to_ascii_lowercase() == *wanted => rest,
            [byte, rest @ ..] if shape::mask(*byte) == *wanted => rest,
            _ => return None,
        };
    }
    Some(text)
}

/// A text in lower case, which is looked for by the two rarest bytes of its first word.
#[derive(Clone)]
pub struct Literal {
    pub text: Box<[u8]>,
    pub(super) rarest: Pair,
    /// What is left of it after whole words of eight bytes.
    tail: u64,
}

impl Literal {
    /// Panics if `text` is empty.
    pub fn new(text: &[u8]) -> Self {
        let mut text = text.to_ascii_lowercase();
        if text.contains(&b'{') {
            text = text.replace("{x}", [DIGIT]);
        }
        let word = Cursor(&text[..text.len().min(MAX_PAIR_OFFSET)]).take_while(|byte| byte != b' ');
        let commonness = |index: &usize| COMMONNESS[usize::from(word[*index])];
        let first = (0..word.len()).min_by_key(commonness).unwrap_or(0);
        let others = (0..word.len()).filter(|index| *index != first && word[*index] != DIGIT);
        Self {
            rarest: Pair::of(&text, first, others.min_by_key(commonness).unwrap_or(first)),
            tail: text.as_chunks::<8>().1.iter().rfold(0, |tail, it| tail << 8 | u64::from(*it)),
            text: text.into(),
        }
    }

    /// What this is in the shape of a line.
    pub fn shape(&self) -> Self {
        Self::new(&shape::of(&self.text))
    }

    /// If not, `text` does not start with it. Most attempts fail at the first byte.
    #[inline]
    pub(super) fn may_begin(&self, text: &[u8]) -> bool {
        let wanted = self.text[0];
        text.first().is_some_and(|it| it.to_ascii_lowercase() == wanted)
            || matches!(wanted, b' ' | DIGIT)
    }

    /// About how much of it `text` starts with, but for case.
    #[inline]
    fn common_length(&self, text: &[u8]) -> usize {
        let mut same = 0;
        while let Some(found) = text.get(same..).and_then(<[u8]>::first_chunk) {
            let word = self.text.get(same..).and_then(<[u8]>::first_chunk);
            let wanted = word.map_or(self.tail, |word| u64::from_le_bytes(*word));
            let differing = wanted ^ lowered(u64::from_le_bytes(*found));
            if differing != 0 || word.is_none() {
                return self.text.len().min(same + differing.trailing_zeros() as usize / 8);
            }
            same += 8;
        }
        same
    }

    /// What follows it, if `text` starts with it.
    #[inline]
    pub(super) fn strip<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let same = self.common_length(text);
        // A space may take more than itself.
        let same = same - usize::from(self.text[..same].ends_with(b" "));
        after_bytes(&self.text[same..], &text[same..])
    }

    pub fn begins(&self, text: &[u8]) -> bool {
        self.strip(text).is_some()
    }

    pub(super) fn is_in(&self, text: &[u8]) -> bool {
        self.rarest.find_map(text, |start| self.strip(&text[start..])).is_some()
    }

    /// The parts of `text` that other hex digits could make this.
    pub(super) fn lookalikes<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let shape = shape::of(&self.text);
        (0..=text.len()).map(|start| &text[start..]).filter_map(move |text| {
            after_bytes(&shape, text).map(|rest| &text[..text.len() - rest.len()])
        })
    }

    /// Calls `visit` with each offset where `text` holds this.
    pub fn find_each(&self, text: &[u8], mut visit: impl FnMut(usize)) {
        self.rarest.find_map(text, |start| {
            self.strip(&text[start..]).inspect(|_| visit(start));
            None::<()>
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_capitals_are_lowered() {
        for byte in 0..=u8::MAX {
            let word = [byte, b'Z', byte, 0xff, b'@', byte, b'[', byte];
            let wanted = word.map(|it| it.to_ascii_lowercase());
            assert_eq!(lowered(u64::from_le_bytes(word)).to_le_bytes(), wanted);
        }
    }

    #[test]
    fn a_space_takes_all_white_space_wherever_it_falls() {
        for length in 1..20 {
            let word = "x".repeat(length);
            let (literal, text) = (format!("{word} and more "), format!("{word} \t AND more  !"));
            let rest = Literal::new(literal.as_bytes()).strip(text.as_bytes());
            assert_eq!(rest, Some(&b"!"[..]), "{length}");
        }
    }
}
