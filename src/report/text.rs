//! The report for people: the answer first, on one screen.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::layout::{BOLD, headline, located, moment, paragraph};
use super::terminal::printable;
use super::unknown::NotUnderstood;
use super::{Report, job};
use crate::diagnose::words::after;
use crate::model::event::Signature;
use crate::model::incident::{Incident, Observation, Severity, Suggestion};
use crate::model::job::Action;
use crate::model::omission::OmissionKind;
use crate::model::time::{Clock, SECOND};
use crate::model::topic::Topic;
use crate::wire::number::counted;

/// How much of an incident is shown.
#[derive(Clone, Copy)]
struct Depth {
    lines: usize,
    causes: usize,
    shows_costs: bool,
}

const ALL: Depth = Depth { lines: usize::MAX, causes: usize::MAX, shows_costs: true };
const FIRST: Depth = Depth { lines: 4, causes: 3, shows_costs: false };
const LATER: Depth = Depth { lines: 1, causes: 1, shows_costs: false };
/// Further incidents above `info` get one line each, and then only a count.
const SHOWN: usize = 3;
const LISTED: usize = 10;

/// When an incident was, as `Mar 3 10:15:02 to 10:17:40`.
pub fn when(incident: &Incident) -> Option<String> {
    let (first, last) = incident.first.zip(incident.last)?;
    let is_one_day = first.shown().date() == last.shown().date();
    let end = (first.micros / SECOND != last.micros / SECOND).then(|| moment(last, !is_one_day));
    let scale = match first.clock {
        Clock::Utc => " UTC",
        Clock::Uptime => " after boot",
        Clock::Local | Clock::Yearless => "",
    };
    Some(format!("{}{}{scale}", moment(first, true), after(" to ", end)))
}

fn observations(
    out: &mut dyn Write,
    title: &str,
    lines: &[Observation],
    depth: Depth,
) -> io::Result<()> {
    if !lines.is_empty() {
        writeln!(out, "  {BOLD}{title}{BOLD:#}")?;
    }
    for line in lines.iter().take(depth.lines) {
        paragraph(out, "    - ", &located(line))?;
    }
    match lines.len().saturating_sub(depth.lines) {
        0 => Ok(()),
        more => writeln!(out, "    - and {more} more (-v)"),
    }
}

fn next_steps(out: &mut dyn Write, causes: &[Suggestion], depth: Depth) -> io::Result<()> {
    writeln!(out, "  {BOLD}Next{BOLD:#}")?;
    for (index, cause) in causes.iter().take(depth.causes).enumerate() {
        let because = cause.because.as_ref().map(|why| format!(" ({why})"));
        paragraph(
            out,
            &format!("    {}. ", index + 1),
            &format!("{}{}.", cause.summary, because.unwrap_or_default()),
        )?;
        // A command stays on one line, so that it can be pasted.
        writeln!(out, "         {BOLD}{}{BOLD:#}", printable(&cause.check))?;
        paragraph(out, "       ", &cause.advice)?;
        if depth.shows_costs && !cause.weighing.is_empty() {
            paragraph(out, "       ", &cause.weighing)?;
        }
    }
    let others: Vec<&str> = causes.iter().skip(depth.causes).map(|cause| cause.id).collect();
    if others.is_empty() {
        Ok(())
    } else {
        paragraph(out, "    ", &format!("Less likely (-v): {}", others.join(", ")))
    }
}

fn incident(out: &mut dyn Write, incident: &Incident, depth: Depth) -> io::Result<()> {
    headline(out, incident.severity, &incident.summary)?;
    let records = (incident.count > 0).then(|| counted(incident.count, "record"));
    let facts = [when(incident), records, Some(format!("confidence: {}", incident.confidence))];
    paragraph(out, "        ", &facts.into_iter().flatten().collect::<Vec<_>>().join(", "))?;
    if !incident.explanation.is_empty() {
        paragraph(out, "        ", &incident.explanation)?;
    }
    let suspects: Vec<String> = incident.suspects.iter().map(ToString::to_string).collect();
    if !suspects.iter().all(|suspect| incident.summary.contains(suspect)) {
        let more = suspects
            .len()
            .checked_sub(depth.lines.saturating_mul(2))
            .filter(|more| *more > 0)
            .map(|more| format!("and {more} more (-v)"));
        let shown: Vec<String> =
            suspects.into_iter().take(depth.lines.saturating_mul(2)).chain(more).collect();
        paragraph(out, &format!("  {BOLD}Suspect{BOLD:#} "), &shown.join("; "))?;
    }
    let ends: Vec<Observation> =
        incident.cable_ends.iter().map(|it| it.to_string().into()).collect();
    observations(out, "Cable", &ends, Depth { lines: depth.lines.max(2), ..depth })?;
    observations(out, "Evidence", &incident.evidence, depth)?;
    observations(out, "Followed from it", &incident.consequences, depth)?;
    if !incident.causes.is_empty() {
        next_steps(out, &incident.causes, depth)?;
    }
    writeln!(out)
}

fn briefly(out: &mut dyn Write, incidents: &[&Incident]) -> io::Result<()> {
    let (alarms, routine) =
        incidents.split_at(incidents.partition_point(|it| it.severity > Severity::Info));
    for (index, alarm) in alarms.iter().take(LISTED).enumerate() {
        match index {
            0 => incident(out, alarm, FIRST)?,
            1..SHOWN => incident(out, alarm, LATER)?,
            _ => headline(out, alarm.severity, &alarm.summary)?,
        }
    }
    if alarms.len() > LISTED {
        writeln!(
            out,
            "        and {}; -v shows all",
            counted(alarms.len() - LISTED, "more incident")
        )?;
    }
    let (settled, routine): (Vec<&Incident>, Vec<_>) =
        routine.iter().partition(|it| it.known.is_some() || it.closed.is_some());
    for it in settled.iter().take(LISTED) {
        headline(out, Severity::Info, &it.summary)?;
        paragraph(out, "        ", &it.explanation)?;
    }
    if settled.len() > LISTED {
        writeln!(out, "        and {} more like these; -v shows all", settled.len() - LISTED)?;
    }
    for note in routine.iter().take(SHOWN) {
        let records = (note.count > 1).then(|| counted(note.count, "record"));
        headline(out, Severity::Info, &format!("{}{}", note.summary, after(", ", records)))?;
    }
    if routine.len() > SHOWN {
        writeln!(out, "        and {}; -v shows all", counted(routine.len() - SHOWN, "more note"))?;
    }
    Ok(())
}

/// With nothing sure to show, a warning that may have done harm is what the reader came for.
fn best_lead(report: &Report<'_>, incidents: &[&Incident]) -> Option<usize> {
    let is_open = report.left_out.iter().any(|it| it.kind == OmissionKind::Unsettled);
    incidents
        .iter()
        .position(|it| it.is_lead)
        .filter(|_| is_open && report.quiet_verdict().is_some())
}

/// Writes the verdicts, and returns the incidents that say more than those.
fn jobs<'r>(out: &mut dyn Write, report: &'r Report<'_>) -> io::Result<Vec<&'r Incident>> {
    let jobs = job::ended_badly(&report.jobs);
    let (whole, listed) =
        jobs.split_at(if report.is_verbose { jobs.len() } else { jobs.len().min(1) });
    for it in whole {
        job::write_verdict(out, it)?;
        let covered = it.incident.filter(|_| it.covers_incident && !report.is_verbose);
        if let Some(index) = covered.filter(|_| it.action == Action::Drain) {
            next_steps(out, &report.incidents[index].causes, LATER)?;
        }
        writeln!(out)?;
    }
    job::write_list(out, listed, &report.jobs)?;
    let covered: BTreeSet<usize> =
        jobs.iter().filter(|it| it.covers_incident).filter_map(|it| it.incident).collect();
    let incidents = report.incidents.iter().enumerate();
    Ok(incidents.filter(|(index, _)| !covered.contains(index)).map(|(_, it)| it).collect())
}

fn is_of_rdma(signature: &Signature) -> bool {
    let is_warning = signature.is_lead() || signature.topic == Topic::Notice;
    !(signature.topic.is_of_process() || is_warning && !signature.is_of_rdma_stack())
}

/// Says what was read, so that silence is not taken for health.
pub fn what_was_read(report: &Report<'_>) -> String {
    let evidence = report.evidence;
    let (lines, files) = (counted(evidence.lines, "line"), counted(evidence.files, "file"));
    let fabric = super::fabric::size(&report.world.map);
    let hosts = &report.world.hosts;
    let adapters: usize = hosts.values().map(|view| view.now.devices.len()).sum();
    let healthy = report.jobs.len() - job::ended_badly(&report.jobs).len();
    let sentences = [
        report.quiet_verdict().map(|verdict| format!("{verdict}.")),
        (evidence.files > 0 || fabric.is_none() && hosts.is_empty()).then(|| {
            let of_others = evidence.log.unordered().filter(|(key, _)| !is_of_rdma(&key.signature));
            let others: u64 = of_others.map(|(_, tally)| tally.count).sum();
            let records = counted(evidence.log.records() - others, "RDMA record");
            let others = (others > 0).then(|| counted(others, "other record"));
            format!("Read {lines} in {files}, with {records}{}.", after(" and ", others))
        }),
        (healthy > 0)
            .then(|| format!("The output of {} shows no failure.", counted(healthy, "job"))),
        (!hosts.is_empty()).then(|| {
            format!("Checked {} on {}.", counted(adapters, "adapter"), counted(hosts.len(), "host"))
        }),
        fabric.map(|size| format!("The fabric has {size}.")),
    ];
    let left_out = report.left_out.iter().map(|omission| omission.text.clone());
    sentences.into_iter().flatten().chain(left_out).collect::<Vec<_>>().join(" ")
}

fn footer(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let (evidence, verbose) = (report.evidence, report.is_verbose);
    let unknown = NotUnderstood::of(&evidence.log);
    paragraph(out, "", &what_was_read(report))?;
    // The other problems go to standard error.
    let skipped: Vec<_> = evidence.problems.iter().filter(|problem| problem.skipped).collect();
    let shown = if verbose { skipped.len() } else { SHOWN };
    for problem in skipped.iter().take(shown) {
        writeln!(out, "  {}", printable(&problem.to_string()))?;
    }
    if skipped.len() > shown {
        writeln!(out, "  and {} more (-v)", skipped.len() - shown)?;
    }
    for input in report.listed_inputs() {
        writeln!(out, "  {}: not recognised", printable(input))?;
    }
    if unknown.count > 0 {
        let lister = if verbose { "`ibwhy events --unknown` lists all:" } else { "-v lists them." };
        writeln!(
            out,
            "Not understood: {} that may tell of RDMA errors; {lister}",
            counted(unknown.count, "line")
        )?;
    }
    for Observation { text, file, line } in unknown.samples.iter().filter(|_| verbose) {
        let place = after("", file.as_ref()) + &after(":", *line);
        writeln!(out, "  {}", printable(&format!("{place}: {text}")))?;
    }
    Ok(())
}

/// Writes the report of `explain`, `host` and `scan`.
pub fn write_report(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    if report.lists_links {
        super::fabric::write_links(out, &report.world.map)?;
    }
    let mut uncovered = jobs(out, report)?;
    if report.is_verbose {
        report.incidents.iter().try_for_each(|it| incident(out, it, ALL))?;
    } else {
        if let Some(index) = best_lead(report, &uncovered) {
            incident(out, uncovered.remove(index), LATER)?;
        }
        briefly(out, &uncovered)?;
    }
    super::history::write(out, report)?;
    // With many hosts, the table of each would bury the answer.
    let views = &report.world.hosts;
    for view in views.values().filter(|_| views.len() == 1 || report.is_verbose) {
        writeln!(out, "{BOLD}{}{BOLD:#}", printable(&view.now.name))?;
        super::host::write(out, &view.now, report.is_verbose && views.len() == 1)?;
        writeln!(out)?;
    }
    footer(out, report)
}
