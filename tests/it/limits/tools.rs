//! Tools' tables and messages.

use super::assert_refused;

#[test]
fn too_many_of_ibdiagnets_errors_are_refused() {
    let error =
        |it| format!("-E- Link: l{it}/U1/P2<-->s/U1/P9 - Unexpected actual link speed 25\n");
    assert_refused((0..50_001).map(error).collect::<String>(), "50,000 errors and warnings");
}

#[test]
fn too_many_nodes_in_ufms_telemetry_are_refused() {
    let rows: String = (1..50_000).map(|guid| format!("{guid:#x},1,0\n")).collect();
    assert_refused(format!("Node_GUID,Port_Number,PortRcvErrors\n{rows}"), "49,152 nodes");
}

#[test]
fn too_many_devices_of_a_host_are_refused() {
    let link = |it| format!("link mlx5_{it}/1 state ACTIVE physical_state LINK_UP\n");
    assert_refused((0..2049).map(link).collect::<String>(), "2,048 devices");
}
