//! A part as an operator names it: `gpu07`, `gpu07:mlx5_3`, `leaf1:7` or `0x0002c90300a00010:7`.

use std::fmt;

use super::host::short;
use crate::wire::id::Guid;
use crate::wire::number;

#[derive(Clone, Debug)]
pub struct PartName {
    text: String,
    /// The first word, in lower case.
    node: String,
    /// The other words, with colons between them. Reports put a space before an adapter.
    rest: String,
}

/// Whether two names are of one host, though one may lack some of its domain.
pub fn is_same_host(one: &str, other: &str) -> bool {
    let extends = |name: &str, prefix: &str| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('.'))
    };
    one == other || short(one) == short(other) && (extends(one, other) || extends(other, one))
}

impl PartName {
    pub fn new(text: &str) -> Self {
        let lower = text.trim().to_lowercase();
        let mut words = lower.split([':', ' ']).filter(|word| !word.is_empty());
        let first = words.next().unwrap_or_default();
        let guid = number::parse(first).filter(|_| first.starts_with("0x")).map(Guid);
        Self {
            text: text.trim().to_owned(),
            node: guid.map_or_else(|| first.to_owned(), |guid| guid.to_string()),
            rest: words.collect::<Vec<_>>().join(":"),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.rest == other.rest && is_same_host(&self.node, &other.node)
    }

    /// The same for all names of which [`Self::is`] holds.
    pub fn index_key(&self) -> String {
        format!("{}:{}", short(&self.node), self.rest)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The node, and the port or adapter on it.
    pub fn split(&self) -> Option<(&str, &str)> {
        self.text.rsplit_once(':')
    }
}

impl fmt::Display for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_part_agree_and_its_neighbours_do_not() {
        for (one, other, is_same) in [
            ("gpu07 mlx5_0", "GPU07:mlx5_0", true),
            ("gpu07.example.org:mlx5_0", "gpu07:mlx5_0", true),
            ("0x2c90300a00010:7", "0x0002c90300a00010:7", true),
            ("leaf1:7", "leaf1:70", false),
            ("leaf1", "leaf1:7", false),
            ("n1.rack1", "n1.rack2", false),
            ("192.0.2", "192.0.2.7", false),
        ] {
            assert_eq!(PartName::new(one).is(&PartName::new(other)), is_same, "{one} {other}");
        }
    }
}
