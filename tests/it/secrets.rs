//! Credentials and management keys, in all that ibwhy prints or stores.

use std::process::Command;

use serde_json::json;

use crate::command::{Files, ibwhy_on};
use crate::host::healthy;

const SECRET: &str = "5ec2e7";
const FORMS: [&[&str]; 7] = [
    &["events"],
    &["events", "--format", "json"],
    &["events", "--unknown"],
    &["events", "--unknown", "--format", "json"],
    &["explain", "-v"],
    &["explain", "-v", "--format", "json"],
    &["explain", "-v", "--format", "html"],
];
const LOG: &str = r#"HF_TOKEN=hf5ec2e7 train.py: ibv_reg_mr failed: Cannot allocate memory
redis://:pw5ec2e7@meta:6379: rdma_resolve_addr failed: No such device
run --token 5ec2e7x: ibv_create_cq failed: Invalid argument {"password": "a 5ec2e7"}
ibv_create_qp failed: Invalid argument after GET /a?X-Amz-Signature=5ec2e7 Authorization: Bearer 5ec2e7
HF_TOKEN=5ec2e7gpu07:411:502 [0] NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory
gpu07:411:502 [0] NCCL WARN NET/IB : error, it is wedged; API_KEY=5ec2e7
Apr 02 11:00:00 000001 [7A1B2700] 0x01 -> osm_cc: ERR C101: cc_key 0x00000000005ec2e7 key_mgr_seed 0x5ec2e7
"#;

fn printed(input: &str) -> String {
    FORMS.map(|form| ibwhy_on(input, form).stdout).concat()
}

#[test]
fn no_format_shows_a_secret() {
    let all = printed(LOG);
    assert!(!all.contains(SECRET), "{all}");
    for kept in ["HF_TOKEN=(not shown) train.py", "@meta:6379", "wedged", "cc_key (not shown)"] {
        assert!(all.contains(kept), "{kept}");
    }
}

#[test]
fn no_bundle_holds_a_secret() {
    let files = Files::of(&[("log/opensm.log", LOG)]);
    healthy(&files, "sm1");
    let bundle = files.ibwhy(&["collect", "--sysfs", "sm1", "--opensm", "log"]).stdout;
    assert!(!bundle.contains(SECRET) && bundle.contains("ibv_reg_mr failed"), "{bundle}");
}

#[test]
fn a_secret_in_a_log_systems_json_is_masked() {
    let lines =
        LOG.lines().map(|line| json!({"MESSAGE": line, "_HOSTNAME": "n1"}).to_string() + "\n");
    let all = printed(&lines.collect::<String>());
    assert!(!all.contains(SECRET) && all.contains("HF_TOKEN=(not shown)"), "{all}");
}

#[test]
fn a_secret_far_into_a_records_own_words_is_masked() {
    for padding in (200..256).step_by(5) {
        let line = format!(
            "Apr 02 11:00:00 000001 [7A1B2700] 0x01 -> osm_x: ERR 2F18: {} amqp://{SECRET}{}@x\n",
            "x".repeat(padding),
            "0".repeat(60)
        );
        let event = ibwhy_on(line, &["events", "--format", "json"]).stdout;
        assert!(event.contains("2F18") && !event.contains("//5"), "{event}");
    }
}

#[test]
fn secrets_that_an_earlier_release_stored_are_masked_when_shown() {
    let stored = [
        json!({"ibwhy": 1, "file": "a", "source": "opensm", "topic": "other_sm_error", "kind": "sm_event",
            "about": "cc_key 0x5ec2e7", "line": 1, "text": "HF_TOKEN=5ec2e7 ERR C101: cc_key 0x5ec2e7"}),
        json!({"ibwhy": 1, "file": "a", "line": 2, "not_understood": "RDMA is wedged; --password 5ec2e7"}),
    ];
    let all = printed(&stored.map(|line| format!("{line}\n")).concat());
    assert!(!all.contains(SECRET), "{all}");
    assert!(all.contains("HF_TOKEN=(not shown)") && all.contains("--password (not shown)"));
}

#[test]
fn the_keys_of_rdma_stay() {
    let keys = "rkey=0x6029 lkey=0x1f2e pkey=0x8001 qkey=0x11111111";
    let line = format!("{keys}: ibv_reg_mr failed: Cannot allocate memory\n");
    assert!(ibwhy_on(line, &["events", "--format", "json"]).stdout.contains(keys));
}

#[test]
fn no_suggested_command_prints_opensms_keys() {
    let keys = ["m_key", "sm_key", "sa_key", "cc_key", "key_mgr_seed", "  m_key"];
    let conf =
        keys.map(|key| format!("{key} 0x00000000005ec2e7\n")).concat() + "routing_engine ftree\n";
    let files = Files::of(&[("opensm.conf", &conf)]);
    let log: String = crate::dialects::all_cases().iter().map(|case| case.log.as_str()).collect();
    let report = ibwhy_on(log, &["explain", "--format", "json"]).json();
    let causes = report["incidents"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["causes"].as_array().unwrap());
    let checks = causes.map(|cause| cause["check"].as_str().unwrap());
    let checks: std::collections::BTreeSet<&str> =
        checks.filter(|it| it.contains("opensm.conf")).collect();
    assert_eq!(checks.len(), 2, "{checks:?}");
    for check in checks {
        let mut shell = Command::new("sh");
        shell.current_dir(&files.0).args(["-c", &check.replace("/etc/opensm/", "")]);
        let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
        assert!(!printed.contains(SECRET) && !printed.is_empty(), "{check}: {printed}");
    }
}
