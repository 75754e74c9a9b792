//! What cannot be read is named, and the rest is still reported.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::carriers::tar;
use crate::command::{Run, ibwhy, ibwhy_on};

pub const RECORD: &str = "ib0: failed send event (status=2, wrid=1 vend_err 6f)\n";

fn binary() -> Vec<u8> {
    (0..9000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect()
}

pub fn assert_partly_read(run: &Run, why: &str) {
    assert!(
        run.status == 2 && run.stderr.contains(why) && run.stdout.contains("status 2"),
        "{run:?}"
    );
}

#[test]
fn a_bad_file_among_good_ones_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    std::fs::write(path("good.log"), RECORD).unwrap();
    std::fs::write(path("core"), binary()).unwrap();
    assert_partly_read(
        &ibwhy(&["explain", &path("gone.log"), &path("good.log")]),
        "gone.log: No such file",
    );
    assert_partly_read(&ibwhy(&["explain", &path("core"), &path("good.log")]), "core: binary data");

    let run = ibwhy(&["explain", &path("")]);
    assert!(run.status == 1 && run.stdout.contains("Skipped 1 file"), "{run:?}");
}

#[test]
fn a_huge_line_is_skipped() {
    assert_partly_read(
        &ibwhy_on(format!("\n{}\n{RECORD}", "x".repeat(5 << 20)), &["explain"]),
        "line 2 is longer than 1 MiB",
    );
}

#[test]
fn a_cut_off_archive_gives_what_it_has() {
    let archive = tar(&[("a.log", RECORD.as_bytes()), ("b.log", &[b'\n'; 9000])]);
    assert_partly_read(&ibwhy_on(&archive[..4000], &["explain"]), "cut off");
    let packed = zstd::encode_all(
        (0..99_999).map(|n| format!("{n} {RECORD}")).collect::<String>().as_bytes(),
        1,
    )
    .unwrap();
    assert_partly_read(
        &ibwhy_on(&packed[..packed.len() / 2], &["explain"]),
        "cannot read past line",
    );
}

#[test]
fn control_characters_and_keys_are_never_printed() {
    let log = "Out of memory: Killed process 1 (\x1b]0;x\x07\u{9b}\u{202e})\n\
               Apr 02 11:00:00 000001 [7A1B2700] 0x01 -> osm_check: ERR 2F18: got sm_key 0x00000000005ec2e7\n";
    for args in [
        &["explain", "-v"][..],
        &["events"],
        &["events", "--format", "json"],
        &["explain", "--format", "json"],
    ] {
        let printed = ibwhy_on(log, args).stdout;
        assert!(
            printed.contains("2F18") && !printed.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{printed}"
        );
        assert!(!printed.contains("5ec2e7"), "{printed}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, RECORD.repeat(50_000)).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ibwhy"));
    let mut child = command
        .arg("events")
        .arg(log.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
