//! A case as an incident.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::case::Case;
use super::context::{Context, Facts};
use super::echo::Stage;
use super::{Record, observe, profile, severity};
use crate::diagnose::cause::{Cause, Subject, benign};
use crate::diagnose::identity::Identities;
use crate::diagnose::words::{after, capitalised, few};
use crate::model::incident::{CauseClass, Confidence, Incident, Severity, Suggestion, Suspect};
use crate::model::source::{Role, Source};
use crate::model::topic::{Kind, Topic};
use crate::wire::adapter::DeviceName;

/// When more adapters than this have the same fault, its cause is likely one that they share.
const MAX_SUSPECTS: usize = 8;

/// What the checks of an incident are aimed at.
fn subject(records: &[Record<'_>], peer: Option<&str>, identities: &Identities<'_>) -> Subject {
    let signatures = || records.iter().map(|record| record.signature);
    // A name that says nothing of its kind is an RDMA device that was renamed.
    let device = |wanted| {
        let mut devices = signatures().filter_map(|signature| signature.device.as_ref());
        devices.find(|device| {
            DeviceName::classify(device.as_bytes()).unwrap_or(DeviceName::Rdma) == wanted
        })
    };
    let management = signatures().find_map(|signature| signature.management());
    let path = signatures().find_map(|signature| signature.management()?.dr_path.as_ref());
    let job = signatures()
        .filter(|signature| signature.source == Source::Slurm)
        .find_map(|signature| signature.failure()?.code);
    let log = records
        .first()
        .map(|record| &record.tally.sample.input)
        .filter(|input| !input.starts_with('('));
    let known = records.iter().find_map(|record| {
        Some((identities.device(record.signature, record.host)?, record.signature.port))
    });
    let printed = || Subject::of(signatures().find_map(|signature| signature.family));
    known
        .map_or_else(printed, |(device, port)| crate::diagnose::host::subject(Some(device), port))
        .with("device", device(DeviceName::Rdma))
        .with("pci", device(DeviceName::Pci))
        .with("netdev", device(DeviceName::Netdev))
        .with("port", signatures().find_map(|signature| signature.port))
        .with("peer", peer.or_else(|| records.iter().find_map(|record| record.peer)))
        .with("path", path)
        .with("parent_path", path.map(|path| path.prefix(path.exits().len().saturating_sub(1))))
        .with("lid", management.and_then(|it| it.lid))
        .with("guid", management.and_then(|it| it.guid))
        .with("attribute", management.and_then(|it| it.attr_id).map(|id| format!("{:#x}", id.0)))
        .with("job", job)
        .with("log", log)
        .with("job_log", log)
}

/// The hosts and adapters that the case points at, those with the most records first.
fn suspects(case: &Case<'_>, context: &Context<'_>, causes: &[Suggestion]) -> Vec<Suspect> {
    let first = &case.own[0];
    let dead = case
        .witnesses
        .iter()
        .filter(|witness| Stage::of(witness) == Stage::Death)
        .filter_map(|witness| witness.host);
    let lost = context.common_peer().filter(|_| {
        matches!(Stage::of(first), Stage::Timeout | Stage::Flush | Stage::FailedConnect)
    });
    let mut places: BTreeMap<(&str, Option<&str>), u64> =
        dead.chain(lost).map(|host| ((host, None), 0)).collect();
    let is_own_fault = matches!(first.signature.topic.kind(), Kind::DeviceError | Kind::LinkEvent)
        || matches!(Stage::of(first), Stage::BrokenAdapter | Stage::LinkDown | Stage::LocalError);
    let is_programs_fault =
        causes.first().is_some_and(|cause| cause.class == CauseClass::Application);
    if places.is_empty() && is_own_fault && !is_programs_fault {
        let named = |record: &&Record<'_>| record.signature.device.is_some();
        let records: Vec<_> = if case.own.iter().any(|it| named(&it)) {
            case.own.iter().filter(named).collect()
        } else {
            case.own.iter().collect()
        };
        for record in records {
            if let Some(host) = record.host {
                *places.entry((host, record.device)).or_default() += record.tally.count;
            }
        }
    }
    let mut places = Vec::from_iter(places);
    places.sort_by_key(|(_, records)| Reverse(*records));
    let suspect = |((host, device), _): ((&str, Option<&str>), u64)| Suspect::Host {
        host: host.to_owned(),
        device: device.map(str::to_owned),
    };
    places.into_iter().map(suspect).collect()
}

/// The causes in their order, and whether the evidence favours the first.
fn causes(
    case: &Case<'_>,
    context: &Context<'_>,
    usual: &[&'static Cause],
) -> (Vec<Suggestion>, bool) {
    let subject = subject(
        &case.own,
        case.witnesses.iter().find_map(|witness| witness.host),
        context.identities,
    );
    let hints = [context.host_hints(usual), context.hints()].concat();
    let is_favoured = !hints.is_empty() || usual.len() == 1;
    let hinted = hints
        .into_iter()
        .map(|(cause, why)| Suggestion { because: Some(why), ..cause.suggest(&subject) });
    let others =
        usual.iter().filter(|cause| !context.excludes(cause)).map(|cause| cause.suggest(&subject));
    let mut seen = BTreeSet::new();
    (hinted.chain(others).filter(|suggestion| seen.insert(suggestion.id)).collect(), is_favoured)
}

pub fn incident(case: &Case<'_>, facts: &Facts<'_>, identities: &Identities<'_>) -> Incident {
    let first = &case.own[0];
    let (signature, context) = (first.signature, Context::new(case, facts, identities));
    let mut profile = profile::of(signature);
    let is_flush = Stage::of(first) == Stage::Flush && signature.status().is_some();
    // A service flushes whenever it disconnects; a job's flush has ended the job.
    let least = if is_flush && signature.source.role() == Role::Job {
        Severity::Warning
    } else {
        Severity::Info
    };
    let severity = case
        .own
        .iter()
        .chain(&case.followers)
        .map(|record| record.severity)
        .fold(least, Severity::max);
    let is_routine = severity == Severity::Info && signature.topic.kind() != Kind::HostEvent;
    if is_routine {
        profile.causes = match signature.topic {
            Topic::LinkDown | Topic::CableUnplugged => &[&benign::UNUSED_PORT],
            Topic::SlotPower | Topic::Disconnected => profile.causes,
            _ => &[&benign::ROUTINE],
        };
        profile.title =
            if is_flush { "requests were flushed as a connection closed" } else { profile.title };
    }
    let (causes, is_favoured) = if is_routine {
        (
            profile
                .causes
                .iter()
                .map(|cause| cause.suggest(&subject(&case.own, None, identities)))
                .collect(),
            true,
        )
    } else {
        causes(case, &context, profile.causes)
    };
    let mut suspects =
        if severity == Severity::Info { Vec::new() } else { suspects(case, &context, &causes) };
    let mut explanation = profile.meaning.to_owned();
    // An adapter that says it is broken is so, however many others say the same.
    if suspects.len() > MAX_SUSPECTS && Stage::of(first) != Stage::BrokenAdapter {
        let count = suspects.len();
        explanation += &format!(
            " It points at {count} hosts or adapters alike, so none is named as a suspect."
        );
        suspects.clear();
    }
    let is_sure = signature.source != Source::Unknown
        && (is_favoured || Stage::of(first) == Stage::BrokenAdapter);

    let is_flood = case.own.iter().any(severity::is_flood);
    let title = if is_flood {
        format!("A flood of routine records: {}", profile.title)
    } else {
        capitalised(profile.title)
    };
    let code =
        signature.status().map(|status| format!(", status {}", status.0)).unwrap_or_default();
    let devices = || few(case.own.iter().filter_map(|record| record.device), "device");
    let hosts = after(
        " on ",
        few(case.own.iter().filter_map(|record| record.host), "host").or_else(devices),
    );
    let summary = format!("{title} ({}{hosts}{code})", signature.source.title());
    let mut incident = Incident {
        explanation: explanation.trim_start().to_owned(),
        suspects,
        causes,
        evidence: [
            observe::lines(&case.witnesses, identities),
            observe::lines(&case.own, identities),
            context.host_evidence(),
        ]
        .concat(),
        consequences: observe::lines(&case.followers, identities),
        ..Incident::new(
            severity,
            if is_sure { Confidence::Medium } else { Confidence::Low },
            summary,
        )
    };
    observe::claim(&mut incident, case.own.iter().chain(&case.witnesses).chain(&case.followers));
    incident
}
