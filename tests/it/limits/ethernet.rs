//! What switches and hosts print of their Ethernet ports.

use super::{assert_read, assert_refused};

fn addresses(count: u32) -> impl Iterator<Item = String> {
    (0..count).map(|it| format!("10.1.{}.{}", it / 250, it % 250 + 1))
}

fn ip_address(interface: &str, count: u32) -> String {
    let lines = addresses(count).map(|it| format!("    inet {it}/16 scope global {interface}\n"));
    let heading =
        format!("4: {interface}: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc mq state UP");
    format!("root@gpu01:~# ip address\n{heading}\n{}", lines.collect::<String>())
}

fn ip_address_in_json(addresses: &str) -> String {
    let port = r#""ifindex":4,"ifname":"ens1np0","mtu":9000,"operstate":"UP""#;
    format!("root@gpu01:~# ip -j address\n[{{{port},\"addr_info\":[{addresses}]}}]\n")
}

#[test]
fn a_port_with_too_many_values_is_refused() {
    assert_refused(ip_address("ens1np0", 257), "has too many values");
    let objects = addresses(2000).map(|it| format!(r#"{{"local":"{it}","prefixlen":16}}"#));
    assert_refused(ip_address_in_json(&Vec::from_iter(objects).join(",")), "has too many values");
}

#[test]
fn a_virtual_interface_may_have_thousands_of_addresses() {
    assert_read(
        ip_address("ens1np0", 1) + &ip_address("kube-ipvs0", 2000),
        "No RDMA failure found",
    );
}

#[test]
fn a_deep_document_is_refused() {
    assert_refused(ip_address_in_json(&"[".repeat(100_000)), "more than 32 levels deep");
}

#[test]
fn a_ports_row_that_is_too_wide_is_refused() {
    let table = format!("Port  RxPfc  TxPfc\nEt1/1  0  0\nEt2/1  0  0{}\n", "  0".repeat(2000));
    assert_refused(table, "line 3 do not fit");
}

#[test]
fn too_many_routes_are_refused() {
    let route =
        |it: u32| format!("10.{}.{}.0/24 dev ens1np0 proto kernel\n", it / 256 % 256, it % 256);
    let routes: String = (0..66_000).map(route).collect();
    assert_refused(
        ip_address("ens1np0", 1) + "root@gpu01:~# ip route\n" + &routes,
        "65,536 routes",
    );
}
