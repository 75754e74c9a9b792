//! RoCE fabrics through the command line. `fixtures/scenarios/ethernet.txt` has the faults.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::command::{Files, ibwhy, ibwhy_on};

const STORM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/pause-storm");

fn sample(name: &str) -> String {
    std::fs::read_to_string(Path::new(STORM).join(name)).unwrap()
}

/// As `ssh switch < commands` saves it.
fn without_prompts(name: &str) -> String {
    let text = sample(name);
    text.lines().filter(|it| !it.starts_with("admin@")).flat_map(|it| [it, "\n"]).collect()
}

fn only_suspect(files: &Files) -> Value {
    let alarms = files.ibwhy(&["explain", "--format", "json", "."]).alarms();
    assert_eq!(alarms.len(), 1, "{alarms:?}");
    alarms[0]["suspects"][0]["ends"].clone()
}

fn gpu01s_cable() -> Value {
    json!([{"name": "leaf1", "interface": "Ethernet0"}, {"name": "gpu01", "interface": "ens1np0"}])
}

#[test]
fn a_path_says_whose_output_it_is() {
    for pattern in
        ["{}.txt", "0930/{}/show.txt", "pfc_{}_0930.log", "sonic_dump_{}_20260303_101500/dump/all"]
    {
        let files = Files::of(&[]);
        for switch in ["leaf1", "leaf2", "spine1"] {
            files.write(&pattern.replace("{}", switch), without_prompts(&format!("{switch}.txt")));
        }
        assert_eq!(only_suspect(&files), gpu01s_cable(), "{pattern}");
    }
}

#[test]
fn neighbours_say_whose_output_it_is_and_else_the_report_says_that_none_do() {
    let files = Files::of(&[("a.txt", &without_prompts("leaf1.txt"))]);
    let alone = files.ibwhy(&["explain", "."]).stdout;
    assert!(alone.replace('\n', " ").contains("Could not tell whose ports these are"), "{alone}");
    files.write(
        "b.txt",
        "root@gpu02:~# lldpctl -f keyvalue\nlldp.ens1np0.via=LLDP\n\
         lldp.ens1np0.chassis.name=leaf1\nlldp.ens1np0.port.ifname=Ethernet8\n",
    );
    assert_eq!(only_suspect(&files), gpu01s_cable());
}

#[test]
fn a_host_that_the_switch_cannot_name_is_joined_by_its_mac_address() {
    let leaf =
        sample("leaf1.txt").replace("gpu01         ens1np0", "              02:00:00:00:01:01");
    assert!(!leaf.contains("gpu01"));
    let host = "root@gpu01:~# ip link\n\
        4: ens1np0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000\n    link/ether 02:00:00:00:01:01\n";
    assert_eq!(only_suspect(&Files::of(&[("a", &leaf), ("b", host)])), gpu01s_cable());
}

#[test]
fn a_trace_gives_each_hops_interfaces() {
    let route =
        ibwhy(&["trace", "--format", "json", "--from", "gpu03", "--to", "gpu01", STORM]).json();
    let names: Vec<_> = route["hops"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["gpu03", "leaf2", "spine1", "leaf1", "gpu01"]);
    assert_eq!(
        route["hops"][2],
        json!({"name": "spine1", "in_interface": "Ethernet8", "out_interface": "Ethernet0"})
    );
}

#[test]
fn every_format_names_the_cable_and_shows_no_stand_in_guid() {
    for format in ["text", "json", "html"] {
        let report = ibwhy(&["explain", "-v", "--links", "--format", format, STORM]).stdout;
        assert!(report.contains("leaf1:Ethernet0") && !report.contains("0xff00"), "{report}");
        assert!(format != "html" || report.contains("<svg") && report.contains(">spine1<"));
    }
    let files = Files::of(&[("sys/class/infiniband/.keep", "")]);
    files.ibwhy(&["host", "--sysfs", "sys", "--metrics", "out.prom", STORM]);
    let metrics = std::fs::read_to_string(files.path("out.prom")).unwrap();
    let is_storm = |line: &&str| line.contains("pause-storm") && line.contains("gpu01:ens1np0");
    assert!(metrics.lines().any(|it| is_storm(&it)), "{metrics}");
}

#[test]
fn a_neighbours_name_stays_text() {
    let leaf = sample("leaf1.txt").replace("gpu01 ", "a;<b>\u{1b}");
    let check =
        ibwhy_on(&*leaf, &["explain", "--format", "json"]).alarms()[0]["causes"][0]["check"]
            .to_string();
    assert!(!check.contains("a;"), "{check}");
    for format in ["text", "html"] {
        let report = ibwhy_on(&*leaf, &["explain", "--format", format]).stdout;
        assert!(!report.contains('\u{1b}') && (format == "text" || !report.contains("a;<b>")));
    }
}

#[test]
fn interfaces_past_the_limit_are_refused() {
    let rows: String = (0..16_385).map(|it| format!("Et{it}/1  0  0\n")).collect();
    let run = ibwhy_on(format!("Port  RxPfc  TxPfc\n{rows}"), &["explain"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("interfaces in one listing"), "{run:?}");
}

#[test]
fn the_benchmarks_fabric_has_its_one_fault() {
    let files = Files::of(&[]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/roce.awk");
    let mut awk = Command::new("awk");
    assert!(
        awk.args(["-v", "hosts=64", "-f", script])
            .current_dir(&files.0)
            .status()
            .unwrap()
            .success()
    );
    let cable = json!([{"name": "leaf7", "interface": "Ethernet280"}, {"name": "spine6", "interface": "Ethernet28"}]);
    assert_eq!(only_suspect(&files), cable);
}
