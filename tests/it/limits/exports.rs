//! Log systems' exports.

use super::{RECORD, assert_read, assert_refused};

const TABLE: &str = "Time,Line\n2026-04-02 13:00:00,started\n";
const ENTRY: &str = r#"{"@timestamp":"2026-04-02T11:00:00Z","message":"started"}"#;

#[test]
fn a_row_of_endless_cells_is_refused() {
    assert_refused(TABLE.to_owned() + &",".repeat(64 << 20), "a row has over 8 MiB");
}

#[test]
fn a_journals_field_cannot_claim_the_memory() {
    let start = b"__REALTIME_TIMESTAMP=1775127600100000\nMESSAGE\n";
    assert_refused([&start[..], &[0xfe; 8], &[b'a'; 5000]].concat(), "cut off or damaged");
}

#[test]
fn a_journals_field_past_the_limit_is_refused() {
    let start = b"__REALTIME_TIMESTAMP=1775127600100000\nMESSAGE\n";
    let size = (200u64 << 20).to_le_bytes();
    assert_refused([&start[..], &size, &vec![b'a'; 129 << 20]].concat(), "over 128 MiB");
}

#[test]
fn a_deep_document_is_refused() {
    assert_refused(format!("[\n{ENTRY},{}", "[".repeat(500_000)), "recursion limit");
}

#[test]
fn a_long_host_is_not_repeated_for_each_line_of_its_entry() {
    let entry = serde_json::json!({
        "@timestamp": "2026-04-02T11:00:01Z",
        "host": "h".repeat(500_000),
        "message": "a\n".repeat(20_000) + RECORD,
    });
    assert_read(format!("{ENTRY}\n{entry}\n"), "with 1 RDMA record");
}
