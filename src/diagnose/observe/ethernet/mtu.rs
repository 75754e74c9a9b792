//! Ports whose MTU is too small for the packets that RoCE sends. Above that, MTUs may differ.

use super::seen::Scene;
use super::tiers::Tiers;
use crate::diagnose::alike::majority;
use crate::diagnose::catalog::ethernet::LOW_MTU;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::ethernet::{Network, Port};
use crate::wire::counter::Metric::Oversize;
use crate::wire::interface::System;
use crate::wire::number::grouped;

/// IPv4, UDP, and the transport's longest header and checksum.
const HEADERS: u32 = 20 + 8 + 12 + 20 + 4;
const ROCE_MTUS: [u32; 5] = [4096, 2048, 1024, 512, 256];

/// The largest MTU of RoCE that an interface with this one carries.
fn roce_mtu(mtu: u32) -> u32 {
    ROCE_MTUS.into_iter().find(|it| it + HEADERS <= mtu).unwrap_or(0)
}

/// Its own word, or else the frame size that its neighbour heard from it.
fn mtu_of<'a>(network: &Network<'a>, port: &Port<'a>) -> Option<u32> {
    let heard = || network.far(port)?.latest(|it| it.neighbours.first()?.frame_size);
    port.mtu().or_else(|| network.is_on_switch(port).then(heard)?)
}

fn of_port<'a>(
    scene: Scene<'a>,
    port: &'a Port<'a>,
    carries_roce: bool,
    sent: Option<u32>,
) -> Option<Symptom<'a>> {
    let network = scene.network;
    let mtu = mtu_of(network, port).filter(|it| roce_mtu(*it) < ROCE_MTUS[0])?;
    let oversize = port.counted(Oversize);
    let far = network
        .far(port)
        .and_then(|far| Some((far, mtu_of(network, far)?)))
        .filter(|(_, it)| roce_mtu(*it) > roce_mtu(mtu));
    // Some Nexus models show 1,500 whatever their policy allows.
    let is_shown = network.node_with(port).system != Some(System::NxOs) || oversize.is_some();
    let is_rising = oversize.is_some_and(|it| it.rise.is_some());
    let why = match (sent, far) {
        (Some(sent), _) if carries_roce && sent > roce_mtu(mtu) => {
            format!("most hosts send RoCE packets of {} bytes", grouped(sent.into()))
        }
        // A host with a small MTU sends small packets, and may be meant to.
        (None, Some((far, theirs)))
            if carries_roce && (network.is_on_switch(port) || oversize.is_some()) =>
        {
            format!("{} has {}", scene.place(far), grouped(theirs.into()))
        }
        _ if is_rising && !port.is_foreign => "longer frames keep coming".to_owned(),
        _ => return None,
    };
    let text = format!("The MTU of {} is {}; {why}", scene.place(port), grouped(mtu.into()));
    is_shown.then(|| scene.faulty(LOW_MTU, port, scene.told(port, text, &Vec::from_iter(oversize))))
}

pub fn symptoms<'a>(scene: Scene<'a>, tiers: &Tiers) -> Vec<Symptom<'a>> {
    let network = scene.network;
    let carries_roce = |port: &Port<'_>| tiers.carries_roce(network, port) && port.far.is_some();
    let hosts = network
        .ports
        .iter()
        .filter(|it| !network.is_on_switch(it) && carries_roce(it) && it.device.is_some());
    let sent = majority(hosts.filter_map(|it| it.mtu()).map(roce_mtu)).map(|(mtu, _)| mtu);
    network.ports.iter().filter_map(|port| of_port(scene, port, carries_roce(port), sent)).collect()
}
