//! The inputs that hosts, jobs and the subnet manager on `Tree` write.

use std::collections::BTreeMap;

use jiff::civil::DateTime;

use crate::judgement::{nccl, nccl_start};
use crate::tree::Tree;

pub fn host_name(host: u16) -> String {
    format!("gpu{host:02}")
}

#[derive(Default)]
pub struct Logs {
    /// Each file's texts, with their times.
    files: BTreeMap<String, Vec<(Option<DateTime>, String)>>,
    /// How many records they hold.
    pub records: u64,
}

/// A job's output.
pub struct Job {
    pub file: String,
    pub has_times: bool,
}

impl Logs {
    fn add(&mut self, file: &str, time: Option<DateTime>, text: String) {
        self.files.entry(file.to_owned()).or_default().push((time, text));
    }

    pub fn file(&mut self, file: &str, text: String) {
        self.files.insert(file.to_owned(), vec![(None, text)]);
    }

    /// A line of a host's syslog that is no record.
    pub fn syslog(&mut self, time: DateTime, host: u16, message: &str) {
        let host = host_name(host);
        self.add(&format!("{host}/messages"), Some(time), format!("{time} {host} {message}\n"));
    }

    pub fn kernel(&mut self, time: DateTime, host: u16, record: &str) {
        self.syslog(time, host, &format!("kernel: {record}"));
        self.records += 1;
    }

    pub fn xid(&mut self, time: DateTime, host: u16, number: u32) {
        self.kernel(time, host, &format!("NVRM: Xid (PCI:0000:9a:00): {number}, pid=411"));
    }

    /// One record of OpenSM's, in one or more messages.
    pub fn manager(&mut self, time: DateTime, messages: &[&str]) {
        for message in messages {
            let line =
                format!("{} 000100 [7A1B2700] 0x01 -> {message}\n", time.strftime("%b %d %T"));
            self.add("opensm.log", Some(time), line);
        }
        self.records += 1;
    }

    fn job_line(&mut self, job: &Job, time: DateTime, line: &str) {
        let line = if job.has_times { line } else { line.split_once("] ").unwrap().1 };
        self.add(&job.file, Some(time), line.to_owned());
    }

    pub fn start(&mut self, job: &Job, time: DateTime, host: u16) {
        let line = nccl_start(&time.to_string(), &host_name(host), &address(host), "IB");
        self.job_line(job, time, &line);
    }

    pub fn timeout(&mut self, job: &Job, time: DateTime, host: u16, peer: u16) {
        let line = nccl(&time.to_string(), &host_name(host), &address(peer), 12, 129);
        self.job_line(job, time, &line);
        self.records += 1;
    }

    pub fn hosts_file(&mut self) {
        let rows = (1..=16).map(|host| format!("{} {}\n", address(host), host_name(host)));
        self.file("hosts", "127.0.0.1 localhost\n".to_owned() + &rows.collect::<String>());
    }

    pub fn active_port(&mut self, host: u16) {
        let (name, guid) = (host_name(host), Tree::guid(host) + 1);
        let listing = format!(
            "[root@{name} ~]# ibstat\nCA 'mlx5_0'\n\tCA type: MT4099\n\tPort 1:\n\t\tState: Active\n\
             \t\tPhysical state: LinkUp\n\t\tRate: 40\n\t\tBase lid: {host}\n\
             \t\tPort GUID: {guid:#018x}\n\t\tLink layer: InfiniBand\n"
        );
        self.file(&format!("{name}/ibstat"), listing);
    }

    /// Each file's name and text, with its lines in the order of time.
    pub fn inputs(&self) -> Vec<(&str, String)> {
        let mut inputs = Vec::new();
        for (name, texts) in &self.files {
            let mut texts = texts.clone();
            texts.sort_by_key(|(time, _)| *time);
            inputs.push((name.as_str(), texts.into_iter().map(|(_, text)| text).collect()));
        }
        inputs
    }
}

fn address(host: u16) -> String {
    format!("192.0.2.{host}")
}
