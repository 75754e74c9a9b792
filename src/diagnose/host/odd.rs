//! The adapter that is unlike its siblings, and the host that is unlike the others.

use std::collections::BTreeMap;

use super::{Finding, View};
use crate::diagnose::cause::{Cause, network, setting};
use crate::model::fabric::PortState;
use crate::model::incident::Severity;
use crate::wire::adapter::LinkLayer;

/// Something that should be the same within a group.
struct Trait {
    name: &'static str,
    /// Whether only less than usual is a fault.
    is_amount: bool,
    causes: &'static [&'static Cause],
}

const FIRMWARE: Trait =
    Trait { name: "firmware", is_amount: false, causes: &[&setting::VERSION_MISMATCH] };
const RATE: Trait =
    Trait { name: "rate in Gb/s", is_amount: true, causes: &[&network::LOCAL_CABLE] };
const MTU: Trait = Trait { name: "MTU", is_amount: false, causes: &[&setting::MTU_MISMATCH] };
const ACTIVE_PORTS: Trait = Trait {
    name: "number of active ports",
    is_amount: true,
    causes: &[&network::LOCAL_CABLE, &setting::MISSING_MODULES],
};

/// A value, and the host and adapter that have it.
type Member<'a> = (String, &'a str, Option<&'a str>);

/// The members that differ from two thirds of their group.
fn odd_ones(of: &Trait, members: &[Member<'_>]) -> Vec<Finding> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    members.iter().for_each(|(value, ..)| *counts.entry(value).or_default() += 1);
    let Some((usual, count)) = counts.into_iter().find(|(_, count)| count * 3 >= members.len() * 2)
    else {
        return Vec::new();
    };
    let is_odd = |value: &str| {
        if of.is_amount { value.parse::<f64>().ok() < usual.parse().ok() } else { value != usual }
    };
    let findings =
        members.iter().filter(|(value, ..)| is_odd(value)).map(|(value, host, device)| Finding {
            severity: Severity::Warning,
            badness: Default::default(),
            title: format!("the {} is unlike that of its kind", of.name),
            text: format!(
                "the {} of {} is {value}, where {count} like it have {usual}",
                of.name,
                device.unwrap_or(host)
            ),
            host: (*host).to_owned(),
            device: device.map(str::to_owned),
            port: None,
            causes: of.causes,
        });
    findings.collect()
}

pub fn findings(views: &BTreeMap<&str, View<'_>>) -> Vec<Finding> {
    let mut groups: BTreeMap<(&str, String), (&Trait, Vec<Member<'_>>)> = BTreeMap::new();
    for (name, View { now: host, .. }) in views {
        let mut add = |of: &'static Trait, kind: String, value: Option<String>, device| {
            groups
                .entry((of.name, kind))
                .or_insert((of, Vec::new()))
                .1
                .extend(value.map(|value| (value, *name, device)));
        };
        for device in host.devices.iter().filter(|device| device.model.is_some()) {
            add(
                &FIRMWARE,
                format!("{:?}", device.model),
                device.firmware.clone(),
                Some(device.name.as_str()),
            );
        }
        let active = || host.ports().filter(|(_, port)| port.state == Some(PortState::Active));
        for (device, port) in active().filter(|(device, _)| device.model.is_some()) {
            let kind = format!("{:?} {:?}", device.model, port.link_layer);
            add(&RATE, kind.clone(), port.rate.map(|rate| rate.to_string()), Some(&device.name));
            add(
                &MTU,
                kind,
                port.netdev_mtu
                    .filter(|_| port.link_layer == Some(LinkLayer::Ethernet))
                    .map(|mtu| mtu.to_string()),
                Some(&device.name),
            );
        }
        // Hosts are of one kind if their adapters are of the same models.
        let models: std::collections::BTreeSet<_> =
            host.devices.iter().map(|device| &device.model).collect();
        add(
            &ACTIVE_PORTS,
            format!("{models:?}"),
            (!host.is_cut_off && host.ports().any(|(_, port)| port.state.is_some()))
                .then(|| active().count().to_string()),
            None,
        );
    }
    groups.values().flat_map(|(of, members)| odd_ones(of, members)).collect()
}
