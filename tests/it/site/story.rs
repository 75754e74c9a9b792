//! A rack's life on a simulated subnet.

use super::cabling::FIVE_FAULTS;
use super::inputs::{alarms, words};
use super::known::known;
use crate::command::Run;
use crate::lab::{Lab, wait_for};
use crate::rack::{Node, Rack};

const ERRORS: &str = "Cable leaf1:3 <-> gpu03 mlx5_0:1 has link errors";

fn at_leaf(lab: &mut Lab, command: &str, (leaf, port): (u8, u8), rest: &str) {
    lab.console(&format!("{command} \"{}\"[{port}] {rest}", Node::Leaf(leaf).id()));
}

/// Changes a link, and waits for OpenSM to have routed the subnet anew.
fn replug(lab: &mut Lab, command: &str, port: (u8, u8)) {
    let sweeps = |lab: &Lab| {
        std::fs::read_to_string(lab.path("opensm.log")).unwrap().matches("SUBNET UP").count()
    };
    let before = sweeps(lab);
    at_leaf(lab, command, port, "");
    wait_for("a sweep", || (sweeps(lab) > before).then_some(()));
}

fn verify(lab: &Lab, part: &str) -> Run {
    lab.ibwhy(&format!("verify {part} --interval 0.1 --config site.toml"))
}

#[test]
#[ignore = "needs ibsim and OpenSM"]
fn a_new_rack_shows_all_six_faults_also_beside_a_baseline_that_lacks_it() {
    let mut lab = Lab::of(&Rack::miscabled().ibnetdiscover());
    at_leaf(&mut lab, "PerformanceSet", (1, 3), "PortCounters.SymbolErrorCounter=900");
    let first_hosts = (1..=4).flat_map(|leaf| (3..=12).map(move |port| (leaf, port)));
    let older = first_hosts.fold(Rack::miscabled(), Rack::unplug);
    std::fs::write(lab.path("older"), older.snapshot("2026-03-01T06:00:00Z", |_, _| ().into()))
        .unwrap();
    std::fs::write(lab.path("site.toml"), super::cabling::plan()).unwrap();
    let mut wanted = [&FIVE_FAULTS[..], &[ERRORS]].concat();
    wanted.sort_unstable();
    for args in ["", " older", " --config site.toml", " older --config site.toml"] {
        assert_eq!(alarms(&lab.ibwhy(&format!("scan --format json{args}"))), wanted, "{args}");
    }
    for (part, status) in [
        ("gpu01", 0),
        ("gpu07", 1),
        ("gpu09:mlx5_0", 1),
        ("gpu11", 1),
        ("leaf4:15", 1),
        ("gpu99", 2),
    ] {
        assert_eq!(verify(&lab, part).status, status, "{:?}", verify(&lab, part));
    }
}

#[test]
#[ignore = "needs ibsim and OpenSM"]
fn a_link_breaks_is_marked_known_is_repaired_and_has_a_history() {
    let mut lab = Lab::of(&Rack::default().ibnetdiscover());
    std::fs::create_dir(lab.path("history")).unwrap();
    assert_eq!(lab.ibwhy("scan --save history/1").status, 0);
    let site = lab.ibwhy("site write history/1").stdout;
    std::fs::write(lab.path("site.toml"), &site).unwrap();
    let accepted = lab.ibwhy("scan --config site.toml");
    assert!(words(&accepted).starts_with("No RDMA failure found"), "{accepted:?}");

    replug(&mut lab, "Unlink", (3, 7));
    let broken = lab.ibwhy("scan history --config site.toml --format json --save history/2");
    assert_eq!(alarms(&broken), ["Cable leaf3:7 <-> gpu07 mlx5_2:1 went down"]);
    assert_eq!(verify(&lab, "leaf3:7").status, 1);

    std::fs::write(lab.path("site.toml"), site + &known("leaf3:7")).unwrap();
    for args in ["history --save history/3", "--probes 1"] {
        let quiet = lab.ibwhy(&format!("scan --config site.toml {args}"));
        assert!(quiet.status == 0 && quiet.stdout.contains("4711"), "{quiet:?}");
    }
    at_leaf(&mut lab, "PerformanceSet", (1, 3), "PortCounters.SymbolErrorCounter=900");
    assert_eq!(alarms(&lab.ibwhy("scan history --config site.toml --format json")), [ERRORS]);
    at_leaf(&mut lab, "PerformanceSet", (1, 3), "PortCounters.SymbolErrorCounter=0");

    // The first new cable is no better.
    replug(&mut lab, "ReLink", (3, 7));
    assert_eq!(lab.ibwhy("scan --config site.toml --save history/4").status, 0);
    at_leaf(&mut lab, "Error", (3, 7), "30");
    let lossy = verify(&lab, "leaf3:7");
    assert!(lossy.status == 1 && words(&lossy).contains("probes fail"), "{lossy:?}");
    replug(&mut lab, "Unlink", (3, 7));
    at_leaf(&mut lab, "Error", (3, 7), "0");
    lab.ibwhy("scan --save history/5");

    replug(&mut lab, "ReLink", (3, 7));
    let repaired = verify(&lab, "gpu07:mlx5_2");
    let said = words(&repaired);
    assert!(said.starts_with("Pass: leaf3:7 <-> gpu07 mlx5_2:1"), "{repaired:?}");
    assert!(said.contains("1,000 sent, none lost") && said.contains("and not rising"), "{said}");

    lab.ibwhy("scan --save history/6");
    lab.ibwhy("scan --save history/7");
    let history = lab.ibwhy("explain history");
    let said = words(&history);
    assert!(said.contains("leaf3:7 <-> gpu07 mlx5_2:1 failed 2 times"), "{history:?}");
    assert!(history.status == 0 && said.contains("healthy since"), "{history:?}");
    assert_eq!(
        lab.ibwhy("explain history --format html").stdout.matches("class=\"failure\"").count(),
        2
    );
}
