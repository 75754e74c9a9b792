//! `rdma -j statistic`, on one line or, with `-p`, on many.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde_json::Value;

use super::found::Found;
use super::line::Line;
use super::listing::Listing;
use super::parse::pattern;
use super::reader::{Tool, Trigger};
use crate::model::counters::keep_highest;
use crate::model::host::counter_name;
use crate::read::carrier::Carrier;
use crate::wire::counter::Counter;

pub const TRIGGER: Trigger = Trigger {
    pattern: r#""ifname": ?"[\w.-]+",( ?"port": ?\d+, ?"\w+_\w+": ?\d|\s*$)"#,
    hints: &["\"ifname\": \"", "[{\"ifname\":"],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    listing: Listing,
}

/// The name and the number of a line such as `"port": 1,`.
fn member(text: &str) -> Option<(&str, u64)> {
    let (name, value) = text.trim().strip_prefix('"')?.split_once("\": ")?;
    Some((name, value.trim_end_matches(',').parse().ok()?))
}

/// The port whose counters follow. `ip -j` and `rdma -j link` print an `ifname` too.
fn port_below(line: &Line<'_>) -> Option<u8> {
    let mut below = line.raw.following().map(|it| Carrier::peel(it.bytes()).message);
    let mut next = || member(below.next()?.to_str().ok()?);
    let ((key, port), (counter, _)) = (next()?, next()?);
    u8::try_from(port).ok().filter(|_| key == "port" && counter.contains('_'))
}

impl Reader {
    fn open(&mut self, device: &str, port: u8, line: &Line<'_>, found: &mut Found<'_>) {
        self.listing.open(&format!("{device}/{port}"), device, line, found);
        self.listing.port = Some(port);
    }

    fn add(&mut self, name: &str, value: u64) -> Option<()> {
        let port = self.listing.port?;
        let known = Counter::named(name).map(|_| (counter_name(name), value));
        keep_highest(&mut self.listing.device_mut()?.port_mut(port).counters, known);
        Some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if line.is_sighted && line.text.starts_with('[') {
            for link in serde_json::from_str::<Vec<BTreeMap<String, Value>>>(line.text).ok()? {
                let port = link.get("port")?.as_u64()?.try_into().ok()?;
                self.open(link.get("ifname")?.as_str()?, port, line, found);
                for (name, value) in &link {
                    value.as_u64().and_then(|value| self.add(name, value));
                }
            }
            self.pause();
        } else if let Some(it) = pattern!(r#"^"ifname": "([A-Za-z0-9_.-]+)",$"#).captures(line.text)
        {
            self.pause();
            self.open(&it[1], port_below(line)?, line, found);
        } else if line.text.starts_with('}') {
            self.listing.device.take()?;
        } else {
            let (name, value) = member(line.text)?;
            self.add(name, value)?;
        }
        Some(())
    }

    fn pause(&mut self) {
        self.listing.device = None;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
