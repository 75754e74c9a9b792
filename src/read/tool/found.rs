//! What the tools' readers have found, within limits.

use std::collections::BTreeMap;

use super::file_name;
use super::line::Line;
use super::superseded::Trimmer;
use crate::model::benchmark::Benchmark;
use crate::model::evidence::{Evidence, InputFormat, Problem};
use crate::model::fabric::{Fabric, MAX_NODES};
use crate::model::host::Host;
use crate::model::{InputName, Name, ethernet};
use crate::wire::adapter::DeviceName;
use crate::wire::number::grouped;

/// More than a host has, virtual functions included.
pub const MAX_DEVICES: usize = 2048;
/// Of fabrics, of hosts and of single ports, each over all inputs.
pub const MAX_LISTINGS: usize = 200_000;

/// What stands for the host of output that names none. No host's name has a slash.
pub fn name_by_path(path: &str) -> String {
    if path.contains('/') { path.to_owned() } else { format!("./{path}") }
}

/// Where the tools put what they read.
pub struct Found<'a> {
    pub input: InputName,
    pub evidence: &'a mut Evidence,
    /// How many forwarding tables and snapshots this input has begun.
    pub tables: usize,
    pub snapshots: usize,
    /// How many names of nodes the rows of `sacct` have, over all inputs.
    pub listed_nodes: u64,
    trimmer: Trimmer,
    format: InputFormat,
    /// By a label, and by how many such hosts came before under it.
    unnamed_hosts: BTreeMap<(Name, usize), String>,
    /// The kinds of this input's flaws that were reported.
    flaws: Vec<&'static str>,
}

impl<'a> Found<'a> {
    pub fn new(evidence: &'a mut Evidence) -> Self {
        let input = InputName::default();
        Self {
            input,
            evidence,
            tables: 0,
            snapshots: 0,
            listed_nodes: 0,
            trimmer: Trimmer::default(),
            format: InputFormat::Empty,
            unnamed_hosts: BTreeMap::new(),
            flaws: Vec::new(),
        }
    }

    pub fn begin(&mut self, input: &InputName) {
        (self.input, self.tables, self.snapshots) = (input.clone(), 0, 0);
        self.unnamed_hosts.clear();
        self.flaws.clear();
    }

    /// Notes one more thing that the input holds.
    pub fn recognise(&mut self, format: InputFormat) {
        self.format = self.format.min(format);
    }

    pub fn end(&mut self) {
        let format = std::mem::replace(&mut self.format, InputFormat::Empty);
        self.evidence.add_input(&self.input, format);
    }

    /// The one device of this `kind` that the file of `line` is named for.
    pub fn device_in_name(&self, line: &Line<'_>, kind: DeviceName) -> Option<String> {
        file_name::device(line.file.unwrap_or(&self.input), kind).map(str::to_owned)
    }

    /// Output that names no host goes under the name of its file, and from the second listing on
    /// under its line too. Each tool's second listing is taken to be of the same host.
    pub fn unnamed_node(
        &mut self,
        earlier: usize,
        label: &str,
        file: Option<&str>,
        line: u64,
    ) -> String {
        let mut name = name_by_path(&self.input);
        if let Some(file) = file.filter(|_| earlier == 0) {
            name = name_by_path(file);
        } else if earlier > 0 || !label.is_empty() {
            name = format!("{name}:{line}");
        }
        if self.unnamed_hosts.len() >= MAX_LISTINGS {
            return name;
        }
        self.unnamed_hosts.entry((label.into(), earlier)).or_insert(name).clone()
    }

    pub fn problem(&mut self, reason: String) {
        self.evidence.problems.push(Problem::new(&self.input, reason));
    }

    /// Reports the first of an input's flaws of one kind.
    pub fn flaw(&mut self, kind: &'static str, reason: impl FnOnce() -> String) {
        if !self.flaws.contains(&kind) {
            self.flaws.push(kind);
            self.problem(reason());
        }
    }

    /// Whether `count` is still within `limit`. If not, that is reported, once.
    pub fn within(&mut self, count: usize, limit: usize, what: &'static str) -> Option<()> {
        if count >= limit {
            let limit = grouped(limit as u64);
            self.flaw(what, || format!("more than {limit} {what}; the rest were skipped"));
        }
        (count < limit).then_some(())
    }

    pub fn keep(&mut self, fabric: &mut Fabric) {
        let fabric = std::mem::take(fabric);
        if !fabric.nodes.is_empty()
            && self.within(self.evidence.fabrics.len(), MAX_LISTINGS, "listings").is_some()
        {
            self.recognise(InputFormat::Tool);
            self.evidence.fabrics.push(Fabric { input: self.input.clone(), ..fabric });
            self.trimmer.update(&mut self.evidence.fabrics);
        }
    }

    pub fn keep_host(&mut self, mut host: Host) {
        self.recognise(InputFormat::Tool);
        // A fabric has tens of thousands, and a map that grew key by key is half empty.
        for device in &mut host.devices {
            device.ports.shrink_to_fit();
            for port in &mut device.ports {
                port.counters = std::mem::take(&mut port.counters).into_iter().collect();
            }
        }
        if self.within(self.evidence.hosts.len(), MAX_LISTINGS, "readings of hosts").is_some() {
            self.evidence.hosts.push((self.input.clone(), host));
        }
    }

    pub fn keep_ethernet(&mut self, mut listing: ethernet::Listing) {
        self.recognise(InputFormat::Tool);
        if self.within(self.evidence.ethernet.len(), MAX_LISTINGS, "listings").is_some() {
            listing.content.interfaces.shrink_to_fit();
            // The allocator shrinks a block only to less than half, so these are copied.
            listing.content.interfaces.iter_mut().for_each(|it| it.counts = it.counts.to_vec());
            self.evidence.ethernet.push(ethernet::Listing { input: self.input.clone(), ..listing });
        }
    }

    pub fn keep_benchmark(&mut self, run: Benchmark) {
        if self.within(self.evidence.benchmarks.len(), MAX_LISTINGS, "runs of benchmarks").is_some()
        {
            self.evidence.benchmarks.push(Benchmark { input: self.input.clone(), ..run });
        }
    }

    /// Whether `fabric` may still grow.
    pub fn has_room(&mut self, fabric: &Fabric) -> Option<()> {
        self.within(fabric.nodes.len(), MAX_NODES, "nodes, which no subnet has")
    }
}
