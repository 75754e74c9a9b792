//! A finding's suspects, its causes, and how sure they are. *Where* is often sure when *why* is not.

use super::group::is_pinpointed;
use super::subject;
use crate::diagnose::candidates::Fault;
use crate::diagnose::candidates::against::Objection;
use crate::diagnose::catalog::cause::Scope;
use crate::diagnose::catalog::cost::{Cost, POSSIBLE, SURE, TIE};
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::catalog::weights::{self, Weight};
use crate::diagnose::finding::Finding;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::model::incident::{Confidence, Suggestion};
use crate::model::source::Source;

/// With more parts than this that fit as well, the first is a guess.
const MAX_TIES_FOR_MEDIUM: usize = 3;
/// A cause that costs this much more is not listed beside a fault that shows itself.
const MAX_LISTED: Cost = 6.0;

/// Whether one visit settles both: a host and its own link, or two causes in one part.
fn is_same_place<'a>(world: &'a World<'a>, one: Component<'a>, other: Component<'a>) -> bool {
    let are_links = matches!((one, other), (Component::Link(_), Component::Link(_)));
    let host = world.host_of(one);
    one == other || !are_links && host.is_some() && host == world.host_of(other)
}

/// The rivals that lie elsewhere than the finding's part.
fn elsewhere<'f, 'a>(
    world: &'a World<'a>,
    finding: &'f Finding<'f, 'a>,
) -> impl Iterator<Item = &'f (&'f Fault<'a>, Cost)> {
    let part = finding.part();
    finding
        .rivals
        .iter()
        .filter(move |(rival, _)| part.is_some_and(|it| !is_same_place(world, it, rival.at)))
}

fn names_part(fault: &Fault<'_>) -> bool {
    let is_placed =
        !matches!(fault.at, Component::Job(_) | Component::Unplaced(_) | Component::Manager);
    is_placed && fault.offers.iter().any(|offer| offer.names_part)
}

/// The other parts that fit as well.
pub fn ties<'a>(world: &'a World<'a>, finding: &Finding<'_, 'a>) -> Vec<Component<'a>> {
    let mut ties: Vec<Component<'a>> = Vec::new();
    for (rival, _) in
        elsewhere(world, finding).take_while(|(_, cost)| *cost < TIE.min(finding.gain))
    {
        if names_part(rival) && !ties.iter().any(|known| is_same_place(world, *known, rival.at)) {
            ties.push(rival.at);
        }
    }
    ties
}

/// The host of a suspect link, or the link of a suspect host, where that fits nearly as well.
pub fn companion<'a>(world: &'a World<'a>, finding: &Finding<'_, 'a>) -> Option<Component<'a>> {
    let part = finding.part()?;
    let is_link = |it: Component<'_>| matches!(it, Component::Link(_));
    let mut near =
        finding.rivals.iter().take_while(|(_, cost)| *cost < SURE).map(|(rival, _)| *rival);
    near.find(|it| {
        names_part(it) && is_same_place(world, part, it.at) && is_link(part) != is_link(it.at)
    })
    .map(|it| it.at)
}

/// Whether a job's failure is put down to a logged event whose time cannot be compared with it.
pub fn is_untimed(world: &World<'_>, finding: &Finding<'_, '_>) -> bool {
    let (lead, mut traffic) =
        (finding.lead(), finding.own().filter(|it| it.kind.nature == Nature::Traffic));
    let is_unknown = |symptom: &Symptom<'_>| {
        symptom.records[0].input() != lead.records[0].input()
            && world.timeline.follows(lead.period, symptom.period, (i64::MIN, i64::MAX)).is_none()
    };
    lead.kind.nature != Nature::Traffic && !lead.records.is_empty() && traffic.any(is_unknown)
}

/// The one rule for confidence. It is of the first suspect or, if there is none, of the first cause.
pub fn confidence<'a>(world: &'a World<'a>, finding: &Finding<'_, 'a>) -> Confidence {
    let Some(fault) = finding.fault else { return Confidence::Medium };
    let is_of_unknown_program =
        |it: &Symptom<'_>| it.records.iter().any(|it| it.signature.source == Source::Unknown);
    if finding.own().all(is_of_unknown_program) {
        return Confidence::Low;
    }
    // A host's own error may as well be its program's, so it places nothing.
    let is_placed = is_pinpointed(finding)
        || finding.own().any(|it| it.kind.nature < Nature::Local || it.reading.is_some());
    if finding.part().is_none() || !is_placed {
        let other_cause = finding.rivals.iter().find(|(rival, _)| rival.cause != fault.cause);
        let is_favoured = other_cause.is_none_or(|(_, cost)| *cost > POSSIBLE + TIE / 2.0);
        return if is_favoured { Confidence::Medium } else { Confidence::Low };
    }
    let margin = elsewhere(world, finding).map(|(_, cost)| *cost).fold(finding.gain, f64::min);
    let firm = finding
        .symptoms
        .iter()
        .filter(|(index, _)| fault.offer(*index).is_some_and(|it| it.is_firm));
    let (felt, shown): (Vec<_>, Vec<_>) =
        firm.partition(|(_, it)| it.kind.nature == Nature::Traffic);
    let [felt, shown] = [felt, shown].map(|all| all.iter().map(|(_, it)| it.signs).sum::<u64>());
    // Signs that may be from different days do not add up.
    let signs = if is_untimed(world, finding) { felt.max(shown) } else { felt + shown };
    // The headline then names an event that may be of another day.
    let is_guess = is_untimed(world, finding) && finding.lead().kind.nature <= Nature::Left;
    match ties(world, finding).len() {
        0 if margin >= SURE && signs >= 2 && !is_guess => Confidence::High,
        0..=MAX_TIES_FOR_MEDIUM => Confidence::Medium,
        _ => Confidence::Low,
    }
}

/// The weights on `fault` that hold for most of the symptoms of `finding` that have tags.
fn weights_on(finding: &Finding<'_, '_>, fault: &Fault<'_>) -> Vec<&'static Weight> {
    let logged = || finding.own().filter(|symptom| !symptom.records.is_empty());
    let mut weights: Vec<&Weight> = Vec::new();
    for weight in logged().flat_map(|symptom| weights::on(fault.cause, symptom.tags)) {
        if !weights.iter().any(|known| known.tag == weight.tag) {
            weights.push(weight);
        }
    }
    weights.retain(|weight| {
        2 * logged().filter(|it| it.tags.has(weight.tag)).count() >= logged().count()
    });
    weights
}

/// What shows the cause of `finding` itself, beside the symptoms that it explains.
fn witness(finding: &Finding<'_, '_>) -> Option<String> {
    let cause = finding.cause().filter(|it| !matches!(it.scope, Scope::Link | Scope::Switch))?;
    let shows_cause =
        |it: &&Symptom<'_>| it.kind.explains.first().is_some_and(|row| row.cause == cause);
    let is_explained = |it: &Symptom<'_>| !it.records.is_empty() && it.kind.nature >= Nature::Local;
    let mut witnesses =
        finding.own().filter(shows_cause).filter(|it| it.kind.nature != Nature::Traffic);
    let witness = witnesses.clone().find(|it| it.reading.is_some()).or(witnesses.next())?;
    finding.own().find(|it| it.kind.id() != witness.kind.id() && is_explained(it))?;
    match (&witness.reading, witness.records.first()) {
        (Some(reading), _) => reading.lines.first().map(|line| line.text.clone()),
        (None, record) => Some(format!(
            "{} logged that: {}",
            record?.host_name().unwrap_or("the host"),
            witness.kind.title
        )),
    }
}

fn weighing(fault: &Fault<'_>, cost: Cost, weights: &[&Weight]) -> String {
    let mut text = format!("Its cost is {:.1} above the lowest", cost.max(0.0));
    for weight in weights {
        text += &format!("; {:+.1} as {}", weight.cost, weight.reason);
    }
    for (objection, cost) in &fault.objections {
        let reason = match objection {
            Objection::QuietLinks(0) => continue,
            Objection::QuietLinks(count) => format!("{count} of its links show nothing"),
            Objection::CleanCounters => "its counters are clean".to_owned(),
            Objection::NoneCancelled => "it cancelled no request".to_owned(),
            Objection::Answers => "requests got through it".to_owned(),
        };
        text += &format!("; {cost:+.1} as {reason}");
    }
    text + "."
}

/// The finding's cause and its rivals', each once, the likeliest first.
pub fn causes<'a>(world: &'a World<'a>, finding: &Finding<'_, 'a>) -> Vec<Suggestion> {
    let Some(chosen) = finding.fault else {
        let subject = subject::of(world, finding, None);
        return Vec::from_iter(finding.cause().map(|cause| cause.suggest(&subject)));
    };
    let is_in_fabric = matches!(chosen.at, Component::Link(_) | Component::Switch(_));
    let is_shown = finding.own().any(|it| it.kind.nature < Nature::Local) || is_in_fabric;
    let mut suggestions: Vec<Suggestion> = Vec::new();
    for (fault, cost) in std::iter::once((chosen, 0.0)).chain(finding.rivals.iter().copied()) {
        let is_open =
            cost < MAX_LISTED || !is_shown && fault.offers.iter().any(|it| !it.needs_event);
        let cause = finding.refined(fault.cause);
        if !is_open || suggestions.iter().any(|known| known.id == cause.id) {
            continue;
        }
        let weights = weights_on(finding, fault);
        let hints = weights.iter().filter(|weight| weight.cost < 0.0);
        let hint = hints.min_by(|a, b| a.cost.total_cmp(&b.cost)).map(|it| it.reason.to_owned());
        let shown =
            if suggestions.is_empty() && !is_pinpointed(finding) { witness(finding) } else { None };
        suggestions.push(Suggestion {
            because: shown.or(hint),
            weighing: weighing(fault, cost, &weights),
            ..cause.suggest(&subject::of(world, finding, Some(fault.at)))
        });
    }
    suggestions
}
