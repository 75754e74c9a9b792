//! A line among its neighbours.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr2, memrchr2};

use crate::read::carrier::{Carrier, mail};

/// Stands where two lines were joined. Input is cleared of it, and it folds to a space.
pub const JOINT: u8 = 0;
/// How much before its start, and after its end, the reading of a line may depend on.
pub const BEHIND: usize = 2048;
pub const AHEAD: usize = 8192;
/// The most lines that mail makes of one.
const MAX_WRAPS: usize = 5;
/// A chunk holds the line before its own, if that is shorter than this.
pub const SHORT: usize = BEHIND / 2;

pub fn count_lines(text: &[u8]) -> u64 {
    bytecount::count(text, b'\n') as u64
}

/// A carriage return ends a line too, as it does on a terminal.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    text: &'a [u8],
    pub range: Range<usize>,
}

impl<'a> Line<'a> {
    /// The line of `text` that holds `offset`, or that ends there.
    pub fn around(text: &'a [u8], offset: usize) -> Self {
        let start = memrchr2(b'\n', b'\r', &text[..offset]).map_or(0, |end| end + 1);
        let end =
            memchr2(b'\n', b'\r', &text[offset..]).map_or(text.len(), |length| offset + length);
        Self { text, range: start..end }
    }

    /// Where the first line starts that does not start before `offset`.
    pub fn start_from(text: &[u8], offset: usize) -> usize {
        let Some(before) = offset.checked_sub(1) else { return 0 };
        memchr2(b'\n', b'\r', &text[before..]).map_or(text.len(), |length| offset + length)
    }

    pub fn at(text: &'a [u8], range: Range<usize>) -> Self {
        Self { text, range }
    }

    pub fn alone(text: &'a [u8]) -> Self {
        Self { text, range: 0..text.len() }
    }

    pub fn bytes(&self) -> &'a [u8] {
        &self.text[self.range.clone()]
    }

    /// The line before, if it is short.
    pub fn previous(&self) -> Option<Self> {
        let before = &self.text[..self.range.start];
        let end = before.len().checked_sub(1 + usize::from(before.ends_with(b"\r\n")))?;
        let near = end.saturating_sub(SHORT);
        let start = memrchr2(b'\n', b'\r', &before[near..end]).map(|offset| near + offset + 1);
        Some(Self { text: self.text, range: start.or((near == 0).then_some(0))?..end })
    }

    /// The lines after, as far as every chunk is sure to hold them.
    pub fn following(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (text, mut end) = (self.text, self.range.end);
        let near = &text[..text.len().min(end + AHEAD)];
        std::iter::from_fn(move || {
            let start = end + 1 + usize::from(near[end..].starts_with(b"\r\n"));
            end = start + memchr2(b'\n', b'\r', near.get(start..)?)?;
            Some(Self { text, range: start..end })
        })
        .fuse()
    }

    /// The line that mail may have broken this one off.
    pub fn wrapped_from(&self) -> Option<Self> {
        self.previous().filter(|previous| mail::may_wrap(previous.bytes(), self.bytes()))
    }

    /// This line, joined with those that mail may have broken off it.
    pub fn unwrapped(&self) -> Cow<'a, [u8]> {
        let (mut whole, mut last) = (Cow::Borrowed(self.bytes()), self.bytes());
        if mail::is_too_long(last) {
            return whole;
        }
        for next in self.following().take(MAX_WRAPS) {
            if !mail::may_wrap(last, next.bytes()) {
                break;
            }
            last = next.bytes();
            let whole = whole.to_mut();
            whole.truncate(whole.trim_ascii_end().len());
            whole.push(JOINT);
            whole.extend(mail::unquote(last));
        }
        whole
    }

    /// This line from `start` on, or as much as a record may take.
    pub fn from(&self, start: usize) -> &'a [u8] {
        &self.bytes()[start..self.range.len().min(start + AHEAD)]
    }

    /// The same, joined with the messages of up to `count` more that have the label of its
    /// `writer`, up to the first line that is `is_foreign`.
    pub fn with_following(
        &self,
        start: usize,
        writer: [Option<u32>; 3],
        count: usize,
        is_foreign: impl Fn(&[u8]) -> bool,
    ) -> Vec<u8> {
        let mut whole = Vec::with_capacity(256);
        whole.extend(self.from(start));
        // Where lines have no labels, a foreign one ends the record whoever wrote it.
        let is_open = |next: &Self| writer != [None; 3] || !is_foreign(next.bytes());
        let following = self.following().take_while(is_open);
        let following = following.map(|next| (next.bytes(), Carrier::peel(next.bytes())));
        let own = following.filter(|(_, carrier)| carrier.writer() == writer);
        for (_, carrier) in
            own.take(count).take_while(|(next, _)| writer == [None; 3] || !is_foreign(next))
        {
            whole.push(JOINT);
            whole.extend(carrier.message);
        }
        whole
    }
}
