//! The Grafana dashboard's queries and the alert rules, under a real Prometheus.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;

use regex::Regex;
use serde_json::Value;

use crate::command::Files;
use crate::exporter::{await_page, prometheus, send, serve};
use crate::host::healthy;
use crate::lab::wait_for;

const DASHBOARD: &str = include_str!("../../deploy/grafana-dashboard.json");

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The words in the first group of each match.
fn words(pattern: &str, text: &str) -> Vec<String> {
    let (pattern, mut words) = (Regex::new(pattern).unwrap(), Vec::new());
    for found in pattern.captures_iter(text) {
        words.extend(found[1].split(',').map(|word| word.trim().to_owned()));
    }
    words
}

/// The `data` of an answer of Prometheus's API, which must not reject the request.
fn ask(address: &str, path: &str, parameter: &str, value: &str) -> Value {
    let encoded: String = value.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let now = jiff::Timestamp::now().as_second();
    let range = format!("start={}&end={now}&step=1", now - 300);
    let request = format!("GET /api/v1/{path}?{range}&{parameter}={encoded} HTTP/1.0\r\n\r\n");
    let reply = send(address, &request).unwrap();
    let answer: Value = serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(answer["status"], "success", "{value}: {answer}");
    answer["data"].clone()
}

/// Prometheus takes a name that it does not know for one with no data.
fn assert_names_are_exported(address: &str, query: &str) {
    let mut exported = BTreeSet::new();
    for metric in words(r"\b(ibwhy\w*|up)\b", query) {
        let labels = ask(address, "labels", "match[]", &metric);
        assert!(!items(&labels).is_empty(), "{metric} is not exported: {query}");
        exported.extend(items(&labels).iter().map(|label| text(label).to_owned()));
    }
    let patterns =
        [r#"(\w+)(?:=|!=|=~|!~)""#, r"\b(?:by|on) ?\((.*?)\)", r"^label_values.*,(.*)\)"];
    for label in patterns.iter().flat_map(|pattern| words(pattern, query)) {
        assert!(exported.contains(&label), "{label} is not exported: {query}");
    }
}

/// `query` as Grafana sends it, with each variable at its default.
fn interpolated(dashboard: &Value, query: &str) -> String {
    let mut query = query.to_owned();
    for variable in items(&dashboard["templating"]["list"]) {
        let value = variable.get("allValue").unwrap_or(&variable["query"]);
        query = query.replace(&format!("${}", text(&variable["name"])), text(value));
    }
    for interval in ["$__interval", "$__rate_interval", "$__range"] {
        query = query.replace(interval, "5m");
    }
    assert!(!query.contains('$'), "an unknown variable in {query}");
    query
}

fn assert_shows_data(address: &str, panel: &Value, target: &Value, query: &str) {
    let path = if target["instant"] == true { "query" } else { "query_range" };
    let is_above_zero = |series: &&Value| {
        let last = series.get("value").or_else(|| items(&series["values"]).last()).unwrap();
        text(&last[1]) != "0"
    };
    let series = wait_for(query, || {
        items(&ask(address, path, "query", query)["result"]).iter().find(is_above_zero).cloned()
    });
    let mut shown = words(r"\{\{(.*?)\}\}", target["legendFormat"].as_str().unwrap_or_default());
    if let Some(columns) = panel["transformations"][0]["options"]["indexByName"].as_object() {
        shown.extend(columns.keys().filter(|name| *name != "Value").cloned());
    }
    for label in shown {
        assert!(series["metric"].get(&label).is_some(), "{query} gives no {label}: {series}");
    }
}

#[test]
#[ignore = "needs Prometheus"]
fn every_panel_shows_its_part_of_a_fault_and_a_known_fault_does_not_alert() {
    let known = "[[known]]\npart = 'n1:mlx5_2'\nreason = 'ticket 1'\nuntil = 2999-01-01\n";
    let error = "ib0: failed send event (status=12, wrid=1 vend_err 81)\n";
    let files = Files::of(&[("site.toml", known), ("log", error)]);
    let change = |path: &str, text| files.write(&format!("n1/class/infiniband/{path}"), text);
    let start = |args| serve(Command::new(env!("CARGO_BIN_EXE_ibwhy")).current_dir(&files.0), args);
    healthy(&files, "n1");
    healthy(&files, "n2");
    change("mlx5_1/device/current_link_width", "8");
    change("mlx5_2/device/current_link_width", "8");
    let (_n1, n1) = start("--sysfs n1 --interval 0.2 --log log --config site.toml");
    let (dying, n2) = start("--sysfs n2 --config /dev/null");
    let (_prometheus, address) = prometheus(&files, &[&n1, &n2]);
    for exporter in [&n1, &n2] {
        await_page(&address, "/api/v1/query?query=ibwhy_incidents", exporter);
    }

    // The two adapters have had the same fault since before the first scrape.
    let alerts = await_page(&address, "/api/v1/alerts", "adapter/n1:mlx5_1/");
    assert!(alerts.contains("\"firing\"") && !alerts.contains("mlx5_2"), "{alerts}");

    drop(dying);
    change("mlx5_0/ports/1/state", "1: DOWN");
    change("mlx5_0/ports/1/counters/symbol_error", "900");
    let mut log = std::fs::OpenOptions::new().append(true).open(files.path("log")).unwrap();
    write!(log, "{}\n{error}", "x".repeat(3 << 20)).unwrap();
    await_page(&address, "/api/v1/query?query=ibwhy_left_out", "unread");
    await_page(&address, "/api/v1/alerts", "IbwhyDown");

    let dashboard: Value = serde_json::from_str(DASHBOARD).unwrap();
    for variable in items(&dashboard["templating"]["list"]) {
        if variable["type"] == "query" {
            let query = text(&variable["query"]);
            assert_names_are_exported(&address, query);
            let [selector, label] = &words(r"^label_values\((.*)\)$", query)[..] else {
                panic!("{query} is not label_values(selector, label)")
            };
            let values = ask(&address, &format!("label/{label}/values"), "match[]", selector);
            assert!(!items(&values).is_empty(), "{query}");
        }
    }
    for panel in items(&dashboard["panels"]) {
        for target in items(&panel["targets"]) {
            let query = interpolated(&dashboard, text(&target["expr"]));
            assert_names_are_exported(&address, &query);
            assert_shows_data(&address, panel, target, &query);
        }
    }
    for rule in items(&ask(&address, "rules", "type", "alert")["groups"][0]["rules"]) {
        assert_eq!(rule["health"], "ok", "{rule}");
        assert_names_are_exported(&address, text(&rule["query"]));
    }
}
