//! A record while its fields are being gathered.

use std::hash::{Hash, Hasher};
use std::net::Ipv6Addr;

use crate::model::Name;
use crate::model::event::{
    Addresses, Completion, Detail, Event, Failure, Instance, Management, Outcome, Signature,
};
use crate::model::logged_link::{LoggedEnd, LoggedLink};
use crate::model::process::{Awaited, Process, Raised};
use crate::model::source::{Role, Source};
use crate::model::time::{SECOND, Stamp};
use crate::model::topic::{Kind, Topic};
use crate::wire::adapter::{Family, LinkLayer};
use crate::wire::async_event::AsyncEvent;
use crate::wire::cqe::{ErrorCqe, Side, WqeOpcode};
use crate::wire::errno::Errno;
use crate::wire::id::{DrPath, Guid, Lid, Qpn};
use crate::wire::mad::codes::{AttrId, MadStatus, Method, MgmtClass};
use crate::wire::opensm::{self, SmError, Trap};
use crate::wire::status::WcStatus;

/// Lines further apart in time than this are not one record.
const MAX_GAP: i64 = 5 * SECOND;

/// The fields that only a job's processes and launchers print. Most drafts have none.
#[derive(Clone, Debug, Default)]
pub struct JobFields {
    pub local_rank: Option<u32>,
    /// How many ranks a communicator has.
    pub ranks: Option<u32>,
    /// A collective's number in its process group.
    pub sequence: Option<u64>,
    pub completed: Option<u64>,
    pub elements: Option<u64>,
    pub signal: Option<u32>,
    pub exception: Option<Raised>,
}

/// The fields of a performance manager's line, beside its port's GUID and number.
#[derive(Clone, Debug, Default, Hash)]
pub struct Counted {
    pub rise: Option<u64>,
    pub node: Option<Name>,
    pub far_node: Option<Name>,
    pub far_guid: Option<Guid>,
    pub far_port: Option<u8>,
}

macro_rules! draft {
    (instance { $($own:ident: $own_type:ty,)* } signature { $($name:ident: $type:ty,)* }) => {
        /// Whatever the lines of a record have told so far. The first value of a field stays.
        #[derive(Clone, Debug, Default)]
        pub struct Draft {
            $(pub $own: Option<$own_type>,)*
            $(pub $name: Option<$type>,)*
        }

        impl Draft {
            /// Takes from a later line what this record lacks.
            pub fn absorb(&mut self, later: &mut Self) {
                $(if self.$own.is_none() { self.$own = later.$own.take(); })*
                $(if self.$name.is_none() { self.$name = later.$name.take(); })*
            }

            /// Hashes all that its event's signature is made of.
            #[inline]
            pub fn hash_signature(&self, hasher: &mut impl Hasher) {
                let mut index = 0u8;
                $(
                    if let Some(value) = &self.$name {
                        (index, value).hash(hasher);
                    }
                    index += 1;
                )*
                (index, self.job.as_ref().and_then(|it| it.signal)).hash(hasher);
            }
        }
    };
}

draft! {
    instance {
        time: Stamp,
        // A word that ends in the host's name, which another line's end touches.
        touching: Name,
        pid: u32,
        rank: u32,
        // The rank within a process group, which is the global one in the default group.
        group_rank: u32,
        // The launcher's number for the process, or for the program that started it.
        task: u32,
        in_system_log: bool,
        qpn: Qpn,
        wqe_counter: u32,
        tid: u32,
        job: Box<JobFields>,
    }
    signature {
        topic: Topic,
        source: Source,
        host: Name,
        is_warning: bool,
        device: Name,
        family: Family,
        port: u8,
        peer: Name,
        status: WcStatus,
        vendor_err: u32,
        syndrome: u32,
        hw_syndrome: u8,
        side: Side,
        wqe_opcode: WqeOpcode,
        link_layer: LinkLayer,
        gid: Ipv6Addr,
        peer_gid: Ipv6Addr,
        event: AsyncEvent,
        call: Name,
        errno: Errno,
        code: u32,
        about: Name,
        sm_error: SmError,
        trap: Trap,
        outcome: Outcome,
        mgmt_class: MgmtClass,
        method: Method,
        attr_id: AttrId,
        attr_mod: u32,
        mad_status: MadStatus,
        lid: Lid,
        guid: Guid,
        dr_path: DrPath,
        sender_lid: Lid,
        counted: Box<Counted>,
    }
}

fn agree<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
    a.is_none() || b.is_none() || a == b
}

impl Draft {
    /// Whether a line from `host` at `time` can belong to this record.
    pub fn is_near(&self, host: &Option<Name>, time: Option<Stamp>) -> bool {
        let is_apart =
            |(a, b): (Stamp, Stamp)| a.clock == b.clock && (a.micros - b.micros).abs() > MAX_GAP;
        agree(&self.host, host) && !self.time.zip(time).is_some_and(is_apart)
    }

    /// Whether nothing in `later` says that it belongs to another record.
    pub fn fits(&self, later: &Self) -> bool {
        agree(&self.tid, &later.tid)
            && (agree(&self.pid, &later.pid) || self.tid.is_some() && self.tid == later.tid)
            && agree(&self.rank, &later.rank)
            && agree(&self.attr_id, &later.attr_id)
            && agree(&self.outcome, &later.outcome)
            && agree(&self.trap, &later.trap)
            && agree(&self.lid, &later.lid)
            && agree(&self.device, &later.device)
            && self.is_near(&later.host, later.time)
    }

    /// Whether what was printed fits `cqe`.
    pub fn tells_of(&self, cqe: ErrorCqe) -> bool {
        agree(&self.syndrome, &Some(cqe.syndrome.into()))
            && agree(&self.wqe_counter, &cqe.wqe_counter.map(Into::into))
    }

    /// The bytes overrule what was printed.
    pub fn take_cqe(&mut self, cqe: ErrorCqe) {
        self.family = Some(cqe.family);
        self.syndrome = Some(cqe.syndrome.into());
        self.vendor_err = Some(cqe.vendor_err.into());
        self.hw_syndrome = cqe.hw_syndrome;
        self.side = Some(cqe.side);
        self.wqe_opcode = cqe.wqe_opcode;
        self.qpn = Some(cqe.qpn);
        self.wqe_counter = cqe.wqe_counter.map(Into::into);
    }

    /// The status that the syndrome stands for, else the printed one.
    pub fn true_status(&self) -> Option<WcStatus> {
        let syndrome = self.syndrome.and_then(|syndrome| u8::try_from(syndrome).ok());
        syndrome.map(WcStatus::of_syndrome).or(self.status)
    }

    pub fn is_telling(&self) -> bool {
        !matches!(self.topic, None | Some(Topic::Unclassified | Topic::Notice))
            && self.is_warning.is_none()
    }

    pub fn job_mut(&mut self) -> &mut JobFields {
        self.job.get_or_insert_default()
    }

    pub fn counted_mut(&mut self) -> &mut Counted {
        self.counted.get_or_insert_default()
    }

    fn link(&self) -> Option<LoggedLink> {
        let it = self.counted.as_ref()?;
        let near = LoggedEnd { guid: self.guid?, port: self.port?, description: it.node.clone()? };
        let guid = opensm::far_guid(it.far_guid?, near.guid);
        let far = LoggedEnd { guid, port: it.far_port?, description: it.far_node.clone()? };
        Some(LoggedLink::new([near, far]))
    }

    fn take_process(&mut self) -> Process {
        let JobFields { local_rank, sequence, elements, exception, .. } =
            self.job.take().map(|it| *it).unwrap_or_default();
        let group_rank = self.group_rank;
        Process {
            rank: self.rank.or(group_rank),
            local_rank,
            task: self.task,
            exception,
            collective: sequence.map(|sequence| Awaited { sequence, elements, group_rank }),
            in_system_log: self.in_system_log.unwrap_or(false),
        }
    }

    /// Gives up its fields as an event, unless the record has no topic of its own.
    pub fn finish(&mut self, line: u64, text: String) -> Option<Event> {
        let topic = self.topic?;
        self.code = self.job.as_ref().and_then(|it| it.signal).or(self.code);
        let process = topic.is_of_process().then(|| Box::new(self.take_process()));
        let status = self.true_status();
        let (rise, link) =
            (self.counted.as_ref().and_then(|it| it.rise), self.link().map(Box::new));
        let Self { errno, syndrome, code, lid, .. } = *self;
        let (call, about, dr_path) = (self.call.take(), self.about.take(), self.dr_path.take());
        let addresses =
            Addresses { link_layer: self.link_layer, gid: self.gid, peer_gid: self.peer_gid };
        let is_warning = self.is_warning.unwrap_or(false);
        let failure = |about, addresses| Failure {
            call,
            errno,
            syndrome,
            code,
            about,
            is_warning,
            addresses,
        };
        let management = |about| Management {
            sm_error: self.sm_error,
            trap: self.trap,
            outcome: self.outcome,
            mgmt_class: self.mgmt_class,
            method: self.method,
            attr_id: self.attr_id,
            attr_mod: self.attr_mod,
            mad_status: self.mad_status,
            errno,
            lid,
            guid: self.guid,
            dr_path,
            sender_lid: self.sender_lid,
            rise,
            link,
            about,
        };
        let source = self.source?;
        let kind = match topic {
            Topic::Unclassified | Topic::Notice if self.peer.is_some() => Kind::CmError,
            Topic::Unclassified | Topic::Notice if source.family().is_some() => Kind::DeviceError,
            _ => topic.kind(),
        };
        let detail = match kind {
            Kind::CompletionError => Detail::CompletionError(Completion {
                status,
                printed_status: self.status.filter(|printed| Some(*printed) != status),
                vendor_err: self.vendor_err,
                syndrome,
                hw_syndrome: self.hw_syndrome,
                side: self.side,
                wqe_opcode: self.wqe_opcode,
                lid,
                addresses,
            }),
            Kind::AsyncEvent => Detail::AsyncEvent { event: self.event },
            Kind::VerbsError => Detail::VerbsError(failure(about, addresses)),
            Kind::CmError => Detail::CmError(failure(about, addresses)),
            Kind::LinkEvent => Detail::LinkEvent(failure(about, addresses)),
            Kind::DeviceError => Detail::DeviceError(failure(about, addresses)),
            Kind::HostEvent => Detail::HostEvent(failure(about, addresses)),
            Kind::MadError => Detail::MadError(management(about)),
            Kind::SmEvent => Detail::SmEvent(management(about)),
        };
        let family =
            self.family.or_else(|| Family::from_name(self.device.as_ref()?)).or(source.family());
        let rank = self.rank.or(self.group_rank).or(self.task);
        // Elsewhere the number may be a thread's.
        let pid = self.pid.filter(|_| matches!(source.role(), Role::Job | Role::Bystander));
        let Self { port, time, qpn, wqe_counter, tid, .. } = *self;
        let (host, device, peer) = (self.host.take(), self.device.take(), self.peer.take());
        Some(Event {
            signature: Signature { source, topic, detail, host, device, family, port, peer },
            instance: Instance {
                line,
                time,
                rank,
                pid,
                process,
                qpn,
                wqe_counter,
                tid,
                text,
                is_relayed: false,
                repeats: 0,
            },
        })
    }
}
