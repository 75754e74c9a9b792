//! A hit in a shape that holds only for lines with the right digits, as `0x01 ->` does in OpenSM's log.

use crate::read::prefilter::Hit;
use crate::read::shape;

/// Each digit that a line must have, with its offset.
#[derive(Clone, PartialEq, Eq)]
pub struct Digits(Box<[(usize, u8)]>);

impl Digits {
    /// None are needed if the text has none, or if other white space may have moved them.
    pub fn of<T>(hit: &Hit<T>, shape: &[u8]) -> Self {
        let start = hit.offset.checked_sub(hit.lead);
        let is_in_place = |start: &usize| {
            let found = shape.get(*start..*start + hit.text.len());
            let is_alike =
                |(wanted, found): (&u8, &u8)| shape::mask(*wanted).eq_ignore_ascii_case(found);
            found.is_some_and(|found| hit.text.iter().zip(found).all(is_alike))
        };
        let digits =
            |start| (start..).zip(hit.text.iter().copied()).filter(|it| it.1.is_ascii_digit());
        Self(start.filter(is_in_place).map(|start| digits(start).collect()).unwrap_or_default())
    }

    pub fn are_needed(&self) -> bool {
        !self.0.is_empty()
    }

    /// `line` has the shape that they were made for.
    pub fn are_in(&self, line: &[u8]) -> bool {
        self.0.iter().all(|(offset, digit)| line[*offset] == *digit)
    }
}
