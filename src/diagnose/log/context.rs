//! What else the logs say that speaks for a cause, or rules one out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::case::Case;
use super::{Record, profile};
use crate::diagnose::cause::{Cause, hardware, network, peer, program, setting};
use crate::diagnose::counters::{Badness, describe};
use crate::diagnose::fabric::map::rail;
use crate::diagnose::host::Finding;
use crate::diagnose::identity::Identities;
use crate::diagnose::words::capped;
use crate::model::evidence::Evidence;
use crate::model::fact::Claim;
use crate::model::incident::Observation;
use crate::model::source::Source;
use crate::model::time::MINUTE;
use crate::model::topic::Topic;
use crate::wire::adapter::LinkLayer;
use crate::wire::cqe::WqeOpcode;
use crate::wire::status::WcStatus;
use crate::wire::{firmware, vendor_error};

/// A failure this soon after a job began is a failure to start.
const START: i64 = 3 * MINUTE;
/// So many hosts seldom lose the same peer by chance.
const MIN_ACCUSERS: usize = 2;

/// The facts of each host, or of each input where they name no host.
pub struct Facts<'a>(BTreeMap<&'a str, Vec<&'a Claim>>);

impl<'a> Facts<'a> {
    pub const NONE: Self = Self(BTreeMap::new());

    pub fn of(evidence: &'a Evidence, identities: &'a Identities<'_>) -> Self {
        let mut claims: BTreeMap<&str, Vec<&Claim>> = BTreeMap::new();
        for (fact, input) in &evidence.log.facts {
            claims
                .entry(fact.host.as_deref().map_or(input, |host| identities.host(host)))
                .or_default()
                .push(&fact.claim);
        }
        Self(claims)
    }

    fn around(&self, record: &Record<'_>) -> impl Iterator<Item = &'a Claim> {
        let places = record.host.into_iter().chain([&*record.tally.sample.input]);
        places.filter_map(|place| self.0.get(place)).flatten().copied()
    }
}

/// A cause that the evidence favours, and why.
pub type Hint = (&'static Cause, String);

pub struct Context<'a> {
    case: &'a Case<'a>,
    facts: &'a Facts<'a>,
    pub identities: &'a Identities<'a>,
}

impl<'a> Context<'a> {
    pub fn new(case: &'a Case<'a>, facts: &'a Facts<'a>, identities: &'a Identities<'a>) -> Self {
        Self { case, facts, identities }
    }

    fn claims(&self) -> impl Iterator<Item = &'a Claim> {
        self.facts.around(&self.case.own[0])
    }

    fn any(&self, holds: impl Fn(&Record<'_>) -> bool) -> bool {
        self.case.own.iter().any(holds)
    }

    fn link_layer(&self) -> Option<LinkLayer> {
        let printed = self.case.own.iter().find_map(|record| {
            let addresses = record.signature.addresses()?;

            let has_lid = record.signature.completion().is_some_and(|it| it.lid.is_some());
            addresses
                .link_layer
                .or(addresses.is_roce().then_some(LinkLayer::Ethernet))
                .or(has_lid.then_some(LinkLayer::InfiniBand))
        });
        let is_ipoib = self.any(|record| record.signature.source == Source::Ipoib);
        printed.or(is_ipoib.then_some(LinkLayer::InfiniBand)).or_else(|| {
            self.claims().find_map(|claim| {
                if let Claim::Uses { link_layer } = claim { Some(*link_layer) } else { None }
            })
        })
    }

    /// Whether the failure came as the job began, if the logs tell.
    fn is_at_start(&self) -> Option<bool> {
        let first = &self.case.own[0];
        let since_start = first.tally.span.and_then(|span| {
            let starts = self.claims().filter_map(|claim| {
                if let Claim::JobStart { time } = claim { Some(*time) } else { None }
            });
            starts
                .filter(|start| start.clock == span.first.clock)
                .map(|start| span.first.micros - start.micros)
                .filter(|since| *since >= 0)
                .min()
        });
        let mut counters = self
            .case
            .own
            .iter()
            .filter_map(|record| record.tally.sample.instance.wqe_counter)
            .peekable();
        since_start
            .map(|since| since < START)
            .or_else(|| counters.peek().is_some().then(|| counters.all(|counter| counter == 0)))
    }

    fn has_link_local_gid(&self) -> bool {
        let is_printed = self.any(|record| {
            record.signature.addresses().is_some_and(|it| {
                it.gid.or(it.peer_gid).is_some_and(|gid| gid.is_unicast_link_local())
            })
        });
        // On InfiniBand, every default GID is link-local.
        self.link_layer() == Some(LinkLayer::Ethernet)
            && (is_printed || self.claims().any(|claim| *claim == Claim::LinkLocalGid))
    }

    fn uses_gpu(&self) -> bool {
        self.any(|record| matches!(record.signature.source, Source::Nccl | Source::Nvshmem))
            || self.claims().any(|claim| *claim == Claim::GpuMemory)
    }

    /// The one peer that several hosts lost.
    pub fn common_peer(&self) -> Option<&'a str> {
        let peer = self.case.own.iter().find_map(|record| record.peer)?;
        let others = || self.case.own.iter().filter(|record| record.host != Some(peer));
        let accusers: BTreeSet<_> = others().filter_map(|record| record.host).collect();
        (accusers.len() >= MIN_ACCUSERS
            && others().all(|record| record.peer.is_none_or(|it| it == peer)))
        .then_some(peer)
    }

    /// Whether several requests failed, and each between adapters at different places in their hosts.
    pub fn is_across_rails(&self) -> bool {
        let own = &self.case.own;
        let by_gid: BTreeMap<_, _> = own
            .iter()
            .filter_map(|it| {
                Some((it.signature.addresses()?.gid?, it.signature.device.as_deref()?))
            })
            .collect();
        let rails = |record: &Record<'_>| {
            let mapped = || {
                self.identities
                    .map
                    .host(self.identities.addressed_peer(record.signature, record.host)?.node)?
                    .1
            };
            let far = record
                .signature
                .addresses()?
                .peer_gid
                .and_then(|gid| by_gid.get(&gid).copied())
                .or_else(mapped)?;
            Some(rail(record.signature.device.as_ref()?) != rail(far))
        };
        let known: Vec<bool> = own.iter().filter_map(rails).collect();
        known.len() >= 2 && known.len() * 2 >= own.len() && !known.contains(&false)
    }

    fn timeout_hints(&self) -> Vec<Option<Hint>> {
        let at_start = self.is_at_start();
        let hint = |holds: bool, cause, why: &str| holds.then(|| (cause, why.to_owned()));
        let is_roce = self.link_layer() != Some(LinkLayer::InfiniBand);
        let is_across_rails = self.is_across_rails();
        vec![
            hint(
                is_across_rails,
                &setting::UNCONNECTED_RAILS,
                "every failure is between different rails",
            ),
            hint(
                is_across_rails,
                &program::WRONG_PAIRING,
                "every failure is between different rails",
            ),
            self.common_peer()
                .map(|name| (&peer::PEER_DIED, format!("every failed request was for {name}"))),
            hint(
                self.has_link_local_gid(),
                &setting::WRONG_GID_INDEX,
                "the job uses a link-local GID on RoCE",
            ),
            hint(
                at_start == Some(true) && is_roce,
                &setting::WRONG_GID_INDEX,
                "it failed at the start",
            ),
            hint(at_start == Some(true), &setting::UNCONNECTED_RAILS, "it failed at the start"),
        ]
    }

    /// The causes that the evidence favours, the strongest first.
    pub fn hints(&self) -> Vec<Hint> {
        let signature = self.case.own[0].signature;
        let hint = |holds: bool, cause, why: &str| holds.then(|| (cause, why.to_owned()));
        let has_vendor_err = |code| {
            self.any(|record| {
                record.signature.completion().is_some_and(|it| it.vendor_err == Some(code))
            })
        };
        let witnessed = self.case.witnesses.iter().map(|witness| {
            let profile = profile::of(witness.signature);
            Some((
                profile.causes[0],
                format!("{} logged that: {}", witness.host.unwrap_or("the host"), profile.title),
            ))
        });
        let own = match (signature.topic, signature.status()) {
            (Topic::PeerTimeout, _) | (_, Some(WcStatus::RETRY_EXCEEDED)) => self.timeout_hints(),
            (_, Some(WcStatus::LOCAL_PROTECTION)) => vec![hint(
                self.uses_gpu() && has_vendor_err(vendor_error::SEEN_WITH_ACS),
                &setting::PCIE_ACS,
                "vendor error 0x51 with GPU memory",
            )],
            (_, Some(WcStatus::LOCAL_QP_OPERATION)) => {
                vec![hint(
                    has_vendor_err(vendor_error::WQE_BUS_ERROR),
                    &hardware::PCIE_FAULT,
                    "on mlx4, vendor error 0x67 is a bus error",
                )]
            }
            (_, Some(WcStatus::MEMORY_MANAGEMENT)) => vec![hint(
                self.any(|record| {
                    record
                        .signature
                        .completion()
                        .is_some_and(|it| it.wqe_opcode == Some(WqeOpcode::UMR))
                }),
                &hardware::DRIVER_BUG,
                "the driver builds these requests itself",
            )],
            (Topic::ConnectQueue, _) => vec![hint(
                self.has_link_local_gid(),
                &setting::WRONG_GID_INDEX,
                "the job uses a link-local GID on RoCE",
            )],
            (Topic::RegisterMemory | Topic::CreateQueue, _) => vec![
                hint(
                    signature
                        .failure()
                        .and_then(|it| it.about.as_ref())
                        .is_some_and(|it| it.contains("locked memory")),
                    &setting::MEMLOCK_LIMIT,
                    "the library read the limit and found it low",
                ),
                hint(
                    self.uses_gpu()
                        && signature.errno() == Some(crate::wire::errno::Errno::BAD_ADDRESS),
                    &setting::NO_PEER_MEMORY,
                    "the job uses GPU memory",
                ),
            ],
            (Topic::FirmwareFault, _) => vec![hint(
                self.any(|record| {
                    record
                        .signature
                        .failure()
                        .is_some_and(|it| it.syndrome == Some(firmware::MLX5_TOO_HOT))
                }),
                &hardware::OVERHEATING,
                "the health report says so",
            )],
            (Topic::CommandRefused, _) => vec![hint(
                signature.failure().is_some_and(|it| it.code == Some(firmware::INTERNAL_ERROR))
                    && signature.family.is_some_and(|it| it.is_mellanox()),
                &hardware::FIRMWARE_FAULT,
                "the command's status is an internal error",
            )],
            _ => Vec::new(),
        };
        witnessed.chain(own).flatten().collect()
    }

    /// Those of the `usual` causes that a check has found on a host of the case.
    pub fn host_hints(&self, usual: &[&'static Cause]) -> Vec<Hint> {
        let hosts = &self.identities.hosts;
        let places: BTreeSet<_> = self
            .case
            .own
            .iter()
            .filter_map(|record| Some((hosts.view(record.host)?.now.name.as_str(), record.device)))
            .collect();
        let is_here = |it: &&Finding| {
            places.contains(&(it.host.as_str(), None))
                || places.iter().any(|(host, device)| {
                    *host == it.host && (it.device.is_none() || *device == it.device.as_deref())
                })
        };
        let relevant = hosts.findings.iter().filter_map(|it| {
            Some((
                it,
                *it.causes
                    .first()
                    .filter(|cause| usual.iter().any(|other| other.id == cause.id))?,
            ))
        });
        // Rising retries follow from any fault, and speak for none.
        relevant
            .filter(|(it, cause)| is_here(it) && cause.id != network::CONGESTION.id)
            .map(|(it, cause)| (cause, it.text.clone()))
            .collect()
    }

    /// The counters that go with the case's status, and the processes that own its queue pairs.
    pub fn host_evidence(&self) -> Vec<Observation> {
        let mut lines = BTreeSet::new();
        let mut seen = BTreeSet::new();
        for record in &self.case.own {
            let Some((view, device)) = self
                .identities
                .hosts
                .view(record.host)
                .zip(self.identities.device(record.signature, record.host))
            else {
                continue;
            };
            let status = record.signature.status();
            if status.is_some() && seen.insert((&view.now.name, &device.name, status)) {
                let place = format!("{} {}", view.now.name, device.name);
                let counts = view.counts(device).into_iter().map(|(_, count)| count);
                for count in counts.filter(|it| it.rise != Some(0) && it.counter.status == status) {
                    let text = describe(&count, &place, view.seconds());
                    lines.insert((Reverse(Badness::of(&count)), text));
                }
            }
            let owners = device
                .queue_pairs
                .iter()
                .filter(|(qpn, _)| Some(*qpn) == record.tally.sample.instance.qpn);
            for (qpn, owner) in owners {
                let text = format!("QP {qpn} on {} belongs to {owner}", device.name);
                lines.insert((Reverse(Badness::default()), text));
            }
        }
        capped(lines.into_iter().map(|(_, text)| text))
    }

    /// Whether the evidence rules `cause` out.
    pub fn excludes(&self, cause: &Cause) -> bool {
        let is = |other: &Cause| other.id == cause.id;
        let is_timeout = self.case.own[0].signature.status() == Some(WcStatus::RETRY_EXCEEDED);
        // A connection that once worked has a right address and a path.
        let has_worked = is_timeout && self.is_at_start() == Some(false);
        // The kernel has no limit on locked memory.
        let is_in_kernel =
            self.case.own.iter().all(|record| record.signature.source.is_kernel_user());
        has_worked && (is(&setting::WRONG_GID_INDEX) || is(&setting::UNCONNECTED_RAILS))
            || is_in_kernel && (is(&setting::MEMLOCK_LIMIT) || is(&setting::NO_PEER_MEMORY))
            || match self.link_layer() {
                Some(LinkLayer::InfiniBand) => {
                    is(&network::ROCE_PACKET_LOSS) || is_timeout && is(&setting::WRONG_GID_INDEX)
                }
                Some(LinkLayer::Ethernet) => {
                    is(&network::BAD_CABLE) || is(&network::CONGESTION) || is(&network::NO_SM)
                }
                None => false,
            }
    }
}
