//! The circumstances of a record, from its own fields and from the rest of the logs.

use rustc_hash::FxHashMap;

use super::adapter::{
    add_functions, has_routable_gid, is_mapped_to_ethernet, lacks_route, printed_link_layer,
};
use crate::diagnose::catalog::stage::Stage;
use crate::diagnose::catalog::tag::{Tag, Tags};
use crate::diagnose::record::{Record, addressed_peer};
use crate::diagnose::world::World;
use crate::diagnose::world::component::{HostId, JobId};
use crate::diagnose::world::map::rail;
use crate::diagnose::world::timeline::{Period, SKEW, Scale};
use crate::model::fact::Claim;
use crate::model::source::{Role, Source};
use crate::model::time::{MINUTE, Span, Stamp};
use crate::model::topic::Topic;
use crate::wire::adapter::LinkLayer;
use crate::wire::async_event::AsyncEvent;
use crate::wire::cqe::WqeOpcode;
use crate::wire::mad::subnet::NODE_INFO;
use crate::wire::{firmware, vendor_error};

/// A failure this soon after a job began is a failure to start.
const START: i64 = 3 * MINUTE;
/// A host that crashed is up again by then, unless somebody had to restart it.
const RESTART: i64 = 15 * MINUTE;
/// No server is back sooner after a crash.
const SHORTEST_BOOT: i64 = 3 * MINUTE;

/// What the start lines say for one host in one input.
#[derive(Clone)]
struct Setup {
    link_layer: Option<LinkLayer>,
    starts: Vec<Stamp>,
    uses_gpu: bool,
    uses_efa: bool,
    has_link_local_gid: bool,
}

impl Setup {
    fn of(world: &World<'_>, input: &str, host: Option<&str>) -> Self {
        let holds = |wanted: Claim| {
            !world.facts.around(input, host, |claim| (*claim == wanted).then_some(())).is_empty()
        };
        let layers = world.facts.around(input, host, |claim| match claim {
            Claim::Uses { link_layer } => Some(*link_layer),
            _ => None,
        });
        Self {
            link_layer: layers.first().copied().filter(|_| layers.len() == 1),
            starts: world.facts.around(input, host, |claim| match claim {
                Claim::JobStart { time } => Some(*time),
                _ => None,
            }),
            uses_efa: holds(Claim::Efa),
            uses_gpu: holds(Claim::GpuMemory),
            has_link_local_gid: holds(Claim::LinkLocalGid),
        }
    }

    /// Whether the failure came as the job began, if the logs tell.
    fn is_at_start(&self, record: &Record<'_>) -> Option<bool> {
        let since =
            |start: &Stamp| record.tally.span?.first.since(*start).filter(|(_, slack)| *slack == 0);
        let ages = self.starts.iter().filter_map(since).map(|(micros, _)| micros);
        let by_time = ages.filter(|age| *age >= 0).min().map(|age| age < START);
        by_time.or(record.tally.sample.instance.wqe_counter.map(|counter| counter == 0))
    }
}

pub struct Tagger<'a> {
    world: &'a World<'a>,
    setups: FxHashMap<(&'a str, Option<&'a str>), Setup>,
    /// The last record that each host wrote for each job, and whether any since the job's
    /// first timeout was no flush.
    last_words: FxHashMap<(JobId, HostId<'a>), (&'a Record<'a>, bool)>,
    across_rails: FxHashMap<JobId, bool>,
    have_one_reporter: FxHashMap<JobId, bool>,
    /// The last port error of each job before its first timeout.
    port_errors: FxHashMap<JobId, &'a Record<'a>>,
    /// When each host logged, in order.
    times: FxHashMap<(HostId<'a>, Scale<'a>), Vec<i64>>,
    /// The last time that each adapter's link came up.
    link_ups: FxHashMap<(HostId<'a>, Option<&'a str>), &'a Record<'a>>,
}

/// Whether several requests failed, and each between adapters at different places in their hosts.
fn is_across_rails(world: &World<'_>, timeouts: &[&Record<'_>]) -> bool {
    let by_gid: FxHashMap<_, _> = timeouts
        .iter()
        .filter_map(|it| Some((it.signature.addresses()?.gid?, it.device?)))
        .collect();
    let differs = |record: &&Record<'_>| {
        let mapped =
            || world.map.host(addressed_peer(world, record.signature, record.host)?.node)?.1;
        let logged =
            record.signature.addresses()?.peer_gid.and_then(|gid| by_gid.get(&gid).copied());
        Some(rail(record.device?)? != rail(logged.or_else(mapped)?)?)
    };
    let known: Vec<bool> = timeouts.iter().filter_map(differs).collect();
    known.len() >= 2 && known.len() * 2 >= timeouts.len() && !known.contains(&false)
}

fn add_codes(tags: &mut Tags, record: &Record<'_>) {
    let signature = record.signature;
    if let Some(it) = signature.completion() {
        let is_acs = it.vendor_err == Some(vendor_error::SEEN_WITH_ACS);
        tags.set(Tag::AcsCode, is_acs && tags.has(Tag::GpuMemory));
        tags.set(Tag::BusError, it.vendor_err == Some(vendor_error::WQE_BUS_ERROR));
        tags.set(Tag::DriversRequest, it.wqe_opcode == Some(WqeOpcode::UMR));
    }
    if let Some(it) = signature.failure() {
        let is_mellanox = signature.family.is_some_and(|family| family.is_mellanox());
        let is_refusal = signature.topic == Topic::CommandRefused;
        let is_report = matches!(signature.topic, Topic::FirmwareFault | Topic::FirmwareWarning);
        tags.set(Tag::LowMemlock, it.about.as_ref().is_some_and(|it| it.contains("locked memory")));
        let is_exhausted = it.code.is_some_and(|code| firmware::EXHAUSTED.contains(&code));
        tags.set(Tag::OutOfResources, is_refusal && is_mellanox && is_exhausted);
        tags.set(Tag::TooHot, is_report && it.syndrome == Some(firmware::MLX5_TOO_HOT));
        tags.set(
            Tag::InternalError,
            is_refusal && is_mellanox && it.code == Some(firmware::INTERNAL_ERROR),
        );
    }
    tags.set(Tag::UnknownAttribute, signature.management().is_some_and(|it| it.attr_id.is_none()));
    if let Some(it) = signature.management().filter(|_| signature.source == Source::Diags) {
        let exits = it.dr_path.as_ref().map_or(&[][..], |path| path.exits());
        let is_discovery = it.attr_id == Some(NODE_INFO.id);
        tags.set(Tag::BehindSecondPort, is_discovery && matches!(exits, [_, .., 1 | 2]));
    }
}

fn is_efa(record: &Record<'_>) -> bool {
    let text = &record.tally.sample.instance.text;
    text.contains(":efa:") || text.contains("EFA ")
}

impl<'a> Tagger<'a> {
    pub fn new(world: &'a World<'a>, records: &'a [Record<'a>]) -> Self {
        let mut last_words: FxHashMap<_, (&Record<'_>, bool)> = FxHashMap::default();
        let mut timeouts: FxHashMap<JobId, Vec<&Record<'_>>> = FxHashMap::default();
        let mut port_errors = FxHashMap::default();
        let mut link_ups = FxHashMap::default();
        let mut times: FxHashMap<_, Vec<i64>> = FxHashMap::default();
        for record in records {
            let signature = record.signature;
            if signature.topic == Topic::LinkUp
                || signature.async_event() == Some(AsyncEvent::PORT_ACTIVE)
            {
                link_ups.insert((record.host, record.device), record);
            }
            // Slurm's word on a failed node is not that node's own.
            if let Some(period) = record.period.filter(|_| signature.topic != Topic::NodeFailure) {
                times.entry((record.host, period.scale)).or_default().push(period.last);
            }
            if signature.async_event() == Some(AsyncEvent::PORT_ERROR)
                && signature.source.role() == Role::Job
                && (!timeouts.contains_key(&record.job) || record.period.is_none())
            {
                port_errors.insert(record.job, record);
            }
            let is_timeout = record.stage() == Stage::Timeout;
            if is_timeout {
                timeouts.entry(record.job).or_default().push(record);
            }
            if matches!(record.signature.source.role(), Role::Job | Role::Service) {
                let known = last_words.entry((record.job, record.host)).or_insert((record, false));
                *known = (
                    record,
                    known.1 || record.stage() != Stage::Flush && timeouts.contains_key(&record.job),
                );
            }
        }
        times.values_mut().for_each(|times| times.sort_unstable());
        let across_rails = timeouts.iter().map(|(job, it)| (*job, is_across_rails(world, it)));
        Self {
            world,
            setups: FxHashMap::default(),
            last_words,
            times,
            link_ups,
            port_errors,
            across_rails: across_rails.collect(),
            have_one_reporter: (timeouts.iter())
                .map(|(job, all)| (*job, all.iter().all(|it| it.host == all[0].host)))
                .collect(),
        }
    }

    /// Whether the link that `record` tells of came up after it.
    pub fn has_recovered(&self, record: &Record<'a>) -> bool {
        self.link_ups.get(&(record.host, record.device)).is_some_and(|up| {
            up.period
                .zip(record.period)
                .is_some_and(|(up, down)| up.scale == down.scale && up.last >= down.last)
        })
    }

    fn follows_port_error(&self, record: &Record<'a>) -> bool {
        let delay = (-SKEW, Stage::Timeout.delay());
        self.port_errors.get(&record.job).is_some_and(|error| {
            self.world.timeline.follows(error.period, record.period, delay) != Some(false)
        })
    }

    fn add_peer(&self, tags: &mut Tags, record: &Record<'a>) {
        let Some(peer) = record.peer.filter(|peer| *peer != record.host) else { return };
        let timeline = &self.world.timeline;
        if let Some((last, is_running)) = self.last_words.get(&(record.job, peer)) {
            // A timeout comes some seconds after the fault, so a line just before it is later too.
            let delay = (-SKEW, Stage::Timeout.delay());
            let is_later = record
                .period
                .zip(last.period)
                .is_none_or(|(own, last)| own.is_followed_by(last, delay) != Some(false));
            let is_after = |(own, last): (Period<'_>, Period<'_>)| {
                own.is_followed_by(last, (0, delay.1)) == Some(true)
            };
            tags.set(Tag::PeerUp, record.period.zip(last.period).is_some_and(is_after));
            tags.set(Tag::PeerAlive, is_later);
            tags.set(Tag::PeerRunning, is_later && *is_running);
        }
        let (HostId::Named(name), Some(period)) = (peer, record.period) else { return };
        let is_restart = |claim: &Claim| {
            let Claim::DriverStart { time } = claim else { return false };
            let boot = timeline.period(Span::at(*time), name);
            period.is_followed_by(boot, (-MINUTE, RESTART)) == Some(true)
        };
        let has_restarted = self.world.facts.of_host(name).any(is_restart);
        let logged = self.times.get(&(peer, period.scale)).map_or(&[][..], Vec::as_slice);
        let next = logged.get(logged.partition_point(|time| *time <= period.first));
        tags.set(Tag::PeerRestarted, has_restarted);
        tags.set(
            Tag::PeerUp,
            !has_restarted && next.is_some_and(|time| time - period.first < SHORTEST_BOOT),
        );
    }

    pub fn tags(&mut self, record: &Record<'a>) -> Tags {
        let (signature, mut tags) = (record.signature, Tags::default());
        let (input, host) = (record.input(), record.host_name());
        let setup =
            self.setups.entry((input, host)).or_insert_with(|| Setup::of(self.world, input, host));
        // A job's start lines say nothing of the ports that the kernel uses.
        let is_of_job = !signature.source.is_kernel_user() && record.stage() > Stage::LinkDown;
        let link_layer = printed_link_layer(record).or(setup.link_layer.filter(|_| is_of_job));
        let link_layer = link_layer
            .or_else(|| is_mapped_to_ethernet(self.world, record).then_some(LinkLayer::Ethernet));
        tags.set(Tag::RoutableGid, has_routable_gid(self.world, record));
        tags.set(Tag::NoRoute, lacks_route(self.world, record));
        tags.set(Tag::InfiniBand, link_layer == Some(LinkLayer::InfiniBand));
        tags.set(Tag::Ethernet, link_layer == Some(LinkLayer::Ethernet));
        tags.set(Tag::InKernel, signature.source.is_kernel_user());
        let is_gpu_library = matches!(signature.source, Source::Nccl | Source::Nvshmem);
        tags.set(Tag::GpuMemory, setup.uses_gpu || is_gpu_library);
        tags.set(Tag::HostMemory, signature.source.role() == Role::Service && !setup.uses_gpu);
        // On InfiniBand, every default GID is link-local.
        let gid = signature.addresses().and_then(|it| it.gid.or(it.peer_gid));
        let is_link_local =
            setup.has_link_local_gid || gid.is_some_and(|it| it.is_unicast_link_local());
        tags.set(Tag::LinkLocalGid, is_link_local && tags.has(Tag::Ethernet));
        tags.set(Tag::ZeroGid, gid.is_some_and(|it| it.is_unspecified()));
        tags.set(Tag::Efa, setup.uses_efa || is_efa(record));
        tags.set(
            Tag::PairsAllAdapters,
            matches!(signature.source, Source::Mooncake | Source::Mori),
        );
        if record.stage() == Stage::Timeout {
            let is_at_start = setup.is_at_start(record);
            tags.set(Tag::AtStart, is_at_start == Some(true));
            tags.set(Tag::HasWorked, is_at_start == Some(false));
            tags.set(Tag::AcrossRails, self.across_rails[&record.job]);
            let is_alone =
                signature.source.role() == Role::Job && self.have_one_reporter[&record.job];
            tags.set(
                Tag::UnprovenRoce,
                is_alone && is_at_start.is_none() && tags.has(Tag::Ethernet),
            );
            tags.set(Tag::PortWentDown, self.follows_port_error(record));
        }
        self.add_peer(&mut tags, record);
        add_codes(&mut tags, record);
        add_functions(&mut tags, self.world, record);
        tags
    }
}
