//! Reading a line from left to right.

use bstr::ByteSlice;

/// A number of no more digits cannot overflow.
pub const SAFE_DIGITS: usize = 16;

#[inline]
fn digit_value(byte: u8, radix: u32) -> Option<u64> {
    char::from(byte).to_digit(radix).map(u64::from)
}

#[cold]
fn overflows(digits: &[u8], radix: u32) -> bool {
    let with = |sum: u64, byte: &u8| {
        sum.checked_mul(radix.into())?.checked_add(digit_value(*byte, radix)?)
    };
    digits.iter().try_fold(0, with).is_none()
}

/// What is left of a line. A step that fails returns `None`; copy the cursor to try a choice.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.0.first().copied()
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    #[inline]
    pub fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().position(|byte| !is_part(*byte)).unwrap_or(self.0.len()))
    }

    /// Like `take_while`, but at least one byte.
    #[inline]
    pub fn word(&mut self, is_part: impl Fn(u8) -> bool) -> Option<&'a [u8]> {
        Some(self.take_while(is_part)).filter(|word| !word.is_empty())
    }

    /// Takes what comes before `end` within `reach` bytes, and `end` itself.
    #[inline]
    pub fn until(&mut self, end: u8, reach: usize) -> Option<&'a [u8]> {
        let length = self.0.iter().take(reach).position(|byte| *byte == end)?;
        Some(&self.take(length + 1)[..length])
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(text.as_bytes())?;
        Some(())
    }

    #[inline]
    pub fn spaces(&mut self) -> &mut Self {
        self.take_while(|byte| byte == b' ' || byte == b'\t');
        self
    }

    /// Digits in `radix`. A number too large for its type is no number.
    #[inline]
    pub fn digits<T: TryFrom<u64>>(&mut self, radix: u32) -> Option<T> {
        let (mut value, mut rest) = (0u64, self.0);
        while let [byte, after @ ..] = rest
            && let Some(digit) = digit_value(*byte, radix)
        {
            (value, rest) = (value.wrapping_mul(radix.into()).wrapping_add(digit), after);
        }
        let digits = &self.0[..self.0.len() - rest.len()];
        if !(1..=SAFE_DIGITS).contains(&digits.len())
            && (digits.is_empty() || overflows(digits, radix))
        {
            return None;
        }
        self.0 = rest;
        T::try_from(value).ok()
    }

    #[inline]
    pub fn decimal<T: TryFrom<u64>>(&mut self) -> Option<T> {
        self.digits(10)
    }

    /// Hex digits after `0x`, else digits in `radix`, which is 10 or 16.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self, radix: u32) -> Option<T> {
        if self.expect("0x").is_some() || radix == 16 { self.digits(16) } else { self.digits(10) }
    }

    /// Runs `step`, and moves on only if it succeeds.
    #[inline]
    pub fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        let result = step(&mut trial)?;
        *self = trial;
        Some(result)
    }
}

/// The bytes of host and device names.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The bytes of identifiers in C.
pub fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The longest suffix of `text` whose bytes all are `is_part`.
pub fn suffix(text: &[u8], is_part: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().rposition(|byte| !is_part(*byte)).map_or(0, |offset| offset + 1)..]
}

/// No host, device or description is longer.
pub const MAX_NAME: usize = 255;

/// `bytes` as a name.
pub fn name(bytes: &[u8]) -> crate::model::Name {
    bytes[..bytes.len().min(MAX_NAME)].to_str_lossy().into()
}
