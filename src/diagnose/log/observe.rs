//! Many records as a few lines of evidence.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Record, describe};
use crate::diagnose::identity::Identities;
use crate::diagnose::words::{MAX_LINES, after, capitalised, few};
use crate::model::exhibit::MAX_EXHIBITS;
use crate::model::incident::{Incident, Observation};
use crate::model::time::Span;
use crate::wire::number::{counted, grouped};

pub fn count(records: &[Record<'_>]) -> u64 {
    records.iter().map(|record| record.tally.count).sum()
}

/// Evidence that points at the first of the records behind `record`.
pub fn at(record: &Record<'_>, text: String) -> Observation {
    let sample = &record.tally.sample;
    Observation { text, file: Some(sample.input.to_string()), line: Some(sample.instance.line) }
}

fn line(what: &str, records: &[Record<'_>]) -> Observation {
    let first = &records[0];
    let devices: BTreeSet<String> = records
        .iter()
        .filter_map(|it| Some(format!("{}{}", it.device?, after(":", it.signature.port))))
        .collect();
    let peers: BTreeSet<String> = records
        .iter()
        .filter_map(|it| it.peer.map(str::to_owned).or_else(|| describe::peer(it.signature)))
        .collect();
    let hosts = few(records.iter().filter_map(|it| it.host), "host");
    let places: Vec<String> =
        hosts.into_iter().chain(few(devices.iter().map(String::as_str), "device")).collect();
    let place = after(" on ", Some(places.join(" ")).filter(|place| !place.is_empty()));
    let peers = after("; to ", few(peers.iter().map(String::as_str), "peer"));
    let ending = match count(records) {
        1 => describe::particulars(&first.tally.sample.instance),
        count => format!(" ({} times)", grouped(count)),
    };
    let source = first.signature.source.title();
    let source = if source.starts_with("the ") || source.starts_with("an ") {
        capitalised(source)
    } else {
        source.to_owned()
    };
    at(first, format!("{source}{place}: {what}{peers}{ending}"))
}

/// What a record says, with the name of what its GUID, LID or route stands for.
pub fn what(record: &Record<'_>, identities: &Identities<'_>) -> String {
    describe::what(record.signature)
        + &identities.place(record).map(|place| format!(" ({place})")).unwrap_or_default()
}

/// One line for each kind of record, in the order in which they first appear. Of too many kinds,
/// the most severe and most frequent stay.
pub fn lines(records: &[Record<'_>], identities: &Identities<'_>) -> Vec<Observation> {
    let mut kinds: Vec<(String, Vec<Record<'_>>)> = Vec::new();
    let mut places = FxHashMap::default();
    for record in records {
        let what = what(record, identities);
        let place = *places.entry((record.signature.source, what.clone())).or_insert(kinds.len());
        if place == kinds.len() {
            kinds.push((what, Vec::new()));
        }
        kinds[place].1.push(*record);
    }
    if kinds.len() > MAX_LINES {
        kinds.sort_by_cached_key(|(_, records)| {
            Reverse((records.iter().map(|record| record.severity).max(), count(records)))
        });
    }
    let left_out: u64 = kinds.iter().skip(MAX_LINES).map(|(_, records)| count(records)).sum();
    let rest = (left_out > 0).then(|| {
        format!("{} of other kinds; `ibwhy events` lists all", counted(left_out, "more record"))
    });
    kinds
        .iter()
        .take(MAX_LINES)
        .map(|(what, records)| line(what, records))
        .chain(rest.map(Observation::from))
        .collect()
}

/// Makes `records` belong to `incident`: its count, its time and its hosts.
pub fn claim<'a>(incident: &mut Incident, records: impl IntoIterator<Item = &'a Record<'a>>) {
    let (mut span, mut hosts, mut kinds) = (None, BTreeSet::new(), BTreeSet::new());
    for record in records {
        incident.count += record.tally.count;
        span = Span::union(span, record.tally.span);
        hosts.extend(record.host);
        let (exhibits, completion) = (&mut incident.exhibits, record.signature.completion());
        exhibits.times.extend(record.tally.span.map(|span| (span, record.tally.count)));
        if exhibits.samples.len() < MAX_EXHIBITS
            && kinds.insert((
                record.signature.source,
                record.signature.topic,
                completion.map(|it| (it.status, it.vendor_err)),
            ))
        {
            exhibits.samples.push((record.tally.sample.clone(), completion.cloned()));
        }
    }
    (incident.first, incident.last) = span.map(|span| (span.first, span.last)).unzip();
    incident.hosts = hosts.into_iter().map(str::to_owned).collect();
}
