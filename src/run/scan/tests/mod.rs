//! Scans of the in-process subnet.

mod changes;
mod counters;
mod pace;
mod partitions;
mod planes;
mod requests;

use super::*;
use crate::model::incident::{Confidence, Incident, Severity};
use crate::model::stored::Entry;
use crate::probe::exchange::{Exchange, Pace};
use crate::probe::simulated::{Quirk, Subnet, port};
use crate::probe::sweep::Keys;
use crate::report::{self, Report};
use crate::wire::id::Guid;
use crate::wire::mad::codes::MgmtClass;
use crate::wire::mad::get::{Get, MKey};
use crate::wire::mad::performance::{self, CLASS_PORT_INFO, PORT_COUNTERS, REED_SOLOMON_COUNTERS};
use crate::wire::mad::subnet::*;

struct Outcome {
    subnet: Subnet,
    fabric: Fabric,
    alarms: Vec<Incident>,
}

fn run_with(subnet: Subnet, pace: Pace, keys: &Keys, plan: &Plan) -> Outcome {
    let baseline = subnet.fabric.clone();
    let mut exchange = Exchange::new(subnet, pace);
    let fabric = scan(Sweep::new(&mut exchange, keys, &baseline), plan, |_| ()).unwrap();
    let mut alarms = crate::diagnose(&Evidence {
        fabrics: vec![baseline, fabric.clone()],
        ..Evidence::default()
    });
    alarms.retain(|incident| incident.severity > Severity::Info);
    Outcome { subnet: exchange.transport, fabric, alarms }
}

fn run(subnet: Subnet) -> Outcome {
    run_with(subnet, Pace::default(), &Keys::default(), &Plan::default())
}

/// The alarms of a scan's snapshot by itself.
fn without_baseline(fabric: &Fabric) -> Vec<Incident> {
    let mut alarms = crate::diagnose(&saved(std::slice::from_ref(fabric)));
    alarms.retain(|incident| incident.severity > Severity::Info);
    alarms
}

fn summaries(outcome: &Outcome) -> Vec<&str> {
    outcome.alarms.iter().map(|alarm| alarm.summary.as_str()).collect()
}

#[test]
fn a_healthy_subnet_is_found_whole_within_the_window() {
    for smp_window in [1, 4, 16] {
        let outcome = run_with(
            Subnet::tree(16),
            Pace { smp_window, ..Pace::default() },
            &Keys::default(),
            &Plan::default(),
        );
        assert!(outcome.fabric.links().eq(outcome.subnet.fabric.links()));
        assert_eq!((summaries(&outcome), outcome.subnet.peak), (vec![], smp_window));
    }
}

#[test]
fn a_switch_without_a_lid_is_named_and_its_counters_are_missed() {
    let mut subnet = Subnet::tree(4);
    subnet.fabric.port_mut(port(13, 0)).lid = None;
    let outcome = run(subnet);
    assert_eq!(summaries(&outcome), ["No LID was given to 1 switch"]);
    assert!(explain_snapshot(&outcome.fabric).contains("6 of 48 ports, on n13"));
}

#[test]
fn suggested_commands_ask_the_subnet_that_the_scan_asked() {
    let check = |device: Option<&str>| {
        let mut subnet = Subnet::tree(4);
        subnet.local.device = device.map(str::to_owned);
        subnet.count(port(12, 3), "SymbolErrorCounter", 900);
        without_baseline(&run(subnet).fabric)[0].causes[0].check.clone()
    };
    let plain = "perfquery 12 3; perfquery -T 12 3; perfquery 1203 1; perfquery -T 1203 1";
    assert_eq!(check(None), plain);
    assert_eq!(check(Some("mlx5_4")), plain.replace("perfquery", "perfquery -C mlx5_4 -P 1"));
    assert!(check(Some("a; reboot")).starts_with("perfquery -C LOCAL_DEVICE -P 1 12 3;"));
}

#[test]
fn a_dead_leaf_costs_seconds_and_hides_its_hosts() {
    let mut subnet = Subnet::tree(16);
    subnet.quirks = Box::new(|entry, _, _| (entry.node == Guid(13)).then_some(Quirk::Drop));
    let outcome = run(subnet);
    assert_eq!(summaries(&outcome), ["Switch n13 does not answer"]);
    assert!(outcome.alarms[0].consequences[0].text.contains("n[1301-1316]"));
    assert!(outcome.subnet.now() < Duration::from_secs(5), "{:?}", outcome.subnet.now());
}

#[test]
fn a_cable_that_loses_one_in_fifty_is_told_from_what_lies_beyond() {
    let mut subnet = Subnet::tree(16);
    subnet.lossy.insert(Link::new(port(1, 3), port(13, 17)), 50);
    let outcome = run_with(
        subnet,
        Pace::default(),
        &Keys::default(),
        &Plan { probes: 100, ..Plan::default() },
    );
    assert_eq!(summaries(&outcome), ["Cable n1:3 <-> n13:17 is losing packets"]);
    assert_eq!(outcome.alarms[0].confidence, Confidence::High);
}

#[test]
fn a_small_subnets_trunks_are_crossed_often_enough_to_show_a_loss_of_one_in_ten() {
    for (spine, leaf) in [(1, 1), (1, 4), (2, 2), (2, 3)] {
        let mut subnet = Subnet::tree(2);
        let cable = subnet.fabric.link(port(spine, leaf)).unwrap();
        subnet.lossy.insert(cable, 10);
        assert!(
            matches!(summaries(&run(subnet))[..], [only] if only.ends_with("is losing packets"))
        );
    }
}

#[test]
fn busy_nodes_and_late_or_repeated_replies_are_survived() {
    let mut subnet = Subnet::tree(4);
    let mut seen = std::collections::BTreeSet::new();
    subnet.quirks = Box::new(move |entry, get, _| {
        let is_first = get.attribute == NODE_DESCRIPTION.id && seen.insert(entry.node);
        is_first.then_some(if entry.node == Guid(1203) { Quirk::Late } else { Quirk::Refuse(1) })
    });
    let outcome = run(subnet);
    assert!(
        outcome
            .fabric
            .nodes
            .iter()
            .all(|(guid, node)| node.description.as_deref() == Some(&format!("n{}", guid.0)))
    );
    assert_eq!((summaries(&outcome), outcome.fabric.scan.as_ref().unwrap().failed), (vec![], 0));
}

#[test]
fn widespread_silence_hints_at_keys_and_each_ports_key_ends_it() {
    let locked = || {
        let mut subnet = Subnet::tree(20);
        let nodes = subnet.fabric.nodes.keys().filter(|node| ![11, 1101].contains(&node.0));
        subnet.keys =
            nodes.map(|node| (*node, MKey::parse(&node.0.to_string()).unwrap())).collect();
        subnet
    };
    let outcome = run(locked());
    assert!(outcome.fabric.scan.as_ref().unwrap().cut_short.as_ref().unwrap().contains("--m-key"));
    assert_eq!(summaries(&outcome), ["The scan is incomplete"]);
    let keys = Keys { by_port: locked().keys, ..Keys::default() };
    assert_eq!(summaries(&run_with(locked(), Pace::default(), &keys, &Plan::default())), [""; 0]);
}

#[test]
fn uncorrectable_blocks_blame_an_xdr_cable_and_corrected_ones_do_not() {
    let mut subnet = Subnet::tree(4);
    subnet.quirks = Box::new(|entry, get, data| {
        let field = |name: &str| {
            REED_SOLOMON_COUNTERS.fields().iter().find(|field| field.name == name).unwrap()
        };
        if (get.class, get.attribute) == (MgmtClass::PERFORMANCE, REED_SOLOMON_COUNTERS.id) {
            field("PortFECCorrectableBlockCtr").set(data, 1 << 30);
            field("PortFECUncorrectableBlockCtr")
                .set(data, if (entry.node, get.argument) == (Guid(12), 5) { 900 } else { 0 });
        } else if get.class.is_subnet() && get.attribute == PORT_INFO.id && entry.node.0 < 100 {
            SPEED_EXT2_ACTIVE.set(data, (entry.node.0 < 10 || get.argument > 4).into());
        }
        None
    });
    let outcome = run(subnet);
    assert_eq!(summaries(&outcome), ["Cable n1:2 <-> n12:5 has link errors"]);
    let rate = |id| outcome.fabric.port(id).unwrap().rate.unwrap().to_string();
    assert_eq!([rate(port(12, 5)), rate(port(12, 1))], ["4xXDR", "4xNDR"]);
}

#[test]
fn errors_on_the_path_to_a_dead_switch_are_a_fault_of_their_own() {
    let mut subnet = Subnet::tree(16);
    subnet.quirks = Box::new(|entry, get, data| {
        if (entry.node, get.argument) == (Guid(1), 1) {
            set_uncorrectable(get, data, 900);
        }
        (entry.node == Guid(13)).then_some(Quirk::Drop)
    });
    assert_eq!(
        summaries(&run(subnet)),
        ["Switch n13 does not answer", "Cable n1:1 <-> n11:17 has link errors"]
    );
}

#[test]
fn the_subnets_own_faults_are_found() {
    let with = |change: fn(crate::model::fabric::PortId, &mut [u8]),
                attribute: crate::wire::mad::codes::AttrId| {
        let mut subnet = Subnet::tree(4);
        subnet.quirks = Box::new(move |entry, get, data| {
            (get.class.is_subnet() && get.attribute == attribute)
                .then(|| change(entry, data))
                .and(None)
        });
        summaries(&run(subnet)).join("; ")
    };
    assert_eq!(with(|_, data| SM_STATE.set(data, 2), SM_INFO.id), "No subnet manager is in charge");
    assert!(
        with(|_, data| CAPABILITIES.set(data, 0xc002), PORT_INFO.id).contains("are master at once")
    );
    assert_eq!(
        with(|entry, data| LID.set(data, entry.node.0.min(1403)), PORT_INFO.id),
        "Ports share 1 LID"
    );
    assert!(
        with(|entry, data| NODE_GUID.set(data, entry.node.0.min(1403)), NODE_INFO.id)
            .contains("Two nodes share a GUID")
    );
    assert!(
        with(
            |entry, data| STATE.set(data, if entry.node.0 == 1202 { 2 } else { STATE.get(data) }),
            PORT_INFO.id
        )
        .contains("activated 1 link")
    );
}

#[test]
fn an_interrupted_scan_drains_and_keeps_what_it_has() {
    let (pace, mut subnet) = (Pace::default(), Subnet::tree(4));
    let stop = pace.stop.clone();
    subnet.quirks = Box::new(move |entry, _, _| {
        (entry.node == Guid(2))
            .then(|| stop.store(true, std::sync::atomic::Ordering::Relaxed))
            .and(None)
    });
    let mut outcome = run_with(subnet, pace, &Keys::default(), &Plan::default());
    assert_eq!(
        (summaries(&outcome), outcome.fabric.nodes.len()),
        (vec!["The scan is incomplete"], 7)
    );
    assert!(outcome.subnet.receive(Duration::from_secs(9)).unwrap().is_none());
}

/// Scans, read back from their snapshots.
fn saved(fabrics: &[Fabric]) -> Evidence {
    let mut snapshots = Vec::new();
    for fabric in fabrics {
        report::stored::write(&mut snapshots, "the subnet", Entry::of_fabric(fabric)).unwrap();
    }
    crate::read_stream("snapshot", snapshots.as_slice())
}

/// The verdict and the omissions of a scan that is explained later, from its snapshot.
fn explain_snapshot(fabric: &Fabric) -> String {
    report::text::what_was_read(&Report::of(&saved(std::slice::from_ref(fabric))))
}

fn with_quirks(quirks: impl FnMut(PortId, &Get, &mut [u8]) -> Option<Quirk> + 'static) -> Subnet {
    let mut subnet = Subnet::tree(4);
    subnet.quirks = Box::new(quirks);
    subnet
}

const UNSUPPORTED: Quirk = Quirk::Refuse(0x0c);

#[test]
fn unread_counters_or_ports_forbid_an_all_clear() {
    let said = |subnet| explain_snapshot(&run(subnet).fabric);
    assert!(said(Subnet::tree(4)).starts_with("No RDMA failure found"));
    let cases = [
        (
            with_quirks(|_, get, _| (!get.class.is_subnet()).then_some(Quirk::Drop)),
            "error counters of 48 of 48 ports",
        ),
        (
            with_quirks(|entry, get, _| {
                (entry.node == Guid(1203) && !get.class.is_subnet()).then_some(UNSUPPORTED)
            }),
            "error counters of 1 of 48 ports, on n1203",
        ),
        (
            with_quirks(|entry, get, _| {
                let is_hit =
                    (entry.node, get.attribute, get.argument) == (Guid(12), PORT_INFO.id, 3);
                is_hit.then_some(UNSUPPORTED)
            }),
            "state of 1 port",
        ),
    ];
    for (subnet, omission) in cases {
        let text = said(subnet);
        assert!(text.starts_with("Cannot tell") && text.contains(omission), "{text}");
    }
}

#[test]
fn fec_counters_of_an_unknown_layout_are_said_to_be_unread() {
    let subnet = with_quirks(|entry, get, data| {
        if entry.node == Guid(1) && get.attribute == PORT_INFO_EXTENDED.id {
            FEC_MODE.set(data, 6);
        }
        None
    });
    let text = explain_snapshot(&run(subnet).fabric);
    assert!(
        text.starts_with("No RDMA") && text.contains("FEC counters of 4 ports: FEC mode 6 is"),
        "{text}"
    );
}

fn set_uncorrectable(get: &Get, data: &mut [u8], blocks: u64) {
    if (get.class, get.attribute) == (MgmtClass::PERFORMANCE, REED_SOLOMON_COUNTERS.id) {
        let mut fields = REED_SOLOMON_COUNTERS.fields().iter();
        fields.find(|it| it.name == "PortFECUncorrectableBlockCtr").unwrap().set(data, blocks);
    }
}

#[test]
fn of_more_bad_cables_than_are_tested_all_are_reported_and_the_worst_first() {
    let mut subnet = Subnet::tree(25);
    subnet.quirks = Box::new(|entry, get, data| {
        if (11..=14).contains(&entry.node.0) && get.argument <= 25 {
            set_uncorrectable(get, data, 100 * entry.node.0 + u64::from(get.argument));
        } else if get.attribute == CLASS_PORT_INFO.id {
            // It can sum its ports' counters, which must not clear those that were read before.
            performance::CAPABILITIES.set(data, performance::CAPABILITIES.get(data) | 1 << 8);
        }
        None
    });
    let outcome = run(subnet);
    let summaries = summaries(&outcome);
    assert_eq!((summaries.len(), summaries[0]), (100, "Cable n14:25 <-> n1425:1 has link errors"));
    assert!(explain_snapshot(&outcome.fabric).contains("28 more suspect links"));
}

#[test]
fn full_counters_on_most_cables_blame_each_in_every_scan() {
    let full = || {
        with_quirks(|entry, get, data| {
            if entry.node.0 > 1200 {
                set_uncorrectable(get, data, u32::MAX.into());
            }
            None
        })
    };
    let plan = Plan { interval: Some(Duration::from_secs(1)), ..Plan::default() };
    assert_eq!(run(full()).alarms.len(), 12);
    assert_eq!(run_with(full(), Pace::default(), &Keys::default(), &plan).alarms.len(), 12);
}

#[test]
fn a_full_discard_counter_cannot_show_that_congestion_is_over() {
    let subnet = with_quirks(|entry, get, data| {
        if !get.class.is_subnet() && (entry.node, get.attribute) == (Guid(1203), PORT_COUNTERS.id) {
            let mut fields = PORT_COUNTERS.fields().iter();
            fields.find(|it| it.name == "PortXmitDiscards").unwrap().set(data, u16::MAX.into());
        }
        None
    });
    let plan = Plan { interval: Some(Duration::from_secs(1)), ..Plan::default() };
    let text = explain_snapshot(&run_with(subnet, Pace::default(), &Keys::default(), &plan).fabric);
    assert!(text.starts_with("Cannot tell") && text.contains("1 full counter"), "{text}");
}

#[test]
fn a_cable_that_a_log_speaks_against_is_tested() {
    let evidence = crate::read_paths([concat!(env!("CARGO_MANIFEST_DIR"), "/samples/bad-cable")]);
    let (leaf2, spine1) = (0x0002_c903_0000_0160, 0x0002_c903_0000_01f0);
    assert_eq!(logged_suspects(&evidence), [Link::new(port(leaf2, 5), port(spine1, 2))]);

    let (mut subnet, cable) = (Subnet::tree(4), Link::new(port(13, 2), port(1302, 1)));
    subnet.lossy.insert(cable, 30);
    let plan = Plan { suspects: vec![cable], ..Plan::default() };
    let outcome = run_with(subnet, Pace::default(), &Keys::default(), &plan);
    assert_eq!(summaries(&outcome), ["Cable n13:2 <-> n1302:1 is losing packets"]);
}

#[test]
fn a_later_scan_of_another_subnet_hides_no_fault() {
    let mut subnet = Subnet::tree(4);
    subnet.lossy.insert(Link::new(port(1, 3), port(13, 5)), 2);
    let mut other =
        Fabric { input: LIVE.into(), scan: Some(Default::default()), ..Fabric::default() };
    other.connect(port(7001, 1), port(7002, 1));
    let fabrics = vec![run(subnet).fabric, other];
    let incidents = crate::diagnose(&Evidence { fabrics, ..Evidence::default() });
    assert_eq!(incidents[0].summary, "Cable n1:3 <-> n13:5 is losing packets");
}
