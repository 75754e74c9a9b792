//! Registers of the in-process subnet, by `scan --phy` and `query phy`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::*;
use crate::model::evidence::Evidence;
use crate::model::fabric::{Fabric, PhyGap, PortId};
use crate::model::incident::{Incident, Severity};
use crate::model::omission::OmissionKind;
use crate::model::quality::{CableKind, Gauge, Module, Quality};
use crate::model::stored::Entry;
use crate::probe::exchange::Pace;
use crate::probe::local::PlaneUsage;
use crate::probe::simulated::registers::{Phy, REGISTER};
use crate::probe::simulated::{Quirk, Subnet, port};
use crate::probe::sweep::Sweep;
use crate::report::{self, Report};
use crate::run::scan::{Plan, scan};
use crate::wire::fec::Fec;
use crate::wire::mad::codes::MgmtClass;
use crate::wire::mad::get::{Address, MKey};
use crate::wire::register::access::GENERAL_INFO;

/// Both ends of 8 hosts' cables and 8 trunks.
const LINKED_PORTS: usize = 32;

fn subnet() -> Subnet {
    Subnet::tree(2).with_registers()
}

fn with_phy(id: PortId, phy: Phy) -> Subnet {
    let mut subnet = subnet();
    subnet.registers.ports.insert(id, phy);
    subnet
}

struct Scanned {
    subnet: Subnet,
    evidence: Evidence,
}

impl Scanned {
    fn by(subnet: Subnet, keys: &Keys, plan: &Plan) -> Self {
        let (mut exchange, expected) = (Exchange::new(subnet, Pace::default()), Fabric::default());
        let fabric = scan(Sweep::new(&mut exchange, keys, &expected), plan, |_| ()).unwrap();
        let evidence = Evidence { fabrics: vec![fabric], ..Evidence::default() };
        Self { subnet: exchange.transport, evidence }
    }

    fn of(subnet: Subnet) -> Self {
        Self::by(subnet, &Keys::default(), &Plan { phy: true, ..Plan::default() })
    }

    fn fabric(&self) -> &Fabric {
        &self.evidence.fabrics[0]
    }

    fn quality(&self, id: PortId) -> &Quality {
        self.fabric().port(id).unwrap().quality.as_ref().unwrap()
    }

    fn module(&self, id: PortId) -> &Module {
        self.quality(id).module.as_ref().unwrap()
    }

    fn gaps(&self) -> Vec<(PhyGap, usize)> {
        self.fabric().scan.as_ref().unwrap().phy_gaps.clone().into_iter().collect()
    }

    fn alarms(&self) -> Vec<Incident> {
        let mut incidents = crate::diagnose(&self.evidence);
        incidents.retain(|incident| incident.severity > Severity::Info);
        incidents
    }

    fn summaries(&self) -> Vec<String> {
        self.alarms().into_iter().map(|alarm| alarm.summary).collect()
    }
}

fn gauge(values: &[f64], low: f64, high: f64) -> Option<Gauge> {
    Some(Gauge { values: values.to_vec(), low: Some(low), high: Some(high) })
}

#[test]
fn every_port_gets_its_own_readings_and_a_switchs_its_label() {
    let scanned = Scanned::of(subnet());
    let module = Module {
        kind: Some(CableKind::Transceiver),
        vendor: Some("ACME OPTICS".into()),
        part_number: Some("TWIN-800G".into()),
        serial_number: Some("SN12P4".into()),
        temperature: gauge(&[45.0], -5.0, 80.0),
        voltage: gauge(&[3275.0], 3000.0, 3600.0),
        bias_current: gauge(&[80.0; 4], 20.0, 120.0),
        rx_power: gauge(&[0.0, 1.0, 0.5, 0.0], -10.0, 7.0),
        tx_power: gauge(&[2.0; 4], -6.99, 7.0),
        ..Module::default()
    };
    let quality = Quality {
        fec: Some(Fec::Rs544),
        has_retransmission: Some(true),
        raw_ber: Some(4e-9),
        effective_ber: Some(0.0),
        symbol_ber: Some(0.0),
        effective_errors: Some(0),
        symbol_errors: Some(0),
        minutes_since_clear: Some(10.0),
        status_opcode: Some(0),
        module: Some(module),
        ..Quality::default()
    };
    assert_eq!(scanned.quality(port(12, 4)), &quality);
    assert_eq!(scanned.fabric().linked_ports().count(), LINKED_PORTS);
    for (id, _) in scanned.fabric().linked_ports() {
        let serial = scanned.module(id).serial_number.as_deref();
        assert_eq!(serial, Some(format!("SN{}P{}", id.node.0, id.port).as_str()));
    }
    let label = |id| scanned.fabric().port(id).unwrap().label.as_deref();
    assert_eq!(
        [port(12, 3), port(12, 4), port(1201, 1)].map(label),
        [Some("2/1"), Some("2/2"), None]
    );
    assert_eq!((scanned.summaries(), scanned.gaps()), (vec![], vec![]));
}

#[test]
fn no_request_writes_or_clears_or_carries_a_key() {
    let keys = Keys { default: MKey::parse("0x5e5e5e5e5e5e5e5e").unwrap(), ..Keys::default() };
    let scanned = Scanned::by(subnet(), &keys, &Plan { phy: true, ..Plan::default() });
    let mut exchange = Exchange::new(scanned.subnet, Pace::default());
    let to = Destination::Address(Address::Lid(Lid(12)));
    query(&mut exchange, &keys, to, Some(3)).unwrap().ok().unwrap();
    let mut kinds = BTreeSet::new();
    for mut mad in exchange.transport.registers.requests {
        assert_eq!(mad[..4], [1, 0x0a, 1, 0x01], "the method is Get");
        let register = u32::from_be_bytes(mad[20..24].try_into().unwrap());
        assert!(register != 0x5008 || mad[REGISTER + 4] & 0x80 == 0, "PPCNT's clr is set");
        // All but the port's number is one of a few constants.
        mad[REGISTER + 1] = 0;
        let index = u64::from_be_bytes(mad[REGISTER..][..8].try_into().unwrap());
        assert!(mad[24..REGISTER].iter().chain(&mad[REGISTER + 8..]).all(|byte| *byte == 0));
        kinds.insert((mad[17], register, index));
    }
    let allowed = [
        (0x17, 0, 0),
        (0x51, 0x5002, 0),
        (0x51, 0x5008, 0x0000_0016_0000_0000),
        (0x51, 0x500a, 0),
        (0x51, 0x5031, 0),
        (0x51, 0x5031, 1),
        (0x51, 0x5031, 3),
        (0x51, 0x5031, 0x2000_0003),
        (0x51, 0x504a, 0),
    ];
    assert_eq!(kinds, allowed.into());
}

#[test]
fn nothing_is_asked_without_the_option_or_of_another_vendor() {
    let plain = Scanned::by(subnet(), &Keys::default(), &Plan::default());
    assert_eq!((plain.subnet.registers.requests.len(), plain.gaps()), (0, vec![]));
    let foreign = Scanned::of(Subnet::tree(2));
    assert_eq!(foreign.subnet.registers.requests.len(), 0);
    assert_eq!(foreign.gaps(), [(PhyGap::Unsupported, LINKED_PORTS)]);
}

#[test]
fn a_device_without_the_capability_is_asked_for_no_register() {
    let mut subnet = subnet();
    subnet.quirks = Box::new(|_, get, data| {
        if (get.class, get.attribute) == (MgmtClass::VENDOR, GENERAL_INFO) {
            // Every other capability.
            data[160 - 64..][..4].copy_from_slice(&(!(1u32 << 20)).to_be_bytes());
        }
        None
    });
    let scanned = Scanned::of(subnet);
    assert!(scanned.subnet.registers.requests.iter().all(|mad| mad[17] == 0x17));
    assert_eq!(scanned.gaps(), [(PhyGap::Unsupported, LINKED_PORTS)]);
}

#[test]
fn a_dropped_or_refused_request_is_a_note_and_says_nothing_of_a_cable() {
    let sound = Scanned::of(subnet());
    let pages = ["", "PLIB", "PPCNT physical layer statistics", "PDDR module info", "PMLP", "PLLP"];
    for (page, is_dropped) in pages.into_iter().flat_map(|page| [(page, true), (page, false)]) {
        let mut subnet = subnet();
        subnet.quirks = Box::new(move |entry, get, _| {
            let asked = get.register.map_or("", |read| read.page.name);
            (entry.node == Guid(13) && get.class == MgmtClass::VENDOR && asked == page)
                .then_some(if is_dropped { Quirk::Drop } else { Quirk::Refuse(0x14) })
        });
        let scanned = Scanned::of(subnet);
        let gap = match page {
            "PLLP" => PhyGap::NoLabel,
            _ if is_dropped => PhyGap::Unanswered,
            _ => PhyGap::Refused,
        };
        assert_eq!(scanned.gaps(), [(gap, 4)], "{page}");
        assert_eq!(crate::diagnose(&scanned.evidence).len(), 0, "{page}");
        assert_eq!(scanned.fabric().probes, sound.fabric().probes);
        assert!(scanned.subnet.now() < Duration::from_secs(5), "{page}");
        let omissions = Report::of(&scanned.evidence).left_out;
        let [note] = &omissions[..] else { panic!("{omissions:?}") };
        assert!(note.kind == OmissionKind::Optional && note.text.contains("of 4 ports"));
    }
}

#[test]
fn one_stuck_module_does_not_hide_the_switchs_others() {
    let mut subnet = subnet();
    subnet.quirks = Box::new(|entry, get, _| {
        let read = get.register.filter(|read| read.page.name == "PDDR module info")?;
        (entry.node == Guid(13) && read.port.number == 1).then_some(Quirk::Drop)
    });
    let scanned = Scanned::of(subnet);
    assert_eq!(scanned.gaps(), [(PhyGap::Unanswered, 1)]);
    assert_eq!(scanned.quality(port(13, 1)).raw_ber, Some(4e-9));
    assert!(scanned.module(port(13, 2)).rx_power.is_some());
}

#[test]
fn firmware_that_gives_only_dbm_is_not_taken_for_microwatts() {
    let phy = Phy { has_only_dbm: true, rx_microwatts: [1000, 500, 2000, 0], ..Phy::default() };
    let scanned = Scanned::of(with_phy(port(12, 3), phy));
    assert_eq!(scanned.module(port(12, 3)).rx_power, gauge(&[0.0, -3.0, 3.0, -40.0], -10.0, 7.0));
}

#[test]
fn a_monitor_that_shows_no_light_on_a_live_link_is_left_out() {
    let scanned =
        Scanned::of(with_phy(port(12, 3), Phy { tx_microwatts: [0; 4], ..Phy::default() }));
    let module = scanned.module(port(12, 3));
    assert!(module.tx_power.is_none() && module.rx_power.is_some());
}

#[test]
fn a_cables_kind_goes_by_its_type_and_technology() {
    use CableKind::*;
    let kinds = [
        (1, 0x00, ActiveOptical),
        (1, 0x0c, ActiveCopper),
        (3, 0x0f, ActiveCopper),
        (3, 0x0a, PassiveCopper),
    ];
    for (cable_type, cable_technology, kind) in kinds {
        let phy = Phy { cable_type, cable_technology, ..Phy::default() };
        let scanned = Scanned::of(with_phy(port(12, 3), phy));
        let module = scanned.module(port(12, 3));
        assert_eq!((module.kind, module.rx_power.is_some()), (Some(kind), kind == ActiveOptical));
    }
}

#[test]
fn spare_ports_are_read_and_raise_no_alarm() {
    let mut subnet = subnet();
    let dark = Phy { status_opcode: 2, rx_microwatts: [0; 4], ..Phy::default() };
    let empty = Phy { status_opcode: 1024, cable_type: 4, ..Phy::default() };
    subnet.fabric.port_mut(port(12, 6));
    subnet.registers.ports = BTreeMap::from([(port(12, 5), dark), (port(12, 6), empty)]);
    let scanned = Scanned::of(subnet);
    assert_eq!(scanned.module(port(12, 5)).rx_power, gauge(&[-40.0; 4], -10.0, 7.0));
    assert_eq!(
        scanned.quality(port(12, 6)),
        &Quality { status_opcode: Some(1024), ..Quality::default() }
    );
    assert_eq!(scanned.summaries(), [""; 0]);
}

#[test]
fn a_snapshot_keeps_the_readings_and_the_gaps() {
    let mut subnet = subnet();
    subnet.quirks = Box::new(|entry, get, _| {
        (entry.node == Guid(1201) && get.class == MgmtClass::VENDOR).then_some(Quirk::Drop)
    });
    let scanned = Scanned::of(subnet);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    report::stored::write(&mut file, "the subnet", Entry::of_fabric(scanned.fabric())).unwrap();
    let opened = Scanned { evidence: crate::read_paths([file.path()]), subnet: Subnet::tree(1) };
    assert!(opened.fabric().ports().eq(scanned.fabric().ports()));
    assert_eq!(opened.gaps(), [(PhyGap::Unanswered, 1)]);
}

#[test]
fn a_query_gives_what_a_scan_does_by_any_address() {
    let scanned = Scanned::of(subnet());
    let route = Destination::Address(Address::Directed("0,1".parse().unwrap()));
    let lid = Destination::Address(Address::Lid(Lid(1202)));
    let asked = [
        (route, Some(4), port(11, 4)),
        (lid, None, port(1202, 1)),
        (Destination::Guid(Guid(2)), Some(3), port(2, 3)),
    ];
    for (to, number, id) in asked {
        let mut exchange = Exchange::new(subnet(), Pace::default());
        let read = query(&mut exchange, &Keys::default(), to, number).unwrap().ok().unwrap();
        assert_eq!(read.pages.quality(read.width).as_ref(), Some(scanned.quality(id)));
    }
}

#[test]
fn a_query_of_a_switch_needs_one_of_its_ports() {
    for number in [None, Some(0), Some(5), Some(255)] {
        let mut exchange = Exchange::new(subnet(), Pace::default());
        let to = Destination::Address(Address::Lid(Lid(12)));
        let error = query(&mut exchange, &Keys::default(), to, number).err().unwrap();
        assert_eq!(error.to_string(), "name one of its ports, 1 to 4");
    }
}

#[test]
fn a_node_without_registers_keeps_the_fec_mode_that_it_gave() {
    assert_eq!(Scanned::of(Subnet::tree(2)).quality(port(12, 1)).fec, Some(Fec::Rs544));
}

#[test]
fn nodes_that_share_a_lid_get_no_readings() {
    let mut subnet = subnet();
    subnet.fabric.port_mut(port(1202, 1)).lid = Some(Lid(1201));
    let scanned = Scanned::of(subnet);
    assert_eq!(scanned.gaps(), [(PhyGap::NoLid, 2)]);
    assert!(scanned.fabric().port(port(1202, 1)).unwrap().quality.is_none());
}

#[test]
fn each_plane_is_read_through_one_plane_and_beside_a_dead_one() {
    let bad = port(1202, 3);
    let with_bad_plane = || {
        let mut subnet = Subnet::four_planes().with_registers();
        subnet.registers.ports.insert(bad, Phy { raw_ber: [2, 4], ..Phy::default() });
        subnet
    };
    let (mut through_one, mut beside_dead) = (with_bad_plane(), with_bad_plane());
    for plane in through_one.local.planes.iter_mut().filter(|it| it.port != bad.number()) {
        plane.usage = PlaneUsage::Unwanted;
    }
    beside_dead.unplug(beside_dead.fabric.link(port(1101, 1)).unwrap());
    for subnet in [through_one, beside_dead] {
        assert!(Scanned::of(subnet).quality(bad).raw_ber.unwrap() > 1e-4);
    }
}
