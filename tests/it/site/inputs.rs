//! Inputs for these tests, and what their reports say.

use serde_json::Value;

use crate::command::{Files, Run};

/// What `clush ibstat` prints. Each adapter is `MODEL RATE`, and rate 0 is down; `-` is not there.
pub fn ibstat(host: &str, adapters: &[&str]) -> String {
    let mut text = String::new();
    for (number, adapter) in adapters.iter().enumerate() {
        let Some((model, rate)) = adapter.split_once(' ') else { continue };
        let (state, rate) = if rate == "0" { ("Down", "10") } else { ("Active", rate) };
        let firmware = if model == "MT4129" { "28.39.1002" } else { "22.36.1010" };
        let lines = format!(
            "CA 'mlx5_{number}'\n\tCA type: {model}\n\tNumber of ports: 1\n\tFirmware version: {firmware}\n\tPort 1:\n\t\tState: {state}\n\t\tRate: {rate}\n\t\tBase lid: 65535\n\t\tLink layer: InfiniBand"
        );
        text.extend(lines.lines().map(|line| format!("{host}: {line}\n")));
    }
    text
}

/// `explain` of `inputs` under the site file `site`.
pub fn explain_as(format: &str, site: &str, inputs: &[&str]) -> Run {
    let files = Files::of(&[("site.toml", site)]);
    for (index, text) in inputs.iter().enumerate() {
        files.write(&format!("in/{index}"), text);
    }
    files.ibwhy(&["explain", "--config", "site.toml", "--format", format, "in"])
}

pub fn explain(site: &str, inputs: &[&str]) -> Run {
    explain_as("json", site, inputs)
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The headlines above `info`, sorted.
pub fn alarms(run: &Run) -> Vec<String> {
    let mut summaries: Vec<_> = run.alarms().iter().map(|it| text(&it["summary"])).collect();
    summaries.sort();
    summaries
}

/// The text report, unwrapped.
pub fn words(run: &Run) -> String {
    Vec::from_iter(run.stdout.split_whitespace()).join(" ")
}
