//! Where a tool's output stands, and what stands around it, does not matter.

use serde_json::Value;

use crate::command::{Run, fixture, ibwhy_on};
use crate::tree::Tree;

pub const ERRORS: &str = "Errors for 0x2c90300000180 \"leaf4\"\n   GUID 0x2c90300000180 port 6: [PortRcvErrors == 4112]\n";

pub fn ibstat(state: &str, guid: u32) -> String {
    format!(
        "CA 'mlx5_0'\n\tCA type: MT4129\n\tPort 1:\n\t\tState: {state}\n\t\tPhysical state: LinkUp\n\
         \t\tRate: 400\n\t\tPort GUID: 0x0002c903{guid:08x}\n\t\tLink layer: InfiniBand\n"
    )
}

pub fn noise(lines: usize) -> String {
    (0..lines).map(|step| format!("step {step} | loss 2.31 | state: fine | Port 1\n")).collect()
}

fn explain(text: &str) -> Run {
    ibwhy_on(text, &["explain", "--links", "--format", "json"])
}

pub fn summaries(run: &Run) -> Vec<String> {
    run.alarms().iter().map(|alarm| alarm["summary"].as_str().unwrap().to_owned()).collect()
}

fn tool(name: &str) -> String {
    std::fs::read_to_string(fixture("tools").join(name)).unwrap()
}

fn findings(text: &str) -> (Vec<String>, Value, Value) {
    let run = explain(text);
    assert_eq!(run.stderr, "");
    (summaries(&run), run.json()["fabric"].take(), run.json()["hosts"].take())
}

#[test]
fn each_tool_is_found_below_between_and_above_long_logs() {
    let topology = Tree::default().ibnetdiscover();
    let stored = std::fs::read_to_string(fixture("stored/1.snapshot")).unwrap();
    let noise = noise(7000);
    let mut outputs = vec![
        vec![stored],
        vec![topology.clone(), tool("queries")],
        vec![topology.clone(), ERRORS.to_owned(), "0x0002c90300000180 \"rack-7\"\n".to_owned()],
        vec!["link mlx5_2/1 rx_write_requests 4 rx_icrc_encapsulated 7000\n".to_owned()],
        vec!["NIC statistics:\n     rx_prio3_discards: 88000\n".to_owned()],
        vec!["Unit0:\n   RxShrErr   12K\n".to_owned()],
        vec!["Physical Counters and BER Info\nEffective Physical BER    : 3E-9\n".to_owned()],
    ];
    for name in ["adapters", "db_csv", "iblinkinfo", "ibnetdiscover-ports", "opensm-subnet.lst"] {
        outputs.push(vec![tool(name)]);
    }
    let nothing = findings(&noise);
    for parts in outputs {
        let wanted = findings(&parts.concat());
        assert_ne!(wanted, nothing, "{parts:?}");
        assert_eq!(findings(&format!("{noise}{}{noise}", parts.join(&noise))), wanted, "{parts:?}");
    }
}

#[test]
fn routes_and_a_hosts_file_are_found_below_a_long_log() {
    let tree = Tree::default();
    let text = [tree.ibnetdiscover(), noise(7000), tree.dump_fts()].concat();
    assert!(ibwhy_on(text, &["trace", "--to", "gpu09", "-"]).stdout.contains("leaf3"));

    let failure = "gpu07:4:5 [2] net_ib.cc:9 NCCL WARN NET/IB : Got completion from peer \
                   192.0.2.8<41002> with error 12, opcode 0, len 0, vendor err 129 (Recv)\n";
    let hosts = "127.0.0.1 localhost\n# rdma network\n192.0.2.8 gpu08\n$ ip neigh\n192.0.2.8 dev eth0 FAILED\n";
    let report = explain(&[failure, &noise(7000), hosts].concat()).stdout;
    assert!(report.contains("gpu08") && !report.contains("\"dev\""), "{report}");
}

#[test]
fn pasted_listings_each_keep_their_own_host() {
    let (bad, good) = (ibstat("Initializing", 1), ibstat("Active", 2));
    for heading in [
        "[root@HOST ~]# ibstat\n",
        "ann@head:~$ ssh HOST ibstat\n",
        "---------------\nHOST\n---------------\n",
        "=== HOST ===\n",
        "HOST\n",
    ] {
        let listing = |host, text: &str| heading.replace("HOST", host) + text;
        for paste in [
            [listing("gpu01", &bad), listing("gpu02", &good)],
            [listing("gpu02", &good), listing("gpu01", &bad)],
        ] {
            let run = explain(&paste.concat());
            assert!(
                matches!(&summaries(&run)[..], [only] if only.starts_with("gpu01 ")),
                "{run:?}"
            );
            assert_eq!(run.json()["hosts"].as_array().unwrap().len(), 2, "{heading}");
        }
    }
}

#[test]
fn listings_that_name_no_host_go_by_their_line() {
    let run = explain(&[ibstat("Active", 2), ibstat("Initializing", 1)].concat());
    assert!(matches!(&summaries(&run)[..], [only] if only.contains(":9 mlx5_0")), "{run:?}");
}

#[test]
fn listings_of_several_ranks_may_be_mixed() {
    let (bad, good) = (ibstat("Initializing", 1), ibstat("Active", 2));
    let mixed = bad.lines().zip(good.lines()).map(|(bad, good)| format!("0: {bad}\n1: {good}\n"));
    let run = explain(&mixed.collect::<String>());
    assert_eq!((run.alarms().len(), run.json()["hosts"].as_array().unwrap().len()), (1, 2));
}

#[test]
fn a_healthy_listing_never_hides_a_faulty_one() {
    let topology = Tree::default().ibnetdiscover();
    let slow = Tree { rates: vec![((22, 5), "1xSDR")], ..Tree::default() }.ibnetdiscover();
    let prompted = |state| format!("[root@gpu01 ~]# ibstat\n{}", ibstat(state, 1));
    let ethtool = |count| format!("NIC statistics:\n     rx_prio3_discards: {count}\n");
    let links = tool("iblinkinfo");
    for (bad, good) in [
        (topology.clone() + ERRORS, ERRORS.replace("4112", "1")),
        (slow, topology),
        (links.replacen(" Active/", " Initialize/", 1), links),
        (prompted("Initializing"), prompted("Active")),
        (ethtool(88_000), ethtool(0)),
    ] {
        let count = explain(&bad).alarms().len();
        assert!(count > 0, "{bad}");
        assert_eq!(explain(&format!("{bad}{good}")).alarms().len(), count, "{bad}");
        assert_eq!(explain(&format!("{good}{bad}")).alarms().len(), count, "{bad}");
    }
}

#[test]
fn a_logs_lines_do_not_change_the_listing_above_them() {
    let text = ibstat("Active", 1) + "job 7 ended\n  State: Down\n  Rate: 10\n";
    assert_eq!(findings(&text), findings(&ibstat("Active", 1)));
}

#[test]
fn a_node_whose_guid_is_not_hex_is_named() {
    let text = Tree::default().ibnetdiscover().replace(&Tree::id(3), "H-xxxxxxxxxxxxxxxx");
    let run = explain(&text);
    assert!(run.status == 2 && run.stderr.contains("GUID is not 16 hex digits"), "{run:?}");
    assert_eq!(run.json()["fabric"]["links"], 23);
}

#[test]
fn adapters_with_other_guids_are_of_other_hosts() {
    let listing = |state, guid| format!("root@ubuntu:~# ibstat\n{}", ibstat(state, guid));
    let run = explain(&(listing("Active", 1) + &listing("Initializing", 2)));
    assert!(matches!(&summaries(&run)[..], [only] if only.contains("#2 mlx5_0")), "{run:?}");
}

#[test]
fn listings_of_one_adapter_are_of_one_host() {
    let listing = |more| format!("hca_id:\tmlx5_0\n\tnode_guid:\t0002:c903:0000:0010\n{more}");
    let run = explain(&(listing("") + &listing("\t\tport:\t1\n\t\t\tstate:\tPORT_ACTIVE (4)\n")));
    assert_eq!(run.json()["hosts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_port_that_another_listing_shows_active_is_only_a_warning() {
    let alarms = explain(&(ibstat("Initializing", 1) + &ibstat("Active", 1))).alarms();
    assert_eq!(alarms[0]["severity"], "warning");
    assert!(alarms[0]["evidence"].to_string().contains("another listing shows it active"));
}

#[test]
fn a_listing_of_one_port_or_of_states_alone_is_read() {
    for text in
        ["CA: 'mlx5_0'\nPort 1:\nState: Initializing\n", "CA 'mlx5_0'\n\t\tState: Initializing\n"]
    {
        assert_eq!(explain(&(noise(3000) + text)).alarms().len(), 1, "{text}");
    }
}
