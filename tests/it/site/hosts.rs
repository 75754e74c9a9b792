//! Hosts against the site file, and against the majority.

use super::inputs::{alarms, explain, explain_as, ibstat, words};
use crate::command::Files;
use crate::host::host_with;

const UP: &str = "MT4129 400";
const DOWN: &str = "MT4129 0";
const FOUR: &str =
    "[[expect]]\nhosts = 'gpu[01-04]'\nports = 4\nrate = 400\nfirmware = '28.39.1002'\n";

fn held_to(site: &str, adapters: &[&str]) -> Vec<String> {
    alarms(&explain(site, &[&ibstat("gpu02", adapters)]))
}

fn drain_reason(files: &Files, site: &str) -> String {
    files.write("s", site);
    let run = files.ibwhy(&[
        "host",
        "--sysfs",
        "n7",
        "--config",
        "s",
        "--since",
        "10m",
        "--drain-reason",
    ]);
    assert_eq!(run.status, i32::from(!run.stdout.is_empty()), "{run:?}");
    run.stdout.trim().to_owned()
}

#[test]
fn a_port_that_is_down_slow_or_missing_is_named() {
    assert_eq!(
        held_to(FOUR, &[UP, UP, DOWN, UP]),
        ["gpu02 mlx5_2: a port that should be active is down"]
    );
    assert_eq!(
        held_to(FOUR, &[UP, "MT4129 200", UP, UP]),
        ["gpu02 mlx5_1: a port runs below its expected rate"]
    );
    assert_eq!(held_to(FOUR, &[UP, "-", UP, UP]), ["gpu02: an adapter is missing"]);
    let named = format!("{FOUR}devices = 'mlx5_[0-3]'");
    assert_eq!(held_to(&named, &[UP, "-", UP, UP, UP]), ["gpu02 mlx5_1: an adapter is missing"]);
}

#[test]
fn ports_for_storage_and_spare_ones_count_neither_way() {
    assert_eq!(
        held_to(FOUR, &[UP, "MT4125 100", UP, "MT4125 0", UP, UP, DOWN, "MT4129 100"]),
        [""; 0]
    );
    assert_eq!(held_to(FOUR, &[UP, UP, UP, UP, "MT4125 400"]), [""; 0]);
    assert_eq!(
        held_to(FOUR, &[UP, "MT4125 0", UP, DOWN, UP]),
        ["gpu02 mlx5_3: a port that should be active is down"]
    );
    // Either may be the spare one.
    assert_eq!(
        held_to(FOUR, &[UP, DOWN, UP, DOWN, UP]),
        ["gpu02: fewer ports are active than expected"]
    );
}

#[test]
fn the_other_hosts_tell_which_port_is_no_spare() {
    let others = ["gpu01", "gpu03"].map(|host| ibstat(host, &[UP, DOWN, UP, UP, UP])).concat();
    let own = ibstat("gpu02", &[UP, DOWN, UP, DOWN, UP]);
    for site in [FOUR, ""] {
        let wanted = ["gpu02 mlx5_3: a port that should be active is down"];
        assert_eq!(alarms(&explain(site, &[&others, &own])), wanted);
    }
}

#[test]
fn the_site_file_overrules_the_majority() {
    let old = ["gpu01", "gpu02", "gpu03"].map(|host| ibstat(host, &[UP; 4])).concat();
    let inputs = [&*old.replace("28.39.1002", "28.36.1010"), &ibstat("gpu04", &[UP; 4])];
    let wanted = ["gpu[01-03] mlx5_[0-3]: the firmware is not the expected one"];
    assert_eq!(alarms(&explain(FOUR, &inputs)), wanted);
    let either = FOUR.replace("'28.39.1002'", "['28.39.1002', '28.36.1010']");
    assert_eq!(alarms(&explain(&either, &inputs)), [""; 0]);
}

#[test]
fn an_excerpt_blames_nothing_and_clears_nothing() {
    let run = explain_as("text", FOUR, &[&ibstat("gpu02", &[UP])]);
    assert!(run.status == 0 && words(&run).contains("Cannot tell"), "{run:?}");
    let nameless = ibstat("gpu02", &[UP; 3]).replace("gpu02: ", "");
    assert!(words(&explain_as("text", FOUR, &[&nameless])).contains("which names no host"));
    assert_eq!(explain("[[expect]]\nports = 4", &[&nameless]).alarms().len(), 1);
}

#[test]
fn one_host_alone_shows_a_rail_that_is_down() {
    assert_eq!(held_to("", &[UP, UP, UP, DOWN]), [""; 0]);
    let wanted = ["gpu02 mlx5_[1,7]: ports are down, though most like them are active"];
    assert_eq!(held_to("", &[UP, DOWN, UP, UP, UP, UP, UP, DOWN]), wanted);
    let all = ["gpu01", "gpu02"].map(|host| ibstat(host, &[UP, UP, UP, UP, DOWN])).concat();
    assert_eq!(alarms(&explain("", &[&all])), [""; 0]);
}

#[test]
fn a_host_that_is_not_as_expected_is_drained() {
    let site =
        "[[expect]]\nports = 3\nrate = 400\nfirmware = '28.1'\npcie_speed = 32\nmtu = 4092\n";
    let mtus = [0, 1, 2].map(|it| format!("mlx5_{it}/device/net/ib{it}/mtu"));
    for (change, wanted) in [
        (("mlx5_1/fw_ver", "28.1"), ""),
        // The subnet manager's absence must not drain a cluster.
        (("mlx5_1/ports/1/state", "2: INIT"), ""),
        (("mlx5_1/ports/1/state", "1: DOWN"), "a port that should be active is down"),
        (("mlx5_1/ports/1/rate", "200 Gb/sec (2X NDR)"), "a port runs below its expected rate"),
        (("mlx5_1/fw_ver", "28.0"), "the firmware is not the expected one"),
        (
            ("mlx5_1/device/current_link_speed", "2.5 GT/s PCIe"),
            "the PCIe link is slower or narrower than expected",
        ),
        ((&mtus[1], "2044"), "the MTU is not the expected one"),
    ] {
        let mut changes = Vec::from_iter(mtus.iter().map(|file| (file.as_str(), "4092")));
        changes.push(change);
        assert_eq!(
            drain_reason(&host_with(&changes), site).trim_start_matches("n7 mlx5_1: "),
            wanted
        );
    }
    assert_eq!(drain_reason(&host_with(&[]), "[[expect]]\nports = 4"), "n7: an adapter is missing");
    assert_eq!(drain_reason(&host_with(&[]), "[[expect]]\nhosts = 'n8'\nports = 4"), "");
}

#[test]
fn with_no_site_file_only_the_one_odd_adapter_of_many_drains() {
    let slow = ("mlx5_1/ports/1/rate", "200 Gb/sec (2X NDR)");
    assert_eq!(drain_reason(&host_with(&[slow]), ""), "");
    let fourth = [
        ("mlx5_3/board_id", "B1"),
        ("mlx5_3/ports/1/state", "4: ACTIVE"),
        ("mlx5_3/ports/1/rate", "400 Gb/sec (4X NDR)"),
        ("mlx5_3/ports/1/link_layer", "InfiniBand"),
        slow,
    ];
    assert_eq!(
        drain_reason(&host_with(&fourth), ""),
        "n7 mlx5_1: a port runs below its expected rate"
    );
}

#[test]
fn a_slot_that_is_meant_to_be_slower_than_its_card_is_no_fault() {
    let files = host_with(&[("mlx5_1/device/current_link_speed", "16.0 GT/s PCIe")]);
    files.write("s", "[[expect]]\npcie_speed = 16");
    let status = |site| files.ibwhy(&["host", "--sysfs", "n7", "--config", site]).status;
    assert_eq!([status("/dev/null"), status("s")], [1, 0]);
}
