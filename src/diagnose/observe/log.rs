//! Records as symptoms: one for each kind, adapter, peer and stretch of time.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::endpoint;
use super::tags::Tagger;
use crate::diagnose::catalog::kind::{Kind, KindId, Nature};
use crate::diagnose::catalog::logged;
use crate::diagnose::catalog::stage::Stage;
use crate::diagnose::catalog::tag::Tag;
use crate::diagnose::episode;
use crate::diagnose::record::{InJob, Record};
use crate::diagnose::symptom::{Site, Symptom, Testimony};
use crate::diagnose::world::World;
use crate::diagnose::world::component::{HostId, JobId};
use crate::diagnose::world::timeline::{SKEW, Scale};
use crate::model::incident::Severity;
use crate::model::omission::{Omission, OmissionKind};
use crate::model::source::{Role, Source};
use crate::model::time::MINUTE;
use crate::model::topic::{self, Topic};
use crate::wire::number::{counted, grouped};

/// Of a job with more failed pairs, a fair sample of this many is followed.
const MAX_PAIRS: usize = 4096;
/// So many hosts' cables do not fail in the same minute.
const LEAST_TOGETHER: usize = 4;

/// What records must share to be one symptom. Routine ones are told apart by kind alone.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness<'a> {
    kind: KindId,
    source: Source,
    place: Option<Place<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    job: JobId,
    host: HostId<'a>,
    device: Option<&'a str>,
    port: Option<u8>,
    peer: Option<HostId<'a>>,
}

/// A service flushes whenever it disconnects; a job's flush has ended the job.
fn is_jobs_flush(record: &Record<'_>) -> bool {
    let signature = record.signature;
    record.stage() == Stage::Flush
        && signature.status().is_some()
        && signature.source.role() == Role::Job
}

fn kind_of(record: &Record<'_>) -> Kind {
    let topic = record.signature.topic;
    let may_tell_of_death = topic.kind() == topic::Kind::HostEvent || topic.is_of_process();
    if let InJob::First(_, failure) = record.in_job {
        failure.kind()
    } else if record.severity > Severity::Info || may_tell_of_death || is_jobs_flush(record) {
        logged::of(record.signature)
    } else {
        logged::routine(record.signature)
    }
}

fn symptom<'a>(
    world: &'a World<'a>,
    tagger: &mut Tagger<'a>,
    records: Vec<&'a Record<'a>>,
) -> Symptom<'a> {
    let (first, kind) = (records[0], kind_of(records[0]));
    if kind.nature == Nature::Background {
        return Symptom::logged(kind, Site::Unplaced, records);
    }
    let mut tags = tagger.tags(first);
    let is_roce = tags.has(Tag::Ethernet);
    let mut own = endpoint::reporter(world, first, is_roce);
    if first.signature.topic == Topic::PcieError {
        // The port that logs the error is seldom the adapter itself.
        own.device = None;
    }
    let site = match kind.nature {
        _ if first.signature.source.role() == Role::Manager => Site::Unplaced,
        Nature::Traffic => Site::Between(own, endpoint::peer(world, first, is_roce)),
        _ => Site::At(own),
    };
    if let Site::Between(own, Some(peer)) = &site {
        tags.set(Tag::InfiniBand, !is_roce && own.is_placed && peer.is_placed);
    }
    let has_recovered =
        kind.nature == Nature::Down && tagger.has_recovered(records[records.len() - 1]);
    let mut symptom = Symptom { tags, ..Symptom::logged(kind, site, records) };
    if has_recovered || first.signature.topic == Topic::CableUnplugged {
        symptom.testimony = Testimony::IfTimed;
    }
    if is_jobs_flush(first) {
        symptom.severity = symptom.severity.max(Severity::Warning);
    }
    if first.signature.source == Source::Unknown {
        symptom.signs = 0;
    }
    symptom
}

/// Tags the links that went down along with other hosts', where no topology shows their switches.
fn tag_links_down_together(symptoms: &mut [Symptom<'_>]) {
    let is_unplaced = |it: &Symptom<'_>| matches!(&it.site, Site::At(own) if !own.is_placed);
    let mut by_job: BTreeMap<_, Vec<&mut Symptom<'_>>> = BTreeMap::new();
    for symptom in
        symptoms.iter_mut().filter(|it| is_unplaced(it) && it.records[0].stage() == Stage::LinkDown)
    {
        // With no time of day, only a job's own lines are known to be of one moment.
        let has_time = symptom.period.is_some_and(|it| !matches!(it.scale, Scale::Uptime(_)));
        if has_time || symptom.records[0].signature.source.role() == Role::Job {
            by_job.entry(symptom.job()).or_default().push(symptom);
        }
    }
    for downs in by_job.into_values() {
        for together in episode::split(downs, |it| it.period, (SKEW, MINUTE)) {
            let hosts: BTreeSet<_> = together.iter().map(|it| it.records[0].host).collect();
            together
                .into_iter()
                .for_each(|it| it.tags.set(Tag::DownTogether, hosts.len() >= LEAST_TOGETHER));
        }
    }
}

/// Keeps a sample of one job's pairs that is fair, and the same in any order. The records of the
/// others echo a pair with the same peer, or else any.
fn sample(mut pairs: Vec<Symptom<'_>>) -> Vec<Symptom<'_>> {
    pairs.sort_by_cached_key(|it| {
        FxBuildHasher.hash_one(it.pair().map(|(a, b)| (a.host, a.device, b.host)))
    });
    let rest = pairs.split_off(MAX_PAIRS);
    let by_peer: FxHashMap<_, usize> =
        pairs.iter().enumerate().map(|(index, it)| (it.records[0].peer, index)).collect();
    for (index, other) in rest.into_iter().enumerate() {
        let like = by_peer.get(&other.records[0].peer).copied().unwrap_or(index % MAX_PAIRS);
        pairs[like].echoes.extend(other.records);
    }
    pairs.sort_by_key(|symptom| symptom.records[0].index);
    pairs
}

/// The symptoms of `leads`, which are those of `records` that echo no other.
pub fn symptoms<'a>(
    world: &'a World<'a>,
    records: &'a [Record<'a>],
    leads: impl Iterator<Item = &'a Record<'a>>,
    left_out: &mut Vec<Omission>,
) -> Vec<Symptom<'a>> {
    let mut alike: BTreeMap<Likeness<'_>, Vec<&Record<'_>>> = BTreeMap::new();
    for record in leads {
        let (kind, signature) = (kind_of(record), record.signature);
        let Record { job, host, device, peer, .. } = *record;
        let place = Place { job, host, device, port: signature.port, peer };
        let place = (kind.nature != Nature::Background).then_some(place);
        alike
            .entry(Likeness { kind: kind.id(), source: signature.source, place })
            .or_default()
            .push(record);
    }
    let mut tagger = Tagger::new(world, records);
    let (mut symptoms, mut pairs) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (likeness, records) in alike {
        let runs = match likeness.place {
            Some(_) => episode::split(records, |it| it.period, (Stage::Timeout.delay(), i64::MAX)),
            None => vec![records],
        };
        for symptom in runs.into_iter().map(|run| symptom(world, &mut tagger, run)) {
            match symptom.pair() {
                Some(_) => pairs.entry((symptom.job(), likeness.kind)).or_default().push(symptom),
                None => symptoms.push(symptom),
            }
        }
    }
    tag_links_down_together(&mut symptoms);
    let mut unsampled = 0;
    for of_job in pairs.into_values() {
        let is_too_many = of_job.len() > MAX_PAIRS;
        unsampled += of_job.len().saturating_sub(MAX_PAIRS) as u64;
        symptoms.extend(if is_too_many { sample(of_job) } else { of_job });
    }
    if unsampled > 0 {
        let text = format!(
            "Followed a fair sample of {} of a job's failed host pairs, and only counted {}.",
            grouped(MAX_PAIRS as u64),
            counted(unsampled, "more pair")
        );
        left_out.push(Omission { kind: OmissionKind::OverLimit, count: unsampled, text });
    }
    symptoms
}
