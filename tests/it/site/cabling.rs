//! Topologies against the site file, and against the order that most cables keep.

use super::inputs::{alarms, explain, explain_as, ibstat, words};
use crate::command::ibwhy_on;
use crate::rack::Rack;

pub fn plan() -> String {
    ibwhy_on(Rack::default().ibnetdiscover(), &["site", "write", "-"]).stdout
}

pub const FIVE_FAULTS: [&str; 5] = [
    "A link between switches is missing at 1 place: leaf4:15",
    "Cable leaf3:7 <-> gpu07 mlx5_2:1 runs at only 1xHDR",
    "gpu09 mlx5_[0-1]: adapters are cabled to each other's rails",
    "gpu11 mlx5_1: an adapter has no link in the fabric",
    "gpu[05-06] mlx5_[0-3]: hosts are cabled to each other's switch ports",
];

const HOSTS: &str = "[[expect]]\nhosts = 'gpu[01-12]'\nports = 4\nrate = 200\n";

#[test]
fn each_fault_of_a_new_rack_is_found_once_with_or_without_a_site_file() {
    for site in ["", HOSTS, &plan(), &(plan() + HOSTS)] {
        assert_eq!(alarms(&explain(site, &[&Rack::default().ibnetdiscover()])), [""; 0]);
        let run = explain(site, &[&Rack::miscabled().ibnetdiscover()]);
        assert_eq!(alarms(&run), FIVE_FAULTS, "{site}");
        assert!(
            run.stdout.contains("leaf4:15 has no link") && run.stdout.contains("leaf2:11"),
            "{site}"
        );
        assert!(run.stdout.contains(":15/down\""), "{}", run.stdout);
    }
}

#[test]
fn beside_a_failure_only_the_site_file_raises_an_alarm() {
    let topology = Rack::default().swap((1, 9), (2, 9)).ibnetdiscover();
    let failure =
        "Mar  3 10:15:02 oss01 kernel: ib0: failed send event (status=2, wrid=74 vend_err 67)\n";
    let routine = "Mar  3 10:15:02 oss01 kernel: mlx5_core 0000:5e:00.0 ib0: Link up\n";
    let has_swap =
        |site: &str, log| alarms(&explain(site, &[&topology, log])).concat().contains("rails");
    assert_eq!(
        [has_swap("", routine), has_swap("", failure), has_swap(&plan(), failure)],
        [true, false, true]
    );
}

#[test]
fn an_order_of_the_sites_own_is_no_fault() {
    let zigzag = |rack: Rack, leaf| {
        [2, 6, 10].iter().fold(rack, |it, port| it.swap((leaf, *port), (leaf, port + 1)))
    };
    assert_eq!(
        alarms(&explain("", &[&(1..=4).fold(Rack::default(), zigzag).ibnetdiscover()])),
        [""; 0]
    );
    let meant = Rack::default().swap((1, 5), (1, 6)).ibnetdiscover();
    let site = ibwhy_on(meant.clone(), &["site", "write", "-"]).stdout;
    assert_eq!([explain("", &[&meant]).status, explain(&site, &[&meant]).status], [1, 0]);
}

#[test]
fn the_plan_finds_what_no_order_shows() {
    let uplinks = Rack::default().swap((1, 13), (1, 15)).ibnetdiscover();
    assert_eq!(
        alarms(&explain(&plan(), &[&uplinks])),
        ["The cabling differs from the site file at 2 switch ports"]
    );
    let ring = Rack::default().swap((1, 2), (1, 3)).swap((1, 3), (1, 4)).ibnetdiscover();
    assert_eq!(
        alarms(&explain(&plan(), &[&ring])),
        ["gpu[02-04] mlx5_0: an adapter is cabled to the wrong switch port"]
    );
    let spare_port = Rack::default().ibnetdiscover().replace("[12]", "[19]");
    assert_eq!(
        alarms(&explain(&plan(), &[&spare_port])),
        ["gpu12 mlx5_[0-3]: an adapter is cabled to the wrong switch port"]
    );
    let faster = plan().replacen("rate = 200", "rate = 400", 1);
    assert_eq!(explain(&faster, &[&Rack::default().ibnetdiscover()]).alarms().len(), 12);
}

#[test]
fn a_host_that_is_off_is_a_note_unless_the_site_file_lists_it() {
    let topology = (1..=4).fold(Rack::default(), |it, leaf| it.unplug((leaf, 8))).ibnetdiscover();
    let run = explain("", &[&topology]);
    assert!(run.status == 0 && run.stdout.contains("leaf1:8 has no link, between gpu07 and gpu09"));
    assert_eq!(
        alarms(&explain(HOSTS, &[&topology])),
        ["gpu08: the host has no link in the fabric"]
    );
}

#[test]
fn hosts_and_rails_of_other_subnets_are_not_blamed_or_cleared() {
    let elsewhere = "[[cables]]\nfrom = 'leaf9:1'\nto = 'gpu99:mlx5_0'";
    for site in [&*HOSTS.replace("12]", "64]"), &HOSTS.replace("= 4", "= 8"), elsewhere] {
        let run = explain_as("text", site, &[&Rack::default().ibnetdiscover()]);
        assert!(run.status == 0 && words(&run).contains("Cannot tell"), "{site}{run:?}");
    }
}

#[test]
fn a_dead_link_that_its_host_shows_too_is_one_incident() {
    let topology = Rack::default().unplug((2, 11)).ibnetdiscover();
    let listing = ibstat("gpu11", &["MT4123 200", "MT4123 0", "MT4123 200", "MT4123 200"]);
    for site in ["", HOSTS, &plan()] {
        let alarms = alarms(&explain(site, &[&topology, &listing]));
        assert!(matches!(&alarms[..], [only] if only.starts_with("gpu11 mlx5_1")), "{alarms:?}");
    }
}
