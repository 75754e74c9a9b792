//! Naming the broken part from saved evidence.

use serde_json::Value;

use crate::command::{Files, Run};
use crate::judgement::{nccl, nccl_start};
use crate::tree::Tree;

fn explain_on(tree: &Tree, files: &[(&str, &str)], options: &[&str]) -> Run {
    Files::of(&[&[("topology", tree.ibnetdiscover().as_str())], files].concat())
        .ibwhy(&[&["explain", "--format", "json", "."], options].concat())
}

fn verdicts(run: &Run) -> Vec<String> {
    run.alarms()
        .iter()
        .map(|it| {
            format!("{} [{}]", it["summary"].as_str().unwrap(), it["confidence"].as_str().unwrap())
        })
        .collect()
}

fn of_manager(log: &str) -> Vec<String> {
    verdicts(&explain_on(&Tree::default(), &[("opensm.log", log)], &[]))
}

fn sm(time: &str, message: &str) -> String {
    format!("{time} 000100 [7A1B2700] 0x01 -> {message}\n")
}

const NOON: &str = "Apr 02 12:00:00";
const NODE_INFO: u8 = 0x11;
const PORT_INFO: u8 = 0x15;

fn failed(time: &str, reason: &str, attribute: u8, paths: &[&str]) -> String {
    let record = |path| {
        sm(
            time,
            &format!(
                "log_send_error: ERR 5411: DR SMP Send completed with error ({reason}) -- dropping\n\t\t\tMethod 0x1, Attr {attribute:#x}, TID 0x1"
            ),
        ) + &sm(
            time,
            &format!("Received SMP on a 3 hop path: Initial path = {path}, Return path  = 0"),
        )
    };
    paths.iter().map(record).collect()
}

fn lost(attribute: u8, paths: &[&str]) -> String {
    failed(NOON, "IB_TIMEOUT", attribute, paths)
}

fn trap(switch: u16) -> String {
    sm(
        NOON,
        &format!(
            "log_trap_info: Received Generic Notice type:1 num:128 (Link state change) Producer:2 (Switch) from LID:{switch} TID:0x0"
        ),
    )
}

fn removed(node: u16) -> String {
    let guid = Tree::guid(node) + u64::from(node < 20);
    sm(
        NOON,
        &format!(
            "drop_mgr_remove_port: Removed port with GUID:{guid:#018x} LID range [{node}, {node}] of node:{}",
            Tree::name(node)
        ),
    )
}

#[test]
fn a_dead_leaf_hides_its_cables_and_hosts() {
    let log = lost(NODE_INFO, &["0,1,5,3", "0,1,6,3"]).repeat(2)
        + &[23, 9, 10, 11, 12].map(removed).concat();
    assert_eq!(of_manager(&log), ["Switch leaf3 does not answer [high]"]);
}

#[test]
fn a_lossy_cable_is_told_from_what_lies_beyond() {
    let log = lost(PORT_INFO, &["0,1,5,2", "0,1,5,2,1", "0,1,5,2,3"])
        + &lost(NODE_INFO, &["0,1,5,2,6", "0,1,5,2,4"]);
    assert_eq!(of_manager(&log), ["Cable leaf2:5 <-> spine1:2 is losing packets [high]"]);
}

#[test]
fn a_switch_that_is_dropped_behind_one_lossy_cable_is_sound() {
    let beyond = |hop: u8| (1..=4).map(move |port| format!("0,1,5,{hop},{port}"));
    let routes: Vec<String> = (2..=4).flat_map(beyond).collect();
    let log = lost(PORT_INFO, &["0,1,5", "0,1,5", "0,1,5,2", "0,1,5,3", "0,1,5,4"])
        + &lost(NODE_INFO, &Vec::from_iter(routes.iter().map(String::as_str)))
        + &lost(NODE_INFO, &["0,1,6,2,5,1"])
        + &removed(31);
    assert_eq!(of_manager(&log), ["Cable leaf1:5 <-> spine1:1 is losing packets [high]"]);
}

#[test]
fn a_switch_that_dies_during_a_sweep_takes_no_cable_with_it() {
    let log = lost(PORT_INFO, &["0,1,5", "0,1,5"])
        + &lost(NODE_INFO, &["0,1,5,2", "0,1,5,3", "0,1,5,4"])
        + &lost(NODE_INFO, &["0,1,6,2,5", "0,1,6,3,5", "0,1,6,4,5"]).repeat(3)
        + &[31, 6, 10].map(removed).concat();
    let mut verdicts = of_manager(&log);
    verdicts.sort();
    let wanted = [
        "Switch spine1 does not answer [high]",
        "gpu06 left the subnet [medium]",
        "gpu10 left the subnet [medium]",
    ];
    assert_eq!(verdicts, wanted);
}

#[test]
fn several_faults_at_once_are_each_named() {
    let log = [trap(24), trap(32)].concat().repeat(6)
        + &trap(22)
        + &removed(6)
        + &lost(NODE_INFO, &["0,1,5,3,2"]).repeat(3)
        + &removed(10);
    let mut verdicts = of_manager(&log);
    verdicts.sort();
    let wanted = [
        "Cable leaf4:6 <-> spine2:4 is flapping: it went down or up 6 times",
        "gpu06 is gone: its link to leaf2:2 went down",
        "gpu10 is linked at leaf3:2, but does not answer",
    ];
    assert_eq!(
        verdicts.iter().map(|it| it.split(" [").next().unwrap()).collect::<Vec<_>>(),
        wanted
    );
}

#[test]
fn both_traps_name_a_pulled_cable_and_a_leafs_one_is_routine() {
    assert_eq!(
        of_manager(&(trap(22) + &trap(31))),
        ["Cable leaf2:5 <-> spine1:2 went down [high]"]
    );
    assert_eq!(of_manager(&trap(22)), [""; 0]);
}

#[test]
fn a_spines_lone_trap_lists_the_cables_that_silent_ends_route_over() {
    let tree = Tree::default();
    let suspects =
        |files: &[(&str, &str)]| explain_on(&tree, files, &[]).alarms()[0]["suspects"].clone();
    assert_eq!(
        of_manager(&trap(31)),
        ["A cable of spine1 went down (3 of its cables fit) [medium]"]
    );
    // The manager's own leaf needs no spine to reach it, so that one's trap would have come.
    assert!(!suspects(&[("opensm.log", &trap(31))]).to_string().contains("leaf1"));
    // By the tables, every other leaf reaches the manager over spine1.
    let routes = tree.dump_fts();
    let listed =
        |switch| suspects(&[("opensm.log", &trap(switch)), ("routes", &routes)]).to_string();
    assert!(!listed(31).contains("leaf1") && listed(32).contains("leaf1"));
}

#[test]
fn a_trap_that_a_hosts_removal_explains_names_no_cable_for_a_later_one() {
    let log = trap(22) + &removed(6) + &trap(31).replace("12:00:00", "12:00:02");
    let verdicts = of_manager(&log).join("; ");
    assert!(verdicts.contains("A cable of spine1") && verdicts.contains("gpu06"), "{verdicts}");
}

#[test]
fn an_overloaded_manager_is_no_broken_path() {
    let log = failed(NOON, "IB_CANCELED", PORT_INFO, &["0,1,5", "0,1,6,2"])
        + &lost(PORT_INFO, &["0,1,5,2,1", "0,1,6,3,2", "0,1,5,4,4", "0,1,3"]);
    assert!(
        matches!(&of_manager(&log)[..], [only] if only.starts_with("The subnet manager is overloaded"))
    );
}

#[test]
fn the_same_fault_on_two_days_is_one_incident_with_both_dates() {
    let log = ["Apr 02 12:00:00", "Apr 20 08:00:00"]
        .map(|time| failed(time, "IB_TIMEOUT", PORT_INFO, &["0,1,5,2"; 3]))
        .concat();
    let alarms = explain_on(&Tree::default(), &[("opensm.log", &log)], &[]).alarms();
    assert_eq!(alarms.len(), 1);
    assert!(alarms[0]["explanation"].as_str().unwrap().contains("2 times: Apr 2, Apr 20"));
    assert_eq!(
        explain_on(
            &Tree::default(),
            &[("opensm.log", &log)],
            &["--since", "2026-04-10", "--until", "2026-04-30"]
        )
        .alarms()
        .len(),
        1
    );
}

#[test]
fn the_managers_port_comes_from_its_log_or_an_option() {
    let losses = lost(PORT_INFO, &["0,1,5", "0,1,5", "0,1,5,2", "0,1,5,3"]);
    let start = sm(
        NOON,
        &format!("osm_vendor_bind: Mgmt class 0x81 binding to port GUID {:#x}", Tree::guid(16) + 1),
    );
    assert_eq!(
        of_manager(&(start + &losses)),
        ["Cable leaf4:5 <-> spine1:4 is losing packets [high]"]
    );
    assert!(
        verdicts(&explain_on(&Tree::default(), &[("opensm.log", &losses)], &["--sm", "gpu05"]))[0]
            .contains("leaf2:5")
    );
    assert!(
        explain_on(&Tree::default(), &[("opensm.log", &lost(PORT_INFO, &["0,1,2,7,7"]))], &[])
            .stdout
            .contains("do not fit the topology")
    );
}

/// A job on all hosts, in which each of `pairs` timed out.
fn job(pairs: &[(u8, u8)]) -> String {
    let starts = (1..=16).map(|host| {
        nccl_start(
            "2026-04-02 06:00:00",
            &format!("gpu{host:02}.example.org"),
            &format!("192.0.2.{host}"),
            "IB",
        )
    });
    let errors = pairs.iter().map(|(host, peer)| {
        nccl("2026-04-02 12:00:00", &format!("gpu{host:02}"), &format!("192.0.2.{peer}"), 12, 129)
    });
    starts.chain(errors).collect::<String>()
        + &nccl("2026-04-02 12:00:05", "gpu02", "192.0.2.1", 5, 249)
}

const ACROSS_ONE_CABLE: [(u8, u8); 6] = [(1, 5), (3, 7), (9, 5), (11, 7), (15, 7), (5, 13)];

#[test]
fn a_jobs_timeouts_name_the_cable_that_their_routes_share() {
    let tree = Tree::default();
    let run = explain_on(
        &tree,
        &[("job.out", &job(&ACROSS_ONE_CABLE)), ("routes", &tree.dump_fts())],
        &[],
    );
    assert_eq!(verdicts(&run), ["Cable leaf2:5 <-> spine1:2 is losing packets [high]"]);
    assert_eq!(run.alarms()[0]["count"], 7);
}

#[test]
fn without_tables_or_with_adaptive_routing_blame_is_less_sure() {
    let log = job(&ACROSS_ONE_CABLE);
    let suspects =
        explain_on(&Tree::default(), &[("job.out", &log)], &[]).alarms()[0]["suspects"].to_string();
    assert!(
        suspects.contains("spine1") && suspects.contains("spine2") && !suspects.contains("leaf1"),
        "{suspects}"
    );
    // Packets need not follow the tables, so the static route's cable is no likelier than the other.
    let tree = Tree { is_adaptive: true, ..Tree::default() };
    let run = explain_on(&tree, &[("job.out", &log), ("routes", &tree.dump_fts())], &[]);
    assert_eq!(
        verdicts(&run),
        ["A cable of leaf2 is losing packets (2 of its cables fit) [medium]"]
    );
    assert_eq!(run.alarms()[0]["suspects"].to_string(), suspects);
}

#[test]
fn a_common_peer_is_the_suspect_and_failures_everywhere_have_none() {
    let tree = Tree::default();
    let alarms = |pairs: &[(u8, u8)]| {
        explain_on(&tree, &[("job.out", &job(pairs)), ("routes", &tree.dump_fts())], &[]).alarms()
    };
    assert_eq!(alarms(&[(1, 9), (6, 9), (10, 9), (16, 9)])[0]["suspects"][0]["host"], "gpu09");
    let everywhere: Vec<_> =
        (1..=16).flat_map(|host| (1..host).map(move |peer| (host, peer))).collect();
    assert!(matches!(&alarms(&everywhere)[..], [only] if only["suspects"] == Value::Array(vec![])));
}

#[test]
fn failures_only_across_rails_are_a_setting() {
    let line = |host: &str, device: u8, own: u8, far: u8| {
        nccl("2026-04-02 12:00:00", host, "192.0.2.99", 12, 129).replace('\n', &format!(" localGid ::ffff:198.51.100.{own} remoteGids::ffff:198.51.100.{far} hca mlx5_{device}\n"))
    };
    let alarms = explain_on(
        &Tree::default(),
        &[("job.out", &(line("a", 0, 1, 2) + &line("b", 1, 2, 1)))],
        &[],
    )
    .alarms();
    assert_eq!(alarms[0]["causes"][0]["id"], "unconnected-rails");
}

#[test]
fn the_first_error_takes_its_echoes_only_if_the_clocks_allow() {
    let count = |time: &str, options: &[&str]| {
        let first = nccl(time, "gpu09", "192.0.2.1", 4, 81);
        explain_on(
            &Tree::default(),
            &[("job.out", &job(&[(1, 9), (6, 9), (16, 9)])), ("gpu09.out", &first)],
            options,
        )
        .alarms()
        .len()
    };
    assert_eq!(count("2026-04-02 11:59:52", &[]), 1);
    assert_eq!(count("2026-04-02 15:00:00", &[]), 2);
    // The job's log names no zone, so only the user can tell these apart.
    assert_eq!(count("2026-04-02T09:59:52Z", &["--timezone", "Europe/Paris"]), 1);
    assert_eq!(count("2026-04-02T09:59:52Z", &["--timezone", "UTC"]), 2);
}

#[test]
fn a_hosts_file_places_peers_whose_start_is_not_in_the_log() {
    let log: String = [1, 6, 16]
        .map(|host| nccl("2026-04-02 12:00:00", &format!("gpu{host:02}"), "192.0.2.9", 12, 129))
        .concat();
    let run = explain_on(
        &Tree::default(),
        &[("job.out", &log), ("hosts", "127.0.0.1 localhost\n192.0.2.9 gpu09.example.org gpu09\n")],
        &[],
    );
    assert_eq!(run.alarms()[0]["suspects"][0]["host"], "gpu09");
}

#[test]
fn two_managers_logs_in_one_file_keep_their_own_routes() {
    let log = |host: u16, path| {
        let start = format!(
            "osm_vendor_bind: Mgmt class 0x81 binding to port GUID {:#x}",
            Tree::guid(host) + 1
        );
        sm(NOON, &start) + &lost(PORT_INFO, &[path; 3])
    };
    let (first, second) = (log(1, "0,1,5,2"), log(13, "0,1,2").replace("12:00", "18:00"));
    let apart = verdicts(&explain_on(&Tree::default(), &[("a", &first), ("b", &second)], &[]));
    assert!(apart.concat().contains("gpu14"), "{apart:?}");
    assert_eq!(of_manager(&(first + &second)), apart);
}
