//! Findings into incidents. No incident is made anywhere else.

mod blame;
mod cable;
mod evidence;
mod exhibits;
mod group;
mod headline;
mod known;
mod lines;
mod naming;
mod notes;
mod occurrence;
mod order;
mod subject;

use std::collections::BTreeSet;

use self::group::{Group, is_pinpointed};
use self::known::KnownFaults;
use self::notes::GpuFaults;
use self::order::Standing;
use super::catalog::cost::MAX_TIES;
use super::catalog::expected::{cabling, host, is_among};
use super::catalog::kind::Nature;
use super::finding::Finding;
use super::observe::quality::sides::Sides;
use super::record::{InJob, Record, count};
use super::symptom::Site;
use super::world::World;
use super::world::component::{Component, HostId};
use crate::model::fabric::PortId;
use crate::model::incident::{Anchor, Incident, Severity, Suspect};
use crate::model::site::KnownNote;
use crate::model::time::{Clock, Span, Stamp};

/// When more adapters than this log the same trouble, its cause is likely one that they share.
const MAX_ALIKE: usize = 8;

/// A group's suspects, each with its key, and what must be said of them.
#[derive(Default)]
struct Suspects {
    named: Vec<Suspect>,
    keys: Vec<String>,
    notes: Vec<String>,
}

/// The cable at a switch's port, or the switch itself for port 0.
fn at_switch_port(world: &World<'_>, port: PortId) -> Suspect {
    match world.map.fabric.link(port) {
        Some(link) => world.map.cable(link),
        None if port.port == 0 => Suspect::Node { ends: [world.map.node(port.node)] },
        None => Suspect::Port { ends: [world.map.end(port)] },
    }
}

fn suspects<'a>(world: &'a World<'a>, group: &Group<'_, 'a>, ties: &[Component<'a>]) -> Suspects {
    let (first, mut it) = (group.first(), Suspects::default());
    let mut parts: Vec<_> =
        group.0.iter().filter_map(|finding| Some((finding, finding.part()?))).collect();
    if is_pinpointed(first) {
        let others =
            blame::companion(world, first).into_iter().chain(ties.iter().copied().take(MAX_TIES));
        parts.extend(others.map(|part| (first, part)));
    }
    let of_parts =
        parts.into_iter().filter_map(|(it, part)| Some((it, naming::suspect(world, part)?)));
    let at_ports = group.symptoms().filter(|it| is_among(it.kind, &cabling::AT_SWITCH_PORT));
    let at_ports =
        at_ports.filter_map(|it| Some((first, at_switch_port(world, it.reading.as_ref()?.port?))));
    let mut seen = BTreeSet::new();
    for (finding, suspect) in of_parts.chain(at_ports) {
        if seen.insert(suspect.clone()) {
            it.keys.push(naming::key(finding, Some(&suspect)));
            it.named.push(suspect);
        }
    }
    // An adapter that says it is broken is so, however many others say the same.
    let is_shown = first.lead().reading.is_some() || first.lead().kind.nature == Nature::Death;
    if it.named.len() > MAX_ALIKE && !is_pinpointed(first) && !is_shown {
        let note = format!(
            "It points at {} hosts or adapters alike, so none is named as a suspect.",
            it.named.len()
        );
        return Suspects { notes: vec![note], ..Suspects::default() };
    }
    if !ties.is_empty() {
        let is_ethernet = |part: &Component<'_>| {
            world.ports_of(*part).iter().any(|it| world.map.is_ethernet(it.node))
        };
        let remedy = match ties.iter().any(is_ethernet) {
            true => "two readings of their switches' counters",
            false => "`ibwhy scan` with the same inputs",
        };
        it.notes.push(format!("The evidence cannot tell these parts apart; {remedy} can."));
    }
    if ties.len() > MAX_TIES {
        it.notes.push(format!("The likeliest {MAX_TIES} of the others are listed."));
    }
    it
}

/// When `records` began and ended, on the clock that says most.
fn span(world: &World<'_>, records: &[&Record<'_>]) -> (Option<Stamp>, Option<Stamp>) {
    let spans = records.iter().filter_map(|record| record.tally.span);
    let times = spans.flat_map(|span| [span.first, span.last]);
    let clock = times.clone().map(|time| time.clock).min();
    let position = |time: &Stamp| world.timeline.micros(*time);
    let times = times.filter_map(|time| match (time.clock, clock?) {
        (Clock::Yearless, Clock::Local) => {
            Some(Stamp { clock: Clock::Local, micros: position(&time) })
        }
        (own, best) => (own == best).then_some(time),
    });
    (times.clone().min_by_key(position), times.max_by_key(position))
}

fn span_of(world: &World<'_>, finding: &Finding<'_, '_>) -> Option<Span> {
    let records: Vec<_> = finding.own().flat_map(|it| it.records.iter().copied()).collect();
    let (first, last) = span(world, &records);
    Some(Span { first: first?, last: last? })
}

fn hosts(world: &World<'_>, group: &Group<'_, '_>, records: &[&Record<'_>]) -> Vec<String> {
    let logged: BTreeSet<&str> = records.iter().filter_map(|record| record.host_name()).collect();
    let mut hosts: BTreeSet<String> = logged.into_iter().map(str::to_owned).collect();
    for symptom in group.symptoms().filter(|symptom| symptom.reading.is_some()) {
        if let Site::At(own) = &symptom.site {
            hosts.extend(naming::host_label(world, own.host));
        }
    }
    hosts.into_iter().collect()
}

fn host_at_fault<'a>(world: &'a World<'a>, group: &Group<'_, 'a>) -> Option<String> {
    let mut hosts = group.0.iter().map(|finding| world.host_of(finding.part()?));
    let first = hosts.next()?.filter(|first| hosts.all(|other| other == Some(*first)))?;
    if let HostId::Named(name) = first { Some(name.to_owned()) } else { None }
}

fn anchors(group: &Group<'_, '_>, records: &[&Record<'_>]) -> Vec<Anchor> {
    let leads = records.iter().filter(|it| matches!(it.in_job, InJob::First(..) | InJob::Leads));
    let unlogged = group.symptoms().filter_map(|it| it.reading.as_ref()?.job).map(Anchor::Job);
    let mut anchors: Vec<_> = leads.map(|it| Anchor::Record(it.index)).chain(unlogged).collect();
    anchors.sort_unstable();
    anchors
}

fn incident<'a>(
    world: &'a World<'a>,
    group: &Group<'_, 'a>,
    gpu_faults: &GpuFaults<'a>,
    sides: &Sides<'a>,
) -> Incident {
    let first = group.first();
    let severity = group.0.iter().map(Finding::severity).max().unwrap_or(Severity::Info);
    let ties = if is_pinpointed(first) { blame::ties(world, first) } else { Vec::new() };
    let suspects =
        if severity > Severity::Info { suspects(world, group, &ties) } else { Suspects::default() };
    let records = [group.records(|_| true), group.echoes()].concat();
    let is_witnessed = first.lead().kind.nature.stops_traffic();
    let is_event = matches!(first.lead().kind.nature, Nature::Death | Nature::Down);
    let account = evidence::of(world, group);
    let (began, ended) = span(world, &records);
    let mut summary = headline::of(world, group, &ties, &suspects.named);
    if let [only] = &suspects.named[..]
        && is_among(first.lead().kind, &cabling::AT_SWITCH_PORT)
    {
        summary += &format!(": {only}");
    }
    Incident {
        severity,
        summary,
        key: suspects.keys.first().cloned().unwrap_or_else(|| naming::key(first, None)),
        explanation: [notes::of(world, group, gpu_faults), suspects.notes].concat().join(" "),
        confidence: blame::confidence(world, first),
        count: count(&records),
        first: began,
        last: ended,
        hosts: hosts(world, group, &records),
        suspects: suspects.named,
        cable_ends: if severity > Severity::Info {
            cable::ends(world, sides, group)
        } else {
            Vec::new()
        },
        known: None,
        failures: Vec::new(),
        closed: None,
        occurrences: group
            .0
            .iter()
            .map(|it| occurrence::of(world, it, span_of(world, it)))
            .collect(),
        has_ties: !ties.is_empty(),
        is_unfit: group.symptoms().any(|it| is_among(it.kind, &host::UNFIT)),
        suspect_keys: suspects.keys,
        has_one_culprit: is_pinpointed(first),
        is_outage: naming::family(first) == "down",
        is_lead: first.lead().records.first().is_some_and(|it| it.signature.is_lead()),
        is_witnessed,
        witness: first.lead().records.first().filter(|_| is_event).map(|it| it.index),
        host_at_fault: host_at_fault(world, group).filter(|_| ties.is_empty()),
        anchors: anchors(group, &records),
        causes: blame::causes(world, first),
        evidence: account.evidence,
        consequences: account.consequences,
        exhibits: exhibits::of(world, group, &records),
    }
}

/// A job's failure is news, however well its cause is known.
fn mark_known(world: &World<'_>, incident: &mut Incident, note: &KnownNote) {
    let text = if note.holds_on(world.evidence.today) {
        incident.known = Some(note.clone());
        if incident.anchors.is_empty() {
            incident.severity = Severity::Info;
        }
        note.to_string()
    } else {
        format!("The site file's entry has expired. {note}")
    };
    incident.explain(&text);
}

/// The incidents of `findings`, the one that should lead first.
pub fn ranked<'a>(world: &'a World<'a>, findings: Vec<Finding<'_, 'a>>) -> Vec<Incident> {
    let gpu_faults = notes::gpu_faults(&findings);
    let sides = Sides::of(world);
    let known = KnownFaults::of(world);
    let findings = findings.into_iter().flat_map(|finding| known.split(finding)).collect();
    let of_group = |group: &Group<'_, 'a>| {
        let mut it = incident(world, group, &gpu_faults, &sides);
        if let Some(index) = known.index_of(group.first()).filter(|_| it.severity > Severity::Info)
        {
            mark_known(world, &mut it, &known.get(index).note);
        }
        (it, Standing::of(group))
    };
    order::ranked(group::gather(findings, |it| known.index_of(it)).iter().map(of_group).collect())
}
