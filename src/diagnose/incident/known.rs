//! The findings that the site file lists as known.

use std::collections::BTreeMap;

use super::{blame, naming};
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::finding::Finding;
use crate::diagnose::parts::Parts;
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::model::fabric::PortId;
use crate::model::incident::Suspect;
use crate::model::part::PartName;
use crate::model::site::KnownFault;

pub struct KnownFaults<'a> {
    world: &'a World<'a>,
    /// None if the site file lists none.
    parts: Option<Parts<'a>>,
}

impl<'a> KnownFaults<'a> {
    pub fn of(world: &'a World<'a>) -> Self {
        let parts = (!world.evidence.site.known.is_empty()).then(|| Parts::of(&world.map));
        Self { world, parts }
    }

    /// Those of both ends of the link that is or should be at `port`. Port 0 stands for its switch.
    fn names_at(&self, port: PortId) -> Vec<PartName> {
        let Some(parts) = &self.parts else { return Vec::new() };
        if port.port == 0 && self.world.map.ethernet.at(port).is_none() {
            return parts.node_names(port.node).iter().map(|it| PartName::new(it)).collect();
        }
        let mut names = parts.port_names(port);
        match self.world.map.fabric.peer(port) {
            Some(far) => names.extend(parts.port_names(far)),
            None => {
                let mut cables = self.world.evidence.site.cables.iter();
                let planned =
                    cables.find(|it| names.iter().any(|name| name.is(&it.from) || name.is(&it.to)));
                names.extend(planned.into_iter().flat_map(|it| [it.from.clone(), it.to.clone()]));
            }
        }
        names
    }

    /// Those of a host, and of its adapter however that is spelled.
    fn names_on(&self, host: HostId<'_>, device: Option<&str>) -> Vec<PartName> {
        let Some(label) = naming::host_label(self.world, host) else { return Vec::new() };
        let mut devices = Vec::from_iter(device.map(str::to_owned));
        if let Some(read) = device.and_then(|name| self.world.view(host)?.now.device(name)) {
            devices.extend([Some(read.name.clone()), read.pci.clone()].into_iter().flatten());
            devices.extend(read.ports.iter().filter_map(|port| port.netdev.clone()));
            if let [only] = &read.ports[..] {
                devices.push(read.place(Some(only.port)));
            }
        }
        let adapters = devices.iter().map(|device| PartName::new(&format!("{label}:{device}")));
        adapters.chain([PartName::new(&label)]).collect()
    }

    /// A switch does not stand for its cables: they fail by themselves.
    fn names(&self, part: Component<'a>) -> Vec<PartName> {
        match part {
            Component::Link(link) => self.names_at(self.world.ends(link)[0]),
            Component::Port(port) => self.names_at(port),
            Component::Switch(node) => self.names_at(PortId::new(self.world.graph.guid(node), 0)),
            Component::Host(host) => self.names_on(host, None),
            Component::Adapter(host, device) | Component::HostLink(host, device) => {
                self.names_on(host, device)
            }
            other => {
                let ends = match naming::suspect(self.world, other) {
                    Some(Suspect::Link { ends }) => ends.to_vec(),
                    _ => Vec::new(),
                };
                let names = ends.iter().flat_map(|end| [end.to_string(), end.key()]);
                names.map(|name| PartName::new(&name)).collect()
            }
        }
    }

    /// Those of the place that `symptom` itself speaks of.
    fn names_of_symptom(&self, symptom: &Symptom<'a>) -> Vec<PartName> {
        let mut ports = Vec::from_iter(symptom.reading.as_ref().and_then(|reading| reading.port));
        let mut names = Vec::new();
        if let Site::At(own) = &symptom.site {
            names = self.names_on(own.host, own.device);
            ports.extend(own.placed_port().filter(|_| symptom.kind.nature != Nature::Death));
        }
        names.extend(ports.into_iter().flat_map(|port| self.names_at(port)));
        names
    }

    /// The index of the entry for one of `names`. One that still holds comes first.
    fn entry(&self, names: &[PartName], finding: &Finding<'_, 'a>) -> Option<usize> {
        let fits = |(_, known): &(usize, &KnownFault)| {
            names.iter().any(|name| known.part.is(name))
                && known.family.is_none_or(|family| family.name() == naming::family(finding))
        };
        let entries = self.world.evidence.site.known.iter().enumerate();
        entries.filter(fits).max_by_key(|(_, known)| known.note.until).map(|(index, _)| index)
    }

    /// The index of the entry that `finding` falls under, whether or not its time has run out.
    pub fn index_of(&self, finding: &Finding<'_, 'a>) -> Option<usize> {
        self.parts.as_ref()?;
        let Some(part) = finding.part() else {
            return self.entry(&self.names_of_symptom(finding.lead()), finding);
        };
        let mut names = self.names(part);
        if part.host().is_some() && finding.lead().reading.is_some() {
            names.extend(self.names_of_symptom(finding.lead()));
        }
        // Unless a host is seen to die, its silence may as well be its link's.
        if finding.lead().kind.nature != Nature::Death {
            names.extend(
                blame::companion(self.world, finding).into_iter().flat_map(|it| self.names(it)),
            );
        }
        // It may be any of the parts that fit as well, so all must be known.
        let ties = blame::ties(self.world, finding);
        let holds = |index: usize| self.get(index).note.holds_on(self.world.evidence.today);
        let is_known =
            |tie: &Component<'a>| self.entry(&self.names(*tie), finding).is_some_and(holds);
        self.entry(&names, finding).filter(|_| ties.iter().all(is_known))
    }

    pub fn get(&self, index: usize) -> &'a KnownFault {
        &self.world.evidence.site.known[index]
    }

    /// A finding with no part may gather many places' symptoms. Those of each known one are set apart.
    pub fn split<'f>(&self, mut finding: Finding<'f, 'a>) -> Vec<Finding<'f, 'a>> {
        if self.parts.is_none() || finding.part().is_some() {
            return vec![finding];
        }
        let mut by_entry: BTreeMap<Option<usize>, Vec<_>> = BTreeMap::new();
        for (index, symptom) in &finding.symptoms {
            let entry = self.entry(&self.names_of_symptom(symptom), &finding);
            by_entry.entry(entry).or_default().push((*index, *symptom));
        }
        let piece = |symptoms| Finding {
            symptoms,
            rivals: finding.rivals.clone(),
            aftermath: std::mem::take(&mut finding.aftermath),
            ..finding
        };
        by_entry.into_values().map(piece).collect()
    }
}
