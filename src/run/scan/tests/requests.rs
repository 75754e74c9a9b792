//! How many requests a scan sends.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::*;
use crate::wire::fec::Fec;
use crate::wire::mad::attribute::Attribute;

/// The requests by attribute, where switches sum their ports and each link runs at its best.
fn requests(mut subnet: Subnet, plan: &Plan) -> BTreeMap<&'static str, usize> {
    subnet.counter_capabilities[0] |= 1 << 8;
    let counts = Rc::new(RefCell::new(BTreeMap::new()));
    let shared = counts.clone();
    subnet.quirks = Box::new(move |_, get, data| {
        let name = Attribute::find(get.class, get.attribute).unwrap().name;
        if name == PORT_INFO.name {
            let (width, speed) = (WIDTH_ACTIVE.get(data), SPEED_EXT_ACTIVE.get(data));
            [WIDTH_SUPPORTED, WIDTH_ENABLED].iter().for_each(|it| it.set(data, width));
            [SPEED_EXT_SUPPORTED, SPEED_EXT_ENABLED].iter().for_each(|it| it.set(data, speed));
        }
        *shared.borrow_mut().entry(name).or_default() += 1;
        None
    });
    run_with(subnet, Pace::default(), &Keys::default(), plan);
    counts.take()
}

#[test]
fn a_healthy_subnet_is_asked_nothing_that_another_answer_implies() {
    let (hosts, switches, trunks, models) = (64, 6, 8, 1);
    let links = hosts + trunks;
    let wanted = [
        ("ClassPortInfo", switches + models),
        ("NodeDescription", hosts + switches),
        ("NodeInfo", 1 + links + USEFUL_CROSSINGS.end() * trunks),
        ("PortCounters", hosts + switches),
        ("PortExtendedSpeedsCounters", 2 * links + 2 * models),
        // A switch's end tells that a link may be crossed, and a host's end has its LID.
        // The local link is crossed from its host.
        ("PortInfo", links + hosts - 1 + switches),
        ("PortInfoExtended", links),
        ("SMInfo", 1),
    ];
    assert_eq!(requests(Subnet::tree(16), &Plan::default()), BTreeMap::from(wanted));
}

#[test]
fn a_switch_tells_once_whether_it_sums_its_ports() {
    let plan = Plan { interval: Some(Duration::from_secs(1)), ..Plan::default() };
    let (switches, trials_of_fec) = (6, 2);
    assert_eq!(requests(Subnet::tree(4), &plan)["ClassPortInfo"], switches + trials_of_fec);
}

#[test]
fn a_suspect_that_loses_nothing_gets_no_request_that_stops_short_of_it() {
    let plan = Plan { suspects: vec![Link::new(port(13, 2), port(1302, 1))], ..Plan::default() };
    let [plain, tested] = [&Plan::default(), &plan].map(|it| requests(Subnet::tree(4), it));
    assert_eq!(tested["NodeInfo"] - plain["NodeInfo"], TEST_REQUESTS);
}

#[test]
fn an_end_whose_peer_does_not_tell_the_fec_mode_is_asked_itself() {
    let mut subnet = with_quirks(|entry, get, _| {
        (entry.node == Guid(12) && get.attribute == PORT_INFO_EXTENDED.id).then_some(UNSUPPORTED)
    });
    subnet.count(port(1203, 1), "PortFECUncorrectableBlockCtr", 900);
    let outcome = run(subnet);
    assert_eq!(summaries(&outcome), ["Cable n12:3 <-> n1203:1 has link errors"]);
    let quality = outcome.fabric.port(port(1203, 1)).unwrap().quality.as_ref();
    assert_eq!(quality.unwrap().fec, Some(Fec::Rs544));
}

#[test]
fn an_ordinary_subnet_costs_no_request_for_planes_partitions_or_changes() {
    let plan = Plan { interval: Some(Duration::from_secs(1)), routes: true, ..Plan::default() };
    let thorough = run_with(Subnet::tree(16), Pace::default(), &Keys::default(), &plan);
    assert_eq!([run(Subnet::tree(16)).subnet.sent, thorough.subnet.sent], [855, 1260]);
}

#[test]
fn routes_are_kept_only_if_a_request_was_lost() {
    assert_eq!(run(Subnet::tree(4)).fabric.probes, []);
    let mut subnet = Subnet::tree(4);
    subnet.lossy.insert(Link::new(port(1, 3), port(13, 5)), 2);
    let probes = run(subnet).fabric.probes;
    assert!(probes.iter().any(|it| it.lost > 0) && probes.iter().any(|it| it.lost == 0));
}
