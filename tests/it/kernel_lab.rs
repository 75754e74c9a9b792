//! A real kernel with Soft-RoCE, under QEMU.

mod fabric;

use std::process::Command;

use serde_json::Value;

/// The binary of the library's own tests, one of which must run in the guest.
fn unit_tests() -> String {
    let built = Command::new(env!("CARGO"))
        .args(["test", "--lib", "--no-run", "--message-format", "json"])
        .output()
        .unwrap();
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    messages.flatten().find_map(|message| Some(message["executable"].as_str()?.to_owned())).unwrap()
}

#[test]
#[ignore = "needs Debian's QEMU, kernel and libibverbs; .ci/run has them"]
fn real_failures_are_reported_with_the_counters_that_moved() {
    let results = tempfile::tempdir().unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernel/run");
    assert!(
        Command::new(script)
            .arg("host")
            .arg(results.path())
            .args([env!("CARGO_BIN_EXE_ibwhy"), &unit_tests()])
            .status()
            .unwrap()
            .success()
    );
    let read = |name: &str| std::fs::read_to_string(results.path().join(name)).unwrap_or_default();
    let printed = read("host.console") + &read("host.out");
    assert!(printed.contains("test result: ok. 1 passed"), "{printed}");

    let report: Value = serde_json::from_str(&read("report.json")).expect(&printed);
    for (status, counter) in [
        (10, "belongs to fail (pid"),
        (12, "retry_exceeded_err at"),
        (13, "retry_rnr_exceeded_err at"),
    ] {
        let mut incidents = report["incidents"].as_array().unwrap().iter();
        let incident = incidents
            .find(|it| it["summary"].as_str().unwrap().contains(&format!("status {status}")));
        let evidence = incident
            .unwrap_or_else(|| panic!("no status {status} in {report}\n{printed}"))["evidence"]
            .to_string();
        assert!(
            evidence.contains(counter) && (status == 10 || evidence.contains("rose by")),
            "{evidence}"
        );
    }
}
