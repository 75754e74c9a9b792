//! `ibwhy serve`, alone and under a real Prometheus.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::command::Files;
use crate::host::healthy;
use crate::lab::{Lab, Running, wait_for};
use crate::tree::Tree;

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/alerts.yml");

/// Starts the exporter, and returns it with its address.
pub fn serve(command: &mut Command, args: &str) -> (Running, String) {
    let mut server = Running(
        command
            .args(["serve", "--listen", "127.0.0.1:0"])
            .args(args.split(' '))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let lines = BufReader::new(server.0.stderr.as_mut().unwrap()).lines();
    let address = lines
        .map_while(Result::ok)
        .find_map(|line| Some(line.split_once("http://")?.1.replace("/metrics", "")));
    (server, address.unwrap())
}

pub fn send(address: &str, request: &str) -> Option<String> {
    let (mut stream, mut reply) = (TcpStream::connect(address).ok()?, String::new());
    stream
        .write_all(request.as_bytes())
        .and_then(|()| stream.read_to_string(&mut reply))
        .ok()
        .map(|_| reply)
}

pub fn await_page(address: &str, path: &str, text: &str) -> String {
    wait_for(text, || {
        send(address, &format!("GET {path} HTTP/1.0\r\n\r\n")).filter(|page| page.contains(text))
    })
}

/// Starts a Prometheus that scrapes `targets` and has the alert rules, and returns it with its address.
pub fn prometheus(files: &Files, targets: &[&str]) -> (Running, String) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let config = serde_json::json!({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [RULES],
        "scrape_configs": [{"job_name": "ibwhy", "static_configs": [{"targets": targets}]}],
    });
    files.write("prometheus.yml", config.to_string());
    let server = Command::new("prometheus")
        .current_dir(&files.0)
        .args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"])
        .arg(format!("--web.listen-address={address}"))
        .stderr(Stdio::null())
        .spawn();
    (Running(server.unwrap()), address)
}

#[test]
fn it_reads_a_sites_messages_and_pages_for_no_known_fault() {
    let site = "[[expect]]\nports = 3\n[[known]]\npart = 'n7:mlx5_1'\nreason = 'r'\nuntil = 2999-01-01\n[[rule]]\nprogram = 'p'\ntext = 'cq err wc={status}'\nexample = 'cq err wc=12'";
    let down = ["mlx5_1/ports/1/state", "mlx5_2/ports/1/state"].map(|file| (file, "1: DOWN"));
    let files = crate::host::host_with(&down);
    files.write("site", site);
    files.write("log", "cq err wc=10\n");
    let (_server, address) = serve(
        Command::new(env!("CARGO_BIN_EXE_ibwhy")).current_dir(&files.0),
        "--sysfs n7 --interval 0.05 --log log --config site",
    );
    let page = await_page(&address, "/metrics", "status=\"10\",severity=\"error\"} 1");
    assert!(page.contains("adapter/n7:mlx5_2/down") && !page.contains("n7:mlx5_1/"), "{page}");
}

#[test]
fn it_survives_bad_clients_stays_flat_and_stops_on_sigterm() {
    let files = Files::of(&[("log", "")]);
    healthy(&files, "n1");
    let (mut server, address) = serve(
        Command::new(env!("CARGO_BIN_EXE_ibwhy")).current_dir(&files.0),
        "--sysfs n1 --interval 0.05 --log log",
    );
    let _silent: Vec<TcpStream> = (0..20).map(|_| TcpStream::connect(&address).unwrap()).collect();
    assert!(send(&address, "\x01\x02 nonsense\r\n\r\n").unwrap().starts_with("HTTP/1.1 400"));
    await_page(&address, "/metrics", "ibwhy_port_active{device=\"mlx5_0\",port=\"1\"} 1");

    let mut log = std::fs::OpenOptions::new().append(true).open(files.path("log")).unwrap();
    let resident = || {
        let pages = std::fs::read_to_string(format!("/proc/{}/statm", server.0.id())).unwrap();
        pages.split(' ').nth(1).unwrap().parse::<u64>().unwrap()
    };
    let mut resident_after = |round: u32| {
        log.write_all(
            "ib0: failed send event (status=12, wrid=1 vend_err 81)\n".repeat(25_000).as_bytes(),
        )
        .unwrap();
        await_page(
            &address,
            "/metrics",
            &format!("status=\"12\",severity=\"error\"}} {}", round * 25_000),
        );
        resident()
    };
    let sizes: Vec<u64> = (1..=12).map(&mut resident_after).collect();
    let limit = sizes[..3].iter().max().unwrap() * 3 / 2;
    // The allocator gives freed memory back only after a while.
    wait_for(&format!("memory to fall after {sizes:?}"), || (resident() < limit).then_some(()));

    assert!(Command::new("kill").arg(server.0.id().to_string()).status().unwrap().success());
    assert_eq!(server.0.wait().unwrap().code(), Some(0));
}

#[test]
fn a_followed_log_is_in_the_given_zone_or_this_hosts() {
    let files = Files::of(&[]);
    healthy(&files, "n1");
    let five_hours_west = jiff::tz::offset(-5).to_datetime(jiff::Timestamp::now());
    let time = five_hours_west.strftime("%b %d %H:%M:%S");
    files.write(
        "log",
        format!("{time} n1 kernel: ib0: failed send event (status=12, wrid=1 vend_err 81)\n"),
    );
    for (host_zone, option, open) in
        [("EST5", "", 1), ("UTC0", "", 0), ("UTC0", " --timezone=-05:00", 1)]
    {
        let (_server, address) = serve(
            Command::new(env!("CARGO_BIN_EXE_ibwhy")).current_dir(&files.0).env("TZ", host_zone),
            &format!("--sysfs n1 --interval 0.05 --log log{option}"),
        );
        let page = await_page(&address, "/metrics", "status=\"12\"");
        assert!(page.contains(&format!("ibwhy_incidents{{severity=\"error\"}} {open}")), "{page}");
    }
}

#[test]
fn an_idle_logs_undated_errors_are_old_and_a_skipped_line_is_counted() {
    let error = "ib0: failed send event (status=12, wrid=1 vend_err 81)";
    let files = Files::of(&[("log", &format!("{}\n{error}\n", "x".repeat(3 << 20)))]);
    healthy(&files, "n1");
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(36_000);
    std::fs::File::open(files.path("log")).unwrap().set_modified(long_ago).unwrap();
    let (_server, address) = serve(
        Command::new(env!("CARGO_BIN_EXE_ibwhy")).current_dir(&files.0),
        "--sysfs n1 --interval 0.05 --log log",
    );
    let page = await_page(&address, "/metrics", "status=\"12\"");
    for series in [
        "incidents{severity=\"error\"} 0",
        "left_out{kind=\"unread\"} 1",
        "left_out{kind=\"out_of_time\"} 1",
    ] {
        assert!(page.contains(series), "{series}: {page}");
    }
}

#[test]
#[ignore = "needs Prometheus, ibsim and OpenSM"]
fn an_injected_fault_fires_the_alert_that_names_the_cable() {
    assert!(
        Command::new("promtool")
            .args(["test", "rules", &RULES.replace("alerts", "alerts.test")])
            .status()
            .unwrap()
            .success()
    );
    let (mut lab, files) = (Lab::start(&Tree::default()), Files::of(&[]));
    healthy(&files, "n\"1\\");
    let sysfs = files.path("n\"1\\");
    let (_server, address) = serve(
        &mut lab.command(env!("CARGO_BIN_EXE_ibwhy")),
        &format!("--sysfs {} --interval 0.2 --scan 0.5", sysfs.display()),
    );
    await_page(&address, "/metrics", "ibwhy_fabric_parts{kind=\"link\"} 24");

    let (_prometheus, prometheus) = prometheus(&files, &[&address]);
    lab.console(&format!("Unlink \"{}\"[6]", Tree::id(23)));
    files.write("n\"1\\/class/infiniband/mlx5_1/ports/1/state", "2: INIT");
    let alerts = await_page(&prometheus, "/api/v1/alerts", "leaf3:6");
    assert!(alerts.contains("\"firing\"") && alerts.contains("spine2:3"), "{alerts}");

    let page = await_page(&address, "/metrics", "no-sm");
    assert_cmd::Command::new("promtool")
        .args(["check", "metrics"])
        .write_stdin(page.split_once("\r\n\r\n").unwrap().1)
        .assert()
        .success();
}

#[test]
fn head_gets_no_body_and_a_level_is_a_gauge() {
    let files = crate::host::host_with(&[("mlx5_0/ports/1/hw_counters/active_qps", "12")]);
    let (_server, address) =
        serve(Command::new(env!("CARGO_BIN_EXE_ibwhy")).current_dir(&files.0), "--sysfs n7");
    let page = await_page(&address, "/metrics", "# TYPE ibwhy_adapter_level gauge");
    assert!(
        page.contains(
            "ibwhy_adapter_level{device=\"mlx5_0\",port=\"1\",counter=\"active_qps\"} 12"
        )
    );
    let head = send(&address, "HEAD /metrics HTTP/1.0\r\n\r\n").unwrap();
    assert!(head.starts_with("HTTP/1.1 200") && head.ends_with("\r\n\r\n"), "{head}");
}
