//! `ibstat`, `ibstatus` and `ibv_devinfo`: a heading for each device and port, then `name: value`.

use std::net::Ipv6Addr;

use super::*;
use crate::model::fabric::PortState;
use crate::model::host::Gid;
use crate::wire::adapter::LinkLayer;

pub const SIGN: Sign = Sign {
    pattern: r"CA '[^'\n]+'\s*$|Infiniband device '|hca_id:\s",
    hints: &["CA ", "Inf", "hca_id"],
};

#[derive(Default)]
pub struct Reader {
    hosts: HostList,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let (host, place) = self.hosts.of(line, found)?;
        if let Some(it) = pattern!(r"^(?:CA '|Infiniband device '|hca_id:\s*)(?<device>[A-Za-z0-9_.-]+)(?:' port (?<port>[0-9]+))?").captures(line.text) {
            *place = (Some(it["device"].to_owned()), parsed(&it, "port"));
            return Some(());
        }
        let (key, value) = line.text.split_once(':')?;
        let (key, value) = (key.to_ascii_lowercase().replace('_', " "), value.trim());
        let device = host.device_mut(place.0.as_ref()?);
        match (key.as_str(), key.strip_prefix("port ").unwrap_or(value).parse()) {
            ("firmware version" | "fw ver", _) => device.firmware = Some(value.to_owned()),
            ("ca type" | "board id", _) => device.model = Some(value.to_owned()),
            (key, Ok(port)) if key == "port" || value.is_empty() => place.1 = Some(port),
            _ => {
                let port = device.port_mut(place.1?);
                let last_word = value.rsplit(": ").next()?;
                match key.as_str() {
                    "state" => port.state = PortState::named(last_word),
                    "physical state" | "phys state" => {
                        port.physical_state = Some(last_word.to_owned())
                    }
                    "rate" => port.rate = value.split(' ').next()?.parse().ok(),
                    "base lid" | "port lid" => port.lid = lid(value),
                    "port guid" => port.guid = value.parse().ok(),
                    "default gid" => {
                        port.guid =
                            value.parse::<Ipv6Addr>().ok().map(|gid| Guid(gid.to_bits() as u64))
                    }
                    "link layer" => port.link_layer = LinkLayer::named(value),
                    _ => {
                        let index =
                            key.strip_prefix("gid[")?.trim_end_matches(']').trim().parse().ok()?;
                        let gid = value
                            .split(',')
                            .next()?
                            .parse()
                            .ok()
                            .filter(|_| port.gids.len() < 1024)?;
                        port.gids.push(Gid { index, gid, is_roce_v2: value.ends_with("v2") });
                    }
                }
            }
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.hosts.keep(found);
    }
}
