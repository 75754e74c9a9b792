//! What a release has stored opens whole in every later one.
//!
//! The first release wrote `fixtures/stored/1.full.*` from made-up inputs. Between them they hold
//! every kind of entry, each field, and every source and topic of an event.

use serde_json::Value;

use crate::command::{Files, fixture, ibwhy_on};
use crate::host::healthy;

fn stored(name: &str) -> String {
    std::fs::read_to_string(fixture("stored").join(name)).unwrap()
}

fn objects(text: &str) -> Vec<Value> {
    let own = text.lines().filter(|line| line.starts_with("{\"ibwhy\":"));
    own.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The content of each line of one kind.
fn entries(text: &str, kind: &str) -> Value {
    objects(text).iter().filter_map(|line| line.get(kind)).cloned().collect()
}

fn output(input: &str, args: &[&str]) -> String {
    let run = ibwhy_on(input, &[args, &["--format", "json"]].concat());
    assert!(run.status < 2, "{run:?}");
    run.stdout
}

/// A later release may add keys, and may change or drop none.
fn assert_holds(now: &Value, stored: &Value, path: &str) {
    match (now, stored) {
        (Value::Object(_), Value::Object(members)) => {
            for (key, value) in members {
                assert_holds(&now[key], value, &format!("{path}.{key}"));
            }
        }
        (Value::Array(now), Value::Array(stored)) => {
            assert_eq!(now.len(), stored.len(), "{path}");
            for (index, (now, stored)) in now.iter().zip(stored).enumerate() {
                assert_holds(now, stored, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(now, stored, "{path}"),
    }
}

#[test]
fn each_field_of_a_stored_host_comes_back() {
    for name in ["1.full.snapshot", "1.full.bundle", "1.bundle"] {
        let text = stored(name);
        let mut hosts = entries(&text, "host");
        hosts[0]["devices"] = entries(&text, "device");
        let report: Value = serde_json::from_str(&output(&text, &["explain"])).unwrap();
        assert_holds(&report["hosts"], &hosts, name);
    }
}

#[test]
fn each_field_of_a_stored_subnet_comes_back() {
    for name in ["1.full.bundle", "1.snapshot"] {
        // No report shows every field, but `collect` stores again whatever subnet it is given.
        let text = stored(name);
        let files = Files::of(&[("osm/opensm-subnet.lst", &text)]);
        healthy(&files, "n1");
        let again = files.ibwhy(&["collect", "--sysfs", "n1", "--opensm", "osm"]).stdout;
        for kind in ["fabric", "node", "probes"] {
            let wanted = entries(&text, kind);
            assert!(wanted[0].is_object() || wanted[0].is_array(), "{name} has no {kind}");
            assert_holds(&entries(&again, kind), &wanted, &format!("{name}: {kind}"));
        }
    }
}

#[test]
fn each_log_of_a_stored_bundle_comes_back() {
    let events = objects(&output(&stored("1.full.bundle"), &["events"]));
    let wanted = serde_json::json!([
        {"topic": "gpu_xid", "host": "n7", "code": 79, "time": "2026-03-02T23:10:00.0001Z"},
        {"source": "ipoib", "host": "n7", "status": 12, "vendor_err": 0x81},
        {"fact": "sm_port", "guid": "0x0002c90300000011"},
        {"sm_error": "5411", "tid": 0x1a20, "dr_path": [0, 1, 5, 2]},
    ]);
    assert_holds(&events.into(), &wanted, "events");
}

#[test]
fn each_field_of_a_stored_event_line_comes_back() {
    for name in ["1.full.events", "1.events"] {
        let text = stored(name);
        let again = output(&text, &["events"]) + &output(&text, &["events", "--unknown"]);
        let mut wanted = objects(&text);
        for line in &mut wanted {
            // It is a judgement, which each release makes anew.
            line.as_object_mut().unwrap().remove("severity");
        }
        assert_holds(&objects(&again).into(), &wanted.into(), name);
    }
}

#[test]
fn an_entry_of_a_later_release_costs_only_itself_and_the_all_clear() {
    let files = Files::of(&[]);
    healthy(&files, "n1");
    let bundle = files.ibwhy(&["collect", "--sysfs", "n1"]).stdout;
    let (first, rest) = bundle.split_once('\n').unwrap();
    let event = r#"{"ibwhy":1,"file":"a","line":1,"source":"nccl","topic":"teleport","kind":"cm_error","text":""}"#;
    for later in [r#"{"ibwhy":1,"teleporter":{"port":1}}"#, event] {
        let text = format!("{first}\n{later}\n{rest}");
        let report = ibwhy_on(&*text, &["explain", "--format", "json"]).json();
        assert_eq!(report["hosts"][0]["devices"][0]["name"], "mlx5_0");
        let run = ibwhy_on(text, &["explain"]);
        assert!(run.stdout.contains("Cannot tell"), "{run:?}");
        assert!(later == event || run.stderr.contains("does not know"), "{run:?}");
    }
}
