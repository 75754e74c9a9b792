//! `ibstat`, `ibstatus` and `ibv_devinfo`: a heading for each device and port, then `name: value`.

use std::net::Ipv6Addr;

use super::found::Found;
use super::line::Line;
use super::listing::Listing;
use super::parse::{lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::PortState;
use crate::model::host::{Gid, HostPort};
use crate::wire::adapter::LinkLayer;
use crate::wire::id::Guid;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"CA:? '[^'\n]+'\s*$|Infiniband device '|hca_id:\s|state:\s+PORT_",
    hints: &[
        "CA '",
        "CA: '",
        "infiniband device '",
        "hca_id:\tmlx",
        "hca_id: mlx",
        "port_active",
        "port_down (",
        "port_init (",
        "port_armed ",
    ],
};
const MAX_GIDS: usize = 1024;

#[derive(Default)]
pub struct Reader {
    listing: Listing,
}

/// Other programs print such lines too, so the first value after a heading stays.
fn set<T>(field: &mut Option<T>, value: Option<T>) {
    *field = field.take().or(value);
}

fn read_port_field(port: &mut HostPort, key: &str, value: &str) -> Option<()> {
    let last_word = value.rsplit(": ").next()?;
    match key {
        "state" => set(&mut port.state, PortState::named(last_word)),
        "physical state" | "phys state" => set(&mut port.physical_state, Some(last_word.into())),
        "rate" => set(&mut port.rate, value.split(' ').next()?.parse().ok()),
        "base lid" | "port lid" => set(&mut port.lid, lid(value)),
        "port guid" => set(&mut port.guid, value.parse().ok()),
        "default gid" => {
            let gid = value.parse::<Ipv6Addr>().ok();
            set(&mut port.guid, gid.map(|gid| Guid(gid.to_bits() as u64)))
        }
        "link layer" => set(&mut port.link_layer, LinkLayer::named(value)),
        _ => {
            let index = key.strip_prefix("gid[")?.trim_end_matches(']').trim().parse().ok()?;
            let gid = value.split(',').next()?.parse().ok()?;
            let gid = Gid { index, gid, is_roce_v2: value.ends_with("v2") };
            if port.gids.len() < MAX_GIDS && !port.gids.contains(&gid) {
                port.gids.push(gid);
            }
        }
    }
    Some(())
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let listing = &mut self.listing;
        if let Some(it) = pattern!(r"^(?:CA:? '|Infiniband device '|hca_id:\s*)(?<device>[A-Za-z0-9_.-]+)(?:' port (?<port>[0-9]+))?").captures(line.text) {
            listing.open(&it[0], &it["device"], line, found);
            listing.port = parsed(&it, "port");
            return Some(());
        }
        let (key, value) = line.text.split_once(':')?;
        let (key, value) = (key.to_ascii_lowercase().replace('_', " "), value.trim());
        let port = listing.port;
        let device = listing.device_mut()?;
        match (key.as_str(), key.strip_prefix("port ").unwrap_or(value).parse()) {
            ("firmware version" | "fw ver", _) => set(&mut device.firmware, Some(value.into())),
            ("node guid", _) => set(&mut device.guid, value.replace(':', "").parse().ok()),
            ("ca type" | "board id", _) => set(&mut device.model, Some(value.into())),
            (key, Ok(port)) if key == "port" || value.is_empty() => listing.port = Some(port),
            // `grep` may have left only the devices and their ports' states.
            ("state", _) if port.is_none() => {
                let next = u8::try_from(device.ports.len() + 1).ok()?;
                let state = PortState::named(value)?;
                device.port_mut(next).state = Some(state);
            }
            (key, _) => read_port_field(device.port_mut(port?), key, value)?,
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
