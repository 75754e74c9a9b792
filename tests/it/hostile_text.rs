//! Text from an input stays text: on the terminal, on the page, in metrics and in commands.

use serde_json::json;

use crate::command::Files;
use crate::host::host_with;
use crate::rack::Rack;

const CONTROLS: [char; 7] = ['\x1b', '\x07', '\x08', '\u{9b}', '\u{202e}', '\u{2067}', '\u{61c}'];
/// Each is one word, so that it fits a table's cell. The last is harmless.
const PAYLOADS: [&str; 5] = [
    "\x1b]0;EVIL\x07\x08\u{9b}\u{202e}\u{2067}\u{61c}",
    "<script>EVIL\"onload=\"EVIL\\",
    "';EVIL;'$(EVIL)`EVIL`|EVIL&",
    "-oEVIL",
    "EVIL",
];

/// Whether each word of `command` that has the payload in it is one that a shell leaves alone.
fn is_inert(command: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,:/@".contains(c);
    let mut words = command.split(' ').filter(|word| word.contains("EVIL"));
    words.all(|word| !word.starts_with('-') && word.trim_end_matches(';').chars().all(is_plain))
}

fn assert_labels_hold(page: &str) {
    let sample = r#"^ibwhy_\w+\{(\w+="([^"\\]|\\\\|\\")*",?)*\} [0-9.]+$"#;
    let sample = regex::Regex::new(sample).unwrap();
    for line in page.lines().filter(|line| !line.starts_with('#')) {
        assert!(sample.is_match(line) && !line.contains(CONTROLS), "{line:?}");
    }
}

/// `write` puts the payload into `in/` or `site`, beside a healthy host's sysfs.
fn assert_stays_text(write: impl Fn(&Files, &str)) {
    for payload in PAYLOADS {
        let files = host_with(&[]);
        files.write("site", "");
        write(&files, payload);
        let report = |format| {
            let args = "host --sysfs n7 --config site --metrics metrics -v in --format";
            files.ibwhy(&Vec::from_iter(args.split(' ').chain([format])))
        };
        let [text, html, json] = ["text", "html", "json"].map(report);
        assert!(text.stdout.contains("EVIL") && html.stdout.contains("EVIL"), "{text:?}");
        for run in [&text, &html, &json] {
            assert!(!run.stdout.contains(CONTROLS) && !run.stderr.contains(CONTROLS), "{run:?}");
        }
        assert!(!html.stdout.contains("<script") && !html.stdout.contains("\"onload"), "{html:?}");
        assert_labels_hold(&std::fs::read_to_string(files.path("metrics")).unwrap());
        for incident in json.json()["incidents"].as_array().unwrap() {
            let causes = incident["causes"].as_array().into_iter().flatten();
            for command in causes.filter_map(|cause| cause["check"].as_str()) {
                assert!(is_inert(command), "{command}");
            }
        }
    }
}

#[test]
fn a_traceback_stays_text() {
    assert_stays_text(|files, payload| {
        let frame = format!("  File \"{payload}\", line 1, in <module>\n    {payload}");
        let traceback = format!("Traceback (most recent call last):\n{frame}\nKeyError: {payload}");
        files.write("in/job.out", traceback + "\n");
    });
}

#[test]
fn an_infiniband_switchs_description_stays_text() {
    assert_stays_text(|files, payload| {
        let snapshot =
            Rack::default().slow((1, 7)).snapshot("2026-03-01T06:00:00Z", |_, _| json!({}));
        files.write("in/fabric", snapshot.replace("\"leaf1\"", &json!(payload).to_string()));
    });
}

#[test]
fn an_ethernet_neighbours_name_and_description_stay_text() {
    assert_stays_text(|files, payload| {
        let session = format!(
            "admin@leaf1:~$ show lldp table\n\
             LocalPort RemoteDevice RemotePortID Capability RemotePortDescr\n\
             Ethernet0 {payload} {payload} BR {payload}\n\
             admin@leaf1:~$ show interfaces counters\n\
             IFACE STATE RX_OK RX_ERR RX_DRP RX_OVR TX_OK TX_ERR TX_DRP\n\
             Ethernet0 U 900000 52000 0 0 900000 0 0\n"
        );
        files.write("in/leaf1.txt", session);
    });
}

#[test]
fn a_site_files_names_and_reasons_stay_text() {
    assert_stays_text(|files, payload| {
        // JSON's strings are TOML's too.
        let (text, end) = (json!(payload), json!(format!("{payload}:1")));
        let site = format!(
            "[[expect]]\nfirmware = {text}\n\
             [[cables]]\nfrom = 'leaf1:3'\nto = {end}\n\
             [[known]]\npart = 'leaf1:7'\nreason = {text}\nuntil = 2099-01-01\n"
        );
        files.write("site", site);
        files.write("in/fabric", Rack::default().slow((1, 7)).ibnetdiscover());
    });
}

#[test]
fn a_mistake_in_a_site_file_is_quoted_as_text() {
    let files = Files::of(&[("site", &format!("{} = 1", json!(PAYLOADS[0])))]);
    let message = files.ibwhy(&["site", "check", "--config", "site"]).stderr;
    assert!(message.contains("EVIL") && !message.contains(CONTROLS), "{message:?}");
}
