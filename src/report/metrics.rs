//! Prometheus metrics, in its text format.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Report;
use super::terminal::printable;
use crate::diagnose::log::severity;
use crate::diagnose::words::after;
use crate::model::event::Signature;
use crate::model::fabric::PortState;
use crate::model::incident::Severity;

/// Logs and node descriptions are anyone's to write, so they must not grow the labels without end.
const MAX_INCIDENTS: usize = 50;
const MAX_SERIES: usize = 20_000;
const MAX_LABEL_CHARS: usize = 200;

pub type Labels = Vec<(&'static str, String)>;
pub type Series = BTreeMap<Labels, f64>;

pub fn write_family(
    out: &mut dyn Write,
    name: &str,
    help: &str,
    series: &Series,
) -> io::Result<()> {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    writeln!(out, "# HELP ibwhy_{name} {help}\n# TYPE ibwhy_{name} {kind}")?;
    let mut escaped: BTreeMap<String, f64> = BTreeMap::new();
    for (labels, value) in series.iter().take(MAX_SERIES) {
        let escape = |text: &str| {
            printable(text)
                .chars()
                .take(MAX_LABEL_CHARS)
                .collect::<String>()
                .replace('\\', r"\\")
                .replace('"', "\\\"")
        };
        let labels: Vec<String> =
            labels.iter().map(|(label, text)| format!("{label}=\"{}\"", escape(text))).collect();
        *escaped
            .entry(if labels.is_empty() {
                String::new()
            } else {
                format!("{{{}}}", labels.join(","))
            })
            .or_default() += value;
    }
    escaped.iter().try_for_each(|(labels, value)| writeln!(out, "ibwhy_{name}{labels} {value}"))
}

/// The labels under which a record is counted. There are only so many.
pub fn event_labels(signature: &Signature) -> Labels {
    let kind =
        serde_json::to_value(signature).ok().and_then(|it| Some(it["kind"].as_str()?.to_owned()));
    let status = signature.status().map(|status| {
        if status.name().is_some() { status.0.to_string() } else { "unknown".to_owned() }
    });
    vec![
        ("kind", kind.unwrap_or_default()),
        ("status", status.unwrap_or_default()),
        ("severity", severity::alone(signature).to_string()),
    ]
}

pub fn write_events(out: &mut dyn Write, events: &Series) -> io::Result<()> {
    write_family(out, "events_total", "Records decoded from logs.", events)
}

/// The metrics of hosts, the fabric and the incidents.
pub fn write_state(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let (mut counters, mut active, mut rates) = (Series::new(), Series::new(), Series::new());
    // Other hosts among the inputs are exported by their own ibwhy.
    let own = report
        .evidence
        .hosts
        .iter()
        .rfind(|(input, _)| **input == *crate::diagnose::fabric::map::LIVE);
    for device in own.iter().flat_map(|(_, host)| &host.devices) {
        let labels =
            |port: Option<u8>| vec![("device", device.name.clone()), ("port", after("", port))];
        for (port, values) in device
            .ports
            .iter()
            .map(|port| (Some(port.port), &port.counters))
            .chain([(None, &device.counters)])
        {
            counters.extend(values.iter().map(|(name, value)| {
                ([labels(port), vec![("counter", name.to_string())]].concat(), *value as f64)
            }));
        }
        for port in &device.ports {
            active.extend(port.state.map(|state| {
                (labels(Some(port.port)), f64::from(u8::from(state == PortState::Active)))
            }));
            rates.extend(port.rate.map(|gigabits| (labels(Some(port.port)), gigabits * 1e9 / 8.0)));
        }
    }
    write_family(out, "adapter_counts_total", "The raw value of an adapter's counter.", &counters)?;
    write_family(out, "port_active", "Whether a port is active.", &active)?;
    write_family(out, "port_rate_bytes_per_second", "The rate of a port's link.", &rates)?;

    let alarms = || report.incidents.iter().filter(|incident| incident.severity > Severity::Info);
    let incidents = alarms().take(MAX_INCIDENTS).map(|it| {
        let (suspect, cause) =
            (after("", it.suspects.first()), after("", it.causes.first().map(|cause| cause.id)));
        (
            vec![
                ("severity", it.severity.to_string()),
                ("suspect", suspect),
                ("cause", cause),
                ("confidence", it.confidence.to_string()),
            ],
            1.0,
        )
    });
    write_family(
        out,
        "incident",
        "An open incident, by its first suspect and cause.",
        &incidents.collect(),
    )?;
    let totals = [Severity::Warning, Severity::Error].map(|severity| {
        (
            vec![("severity", severity.to_string())],
            alarms().filter(|it| it.severity == severity).count() as f64,
        )
    });
    write_family(out, "incidents", "How many incidents are open.", &totals.into())?;

    let mut left_out = Series::new();
    for omission in &report.left_out {
        let labels = vec![("kind", omission.kind.name().to_owned())];
        *left_out.entry(labels).or_default() += omission.count as f64;
    }
    write_family(out, "left_out", "How much the incidents do not cover.", &left_out)?;

    let sizes = ["switch", "adapter", "link"]
        .into_iter()
        .zip(super::fabric::counts(&report.identities.map))
        .filter(|_| report.identities.map.has_links());
    write_family(
        out,
        "fabric_parts",
        "How many parts the fabric has.",
        &sizes.map(|(kind, count)| (vec![("kind", kind.to_owned())], count as f64)).collect(),
    )
}

pub fn write_report(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let mut events = Series::new();
    report.evidence.log.groups().iter().for_each(|(key, tally)| {
        *events.entry(event_labels(&key.signature)).or_default() += tally.count as f64
    });
    write_events(out, &events)?;
    write_state(out, report)
}
