//! `ibwhy decode`.

use serde_json::{Value, json};

use crate::command::{ibwhy, ibwhy_on};

fn decode(args: &[&str]) -> Value {
    ibwhy(&[&["decode", "--format", "json"], args].concat()).json()
}

#[test]
fn a_last_row_gives_every_field() {
    let row = "00000030: 00 00 00 00 00 00 88 13 08 03 61 b3 1e a1 42 d3";
    let cqe = decode(&["cqe", row]);
    for (key, value) in json!({"status": 10, "vendor_err": 136, "qpn": 221619, "wqe_counter": 7841, "side": "requester", "operation": "RDMA write"}).as_object().unwrap() {
        assert_eq!(&cqe[key], value, "{key}");
    }
    assert_eq!(decode(&[&["cqe"], &row.split(' ').collect::<Vec<_>>()[..]].concat()), cqe);
    let zeros = "[ 9.1] 00000000 00000000 00000000 00000000\n".repeat(3);
    let pasted = format!(
        "[ 9.1] mlx5_0:dump_cqe:262:(pid 0): dump error cqe\n{zeros}[ 9.1] 00000000 00008813 080361b3 1ea142d3\n"
    );
    assert_eq!(ibwhy_on(pasted, &["decode", "cqe", "--format", "json"]).json(), cqe);
}

#[test]
fn codes_are_found_by_number_and_by_name() {
    assert_eq!(decode(&["status", "remote", "access", "error"])["status"], 10);
    assert_eq!(decode(&["status", "IBV_EVENT_PORT_ERR"])["event"], 10);
    assert_eq!(decode(&["mad-status", "0x800c"])["mad_status"], 12);
    assert_eq!(decode(&["attribute", "mepi"])["attr_id"], 0xff90);
    assert_eq!(decode(&["attribute", "0x15"])["name"], "PortInfo");
    assert_eq!(decode(&["vendor-error", "129"])["seen_with_status"], 12);
    assert!(
        decode(&["sm-error", "ERR", "1b11"])["meaning"]
            .as_str()
            .unwrap()
            .contains("does not exist")
    );
    assert!(decode(&["trap", "128"])["meaning"].as_str().unwrap().contains("link"));
}

#[test]
fn an_xid_has_a_meaning_and_a_class() {
    let fallen = decode(&["xid", "79"]);
    assert_eq!((&fallen["xid"], &fallen["class"]), (&json!(79), &json!("hardware")));
    assert!(fallen["meaning"].as_str().unwrap().contains("off the bus"));
    assert!(ibwhy(&["decode", "xid", "31"]).stdout.contains("the application's own error"));
    let unlisted = decode(&["xid", "9999"]);
    assert_eq!((unlisted.get("meaning"), &unlisted["class"]), (None, &json!("unknown")));
}

#[test]
fn an_unknown_code_gets_no_meaning() {
    for args in [["status", "99"], ["vendor-error", "0x42"], ["sm-error", "FFFF"], ["trap", "999"]]
    {
        assert_eq!(decode(&args).get("meaning"), None, "{args:?}");
    }
}

#[test]
fn a_mad_shows_its_fields_and_no_key() {
    let mut bytes = [0u8; 256];
    bytes[..8].copy_from_slice(&[1, 0x81, 1, 0x81, 0x80, 0, 0, 1]);
    (bytes[17], bytes[81], bytes[129]) = (0x15, 23, 1);
    bytes[64..72].fill(0x5e);
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let mad = decode(&["mad", &hex]);
    assert_eq!(
        (&mad["fields"]["Lid"], &mad["dr_path"], mad["fields"].get("Mkey")),
        (&json!(23), &json!([0, 1]), None)
    );
    assert!(
        !ibwhy(&["decode", "mad", "--attribute", "PortInfo", &hex[128..256]])
            .stdout
            .contains("5e5e")
    );
}

#[test]
fn what_cannot_be_decoded_says_why() {
    for (args, why) in [
        (["cqe", "00 11 22"], "got 3 bytes"),
        (["status", "sunshine"], "is no status"),
        (["mad", "ff"], "no MAD"),
    ] {
        let run = ibwhy(&[&["decode"], &args[..]].concat());
        assert!(run.status == 2 && run.stderr.contains(why), "{run:?}");
    }
}
