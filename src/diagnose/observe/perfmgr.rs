//! The counters that OpenSM's performance manager saw rise, as symptoms of their links. They are
//! judged as a scan's rising counters are.

use std::collections::BTreeMap;

use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::logged::{self, rise};
use crate::diagnose::episode::{self, EPISODE_GAP};
use crate::diagnose::record::{Record, count};
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::model::counters::LEAST_FLAPS;
use crate::model::fabric::PortId;
use crate::model::incident::Severity;
use crate::model::time::{DAY, MINUTE};
use crate::wire::counter::{Counter, Sign};
use crate::wire::opensm::SmError;

/// A link that goes down or trains counts errors and discards. They are seen in the same sweep as
/// the loss of the link or the next, and sweeps are 3 minutes apart by default.
const AROUND_LINK_DOWN: i64 = 4 * MINUTE;

type Records<'a> = Vec<&'a Record<'a>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Damage,
    Congestion,
    /// The link went down once or twice, as at a reboot.
    Restart,
    /// The counter says nothing against this link.
    Other,
}

fn code(record: &Record<'_>) -> Option<SmError> {
    record.signature.management()?.sm_error
}

fn counter(record: &Record<'_>) -> Option<&'static Counter> {
    code(record)?.counter()
}

fn port(record: &Record<'_>) -> Option<PortId> {
    Some(PortId::new(record.signature.management()?.guid?, record.signature.port?))
}

/// The topology's link, unless the record shows that the port led elsewhere then.
fn link<'a>(world: &'a World<'a>, record: &Record<'a>) -> Option<Component<'a>> {
    let logged = record.signature.management()?.link.as_deref();
    let known = || {
        let near = record.node(world)?.sibling(record.signature.port?);
        let far = world.map.fabric.peer(near)?;
        let is_far = |guid, port| {
            port == far.number() && world.map.by_guid(guid).is_some_and(|it| it.node == far.node)
        };
        let fits = logged.is_none_or(|it| it.ends.iter().any(|end| is_far(end.guid, end.port)));
        world.link_at(near).filter(|_| fits)
    };
    known().or(logged.map(Component::LoggedLink))
}

/// The most that any one counter of either end rose by. Both ends count the same flap.
fn highest_rise<'a>(records: impl Iterator<Item = &'a &'a Record<'a>>) -> u64 {
    let mut sums = BTreeMap::new();
    for record in records {
        let each = record.signature.management().and_then(|it| it.rise).unwrap_or(1);
        let sum: &mut u64 = sums.entry((port(record), code(record))).or_default();
        *sum = sum.saturating_add(each.saturating_mul(record.tally.count));
    }
    sums.into_values().max().unwrap_or(0)
}

fn judge<'a>(records: Records<'a>) -> BTreeMap<Verdict, Records<'a>> {
    let is_flap = |it: &&&Record<'_>| counter(it).is_some_and(|it| it.sign == Sign::Flap);
    let is_flapping = highest_rise(records.iter().filter(is_flap)) >= LEAST_FLAPS;
    let downs = records.iter().filter(|it| code(it) == Some(SmError::LINK_DOWNED));
    let downs: Vec<_> = downs.filter(|_| !is_flapping).map(|it| it.period).collect();
    let is_of_restart = |record: &Record<'a>| {
        let window = (-AROUND_LINK_DOWN, AROUND_LINK_DOWN);
        downs.iter().any(|down| {
            let periods = down.zip(record.period);
            periods.is_none_or(|(down, own)| down.is_followed_by(own, window) != Some(false))
        })
    };
    let mut by_verdict: BTreeMap<_, Records<'a>> = BTreeMap::new();
    for record in records {
        let verdict = match counter(record).map(|it| (it.sign, it.status.is_some())) {
            Some((Sign::Flap, _)) if is_flapping => Verdict::Damage,
            Some((Sign::Flap, _)) => Verdict::Restart,
            _ if is_of_restart(record) => Verdict::Restart,
            Some((Sign::Damage, _)) => Verdict::Damage,
            Some((Sign::Congestion, true)) => Verdict::Congestion,
            _ => Verdict::Other,
        };
        by_verdict.entry(verdict).or_default().push(record);
    }
    by_verdict
}

fn symptom<'a>(link: Option<Component<'a>>, verdict: Verdict, records: Records<'a>) -> Symptom<'a> {
    let site = || Site::Among(Vec::from_iter(link.map(|link| (link, FITS))));
    // It shows no fault of the link, and belongs to one that others show.
    let incidental = |kind, severity, records| Symptom {
        severity,
        tolerance: Some(2.0 * FITS),
        signs: 0,
        ..Symptom::logged(kind, site(), records)
    };
    match verdict {
        Verdict::Damage => {
            let notable = counter(records[0]).map_or(u64::MAX, |it| it.notable);
            let is_clear = count(&records) > 1 || highest_rise(records.iter()) >= notable;
            let site = if link.is_some() { site() } else { Site::Unplaced };
            Symptom {
                signs: 1 + u64::from(is_clear),
                ..Symptom::logged(rise::DAMAGE, site, records)
            }
        }
        Verdict::Congestion => incidental(rise::CONGESTION, Severity::Warning, records),
        Verdict::Restart => incidental(rise::RESTART, Severity::Info, records),
        Verdict::Other => {
            Symptom::logged(logged::routine(records[0].signature), Site::Unplaced, records)
        }
    }
}

pub fn symptoms<'a>(world: &'a World<'a>, records: Records<'a>) -> Vec<Symptom<'a>> {
    let mut by_link: BTreeMap<_, Records<'a>> = BTreeMap::new();
    for record in records {
        let link = link(world, record);
        by_link.entry((link, port(record).filter(|_| link.is_none()))).or_default().push(record);
    }
    let mut symptoms = Vec::new();
    for ((link, _), records) in by_link {
        for episode in episode::split(records, |record| record.period, (EPISODE_GAP, DAY)) {
            let judged = judge(episode).into_iter();
            symptoms.extend(judged.map(|(verdict, records)| symptom(link, verdict, records)));
        }
    }
    symptoms
}
