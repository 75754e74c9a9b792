//! `sacct`'s rows, and their lists of nodes.

use super::assert_read;

const HEADING: &str = "JobID|State|NodeList\n";
const LOST_NODE: &str = "7|NODE_FAIL|gpu07\n";
const VERDICT: &str = "Job 7: node gpu07 failed";

#[test]
fn nodes_are_limited_over_all_headings_and_the_report_says_so() {
    // Each takes most of the room, and names few hosts.
    let rows = (10..60).map(|job| format!("{HEADING}{job}|COMPLETED|n[1-1000000/1000]\n"));
    let report = assert_read(rows.collect::<String>() + LOST_NODE, VERDICT);
    assert!(report.contains("did not keep those of 49 jobs"), "{report}");
}

#[test]
fn an_awkward_list_of_nodes_leaves_the_other_rows_read() {
    let terms = Vec::from_iter((0..20_000).map(|it| format!("r{it}n{}", it * 7))).join(",");
    let long_name = "n".repeat(100_000) + "[1-100000]";
    let lists = [&terms, &long_name, "n[1-9/0]", "n[1-4000000000]", "n[1-400000]!n[1-400000]"];
    let rows = (10..).zip(lists).map(|(job, list)| format!("{job}|COMPLETED|{list}\n"));
    assert_read(format!("{HEADING}{}{LOST_NODE}", rows.collect::<String>()), VERDICT);
}

#[test]
fn a_wide_heading_is_not_gone_through_for_each_row() {
    let rows: String = (10..10_000).map(|job| format!("7.{job}|COMPLETED\n")).collect();
    let heading = format!("{}{}\n", HEADING.trim_end(), "|c".repeat(300_000));
    assert_read(heading + &rows + LOST_NODE, VERDICT);
}
