//! `rdma link`, as text and with `-j`. iproute2's `rdma/link.c`.

use serde::Deserialize;

use super::found::Found;
use super::line::Line;
use super::listing::Listing;
use super::parse::{group, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::PortState;
use crate::wire::adapter::LinkLayer;
use crate::wire::id::Lid;

pub const TRIGGER: Trigger = Trigger {
    pattern: r#"/\d+:? .*state [A-Z_]+ physical_state [A-Z]|"physical_state": ?"[A-Z_]+""#,
    hints: &["physical_state"],
    ..Trigger::PLAIN
};
/// More than an object of `rdma -d -j -p link` has.
const MAX_OBJECT_BYTES: usize = 4096;

#[derive(Deserialize)]
struct Link {
    /// Older versions add the port, as `mlx5_0/1`.
    ifname: String,
    port: Option<u8>,
    lid: Option<u32>,
    state: String,
    physical_state: String,
    netdev: Option<String>,
}

#[derive(Default)]
pub struct Reader {
    listing: Listing,
    /// The lines so far of an object that is spread over several.
    object: Option<String>,
}

fn of_text(text: &str) -> Option<Link> {
    let it = pattern!(concat!(
        r"^(?:link |[0-9]+/[0-9]+: )?(?<device>[A-Za-z0-9_.-]+/[0-9]+):? ",
        r"(?:subnet_prefix \S+ )?(?:lid (?<lid>[0-9]+) sm_lid [0-9]+ lmc [0-9]+ )?",
        r"state (?<state>\w+) physical_state (?<physical>\w+)(?: netdev (?<netdev>\S+))?"
    ))
    .captures(text)?;
    Some(Link {
        ifname: it["device"].to_owned(),
        port: None,
        lid: parsed(&it, "lid"),
        state: it["state"].to_owned(),
        physical_state: it["physical"].to_owned(),
        netdev: group(&it, "netdev").map(str::to_owned),
    })
}

impl Reader {
    fn add(&mut self, link: Link, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let (device, number) = match link.ifname.split_once('/') {
            Some((device, port)) => (device, port.parse().ok()?),
            None => (link.ifname.as_str(), link.port?),
        };
        pattern!(r"^[A-Za-z0-9_.-]{1,64}$").find(device)?;
        self.listing.open(&format!("{device}/{number}"), device, line, found);
        let port = self.listing.device_mut()?.port_mut(number);
        port.state = PortState::named(&link.state);
        port.physical_state = Some(link.physical_state);
        port.lid = link.lid.and_then(|it| it.try_into().ok()).map(Lid).filter(|it| it.is_unicast());
        // The kernel gives a LID, if only 0, for each InfiniBand port and for no other.
        port.link_layer =
            Some(if link.lid.is_some() { LinkLayer::InfiniBand } else { LinkLayer::Ethernet });
        port.netdev = link.netdev;
        Some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if line.is_sighted && line.text.starts_with(['[', '{', ',']) {
            // Some versions end a line after each object.
            let objects = line.text.trim_matches(['[', ']', ',']);
            for link in serde_json::from_str::<Vec<Link>>(&format!("[{objects}]")).ok()? {
                self.add(link, line, found)?;
            }
            return Some(());
        } else if line.is_sighted && !line.text.starts_with('"') {
            let words: Vec<&str> = line.text.split_whitespace().collect();
            return self.add(of_text(&words.join(" "))?, line, found);
        }
        let mut read = None;
        if line.text.starts_with('}')
            && let Some(object) = self.object.take()
            && let Ok(link) = serde_json::from_str(&format!("{{{object}}}"))
        {
            read = self.add(link, line, found);
        }
        if line.text.ends_with('{') {
            self.object = Some(String::new());
            return Some(());
        }
        self.object.take_if(|it| it.len() + line.text.len() > MAX_OBJECT_BYTES);
        self.object.iter_mut().for_each(|object| *object += line.text);
        read
    }

    fn pause(&mut self) {
        self.object = None;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
