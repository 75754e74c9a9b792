//! The live commands beside infiniband-diags, on a simulated subnet.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::lab::{Lab, Running, wait_for};
use crate::tree::Tree;

fn mixed_subnet() -> Lab {
    Lab::start(&Tree { rates: vec![((22, 1), "4xQDR"), ((23, 5), "1xFDR10")], ..Tree::default() })
}

/// Whether a tool's word for a value agrees with ours, which gives names and then the number.
fn agrees(theirs: &str, ours: &Value, our_text: &str) -> bool {
    let number = theirs
        .strip_prefix("0x")
        .map_or_else(|| theirs.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok());
    let speeds = [
        ("2.5 Gbps", "SDR"),
        ("5.0 Gbps", "DDR"),
        ("10.0 Gbps", "QDR"),
        (" or ", ", "),
        ("No Extended Speed", "0"),
        ("<not displayed>", "(not shown)"),
    ];
    let in_our_words =
        speeds.iter().fold(theirs.to_owned(), |text, (from, to)| text.replace(from, to));
    number.is_some() && number == ours.as_u64()
        || *ours == theirs
        || our_text.starts_with(&in_our_words)
        || theirs.starts_with("undefined") && *ours == 0
}

#[test]
#[ignore = "needs ibsim, OpenSM and infiniband-diags"]
fn query_agrees_with_smpquery_and_perfquery() {
    let mut lab = mixed_subnet();
    lab.console(&format!(
        "PerformanceSet \"{}\"[7] PortCounters.SymbolErrorCounter=77",
        Tree::id(22)
    ));
    let by_guid = format!("portinfo -G {:#x} 1", Tree::guid(22));
    let subnet = [
        "nodeinfo 5",
        "nodeinfo -D 0,1,5",
        "switchinfo 22",
        "portinfo 23 5",
        "portinfo 5 1",
        &by_guid,
        "mepi 22 1",
        "mepi 22 2",
    ]
    .map(|args| (format!("smpquery {args}"), args));
    let counters = [
        ("perfquery 22 7", "PortCounters 22 7"),
        ("perfquery -x 22 7", "PortCountersExtended 22 7"),
        ("perfquery -E 22 7", "rcverr 22 7"),
        ("perfquery -D 22 7", "xmtdisc 22 7"),
    ];
    for (tool, args) in
        subnet.into_iter().chain(counters.map(|(tool, args)| (tool.to_owned(), args)))
    {
        let (theirs, ours, text) = (
            lab.tool(&tool),
            lab.ibwhy(&format!("query --format json {args}")).json(),
            lab.ibwhy(&format!("query {args}")).stdout,
        );
        let fields: Vec<_> = theirs.lines().filter_map(|line| line.split_once(":.")).collect();
        assert!(fields.len() >= 4, "{tool}: {theirs}");
        // The two look a GUID up by different routes, and so enter by different ports.
        for (name, value) in
            fields.into_iter().filter(|(name, _)| !(args.contains("-G") && *name == "LocalPort"))
        {
            let our_text = text
                .lines()
                .find_map(|line| line.strip_prefix(&format!("{name} ")))
                .unwrap_or_else(|| panic!("{tool}: no {name}"));
            assert!(
                agrees(value.trim_start_matches('.'), &ours["fields"][name], our_text.trim()),
                "{tool}: {name} is {value}, not {our_text}"
            );
        }
    }
    assert_eq!(lab.ibwhy("query --format json nd 22").json()["fields"]["NodeDescription"], "leaf2");
    assert_eq!(lab.ibwhy("query --format json sminfo 1").json()["fields"]["SmState"], 3);
    assert_eq!(lab.ibwhy("query --format json pkeys 5").json()["fields"]["0"], 0xffff);
    assert_eq!(lab.ibwhy("query --format json lft 22").json()["fields"]["6"], 2);
    let dropped = lab.ibwhy("query --format json 0xff91 22");
    assert_eq!((dropped.status, &dropped.json()["silence"]), (1, &json!("drops_attribute")));
}

#[test]
#[ignore = "needs ibsim, OpenSM and infiniband-diags"]
fn scan_agrees_with_each_tools_saved_output() {
    let mut lab = mixed_subnet();
    lab.console(&format!("PerformanceSet \"{}\"[6] PortCounters.PortRcvErrors=4112", Tree::id(24)));
    let scan = lab.ibwhy("scan --links --format json --save scan.snapshot");
    let links = |report: &Value| -> Vec<String> {
        let link = |link: &Value| {
            format!(
                "{}",
                json!([
                    link["rate"],
                    link["ends"][0]["name"],
                    link["ends"][0]["port"],
                    link["ends"][1]["name"],
                    link["ends"][1]["port"]
                ])
            )
        };
        let mut links: Vec<String> =
            report["fabric"]["link_list"].as_array().unwrap().iter().map(link).collect();
        links.sort();
        links
    };
    let found = links(&scan.json());
    assert!(
        found.len() == 24
            && found.contains(&json!(["4xQDR", "leaf2", 1, "gpu05 mlx5_0", 1]).to_string()),
        "{found:?}"
    );
    for tool in [
        "ibnetdiscover",
        "ibnetdiscover -g",
        "ibnetdiscover --ports",
        "iblinkinfo",
        "iblinkinfo -l",
        "cat opensm-subnet.lst",
        "cat scan.snapshot",
    ] {
        std::fs::write(lab.path("saved"), lab.tool(tool)).unwrap();
        assert_eq!(
            links(&lab.ibwhy("explain --links --format json saved").json()),
            found,
            "{tool}"
        );
    }

    std::fs::write(lab.path("errors"), lab.tool("ibnetdiscover") + &lab.tool("ibqueryerrors"))
        .unwrap();
    let summaries = |alarms: Vec<Value>| {
        alarms
            .iter()
            .map(|alarm| alarm["summary"].to_string())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        summaries(scan.alarms()),
        summaries(lab.ibwhy("explain --format json errors").alarms())
    );
    assert!(
        scan.stdout.contains("PortRcvErrors at leaf4:6 is 4,112")
            && scan.stdout.contains("runs at only 1xFDR10"),
        "{}",
        scan.stdout
    );
}

#[test]
#[ignore = "needs ibsim, OpenSM and infiniband-diags"]
fn trace_agrees_with_ibtracert_and_says_where_a_path_breaks() {
    let mut lab = mixed_subnet();
    lab.ibwhy("scan --routes --save routes.snapshot");
    for (from, to) in [(1, 16), (9, 6), (3, 4)] {
        let theirs = lab.tool(&format!("ibtracert {from} {to}"));
        let theirs: Vec<String> = theirs
            .lines()
            .filter(|line| line.starts_with('['))
            .map(|line| {
                let words: Vec<&str> = line.split(['[', ']', '"']).collect();
                format!("{} {} \"{}\"", words[1], words[3], words[5])
            })
            .collect();
        for inputs in ["", " routes.snapshot"] {
            let trace =
                lab.ibwhy(&format!("trace --format json --from {from} --to {to}{inputs}")).json();
            let hops = trace["hops"].as_array().unwrap().windows(2);
            assert_eq!(
                hops.map(|pair| format!(
                    "{} {} {}",
                    pair[0]["out_port"], pair[1]["in_port"], pair[1]["name"]
                ))
                .collect::<Vec<_>>(),
                theirs
            );
        }
    }
    assert!(lab.ibwhy("trace -D 0,1,5,2,1").stdout.contains("gpu05"));
    lab.console(&format!("Error \"{}\" 100", Tree::id(22)));
    let broken = lab.ibwhy("trace -D 0,1,5,2,1");
    assert!(
        broken.status == 1
            && broken.stdout.contains("spine1:2 is up, but the node behind it does not answer"),
        "{broken:?}"
    );
}

#[test]
#[ignore = "needs ibsim and OpenSM"]
fn an_interrupted_scan_keeps_the_old_snapshot() {
    let lab = Lab::start(&Tree::default());
    assert_eq!(lab.ibwhy("scan --save good").status, 0);
    let good = std::fs::read(lab.path("good")).unwrap();
    let mut command = lab.command(env!("CARGO_BIN_EXE_ibwhy"));
    command.args(["scan", "--interval", "600", "--save", "good"]);
    let mut scan = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let pid = scan.0.id().to_string();
    wait_for("the thread that takes signals", || {
        let threads = std::fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten();
        let mut names = threads.flat_map(|it| std::fs::read_to_string(it.path().join("comm")));
        names.find(|name| name.trim() == "ctrl-c")
    });
    assert!(Command::new("kill").args(["-INT", &pid]).status().unwrap().success());
    assert_eq!(scan.0.wait().unwrap().code(), Some(2));
    assert_eq!(std::fs::read(lab.path("good")).unwrap(), good);
}
