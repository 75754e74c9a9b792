//! `ibstat`, `ibstatus` and `ibv_devinfo`: a heading for each device and port, then `name: value`.

use std::net::Ipv6Addr;

use super::found::Found;
use super::line::Line;
use super::listing::Listing;
use super::parse::{lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::PortState;
use crate::model::host::{Gid, HostPort};
use crate::read::line;
use crate::read::pair::holds;
use crate::wire::adapter::{DeviceName, LinkLayer};
use crate::wire::id::Guid;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"CA:? '[^'\n]+'\s*$|Infiniband device '|hca_id:\s|state:\s+PORT_|State: (Active|Down|Initializing|Armed)\s*$|state:\s+[1-4]: [A-Z]{4}",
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
        "state: active",
        "state: down",
        "state: initializing",
        "state: armed",
        "state:\t\t 1:",
        "state:\t\t 2:",
        "state:\t\t 3:",
        "state:\t\t 4:",
    ],
    ..Trigger::PLAIN
};
const MAX_GIDS: usize = 1024;

#[derive(Default)]
pub struct Reader {
    listing: Listing,
    /// Whether `grep` has left lines out since the last heading.
    follows_gap: bool,
    /// The port that the line before named.
    last_port: Option<u8>,
}

/// Whether `line` gives a port's state as only these tools do. Much else has a `State: Down`.
fn is_ports_state(line: &Line<'_>) -> bool {
    let is_of_port = |next: line::Line<'_>| {
        let fields = ["Physical state: ", "Rate: ", "Base lid: ", "Link layer: "];
        fields.iter().any(|field| holds(next.bytes(), field.as_bytes()))
    };
    pattern!(r"^state:\s+(?:PORT_[A-Z]+ \([1-4]\)|[1-4]: [A-Z]+)$").is_match(line.text)
        || pattern!(r"^State: (?:Active|Down|Initializing|Armed)$").is_match(line.text)
            && (holds(line.raw.bytes(), b"\t\tState: ")
                || line.raw.following().next().is_some_and(is_of_port))
}

impl Reader {
    /// Whether a state that comes now is not that of the port at hand, as its heading is gone.
    fn lacks_heading(&mut self) -> bool {
        let (port, is_cut) = (self.listing.port, self.follows_gap || self.listing.is_unnamed());
        self.listing.device_mut().is_none_or(|device| {
            is_cut && device.ports.iter().any(|it| Some(it.port) == port && it.state.is_some())
        })
    }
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
        let named = pattern!(r"^(?:Port ([0-9]+):|port:\s+([0-9]+))$").captures(line.text);
        let named = named.and_then(|it| it.get(1).or(it.get(2))?.as_str().parse().ok());
        let last_port = std::mem::replace(&mut self.last_port, named);
        self.follows_gap |= line.text == "--";
        if line.is_sighted && is_ports_state(line) && self.lacks_heading() {
            self.listing.open_headless(DeviceName::Rdma, line, found);
            self.listing.port = last_port.or(Some(1));
            self.follows_gap = true;
        }
        let listing = &mut self.listing;
        if let Some(it) = pattern!(r"^(?:CA:? '|Infiniband device '|hca_id:\s*)(?<device>[A-Za-z0-9_.-]+)(?:' port (?<port>[0-9]+))?").captures(line.text) {
            listing.open(&it[0], &it["device"], line, found);
            (listing.port, self.follows_gap) = (parsed(&it, "port"), false);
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
            (key, _) => {
                let port = port.or(device.ports.last().map(|port| port.port))?;
                read_port_field(device.port_mut(port), key, value)?
            }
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
