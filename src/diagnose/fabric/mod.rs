//! What topologies and scans show that is not one part's fault.

pub mod map;
pub mod route;
pub mod trace;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::map::Map;
use super::cause::{Cause, Subject, benign, network, part, setting};
use super::counters::{Badness, describe};
use super::words::capped;
use crate::model::counters::errors;
use crate::model::evidence::Evidence;
use crate::model::fabric::{Fabric, PortId, PortState, Scan};
use crate::model::incident::Severity::{Error, Info, Warning};
use crate::model::incident::{Confidence, Incident, Severity};
use crate::wire::counter::Sign;
use crate::wire::number::counted;

/// What the checks for a port, and for the port that it leads to, are aimed at.
pub fn subject(map: &Map<'_>, id: Option<PortId>) -> Subject {
    let far = id.and_then(|id| map.fabric.peer(id));
    Subject::default()
        .with("guid", id.map(|id| id.node))
        .with("lid", id.and_then(|id| map.fabric.lid(id)))
        .with("port", id.map(|id| id.port))
        .with("far_lid", far.and_then(|far| map.fabric.lid(far)))
        .with("far_port", far.map(|far| far.port))
        .with("peer", far.and_then(|far| map.host(far.node)).map(|(host, _)| host))
}

/// Lines of evidence, each about one port.
type Lines = Vec<(Option<PortId>, String)>;

fn finding(
    map: &Map<'_>,
    severity: Severity,
    summary: String,
    lines: Lines,
    causes: &[&Cause],
) -> Option<Incident> {
    let subject = subject(map, lines.first()?.0);
    Some(Incident {
        evidence: capped(lines.into_iter().map(|(_, line)| line)),
        causes: causes.iter().map(|cause| cause.suggest(&subject)).collect(),
        ..Incident::new(severity, Confidence::Medium, summary)
    })
}

/// Ports whose link is up and that no subnet manager has activated.
pub fn inactive_ports(map: &Map<'_>) -> Lines {
    let links = map.fabric.links().filter(|link| !map.changes.gone.contains(link));
    let state = |id: &PortId| {
        map.fabric
            .port(*id)?
            .state
            .filter(|state| matches!(state, PortState::Init | PortState::Armed))
    };
    links
        .filter_map(|link| {
            Some((
                Some(map.oriented(link)[0]),
                format!("{} is in {:?}", map.cable(link), link.ends().iter().find_map(state)?),
            ))
        })
        .collect()
}

fn managers(map: &Map<'_>, view: &Fabric, scan: &Scan) -> Option<Incident> {
    let masters: Lines = scan
        .managers
        .iter()
        .filter(|it| it.is_master == Some(true))
        .map(|it| (Some(it.port), format!("{} is master", map.end(it.port))))
        .collect();
    // A manager may be on a node that the scan did not reach.
    let is_all_seen =
        view.is_whole && scan.failed == 0 && scan.managers.iter().all(|it| it.is_master.is_some());
    match masters.len() {
        0 if is_all_seen => {
            let lines = vec![(
                None,
                format!(
                    "{} of {} offer one, and none is master",
                    counted(scan.managers.len(), "port"),
                    counted(view.nodes.len(), "node")
                ),
            )];
            finding(
                map,
                Error,
                "No subnet manager is in charge".to_owned(),
                lines,
                &[&network::NO_SM],
            )
        }
        0 | 1 => None,
        count => finding(
            map,
            Error,
            format!("{count} subnet managers are master at once"),
            masters,
            &[&setting::SM_CONFIG],
        ),
    }
}

fn duplicate_lids(map: &Map<'_>, view: &Fabric) -> Option<Incident> {
    let mut owners: BTreeMap<_, Vec<PortId>> = BTreeMap::new();
    view.ports()
        .filter_map(|(id, port)| Some((port.lid?, id)))
        .for_each(|(lid, id)| owners.entry(lid).or_default().push(id));
    let shared = owners.iter().filter(|(_, ports)| ports.len() > 1);
    let lines: Lines = shared
        .map(|(lid, ports)| {
            (
                Some(ports[0]),
                format!("{} and {} both have LID {lid}", map.end(ports[0]), map.end(ports[1])),
            )
        })
        .collect();
    finding(
        map,
        Error,
        format!("Ports share {}", counted(lines.len(), "LID")),
        lines,
        &[&part::DUPLICATE_LID],
    )
}

fn of_scan(map: &Map<'_>, view: &Fabric, scan: &Scan) -> Vec<Option<Incident>> {
    let duplicates: Lines = scan
        .duplicates
        .iter()
        .map(|(guid, path)| {
            (
                map.by_guid(*guid),
                format!("{} ({guid}) also answers on route {path}", map.node(*guid)),
            )
        })
        .collect();
    let is_silent = |(id, port): &(PortId, &crate::model::fabric::Port)| {
        port.rate.is_some() && view.is_switch(id.node) && map.fabric.peer(*id).is_none()
            || Some(*id) == view.origin && id.port > 0 && map.fabric.peer(*id).is_none()
    };
    let is_duplicate =
        |id: &PortId| scan.duplicates.iter().any(|(_, path)| path.exits().last() == Some(&id.port));
    let silent =
        view.ports().filter(is_silent).filter(|(id, _)| view.is_whole && !is_duplicate(id));
    let silent: Lines = silent
        .map(|(id, _)| {
            (Some(id), format!("the link at {} is up, and nothing behind it answers", map.end(id)))
        })
        .collect();
    let summary = match &silent[..] {
        [(Some(id), _)] => format!("The node behind {} does not answer", map.end(*id)),
        _ => format!(
            "The nodes behind {} do not answer; an earlier topology would name them",
            counted(silent.len(), "port")
        ),
    };
    let mut failures: Lines = scan.failures.iter().map(|failure| (None, failure.clone())).collect();
    let unnamed = scan.failed.saturating_sub(failures.len() as u64);
    if unnamed > 0 {
        failures.push((None, format!("and {}", counted(unnamed, "more request"))));
    }
    vec![
        scan.cut_short.as_ref().and_then(|why| {
            finding(
                map,
                Warning,
                "The scan is incomplete".to_owned(),
                vec![(None, why.clone())],
                &[],
            )
        }),
        finding(
            map,
            Error,
            summary,
            silent,
            &[&part::HUNG_ADAPTER, &part::FAULTY_CABLE, &setting::M_KEY],
        ),
        managers(map, view, scan),
        finding(
            map,
            Error,
            "Two nodes share a GUID".to_owned(),
            duplicates,
            &[&setting::DUPLICATE_GUID],
        ),
        finding(
            map,
            Info,
            format!("The scan gave up {}", counted(scan.failed, "request")),
            failures,
            &[],
        ),
    ]
}

/// Counters that blame no cable: small and old ones, congestion, and mismatches.
fn of_counters(
    map: &Map<'_>,
    evidence: &Evidence,
    is_blamed: &dyn Fn(PortId) -> bool,
) -> Vec<Option<Incident>> {
    let (mut congested, mut damaged, mut others) = (Lines::new(), Lines::new(), Lines::new());
    let placed = map
        .fabric
        .ports()
        .filter(|(id, _)| !is_blamed(*id))
        .map(|(id, port)| (Some(id), port, None));
    let unplaced = evidence
        .readings
        .iter()
        .filter(|it| map.by_lid(it.lid, None).is_none())
        .map(|it| (None, &it.port, Some(it)));
    let mut counts = Vec::new();
    for (id, port, reading) in placed.chain(unplaced) {
        let errors =
            port.counters.iter().flat_map(|now| errors(now, port.counters_before.as_ref()));
        counts.extend(errors.map(|count| (id, reading, count)));
    }
    counts.sort_by_key(|(.., count)| Reverse(Badness::of(count)));
    for (id, reading, count) in counts {
        let place = reading
            .map(|it| format!("LID {} port {}", it.lid, it.number))
            .or(id.map(|id| map.end(id).to_string()));
        let lines = match count.counter.sign {
            Sign::Damage | Sign::Flap if count.matters() => &mut damaged,
            Sign::Congestion
                if count.has_risen() && count.counter.status.is_some() && map.seconds.is_some() =>
            {
                &mut congested
            }
            _ => &mut others,
        };
        lines.push((id, describe(&count, &place.unwrap_or_default(), map.seconds)));
    }
    vec![
        finding(
            map,
            Warning,
            "Ports have link errors; a topology would name their cables".to_owned(),
            damaged,
            &[&part::FAULTY_CABLE],
        ),
        finding(
            map,
            Warning,
            "Ports are congested, and drop packets. No cable is at fault".to_owned(),
            congested,
            &[&network::CONGESTION],
        ),
        finding(
            map,
            Info,
            format!("Small or old counts in {}", counted(others.len(), "error counter")),
            others,
            &[&benign::OLD_COUNTS],
        ),
    ]
}

/// `is_blamed` tells the ports that already have an incident.
pub fn incidents(
    map: &Map<'_>,
    evidence: &Evidence,
    is_blamed: &dyn Fn(PortId) -> bool,
) -> Vec<Incident> {
    let mut findings = of_counters(map, evidence, is_blamed);
    findings.extend(
        map.latest_scans()
            .flat_map(|view| view.scan.iter().flat_map(|scan| of_scan(map, view, scan))),
    );
    let latest = map
        .latest_scans()
        .chain(evidence.fabrics.iter().filter(|view| view.is_whole && map.scans.is_empty()));
    findings.extend(latest.map(|view| duplicate_lids(map, view)));

    let inactive: Lines =
        inactive_ports(map).into_iter().filter(|(id, _)| !id.is_some_and(is_blamed)).collect();
    let summary = format!("No subnet manager has activated {}", counted(inactive.len(), "link"));
    findings.push(finding(
        map,
        Warning,
        summary,
        inactive,
        &[&network::NO_SM, &setting::SM_CONFIG],
    ));

    let now = |id: &PortId| {
        map.fabric.peer(*id).map(|peer| map.end(peer).to_string()).unwrap_or_default()
    };
    let moved: Lines = map
        .changes
        .moved
        .iter()
        .map(|(id, former)| {
            (
                Some(*id),
                format!(
                    "{} led to {}, and now leads to {}",
                    map.end(*id),
                    map.end(*former),
                    now(id)
                ),
            )
        })
        .collect();
    findings.push(finding(
        map,
        Warning,
        format!("The cabling differs from the baseline at {}", counted(moved.len(), "port")),
        moved,
        &[&part::RECABLED],
    ));
    findings.into_iter().flatten().collect()
}
