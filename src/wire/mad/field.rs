//! One field of an attribute.

/// A run of bits, counted from the first bit on the wire.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// As `smpquery` and `perfquery` print it.
    pub name: &'static str,
    offset: usize,
    pub width: usize,
    pub shown: Shown,
}

/// How a field's value is shown to people.
#[derive(Clone, Copy, Debug)]
pub enum Shown {
    Decimal,
    Hex,
    /// One of these values.
    OneOf(&'static [(u64, &'static str)]),
    /// Any of these bits.
    AnyOf(&'static [(u64, &'static str)]),
    /// A key. It is erased as a reply is read, and never shown.
    Secret,
}

impl Field {
    pub const fn new(offset: usize, width: usize, name: &'static str) -> Self {
        Self { name, offset, width, shown: Shown::Decimal }
    }

    pub const fn hex(offset: usize, width: usize, name: &'static str) -> Self {
        Self::new(offset, width, name).shown(Shown::Hex)
    }

    pub const fn shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    pub const fn is_secret(&self) -> bool {
        matches!(self.shown, Shown::Secret)
    }

    /// The largest value, at which a counter stops.
    pub fn max(&self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    pub fn bytes(&self) -> std::ops::Range<usize> {
        self.offset / 8..(self.offset + self.width).div_ceil(8)
    }

    fn spare_bits(&self) -> usize {
        self.bytes().end * 8 - self.offset - self.width
    }

    /// The field's value. Bytes past the end of `data` read as zero.
    #[inline]
    pub fn get(&self, data: &[u8]) -> u64 {
        let byte = |index: usize| u128::from(data.get(index).copied().unwrap_or(0));
        let bits = self.bytes().fold(0, |bits, index| bits << 8 | byte(index));
        (bits >> self.spare_bits()) as u64 & self.max()
    }

    /// Writes `value`, as far as it fits the field and the field fits `data`.
    #[inline]
    pub fn set(&self, data: &mut [u8], value: u64) {
        let mask = u128::from(self.max()) << self.spare_bits();
        let bits = u128::from(value) << self.spare_bits() & mask;
        for (from_end, index) in self.bytes().rev().enumerate() {
            if let Some(byte) = data.get_mut(index) {
                *byte = *byte & !((mask >> (8 * from_end)) as u8) | (bits >> (8 * from_end)) as u8;
            }
        }
    }

    /// `value` as people read it.
    pub fn show(&self, value: u64) -> String {
        let with_names = |names: Vec<&str>| match names.is_empty() {
            true => value.to_string(),
            false => format!("{} ({value})", names.join(", ")),
        };
        let names = |table: &[(u64, &'static str)], fits: &dyn Fn(u64) -> bool| {
            table.iter().filter(|(code, _)| fits(*code)).map(|(_, name)| *name).collect()
        };
        match self.shown {
            Shown::Decimal => value.to_string(),
            Shown::Hex => format!("{value:#0digits$x}", digits = 2 + self.width.div_ceil(4)),
            Shown::OneOf(table) => with_names(names(table, &|code| code == value)),
            Shown::AnyOf(table) => with_names(names(table, &|bit| bit & value != 0)),
            Shown::Secret => "(not shown)".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_count_from_the_first_on_the_wire() {
        let data = [0b1010_0110, 0xff, 0x01];
        assert_eq!(Field::new(1, 2, "").get(&data), 0b01);
        assert_eq!(Field::new(4, 16, "").get(&data), 0x6ff0);
        assert_eq!(Field::new(16, 16, "").get(&data), 0x0100);
    }

    #[test]
    fn setting_leaves_the_neighbours_alone() {
        let mut data = [0xff; 3];
        Field::new(4, 16, "").set(&mut data, 0x1234);
        assert_eq!(data, [0xf1, 0x23, 0x4f]);
    }
}
