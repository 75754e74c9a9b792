//! Addresses and identifiers.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A local identifier: a port's address within its subnet.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Lid(pub u16);

impl Lid {
    /// Whether this addresses one port: 0 is unassigned, and multicast begins at 0xc000.
    pub fn is_unicast(self) -> bool {
        (1..0xc000).contains(&self.0)
    }
}

impl fmt::Display for Lid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A node or port GUID, written as `0x` and 16 hex digits.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
pub struct Guid(pub u64);

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}

/// Reads hex digits, with or without `0x` and padding.
impl FromStr for Guid {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text.strip_prefix("0x").unwrap_or(text), 16).map(Self)
    }
}

impl From<Guid> for String {
    fn from(guid: Guid) -> Self {
        guid.to_string()
    }
}

impl TryFrom<String> for Guid {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A queue pair's number on its adapter.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Qpn(pub u32);

impl fmt::Display for Qpn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// A directed route: the exit port at each hop. Written with a leading placeholder, `0,1,9,5`.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(into = "Vec<u8>", try_from = "Vec<u8>")]
pub struct DrPath(Vec<u8>);

/// Why some text or numbers are no directed route.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DrPathError {
    #[error("a directed route is port numbers from 0 to 255, separated by commas")]
    NotPorts,
    #[error("a directed route starts with 0, as in 0,1,9")]
    NoPlaceholder,
    #[error("a directed route has at most {} hops", DrPath::MAX_HOPS)]
    TooLong,
}

impl DrPath {
    /// An SMP has room for 64 ports, and the first is unused.
    pub const MAX_HOPS: usize = 63;

    /// The route that leaves by `exits`, if an SMP has room for it.
    pub fn of(exits: Vec<u8>) -> Option<Self> {
        (exits.len() <= Self::MAX_HOPS).then_some(Self(exits))
    }

    /// The exit ports, without the placeholder.
    pub fn exits(&self) -> &[u8] {
        &self.0
    }

    /// This route and one more hop, if an SMP has room for it.
    pub fn then(&self, port: u8) -> Option<Self> {
        Self::of([self.exits(), &[port]].concat())
    }

    /// The first `hops` hops.
    pub fn prefix(&self, hops: usize) -> Self {
        Self(self.0.iter().take(hops).copied().collect())
    }
}

impl TryFrom<Vec<u8>> for DrPath {
    type Error = DrPathError;

    fn try_from(mut ports: Vec<u8>) -> Result<Self, Self::Error> {
        if ports.first() != Some(&0) {
            return Err(DrPathError::NoPlaceholder);
        }
        ports.remove(0);
        Self::of(ports).ok_or(DrPathError::TooLong)
    }
}

impl From<DrPath> for Vec<u8> {
    fn from(path: DrPath) -> Self {
        [&[0], path.exits()].concat()
    }
}

impl FromStr for DrPath {
    type Err = DrPathError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut ports = Vec::with_capacity(text.len().div_ceil(2).min(Self::MAX_HOPS + 1));
        for port in text.split([',']) {
            ports.push(port.trim_ascii().parse().map_err(|_| DrPathError::NotPorts)?);
        }
        ports.try_into()
    }
}

impl fmt::Display for DrPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("0")?;
        self.0.iter().try_for_each(|port| write!(f, ",{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guid_is_padded_in_json() {
        let guid: Guid = "2c90300100011".parse().unwrap();
        assert_eq!(serde_json::to_string(&guid).unwrap(), r#""0x0002c90300100011""#);
    }

    #[test]
    fn route_keeps_its_placeholder_in_text_and_json() {
        let path: DrPath = "0,1,9,5".parse().unwrap();
        assert_eq!(path.exits(), [1, 9, 5]);
        assert_eq!(path.to_string(), "0,1,9,5");
        assert_eq!(serde_json::to_string(&path).unwrap(), "[0,1,9,5]");
    }

    #[test]
    fn bad_routes_say_why() {
        assert_eq!("1,9".parse::<DrPath>(), Err(DrPathError::NoPlaceholder));
        assert_eq!("0,256".parse::<DrPath>(), Err(DrPathError::NotPorts));
        let long = format!("0{}", ",1".repeat(64));
        assert_eq!(long.parse::<DrPath>(), Err(DrPathError::TooLong));
    }
}
