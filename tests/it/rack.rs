//! A rack of hosts with four rails, as `ibnetdiscover` prints it and ibsim loads it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub const HOSTS: u8 = 12;
const RAILS: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// A host's number, from 1, and the rail, from 0.
    Adapter(u8, u8),
    /// Leaf 1 serves rail 0.
    Leaf(u8),
    Spine(u8),
}

type Port = (Node, u8);

impl Node {
    fn lid(self) -> u64 {
        match self {
            Self::Adapter(host, rail) => u64::from((host - 1) * RAILS + rail + 1),
            Self::Leaf(number) => 100 + u64::from(number),
            Self::Spine(number) => 200 + u64::from(number),
        }
    }

    pub fn guid(self) -> u64 {
        0x0002_c903_0000_0000 + self.lid() * 16
    }

    pub fn id(self) -> String {
        format!(
            "{}-{:016x}",
            if matches!(self, Self::Adapter(..)) { 'H' } else { 'S' },
            self.guid()
        )
    }

    fn name(self) -> String {
        match self {
            Self::Adapter(host, rail) => format!("gpu{host:02} mlx5_{rail}"),
            Self::Leaf(number) => format!("leaf{number}"),
            Self::Spine(number) => format!("spine{number}"),
        }
    }
}

/// Each leaf's port, with its far end and rate. Host N is at port N; ports 13 to 16 are uplinks.
#[derive(Clone)]
pub struct Rack(BTreeMap<(u8, u8), (Port, &'static str)>);

impl Default for Rack {
    fn default() -> Self {
        let far = |leaf: u8, port: u8| match port.checked_sub(HOSTS + 1) {
            None => (Node::Adapter(port, leaf - 1), 1),
            Some(uplink) => (Node::Spine(uplink / 2 + 1), 2 * leaf - 1 + uplink % 2),
        };
        let ports = (1..=RAILS).flat_map(|leaf| (1..=HOSTS + 4).map(move |port| (leaf, port)));
        Self(ports.map(|(leaf, port)| ((leaf, port), (far(leaf, port), "4xHDR"))).collect())
    }
}

impl Rack {
    pub fn swap(mut self, one: (u8, u8), other: (u8, u8)) -> Self {
        let (first, second) = (self.0[&one], self.0[&other]);
        self.0.extend([(one, second), (other, first)]);
        self
    }

    pub fn unplug(mut self, port: (u8, u8)) -> Self {
        self.0.remove(&port);
        self
    }

    pub fn slow(mut self, port: (u8, u8)) -> Self {
        self.0.get_mut(&port).unwrap().1 = "1xHDR";
        self
    }

    /// With a rail swap on gpu09, gpu05 and gpu06 swapped, a slow link at leaf3:7, a dead one at
    /// leaf2:11 and no uplink at leaf4:15.
    pub fn miscabled() -> Self {
        let swapped = (1..=RAILS).fold(Self::default(), |it, leaf| it.swap((leaf, 5), (leaf, 6)));
        swapped.swap((1, 9), (2, 9)).slow((3, 7)).unplug((2, 11)).unplug((4, 15))
    }

    fn nodes(&self) -> BTreeMap<Node, BTreeMap<u8, (Port, &str)>> {
        let mut nodes: BTreeMap<Node, BTreeMap<u8, (Port, &str)>> = BTreeMap::new();
        for ((leaf, port), (far, rate)) in &self.0 {
            nodes.entry(Node::Leaf(*leaf)).or_default().insert(*port, (*far, rate));
            nodes.entry(far.0).or_default().insert(far.1, ((Node::Leaf(*leaf), *port), rate));
        }
        nodes
    }

    /// As `scan --save` writes it. `readings` gives more keys of a port.
    pub fn snapshot(&self, time: &str, readings: impl Fn(Node, u8) -> Value) -> String {
        let guid = |node: Node| format!("{:#018x}", node.guid());
        let mut lines = vec![
            json!({"ibwhy": 1, "begin": {"of": "the subnet", "kind": "snapshot"}}),
            json!({"ibwhy": 1, "fabric": {"taken": time, "is_whole": true}}),
        ];
        for (node, ports) in self.nodes() {
            let port = |(number, ((far, far_port), rate))| {
                let peer = json!({"node": guid(far), "port": far_port});
                let mut port =
                    json!({"peer": peer, "state": "active", "rate": rate, "counters": {}});
                let more = readings(node, number).as_object().cloned().unwrap_or_default();
                port.as_object_mut().unwrap().extend(more);
                json!([number, port])
            };
            let kind = if matches!(node, Node::Adapter(..)) { "adapter" } else { "switch" };
            let ports: Vec<_> = ports.into_iter().map(port).collect();
            let body = json!({"kind": kind, "description": node.name(), "ports": ports});
            lines.push(json!({"ibwhy": 1, "node": {"guid": guid(node), "node": body}}));
        }
        lines.push(json!({"ibwhy": 1, "end": {}}));
        lines.iter().map(|line| format!("{line}\n")).collect()
    }

    pub fn ibnetdiscover(&self) -> String {
        let origin = Node::Adapter(1, 0).guid();
        let mut text = format!("# Initiated from node {origin:016x} port {:016x}\n", origin + 1);
        for (node, ports) in self.nodes() {
            let (guid, id, name, lid) = (node.guid(), node.id(), node.name(), node.lid());
            let (mut port_guid, mut address) = Default::default();
            if let Node::Adapter(..) = node {
                text += &format!("\nvendid=0x2c9\ndevid=0x101b\ncaguid={guid:#x}\n");
                text += &format!("Ca\t1 \"{id}\"\t\t# \"{name}\"\n");
                (port_guid, address) = (format!("({:x})", guid + 1), format!("lid {lid} lmc 0 "));
            } else {
                text += &format!("\nvendid=0x2c9\ndevid=0xd2f0\nswitchguid={guid:#x}\n");
                text += &format!(
                    "Switch\t20 \"{id}\"\t\t# \"{name}\" enhanced port 0 lid {lid} lmc 0\n"
                );
            }
            for (port, ((far, far_port), rate)) in ports {
                let (id, name, lid) = (far.id(), far.name(), far.lid());
                text += &format!(
                    "[{port}]{port_guid}\t\"{id}\"[{far_port}]\t\t# {address}\"{name}\" lid {lid} {rate}\n"
                );
            }
        }
        text
    }
}
