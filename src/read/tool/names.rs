//! Files that give names: a node name map, and a hosts file.

use std::net::IpAddr;

use super::*;
use crate::model::fact::{Claim, Fact};
use crate::read::cursor::name;

pub const NODE_SIGN: Sign =
    Sign { pattern: r#"^[> \t]*0x[0-9a-fA-F]{1,16}[ \t]+"[^"\r\n]*"[ \t]*(#.*)?$"#, hints: &[] };
pub const HOSTS_SIGN: &str =
    r"\A(\s*#.*\s)*\s*(\d{1,3}(\.\d{1,3}){3}|::1)([ \t]+[A-Za-z][\w.-]*)+[ \t]*(#.*)?$";

#[derive(Default)]
pub struct NodeNames;

impl Tool for NodeNames {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let it = pattern!(r#"^(?<guid>0x[0-9a-fA-F]{1,16})\s+"(?<name>[^"]*)"\s*(#.*)?$"#)
            .captures(line.text)?;
        let names = &mut found.evidence.names;
        let (guid, new) = (
            parsed(&it, "guid").filter(|_| names.len() < 4 * MAX_NODES)?,
            name(it["name"].as_bytes()),
        );
        // Of two names, the first in sort order stays, so that the order of inputs cannot matter.
        names
            .entry(guid)
            .and_modify(|known| *known = new.clone().min(known.clone()))
            .or_insert(new);
        Some(())
    }
}

#[derive(Default)]
pub struct Hosts;

impl Tool for Hosts {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let mut words = line.text.split('#').next()?.split_whitespace();
        let address =
            words.next()?.parse::<IpAddr>().ok().filter(|address| !address.is_loopback())?;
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
}
