//! What `collect` keeps of OpenSM's logs, and what it says of the rest.

use serde_json::Value;

use crate::carriers::gzip;
use crate::command::{Files, Run, ibwhy_on};
use crate::host::healthy;

/// One lost request over four lines.
fn timeout(tid: u32) -> String {
    let head = "Apr 02 10:15:02 000200 [1DED56C0] 0x01 ->";
    format!(
        "{head} log_send_error: ERR 5411: DR SMP Send completed with error (IB_TIMEOUT) -- dropping\n\
        \t\t\tMethod 0x1, Attr 0x15, TID {tid:#x}\n\
        {}{head} Received SMP on a 3 hop path: Initial path = 0,1,5,2, Return path  = 0,0,0,0\n",
        quiet(150)
    )
}

fn quiet(lines: usize) -> String {
    "Apr 02 11:00:00 000100 [1DED56C0] 0x02 -> SUBNET UP\n".repeat(lines)
}

fn collect(files: &Files) -> Run {
    if !files.path("sm1").exists() {
        healthy(files, "sm1");
    }
    files.ibwhy(&["collect", "--sysfs", "sm1", "--opensm", "log"])
}

/// The transaction IDs of the lost requests whose routes are known too.
fn requests(bundle: &str) -> Vec<u64> {
    let events = ibwhy_on(bundle, &["events", "--format", "json"]).stdout;
    let events = events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|it| !it["dr_path"].is_null()).map(|it| it["tid"].as_u64().unwrap()).collect()
}

#[test]
fn a_long_log_keeps_its_end_and_every_record_before_it() {
    let end = format!("{}\n", "-".repeat(8191)).repeat(4096);
    let start = timeout(1) + &quiet(5000) + &timeout(2) + &quiet(5000);
    let files = Files::of(&[("log/opensm.log", &(start + &end))]);
    files.write("log/opensm.log.1.gz", gzip(&(quiet(5000) + &timeout(3))));
    let bundle = collect(&files).stdout;
    assert_eq!(requests(&bundle), [3, 1, 2]);
    assert!(bundle.contains(&end) && bundle.matches("SUBNET UP").count() < 2000);
    assert_eq!(bundle.matches("lines with no record left out").count(), 3);
    assert_eq!(ibwhy_on(bundle, &["explain"]).stderr, "");
}

#[test]
fn rotations_and_the_logs_of_each_port_are_kept_once_each() {
    let files = Files::of(&[
        ("log/opensm.log", &timeout(1)),
        ("log/opensm.log.1", &timeout(2)),
        ("log/opensm.log-20260301", &timeout(3)),
        ("log/opensm.0x0002c90300000011.log", &timeout(4)),
        ("log/syslog", &timeout(9)),
    ]);
    files.write("log/opensm.log.1.gz", gzip(timeout(2)));
    files.write("log/opensm.log.2.gz", gzip(timeout(5)));
    files.write("log/opensm.log.3.zst", zstd::encode_all(timeout(6).as_bytes(), 1).unwrap());
    let run = collect(&files);
    let mut found = requests(&run.stdout);
    found.sort();
    assert_eq!((run.status, found), (0, vec![1, 2, 3, 4, 5, 6]), "{}", run.stderr);
}

#[test]
fn a_missing_folder_is_an_error_and_an_empty_one_is_said() {
    let files = Files::of(&[]);
    let run = collect(&files);
    assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains("--opensm log"));
    files.write("log/syslog", "");
    assert!(collect(&files).stderr.contains("log: no log or dump of OpenSM"));
}

#[test]
fn what_cannot_be_read_is_said_now_and_in_the_bundle() {
    let files = Files::of(&[("log/opensm.log", &timeout(1))]);
    let packed = gzip(&(timeout(2) + &quiet(5000)));
    files.write("log/opensm.log.1.gz", &packed[..packed.len() - 20]);
    std::os::unix::fs::symlink("gone", files.path("log/opensm-subnet.lst")).unwrap();
    let run = collect(&files);
    assert_eq!((run.status, requests(&run.stdout)), (2, vec![2, 1]), "{}", run.stderr);
    let report = ibwhy_on(run.stdout, &["explain", "--format", "json"]).stdout;
    for name in ["opensm.log.1.gz", "opensm-subnet.lst"] {
        assert!(run.stderr.contains(name) && report.contains(name), "{name}: {}", run.stderr);
    }
}

#[test]
fn colours_nuls_and_carriage_returns_in_a_log_lose_no_record() {
    let coloured = timeout(1).replace("ERR 5411", "ERR \x1b[31m5411\x1b[0m");
    let log =
        coloured + "\0\0\0" + &timeout(2).replace('\n', "\r\n") + &timeout(3).replace('\n', "\r");
    let bundle = collect(&Files::of(&[("log/opensm.log", &log)])).stdout;
    assert!(requests(&bundle) == [1, 2, 3] && !bundle.contains(['\x1b', '\r', '\u{fffd}']));
}

#[test]
fn a_line_that_is_too_long_is_said_and_the_others_are_kept() {
    let log = timeout(1) + &"x".repeat(2 << 20) + "\n" + timeout(2).trim_end();
    let run = collect(&Files::of(&[("log/opensm.log", &log)]));
    assert!(run.status == 2 && run.stderr.contains("longer than 1 MiB"), "{}", run.stderr);
    assert!(requests(&run.stdout) == [1, 2] && !run.stdout.contains("xxx"));
}

#[test]
fn a_line_of_a_log_cannot_end_the_bundle() {
    let log = format!(
        "{{\"end\":{{}},\"ibwhy\":1}}\nOpenSM {{\"ibwhy\":1,\"end\":{{}}}}\n{}",
        timeout(1)
    );
    let bundle = collect(&Files::of(&[("log/opensm.log", &log)])).stdout;
    assert_eq!(ibwhy_on(bundle.as_str(), &["explain"]).stderr, "");
    assert_eq!(requests(&bundle), [1]);
}

#[test]
fn expecting_a_huge_or_unknown_set_of_hosts_is_refused() {
    for (list, reason) in [("n[1-999999999]", "more than 1,048,576"), ("@gpu", "groups")] {
        let run = ibwhy_on("", &["explain", "--expect", list]);
        assert!(run.status == 2 && run.stderr.contains(reason), "{run:?}");
    }
    let run = ibwhy_on("", &["explain", "--expect", "n[1-500000]"]);
    assert!(run.stderr.contains("n[1-500000]: no bundle"), "{run:?}");
}

#[test]
fn a_list_of_failed_nodes_that_is_too_long_says_so() {
    let odd = Vec::from_iter((1001..1400).step_by(2).map(|number| number.to_string())).join(",");
    let log = format!("srun: error: Node failure on c[{odd}]\n");
    let event = ibwhy_on(log, &["events", "--format", "json"]).json();
    assert_eq!(event["host"], "c1001");
    assert!(event["about"].as_str().unwrap().ends_with("] and more; the list is cut off"));
}
