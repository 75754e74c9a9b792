//! Files that give names: a node name map, and a hosts file.

use std::net::IpAddr;

use bstr::ByteSlice;

use super::found::Found;
use super::line::Line;
use super::parse::{parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::MAX_NODES;
use crate::model::fact::{Claim, Fact};
use crate::read::cursor::{is_name_byte, name};

pub const NODE_TRIGGER: Trigger = Trigger {
    pattern: r#"^[> \t]*0x[0-9a-fA-F]{1,16}[ \t]+"[^"\r\n]*"[ \t]*(#.*)?$"#,
    hints: &["  0x", "> 0x", "\t0x", "\n0x", "\r0x"],
    ..Trigger::PLAIN
};
pub const HOSTS_TRIGGER: Trigger = Trigger {
    pattern: r"cat /etc/hosts\s*$|\b127\.0\.0\.1\s+localhost\b",
    hints: &["cat /etc/hosts", "127.0.0.1 l", "127.0.0.1\tl", "127.0.0.1  ", "127.0.0.1\t\t"],
    ..Trigger::PLAIN
};
const MAX_NAMES: usize = 4 * MAX_NODES;

pub fn starts_like_hosts_file(text: &[u8]) -> bool {
    let mut lines = text.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    first.and_then(|line| line.to_str().ok()).and_then(hosts_entry).is_some()
}

/// An address, and its names.
fn hosts_entry(line: &str) -> Option<(IpAddr, impl Iterator<Item = &str>)> {
    let mut words = line.split('#').next()?.split_whitespace();
    let address = words.next()?.split('%').next()?.parse().ok()?;
    let is_name = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic()) && word.bytes().all(is_name_byte)
    };
    (words.clone().next().is_some_and(is_name) && !words.clone().any(|word| word.contains(':')))
        .then_some((address, words))
}

#[derive(Default)]
pub struct NodeNames;

impl Tool for NodeNames {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let it = pattern!(r#"^(?<guid>0x[0-9a-fA-F]{1,16})\s+"(?<name>[^"]*)"\s*(#.*)?$"#)
            .captures(line.text)?;
        found.within(found.evidence.names.len(), MAX_NAMES, "names of nodes")?;
        let names = &mut found.evidence.names;
        let (guid, new) = (parsed(&it, "guid")?, name(it["name"].as_bytes()));
        // Of two names, the first in sort order stays, so that the order of inputs cannot matter.
        names
            .entry(guid)
            .and_modify(|known| *known = new.clone().min(known.clone()))
            .or_insert(new);
        Some(())
    }
}

#[derive(Default)]
pub struct Hosts {
    /// Other output has lines like a hosts file's, so only those that follow its trigger count.
    is_open: bool,
}

impl Tool for Hosts {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        self.is_open |= line.is_sighted;
        if !self.is_open {
            return None;
        }
        let Some((address, mut words)) = hosts_entry(line.text) else {
            return (line.is_sighted || line.text.starts_with('#')).then_some(());
        };
        if address.is_loopback() {
            return Some(());
        }
        let host = Some(name(words.next()?.as_bytes()));
        // An alias, such as node7-ib0, is one more name that a log may give the host.
        for address in std::iter::once(address.to_string().into())
            .chain(words.take(8).map(|alias| name(alias.as_bytes())))
        {
            found.evidence.log.add_fact(
                &found.input,
                Fact { host: host.clone(), claim: Claim::Address { address } },
            );
        }
        Some(())
    }

    fn pause(&mut self) {
        self.is_open = false;
    }
}
