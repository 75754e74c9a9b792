//! A site's own messages.

use serde_json::{Value, json};

use super::inputs::{alarms, explain};
use crate::command::{Files, ibwhy_on};

const RULES: &str = r#"
[[rule]]
program = "objstore"
text = "cq err wc={status} ve={vendor_err} to {peer}"
example = "cq err wc=12 ve=0x81 to oss07"

[[rule]]
program = "selftest"
text = "selftest: transport retry counter exceeded"
topic = "notice"
example = "selftest: transport retry counter exceeded"
"#;

fn line(host: u32) -> String {
    format!(
        "Mar  3 10:15:21 gpu{host:02} objstore[771]: cq err wc=12 ve=0x81 to oss07 token=hunter2secret\n"
    )
}

fn events(log: &str, threads: &str) -> String {
    let files = Files::of(&[("s", RULES), ("log", log)]);
    files
        .ibwhy(&["events", "--format", "json", "--threads", threads, "--config", "s", "log"])
        .stdout
}

#[test]
fn a_sites_message_joins_the_rest_and_its_event_lines_need_no_site_file() {
    let log: String = (1..=3).map(line).collect();
    assert_eq!(alarms(&explain("", &[&log])), [""; 0]);
    let wanted = ["oss07 stopped answering: it died, or its cable failed"];
    assert_eq!(alarms(&explain(RULES, &[&log])), wanted);
    let lines = events(&log, "1");
    assert!(!lines.contains("hunter2"));
    assert_eq!(alarms(&ibwhy_on(lines.clone(), &["explain", "--format", "json"])), wanted);
    assert_eq!(explain(RULES, &[&lines]).alarms()[0]["count"], 3);
}

#[test]
fn each_line_is_read_once_wherever_it_lies() {
    let noise = "step 1200 | no err | loss 2.31\n".repeat(999);
    let log: String = (1..=40).map(|host| noise.clone() + &line(host)).collect();
    for threads in ["1", "4"] {
        let read = |line: &str| serde_json::from_str::<Value>(line).unwrap();
        let all: Vec<Value> =
            events(&log, threads).lines().map(read).filter(|it| it["kind"].is_string()).collect();
        assert!(all.iter().map(|it| it["line"].as_u64().unwrap()).eq((1..=40).map(|it| it * 1000)));
        let fields = ["source", "host", "peer", "status", "vendor_err"].map(|key| &all[6][key]);
        assert_eq!(json!(fields), json!(["site:objstore", "gpu07", "oss07", 12, 0x81]));
    }
}

#[test]
fn a_rule_overrules_the_built_in_reading() {
    let log = "selftest: transport retry counter exceeded\n";
    assert_eq!([explain("", &[log]).status, explain(RULES, &[log]).status], [1, 0]);
}

#[test]
fn check_shows_what_each_example_is_read_as() {
    let files = Files::of(&[("s", RULES), ("twice", &RULES.repeat(2))]);
    let run = files.ibwhy(&["site", "check", "--config", "s"]);
    assert!(
        run.status == 0 && run.stdout.contains("rule:1: error: objstore: status 12"),
        "{run:?}"
    );
    let run = files.ibwhy(&["site", "check", "--config", "twice"]);
    assert!(run.stderr.contains("twice:16: an earlier rule takes this example"), "{run:?}");
}
