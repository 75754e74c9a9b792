//! One fault is one incident, and keeps its key from one report to the next.

use std::collections::BTreeSet;

use ibwhy::Incident;

use crate::judgement::{nccl, nccl_start};
use crate::scenarios::{diagnose, outline};
use crate::tree::Tree;

/// Twenty jobs of three hosts, of which each lost its first host's GPU in the hour that `hour` gives.
fn assert_twenty_gpus_are_named(hour: fn(u8) -> u8) {
    let (mut inputs, mut messages) = (Vec::new(), String::new());
    for job in 1..=20 {
        let (host, address) = (format!("job{job:02}a"), format!("192.0.2.{job}"));
        let minute = format!("2026-04-02T{:02}:30", hour(job));
        let mut log = nccl_start("2026-04-01T18:00:00", &host, &address, "IB");
        for reporter in ["b", "c"].map(|letter| host.replace('a', letter)) {
            log += &nccl(&format!("{minute}:20"), &reporter, &address, 12, 129);
        }
        inputs.push((format!("slurm-{job}.out"), log));
        messages += &format!(
            "{minute}:05 {host} kernel: NVRM: Xid (PCI:0000:9a:00): 79, pid=411, GPU has fallen off the bus.\n"
        );
    }
    inputs.push(("messages".to_owned(), messages));

    let incidents = diagnose(&inputs);
    let verdict =
        |it: &Incident| (it.suspects.first().map(ToString::to_string), it.causes[0].id, it.count);
    let mut verdicts: Vec<_> = incidents.iter().map(verdict).collect();
    verdicts.sort();
    let wanted = (1..=20).map(|job| (Some(format!("job{job:02}a")), "gpu-fault", 3));
    assert_eq!(verdicts, Vec::from_iter(wanted), "{}", outline(&incidents));
    assert_eq!(BTreeSet::from_iter(incidents.iter().map(|it| &it.key)).len(), 20);
}

#[test]
fn twenty_jobs_that_died_of_twenty_gpus_are_twenty_incidents() {
    assert_twenty_gpus_are_named(|job| job);
}

#[test]
fn twenty_gpus_that_failed_in_one_minute_are_twenty_incidents() {
    assert_twenty_gpus_are_named(|_| 12);
}

/// Each is routed over the cable between leaf2 and spine1.
const ACROSS_ONE_CABLE: [(u8, u8); 6] = [(1, 5), (3, 7), (9, 5), (11, 7), (15, 7), (5, 13)];

fn of_timeouts(topology: String, pairs: &[(u8, u8)]) -> Incident {
    let timeout = |(host, peer): &(u8, u8)| {
        nccl("2026-04-02 12:00:00", &format!("gpu{host:02}"), &format!("192.0.2.{peer}"), 12, 129)
    };
    let hosts = (1..=16).map(|host| format!("192.0.2.{host} gpu{host:02}\n"));
    let mut incidents = diagnose(&[
        ("topology", topology),
        ("routes", Tree::default().dump_fts()),
        ("hosts", "127.0.0.1 localhost\n".to_owned() + &hosts.collect::<String>()),
        ("job.out", pairs.iter().map(timeout).collect()),
    ]);
    incidents.remove(0)
}

#[test]
fn the_key_stays_when_the_confidence_rises() {
    let [early, late] = [&ACROSS_ONE_CABLE[..3], &ACROSS_ONE_CABLE]
        .map(|pairs| of_timeouts(Tree::default().ibnetdiscover(), pairs));
    assert!(early.confidence < late.confidence, "{}", outline(&[early, late]));
    assert_eq!(early.key, late.key);
}

#[test]
fn the_key_stays_when_a_switch_is_renamed() {
    let [before, after] = ["leaf2", "tor-b7"].map(|name| {
        of_timeouts(Tree::default().ibnetdiscover().replace("leaf2", name), &ACROSS_ONE_CABLE)
    });
    assert!(after.summary.contains("tor-b7"), "{}", after.summary);
    assert_eq!(before.key, after.key);
}
