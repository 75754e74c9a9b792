//! A routed RoCE fabric with real traffic and real LLDP, which `tests/kernel/fabric` builds and
//! breaks. Its output stays in `target/tmp/fabric-lab` until the next run.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::command::{Run, command};

const UPLINK: &str = "leaf1:swp51 <-> leaf2:swp52";

fn results() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("fabric-lab")
}

static LAB: LazyLock<Output> = LazyLock::new(|| {
    if results().exists() {
        std::fs::remove_dir_all(results()).unwrap();
    }
    std::fs::create_dir_all(results()).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernel/run");
    let ibwhy = env!("CARGO_BIN_EXE_ibwhy");
    Command::new(script).arg("fabric").arg(results()).arg(ibwhy).output().unwrap()
});

/// The folder of results, once the lab has run.
fn finished() -> PathBuf {
    let printed = || {
        let names = ["gpu01.console", "gpu01.out", "gpu02.console", "gpu02.out"];
        names.map(|it| std::fs::read_to_string(results().join(it)).unwrap_or_default()).join("\n")
    };
    assert!(LAB.status.success(), "the lab failed: {:?}\n{}", *LAB, printed());
    results()
}

fn read(path: &str) -> String {
    std::fs::read_to_string(finished().join(path)).unwrap()
}

fn explain(inputs: &[&str]) -> Run {
    let args = ["explain", "--format", "json", "--links"];
    Run::of(command().current_dir(finished()).args(args).args(inputs))
}

#[track_caller]
fn assert_transferred(folder: &str, size: &str) {
    let printed = read(&format!("{folder}/client.out"));
    let has_result = printed.lines().any(|it| it.split_whitespace().next() == Some(size));
    assert!(has_result, "{printed}");
}

fn link_name(link: &Value) -> String {
    let ends = link["ends"].as_array().into_iter().flatten();
    let name = |end: &Value| format!("{}:{}", end["name"], end["interface"]).replace('"', "");
    ends.map(name).collect::<Vec<_>>().join(" <-> ")
}

/// The first incident, which must be the failed transfer's.
#[track_caller]
fn failure(run: &Run) -> Value {
    let incident = run.json()["incidents"][0].clone();
    let lines = ["evidence", "consequences"].iter().filter_map(|it| incident[it].as_array());
    let mut files = lines.flatten().filter_map(|it| it["file"].as_str());
    assert!(files.any(|it| it.ends_with("client.out")), "no record of the client in {incident:#}");
    assert_eq!(incident["severity"], "error", "{incident:#}");
    incident
}

#[test]
#[ignore = "needs Debian's QEMU, kernel, lldpd and perftest; .ci/run has them"]
fn a_healthy_fabric_is_mapped_and_raises_no_alarm() {
    assert_transferred("healthy", "16384");
    let run = explain(&["healthy"]);
    assert_eq!((run.status, run.alarms()), (0, vec![]));
    let report = run.json();
    let mut links: Vec<_> =
        report["fabric"]["link_list"].as_array().unwrap().iter().map(link_name).collect();
    links.sort();
    assert_eq!(links, ["leaf1:swp1 <-> gpu01:ens1np0", UPLINK, "leaf2:swp2 <-> gpu02:ens1np0"]);
}

#[test]
#[ignore = "needs Debian's QEMU, kernel, lldpd and perftest; .ci/run has them"]
fn a_cut_cable_is_the_first_suspect() {
    // lldpd forgets the neighbour of a port that is down.
    let incident = failure(&explain(&["healthy/leaf1.txt", "healthy/leaf2.txt", "link-down"]));
    assert_eq!(link_name(&incident["suspects"][0]), UPLINK, "{incident:#}");
    assert_eq!(incident["causes"][0]["id"], "bad-cable", "{incident:#}");
}

#[test]
#[ignore = "needs Debian's QEMU, kernel, lldpd and perftest; .ci/run has them"]
fn a_small_mtu_explains_the_large_transfer_that_failed() {
    assert_transferred("small-messages", "512");
    let incident = failure(&explain(&["small-mtu"]));
    assert_eq!(link_name(&incident["suspects"][0]), UPLINK, "{incident:#}");
    assert_eq!(incident["causes"][0]["id"], "small-mtu", "{incident:#}");
    assert!(incident.to_string().contains("MTU of leaf2:swp52 is 1,500"), "{incident:#}");
}

#[test]
#[ignore = "needs Debian's QEMU, kernel, lldpd and perftest; .ci/run has them"]
fn a_link_local_gid_is_blamed_and_the_right_one_named() {
    let incident = failure(&explain(&["wrong-gid"]));
    assert_eq!(incident["causes"][0]["id"], "wrong-gid-index", "{incident:#}");
    assert!(incident.to_string().contains("index 1 is RoCE v2 with 10."), "{incident:#}");
}

#[test]
#[ignore = "needs Debian's QEMU, kernel, lldpd and perftest; .ci/run has them"]
fn collect_and_host_save_the_rdma_interface_and_no_other() {
    for (file, number) in [("healthy/gpu01.bundle", 1), ("healthy/gpu02.snapshot", 2)] {
        let saved = read(file);
        let records = serde_json::Deserializer::from_str(&saved).into_iter::<Value>();
        let host = records.flatten().find_map(|it| it.get("host").cloned()).expect(&saved);
        let interfaces = host["ethernet"]["interfaces"].as_array().expect(&saved);
        let names: Vec<_> = interfaces.iter().map(|it| &it["name"]).collect();
        assert_eq!(names, ["ens1np0", "all"]);

        let port = &interfaces[0];
        let has = |key: &str, value: &str| port[key].as_array().unwrap().contains(&json!(value));
        assert_eq!(port["neighbours"][0]["system"], format!("leaf{number}"), "{port}");
        assert_eq!(port["neighbours"][0]["description"], format!("swp{number}"), "{port}");
        assert!(has("addresses", &format!("10.{number}.0.1/24")), "{port}");
        assert!(has("routes", "10.0.0.0/8"), "{port}");

        // Of the management network: its route, and the neighbour that LLDP and ARP found there.
        // The host's own address stays, since jobs name their peers by it.
        let peer = 3 - number;
        for private in [
            "198.51.100.".to_owned(),
            format!("gpu0{peer}"),
            format!("192.0.2.{peer}"),
            format!("02:00:00:00:0{peer}:00"),
        ] {
            assert!(!saved.contains(&private), "{private} is in {saved}");
        }
    }
}
