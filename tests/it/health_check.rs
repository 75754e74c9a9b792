//! `deploy/slurm-health-check`, among stand-ins for the programs that it runs.

use std::os::unix::fs::PermissionsExt;

use crate::command::{Files, Run};

/// What the script asks of `scontrol` and `logger`, when `ibwhy` and `sinfo` do as given.
fn actions(ibwhy: &str, sinfo: &str) -> String {
    let files = Files::of(&[]);
    let echo = "echo \"${0##*/} $*\"";
    for (name, body) in [("ibwhy", ibwhy), ("sinfo", sinfo), ("scontrol", echo), ("logger", echo)] {
        files.write(name, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(files.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let script = include_str!("../../deploy/slurm-health-check")
        .replace("PATH=", &format!("PATH={}:", files.0.path().display()));
    let mut shell = assert_cmd::Command::new("sh");
    let run = Run::of(shell.env("SLURMD_NODENAME", "n7").args(["-c", &script]));
    assert_eq!(run.status, 0, "{run:?}");
    run.stdout
}

#[test]
fn a_fault_drains_a_node_unless_it_is_drained_already() {
    let fault = "echo link down; exit 1";
    assert_eq!(
        actions(fault, ":"),
        "scontrol update NodeName=n7 State=DRAIN Reason=ibwhy: link down\n"
    );
    assert_eq!(actions(fault, "echo n7"), "");
    assert_eq!(actions(":", ":"), "");
}

#[test]
fn a_check_that_fails_is_logged() {
    assert!(actions("exit 2", ":").starts_with("logger -t ibwhy"));
}
