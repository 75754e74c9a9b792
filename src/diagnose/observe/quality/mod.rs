//! Bit error rates and modules' readings as symptoms. `docs/link-quality.md` gives the rules.

mod judge;
pub mod lanes;
mod module;
mod rates;
pub mod sides;
mod verdict;

use self::rates::Medians;
use self::sides::{Measured, Origin, Sides};
use self::verdict::Verdict;
use super::host::{Found, IDLE_TOLERANCE, Target};
use super::links::{faulty, incidental};
use crate::diagnose::catalog::causes::link::DIRTY_FIBRE;
use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::kind::{Kind, Nature};
use crate::diagnose::catalog::measured::quality::{CLOSED, LASERS_OFF, NO_LINK, UNLINKED};
use crate::diagnose::catalog::measured::{link, port};
use crate::diagnose::symptom::{Reading, Site, Symptom, Testimony};
use crate::diagnose::world::World;
use crate::diagnose::world::map::LIVE;
use crate::model::fabric::{PortId, PortState};
use crate::model::incident::{Observation, Severity};
use crate::model::quality::LinkState;
use crate::model::time::Span;

fn on_host<'a>(
    world: &'a World<'a>,
    target: Target<'a>,
    is_linked: bool,
    verdict: Verdict,
) -> Option<Symptom<'a>> {
    let Verdict { kind, mut severity, lines, .. } = verdict;
    let has_no_link = [port::IDLE, CLOSED, LASERS_OFF].iter().any(|it| it.id() == kind.id());
    // The port's own state has said so.
    if kind.id() == port::IDLE.id() && target.port?.state == Some(PortState::Down) {
        return None;
    }
    // Of many ports some are spare, but one that is handed over alone is meant to be up.
    let is_alone = world.map.fabric.nodes.is_empty()
        && world.hosts.values().flat_map(|view| view.now.ports()).nth(1).is_none();
    let kind = if has_no_link && is_alone {
        severity = Severity::Warning;
        if kind.id() == port::IDLE.id() { NO_LINK } else { kind }
    } else {
        kind
    };
    let has_link = target.view.now.ports().any(|(_, port)| {
        port.state == Some(PortState::Active)
            || port.quality.as_ref().is_some_and(|it| it.link == Some(LinkState::Up))
    });
    let may_be_spare = kind.nature == Nature::Down && has_link && !is_linked;
    let tolerance = if kind.nature == Nature::Down { IDLE_TOLERANCE } else { 2.0 * FITS };
    let found = Found {
        tolerance: (severity == Severity::Info).then_some(tolerance),
        testimony: if may_be_spare { Testimony::IfNamed } else { Testimony::Firm },
        ..Found::new(kind, severity, String::new())
    };
    // The lines name their host themselves.
    let mut symptom = target.symptom(world, found);
    symptom.reading.as_mut()?.lines = lines.into_iter().map(Into::into).collect();
    Some(symptom)
}

/// With no cable to name. Switches have many ports that are down, and lead nowhere.
fn unlinked<'a>(
    world: &World<'_>,
    id: PortId,
    verdict: &Verdict,
    reading: Reading<'a>,
) -> Option<Symptom<'a>> {
    let (kind, severity) = match verdict.kind.nature {
        _ if verdict.kind.id() == port::IDLE.id() => return None,
        _ if verdict.kind.id() == CLOSED.id() => (Kind { explains: &[], ..CLOSED }, Severity::Info),
        Nature::Down if world.map.ethernet.is_one_idle_module() => (verdict.kind, verdict.severity),
        Nature::Down => (UNLINKED, Severity::Info),
        Nature::Background => (Kind { explains: &[], ..verdict.kind }, Severity::Info),
        _ => (verdict.kind, verdict.severity),
    };
    let site = match world.cable_at(id).filter(|_| severity > Severity::Info) {
        Some(cable) => Site::Among(vec![(cable, FITS)]),
        None => Site::Unplaced,
    };
    Some(Symptom::measured(kind, site, severity, reading))
}

fn on_link<'a>(
    world: &'a World<'a>,
    id: PortId,
    has_far_reading: bool,
    verdict: &Verdict,
    reading: Reading<'a>,
) -> Symptom<'a> {
    let kind = verdict.kind;
    if kind.nature == Nature::Background {
        return incidental(world, kind, Severity::Info, Some(id), reading);
    }
    let mut symptom = faulty(world, kind, id, reading);
    // A node that is off sends no light, and answers no negotiation.
    let far_node = world.map.fabric.peer(id).and_then(|far| world.node_at(far));
    let is_down = kind.nature == Nature::Down && kind.id() != CLOSED.id();
    if let (Site::Among(parts), true) = (&mut symptom.site, is_down && !has_far_reading) {
        parts.extend(far_node.map(|node| (node, FITS)));
        symptom.kind.explains = link::GONE.explains;
    }
    if verdict.severity == Severity::Info {
        return Symptom { severity: Severity::Info, tolerance: Some(IDLE_TOLERANCE), ..symptom };
    }
    symptom
}

fn symptom<'a>(
    world: &'a World<'a>,
    measured: &Measured<'a>,
    has_far_reading: bool,
    verdict: Verdict,
) -> Option<Symptom<'a>> {
    let reading = |input: &str| {
        let file = Some(input.to_owned()).filter(|_| input != LIVE);
        let line = |text: &String| Observation { file: file.clone(), ..text.clone().into() };
        Reading { lines: verdict.lines.iter().map(line).collect(), count: 1, ..Reading::default() }
    };
    let finer_cause = verdict.finer_cause;
    let mut symptom = match measured.origin {
        Origin::Host(target) => on_host(world, target, measured.port.is_some(), verdict)?,
        // Somebody asked about this very port, so it is meant to be up.
        Origin::Lid(it) => {
            let kind = if verdict.severity == Severity::Info {
                Kind { explains: &[], ..verdict.kind }
            } else {
                verdict.kind
            };
            Symptom::measured(kind, Site::Unplaced, verdict.severity, reading(&it.input))
        }
        Origin::Fabric(id) => {
            let (input, taken) = world.map.measured_in[&id];
            let taken = taken
                .filter(|_| input != LIVE)
                .map(|it| world.timeline.period(Span::at(it), input));
            let reading = Reading { taken, port: Some(id), ..reading(input) };
            match world.link_at(id) {
                Some(_) => on_link(world, id, has_far_reading, &verdict, reading),
                None => unlinked(world, id, &verdict, reading)?,
            }
        }
    };
    let reading = symptom.reading.as_mut()?;
    (reading.finer_cause, reading.cable_end) = (finer_cause, measured.side.cable_end());
    reading.is_of_quality = true;
    // Both ends have a say in that.
    if finer_cause == Some(&DIRTY_FIBRE) {
        symptom.signs = 2;
    }
    Some(symptom)
}

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let sides = Sides::of(world);
    let medians = Medians::of(sides.all.iter().map(|it| &it.side));
    let mut symptoms = Vec::new();
    for measured in &sides.all {
        let far = measured.port.and_then(|id| sides.at(world.map.fabric.peer(id)?));
        let has_far_reading = far.is_some_and(|far| far.link != Some(LinkState::Up));
        for verdict in judge::judge(&measured.side, far, &medians) {
            symptoms.extend(symptom(world, measured, has_far_reading, verdict));
        }
    }
    symptoms
}
