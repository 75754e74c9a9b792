//! Input past a limit ends soon, in little memory, with a message.

mod ethernet;
mod exports;
mod sacct;
mod site_file;
mod tools;

use std::io::Write;
use std::os::unix::fs::symlink;

use crate::carriers::tar;
use crate::command::{Files, Run};

const RECORD: &str = "ib0: failed send event (status=2, wrid=1 vend_err 6f)\n";

/// Runs with at most 400 MiB of data, and four minutes of an unoptimised build's processor time.
fn capped(files: &Files, args: &[&str]) -> Run {
    let script = r#"ulimit -d 409600 && ulimit -t 240 && exec "$0" explain --threads 2 "$@""#;
    let mut shell = assert_cmd::Command::new("sh");
    shell.current_dir(&files.0).args(["-c", script, env!("CARGO_BIN_EXE_ibwhy")]).args(args);
    Run::of(shell.timeout(std::time::Duration::from_secs(600)))
}

fn explain_capped(files: &Files) -> Run {
    capped(files, &["."])
}

/// `content` must be read whole, and the report, which is returned, must say `phrase`.
fn assert_read(content: impl AsRef<[u8]>, phrase: &str) -> String {
    let files = Files::of(&[]);
    files.write("input", content);
    let run = explain_capped(&files);
    let report = unwrapped(&run);
    assert!(run.status < 2 && report.contains(phrase), "{run:?}");
    report
}

/// `content` must be refused for `reason`, and a good log beside it still read.
pub fn assert_refused(content: impl AsRef<[u8]>, reason: &str) {
    let files = Files::of(&[("good", RECORD)]);
    files.write("bad", content);
    let run = explain_capped(&files);
    assert!(
        run.status == 2 && run.stderr.contains(reason) && run.stdout.contains("status 2"),
        "{run:?}"
    );
}

/// The report on one line, so that a phrase is found wherever it was wrapped.
fn unwrapped(run: &Run) -> String {
    run.stdout.replace('\n', " ") + &run.stderr
}

fn packed(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

#[test]
fn ranks_that_print_their_tracebacks_in_step_are_all_read() {
    let lines = [
        "Traceback (most recent call last):",
        "  File \"train.py\", line 7, in <module>",
        "ValueError: no such split",
    ];
    for ranks in [1000, 70_000] {
        let of_all = |line| (0..ranks).map(move |rank| format!("[rank{rank}]: {line}\n"));
        let log: String = lines.into_iter().flat_map(of_all).collect();
        assert_read(log, &format!("ranks 0-{}", ranks - 1));
    }
}

#[test]
fn a_terabyte_packed_into_kilobytes_is_refused() {
    let gibibyte = packed(&vec![b'x'; 1 << 24]).repeat(64);
    assert_refused(packed(&gibibyte).repeat(1000), "unpacks to over 1,000 times its size");
}

#[test]
fn nesting_ends_at_eight_layers() {
    let nested = |layers| (0..layers).fold(RECORD.as_bytes().to_vec(), |inner, _| packed(&inner));
    assert_refused(nested(9), "more than 8 layers deep");
    assert_eq!(crate::command::ibwhy_on(nested(8), &["explain"]).status, 1);
}

#[test]
fn a_members_name_cannot_fill_the_memory() {
    assert_refused(tar(&[(&"n".repeat(2 << 20), b"")]), "header of more than 1 MiB");
}

#[test]
fn too_many_nodes_or_tables_are_refused() {
    let nodes = (0..50_000).map(|guid| format!("Ca 1 \"H-{guid:016x}\"\n"));
    assert_refused(nodes.collect::<String>(), "more than 49,152 nodes");
    let table =
        |guid| format!("Unicast lids [0-1] of switch Lid 1 guid {guid:#x} (s):\n0x0001 001\n");
    assert_refused((0..9000).map(table).collect::<String>(), "more than 8,192 forwarding tables");
}

#[test]
fn a_route_of_too_many_hops_is_refused() {
    let run = crate::command::ibwhy(&["trace", "-D", &format!("0{}", ",1".repeat(64)), "-"]);
    assert!(run.status == 2 && run.stderr.contains("at most 63 hops"), "{run:?}");
}

#[test]
fn loops_pipes_devices_and_sparse_files_in_a_folder_are_passed_over() {
    let files = Files::of(&[("logs/good", RECORD)]);
    for (target, name) in [("..", "up"), ("self", "self"), ("/dev/zero", "zero")] {
        symlink(target, files.path(&format!("logs/{name}"))).unwrap();
    }
    nix::unistd::mkfifo(&files.path("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    std::fs::File::create(files.path("lastlog")).unwrap().set_len(1 << 40).unwrap();
    let run = explain_capped(&files);
    assert!(run.status == 1 && run.stdout.contains("with 1 RDMA record."), "{run:?}");
}

#[test]
fn a_million_hosts_and_queue_pairs_are_counted_exactly() {
    let files = Files::of(&[]);
    let mut log = std::io::BufWriter::new(std::fs::File::create(files.path("log")).unwrap());
    for number in 0..1_000_000 {
        writeln!(log, "n{number}: rxe0: qp#{number} make_send_cqe: non-flush error status = 12")
            .unwrap();
    }
    log.flush().unwrap();
    let report = unwrapped(&explain_capped(&files));
    assert!(report.contains("1,000,000 records") && report.contains("too varied"), "{report}");
}

#[test]
fn an_old_storm_of_flushes_leaves_todays_error_its_peer() {
    let record = |date: &str, host: u32, peer: u32, status: u32| {
        format!(
            "[{date} 10:15:02] n{host}:1:2 [0] transport/net_ib.cc:1295 NCCL WARN NET/IB : \
             Got completion from peer 10.0.0.{peer}<41002> with error {status}, opcode 0, len 0, \
             vendor err 129 (Recv)\n"
        )
    };
    let old: String = (0..60_000).map(|n| record("2026-05-17", n / 240, n % 240, 5)).collect();
    let today: String = (1..5).map(|host| record("2026-06-17", host, 251, 12)).collect();
    let report = unwrapped(&explain_capped(&Files::of(&[("old", &old), ("today", &today)])));
    assert!(
        report.contains("10.0.0.251") && report.contains("60,000 flushed completions"),
        "{report}"
    );
}

#[test]
fn ever_new_errors_on_ever_new_days_make_a_bounded_report() {
    let record = |number: u32| {
        let (year, month, day) = (2001 + number / 336, 1 + number / 28 % 12, 1 + number % 28);
        format!(
            "{year}-{month:02}-{day:02} 10:00:00 n1 kernel: ib0: failed send event (status={}, wrid=1 vend_err 6f)\n",
            1 + number % 4
        )
    };
    let run = explain_capped(&Files::of(&[("log", &(0..60_000).map(record).collect::<String>())]));
    assert!(
        run.stdout.contains("60,000 RDMA records") && run.stdout.lines().count() < 100,
        "{run:?}"
    );
}
