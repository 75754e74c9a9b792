//! Finding the site file, its mistakes, and `site write`.

use super::inputs::{alarms, explain, ibstat, words};
use crate::command::{Files, Run, command, ibwhy_on};
use crate::host::host_with;
use crate::rack::Rack;

fn check(text: impl AsRef<[u8]>) -> Run {
    let files = Files::of(&[]);
    files.write("s", text);
    files.ibwhy(&["site", "check", "--config", "s"])
}

#[test]
fn a_mistake_is_an_error_that_gives_its_line() {
    let rule = "[[rule]]\nprogram = 'p'\n";
    for (text, wanted) in [
        ("[[expect]]\nports = 8\nrat = 400", "s:3: unknown field `rat`"),
        ("[[expect]]\n\nports = 'eight'", "s:3: invalid type"),
        ("[[expect]]\nrate = nan", "s:2: give a number above 0"),
        ("[[expect]]\nfirmware = 28.39", "s:2: give a version in quotes"),
        ("\n[[expect]]\nhosts = 'a'", "s:2: this entry expects nothing"),
        ("[[expect]]\nports = 1\nhosts = 'n[1-'", "s:3: 'n[1-' is no list"),
        ("[[expect]]\nports = 1\nhosts = 'n[1-999999999]'", "s:3: the file's lists have more"),
        ("[[cables]]\nfrom = 'l[1-9999]:[1-9999]'\nto = 'a'", "s:2: the file's lists have more"),
        ("[[cables]]\nfrom = 'l:[1-4]'\nto = 'n[1-3]'", "s:3: `from` has 4 ends, and `to` has 3"),
        (
            "[[cables]]\nfrom = 'l:1'\nto = 'a'\n[[cables]]\nfrom = 'l:1'\nto = 'b'",
            "s:5: l:1 has a cable",
        ),
        ("[[known]]\npart = 'a'\nreason = 'r'", "s:1: missing field `until`"),
        ("[[known]]\npart = 'a'\nreason = 'r'\nuntil = 'soon'", "s:4: give a date"),
        ("[[known]]\npart = 'n[1-2]'\nreason = 'r'\nuntil = 2030-01-01", "s:2: name one part"),
        ("[[knwon]]\n", "s:1: unknown field `knwon`"),
        ("# a\nports = = 8", "s:2: "),
        (&format!("{rule}text = 'failed {{stauts}}'\nexample = ''"), "s:3: {stauts} is no field"),
        (&format!("{rule}text = 'failed {{status'\nexample = ''"), "s:3: a { has no }"),
        (&format!("{rule}text = 'e {{status}}'\nexample = 'e 1'"), "s:3: it needs 6 bytes"),
        (&format!("{rule}text = 'lost peer {{peer}}'\nexample = ''"), "s:3: its fields do not say"),
        (&format!("{rule}text = 'failed {{status}}'\nexample = 'fell 1'"), "s:4: the rule's text"),
    ] {
        let run = check(text);
        assert!(run.status == 2 && run.stderr.contains(wanted), "{text}: {run:?}");
    }
}

#[test]
fn a_file_past_the_limit_is_refused_and_one_from_windows_is_read() {
    assert!(check("#".repeat(5 << 20)).stderr.contains("larger than 4 MiB"));
    let text = "\u{feff}[[expect]]\r\nports = 8\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert!(check(bytes).stdout.contains("is valid: 1 expectation"));
    }
}

#[test]
fn the_flag_overrules_the_variable_and_a_named_file_must_exist() {
    let files = Files::of(&[("good", ""), ("bad", "x = 1")]);
    let status = |variable: &str, args: &[&str]| {
        let mut command = command();
        command.current_dir(&files.0).env("IBWHY_CONFIG", variable).args(["explain", "good"]);
        Run::of(command.args(args)).status
    };
    assert_eq!(
        [status("bad", &[]), status("bad", &["--config", "good"]), status("none", &[])],
        [2, 0, 2]
    );
}

#[test]
fn a_site_file_among_the_inputs_leaves_the_all_clear_only_if_it_is_applied() {
    let (site, listing) = ("[[expect]]\nports = 1\n", ibstat("n1", &["MT4129 400"]));
    let files = Files::of(&[("in/ibstat", &listing), ("in/site.toml", site)]);
    let applied = words(&files.ibwhy(&["explain", "--config", "./in/site.toml", "in"]));
    assert!(applied.contains("No RDMA failure") && !applied.contains("site.toml"), "{applied}");
    let unused = words(&files.ibwhy(&["explain", "in"]));
    assert!(!unused.contains("No RDMA failure"), "{unused}");
    assert!(unused.contains("Did not apply the site file in/site.toml"), "{unused}");
}

#[test]
fn a_site_file_alone_or_other_toml_gives_no_all_clear() {
    let listing = ibstat("n1", &["MT4129 400"]);
    let files = Files::of(&[
        ("alone/site.toml", "[[expect]]\nports = 1\n"),
        ("other/ibstat", &listing),
        ("other/job.toml", "steps = 100\n"),
    ]);
    for folder in ["alone", "other"] {
        let said = words(&files.ibwhy(&["explain", folder]));
        assert!(said.contains("Recognised nothing in 1 file"), "{said}");
    }
}

#[test]
fn check_lists_expired_entries_as_text() {
    let run = check("[[known]]\npart = 'leaf1:7'\nreason = \"a\\u001b[2Jb\"\nuntil = 2020-01-01");
    assert!(run.stdout.contains("expired: leaf1:7 was known until 2020-01-01"), "{run:?}");
    assert!(run.stdout.contains("[2Jb") && !run.stdout.contains('\x1b'));
}

#[test]
fn a_good_host_fits_the_file_written_from_it_and_a_changed_one_does_not() {
    let written = host_with(&[]).ibwhy(&["site", "write", "--sysfs", "n7"]);
    let wanted = "hosts = \"n7\"\ndevices = \"mlx5_[0-2]\"\nports = 3\nrate = 400\nfirmware = \"28.1\"\npcie_speed = 32\npcie_width = 16\n";
    assert!(written.status == 0 && written.stdout.ends_with(wanted), "{written:?}");
    for (changes, status) in [(&[][..], 0), (&[("mlx5_2/ports/1/state", "1: DOWN")], 1)] {
        let files = host_with(changes);
        files.write("s", &written.stdout);
        assert_eq!(files.ibwhy(&["host", "--sysfs", "n7", "--config", "s"]).status, status);
    }
}

#[test]
fn like_hosts_share_their_entries() {
    let adapters = ["MT4129 400", "MT4125 100", "MT4129 400", "MT4125 0"];
    let listing = ibstat("gpu01", &adapters) + &ibstat("gpu02", &adapters);
    let site = ibwhy_on(listing.clone(), &["site", "write", "-"]).stdout;
    assert_eq!(site.matches("hosts = \"gpu[01-02]\"").count(), 2, "{site}");
    assert!(site.contains("devices = \"mlx5_[0,2]\"\nports = 2\nrate = 400"), "{site}");
    assert_eq!(alarms(&explain(&site, &[&listing])), [""; 0]);
}

#[test]
fn a_fabric_fits_the_file_written_from_it_whatever_its_switches_are_called() {
    let topology = Rack::default().ibnetdiscover();
    let site = ibwhy_on(topology.clone(), &["site", "write", "-"]).stdout;
    assert!(
        site.contains("from = \"leaf2:[1-12]\"\nto = \"gpu[01-12]:mlx5_1\"\nrate = 200"),
        "{site}"
    );
    assert!(site.contains("from = \"leaf2:[13-14]\"\nto = \"spine1:[3-4]\""), "{site}");
    for name in ["leaf1", "Quantum Mellanox Technologies", "a'b\\c, d:e", "x[1-9]", "\x1b[2J"] {
        let renamed = topology.replace("leaf1", name).replace("spine1", "spine2");
        let site = ibwhy_on(renamed.clone(), &["site", "write", "-"]).stdout;
        let run = explain(&site, &[&renamed]);
        assert!(
            run.status == 0 && run.json()["left_out"] == serde_json::json!([]),
            "{site}{run:?}"
        );
    }
}

#[test]
fn writing_from_a_faulty_fabric_warns_and_from_nothing_fails() {
    let run = ibwhy_on(Rack::miscabled().ibnetdiscover(), &["site", "write", "-"]);
    assert!(run.status == 1 && run.stderr.contains("may take a fault for what is expected"));
    let run = ibwhy_on("hello\n", &["site", "write", "-"]);
    assert!(run.status == 2 && run.stdout.is_empty(), "{run:?}");
}
