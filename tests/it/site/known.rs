//! Known faults are listed, raise no alarm, and hide nothing else.

use super::inputs::{alarms, explain, explain_as, ibstat, words};
use crate::command::{Files, ibwhy, ibwhy_on};
use crate::rack::{Node, Rack};

pub fn known(part: &str) -> String {
    format!("[[known]]\npart = '{part}'\nreason = 'ticket <b>4711'\nuntil = 2999-01-01\n")
}

fn link_down(host: &str) -> String {
    format!("Mar  3 10:15:02 {host} kernel: mlx5_core 0000:5e:00.0 ib0: Link down\n")
}

#[test]
fn a_link_is_known_by_either_end_and_by_nothing_beside_it() {
    let topology = Rack::default().slow((3, 7)).ibnetdiscover();
    let by_guid = format!("{:#x}:7", Node::Leaf(3).guid());
    for part in
        ["leaf3:7", "gpu07", "gpu07:mlx5_2", "gpu07 mlx5_2:1", "gpu07.example.org", &by_guid]
    {
        let run = explain(&known(part), &[&topology]);
        assert_eq!(
            (run.status, &run.json()["incidents"][0]["known"]["until"]),
            (0, &"2999-01-01".into()),
            "{part}"
        );
    }
    for part in ["leaf3", "leaf3:1", "leaf2:7", "gpu07:mlx5_1", "gpu0"] {
        assert_eq!(explain(&known(part), &[&topology]).status, 1, "{part}");
    }
}

#[test]
fn it_is_listed_with_its_reason_until_it_expires() {
    let topology = Rack::default().slow((3, 7)).ibnetdiscover();
    let text = words(&explain_as("text", &known("leaf3:7"), &[&topology]));
    assert!(
        text.contains("1xHDR Known until 2999-01-01: ticket <b>4711. Only known faults"),
        "{text}"
    );
    assert!(
        explain_as("html", &known("leaf3:7"), &[&topology]).stdout.contains("ticket &lt;b&gt;4711")
    );
    let run = explain(&known("leaf3:7").replace("2999", "2020"), &[&topology]);
    assert!(run.status == 1 && run.stdout.contains("has expired. Known until 2020-01-01"));
}

#[test]
fn like_faults_of_other_parts_still_alarm() {
    let run = explain(&known("gpu07"), &[&(link_down("gpu07") + &link_down("gpu09"))]);
    assert!(
        matches!(&alarms(&run)[..], [only] if only.contains("gpu09") && !only.contains("07")),
        "{run:?}"
    );
    let topology = Rack::default().unplug((4, 15)).ibnetdiscover();
    assert_eq!(explain(&known("leaf4:15"), &[&topology]).status, 0);
    assert_eq!(explain(&(super::cabling::plan() + &known("spine2:7")), &[&topology]).status, 0);
    let both = Rack::default().unplug((4, 15)).unplug((4, 16)).unplug((1, 13)).ibnetdiscover();
    let run = explain(&(super::cabling::plan() + &known("leaf4:15")), &[&both]);
    assert_eq!(alarms(&run), ["A link between switches is missing at 2 places"]);
}

#[test]
fn an_entry_may_be_for_one_kind_of_fault() {
    let topology = Rack::default().slow((3, 7)).ibnetdiscover();
    let status =
        |fault| explain(&format!("{}fault = '{fault}'", known("leaf3:7")), &[&topology]).status;
    assert_eq!([status("rate"), status("errors")], [0, 1]);
}

#[test]
fn an_adapter_that_is_known_to_be_out_accounts_for_one_missing_port() {
    let site = format!("[[expect]]\nports = 4\n{}", known("gpu02:mlx5_1"));
    let status = |adapters: &[&str]| explain(&site, &[&ibstat("gpu02", adapters)]).status;
    let up = "MT4129 400";
    assert_eq!(
        [status(&[up, "-", up, up]), status(&[up, "-", up]), status(&[up, up, up])],
        [0, 1, 1]
    );
}

#[test]
fn a_known_spare_port_does_not_account_for_a_rail_that_is_down() {
    let site = format!("[[expect]]\nports = 3\n{}", known("gpu02:mlx5_3"));
    for spare in ["MT4125 0", "MT4129 0", "-"] {
        let listing = ibstat("gpu02", &["MT4129 400", "MT4129 0", "MT4129 400", spare]);
        assert_eq!(explain(&site, &[&listing]).status, 1, "{spare}");
    }
}

#[test]
fn a_job_that_a_known_cable_kills_is_still_an_error() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/bad-cable");
    let files = Files::of(&[("s", &known("leaf2:5"))]);
    let site = files.path("s").display().to_string();
    let run = ibwhy(&["explain", "--format", "json", "--config", &site, sample]);
    assert!(run.status == 1 && run.alarms()[0]["known"].is_object(), "{run:?}");
    let [topology, log] = ["fabric.topo", "opensm.log"].map(|name| format!("{sample}/{name}"));
    let status = |site: &str| ibwhy(&["explain", "--config", site, &topology, &log]).status;
    assert_eq!([status("/dev/null"), status(&site)], [1, 0]);
}

#[test]
fn an_ethernet_link_is_known_by_either_end_and_held_to_its_plan() {
    let lldp = "admin@leaf1:~$ show lldp table\nLocalPort   RemoteDevice  RemotePortID  Capability  RemotePortDescr\n----------  ------------  ------------  ----------  ---------------\nEthernet0   gpu01         ens1np0       R\nEthernet8   gpu02         ens1np0       R\n";
    let counters = |time: &str, errors: u32| {
        format!(
            "admin@leaf1:~$ date\nTue Mar  3 {time}:00 UTC 2026\nadmin@leaf1:~$ show interfaces counters fec-stats\n    IFACE  STATE  FEC_CORR  FEC_UNCORR\n---------  -----  --------  ----------\nEthernet8      U      5000  {errors:>10}\n"
        )
    };
    let counters = counters("10:00", 0) + &counters("10:10", 6900);
    let status = |part: &str, inputs: &[&str]| explain(&known(part), inputs).status;
    for (part, wanted) in [
        ("leaf1:Ethernet8", 0),
        ("gpu02:ens1np0", 0),
        ("gpu02", 0),
        ("leaf1:Ethernet0", 1),
        ("leaf1", 1),
    ] {
        assert_eq!(status(part, &[lldp, &counters]), wanted, "{part}");
    }
    assert_eq!([status("leaf1:Ethernet8", &[&counters]), status("leaf1", &[&counters])], [0, 1]);

    let plan = ibwhy_on(lldp, &["site", "write", "-"]).stdout;
    assert!(plan.contains("from = \"leaf1:Ethernet8\"\nto = \"gpu02:ens1np0\""), "{plan}");
    let swapped =
        lldp.replace("gpu01", "gpuXX").replace("gpu02", "gpu01").replace("gpuXX", "gpu02");
    assert_eq!(explain(&plan, &[lldp]).status, 0);
    assert_eq!(
        alarms(&explain(&plan, &[&swapped])),
        ["gpu[01-02] ens1np0: hosts are cabled to each other's switch ports"]
    );
}
