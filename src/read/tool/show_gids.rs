//! Mellanox's `show_gids`.

use super::*;
use crate::model::host::Gid;
use crate::wire::adapter::LinkLayer;

pub const SIGN: Sign = Sign { pattern: r"DEV\s+PORT\s+INDEX\s+GID", hints: &["INDEX"] };

#[derive(Default)]
pub struct Reader {
    listing: Listing,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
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

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
