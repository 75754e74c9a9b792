//! `deploy/kubernetes`: the plug-in for node-problem-detector, and the manifests' command lines.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::command::{Files, Run};
use crate::exporter::await_page;
use crate::host::host_with;
use crate::lab::Running;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/kubernetes");
const SCRIPT: &str = include_str!("../../deploy/kubernetes/npd-check");
const MONITOR: &str = include_str!("../../deploy/kubernetes/npd-monitor.json");
const CONTAINERFILE: &str = include_str!("../../deploy/Containerfile");

// node-problem-detector's `pkg/custompluginmonitor/types/types.go`.
const OK: i32 = 0;
const NON_OK: i32 = 1;
const UNKNOWN: i32 = 2;

const PORT_DOWN: [(&str, &str); 2] =
    [("mlx5_1/ports/1/state", "1: DOWN"), ("mlx5_1/ports/1/lid", "0x7")];

/// `args` with the site file's folder in the working directory, and a copy of sysfs for the host.
fn local(args: &Value) -> Vec<String> {
    let args = args.as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
    args.chain(["--sysfs=n7"]).map(|arg| arg.replace("=/etc/ibwhy/", "=")).collect()
}

/// A host with these changes, an empty site file and kernel log, and ibwhy beside the script.
fn node(changes: &[(&str, &str)]) -> Files {
    let files = host_with(changes);
    files.write("ibwhy.toml", "");
    files.write("kmsg", "");
    symlink(env!("CARGO_BIN_EXE_ibwhy"), files.path("ibwhy")).unwrap();
    files
}

fn check_with(files: &Files, script: &str) -> (i32, String) {
    let monitor: Value = serde_json::from_str(MONITOR).unwrap();
    files.write("npd-check", script.replace("/dev/kmsg", "kmsg"));
    let mut shell = assert_cmd::Command::new("sh");
    shell.current_dir(&files.0).arg(files.path("npd-check"));
    let run = Run::of(shell.args(local(&monitor["rules"][0]["args"])));
    let most = monitor["pluginConfig"]["max_output_length"].as_u64().unwrap();
    assert!(run.stdout.len() as u64 <= most && run.stdout.lines().count() <= 1, "{run:?}");
    (run.status, run.stdout)
}

fn check(files: &Files) -> (i32, String) {
    check_with(files, SCRIPT)
}

#[test]
fn a_fault_is_the_conditions_message_unless_it_is_known() {
    assert_eq!(check(&node(&[])), (OK, String::new()));
    let files = node(&PORT_DOWN);
    let (status, message) = check(&files);
    assert!(status == NON_OK && message.contains("mlx5_1"), "{status}: {message}");
    files.write("ibwhy.toml", "[[known]]\npart = 'n7:mlx5_1'\nreason = 'x'\nuntil = 2999-01-01\n");
    assert_eq!(check(&files).0, OK);
}

#[test]
fn a_mistake_in_the_site_file_is_unknown() {
    let files = node(&PORT_DOWN);
    files.write("ibwhy.toml", "[[expect]]\nprots = 8\n");
    let (status, message) = check(&files);
    assert!(status == UNKNOWN && message.contains("ibwhy.toml"), "{status}: {message}");
}

#[test]
fn without_the_kernels_log_there_is_a_fault_or_no_answer() {
    for (changes, status) in [(&[][..], UNKNOWN), (&PORT_DOWN, NON_OK)] {
        let files = node(changes);
        std::fs::remove_file(files.path("kmsg")).unwrap();
        assert_eq!(check(&files).0, status);
    }
}

#[test]
fn a_crash_or_a_hang_is_unknown() {
    let impatient = SCRIPT.replace("KILL 20", "KILL 1");
    for ibwhy in [
        "echo half a reason; exit 2",
        "seq 10000 >&2; exit 101",
        "echo half a reason; kill -KILL $$",
        "echo version GLIBC_2.39 not found >&2; exit 1",
        "exec sleep 60",
    ] {
        let files = Files::of(&[("kmsg", ""), ("ibwhy", &format!("#!/bin/sh\n{ibwhy}\n"))]);
        std::fs::set_permissions(files.path("ibwhy"), PermissionsExt::from_mode(0o755)).unwrap();
        let (status, message) = check_with(&files, &impatient);
        assert!(status == UNKNOWN && message.starts_with("not checked"), "{ibwhy}: {message}");
    }
}

/// The pod of a DaemonSet, or of a patch for one.
fn pod(name: &str) -> Value {
    manifest(name)["spec"]["template"]["spec"].clone()
}

fn manifest(name: &str) -> Value {
    let script = "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)";
    let mut python = assert_cmd::Command::new("/usr/bin/python3");
    Run::of(python.current_dir(FOLDER).args(["-c", script, name])).json()
}

#[test]
#[ignore = "needs Python's yaml"]
fn the_daemon_sets_arguments_serve_its_probe() {
    let (files, container) = (node(&[]), &pod("exporter.yml")["containers"][0]);
    files.write("ibwhy.toml", manifest("site.yml")["data"]["ibwhy.toml"].as_str().unwrap());
    let free =
        std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let listen = format!("$(NODE_IP):{}", container["ports"][0]["containerPort"]);
    let mut ibwhy = Command::new(env!("CARGO_BIN_EXE_ibwhy"));
    ibwhy.args(local(&container["args"]).iter().map(|arg| arg.replace(&listen, &free)));
    let _server = Running(ibwhy.current_dir(&files.0).stdin(Stdio::null()).spawn().unwrap());
    let probe = container["readinessProbe"]["httpGet"]["path"].as_str().unwrap();
    await_page(&free, probe, "200 OK");
}

#[test]
#[ignore = "needs Python's yaml"]
fn the_patch_installs_what_the_monitor_runs_from_this_versions_image() {
    let (patch, image) = (pod("npd-patch.yml"), concat!("ibwhy:", env!("CARGO_PKG_VERSION")));
    let installer = &patch["initContainers"][0];
    assert!(installer["image"] == image && pod("exporter.yml")["containers"][0]["image"] == image);

    let command: Vec<String> = serde_json::from_value(installer["command"].clone()).unwrap();
    let (folder, sources) = command[1..].split_last().unwrap();
    let mut installed = Vec::new();
    for (from, name) in sources.iter().map(|path| path.rsplit_once('/').unwrap()) {
        let copies = |line: &str| line.contains(name) && line.ends_with(&format!(" {from}/"));
        assert!(CONTAINERFILE.lines().any(copies), "the image has no {from}/{name}");
        installed.push(format!("{folder}/{name}"));
    }
    let monitor: Value = serde_json::from_str(MONITOR).unwrap();
    let flag = patch["containers"][0]["args"][0].as_str().unwrap();
    for path in [monitor["rules"][0]["path"].as_str().unwrap(), flag.split_once('=').unwrap().1] {
        assert!(installed.iter().any(|it| it == path), "{path} is not among {installed:?}");
    }
}
