//! Like records of one host and minute, with their names and times resolved.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::catalog::job::Failure;
use super::catalog::severity::{self, BOOT};
use super::catalog::stage::Stage;
use super::world::World;
use super::world::benchmarks::Run;
use super::world::component::{HostId, JobId};
use super::world::timeline::Period;
use crate::model::event::Signature;
use crate::model::fabric::PortId;
use crate::model::fact::Claim;
use crate::model::incident::Severity;
use crate::model::log::{Key, Tally};
use crate::model::source::Source;
use crate::model::time::Clock;
use crate::model::topic::Topic;

/// Nobody pulls the same cable on so many hosts within minutes, or on so many at all.
const HOSTS_BOOTING_TOGETHER: usize = 4;
const HOSTS_WITH_SPARE_PORT: usize = 16;

/// A record's part in the failure of a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InJob {
    None,
    /// It is the first failure of the job of this index.
    First(usize, Failure),
    /// It is one of a job's first failures, and what it means is for the engine to say.
    Leads,
    /// It followed from the record of this index.
    Follows(usize),
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// Its position among all records.
    pub index: usize,
    pub signature: &'a Signature,
    pub tally: &'a Tally,
    pub host: HostId<'a>,
    pub device: Option<&'a str>,
    pub peer: Option<HostId<'a>>,
    pub period: Option<Period<'a>>,
    pub severity: Severity,
    /// Whether routine records came at a rate that is no longer routine.
    pub is_flood: bool,
    /// Whether its host is known from the run of a benchmark that it is in.
    is_of_run: bool,
    pub job: JobId,
    pub in_job: InJob,
}

/// The port of a record's peer, where it gives an RDMA address that the topology has.
pub fn addressed_peer(
    world: &World<'_>,
    signature: &Signature,
    host: HostId<'_>,
) -> Option<PortId> {
    let by_lid = || {
        let own = match host {
            HostId::Named(name) => {
                world.map.adapters(name, signature.device.as_deref(), signature.port)
            }
            _ => Vec::new(),
        };
        world.map.by_lid(signature.completion()?.lid?, own.first().copied())
    };
    signature.addresses()?.peer_gid.and_then(|gid| world.by_gid(gid)).or_else(by_lid)
}

fn peer<'a>(
    world: &'a World<'a>,
    signature: &'a Signature,
    host: HostId<'_>,
    input: &str,
) -> Option<HostId<'a>> {
    let gid = signature.addresses().and_then(|it| it.peer_gid).filter(|gid| !gid.is_unspecified());
    let lid = signature.completion().and_then(|it| it.lid).filter(|lid| lid.0 != 0);
    let known = [
        addressed_peer(world, signature, host).and_then(|port| world.host_at(port)),
        signature.peer.as_deref().map(|printed| world.host(printed, input)),
        lid.map(|lid| world.addresses.lid_owner(lid).map_or(HostId::Lid(lid), HostId::Named)),
        gid.map(|gid| world.host_with(gid.into(), input)),
    ];
    let mut known = known.into_iter().flatten();
    known.clone().find(|peer| matches!(peer, HostId::Named(_))).or_else(|| known.next())
}

impl<'a> Record<'a> {
    fn new(world: &'a World<'a>, index: usize, key: &'a Key, tally: &'a Tally) -> Self {
        let signature = &key.signature;
        let input = &*tally.sample.input;
        let printed = signature.host.as_deref();
        let logged = printed.map_or(HostId::WriterOf(input), |printed| world.host(printed, input));
        let view = world.view(logged);
        let host = view.map_or(logged, |view| HostId::Named(&view.now.name));
        let named = signature.device.as_deref();
        let device = view.zip(named).and_then(|(view, name)| view.now.device(name));
        let owner = printed.map_or(input, |printed| world.map.host_names.host(printed));
        Self {
            index,
            signature,
            tally,
            host,
            device: device.map(|device| device.name.as_str()).or(named),
            peer: peer(world, signature, host, input),
            period: tally.span.map(|span| world.timeline.period(span, owner)),
            severity: severity::alone(signature),
            is_flood: key.is_flood && !signature.is_lead() && signature.topic != Topic::Notice,
            is_of_run: false,
            job: JobId::default(),
            in_job: InJob::None,
        }
    }

    pub fn input(&self) -> &'a str {
        &self.tally.sample.input
    }

    /// The name of its host, if the log gives one.
    pub fn host_name(&self) -> Option<&'a str> {
        let named = if let HostId::Named(name) = self.host { Some(name) } else { None };
        match self.in_job {
            // The job's other lines tell whose failure it is.
            InJob::First(..) => named,
            _ if self.is_of_run => named,
            _ => self.signature.host.as_deref().map(|printed| named.unwrap_or(printed)),
        }
    }

    /// Whether it tells how a process ended, and stands in a job's own output.
    pub fn is_of_jobs_process(&self) -> bool {
        self.tally.sample.instance.process.as_ref().is_some_and(|it| !it.in_system_log)
    }

    pub fn is_jobs_rdma_error(&self) -> bool {
        self.signature.source.connects_ranks() && self.severity == Severity::Error
    }

    pub fn stage(&self) -> Stage {
        Stage::of(self.signature, self.severity)
    }

    /// The port that a management request was sent from.
    pub fn origin(&self, world: &World<'_>) -> Option<PortId> {
        let manager = world.managers.get(self.input());
        match (manager.filter(|_| self.signature.source == Source::Opensm), self.host_name()) {
            (Some(origin), _) => *origin,
            (None, Some(host)) => {
                world.map.adapters(host, self.device, self.signature.port).first().copied()
            }
            (None, None) => world.map.fabric.origin,
        }
    }

    /// The hops of its directed route, as far as the topology has them.
    pub fn hops(&self, world: &World<'_>) -> Option<Vec<(PortId, PortId)>> {
        let path = self.signature.management()?.dr_path.as_ref()?;
        Some(world.map.fabric.follow(self.origin(world)?.node, path))
    }

    /// The port that a management record names by GUID or by LID.
    pub fn node(&self, world: &World<'_>) -> Option<PortId> {
        let it = self.signature.management()?;
        match it.guid {
            Some(guid) => world.map.by_guid(guid),
            None => world.map.by_lid(it.lid?, self.origin(world)),
        }
    }

    /// Whether the logs go on for days after it, or its host has booted since.
    fn is_past(&self, world: &World<'_>) -> bool {
        let Some((period, span)) = self.period.zip(self.tally.span) else { return false };
        let is_later_boot = |claim: &Claim| {
            matches!(claim, Claim::DriverStart { time }
                if time.clock != Clock::Uptime && time.since(span.last).is_some_and(|(micros, _)| micros > 0))
        };
        world.timeline.is_stale(period)
            || world.facts.of_host(self.host_name().unwrap_or(self.input())).any(is_later_boot)
    }

    fn is_at_boot(&self, world: &World<'_>) -> bool {
        let Some(time) = self.tally.span.map(|span| span.last) else { return false };
        let is_just_before = |claim: &Claim| {
            matches!(claim, Claim::DriverStart { time: start }
                if start.clock == time.clock && (0..=BOOT).contains(&(time.micros - start.micros)))
        };
        severity::is_soon_after_boot(time)
            || world.facts.of_host(self.host_name().unwrap_or(self.input())).any(is_just_before)
    }
}

pub fn count(records: &[&Record<'_>]) -> u64 {
    records.iter().map(|record| record.tally.count).sum()
}

/// The records that tell of a port with no cable on many hosts alike. They are from boots, though
/// the log may be cut down to errors and so not show that.
fn of_spare_ports(records: &[Record<'_>]) -> Vec<usize> {
    let mut by_device: FxHashMap<&str, Vec<&Record<'_>>> = FxHashMap::default();
    for record in records.iter().filter(|it| it.signature.topic == Topic::CableUnplugged) {
        by_device
            .entry(record.signature.device.as_deref().unwrap_or_default())
            .or_default()
            .push(record);
    }
    let hosts =
        |records: &[&Record<'_>]| BTreeSet::from_iter(records.iter().map(|it| it.host)).len();
    let mut spare = Vec::new();
    for alike in by_device.values() {
        let is_everywhere = hosts(alike) >= HOSTS_WITH_SPARE_PORT;
        let are_together = |one: &&Record<'_>, next: &&Record<'_>| {
            let periods = one.period.zip(next.period);
            is_everywhere
                || periods.is_none_or(|(a, b)| a.is_followed_by(b, (-BOOT, BOOT)) != Some(false))
        };
        for run in alike.chunk_by(are_together).filter(|run| hosts(run) >= HOSTS_BOOTING_TOGETHER) {
            spare.extend(run.iter().map(|record| record.index));
        }
    }
    spare
}

/// perftest's errors name neither end, and the header of its run does. Buffers may put that below them.
fn place_in_run<'a>(record: &mut Record<'a>, failed: &[&Run<'a>]) {
    let (input, line) = (record.input(), record.tally.sample.instance.line);
    let start = failed.partition_point(|it| *it.benchmark.input < *input);
    let runs = failed[start..].iter().take_while(|it| *it.benchmark.input == *input);
    let is_of_one = record.tally.count == 1 || runs.clone().nth(1).is_none();
    let nearest = runs.min_by_key(|it| it.benchmark.line.abs_diff(line)).filter(|_| is_of_one);
    let Some([own, peer]) = nearest.map(|it| &it.members[..]) else { return };
    if let Some(own) =
        own.filter(|it| matches!(it.host, HostId::Named(_)) && record.signature.host.is_none())
    {
        (record.host, record.is_of_run) = (own.host, true);
    }
    record.device = record.device.or(own.and_then(|it| it.device));
    record.peer = record.peer.or(peer.map(|it| it.host));
}

/// The records of all logs, by time.
pub fn all<'a>(world: &'a World<'a>, runs: &[Run<'a>]) -> Vec<Record<'a>> {
    let has_failed = |it: &&Run<'_>| it.benchmark.is_perftest && it.benchmark.result.is_none();
    let (mut records, failed) = (Vec::new(), Vec::from_iter(runs.iter().filter(has_failed)));
    for (index, (key, tally)) in world.evidence.log.groups().into_iter().enumerate() {
        let mut record = Record::new(world, index, key, tally);
        if matches!(record.signature.source, Source::Perftest | Source::RdmaTools) {
            place_in_run(&mut record, &failed);
        }
        if severity::is_usual_at_boot(record.signature) && record.is_at_boot(world) {
            record.severity = Severity::Info;
        } else if severity::shows_broken_gpu(record.signature) && !record.is_past(world) {
            record.severity = Severity::Error;
        } else if record.is_flood {
            record.severity = Severity::Warning;
        }
        records.push(record);
    }
    for index in of_spare_ports(&records) {
        records[index].severity = Severity::Info;
    }
    records
}
