//! What old snapshots and logs tell of each part.

use serde_json::{Value, json};

use super::inputs::{alarms, explain, explain_as, text, words};
use crate::command::{Files, Run};
use crate::host::host_with;
use crate::rack::{Node, Rack};

const CABLE: &str = "leaf1:7 <-> gpu07 mlx5_0:1";

fn time(day: u32) -> String {
    format!("2026-03-{day:02}T06:00:00Z")
}

fn snapshot(rack: &Rack, day: u32) -> String {
    rack.snapshot(&time(day), |_, _| Value::Null)
}

/// A snapshot in which leaf1:7 has `keys`.
fn with_port(rack: &Rack, day: u32, keys: Value) -> String {
    rack.snapshot(&time(day), |node, port| {
        if (node, port) == (Node::Leaf(1), 7) { keys.clone() } else { Value::Null }
    })
}

fn with_errors(day: u32, count: u64) -> String {
    with_port(&Rack::default(), day, json!({"counters": {"SymbolErrorCounter": count}}))
}

fn flap(host: &str, day: u32) -> String {
    let line = |time, what| {
        format!("2026-03-{day:02}T{time}Z {host} kernel: mlx5_core 0000:5e:00.0 ib0: {what}\n")
    };
    line("04:10:02", "Link down") + &line("04:10:09", "Link up")
}

fn of(inputs: &[String]) -> Run {
    explain("", &Vec::from_iter(inputs.iter().map(String::as_str)))
}

fn shown(format: &str, inputs: &[String]) -> Run {
    explain_as(format, "", &Vec::from_iter(inputs.iter().map(String::as_str)))
}

fn days(failures: &Value) -> Vec<String> {
    let days = |it: &Value| format!("{}-{}", &text(&it["first"])[8..10], &text(&it["last"])[8..10]);
    failures.as_array().unwrap().iter().map(days).collect()
}

#[test]
fn one_link_that_failed_five_times_is_one_incident_with_one_key() {
    let logs = [28, 2, 15, 7, 21].map(|day| flap("gpu07", day));
    let [all] = &of(&logs).alarms()[..] else { panic!("{:?}", of(&logs)) };
    assert_eq!(days(&all["failures"]), ["02-02", "07-07", "15-15", "21-21", "28-28"]);
    assert_eq!(all["key"], of(&logs[..1]).alarms()[0]["key"]);
    assert!(words(&shown("text", &logs)).contains("failed 5 times: 2026-03-02, 2026-03-07,"));
}

#[test]
fn the_benchmarks_history_has_a_cable_that_recovered_for_each_day_between_its_ends() {
    let files = Files::of(&[]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/history.awk");
    let mut awk = std::process::Command::new("awk");
    awk.args(["-v", "days=6", "-v", "hosts=64", "-f", script]).current_dir(&files.0);
    assert!(awk.status().unwrap().success());
    let report = files.ibwhy(&["explain", "--format", "json", "."]).json();
    let parts = report["history"]["parts"].as_array().unwrap().iter();
    let cables = parts.filter(|it| it["part"]["kind"] == "link");
    let mut failed = Vec::from_iter(cables.flat_map(|it| days(&it["failures"])));
    failed.sort();
    assert_eq!(failed, ["02-02", "03-03", "04-04", "05-05"]);
}

#[test]
fn the_parts_that_fail_most_come_first() {
    let logs =
        [("gpu03", 4), ("gpu07", 2), ("gpu07", 9), ("gpu03", 9), ("gpu07", 20), ("gpu05", 25)];
    let history = &of(&logs.map(|(host, day)| flap(host, day))).json()["history"];
    let parts = history["parts"].as_array().unwrap().iter();
    let ranks: Vec<_> =
        parts.map(|it| (text(&it["part"]["host"]), days(&it["failures"]).len())).collect();
    assert_eq!(ranks, [("gpu07".to_owned(), 3), ("gpu03".to_owned(), 2)]);
}

#[test]
fn snapshots_give_dates_and_serial_numbers_and_an_unbroken_fault_is_one_failure() {
    let (good, bad) = (Rack::default(), Rack::default().unplug((1, 7)));
    let plug = |day, serial| {
        with_port(&good, day, json!({"quality": {"module": {"serial_number": serial}}}))
    };
    let mut inputs = vec![plug(1, "MT111"), snapshot(&bad, 2), snapshot(&good, 3)];
    inputs.extend([5, 9, 13].map(|day| snapshot(&bad, day)));
    let [alarm] = &of(&inputs).alarms()[..] else { panic!("{:?}", of(&inputs)) };
    assert_eq!(days(&alarm["failures"]), ["02-02", "05-13"]);
    assert!(text(&alarm["explanation"]).contains("Serial number MT111."), "{alarm}");

    inputs.push(plug(14, "MT222"));
    let run = shown("text", &inputs);
    let wanted = format!(
        "{CABLE} failed 2 times: 2026-03-02, 2026-03-05 to 2026-03-13; healthy since 2026-03-14. It failed with serial number MT111, and now has MT222."
    );
    assert!(run.status == 0 && words(&run).contains(&wanted), "{run:?}");
    inputs.reverse();
    assert_eq!(shown("text", &inputs).stdout, run.stdout);
}

#[test]
fn timeouts_on_three_days_in_a_row_are_one_failure() {
    let job = |day: u32| -> String {
        let line = |host| {
            format!(
                "[2026-03-{day:02} 10:15:21] gpu0{host}:411:490 [0] transport/net_ib.cc:1295 NCCL WARN NET/IB : Got completion from peer gpu07<41002> with error 12, opcode 0, len 0, vendor err 129 (Recv)\n"
            )
        };
        (1..=4).map(line).collect()
    };
    let run = of(&[3, 4, 5, 20].map(job));
    let [alarm] = &run.alarms()[..] else { panic!("{run:?}") };
    assert_eq!(days(&alarm["failures"]), ["03-05", "20-20"]);
    let jobs = run.json()["jobs"].as_array().unwrap().clone();
    assert!(jobs.len() == 4 && jobs.iter().all(|job| job["incident"] == 0), "{jobs:?}");
}

#[test]
fn only_a_healthy_reading_well_after_the_last_record_closes_a_fault() {
    // The log names the adapter as the topology does.
    let rack = Rack::default();
    let status =
        |log: &str, reading: String| of(&[log.to_owned(), snapshot(&rack, 1), reading]).status;
    let flap = |host, day| flap(host, day).replace(" ib0:", ": mlx5_0:");
    let log = flap("gpu07", 9);
    let run = of(&[log.clone(), snapshot(&rack, 10)]);
    assert_eq!(
        (run.status, &run.json()["incidents"][0]["closed"]),
        (0, &json!(time(10))),
        "{run:?}"
    );
    assert_eq!(status(&log, snapshot(&rack, 8)), 1);
    assert_eq!(status(&log.replace("T04:10", "T05:50"), snapshot(&rack, 9)), 1);
    assert_eq!(status(&log, snapshot(&rack.clone().slow((1, 7)), 10)), 1);
    assert_eq!(status(&log, with_port(&rack, 10, json!({"counters": {"PortRcvErrors": 7}}))), 1);
    assert_eq!(status(&(log + &flap("gpu07", 12)), snapshot(&rack, 10)), 1);
}

#[test]
fn a_hosts_own_reading_closes_the_fault_of_its_link() {
    let status = |changes| {
        let files = host_with(changes);
        files.write("log", flap("n7", 9).replace("0000:5e:00.0", "0000:01:00.0"));
        let run = files.ibwhy(&["host", "--sysfs", "n7", "log"]);
        (run.status, run.stdout.contains("Closed: it was healthy"))
    };
    assert_eq!(status(&[]), (0, true));
    assert_eq!(status(&[("mlx5_1/ports/1/state", "1: DOWN")]), (1, false));
}

#[test]
fn an_error_rate_that_grows_is_listed_and_plotted_and_a_steady_one_is_not() {
    let series = |counts: [u64; 5]| {
        Vec::from_iter((1..).step_by(2).zip(counts).map(|(day, it)| with_errors(day, it)))
    };
    let growing = series([0, 4, 24, 124, 1124]);
    let wanted = format!(
        "{CABLE} has more and more errors a day: 2.0, 10, 50, 500, from 2026-03-03 to 2026-03-09."
    );
    assert!(words(&shown("text", &growing)).contains(&wanted), "{:?}", shown("text", &growing));
    let hostile = Vec::from_iter(growing.iter().map(|it| it.replace("leaf1", "<script>")));
    let page = shown("html", &hostile).stdout;
    assert!(
        page.contains("<polyline")
            && page.contains("&lt;script&gt;:7")
            && !page.contains("<script")
    );
    for counts in [
        [0, 500, 1010, 1530, 2060],
        [0, 0, 0, 0, 900],
        [0, 0, 1, 3, 6],
        [0, 5000, 5010, 5030, 5090],
    ] {
        assert_eq!(of(&series(counts)).json()["history"]["growing"], json!([]), "{counts:?}");
    }
}

#[test]
fn a_bit_error_rate_that_grows_is_listed_before_it_does_harm() {
    let reading = |(day, ber): (u32, f64)| {
        with_port(&Rack::default(), day, json!({"quality": {"raw_ber": ber}}))
    };
    let run = of(&[(1, 1e-12), (8, 2e-11), (15, 3e-10)].map(reading));
    assert_eq!(
        (run.status, &run.json()["history"]["growing"][0]["measure"]),
        (0, &json!("raw_ber"))
    );
}

#[test]
fn errors_on_a_port_that_the_baseline_lacks_are_not_old() {
    let before = snapshot(&Rack::default().unplug((1, 7)), 1);
    let counts = json!({"SymbolErrorCounter": 900});
    let read_twice =
        with_port(&Rack::default(), 2, json!({"counters": counts, "counters_before": counts}));
    assert_eq!(
        alarms(&of(&[before, read_twice.clone()])),
        [format!("Cable {CABLE} has link errors")]
    );
    assert_eq!(of(&[with_errors(1, 900), read_twice]).status, 0);
}

#[test]
fn a_cable_that_is_back_in_its_place_has_not_moved() {
    let (good, moved) = (Rack::default(), Rack::default().swap((1, 13), (1, 15)));
    assert_eq!(of(&[snapshot(&good, 1), snapshot(&moved, 2)]).status, 1);
    assert_eq!(of(&[snapshot(&good, 1), snapshot(&moved, 2), snapshot(&good, 3)]).status, 0);
    let corrected = [snapshot(&moved, 1), snapshot(&good, 2)];
    assert_eq!(explain(&super::cabling::plan(), &[&corrected[0], &corrected[1]]).status, 0);
}
