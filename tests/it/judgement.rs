//! What `explain` concludes from logs alone.

use serde_json::{Value, json};

use crate::command::{Run, ibwhy_on};

fn explain(log: &str) -> Run {
    ibwhy_on(log, &["explain", "--format", "json"])
}

pub fn nccl(time: &str, host: &str, peer: &str, status: u8, vendor_err: u8) -> String {
    format!(
        "[{time}] {host}:411:502 [0] net_ib.cc:1290 NCCL WARN NET/IB : Got completion from peer {peer}<4000> with error {status}, opcode 0, len 0, vendor err {vendor_err}\n"
    )
}

pub fn nccl_start(time: &str, host: &str, address: &str, layer: &str) -> String {
    format!(
        "[{time}] {host}:411:411 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/{layer} [RO]; OOB eth0:{address}<0>\n"
    )
}

const NOON: &str = "2026-04-02 12:00:00";

fn cause_ids(incident: &Value) -> Vec<&str> {
    incident["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cause| cause["id"].as_str().unwrap())
        .collect()
}

#[test]
fn ipoib_rnr_is_routine_until_it_floods() {
    let log = |count: usize| {
        "[ 900.000001] ib0: failed cm send event (status=13, wrid=4 vend_err 87)\n".repeat(count)
    };
    assert_eq!(explain(&log(99)).status, 0);
    assert_eq!(explain(&log(100)).alarms()[0]["severity"], "warning");
    assert_eq!(ibwhy_on(log(100), &["explain", "--fail-on", "error"]).status, 0);
    assert_eq!(explain(&nccl(NOON, "gpu1", "192.0.2.2", 13, 135)).alarms()[0]["severity"], "error");
}

#[test]
fn repeats_and_their_flushes_are_one_incident() {
    let host = |n: usize| format!("node{n:03}");
    let errors: String =
        (1..=64).map(|n| nccl(NOON, &host(n), "192.0.2.200", 10, 136).repeat(3)).collect();
    let flushes: String =
        (65..=70).map(|n| nccl("2026-04-02 12:00:09", &host(n), "192.0.2.201", 5, 249)).collect();
    let report = explain(&(flushes + &errors)).json();
    let [incident] = &report["incidents"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(
        (&incident["count"], &incident["last"]),
        (&json!(198), &json!("2026-04-02T12:00:09"))
    );
    assert!(incident["summary"].as_str().unwrap().contains("node[001-064]"));
    assert_eq!(incident["evidence"][0]["line"], 7);
}

#[test]
fn unrelated_failures_stay_apart() {
    let log = nccl(NOON, "gpu1", "192.0.2.2", 12, 129)
        + &nccl("2026-04-05 12:00:00", "gpu1", "192.0.2.2", 12, 129)
        + "2026-04-02T12:00:00 store1 kernel: mlx5_core 0000:5e:00.0: Fatal error 1 detected\n";
    assert_eq!(explain(&log).alarms().len(), 3);
}

#[test]
fn a_flush_alone_ends_a_job_and_is_routine_in_storage() {
    assert_eq!(
        cause_ids(&explain(&nccl(NOON, "gpu1", "192.0.2.2", 5, 249)).alarms()[0])[0],
        "earlier-error"
    );
    assert_eq!(
        explain("nvme nvme1: RECV for CQE 0x01 failed with status WR flushed (5)\n").status,
        0
    );
}

#[test]
fn a_hosts_death_is_info_until_an_error_points_at_it() {
    let death = "2026-04-02T11:59:40 gpu2 kernel: Out of memory: Killed process 411 (python) total-vm:1kB\n";
    assert_eq!(explain(death).status, 0);
    let log = nccl_start("2026-04-02 09:00:00", "gpu2", "192.0.2.2", "IB")
        + &nccl(NOON, "gpu1", "192.0.2.2", 12, 129)
        + death;
    let alarms = explain(&log).alarms();
    assert_eq!((alarms.len(), &alarms[0]["count"]), (1, &json!(2)));
    assert_eq!(alarms[0]["suspects"], json!([{"kind": "host", "host": "gpu2"}]));
    assert_eq!(cause_ids(&alarms[0])[0], "job-limit");
}

#[test]
fn a_timeout_at_the_start_is_a_setting_and_later_is_not() {
    let causes_after = |start: &str| {
        let log = nccl_start(start, "gpu1", "192.0.2.1", "RoCE")
            + &nccl(NOON, "gpu1", "192.0.2.2", 12, 129);
        cause_ids(&explain(&log).alarms()[0]).join(" ")
    };
    assert!(causes_after("2026-04-02 11:59:30").starts_with("wrong-gid-index unconnected-rails"));
    assert!(causes_after("2026-04-02 08:00:00").starts_with("peer-died roce-packet-loss"));
}

#[test]
fn an_unknown_program_is_decoded_at_low_confidence() {
    assert_eq!(
        explain("mystore: ibv_reg_mr failed: Interrupted system call\n").alarms()[0]["confidence"],
        "low"
    );
}

#[test]
fn a_healthy_boot_raises_nothing_and_says_what_was_read() {
    let log = "Apr  2 11:00:00 n3 kernel: mlx5_core 0000:5e:00.0: E-Switch: Total vports 2\n\
               Apr  2 11:00:01 n3 kernel: mlx5_core 0000:5e:00.1: Port module event: module 1, Cable unplugged\n\
               Apr  2 11:00:09 n3 kernel: mlx5_core 0000:5e:00.1 ens1f1: Link down\n";
    let run = ibwhy_on(log, &["explain"]);
    assert_eq!(run.status, 0);
    assert!(run.stdout.contains("No RDMA failure found. Read 3 lines in 1 file"), "{}", run.stdout);
    assert_eq!(explain(&log.replace("11:00:09", "15:00:00")).status, 1);
}

#[test]
fn lines_not_understood_are_counted_and_listed() {
    let log = "mlx5_core 0000:5e:00.0: mlx5_new_feature:12:(pid 1): could not frobnicate\n";
    assert_eq!(explain(log).json()["not_understood"]["count"], 1);
    assert!(ibwhy_on(log, &["events", "--unknown"]).stdout.contains("frobnicate"));
}

#[test]
fn the_errno_ranks_the_causes_of_a_failed_start() {
    for (log, cause) in [
        (
            "n1.700hfi_userinit: assign_context command failed: Device or resource busy",
            "resource-limit",
        ),
        (
            "UCX  ERROR mlx5dv_devx_obj_create(QP) failed on mlx5_0, syndrome 0x1234: Remote I/O error",
            "version-mismatch",
        ),
        ("mlx5_core 0000:01:00.0: mlx5_load_one failed with error code -22", "version-mismatch"),
    ] {
        assert_eq!(cause_ids(&explain(log).alarms()[0])[0], cause, "{log}");
    }
}

#[test]
fn the_kernel_is_not_held_to_the_limit_on_locked_memory() {
    let first_cause = |log| cause_ids(&explain(log).alarms()[0])[0].to_owned();
    let lustre = "LNetError: 30:0:(o2iblnd.c:900:kiblnd_create_conn()) Can't create QP: -12\n";
    assert_eq!(first_cause(lustre), "resource-limit");
    assert_eq!(first_cause("ibv_create_qp failed: Cannot allocate memory\n"), "memlock-limit");
}
