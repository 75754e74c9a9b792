//! Naming the broken part. `docs/blame.md` gives the method.

mod clue;
mod job;
mod manager;
mod solve;
mod state;
mod verdict;

use std::collections::BTreeMap;

use self::clue::{Clue, FAULT, Inquiry, Part, Sign};
use self::verdict::Verdict;
use super::fabric::inactive_ports;
use super::fabric::map::Map;
use super::identity::Identities;
use super::log::Record;
use super::log::case::{Case, EPISODE_GAP};
use super::log::echo::Stage;
use crate::model::fabric::{PortId, PortState};
use crate::model::incident::{Incident, Severity};
use crate::model::omission::Omission;
use crate::model::time::{Clock, DAY, Span, Stamp};
use crate::model::topic::Topic;
use crate::wire::number::counted;

/// A job's timeouts that need more parts than this, or that these leave mostly unexplained, are
/// all over the fabric, and no part's fault.
const MAX_JOB_PARTS: usize = 3;
const LEAST_EXPLAINED: f64 = 0.7;
/// A switch's link changes this often in normal life, as a host reboots.
const ROUTINE_CHANGES: u64 = 2;
/// How many stretches of time a record is held against.
const MAX_LOOKS_BACK: usize = 1000;
/// Of a part that failed more often, the later dates are only counted.
const MAX_DATES: usize = 10;

/// The incidents that name a part, and the records that are left for the logs alone to explain.
#[derive(Default)]
pub struct Blame<'a> {
    pub incidents: Vec<Incident>,
    pub left: Vec<Case<'a>>,
    pub left_out: Vec<Omission>,
    parts: Vec<Part>,
    /// Whether requests are being lost, which keeps a subnet manager from finishing its work.
    is_lossy: bool,
}

impl Blame<'_> {
    pub fn covers(&self, map: &Map<'_>, port: PortId) -> bool {
        let Some(link) = map.fabric.link(port) else { return false };
        let is_inactive = |end: &PortId| {
            map.fabric
                .port(*end)
                .is_some_and(|it| matches!(it.state, Some(PortState::Init | PortState::Armed)))
        };
        let mut parts =
            link.ends().into_iter().map(|end| Part::Switch(end.node)).chain([Part::Link(link)]);
        parts.any(|part| self.parts.contains(&part))
            || self.is_lossy && link.ends().iter().any(is_inactive)
    }
}

/// The verdicts of `inquiry`, and the clues that it leaves unexplained.
fn decide<'a>(mut inquiry: Inquiry<'a>, map: &Map<'_>) -> (Vec<Verdict<'a>>, Vec<Clue<'a>>) {
    inquiry.doubt_nodes(map);
    let mut blamed = solve::solve(&inquiry);
    let is_timeout = |place: &usize| matches!(inquiry.clues[*place].sign, Sign::Timeout { .. });
    let is_of_job = |it: &solve::Blamed| it.clues.iter().all(is_timeout);
    let explained =
        blamed.iter().flat_map(|it| &it.clues).filter(|place| is_timeout(place)).count();
    let timeouts = (0..inquiry.clues.len()).filter(is_timeout).count();
    if blamed.iter().filter(|it| is_of_job(it)).count() > MAX_JOB_PARTS
        || (explained as f64) < LEAST_EXPLAINED * timeouts as f64
    {
        blamed.retain(|it| !is_of_job(it));
    }
    let mut clues: Vec<Option<Clue<'a>>> = inquiry.clues.into_iter().map(Some).collect();
    let verdicts = blamed.into_iter().map(|it| Verdict {
        part: it.part,
        ties: it.ties,
        margin: it.margin,
        clues: it.clues.iter().filter_map(|place| clues[*place].take()).collect(),
        followers: Vec::new(),
        notes: Vec::new(),
    });
    (verdicts.collect(), clues.into_iter().flatten().collect())
}

/// Parts `records` into stretches of time, the earliest first. A record whose time cannot be
/// compared joins the last stretch that it may lie in.
fn episodes<'a>(mut records: Vec<Record<'a>>) -> Vec<Vec<Record<'a>>> {
    let span =
        |record: &Record<'_>| record.tally.span.filter(|span| span.first.clock != Clock::Uptime);
    records.sort_by_key(|record| (span(record).is_none(), span(record)));
    let mut episodes: Vec<(Option<Span>, Vec<Record<'a>>)> = Vec::new();
    for record in records {
        let fits = |known: &Option<Span>| {
            known.zip(span(&record)).is_none_or(|(known, own)| {
                let is_full = known.first.clock == own.first.clock
                    && own.first.micros - known.first.micros > DAY;
                !is_full && known.is_followed_by(own, (-EPISODE_GAP, EPISODE_GAP)) != Some(false)
            })
        };
        match episodes.iter_mut().rev().take(MAX_LOOKS_BACK).find(|(known, _)| fits(known)) {
            Some((known, records)) => {
                *known = Span::union(*known, span(&record));
                records.push(record);
            }
            None => episodes.push((span(&record), vec![record])),
        }
    }
    episodes.into_iter().map(|(_, records)| records).collect()
}

/// Blames within one episode. `standing` are the parts that are faulty now.
fn judge<'a>(
    records: Vec<Record<'a>>,
    standing: &[Part],
    identities: &Identities<'_>,
    link_count: usize,
    left_out: &mut Vec<Omission>,
) -> (Vec<Verdict<'a>>, Vec<Record<'a>>) {
    let map = &identities.map;
    let (mut sorted, mut pairs, mut inquiry) =
        (manager::Sorted::default(), job::Pairs::default(), Inquiry::default());
    let mut left = records;
    left.retain(|record| {
        sorted.take(*record, identities).or_else(|| pairs.take(*record, identities)).is_none()
    });
    left.extend(sorted.add_to(&mut inquiry, map, link_count));
    left_out.extend(pairs.omission());
    inquiry.clues.extend(pairs.clues(map));
    standing.iter().for_each(|part| *inquiry.doubts.entry(*part).or_default() -= FAULT - 1.0);
    let (mut verdicts, unexplained) = decide(inquiry, map);
    for clue in unexplained {
        let is_routine = clue.sign == Sign::Changed
            && super::log::observe::count(&clue.records) <= ROUTINE_CHANGES;
        left.extend(clue.records.into_iter().map(|record| Record {
            severity: if is_routine { Severity::Info } else { record.severity },
            ..record
        }));
    }
    // A sweep that loses requests logs all sorts of things besides.
    if let Some(worst) =
        verdicts.iter_mut().filter(|it| it.loses_requests()).max_by_key(|it| it.clues.len())
    {
        let is_aftermath = |record: &mut Record<'_>| {
            matches!(Stage::of(record), Stage::SmAftermath | Stage::LostRequest)
                || record.signature.topic == Topic::PortAdded
        };
        worst.followers.extend(left.extract_if(.., is_aftermath));
    }
    (verdicts, left)
}

fn key(record: &Record<'_>) -> usize {
    std::ptr::from_ref(record.tally).addr()
}

/// The records of a case that the fabric may explain. A host's own word on its death outranks that.
fn open_to_blame<'a>(case: &Case<'a>) -> Vec<Record<'a>> {
    let is_dead = |record: &Record<'_>| {
        case.witnesses
            .iter()
            .any(|witness| Stage::of(witness) == Stage::Death && witness.host == record.peer)
    };
    let of_subnet = case.followers.iter().filter(|record| record.signature.management().is_some());
    case.own.iter().filter(|record| !is_dead(record)).chain(of_subnet).copied().collect()
}

pub fn blame<'a>(cases: Vec<Case<'a>>, identities: &Identities<'_>) -> Blame<'a> {
    let map = &identities.map;
    if !map.has_links() {
        return Blame { left: cases, ..Blame::default() };
    }
    let (mut verdicts, _) = decide(state::inquiry(map), map);
    let standing: Vec<Part> = verdicts.iter().map(|verdict| verdict.part).collect();
    let is_lossy = verdicts.iter().any(Verdict::loses_requests);
    if let Some(worst) =
        verdicts.iter_mut().filter(|it| it.loses_requests()).max_by_key(|it| it.clues.len())
    {
        let is_its_own = |port: PortId| {
            map.fabric.link(port).is_some_and(|link| {
                link.ends().iter().any(|end| map.changes.absent.contains(&end.node))
            })
        };
        let inactive = Some(
            inactive_ports(map).iter().filter(|(port, _)| !port.is_some_and(is_its_own)).count(),
        )
        .filter(|count| *count > 0);
        worst.notes.extend(inactive.map(|count| {
            format!(
                "The subnet manager has not activated {}, perhaps because of it.",
                counted(count, "link")
            )
        }));
    }

    let link_count = map.fabric.links().count();
    let episodes = episodes(
        cases
            .iter()
            .filter(|case| !super::log::is_of_setting(case, identities))
            .flat_map(open_to_blame)
            .collect(),
    );
    let last = episodes.len().saturating_sub(1);
    let mut left: BTreeMap<usize, Record<'a>> = BTreeMap::new();
    let mut left_out = Vec::new();
    for (place, records) in episodes.into_iter().enumerate() {
        let standing = if place == last { standing.as_slice() } else { &[] };
        let (found, rest) = judge(records, standing, identities, link_count, &mut left_out);
        left.extend(rest.into_iter().map(|record| (key(&record), record)));
        for verdict in found {
            match standing
                .iter()
                .position(|part| *part == verdict.part)
                .map(|place| &mut verdicts[place])
            {
                Some(known) => {
                    known.clues.extend(verdict.clues);
                    known.followers.extend(verdict.followers);
                    known.ties.retain(|tie| verdict.ties.contains(tie));
                }
                None => verdicts.push(verdict),
            }
        }
    }

    let left = share_out(cases, &mut verdicts, &left);
    verdicts.sort_by_cached_key(|verdict| std::cmp::Reverse(verdict.harm()));
    let mut incidents: Vec<(Part, Incident)> =
        verdicts.iter().map(|verdict| (verdict.part, verdict.incident(identities))).collect();
    note_repeats(&mut incidents);
    incidents.sort_by_key(|(_, incident)| std::cmp::Reverse((incident.confidence, incident.count)));
    let (parts, incidents) = incidents.into_iter().unzip();
    Blame { incidents, left, left_out, parts, is_lossy }
}

/// Gives what followed from each case to the verdict that took most of the case, and returns
/// what is left of the cases.
fn share_out<'a>(
    cases: Vec<Case<'a>>,
    verdicts: &mut [Verdict<'a>],
    left: &BTreeMap<usize, Record<'a>>,
) -> Vec<Case<'a>> {
    let mut owners: BTreeMap<usize, usize> = BTreeMap::new();
    for (place, verdict) in verdicts.iter().enumerate() {
        owners.extend(
            verdict
                .clues
                .iter()
                .flat_map(|clue| &clue.records)
                .chain(&verdict.followers)
                .map(|record| (key(record), place)),
        );
    }
    let mut rest = Vec::new();
    for mut case in cases {
        let mut taken: BTreeMap<usize, u64> = BTreeMap::new();
        case.own
            .iter()
            .filter_map(|record| Some((owners.get(&key(record))?, record)))
            .for_each(|(owner, record)| *taken.entry(*owner).or_default() += record.tally.count);
        for records in [&mut case.own, &mut case.followers] {
            records.retain(|record| !owners.contains_key(&key(record)));
            records
                .iter_mut()
                .for_each(|record| *record = left.get(&key(record)).copied().unwrap_or(*record));
        }
        if let Some((owner, count)) = taken.into_iter().max_by_key(|(_, count)| *count) {
            // A few timeouts that could not be placed are most likely more of the same.
            let is_remainder = case.witnesses.is_empty()
                && verdicts[owner].has_timeouts()
                && super::log::observe::count(&case.own) <= count;
            if is_remainder || case.own.is_empty() {
                verdicts[owner]
                    .followers
                    .extend([case.own, case.witnesses, case.followers].concat());
                continue;
            }
        }
        rest.push(case);
    }
    rest
}

/// Says of each incident when else its part failed.
fn note_repeats(incidents: &mut [(Part, Incident)]) {
    let mut days: BTreeMap<Part, Vec<Stamp>> = BTreeMap::new();
    let day = |incident: &Incident| incident.first.filter(|time| time.clock != Clock::Uptime);
    incidents
        .iter()
        .for_each(|(part, incident)| days.entry(*part).or_default().extend(day(incident)));
    days.values_mut().for_each(|days| days.sort());
    for (part, incident) in incidents.iter_mut().filter(|(part, _)| days[part].len() > 1) {
        let (listed, more) = days[part].split_at(days[part].len().min(MAX_DATES));
        let rest =
            if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        let dates = listed.iter().map(|time| time.shown().strftime("%b %-d").to_string());
        let (times, dates) = (days[part].len(), dates.collect::<Vec<_>>().join(", "));
        let note = format!("The same part failed {times} times: on {dates}{rest}.");
        incident.explanation = format!("{note} {}", incident.explanation).trim_end().to_owned();
    }
}
