//! What each finding of an incident adds to its part's history.

use super::naming;
use crate::diagnose::catalog::cause::Scope;
use crate::diagnose::catalog::causes::network::SLOW_LINK;
use crate::diagnose::catalog::causes::peer::HOST_REBOOTED;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::finding::Finding;
use crate::diagnose::world::World;
use crate::model::incident::{CauseClass, Severity, Suspect};
use crate::model::part_failure::Occurrence;
use crate::model::time::{Clock, Span};

/// None if no part broke: a setting or a program has no history. `span` is of its records.
pub fn of(
    world: &World<'_>,
    finding: &Finding<'_, '_>,
    span: Option<Span>,
) -> Option<(Suspect, Occurrence)> {
    let cause = finding.cause().filter(|_| finding.severity() > Severity::Info)?;
    if matches!(cause.class, CauseClass::Config | CauseClass::Application | CauseClass::Benign) {
        return None;
    }
    let is_present = finding.own().any(|it| {
        it.reading.is_some()
            && (it.kind.nature != Nature::Background || it.severity > Severity::Info)
    });
    let lasting = [Nature::Flapping, Nature::Loss, Nature::Blocked, Nature::Damage, Nature::Local];
    let occurrence = Occurrence {
        span: span.filter(|span| span.first.clock != Clock::Uptime),
        is_present,
        is_event: finding.lead().kind.nature <= Nature::Left,
        needs_counters: lasting.into_iter().any(|nature| finding.shows(nature))
            || finding.lead().kind.nature == Nature::Traffic,
        is_of_link: matches!(cause.scope, Scope::Link | Scope::Switch) || cause == &HOST_REBOOTED,
        is_of_cable: cause.scope == Scope::Link && cause != &SLOW_LINK,
    };
    Some((naming::suspect(world, finding.part()?)?, occurrence))
}
