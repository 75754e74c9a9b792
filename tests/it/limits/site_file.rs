//! The site file.

use super::{RECORD, capped};
use crate::command::{Files, Run};

fn explain(site: &str) -> Run {
    capped(&Files::of(&[("site", site), ("log", RECORD)]), &["--config", "site", "log"])
}

fn expecting(hosts: &str) -> String {
    format!("[[expect]]\nports = 1\nhosts = '{hosts}'\n")
}

#[test]
fn a_site_file_past_a_limit_is_refused() {
    let rule = "[[rule]]\nprogram = 'p'\ntext = 'failed {status}'\nexample = 'failed 1'\n";
    for (site, reason) in [
        (expecting("a").repeat(4097), "more than 4096 [[expect]] entries"),
        (rule.repeat(257), "more than 256 [[rule]] entries"),
        ("[[expect]]\ndevices = 'mlx5_[0-1024]'".to_owned(), "more than 1024 devices"),
        (expecting(&"n".repeat(300)), "a name is longer than"),
        (expecting("n[1-9/0]"), "a step of 0"),
        (expecting("n[1-200000]!n[2-200000]").repeat(4000), "more than 524,288 names"),
        (format!("a = {}", "[".repeat(100_000)), "recursion depth"),
    ] {
        let run = explain(&site);
        assert!(run.status == 2 && run.stderr.contains(reason), "{reason}: {run:?}");
    }
}

#[test]
fn hosts_may_be_listed_one_by_one() {
    let hosts = Vec::from_iter((0..30_000).map(|it| format!("r{it}n{}", it * 7)));
    assert_eq!(explain(&expecting(&hosts.join(","))).status, 1);
}
