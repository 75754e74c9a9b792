//! What a diagnosis concludes.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::exhibit::Exhibits;
use super::part_failure::{Occurrence, PartFailure};
use super::quality::Module;
use super::site::KnownNote;
use super::time::Stamp;
use crate::wire::id::Guid;

/// How much something matters.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// Routine, or a mere consequence.
    Info,
    /// Something is degraded.
    Warning,
    /// Work failed, or a part is broken.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["info", "warning", "error"][*self as usize])
    }
}

/// How sure a diagnosis is of its first suspect or, if it names none, of its first cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Confidence {
    /// A guess from what is usual.
    Low,
    /// The evidence favours it, and allows others.
    Medium,
    /// The evidence leaves little else.
    High,
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["low", "medium", "high"][*self as usize])
    }
}

/// What ties a job to its incident.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Anchor {
    /// The index of a record.
    Record(usize),
    /// The index of a job that no record shows to have failed.
    Job(usize),
}

/// One fault, with everything that followed from it.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Incident {
    /// How much it matters.
    pub severity: Severity,
    /// What happened, in one line.
    pub summary: String,
    /// Names the fault from one report to the next: its first suspect, and whether that is down,
    /// has errors, is slow or is set up wrongly.
    pub key: String,
    /// What that means, in plain words.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub explanation: String,
    /// How sure the blame is.
    pub confidence: Confidence,
    /// How many log records belong to it.
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) first: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) last: Option<Stamp>,
    /// The hosts that reported it.
    pub hosts: Vec<String>,
    /// The parts that may be at fault, most likely first.
    pub suspects: Vec<Suspect>,
    /// What tells the suspect cable from others: its plugs, and the labels of its ports.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cable_ends: Vec<CableEnd>,
    /// Why it raises no alarm, by the site file. One that failed a job still does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) known: Option<KnownNote>,
    /// Each unbroken fault of its part, the earliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) failures: Vec<PartFailure>,
    /// The time of the reading that shows it to be over. One that failed a job still is an alarm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) closed: Option<Stamp>,
    /// What each finding adds to the history of its part, if it has one.
    #[serde(skip)]
    pub(crate) occurrences: Vec<Option<(Suspect, Occurrence)>>,
    /// Whether other parts fit as well as the first suspect.
    #[serde(skip)]
    pub(crate) has_ties: bool,
    /// Whether a host lacks something that it is expected to have.
    #[serde(skip)]
    pub(crate) is_unfit: bool,
    /// The key of each suspect.
    #[serde(skip)]
    pub(crate) suspect_keys: Vec<String>,
    /// Whether a part is down or dead, and does not only show errors.
    #[serde(skip)]
    pub(crate) is_outage: bool,
    /// Whether it is of warnings, after which their program may have gone on.
    #[serde(skip)]
    pub(crate) is_lead: bool,
    /// Whether the suspects are alternatives, and not each at fault.
    #[serde(skip)]
    pub(crate) has_one_culprit: bool,
    /// Whether the fault shows itself, and is not only felt by others.
    #[serde(skip)]
    pub(crate) is_witnessed: bool,
    /// The index of the first record that shows a part to die or to go down.
    #[serde(skip)]
    pub(crate) witness: Option<usize>,
    /// The host that the first suspect is in or leads to, unless a part elsewhere fits as well.
    #[serde(skip)]
    pub(crate) host_at_fault: Option<String>,
    /// The jobs' first failures that it holds, in order.
    #[serde(skip)]
    pub(crate) anchors: Vec<Anchor>,
    /// What may be wrong, most likely first.
    pub causes: Vec<Suggestion>,
    /// Why it is believed.
    pub evidence: Vec<Observation>,
    /// What followed from it.
    pub consequences: Vec<Observation>,
    #[serde(skip)]
    pub(crate) exhibits: Exhibits,
}

impl Incident {
    /// Puts `sentence` first in its explanation.
    pub(crate) fn explain(&mut self, sentence: &str) {
        self.explanation = format!("{sentence} {}", self.explanation).trim_end().to_owned();
    }
}

/// A part that may be at fault.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Suspect {
    /// A cable.
    #[non_exhaustive]
    Link {
        /// The ports that it joins.
        ends: [End; 2],
    },
    /// A switch or an adapter.
    #[non_exhaustive]
    Node {
        /// The node, with no port.
        ends: [End; 1],
    },
    /// The cable at an Ethernet switch's port, where no input shows its far end.
    #[non_exhaustive]
    Port {
        /// That port.
        ends: [End; 1],
    },
    /// A host, or one of its adapters.
    #[non_exhaustive]
    Host {
        /// Its name.
        host: String,
        /// The adapter.
        #[serde(skip_serializing_if = "Option::is_none")]
        device: Option<String>,
    },
    /// A LID or an address, when nothing says whose it is.
    #[non_exhaustive]
    Address {
        /// The LID, on InfiniBand.
        #[serde(skip_serializing_if = "Option::is_none")]
        lid: Option<u16>,
        /// The IP address or the GID.
        #[serde(skip_serializing_if = "Option::is_none")]
        address: Option<std::net::IpAddr>,
    },
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Link { ends: [near, far] } => write!(f, "{near} <-> {far}"),
            Self::Node { ends: [end] } | Self::Port { ends: [end] } => end.fmt(f),
            Self::Host { host, device: Some(device) } => write!(f, "{host} {device}"),
            Self::Host { host, device: None } => f.write_str(host),
            Self::Address { lid: Some(lid), .. } => write!(f, "LID {lid}"),
            Self::Address { address, .. } => address.map_or(Ok(()), |address| address.fmt(f)),
        }
    }
}

/// A node, or one of its ports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct End {
    /// The node GUID, or the port GUID where the input gives no other. Ethernet has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guid: Option<Guid>,
    /// The port's number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u8>,
    /// The node's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// An Ethernet port, as its own system spells it in full.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interface: Option<String>,
}

impl End {
    /// What stays the same when an InfiniBand node is renamed.
    pub(crate) fn key(&self) -> String {
        let name = self.guid.map_or_else(|| self.name.clone(), |guid| guid.to_string());
        Self { name, ..self.clone() }.to_string()
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.guid.filter(|_| self.name.is_empty()) {
            Some(guid) => guid.fmt(f)?,
            None => f.write_str(&self.name)?,
        }
        if let Some(interface) = &self.interface {
            return write!(f, "{}{interface}", if self.name.is_empty() { "" } else { ":" });
        }
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// A port, and the plug that is in it.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct CableEnd {
    /// The port, as the evidence names it.
    pub port: String,
    /// What is printed beside it on the switch's front.
    pub label: Option<String>,
    /// Who made the module.
    pub vendor: Option<String>,
    /// Its part number.
    pub part_number: Option<String>,
    /// Its serial number.
    pub serial_number: Option<String>,
}

impl CableEnd {
    /// None if nothing but the port is known.
    pub(crate) fn of(port: String, label: Option<&str>, module: Option<&Module>) -> Option<Self> {
        let end = Self {
            port,
            label: label.map(str::to_owned),
            vendor: module.and_then(|it| it.vendor.as_deref()).map(str::to_owned),
            part_number: module.and_then(|it| it.part_number.as_deref()).map(str::to_owned),
            serial_number: module.and_then(|it| it.serial_number.as_deref()).map(str::to_owned),
        };
        Some(end).filter(|end| !end.facts().is_empty())
    }

    fn facts(&self) -> Vec<String> {
        let facts = [
            ("front label", &self.label),
            ("vendor", &self.vendor),
            ("part", &self.part_number),
            ("serial number", &self.serial_number),
        ];
        facts
            .into_iter()
            .filter_map(|(name, it)| Some(format!("{name} {}", it.as_ref()?)))
            .collect()
    }
}

impl fmt::Display for CableEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "At {}: {}", self.port, self.facts().join(", "))
    }
}

/// Whose problem a cause is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CauseClass {
    /// A cable, a switch or the subnet manager.
    Fabric,
    /// The host or process at the other end.
    Peer,
    /// A setting.
    Config,
    /// The program.
    Application,
    /// The adapter, its firmware or its driver.
    Adapter,
    /// Nobody's.
    Benign,
}

/// A possible cause, and how to settle it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Suggestion {
    /// Names the cause for programs.
    pub id: &'static str,
    /// Whose problem it is.
    pub class: CauseClass,
    /// The cause, in one line.
    pub summary: String,
    /// What in the evidence speaks for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
    /// A command that only reads, and confirms or excludes the cause.
    pub check: String,
    /// What to look for in the command's output, and what to do then.
    pub advice: String,
    /// What it costs beside the first cause, and why.
    #[serde(skip)]
    pub(crate) weighing: String,
}

/// One line of evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Observation {
    /// What was seen.
    pub text: String,
    /// The input that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line there, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl From<String> for Observation {
    fn from(text: String) -> Self {
        Self { text, file: None, line: None }
    }
}
