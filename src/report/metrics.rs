//! Prometheus metrics, in its text format.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::Report;
use super::terminal::printable;
use crate::diagnose::catalog::severity;
use crate::diagnose::words::after;
use crate::model::event::Signature;
use crate::model::fabric::PortState;
use crate::model::incident::{Incident, Severity};
use crate::model::omission::OmissionKind;
use crate::wire::counter::Counter;

/// Logs and node descriptions are anyone's to write, so they must not grow the labels without end.
const MAX_SERIES: usize = 20_000;
const MAX_LABEL_CHARS: usize = 200;

pub type Labels = Vec<(&'static str, String)>;
pub type Series = BTreeMap<Labels, f64>;

fn escaped(text: &str) -> String {
    let mut text = printable(text);
    if let Some((end, _)) = text.char_indices().nth(MAX_LABEL_CHARS) {
        text.replace_range(end.., "…");
    }
    text.replace('\\', r"\\").replace('"', "\\\"")
}

/// Writes `series` in their order, each set of labels once, and returns how many did not fit.
fn write_capped<'a>(
    out: &mut dyn Write,
    name: &str,
    help: &str,
    series: impl IntoIterator<Item = (&'a Labels, f64)>,
) -> io::Result<usize> {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    writeln!(out, "# HELP ibwhy_{name} {help}\n# TYPE ibwhy_{name} {kind}")?;
    let mut seen = FxHashSet::default();
    for (labels, value) in series {
        let pairs: Vec<String> =
            labels.iter().map(|(label, text)| format!("{label}=\"{}\"", escaped(text))).collect();
        let line = format!("ibwhy_{name}{{{}}}", pairs.join(","));
        if seen.insert(line.clone()) && seen.len() <= MAX_SERIES {
            writeln!(out, "{line} {value}")?;
        }
    }
    Ok(seen.len().saturating_sub(MAX_SERIES))
}

/// For a family whose labels can take too few values to reach the cap.
pub fn write_family(
    out: &mut dyn Write,
    name: &str,
    help: &str,
    series: &Series,
) -> io::Result<()> {
    write_capped(out, name, help, series.iter().map(|(labels, value)| (labels, *value))).map(drop)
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

/// bnxt_re and hfi1 list these among their counters, though they fall as well as rise.
fn is_level(name: &str) -> bool {
    name.starts_with("active_") || name.starts_with("watermark_") || name.contains("CtxtsOpen")
}

/// Returns how many series did not fit.
fn write_host(out: &mut dyn Write, report: &Report<'_>) -> io::Result<usize> {
    let (mut errors, mut others, mut levels) = (Series::new(), Series::new(), Series::new());
    let (mut active, mut rates) = (Series::new(), Series::new());
    // Other hosts among the inputs are exported by their own ibwhy.
    let own = report
        .evidence
        .hosts
        .iter()
        .rfind(|(input, _)| **input == *crate::diagnose::world::map::LIVE);
    for device in own.iter().flat_map(|(_, host)| &host.devices) {
        let labels =
            |port: Option<u8>| vec![("device", device.name.clone()), ("port", after("", port))];
        for (port, values) in device
            .ports
            .iter()
            .map(|port| (Some(port.port), &port.counters))
            .chain([(None, &device.counters)])
        {
            for (name, value) in values {
                let is_error = *value > 0 && Counter::named(name).is_some_and(Counter::is_error);
                let labels = [labels(port), vec![("counter", name.to_string())]].concat();
                let family = match () {
                    () if is_error => &mut errors,
                    () if is_level(name) => &mut levels,
                    () => &mut others,
                };
                family.insert(labels, *value as f64);
            }
        }
        for port in &device.ports {
            active.extend(port.state.map(|state| {
                (labels(Some(port.port)), f64::from(u8::from(state == PortState::Active)))
            }));
            rates.extend(port.rate.map(|gigabits| (labels(Some(port.port)), gigabits * 1e9 / 8.0)));
        }
    }
    write_family(out, "port_active", "Whether a port is active.", &active)?;
    write_family(out, "port_rate_bytes_per_second", "The rate of a port's link.", &rates)?;
    let levels = levels.iter().map(|(labels, value)| (labels, *value));
    let left_out =
        write_capped(out, "adapter_level", "How many of something an adapter has in use.", levels)?;
    let counters = errors.iter().chain(&others).map(|(labels, value)| (labels, *value));
    write_capped(out, "adapter_counts_total", "The raw value of an adapter's counter.", counters)
        .map(|it| it + left_out)
}

/// Returns how many series did not fit.
fn write_suspects(out: &mut dyn Write, alarms: &[&Incident]) -> io::Result<usize> {
    let (mut culprits, mut alternatives) = (Vec::new(), Vec::new());
    for incident in alarms {
        let labels = |suspect: &str, key: &str| -> Labels {
            vec![
                ("severity", incident.severity.to_string()),
                ("key", key.to_owned()),
                ("suspect", suspect.to_owned()),
                ("cause", after("", incident.causes.first().map(|cause| cause.id))),
                ("confidence", incident.confidence.to_string()),
            ]
        };
        let first = after("", incident.suspects.first());
        culprits.push(labels(&first, &incident.key));
        for (other, key) in incident.suspects.iter().zip(&incident.suspect_keys).skip(1) {
            let other = other.to_string();
            // One fault must page once, and not for each part that it might be in.
            if incident.has_one_culprit {
                alternatives.push(vec![("suspect", first.clone()), ("alternative", other)]);
            } else {
                culprits.push(labels(&other, key));
            }
        }
    }
    let mut write = |name, help, series: &[Labels]| {
        write_capped(out, name, help, series.iter().map(|labels| (labels, 1.0)))
    };
    let help = "A part that may be at fault in place of an incident's suspect.";
    Ok(write("incident", "A suspect of an open incident, with its first cause.", &culprits)?
        + write("incident_alternative", help, &alternatives)?)
}

/// The metrics of hosts, the fabric and the incidents.
pub fn write_state(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let alarms: Vec<&Incident> =
        report.incidents.iter().filter(|incident| incident.severity > Severity::Info).collect();
    let cut = write_host(out, report)? + write_suspects(out, &alarms)?;
    let totals = [Severity::Warning, Severity::Error].map(|severity| {
        (
            vec![("severity", severity.to_string())],
            alarms.iter().filter(|it| it.severity == severity).count() as f64,
        )
    });
    write_family(out, "incidents", "How many incidents are open.", &totals.into())?;

    let mut left_out = Series::new();
    let omitted = report.left_out.iter().map(|omission| (omission.kind, omission.count));
    for (kind, count) in omitted.chain([(OmissionKind::OverLimit, cut as u64)]) {
        if count > 0 {
            *left_out.entry(vec![("kind", kind.name().to_owned())]).or_default() += count as f64;
        }
    }
    write_family(out, "left_out", "How much the incidents do not cover.", &left_out)?;

    let sizes = ["switch", "adapter", "link"]
        .into_iter()
        .zip(super::fabric::counts(&report.world.map))
        .filter(|_| report.world.map.has_links());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::evidence::Evidence;
    use crate::model::incident::Suspect;

    fn page_with(suspects: usize, has_one_culprit: bool) -> String {
        let host = |number| Suspect::Host { host: format!("n{number}"), device: None };
        let log = "ib0: failed send event (status=2, wrid=74 vend_err 67)\n";
        let incident = Incident {
            suspects: (0..suspects).rev().map(host).collect(),
            suspect_keys: vec![String::new(); suspects],
            has_one_culprit,
            ..crate::diagnose(&crate::read_stream("log", log.as_bytes())).remove(0)
        };
        let (evidence, mut page) = (Evidence::default(), Vec::new());
        let report = Report { incidents: vec![incident], ..Report::of(&evidence) };
        write_state(&mut page, &report).unwrap();
        String::from_utf8(page).unwrap()
    }

    #[test]
    fn the_cap_keeps_the_first_suspects_and_counts_the_rest() {
        let page = page_with(MAX_SERIES + 3, false);
        assert!(page.contains("suspect=\"n3\"") && !page.contains("suspect=\"n2\""));
        assert!(page.contains("ibwhy_left_out{kind=\"over_limit\"} 3\n"));
    }

    #[test]
    fn parts_that_fit_as_well_are_listed_and_page_nobody() {
        let page = page_with(2, true);
        assert_eq!(page.matches("ibwhy_incident{").count(), 1);
        assert!(page.contains("ibwhy_incident_alternative{suspect=\"n1\",alternative=\"n0\"} 1"));
    }
}
