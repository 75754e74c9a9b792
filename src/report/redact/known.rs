//! The names that the evidence gives to its hosts, switches, modules and files.

use std::collections::BTreeMap;

use crate::diagnose::world::map::{LIVE, short_name};
use crate::model::alert::PartName;
use crate::model::event::Signature;
use crate::model::evidence::Evidence;
use crate::model::fabric::Port;
use crate::model::fact::{Claim, Fact};
use crate::model::host::{is_default_name, short};
use crate::model::quality::Quality;
use crate::read::log::Item;
use crate::wire::adapter::DeviceName;
use crate::wire::interface::{self, InterfaceKind};
use crate::wire::mac::Mac;

/// What nodes' default descriptions, and files that tell of no site, are made of.
const COMMON_WORDS: &str = "mellanox technologies nvidia quantum switchib switchx infiniscale \
    aggregation node switch connectx adapter hca intel omnipath qlogic infiniband syslog messages dmesg \
    log logs output topology fabric errors job input";

/// Each name in lower case, with what it is the name of.
#[derive(Default)]
pub struct Known(pub BTreeMap<String, &'static str>);

fn is_common(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    COMMON_WORDS.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
        || ["HCA", "ConnectX", "MT", "U", "P"].contains(&stem)
        || DeviceName::classify(word.as_bytes()).is_some()
}

impl Known {
    fn add(&mut self, kind: &'static str, name: &str) {
        let is_address = name.parse::<std::net::IpAddr>().is_ok() || name.parse::<Mac>().is_ok();
        if name.len() > 1 && name.contains(char::is_alphabetic) && !is_address && !is_common(name) {
            self.0.entry(name.to_ascii_lowercase()).or_insert(kind);
        }
    }

    /// A name, a list of them, or the path that stands for a nameless host.
    pub fn host(&mut self, name: &str) {
        if name.contains('/') || is_default_name(name) {
            return;
        }
        // Lustre's addresses end in their network.
        let name = name.split('@').next().unwrap_or(name);
        self.add("node", short(name));
        let domain = name[short(name).len()..].trim_start_matches('.');
        self.add("domain", domain);
    }

    fn description(&mut self, text: &str) {
        let words = short_name(text).split([' ', '/', ';', ':', ',', '(', ')']);
        words.filter(|it| !it.starts_with("MQM") && *it != "MF0").for_each(|it| self.host(it));
    }

    pub fn file(&mut self, path: &str) {
        if path != LIVE && !path.starts_with(['(']) && !path.starts_with("/dev/") && path.len() > 3
        {
            self.add("file", path.strip_prefix("./").filter(|it| it.len() > 3).unwrap_or(path));
        }
    }

    fn quality(&mut self, quality: &Option<Box<Quality>>) {
        let serial = quality.as_ref().and_then(|it| it.module.as_ref()?.serial_number.as_deref());
        self.0
            .extend(serial.filter(|it| it.len() > 3).map(|it| (it.to_ascii_lowercase(), "serial")));
    }

    fn port(&mut self, port: &Port) {
        self.quality(&port.quality);
    }

    fn signature(&mut self, signature: &Signature) {
        signature.host.iter().chain(&signature.peer).for_each(|it| self.host(it));
        let link = signature.management().and_then(|it| it.link.as_ref());
        link.iter().flat_map(|it| &it.ends).for_each(|it| self.description(&it.description));
    }

    fn fact(&mut self, fact: &Fact) {
        fact.host.iter().for_each(|it| self.host(it));
        if let Claim::Address { address } = &fact.claim {
            self.host(address);
        }
    }

    pub fn item(&mut self, item: &Item) {
        match item {
            Item::Event(event) => self.signature(&event.signature),
            Item::Fact { fact, .. } => self.fact(fact),
            Item::Unknown { .. } => {}
            Item::Relayed(file, item) => {
                self.file(file);
                self.item(item);
            }
        }
    }

    fn ethernet(&mut self, evidence: &Evidence) {
        evidence.ethernet.iter().for_each(|it| self.host(&it.node));
        let of_hosts = evidence.hosts.iter().filter_map(|(_, it)| it.ethernet.as_deref());
        for own in evidence
            .ethernet
            .iter()
            .map(|it| &it.content)
            .chain(of_hosts)
            .flat_map(|it| &it.interfaces)
        {
            self.quality(&own.quality);
            for far in &own.neighbours {
                far.system.iter().for_each(|it| self.description(it));
                let is_port = |it: &&str| {
                    interface::is_name(it) && InterfaceKind::of(it) != InterfaceKind::Unknown
                };
                far.description
                    .as_deref()
                    .filter(|it| !is_port(it))
                    .into_iter()
                    .for_each(|it| self.add("label", it));
            }
        }
    }

    pub fn evidence(&mut self, evidence: &Evidence) {
        evidence.inputs.keys().for_each(|it| self.file(it));
        evidence.problems.iter().for_each(|it| self.file(&it.file));
        for (key, tally) in evidence.log.unordered() {
            self.signature(&key.signature);
            self.file(&tally.sample.input);
        }
        evidence.log.facts.iter().for_each(|(fact, _)| self.fact(fact));
        let placements = evidence.inputs.keys().filter_map(|it| evidence.job_logs.placements(it));
        placements.flat_map(|it| it.keys()).for_each(|(host, _)| self.host(host));
        evidence.accounts.iter().flat_map(|it| &it.nodes).for_each(|it| self.host(it));
        let parties = evidence
            .benchmarks
            .iter()
            .flat_map(|it| it.parties.iter().flat_map(|it| &it.host).chain(&it.words));
        parties.for_each(|it| self.host(it));
        evidence.names.values().for_each(|it| self.description(it));
        for (_, node) in evidence.fabrics.iter().flat_map(|it| it.nodes.iter()) {
            node.description.iter().for_each(|it| self.description(it));
            node.ports.iter().for_each(|(_, port)| self.port(port));
        }
        evidence.readings.iter().for_each(|it| self.port(&it.port));
        for (_, host) in &evidence.hosts {
            self.host(&host.name);
            host.ports().for_each(|(_, port)| self.quality(&port.quality));
        }
        for part in evidence.alerts.iter().flat_map(|it| &it.parts) {
            if let PartName::Printed(name) = part {
                self.host(name.split('/').next().unwrap_or(name));
            }
        }
        self.ethernet(evidence);
    }
}
