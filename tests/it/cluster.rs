//! Bundles, event lines, following, and what is stored for good.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::command::{Files, fixture, ibwhy, ibwhy_on};
use crate::dialects::all_cases;
use crate::host::healthy;
use crate::lab::Running;

#[test]
fn event_lines_give_the_incidents_of_their_logs() {
    let log: String = all_cases().iter().map(|case| case.log.as_str()).collect::<String>()
        + include_str!("../../samples/job-died/job.out");
    let incidents =
        |input: &str| ibwhy_on(input, &["explain", "--format", "json"]).json()["incidents"].clone();
    assert_eq!(
        incidents(&ibwhy_on(log.as_str(), &["events", "--format", "json"]).stdout),
        incidents(&log)
    );
}

#[test]
fn of_a_thousand_bundles_the_missing_and_cut_off_are_named_and_the_odd_one_found() {
    let files = Files::of(&[]);
    healthy(&files, "HOST");
    let bundle = files.ibwhy(&["collect", "--sysfs", "HOST"]).stdout;
    for number in (1..=1000).filter(|number| !(500..=502).contains(number)) {
        let text = bundle
            .replace("HOST", &format!("node{number:04}"))
            .replace("28.1", if number == 77 { "27.0" } else { "28.1" });
        files.write(
            &format!("bundles/{number}"),
            &text[..if number == 9 { text.len() / 2 } else { text.len() }],
        );
    }
    let run =
        files.ibwhy(&["explain", "--format", "json", "--expect", "node[0001-1000]", "bundles"]);
    assert!(
        run.status == 2
            && run.stderr.contains("node0009 is cut off")
            && run.stderr.contains("node[0500-0502]: no bundle"),
        "{}",
        run.stderr
    );
    let summaries: Vec<Value> = run.alarms().iter().map(|alarm| alarm["summary"].clone()).collect();
    assert_eq!(summaries, ["node0077 mlx5_[0-2]: the firmware differs from that of like adapters"]);
}

#[test]
fn a_bundle_carries_opensms_log_and_dumps_and_no_key() {
    let log = "Apr 02 11:00:00 000001 [7A1B2700] 0x01 -> osm_check: ERR 2F18: got sm_key 0x00000000005ec2e7\n";
    let files = Files::of(&[
        ("log/opensm.log", log),
        ("log/opensm-lfts.dump", &crate::tree::Tree::default().dump_fts()),
    ]);
    healthy(&files, "sm1");
    let bundle = files.ibwhy(&["collect", "--sysfs", "sm1", "--opensm", "log"]).stdout;
    let run = ibwhy_on(bundle.as_str(), &["explain", "--format", "json"]);
    assert!(
        !bundle.contains("5ec2e7")
            && run.status == 1
            && run.stdout.contains("2F18")
            && run.json()["fabric"]["switches"] == 6,
        "{run:?}"
    );
}

#[test]
#[ignore = "needs clush"]
fn the_clush_recipe_gives_every_host() {
    let files = Files::of(&[]);
    ["n1", "n2", "n3"].iter().for_each(|host| healthy(&files, host));
    files.write("n2/class/infiniband/mlx5_0/ports/1/state", "2: INIT");
    let mut clush = Command::new("clush");
    clush.current_dir(&files.0).args([
        "-R",
        "exec",
        "-w",
        "n[1-3]",
        env!("CARGO_BIN_EXE_ibwhy"),
        "collect",
        "--sysfs",
        "%h",
    ]);
    let run = ibwhy_on(
        clush.stdin(Stdio::null()).output().unwrap().stdout,
        &["explain", "--format", "json", "--expect", "n[1-3]"],
    );
    assert_eq!((run.status, &run.alarms()[0]["suspects"][0]["host"]), (1, &"n2".into()), "{run:?}");
}

#[test]
fn following_loses_and_doubles_nothing_across_rotation_and_truncation() {
    let files = Files::of(&[("log", "")]);
    let mut follow = Command::new(env!("CARGO_BIN_EXE_ibwhy"));
    let mut follow = Running(
        follow
            .current_dir(&files.0)
            .args(["events", "--follow", "--format", "json", "log"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut lines = BufReader::new(follow.0.stdout.take().unwrap()).lines();
    let mut next =
        || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["qpn"].clone();
    let record = |qpn: u8| format!("rxe0: qp#{qpn} make_send_cqe: non-flush error status = 12\n");
    let append = |name: &str, text: &str| {
        std::fs::OpenOptions::new()
            .append(true)
            .open(files.path(name))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap()
    };
    append("log", &(record(1) + &record(2)[..20]));
    assert_eq!(next(), 1);
    std::fs::rename(files.path("log"), files.path("log.1")).unwrap();
    files.write("log", record(3));
    assert_eq!(next(), 3);
    append("log.1", &record(2)[20..]);
    assert_eq!(next(), 2);
    files.write("log", record(4) + &record(5));
    assert_eq!([next(), next()], [4, 5]);
}

#[test]
fn every_released_format_still_opens() {
    for (name, wanted) in [
        ("1.snapshot", "leaf4:6 <-> spine2:4 has link errors"),
        ("1.bundle", "n7 mlx5_1: the link keeps going down"),
        ("1.events", "Xid 79"),
    ] {
        let run = ibwhy(&["explain", fixture("stored").join(name).to_str().unwrap()]);
        assert!(run.status == 1 && run.stdout.contains(wanted), "{name}: {run:?}");
    }
    assert!(
        ibwhy_on("{\"ibwhy\":2,\"begin\":{}}\n", &["explain"])
            .stderr
            .contains("written by a later ibwhy")
    );
}
