//! Many records as a few lines of evidence.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::naming::{host_label, logged_end};
use crate::diagnose::describe;
use crate::diagnose::record::{Record, count};
use crate::diagnose::words::{MAX_LINES, after, capitalised, few};
use crate::diagnose::world::World;
use crate::model::incident::{End, Observation};
use crate::model::logged_link::LoggedEnd;
use crate::model::topic::Topic;
use crate::wire::number::{counted, grouped};

/// Evidence that points at the first of the records behind `record`.
pub fn at(record: &Record<'_>, text: String) -> Observation {
    let sample = &record.tally.sample;
    Observation { text, file: Some(sample.input.to_string()), line: Some(sample.instance.line) }
}

fn line(world: &World<'_>, what: &str, records: &[&Record<'_>]) -> Observation {
    let first = records[0];
    let device =
        |it: &&Record<'_>| Some(format!("{}{}", it.device?, after(":", it.signature.port)));
    let devices: BTreeSet<String> = records.iter().filter_map(device).collect();
    let peers: BTreeSet<_> = records.iter().filter_map(|record| record.peer).collect();
    let peers: Vec<String> = peers.into_iter().filter_map(|peer| host_label(world, peer)).collect();
    let hosts = few(records.iter().filter_map(|it| it.host_name()), "host");
    let places: Vec<String> =
        hosts.into_iter().chain(few(devices.iter().map(String::as_str), "device")).collect();
    let place = after(" on ", Some(places.join(" ")).filter(|place| !place.is_empty()));
    let peers = after("; to ", few(peers.iter().map(String::as_str), "peer"));
    let ending = match count(records) {
        1 => describe::particulars(&first.tally.sample.instance),
        count => format!(" ({} times)", grouped(count)),
    };
    let source = first.signature.source.title();
    let has_article = source.starts_with("the ") || source.starts_with("an ");
    let source = if has_article { capitalised(source) } else { source.to_owned() };
    at(first, format!("{source}{place}: {what}{peers}{ending}"))
}

/// What a management record's GUID, LID or route is, by name.
fn target(world: &World<'_>, record: &Record<'_>) -> Option<String> {
    let map = &world.map;
    let it = record.signature.management()?;
    let sender = it.sender_lid.and_then(|lid| map.by_lid(lid, record.origin(world)));
    let sender = sender.map(|port| format!("from {}", map.node(port.node)));
    if let Some(port) = record.node(world) {
        let end = End { port: record.signature.port, ..map.node(port.node) };
        return Some(format!("{end}{}", after(", ", sender)));
    }
    if let Some(link) = &it.link {
        let is_own =
            |end: &&LoggedEnd| (Some(end.guid), Some(end.port)) == (it.guid, record.signature.port);
        return link.ends.iter().find(is_own).map(|end| logged_end(world, end).to_string());
    }
    if sender.is_some() {
        return sender;
    }
    let (hops, path) = (record.hops(world)?, record.signature.management()?.dr_path.as_ref()?);
    let (exit, entry) = hops.last()?;
    Some(match path.exits().get(hops.len()) {
        None => format!("{}, from {}", map.end(*entry), map.end(*exit)),
        Some(port) => format!("behind {}", map.end(entry.sibling(*port))),
    })
}

/// What a record says, with the name of what its GUID, LID or route stands for.
pub fn what(world: &World<'_>, record: &Record<'_>) -> String {
    // Its own words are all that is known of it.
    if record.signature.topic == Topic::Unclassified {
        return record.tally.sample.instance.text.clone();
    }
    describe::what(record.signature)
        + &target(world, record).map(|it| format!(" ({it})")).unwrap_or_default()
}

/// One line for each kind of record, in the order in which they first appear. Of too many kinds,
/// the most severe and most frequent stay.
pub fn of(world: &World<'_>, records: &[&Record<'_>]) -> Vec<Observation> {
    let mut kinds: Vec<(String, Vec<&Record<'_>>)> = Vec::new();
    let mut indices = FxHashMap::default();
    for record in records {
        let what = what(world, record);
        let index = *indices.entry((record.signature.source, what.clone())).or_insert(kinds.len());
        if index == kinds.len() {
            kinds.push((what, Vec::new()));
        }
        kinds[index].1.push(record);
    }
    if kinds.len() > MAX_LINES {
        kinds.sort_by_cached_key(|(_, records)| {
            Reverse((records.iter().map(|record| record.severity).max(), count(records)))
        });
    }
    let rest = kinds.split_off(kinds.len().min(MAX_LINES));
    let mut lines: Vec<_> =
        kinds.iter().map(|(what, records)| line(world, what, records)).collect();
    if !rest.is_empty() {
        let more =
            counted(rest.iter().map(|(_, records)| count(records)).sum::<u64>(), "more record");
        lines.push(format!("{more} of other kinds; `ibwhy events` lists all").into());
    }
    lines
}
