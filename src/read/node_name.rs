//! Whether a word that nothing calls a host may be taken for one.

use std::net::IpAddr;
use std::sync::LazyLock;

use regex::Regex;

use super::cursor::{MAX_NAME, is_name_byte};
use crate::model::host::short;
use crate::wire::adapter::DeviceName;

/// What clusters call their nodes, before the number.
const NODE_WORDS: &str =
    "node|host|gpu|cpu|cn|nid|dgx|hgx|compute|worker|server|srv|login|storage|oss|mds";
/// What else gets a folder or a stream of its own, with or without a number.
#[rustfmt::skip]
const OTHER_WORDS: [&str; 30] = [
    "", "log", "logs", "run", "job", "slurm", "step", "rank", "task", "test", "try", "attempt",
    "case", "ticket", "exp", "day", "week", "out", "output", "data", "tmp", "old", "new", "rack",
    "port", "v", "results", "before", "after", "localhost",
];

static NODE: LazyLock<Regex> = LazyLock::new(|| {
    let numbered = format!(r"(?:(?:{NODE_WORDS})-?)+[a-z]?[0-9]+(?:[a-z]|(?:-[a-z]?[0-9]+)*)");
    // EC2's names and instances, a place in a rack, and Cray's xnames.
    let placed = r"ip(?:-[0-9]+){4}|i-[0-9a-f]{8,17}|(?:[rcxsb][0-9]+)+n[0-9]+|n0[0-9]+";
    // `gpu3` is as likely to be a GPU as a host.
    Regex::new(&format!("^(?:(?<device>[gc]pu-?[0-9])|{numbered}|{placed})$"))
        .expect("a valid pattern")
});

/// Whether it has the form of a host's name or address, and tells one host from another.
pub fn is_valid(name: &str) -> bool {
    let is_word =
        name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.bytes().all(is_name_byte);
    (is_word || name.parse::<IpAddr>().is_ok())
        && name.len() <= MAX_NAME
        && !name.starts_with("localhost")
}

/// A short name without the number that ends it.
pub fn stem(name: &str) -> &str {
    short(name).trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '_')
}

/// Whether it could be a host's name, if something else bears that out. A date could not.
pub fn is_possible(name: &str) -> bool {
    is_valid(name)
        && !OTHER_WORDS.iter().any(|word| stem(name).eq_ignore_ascii_case(word))
        && DeviceName::classify(name.as_bytes()).is_none()
}

/// Whether only a host is called so.
pub fn is_certain(name: &str) -> bool {
    name.parse::<IpAddr>().is_ok()
        || is_valid(name)
            && name.contains(|c: char| c.is_ascii_digit())
            && NODE
                .captures(&short(name).to_ascii_lowercase())
                .is_some_and(|it| it.name("device").is_none())
}

/// Whether only a switch is called so.
pub fn is_switch(name: &str) -> bool {
    static SWITCH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(?:[a-z0-9]+-)*(?:leaf|spine|superspine|tor|switch|sw)-?[0-9]+[a-z]?$")
            .expect("a valid pattern")
    });
    SWITCH.is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_of_nodes_are_certain() {
        for name in "gpu07 node1 gpu-node-12.example.org compute-0-3 nid001234 ip-192-0-2-7 r3c1n4 \
                     x3000c0s1b0n0 192.0.2.7 n0042"
            .split(' ')
        {
            assert!(is_certain(name), "{name}");
        }
        for name in
            "logs run1 2026-03-03 20260303 llama3 job4711 gpu0 n8 mlx5_0 llama-gpu16".split(' ')
        {
            assert!(!is_certain(name), "{name}");
        }
    }

    #[test]
    fn dates_runs_and_devices_are_never_hosts() {
        for name in ["logs", "Run_1", "2026-03-03", "2026.03.03", "eth2", "slurm-88214"] {
            assert!(!is_possible(name), "{name}");
        }
        assert!(is_possible("hopper12") && is_possible("head"));
    }
}
