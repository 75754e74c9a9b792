//! An adapter's PCIe address, link and bridges. Linux `uapi/linux/pci_regs.h`.

use std::path::Path;

use super::files::{bytes, leading, text};
use crate::model::host::{Device, PcieLink};
use crate::wire::adapter::DeviceName;

const EXTENDED_CAPABILITIES: usize = 0x100;
const ACS: u16 = 0x0d;
/// Request and completion redirect and egress control, in the control register six bytes in.
const REDIRECTS: u16 = 0x2c;

/// Whether a bridge with this configuration space sends peer-to-peer transfers to the root.
fn redirects(config: &[u8]) -> Option<bool> {
    let half = |offset: usize| config.get(offset..)?.first_chunk().copied().map(u16::from_le_bytes);
    let next = |offset: &usize| {
        half(offset + 2)
            .map(|word| usize::from(word >> 4) & !3)
            .filter(|next| *next >= EXTENDED_CAPABILITIES)
    };
    let offset = std::iter::successors(Some(EXTENDED_CAPABILITIES), next)
        .take(config.len() / 4)
        .find(|offset| half(*offset) == Some(ACS))?;
    Some(half(offset + 6)? & REDIRECTS != 0)
}

fn address(folder: &Path) -> Option<String> {
    let name = folder.file_name()?.to_str()?;
    (DeviceName::classify(name.as_bytes()) == Some(DeviceName::Pci)).then(|| name.to_owned())
}

/// Past its first 64 bytes, a function's configuration needs CAP_SYS_ADMIN, even of root.
pub fn is_config_hidden(address: &str) -> bool {
    let path = Path::new("/sys/bus/pci/devices").join(address).join("config");
    bytes(&path).is_ok_and(|config| config.len() <= 64)
}

/// `folder` is the device's link to its PCI function.
pub fn add(device: &mut Device, folder: &Path) {
    let Ok(function) = folder.canonicalize() else { return };
    let link = |which: &str| {
        let (speed, lanes) = (
            leading(&folder.join(format!("{which}_link_speed")))?,
            leading(&folder.join(format!("{which}_link_width")))?,
        );
        // A virtual function has no link of its own.
        (1..=32).contains(&lanes).then_some(PcieLink { speed, lanes })
    };
    let slot = || {
        text(&folder.join("uevent"))?
            .lines()
            .find_map(|line| Some(line.strip_prefix("PCI_SLOT_NAME=")?.to_owned()))
    };
    (device.pci, device.pcie_link, device.pcie_capability) =
        (address(&function).or_else(slot), link("current"), link("max"));
    let bridges = function.ancestors().skip(1).map_while(|bridge| Some((address(bridge)?, bridge)));
    device.acs_bridges = bridges
        .filter(|(_, bridge)| {
            bytes(&bridge.join("config")).is_ok_and(|config| redirects(&config) == Some(true))
        })
        .map(|(address, _)| address)
        .collect();
}
