//! `--since` and `--until` drop only what is known to lie outside, and say so.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::command::{Run, command};

const RECORD: &str = "n3 kernel: ib0: failed send event (status=12, wrid=1 vend_err 81)\n";

/// Runs on a host whose clock is eight hours ahead of UTC.
fn run(times: &[&str], args: &[&str]) -> Run {
    let log: String = times.iter().map(|time| format!("{time} {RECORD}")).collect();
    Run::of(command().env("TZ", "CST-8").args(args).write_stdin(log))
}

fn kept(times: &[&str], bounds: &[&str]) -> usize {
    run(times, &[&["events"], bounds].concat()).stdout.lines().count()
}

#[test]
fn a_bound_with_no_zone_is_in_the_given_zone_or_the_hosts() {
    let times = ["2026-03-03T01:59:00Z", "2026-03-03T02:01:00Z", "2026-03-03T10:01:00Z"];
    assert_eq!(kept(&times, &["--since", "2026-03-03 10:00"]), 2);
    assert_eq!(kept(&times, &["--since", "2026-03-03 10:00", "--timezone", "UTC"]), 1);
    let zoneless = ["2026-03-03T09:59:00", "2026-03-03T10:01:00"];
    assert_eq!(kept(&zoneless, &["--since", "2026-03-03 10:00"]), 1);
}

#[test]
fn a_date_as_the_end_includes_that_day() {
    let times = ["2026-03-02T23:59:59", "2026-03-03T23:59:59", "2026-03-04T00:00:00"];
    assert_eq!(kept(&times, &["--since", "2026-03-03", "--until", "2026-03-03"]), 1);
}

#[test]
fn a_record_with_no_year_is_from_the_latest_year_that_fits() {
    let today = TimeZone::UTC.to_datetime(Timestamp::now());
    let yesterday = (today - 1.day()).strftime("%b %e 10:15:02").to_string();
    for days in [2, 300, 900] {
        assert_eq!(kept(&[&yesterday], &["--since", &(today - days.days()).date().to_string()]), 1);
    }
    assert_eq!(kept(&[&yesterday], &["--until", &(today - 9.days()).date().to_string()]), 0);
    let old = ["Mar  2 10:15:02", "Mar  3 10:15:02", "Mar  4 10:15:02"];
    let day = ["--since", "2019-03-03", "--until", "2019-03-03"];
    assert_eq!(kept(&old, &day), 1);
    assert_eq!(kept(&old, &[&day[..], &["--timezone", "UTC"]].concat()), 1);
}

#[test]
fn an_empty_period_is_refused() {
    let run = run(&[], &["explain", "--since", "2026-03-04", "--until", "2026-03-03"]);
    assert!(run.status == 2 && run.stderr.contains("--until is before --since"), "{run:?}");
}

#[test]
fn every_format_says_what_was_left_out() {
    for format in [
        &["explain"][..],
        &["explain", "--format", "json"],
        &["explain", "--format", "html"],
        &["events"],
    ] {
        let run = run(&["2026-03-02T10:00:00Z"], &[format, &["--since", "2026-03-03"]].concat());
        assert!((run.stdout + &run.stderr).contains("Left out 1 record"), "{format:?}");
    }
}
