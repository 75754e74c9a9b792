//! `--redact` leaves no name, address or GUID of the input, and the same diagnosis.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use crate::command::{Files, Run, command, ibwhy};
use crate::scenarios::files_in;
use crate::tree::Tree;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples");

fn text_under(path: &Path) -> String {
    match path.is_dir() {
        true => files_in(path).iter().map(|it| text_under(it)).collect(),
        false => std::fs::read_to_string(path).unwrap(),
    }
}

/// Found by their shapes in the raw input, and not by what ibwhy makes of it.
fn identities(text: &str) -> BTreeSet<String> {
    let shapes =
        r"\b(gpu|oss|node)\d\d+|\b(leaf|spine)\d+|\b(10|192)\.\d+\.\d+\.\d+|2c90[0-9a-f]{9}";
    Regex::new(shapes).unwrap().find_iter(text).map(|it| it.as_str().to_owned()).collect()
}

fn every_output(input: &str) -> Vec<String> {
    let explain =
        |format| ibwhy(&["explain", "--redact", "-v", "--links", "--format", format, input]);
    let events = |format| ibwhy(&["events", "--redact", "--format", format, input]);
    let runs = [explain("text"), explain("json"), explain("html"), events("text"), events("json")];
    runs.into_iter().inspect(|it| assert!(it.status < 2, "{it:?}")).map(|it| it.stdout).collect()
}

fn assert_lacks<'a>(output: &str, secrets: impl IntoIterator<Item = &'a str>) {
    let output = output.to_lowercase();
    for secret in secrets {
        let around = output
            .find(&secret.to_lowercase())
            .map(|at| &output[at..output.ceil_char_boundary(at + 80)]);
        assert_eq!(around, None, "{secret} is left");
    }
}

fn diagnosis(run: &Run) -> Vec<[Value; 3]> {
    let outline = |it: Value| {
        [it["severity"].clone(), it["causes"][0]["id"].clone(), it["suspects"][0]["kind"].clone()]
    };
    run.alarms().into_iter().map(outline).collect()
}

#[test]
fn nothing_of_a_sample_is_left_in_any_format() {
    for sample in files_in(Path::new(SAMPLES)).iter().filter(|it| !it.ends_with("site.toml")) {
        let (secrets, input) = (identities(&text_under(sample)), sample.to_str().unwrap());
        assert!(!secrets.is_empty(), "{input}");
        for output in every_output(input) {
            assert_lacks(
                &output,
                secrets.iter().map(String::as_str).chain([SAMPLES, "gpu[", "leaf["]),
            );
        }
        let json =
            |extra: &[&str]| ibwhy(&[&["explain", "--format", "json", input], extra].concat());
        assert_eq!(diagnosis(&json(&["--redact"])), diagnosis(&json(&[])), "{input}");
    }
}

#[test]
fn names_of_any_shape_are_replaced_wherever_they_stand() {
    let topology = Tree::default()
        .ibnetdiscover()
        .replace("gpu05", "Zermatt")
        .replace("leaf2", "MF0;matterhorn-with-a-long-name:MQM9700/U1");
    let job = "\
        eiger.alps.example.org:41:77 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [RO]; OOB eth0:10.7.7.1<0>\n\
        Zermatt:41:77 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [RO]; OOB eth0:10.7.7.2<0>\n\
        eiger.alps.example.org:41:77 [0] NCCL WARN NET/IB : Got completion from peer 10.7.7.2<4321> with error 12, opcode 0, len 0, vendor err 129\n\
        [rank0]: Traceback (most recent call last):\n\
        [rank0]:   File \"/home/heidi/secretmodel/train.py\", line 3, in <module>\n\
        [rank0]: OSError: heidi@jungfrau cannot fetch s3://acmebucket/x from hopper12, hopper[13-14] or store.acme.de\n";
    let errors = format!(
        "Errors for \"Zermatt mlx5_0\"\n GUID {:#x} port 1: [SymbolErrorCounter == 9000]\n",
        Tree::guid(5) + 1
    );
    let files =
        Files::of(&[("acme/fabric", &topology), ("acme/heidi.out", job), ("acme/errors", &errors)]);
    let secrets = "zermatt matterhorn eiger alps example heidi secretmodel jungfrau acme hopper 10.7.7 2c90300000";
    let outputs = every_output(files.path("acme").to_str().unwrap());
    assert!(outputs[0].contains("SymbolErrorCounter") && outputs[2].contains("<svg"));
    outputs.iter().for_each(|it| assert_lacks(it, secrets.split(' ')));
}

#[test]
fn a_stand_in_follows_from_the_key_alone() {
    let drained = |key: &str, input: &str| {
        let args = ["explain", "--redact", "--format", "json", input];
        Run::of(command().env("IBWHY_REDACT_KEY", key).args(args)).json()["jobs"][0]["drain"][0]
            .clone()
    };
    let (job, key) = (format!("{SAMPLES}/slurm-88214.out"), "sixteen letters!");
    let copy = Files::of(&[("copy", &text_under(Path::new(&job)))]);
    assert!(drained(key, &job).as_str().unwrap().starts_with("node-"));
    assert_eq!(drained(key, &job), drained(key, copy.path("copy").to_str().unwrap()));
    assert_ne!(drained(key, &job), drained("other sixteen letters", &job));
    let short =
        Run::of(command().env("IBWHY_REDACT_KEY", "short").args(["explain", "--redact", &job]));
    assert_eq!((short.status, short.stdout.as_str()), (2, ""));
}

#[test]
fn a_redacted_bundle_gives_the_same_diagnosis() {
    let sample = |name: &str| text_under(&Path::new(SAMPLES).join("bad-cable").join(name));
    let log = sample("opensm.log") + "heidi logged in from zermatt\n";
    let files = Files::of(&[
        ("eiger/class/infiniband/mlx5_0/ports/1/state", "4: ACTIVE\n"),
        ("eiger/class/infiniband/mlx5_0/node_guid", "0002:c903:0000:0010\n"),
        ("sm/opensm.log", &log),
        ("sm/opensm-lfts.dump", &sample("opensm-lfts.dump")),
        ("sm/opensm-subnet.lst", &sample("fabric.topo")),
    ]);
    let collect = |name: &str, extra: &[&str]| {
        let run = files.ibwhy(
            &[&["collect", "--sysfs", "eiger", "--opensm", "sm", "-o", name], extra].concat(),
        );
        assert_eq!(run.status, 0, "{run:?}");
        diagnosis(&files.ibwhy(&["explain", "--format", "json", name]))
    };
    let plain = collect("plain", &[]);
    assert_eq!(plain[0][1], "bad-cable");
    assert_eq!(collect("redacted", &["--redact"]), plain);
    let secrets = identities(&text_under(&files.path("sm")));
    let others = ["eiger", "heidi", "zermatt"];
    assert_lacks(
        &text_under(&files.path("redacted")),
        secrets.iter().map(String::as_str).chain(others),
    );
}
