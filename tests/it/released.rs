//! The names that the manual of 0.1.0 shows to programs. `cli` tests its command lines, and `stored`
//! its files.

use crate::command::{Files, ibwhy};
use crate::host::healthy;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/bad-cable");

#[test]
fn its_keys_of_json_are_there() {
    let run = ibwhy(&["explain", "--format", "json", SAMPLE]);
    let report = run.json();
    assert_eq!(run.status, 1);
    assert!(report["fabric"].is_object() && report["hosts"].is_array());
    let incident = &report["incidents"][0];
    assert_eq!(
        [&incident["suspects"][0]["kind"], &incident["causes"][0]["class"]],
        ["link", "fabric"]
    );
    assert_eq!(incident["suspects"][0]["ends"][0]["guid"].as_str().unwrap().len(), 18);

    let route =
        ibwhy(&["trace", "--format", "json", "--from", "gpu01", "--to", "gpu05", SAMPLE]).json();
    for key in ["guid", "name", "in_port", "out_port"] {
        assert!(!route["hops"][1][key].is_null(), "{key}");
    }
}

#[test]
fn its_metrics_have_their_labels() {
    let files = Files::of(&[]);
    healthy(&files, "n1");
    files.ibwhy(&["host", "--sysfs", "n1", "--metrics", "out.prom", SAMPLE]);
    let metrics = std::fs::read_to_string(files.path("out.prom")).unwrap();
    for (name, labels) in [
        ("incident", "severity suspect cause confidence"),
        ("incidents", "severity"),
        ("events_total", "kind status severity"),
        ("adapter_counts_total", "device port counter"),
        ("port_active", "device port"),
        ("port_rate_bytes_per_second", "device port"),
        ("fabric_parts", "kind"),
    ] {
        let line =
            metrics.lines().find(|it| it.starts_with(&format!("ibwhy_{name}{{"))).expect(name);
        assert!(labels.split(' ').all(|label| line.contains(&format!("{label}=\""))), "{line}");
    }
}

#[test]
fn its_library_decodes_reads_and_diagnoses() {
    let mut cqe = [0; 64];
    cqe[52..].copy_from_slice(&[0, 0, 0x88, 0x13, 8, 3, 0x61, 0xb3, 0x1e, 0xa1, 0x42, 0xd3]);
    assert!(ibwhy::ErrorCqe::decode(&cqe).is_ok());
    assert!(ibwhy::WcStatus(12).name().is_some());
    let line = "ib0: failed send event (status=12, wrid=1 vend_err 81)\n";
    assert_eq!(ibwhy::diagnose(&ibwhy::read_stream("log", line.as_bytes()))[0].count, 1);
    assert_eq!(ibwhy::diagnose(&ibwhy::read_paths([SAMPLE]))[0].severity, ibwhy::Severity::Error);
}
