//! What `--save`, `--metrics`, `collect -o` and `generate man` may replace, and who may read it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::command::{Files, Run, fixture};
use crate::host::healthy;

const LOG: &str = "Apr 02 11:00:00 000001 [7A1B2700] 0x01 -> osm_check: ERR 2F18: bad key\n";
const SNAPSHOT: &str = "host --sysfs n1 --save";
const METRICS: &str = "host --sysfs n1 --metrics";
const BUNDLE: &str = "collect --sysfs n1 --opensm osm -o";

/// A host and OpenSM's log, which all may read.
fn site() -> Files {
    let files = Files::of(&[("osm/opensm.log", LOG)]);
    healthy(&files, "n1");
    assert_eq!(shell(&files, "chmod -R a+rX n1 osm").status, 0);
    files
}

fn shell(files: &Files, script: &str) -> Run {
    let mut shell = assert_cmd::Command::new("sh");
    shell.current_dir(&files.0).env("IBWHY", env!("CARGO_BIN_EXE_ibwhy"));
    Run::of(shell.args(["-c", &format!("umask 022; {script}")]))
}

fn save(files: &Files, command: &str, name: &str) -> Run {
    shell(files, &format!("\"$IBWHY\" {command} {name}"))
}

fn text(files: &Files, name: &str) -> String {
    fs::read_to_string(files.path(name)).unwrap()
}

fn mode(files: &Files, name: &str) -> u32 {
    files.path(name).metadata().unwrap().permissions().mode() & 0o777
}

fn set_mode(files: &Files, name: &str, mode: u32) {
    fs::set_permissions(files.path(name), Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_file_is_replaced_only_by_its_own_kind() {
    let files = site();
    let writers = [("snapshot", SNAPSHOT), ("metrics", METRICS), ("bundle", BUNDLE)];
    for (name, command) in writers {
        assert_eq!(save(&files, command, name).status, 0);
    }
    files.write("subnet", fs::read(fixture("stored/1.snapshot")).unwrap());
    files.write("ticket", text(&files, "snapshot") + LOG);
    for name in ["snapshot", "metrics", "bundle", "subnet", "ticket", "osm/opensm.log"] {
        for (own, command) in writers {
            let before = text(&files, name);
            let run = save(&files, command, name);
            if name == own {
                assert_eq!(run.status, 0, "{run:?}");
            } else {
                assert!(run.status == 2 && run.stderr.contains("left as it is"), "{name} {run:?}");
                assert_eq!(text(&files, name), before);
            }
        }
    }
}

#[test]
fn a_bundle_with_no_log_is_still_no_snapshot() {
    let files = site();
    let statuses = ["collect --sysfs n1 -o", "collect --sysfs n1 -o", SNAPSHOT]
        .map(|command| save(&files, command, "bundle").status);
    assert_eq!(statuses, [0, 0, 2]);
}

#[test]
fn a_scan_refuses_a_topology_before_it_asks_the_subnet() {
    let files = Files::of(&[("good.topo", include_str!("../../samples/bad-cable/fabric.topo"))]);
    let run = files.ibwhy(&["scan", "-C", "none", "--save", "good.topo", "good.topo"]);
    assert!(run.status == 2 && run.stderr.contains("other than one snapshot"), "{run:?}");
}

#[test]
fn an_empty_file_is_filled_and_a_read_only_one_is_kept() {
    let files = site();
    files.write("snapshot", "");
    assert_eq!(save(&files, SNAPSHOT, "snapshot").status, 0);
    set_mode(&files, "snapshot", 0o444);
    let before = text(&files, "snapshot");
    assert!(save(&files, SNAPSHOT, "snapshot").stderr.contains("read-only"));
    assert!(before.contains("mlx5_2") && text(&files, "snapshot") == before);
}

#[test]
fn a_man_page_replaces_only_a_man_page() {
    let files = Files::of(&[]);
    assert_eq!([(); 2].map(|()| save(&files, "generate man", "man").status), [0, 0]);
    files.write("man/ibwhy.1", LOG);
    assert_eq!(save(&files, "generate man", "man").status, 2);
    assert_eq!(text(&files, "man/ibwhy.1"), LOG);
}

#[test]
fn what_is_incomplete_replaces_nothing_but_can_be_saved_anew() {
    let files = site();
    let writers = [("snapshot", SNAPSHOT), ("bundle", BUNDLE)];
    for (name, command) in writers {
        save(&files, command, name);
    }
    fs::remove_dir_all(files.path("n1/class/infiniband/mlx5_1/ports")).unwrap();
    for (name, command) in writers {
        let before = text(&files, name);
        let run = save(&files, command, name);
        assert!(run.status == 2 && run.stderr.contains("give a new name"), "{run:?}");
        assert_eq!(text(&files, name), before);
        save(&files, command, &format!("{name}.new"));
        assert!(text(&files, &format!("{name}.new")).contains("the ports of mlx5_1"));
    }
}

#[test]
fn a_link_is_written_through() {
    let files = site();
    fs::create_dir(files.path("kept")).unwrap();
    symlink("n1.bundle", files.path("kept/latest")).unwrap();
    symlink("kept/latest", files.path("link")).unwrap();
    for _first_dangling in 0..2 {
        assert_eq!(save(&files, BUNDLE, "link").status, 0);
        assert!(files.path("link").is_symlink() && files.path("kept/latest").is_symlink());
        assert!(text(&files, "kept/n1.bundle").contains("2F18"));
    }
}

#[test]
fn an_open_descriptor_is_written_in_place() {
    let files = site();
    files.write("all", "first\n");
    assert_eq!(save(&files, BUNDLE, "/dev/fd/3 3>> all").status, 0);
    assert!(text(&files, "all").starts_with("first\n{\"ibwhy\":1,"));
}

#[test]
fn a_failed_or_killed_save_leaves_the_old_file_and_no_other() {
    let files = site();
    fs::create_dir(files.path("out")).unwrap();
    save(&files, BUNDLE, "out/bundle");
    let before = text(&files, "out/bundle");
    // Past the limit, a write fails if the signal is ignored, and else ends the process.
    for (trap, status) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let script = format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$0\" {BUNDLE} out/bundle");
        let mut shell = Command::new("sh");
        shell.current_dir(&files.0).args(["-c", &script, env!("CARGO_BIN_EXE_ibwhy")]);
        assert_eq!(shell.output().unwrap().status.code(), status);
        assert_eq!(text(&files, "out/bundle"), before);
        assert_eq!(files.path("out").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_file_is_no_more_readable_than_what_it_is_made_from() {
    let metrics_of_log = "host --sysfs n1 osm --metrics";
    for (command, source, private) in [
        (BUNDLE, "osm/opensm.log", 0o600),
        (BUNDLE, "osm/opensm.log.1", 0o640),
        (BUNDLE, "osm", 0o700),
        (BUNDLE, "n1", 0o750),
        (SNAPSHOT, "n1/class/infiniband/mlx5_0/fw_ver", 0o600),
        (metrics_of_log, "osm/opensm.log", 0o600),
    ] {
        let files = site();
        files.write("osm/opensm.log.1", "older\n");
        set_mode(&files, "osm/opensm.log.1", 0o644);
        save(&files, command, "old");
        assert_eq!(mode(&files, "old"), 0o644, "{command}");
        set_mode(&files, source, private);
        for name in ["old", "new"] {
            save(&files, command, name);
            assert_eq!(mode(&files, name), 0o600, "{command} {source}");
        }
    }
}

#[test]
fn a_file_is_no_more_readable_than_the_one_it_replaces_or_the_umask() {
    let files = site();
    shell(&files, &format!("umask 027; \"$IBWHY\" {SNAPSHOT} snapshot"));
    assert_eq!(mode(&files, "snapshot"), 0o640);
    assert_eq!(save(&files, SNAPSHOT, "snapshot").status, 0);
    assert_eq!(mode(&files, "snapshot"), 0o640);
}
