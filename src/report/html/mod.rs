//! One self-contained page. Every value goes through maud, which escapes it.

mod cqe;
mod history;
mod job;
mod picture;
mod timeline;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Report;
use super::terminal::printable as text;
use super::text::{what_was_read, when};
use super::unknown::NotUnderstood;
use crate::diagnose::words::after;
use crate::model::incident::{Incident, Observation};
use crate::wire::number::counted;

/// Further incidents are listed without pictures, records and next steps.
const MAX_DETAILED: usize = 50;
/// Were anything to slip through the escaping, it could still not run or load.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

fn observations(title: &str, lines: &[Observation]) -> Markup {
    html! {
        @if !lines.is_empty() {
            h3 { (title) }
            ul { @for line in lines {
                li { (text(&line.text)) @if let Some(file) = &line.file { " " small { (text(file)) (after(":", line.line)) } } }
            } }
        }
    }
}

fn suspects(it: &Incident) -> Markup {
    let names: Vec<String> = it.suspects.iter().map(ToString::to_string).collect();
    let is_said = matches!(&names[..], [only] if it.summary.contains(only));
    html! {
        @if !names.is_empty() && !is_said { p { b { "Suspects: " } (text(&names.join("; "))) } }
    }
}

fn in_brief(incidents: &[Incident]) -> Markup {
    html! {
        h2 { (counted(incidents.len(), "more incident")) ", in brief" }
        p { "The text report with -v, and JSON, have all their evidence and next steps." }
        ul { @for it in incidents {
            li {
                b { (it.severity) } " " (text(&it.summary))
                @if let Some(line) = it.evidence.first() { " " small { (text(&line.text)) } }
                (suspects(it))
            }
        } }
    }
}

fn incident(report: &Report<'_>, it: &Incident) -> Markup {
    html! {
        section class=(it.severity) {
            h2 { span.badge { (it.severity) } " " (text(&it.summary)) }
            p.facts {
                @if let Some(when) = when(it) { (when) " · " }
                @if it.count > 0 { (counted(it.count, "record")) " · " }
                "confidence: " (it.confidence)
            }
            @if !it.explanation.is_empty() { p { (text(&it.explanation)) } }
            (suspects(it))
            @if !it.cable_ends.is_empty() {
                h3 { "Cable" }
                ul { @for end in &it.cable_ends { li { (text(&end.to_string())) } } }
            }
            (picture::around_suspect(&report.world.map, it))
            (timeline::of(it))
            (observations("Evidence", &it.evidence))
            (observations("Followed from it", &it.consequences))
            @if !it.causes.is_empty() {
                h3 { "Next" }
                ol { @for cause in &it.causes {
                    li { (cause.summary) (text(&after(": ", cause.because.as_ref()))) "." pre { (text(&cause.check)) } (cause.advice) }
                } }
            }
            @if !it.exhibits.samples.is_empty() {
                h3 { "Records" }
                @for (sample, completion) in &it.exhibits.samples {
                    pre { small { (text(&sample.input)) ":" (sample.instance.line) } "\n" (text(&sample.instance.text)) }
                    @if let Some(completion) = completion { (cqe::marked(completion, &sample.instance)) }
                }
            }
        }
    }
}

pub fn write_report(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let verdict = report.quiet_verdict();
    let of_job =
        report.jobs.first().filter(|job| job.first.is_failure()).map(|job| job.summary.as_str());
    let title = verdict.or(of_job).or(report.incidents.first().map(|it| it.summary.as_str()));
    let (detailed, others) = report.incidents.split_at(report.incidents.len().min(MAX_DETAILED));
    let unknown = NotUnderstood::of(&report.evidence.log).count;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (text(title.unwrap_or_default())) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                @if let Some(verdict) = verdict { h2 { (verdict) } }
                (job::verdicts(&report.jobs))
                @for it in detailed { (incident(report, it)) }
                @if !others.is_empty() { (in_brief(others)) }
                (history::of(&report.world, &report.history))
                footer {
                    p { (text(&what_was_read(report))) " Made by ibwhy " (env!("CARGO_PKG_VERSION")) "." }
                    @if unknown > 0 { p { "Not understood: " (counted(unknown, "line")) " that may tell of RDMA errors." } }
                    @for input in report.listed_inputs() { p { "Not recognised: " (text(input)) } }
                    @for problem in report.evidence.problems() { p { "Not read: " (text(&problem.to_string())) } }
                }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}
