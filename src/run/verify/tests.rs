//! Verifying links of the in-process subnet.

use super::*;
use crate::model::verification::{Aspect, Grade, overall};
use crate::probe::exchange::{Exchange, Pace};
use crate::probe::simulated::registers::Phy;
use crate::probe::simulated::{Change, Event, Subnet, port};
use crate::probe::sweep::Keys;
use crate::wire::mad::get::Get;
use crate::wire::mad::performance::PORT_COUNTERS;

/// Leaf 12's first port, which leads to a host.
const PART: &str = "0xc:1";

fn subnet() -> Subnet {
    Subnet::tree(2).with_registers()
}

fn run(subnet: Subnet, inputs: &Evidence) -> Vec<Checked> {
    let (mut exchange, keys, expected) =
        (Exchange::new(subnet, Pace::default()), Keys::default(), Fabric::default());
    let test = Test { probes: 1000, interval: Duration::from_secs(1) };
    verify(Sweep::new(&mut exchange, &keys, &expected), inputs, &PartName::new(PART), test, |_| ())
        .unwrap()
}

/// The checks that did not pass.
fn shortcomings(subnet: Subnet) -> Vec<(Aspect, Grade)> {
    let checks = run(subnet, &Evidence::default()).remove(0).checks.into_iter();
    checks.filter(|it| it.result != Grade::Pass).map(|it| (it.check, it.result)).collect()
}

#[test]
fn a_sound_link_passes_whatever_it_counted_before() {
    let mut subnet = subnet();
    subnet.count(port(12, 1), "SymbolErrorCounter", 900);
    subnet
        .registers
        .ports
        .insert(port(12, 1), Phy { symbol_ber: [1, 6], effective_ber: [1, 6], ..Phy::default() });
    assert_eq!(shortcomings(subnet), []);
}

#[test]
fn a_link_that_loses_two_in_a_hundred_fails() {
    let mut subnet = subnet();
    subnet.lossy.insert(subnet.fabric.link(port(12, 1)).unwrap(), 2);
    assert!(shortcomings(subnet).contains(&(Aspect::Probes, Grade::Fail)));
}

#[test]
fn losses_on_the_way_to_it_neither_fail_nor_pass_it() {
    let mut subnet = subnet();
    subnet.lossy.insert(subnet.fabric.link(port(11, 1)).unwrap(), 5);
    assert_eq!(overall(&run(subnet, &Evidence::default())), Grade::Unknown);
}

#[test]
fn too_little_light_fails_it_and_a_module_that_cannot_be_read_is_said_to_be() {
    let mut dim = subnet();
    dim.registers
        .ports
        .insert(port(12, 1), Phy { rx_microwatts: [1000, 20, 1000, 1000], ..Phy::default() });
    assert_eq!(shortcomings(dim), [(Aspect::Light, Grade::Fail)]);
    assert_eq!(shortcomings(Subnet::tree(2)), [(Aspect::Light, Grade::Skipped)]);
}

#[test]
fn a_link_that_goes_down_during_the_test_fails() {
    let mut subnet = subnet();
    let link = subnet.fabric.link(port(12, 1)).unwrap();
    let after = |entry: PortId, get: &Get| {
        entry == port(1201, 1) && !get.class.is_subnet() && get.attribute == PORT_COUNTERS.id
    };
    subnet.events.push(Event { after: Box::new(after), change: Change::Down(link) });
    assert_eq!(shortcomings(subnet), [(Aspect::Link, Grade::Fail)]);
}

#[test]
fn the_baseline_says_how_fast_it_should_be_and_its_errors_have_no_say() {
    let with_baseline = |change: fn(&mut crate::model::fabric::Port)| {
        let mut baseline = subnet().fabric;
        [port(12, 1), port(1201, 1)].into_iter().for_each(|id| change(baseline.port_mut(id)));
        overall(&run(subnet(), &Evidence { fabrics: vec![baseline], ..Evidence::default() }))
    };
    assert_eq!(with_baseline(|port| port.rate = "4xXDR".parse().ok()), Grade::Fail);
    assert_eq!(
        with_baseline(|port| port.counters = Some([("PortRcvErrors".into(), 5000)].into())),
        Grade::Pass
    );
}
