//! Where a template puts what it finds.

use super::draft::Draft;
use super::field::Field;

/// A field of a match.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub field: Field,
    pub radix: u32,
    pub text: &'a [u8],
    /// What `text` stands for, if it is a number or a phrase.
    pub number: u64,
}

/// Takes the fields of a match. It is also told wherever, outside its literals, a template tells one
/// hex digit from another, whether or not it then matches.
pub trait Findings {
    fn take(&mut self, found: Found<'_>);

    /// A number in `radix` is looked for at the start of `text`.
    fn seeks_number(&mut self, _text: &[u8], _radix: u32) {}

    /// `is_part` is asked of `bytes`.
    fn tests(&mut self, _bytes: &[u8], _is_part: fn(u8) -> bool) {}

    /// The very values of `bytes` matter.
    fn depends_on(&mut self, _bytes: &[u8]) {}
}

impl Findings for Draft {
    #[inline]
    fn take(&mut self, found: Found<'_>) {
        found.field.set(self, found.text, found.number);
    }
}
