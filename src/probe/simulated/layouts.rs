//! The shapes of simulated subnets. Nodes below 100 are switches, and a node's GUID is its LID.

use crate::model::fabric::{Fabric, NodeKind, PortId};
use crate::wire::id::{Guid, Lid};

pub const PLANES: u8 = 4;

pub fn port(node: u64, port: u8) -> PortId {
    PortId::new(Guid(node), port)
}

fn named(mut fabric: Fabric) -> Fabric {
    for (guid, node) in fabric.nodes.unordered_mut() {
        let lid = Some(Lid(guid.0 as u16));
        node.description = Some(format!("n{}", guid.0).into());
        if guid.0 < 100 {
            node.kind = Some(NodeKind::Switch);
            node.ports.get_or_add(0).lid = lid;
        } else {
            node.kind = Some(NodeKind::Adapter);
            node.ports.values_mut().for_each(|port| port.lid = lid);
        }
    }
    Fabric { origin: Some(port(1101, 1)), ..fabric }
}

/// Spines 1 and 2 and leaves 11 to 14; host `100 * leaf + port` is on each leaf's first ports.
pub fn tree(hosts_per_leaf: u8) -> Fabric {
    let mut fabric = Fabric::default();
    for leaf in 11..=14 {
        for number in 1..=hosts_per_leaf {
            fabric.connect(port(leaf, number), port(100 * leaf + u64::from(number), 1));
        }
        for spine in 1..=2 {
            fabric.connect(port(leaf, hosts_per_leaf + spine), port(spine.into(), leaf as u8 - 10));
        }
    }
    named(fabric)
}

/// Plane `p` has spine `p` and leaves `10 + p` and `20 + p`, with hosts 1101 to 1103 and 1201 to
/// 1203 on their first ports. Each host has its port `p` there.
pub fn planes() -> Fabric {
    let mut fabric = Fabric::default();
    for plane in 1..=PLANES {
        for group in 1..=2u8 {
            let leaf = u64::from(10 * group + plane);
            for number in 1..=3 {
                let host = 1000 + 100 * u64::from(group) + u64::from(number);
                fabric.connect(port(leaf, number), port(host, plane));
            }
            fabric.connect(port(leaf, 4), port(plane.into(), group));
        }
    }
    named(fabric)
}
