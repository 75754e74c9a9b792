//! With many faults at once, each is named, the worst first, and a cap says what it cut.

use serde_json::Value;

use crate::command::{Files, ibwhy_on};
use crate::host::host_with;

fn texts(lines: &Value) -> Vec<&str> {
    lines.as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap()).collect()
}

fn incident_series(page: &str) -> Vec<&str> {
    page.lines().filter(|line| line.starts_with("ibwhy_incident{")).collect()
}

#[test]
fn seventy_bad_cables_are_all_in_the_metrics_and_on_the_page() {
    let mut topology =
        "Switch\t70 \"S-0000000000001000\"\t\t# \"leaf\" enhanced port 0 lid 99 lmc 0\n".to_owned();
    let mut errors = "Errors for 0x1000 \"leaf\"\n".to_owned();
    for port in 1..=70 {
        topology +=
            &format!("[{port}]\t\"H-{port:016x}\"[1]\t\t# \"n{port} mlx5_0\" lid {port} 4xFDR\n");
        errors += &format!("   GUID 0x1000 port {port}: [SymbolErrorCounter == {}]\n", 200 * port);
    }
    let files = host_with(&[]);
    files.write("topology", topology);
    files.write("errors", errors);
    let args = ["host", "--sysfs", "n7", "topology", "errors", "--metrics", "out.prom"];
    let page = files.ibwhy(&[&args[..], &["--format", "html"]].concat()).stdout;
    let metrics = std::fs::read_to_string(files.path("out.prom")).unwrap();
    let series = incident_series(&metrics);
    assert!(series.len() == 70 && series[0].contains("leaf:70 "), "{metrics}");
    let places = (1..=70).rev().map(|port| page.find(&format!("Cable leaf:{port} ")).unwrap());
    assert!(places.is_sorted());
}

#[test]
fn each_bad_adapter_of_a_host_has_a_series() {
    let files = host_with(&[
        ("mlx5_0/ports/1/counters/symbol_error", "200"),
        ("mlx5_2/ports/1/counters/symbol_error", "60000"),
    ]);
    files.ibwhy(&["host", "--sysfs", "n7", "--metrics", "out.prom"]);
    let metrics = std::fs::read_to_string(files.path("out.prom")).unwrap();
    let series = incident_series(&metrics);
    assert!(series[0].contains("n7 mlx5_2") && series[1].contains("n7 mlx5_0"), "{metrics}");
}

#[test]
fn of_very_many_bad_adapters_all_are_suspects_and_the_worst_are_quoted() {
    let files = Files::of(&[]);
    for number in 0..120 {
        let path = format!("n7/class/infiniband/mlx5_{number}/ports/1/counters/symbol_error");
        files.write(&path, (1000 + number).to_string());
    }
    let alarm = &files.ibwhy(&["host", "--sysfs", "n7", "--format", "json"]).alarms()[0];
    let evidence = texts(&alarm["evidence"]);
    assert_eq!(alarm["suspects"].as_array().unwrap().len(), 120);
    assert!(evidence[0].contains("mlx5_119") && evidence[100] == "and 20 more lines");
}

#[test]
fn many_broken_adapters_are_suspects_and_a_trouble_of_many_says_why_none_is() {
    let alarm_of = |message: &str| {
        let line =
            |host| format!("Mar  3 10:15:02 n{host} kernel: mlx5_core 0000:3b:00.0{message}\n");
        let log: String = (1..=12).chain([9]).map(line).collect();
        ibwhy_on(log, &["explain", "--format", "json"]).alarms().remove(0)
    };
    let broken =
        alarm_of(": poll_health:835:(pid 0): device's health compromised - reached miss count");
    assert_eq!(broken["suspects"].as_array().unwrap().len(), 12);
    assert_eq!(broken["suspects"][0]["host"], "n9");
    let down = alarm_of(": Port module event[error]: module 0, Cable error, Bus stuck");
    assert!(down["explanation"].as_str().unwrap().contains("12 hosts or adapters"), "{down}");
}
