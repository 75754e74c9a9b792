//! Mellanox's `show_gids`.

use super::found::Found;
use super::line::Line;
use super::listing::Listing;
use super::parse::{parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::host::Gid;
use crate::wire::adapter::LinkLayer;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"\s\d+\s+\d+\s+[0-9a-f:]{39}\s",
    hints: &[":0000:0000:"],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    listing: Listing,
    /// Rows that `grep` picked may lack the very GID that makes the port work.
    has_heading: bool,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if pattern!(r"^DEV\s+PORT\s+INDEX\s+GID").is_match(line.text) {
            self.has_heading = true;
            return Some(());
        } else if !self.has_heading {
            return None;
        }
        let it = pattern!(r"^(?<device>\S+)\s+(?<port>[0-9]+)\s+(?<index>[0-9]+)\s+(?<gid>[0-9a-f:]{39})\s+(?:[0-9.]+\s+)?v(?<version>[12])(?:\s+(?<netdev>\S+))?").captures(line.text)?;
        let row = format!("{} {} {}", &it["device"], &it["port"], &it["index"]);
        self.listing.open(&row, &it["device"], line, found);
        let port = self.listing.device_mut()?.port_mut(parsed(&it, "port")?);
        let is_roce_v2 = &it["version"] == "2";
        port.gids.push(Gid { index: parsed(&it, "index")?, gid: parsed(&it, "gid")?, is_roce_v2 });
        port.netdev = port.netdev.take().or(parsed(&it, "netdev"));
        port.link_layer = port.link_layer.or(is_roce_v2.then_some(LinkLayer::Ethernet));
        Some(())
    }

    fn pause(&mut self) {
        self.has_heading = false;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
