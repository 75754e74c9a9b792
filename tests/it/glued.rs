//! Ranks share one file, so a line may follow another rank's unfinished one.

use serde_json::{Value, json};

use crate::command::ibwhy_on;
use crate::dialects::events;

const STAMP: &str = "[2026-04-02 11:00:20] ";
const NCCL: &str = "gpu07:512:530 [1] transport/net_ib.cc:1290 NCCL WARN NET/IB : \
    Got completion from peer 192.0.2.8<41002> with error 12, opcode 0, len 0, vendor err 129";
/// Only a generic rule knows this one.
const NCCL_CALL: &str = "gpu07:512:530 [1] misc/ibvwrap.cc:190 NCCL WARN \
    Call to ibv_modify_qp failed with error Connection timed out";
const CHATTER: &str = "gpu03:77:77 [0] NCCL INFO Channel 01/0 : 2[2] -> 3[3] via P2P/IPC";

const LINES: &[&str] = &[
    NCCL,
    NCCL_CALL,
    "[gpu07:512:0:512] ib_mlx5_log.c:171 Transport retry count exceeded on mlx5_1:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)",
    "[1775127620.5] [gpu07:512:0] ib_iface.c:700 UCX  ERROR ibv_create_cq(cqe=4096) failed: Cannot allocate memory",
    "[gpu07][[91,1],6][connect/btl_openib_connect_udcm.c:970:f] error modifing QP to RTR errno says Invalid argument",
    "[gpu07:mpi_rank_6][handle_cqe] Send desc error in msg to 3, wc_opcode=0",
    "gpu07:rank6.solver: Unable to create recv CQ of size 4096 on irdma0: Invalid argument",
    "gpu07.512PSM2 no hfi units are active (err=23)",
    "mlx5: gpu07: got completion with error:",
    "libfabric:512:verbs:ep_ctrl:vrb_create_ep():90<warn> rdma_resolve_addr: No such device (19)",
];

/// Each event, without the text of its line.
fn values(log: &str) -> Vec<Value> {
    let mut events = events(format!("{log}\n"));
    for event in &mut events {
        event.as_object_mut().unwrap().retain(|key, _| key != "text");
    }
    events
}

fn last(log: &str) -> Value {
    values(log).pop().expect(log)
}

/// Checks that each of `lines` gives the same event after each of `heads` as it does alone.
fn check(heads: &[&str], lines: &[String]) {
    for line in lines {
        let alone = values(line);
        assert_eq!(alone.len(), 1, "{line}");
        for head in heads {
            assert_eq!(values(&format!("{head}{line}")), alone, "{head}{line}");
        }
    }
}

#[test]
fn a_head_changes_nothing_in_a_line_with_a_time_stamp() {
    let lines = Vec::from_iter(LINES.iter().map(|line| format!("{STAMP}{line}")));
    let timed = format!("[rank2]: [2026-04-02 10:59:00] {CHATTER}");
    check(&[&timed, " 3: step 40/900 | loss: 2.113"], &lines);
}

#[test]
fn a_head_lends_no_host_time_or_rank() {
    let lines = Vec::from_iter(LINES.iter().map(|line| line.to_string()));
    check(&["[1,2]<stdout>:[2026-04-02 10:59:00] step 40/900 | loss: 2.113"], &lines);
    let timed = format!(" 3: [2026-04-02 10:59:00] {CHATTER}");
    let fact = "gpu03:77:77 [0] NCCL INFO NET/IB : Using [0]mlx5_3:1/IB";
    check(&[&timed, fact], &lines[..2]);
    check(
        &["[gpu03:77] [ 0] ", "[1775127000.1] [gpu03:77:0] a.c:1 UCX  DIAG on mlx5_3:1/IB"],
        &lines[2..4],
    );
    check(&[CHATTER], &lines[2..6]);
    check(&["[gpu03:mpi_rank_2][main] waiting "], &lines[5..6]);
}

#[test]
fn a_host_is_parted_from_what_touches_it_or_left_out() {
    for (head, host) in [
        ("lr: 1.5e-04", Some("gpu07")),
        ("step 40/900", Some("gpu07")),
        ("Loading...", Some("gpu07")),
        ("40/900 [00:18<06:40, 2.2it/s]", Some("gpu07")),
        ("Last error:\\n", Some("gpu07")),
        ("gpu03:77:77 [0] NCCL INFO Connected all rings", Some("gpu07")),
        ("login:77:77 [0] NCCL INFO Init COMPLETE", Some("gpu07")),
        ("login:77:77 [0] NCCL INFO Connected all rings", None),
        ("saving the model", None),
        ("took 12ms", None),
    ] {
        assert_eq!(last(&format!("{head}{NCCL}"))["host"], json!(host), "{head}");
    }
}

#[test]
fn a_host_that_an_earlier_line_named_is_known_in_any_word() {
    let start = "gpu07:512:512 [1] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB";
    for earlier in [start, NCCL_CALL] {
        assert_eq!(last(&format!("{earlier}\nsaving the model{NCCL}"))["host"], "gpu07");
    }
}

#[test]
fn a_wrapper_is_no_head() {
    for wrapper in ["2026-04-02 11:00:20 ERROR ", "2026-04-02 11:00:20 worker-1 | "] {
        for host in ["gpu07", "3f2a9c1b7d4e", "192.0.2.7", "192-0-2-7.pod"] {
            let event = last(&format!("{wrapper}{}", NCCL.replace("gpu07", host)));
            assert_eq!([&event["host"], &event["time"]], [host, "2026-04-02T11:00:20"]);
        }
    }
}

#[test]
fn a_collectors_time_holds_for_all_of_its_line() {
    let event = last(&format!("2026-04-02T11:00:20Z stdout F {CHATTER}{NCCL}"));
    assert_eq!([&event["host"], &event["time"]], ["gpu07", "2026-04-02T11:00:20Z"]);
}

#[test]
fn quiet_text_silences_only_its_own_line() {
    assert_eq!(values(&format!("{NCCL_CALL} {CHATTER}")).len(), 1);
    let routine = NCCL_CALL.replace("WARN", "INFO");
    assert!(values(&format!("gpu03:77:77 [0] a.cc:1 NCCL WARN slow {routine}")).is_empty());

    let unknown = format!("{CHATTER}gpu07:512:530 [1] a.cc:1 NCCL WARN NET/IB : something new\n");
    assert!(ibwhy_on(unknown, &["events", "--unknown"]).stdout.contains("something new"));
}

#[test]
fn two_records_in_one_line_each_have_their_writer() {
    let first = NCCL.replace("gpu07", "gpu03");
    for second in [NCCL, NCCL_CALL] {
        let events = values(&format!("[rank2]: {STAMP}{first}{second}"));
        let told = |event: &Value| json!([event["host"], event["rank"], event["time"]]);
        assert_eq!(
            Vec::from_iter(events.iter().map(told)),
            [json!(["gpu03", 2, "2026-04-02T11:00:20"]), json!(["gpu07", null, null])]
        );
    }
}
