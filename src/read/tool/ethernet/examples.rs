//! Each layout's example in `tests/fixtures/ethernet`, against what must be read of it. A blank
//! line parts the examples, and each `=>` line is one interface.

use std::path::Path;

use serde_json::Value;

use crate::model::ethernet::Interface;

fn outline(interface: &Interface) -> String {
    let Ok(Value::Object(mut members)) = serde_json::to_value(interface) else { unreachable!() };
    members.remove("name");
    members.sort_keys();
    let values = members.iter().map(|(key, value)| format!(" {key}={value}").replace('"', ""));
    let counts = interface.counts.iter().filter(|it| it.value > 0).map(|it| {
        let priority = it.priority.map_or(String::new(), |it| format!("[{it}]"));
        format!(" {:?}{priority}={}", it.metric, it.value)
    });
    let name = if interface.name.starts_with('(') { "?" } else { &interface.name };
    format!("=> {name}{}\n", String::from_iter(values.chain(counts)))
}

fn read(text: &str) -> String {
    let evidence = crate::read_stream("example", text.as_bytes());
    evidence.ethernet.iter().flat_map(|it| &it.content.interfaces).map(outline).collect()
}

/// Fails for the examples that read otherwise once each line is changed so.
fn check(change: fn(&str) -> String) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/ethernet");
    let mut faults = Vec::new();
    for file in folder.read_dir().unwrap() {
        for example in std::fs::read_to_string(file.unwrap().path()).unwrap().split("\n\n") {
            let (wanted, lines): (Vec<_>, Vec<_>) =
                example.lines().partition(|it| it.starts_with("=> "));
            let text: String = lines.iter().map(|it| change(it) + "\n").collect();
            let found = read(&text);
            if wanted.is_empty() || !found.lines().eq(wanted) {
                faults.push(format!("{}\n{found}", lines[0]));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_layout_is_read() {
    check(str::to_owned);
}

#[test]
fn a_parallel_shell_changes_nothing() {
    check(|line| format!("node07: {line}\r"));
}

#[test]
fn a_quote_in_a_mail_changes_nothing() {
    check(|line| format!("> {line}"));
}

#[test]
fn a_page_that_folds_spaces_changes_nothing() {
    check(|line| Vec::from_iter(line.split_whitespace()).join(" "));
}
