//! Stored lines that another program has written again.

use serde_json::Value;

use crate::command::{fixture, ibwhy_on};

const FORMATS: [&str; 2] = ["stored/1.snapshot", "stored/1.events"];

fn objects(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(fixture(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn report(lines: impl Iterator<Item = String>) -> Value {
    ibwhy_on(Vec::from_iter(lines).join("\n"), &["explain", "--format", "json", "-"]).json()
}

#[test]
fn the_order_of_keys_and_spaces_change_nothing() {
    for name in FORMATS {
        let mut objects = objects(name);
        let wanted = report(objects.iter().map(Value::to_string));
        assert_ne!(wanted["incidents"], Value::Array(Vec::new()));
        for object in objects.iter_mut().filter_map(Value::as_object_mut) {
            let file = object.shift_remove_entry("file");
            object.extend(file);
        }
        assert_eq!(report(objects.iter().map(Value::to_string)), wanted, "{name}");
        objects.iter_mut().for_each(Value::sort_all_objects);
        assert_eq!(report(objects.iter().map(Value::to_string)), wanted, "{name}");
        let spaced = objects.iter().map(|object| format!("{object:#}").replace('\n', ""));
        assert_eq!(report(spaced), wanted, "{name}");
    }
}

#[test]
fn an_array_or_indented_objects_are_named_as_the_cause() {
    for name in FORMATS {
        let objects = objects(name);
        let indented = report(objects.iter().map(|object| format!("{object:#}")));
        let array = report([Value::Array(objects).to_string()].into_iter());
        for report in [indented, array] {
            let reason = report["problems"][0]["reason"].as_str().unwrap();
            assert!(reason.contains("one whole JSON object on each line"), "{reason}");
        }
    }
}
