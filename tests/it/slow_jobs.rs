//! Why a job is slow, where that takes a topology. `fixtures/scenarios/slow.txt` has the rest.

use ibwhy::Incident;

use crate::scenarios::{diagnose, outline};
use crate::tree::Tree;

fn run(from: u16, to: u16, bandwidth: f64) -> String {
    format!(
        "RDMA_Write BW Test\n Dual-port       : OFF\t\tDevice         : mlx5_0\n \
         local address: LID {from:#04x} QPN 0x0114\n remote address: LID {to:#04x} QPN 0x0114\n \
         #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]\n \
         65536      5000             39.10              {bandwidth:.2}\t\t   0.07\n"
    )
}

fn first(incidents: &[Incident]) -> (&str, Vec<String>) {
    let incident = incidents.first().unwrap_or_else(|| panic!("no incident"));
    assert_eq!(incidents.len(), 1, "{}", outline(incidents));
    (incident.causes[0].id, incident.suspects.iter().map(ToString::to_string).collect())
}

#[test]
fn the_link_that_only_slow_pairs_cross_is_named() {
    // Packets for odd hosts go by the first spine.
    let is_slow = |a: u16, b: u16| (a <= 4) != (b <= 4) && (a % 2 == 1 || b % 2 == 1);
    let pairs = (1..=16).flat_map(|a| (a + 1..=16).map(move |b| (a, b)));
    let runs = pairs.map(|(a, b)| run(a, b, if is_slow(a, b) { 9.0 } else { 38.0 })).collect();
    let tree = Tree::default();
    let incidents =
        diagnose(&[("topo", tree.ibnetdiscover()), ("fts", tree.dump_fts()), ("runs", runs)]);
    assert_eq!(first(&incidents), ("slow-path", vec!["leaf1:5 <-> spine1:1".to_owned()]));
}

#[test]
fn a_slow_link_explains_its_hosts_slow_runs() {
    let tree = Tree { rates: vec![((22, 1), "1xFDR10")], ..Tree::default() };
    let runs = [run(1, 5, 9.0), run(2, 5, 9.0), run(1, 2, 38.0), run(3, 4, 38.0)].concat();
    let incidents = diagnose(&[("topo", tree.ibnetdiscover()), ("runs", runs)]);
    assert_eq!(first(&incidents), ("slow-link", vec!["leaf2:1 <-> gpu05 mlx5_0:1".to_owned()]));
}
