//! Ethernet addresses.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct Mac([u8; 6]);

impl Mac {
    /// The address from which IPv6 made this link-local one.
    pub fn within(address: Ipv6Addr) -> Option<Self> {
        match address.octets() {
            [0xfe, 0x80, .., a, b, c, 0xff, 0xfe, d, e, f] => Some(Self([a ^ 2, b, c, d, e, f])),
            _ => None,
        }
    }
}

impl FromStr for Mac {
    type Err = &'static str;

    /// Of `1c:34:da:42:14:7c`, with colons or hyphens, or of `1c34.da42.147c`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const REFUSAL: &str = "not a MAC address";
        let (group, separator) = match text.as_bytes() {
            [_, _, separator @ (b':' | b'-'), rest @ ..] if rest.len() == 14 => (2, *separator),
            [_, _, _, _, b'.', rest @ ..] if rest.len() == 9 => (4, b'.'),
            _ => return Err(REFUSAL),
        };
        let mut value = 0u64;
        for (index, byte) in text.bytes().enumerate() {
            match char::from(byte).to_digit(16) {
                None if index % (group + 1) == group && byte == separator => {}
                Some(digit) if index % (group + 1) != group => {
                    value = value << 4 | u64::from(digit)
                }
                _ => return Err(REFUSAL),
            }
        }
        let [_, _, bytes @ ..] = value.to_be_bytes();
        // An interface with no address prints zeros.
        if value == 0 { Err(REFUSAL) } else { Ok(Self(bytes)) }
    }
}

impl fmt::Display for Mac {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d, e, g] = self.0;
        write!(f, "{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{g:02x}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_one_address() {
        for text in ["02:00:5E:42:14:7c", "02-00-5e-42-14-7c", "0200.5e42.147c"] {
            assert_eq!(text.parse::<Mac>().unwrap().to_string(), "02:00:5e:42:14:7c");
        }
        for text in ["02:00:5e:42:14", "02:00:5e-42:14:7c", "00:00:00:00:00:00", "leaf.5e42.147c"] {
            assert!(text.parse::<Mac>().is_err(), "{text}");
        }
    }
}
