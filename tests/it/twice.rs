//! The same evidence given twice counts once, and ibwhy's own reports are no evidence.

use serde_json::{Value, json};

use crate::anywhere::{ERRORS, ibstat, summaries};
use crate::command::{Files, Run, fixture, ibwhy_on};
use crate::dialects::all_cases;
use crate::tree::Tree;

fn whole_log() -> String {
    all_cases().iter().map(|case| case.log.as_str()).collect()
}

fn explain(files: &Files, inputs: &[&str]) -> Run {
    files.ibwhy(&[&["explain", "--format", "json"], inputs].concat())
}

/// What a report says, apart from how much was read.
fn verdict(run: &Run) -> Value {
    let report = run.json();
    json!([run.status, report["incidents"], report["not_understood"], report["hosts"]])
}

fn records(run: &Run) -> u64 {
    run.json()["read"]["records"].as_u64().unwrap()
}

#[test]
fn a_log_beside_its_copies_counts_once() {
    let log = whole_log();
    let files = Files::of(&[("log", &log), ("old/log.bak", &log)]);
    files.write("log.zst", zstd::encode_all(log.as_bytes(), 1).unwrap());
    let run = explain(&files, &["log.zst", "log", "old"]);
    assert_eq!(verdict(&run), verdict(&explain(&files, &["log"])));
    assert_eq!(run.json()["left_out"][0]["kind"], "repeated");
}

#[test]
fn a_log_beside_its_event_lines_counts_once() {
    let files = Files::of(&[("log", &whole_log())]);
    let lines = files.ibwhy(&["events", "--format", "json", "log"]).stdout;
    files.write("lines", lines.repeat(2));
    let wanted = records(&explain(&files, &["log"]));
    for inputs in [&["lines"][..], &["log", "lines"], &["."]] {
        assert_eq!(records(&explain(&files, inputs)), wanted, "{inputs:?}");
    }
}

#[test]
fn logs_that_overlap_count_their_common_records_once() {
    let line = |minute| {
        format!(
            "Mar  3 10:{minute}:02 n3 kernel: ib0: failed send event (status=12, wrid=1 vend_err 81)\n"
        )
    };
    let syslog = ["Mar  3 10:00:00 n3 cron[7]: ran\n".to_owned(), line(15), line(16), line(17)];
    let files = Files::of(&[("syslog", &syslog.concat()), ("kern.log", &(line(14) + &line(15)))]);
    assert_eq!(records(&explain(&files, &["."])), 4);
}

#[test]
fn like_records_of_other_hosts_and_runs_all_count() {
    let log = |job| format!("job {job}\nibv_reg_mr failed: Cannot allocate memory\n");
    assert_eq!(records(&explain(&Files::of(&[("a", &log(1)), ("b", &log(2))]), &["."])), 2);
}

#[test]
fn listings_and_snapshots_beside_their_copies_say_the_same() {
    let dated = "# Topology file: generated on Thu Apr  2 11:00:00 2026\n";
    let files = Files::of(&[]);
    crate::host::healthy(&files, "n7");
    files.write("n7/class/infiniband/mlx5_1/ports/1/counters/symbol_error", "40000");
    files.ibwhy(&["host", "--sysfs", "n7", "--save", "snapshot"]);
    for text in [
        std::fs::read_to_string(files.path("snapshot")).unwrap(),
        std::fs::read_to_string(fixture("stored/1.snapshot")).unwrap(),
        [dated, &Tree::default().ibnetdiscover(), ERRORS].concat(),
        ibstat("Initializing", 1),
        "NIC statistics:\n     rx_prio3_discards: 88000\n".to_owned(),
    ] {
        let files = Files::of(&[("a", &text), ("b", &text), ("c", &text.repeat(2))]);
        let alone = explain(&files, &["a"]);
        assert!(!alone.alarms().is_empty(), "{text}");
        assert_eq!(verdict(&explain(&files, &["a", "b", "c"])), verdict(&alone), "{text}");
    }
}

#[test]
fn counters_of_no_known_time_are_not_taken_for_a_baseline() {
    let dated = |day| {
        let heading = format!("# Topology file: generated on Thu Apr  {day} 11:00:00 2026\n");
        heading + &Tree::default().ibnetdiscover()
    };
    let slow = "0x0002c90300000160 \"leaf2\" 22 5[  ] ==( 1X 2.5 Gbps Active/ LinkUp)==> \
                0x0002c903000001f0 31 2[  ] \"spine1\" ( )\n";
    let files = Files::of(&[("a", &dated(2)), ("b", &dated(9)), ("c", ERRORS), ("d", slow)]);
    let found = summaries(&explain(&files, &["."])).join("\n");
    assert!(found.contains("has link errors") && found.contains("1xSDR"), "{found}");
}

/// Every form in which ibwhy tells of `log` for people or for other programs.
fn reports_of(files: &Files) -> Vec<String> {
    let json = explain(files, &["log"]);
    let mut reports = vec![format!("{:#}\n", json.json()), json.stdout];
    for args in
        [&["explain"][..], &["explain", "-v"], &["explain", "--format", "html"], &["events"]]
    {
        reports.push(files.ibwhy(&[args, &["log"]].concat()).stdout);
    }
    files.ibwhy(&["host", "--sysfs", "n7", "--metrics", "metrics", "log"]);
    reports.push(std::fs::read_to_string(files.path("metrics")).unwrap());
    reports.push(files.ibwhy(&["host", "-v", "--sysfs", "n7", "log"]).stdout);
    reports
}

fn files_with_log() -> Files {
    let files = Files::of(&[("log", &whole_log())]);
    crate::host::healthy(&files, "n7");
    for counter in ["local_ack_timeout_err", "req_cqe_error", "rnr_nak_retry_err"] {
        files.write(&format!("n7/class/infiniband/mlx5_1/ports/1/hw_counters/{counter}"), "40000");
    }
    files
}

#[test]
fn own_reports_add_nothing_wherever_they_stand() {
    let files = files_with_log();
    let log = std::fs::read_to_string(files.path("log")).unwrap();
    let counts = |run: Run| (records(&run), run.json()["not_understood"]["count"].take());
    let wanted = counts(explain(&files, &["log"]));
    for report in reports_of(&files) {
        let labelled: String = report.lines().map(|line| format!(" 3: {line}\r\n")).collect();
        let quoted: String = report.lines().map(|line| format!("> {line}\n")).collect();
        for text in [format!("{log}{report}"), format!("{quoted}{log}"), format!("{labelled}{log}")]
        {
            let run = ibwhy_on(text, &["explain", "--format", "json"]);
            assert_eq!(counts(run), wanted, "{report:.200}");
        }
    }
}

#[test]
fn a_report_alone_gets_no_all_clear() {
    for report in reports_of(&files_with_log()) {
        let run = ibwhy_on(report.as_str(), &["explain"]);
        assert!(run.stdout.starts_with("Cannot tell"), "{run:?} {report:.200}");
    }
}

#[test]
fn a_log_that_follows_a_cut_off_report_is_read() {
    let record = "ib0: failed send event (status=12, wrid=74 vend_err 81)\n";
    for format in ["text", "html"] {
        let report = ibwhy_on(record, &["explain", "--format", format]).stdout;
        for prefix in ["", "[    5.100000] ", "Mar  3 10:15:02 n3 kernel: ", " 3: "] {
            for lines in [2, 3, 6] {
                let start: String = report.split_inclusive('\n').take(lines).collect();
                let run = ibwhy_on(start + prefix + record, &["explain", "--format", "json"]);
                assert_eq!(records(&run), 1, "{format} {prefix} {lines}");
            }
        }
    }
}

#[test]
fn a_report_on_one_very_long_line_is_no_problem() {
    let report = format!("{{\"schema\":1,\"incidents\":[{}]}}\n", "{},".repeat(1 << 20));
    let run = ibwhy_on(report + &whole_log(), &["explain"]);
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
}

#[test]
fn a_full_counter_does_not_make_two_listings_one() {
    for value in [u64::from(u16::MAX), u64::MAX] {
        let text = format!("NIC statistics:\n     rx_prio3_discards: {value}\n");
        let run = explain(&Files::of(&[("a", &text), ("b", &text)]), &["a", "b"]);
        assert_eq!(run.json()["hosts"].as_array().unwrap().len(), 2, "{value}");
    }
}
