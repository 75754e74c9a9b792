//! `verify` of this host's own adapter. Links are tested beside the sweep, and in `story`.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::command::{Files, Run};
use crate::host::host_with;

fn verify(files: &Files, args: &[&str]) -> Run {
    files.ibwhy(&[&["verify", "mlx5_1", "--sysfs", "n7", "--interval", "0.2"], args].concat())
}

#[test]
fn old_counts_pass_and_a_port_that_is_down_slow_or_unreadable_does_not() {
    for (change, status, wanted) in [
        (("mlx5_1/ports/1/counters/symbol_error", "900"), 0, "is 900, and not rising"),
        (("mlx5_0/ports/1/state", "1: DOWN"), 0, "Pass: n7 mlx5_1:1"),
        (("mlx5_1/ports/1/state", "1: DOWN"), 1, "link     fail     Down"),
        (("mlx5_1/ports/1/rate", "200 Gb/sec (2X NDR)"), 1, "link     fail"),
        (("mlx5_1/device/current_link_width", "8"), 1, "settings fail"),
        (("mlx5_1/ports/1/counters/symbol_error", "65535"), 2, "the counter is full"),
    ] {
        let run = verify(&host_with(&[change]), &[]);
        assert!(run.status == status && run.stdout.contains(wanted), "{run:?}");
    }
    let files = host_with(&[]);
    std::fs::remove_dir_all(files.path("n7/class/infiniband/mlx5_1/ports/1/counters")).unwrap();
    assert_eq!(verify(&files, &["--format", "json"]).json()["result"], "unknown");
}

#[test]
fn errors_that_rise_fail_it() {
    let (files, is_done) = (host_with(&[]), AtomicBool::new(false));
    let counter = files.path("n7/class/infiniband/mlx5_1/ports/1/counters/symbol_error");
    let run = std::thread::scope(|scope| {
        scope.spawn(|| {
            for count in (3..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                files.write("next", count.to_string());
                std::fs::rename(files.path("next"), &counter).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        });
        let run = files.ibwhy(&["verify", "mlx5_1", "--sysfs", "n7", "--interval", "1"]);
        is_done.store(true, Ordering::Relaxed);
        run
    });
    assert!(run.status == 1 && run.stdout.contains("symbol_error at mlx5_1:1 rose by"), "{run:?}");
}

#[test]
fn the_site_file_sets_the_rate_and_a_known_fault_is_no_pass() {
    let files = host_with(&[]);
    files.write("s", format!("[[expect]]\nrate = 800\n{}", super::known::known("n7")));
    assert_eq!(verify(&files, &["--config", "s"]).status, 1);
}

#[test]
fn a_name_that_means_nothing_is_an_error() {
    let run = host_with(&[]).ibwhy(&["verify", "mlx5_9", "--sysfs", "n7"]);
    assert!(run.status == 2 && run.stderr.contains("no link or adapter named 'mlx5_9'"), "{run:?}");
}
