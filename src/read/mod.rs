//! Text and files into the model.

mod carrier;
mod copies;
mod cursor;
mod dialect;
mod export;
mod flight;
pub mod hex;
pub mod hostlist;
mod identify;
pub mod input;
mod keywords;
mod line;
pub mod log;
mod managers;
pub mod node_name;
mod owner;
mod pair;
mod pattern;
mod prefilter;
mod shape;
pub mod site;
pub mod tool;
pub mod window;

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;

use self::export::Export;
use self::input::Walk;
use self::log::site_rules::SiteRules;
use self::log::{Item, LogReader, Sharing, Sink};
use self::owner::{HostnameFiles, Unowned};
use self::window::Window;
use crate::model::InputName;
use crate::model::evidence::{Evidence, InputFormat};
use crate::model::job_log::JobLogs;

/// How to read.
pub struct Reading<'a> {
    pub sharing: Sharing,
    pub window: Window,
    pub rules: SiteRules,
    /// Is told of the bytes that are read from each input.
    pub progress: &'a dyn Fn(u64),
}

impl Default for Reading<'_> {
    fn default() -> Self {
        Self {
            sharing: Sharing::default(),
            window: Window::default(),
            rules: SiteRules::default(),
            progress: &|_| (),
        }
    }
}

/// A smaller file is scanned while the next is read.
const LEAST_SHARED_BYTES: u64 = 1 << 20;

/// A handle of `file`, if it is large.
fn to_share(file: &File) -> Option<File> {
    let is_large = file.metadata().ok()?.len() >= LEAST_SHARED_BYTES;
    is_large.then(|| file.try_clone())?.ok()
}

/// Lists the inputs that no reader of text has had.
fn add_other_inputs(evidence: &mut Evidence) {
    let dumps =
        evidence.flight_dumps.iter().map(|it| (it.input.clone(), InputFormat::FlightRecorder));
    let unread = evidence.problems.iter().map(|problem| {
        let is_binary = problem.reason == input::BINARY;
        (
            problem.file.as_str().into(),
            if is_binary { InputFormat::Unknown } else { InputFormat::Unread },
        )
    });
    for (input, format) in dumps.chain(unread).collect::<Vec<_>>() {
        evidence.add_input(&input, format);
    }
}

impl Reading<'_> {
    /// Passes what the logs hold to `sink`, in their order, and returns all other evidence.
    pub fn items(self, sink: &mut Sink<'_>, walk: impl FnOnce(&mut Walk<'_>)) -> Evidence {
        self.read(sink, &RefCell::default(), false, walk)
    }

    /// Reads `text`, whose start is `head`, as the log that it is or that it was exported from.
    fn read_text(
        &self,
        logs: &mut LogReader<'_>,
        name: &InputName,
        head: &[u8],
        text: &mut dyn Read,
        file: Option<&File>,
    ) -> Vec<String> {
        if let Some(mut export) = Export::open(head, text) {
            let reasons = logs.read(name, &mut export);
            return export.flaw().into_iter().chain(reasons).collect();
        }
        match file.filter(|_| head.len() as u64 == export::HEAD_BYTES).and_then(to_share) {
            Some(file) => logs.read_file(name, file, self.progress),
            None => logs.read(name, text),
        }
    }

    fn read(
        self,
        sink: &mut Sink<'_>,
        hostnames: &RefCell<HostnameFiles>,
        is_for_summary: bool,
        walk: impl FnOnce(&mut Walk<'_>),
    ) -> Evidence {
        let (mut evidence, mut problems) = (Evidence::default(), Vec::new());
        let mut naming = Vec::new();
        let mut dumps = flight::Dumps::default();
        let mut out_of_time = 0;
        let mut sink = |input: &InputName, mut item: Item| {
            if !self.window.admits(&mut item) {
                out_of_time += u64::from(!matches!(item, Item::Fact { .. }));
                return ControlFlow::Continue(());
            }
            sink(input, item)
        };
        let (files, lines) = LogReader::scope(self.sharing, &mut sink, &mut evidence, |logs| {
            logs.rules = self.rules.clone();
            // A bound may lie within a minute.
            if is_for_summary && self.window.bounds.is_none() {
                logs.count_repeats();
            }
            let mut visit = |name: &InputName, text: &mut dyn Read, file: Option<&File>| {
                let (head, mut text) = input::peek(text, export::HEAD_BYTES);
                if hostnames.borrow_mut().see(name, &head) {
                    naming.push(name.clone());
                }
                let reasons = self.read_text(logs, name, &head, &mut text, file);
                if logs.is_stopped() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(reasons)
                }
            };
            walk(&mut Walk {
                visit: &mut visit,
                problems: &mut problems,
                dumps: Some(&mut dumps),
                progress: self.progress,
            });
            (logs.inputs as u64, logs.lines)
        });
        evidence.flight_dumps = dumps.sorted();
        (evidence.files, evidence.lines) = (files + evidence.flight_dumps.len() as u64, lines);
        let is_in_time = |time: Option<_>| time.is_none_or(|time| self.window.holds(time));
        evidence.job_adapters.lists.retain(|(_, list), _| is_in_time(list.time));
        evidence.out_of_time = out_of_time;
        evidence.problems.extend(problems);
        evidence.problems.sort();
        evidence.problems.dedup();
        naming.iter().for_each(|input| evidence.add_input(input, InputFormat::Tool));
        add_other_inputs(&mut evidence);
        evidence.fabrics.sort_by(|a, b| a.input.cmp(&b.input));
        evidence.hosts.sort_by(|a, b| a.0.cmp(&b.0));
        evidence.alerts.sort_by(|a, b| (&a.input, a.line).cmp(&(&b.input, b.line)));
        evidence.accounts.sort();
        evidence.benchmarks.sort_by(|a, b| (&a.input, a.line).cmp(&(&b.input, b.line)));
        evidence.readings.sort_by(|a, b| a.input.cmp(&b.input));
        evidence
    }

    /// All evidence in the inputs that `walk` goes through.
    pub fn evidence(self, walk: impl FnOnce(&mut Walk<'_>)) -> Evidence {
        let mut log = crate::model::log::LogEvidence::default();
        let mut job_logs = JobLogs::default();
        let mut relayed = copies::Relayed::default();
        let mut managers = managers::Managers::default();
        let (hostnames, mut unowned) = (RefCell::default(), Unowned::default());
        let mut summarise = |input: &InputName, item| {
            let renamed = managers.rename(input, &item);
            let input = renamed.as_ref().unwrap_or(input);
            match item {
                Item::Event(event)
                    if event.instance.is_relayed && relayed.is_copy(input, &event) =>
                {
                    log.repeats += 1
                }
                Item::Event(event) => {
                    job_logs.add_event(input, &event);
                    unowned.add(&mut log, input, Item::Event(event), &hostnames.borrow())
                }
                Item::Fact { line, fact } if fact.claim.is_of_course() => {
                    job_logs.add_fact(input, line, fact)
                }
                fact @ Item::Fact { .. } => unowned.add(&mut log, input, fact, &hostnames.borrow()),
                Item::Unknown { line, text } => log.add_unknown(input, line, text),
                Item::Relayed(..) => unreachable!("the reader unwraps these"),
            }
            ControlFlow::Continue(())
        };
        let mut evidence = self.read(&mut summarise, &hostnames, true, walk);
        log.facts.absorb(std::mem::take(&mut evidence.log.facts));
        log.fingerprints = std::mem::take(&mut evidence.log.fingerprints);
        (evidence.log, evidence.job_logs) = (log, job_logs);
        unowned.settle(&mut evidence, &hostnames.borrow());
        evidence.log.settle();
        evidence.log.drop_copies();
        copies::drop_copied_listings(&mut evidence);
        identify::identify_hosts(&mut evidence.hosts);
        evidence
    }
}

/// Reads files, folders and archives; `-` is standard input. What cannot be read is listed in
/// [`Evidence::problems`].
pub fn read_paths(paths: impl IntoIterator<Item = impl Into<std::path::PathBuf>>) -> Evidence {
    let paths: Vec<_> = paths.into_iter().map(Into::into).collect();
    Reading::default().evidence(|walk| {
        let inputs = input::list(&paths, walk.problems);
        walk.inputs(&inputs);
    })
}

/// Reads one stream, which may be compressed or an archive. Reports call it `name`.
pub fn read_stream(name: &str, mut stream: impl Read) -> Evidence {
    Reading::default().evidence(|walk| {
        let _ = walk.stream(name, &mut stream);
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_and_chunk_borders_never_change_an_inputs_format() {
        let noise = "step 1200 | loss 2.31\n".repeat(900);
        let syslog = "Mar  3 10:15:02 gpu01 cron[7]: done\n";
        let inputs = [
            (format!("{noise}gpu01:4:4 [0] NCCL INFO Trees\n{noise}"), InputFormat::Log),
            (noise.clone(), InputFormat::Unknown),
            ("\n".repeat(199) + syslog + &noise, InputFormat::Log),
            ("\n".repeat(200) + syslog + &noise, InputFormat::Unknown),
            (format!("{noise}  rx_crc_errors_phy: 0\n{noise}"), InputFormat::Tool),
            ("\n".repeat(19_999) + "srun: queued\n", InputFormat::Log),
            ("\n".repeat(20_000) + "srun: queued\n", InputFormat::Unknown),
            (" \n".repeat(9000), InputFormat::Empty),
        ];
        for (threads, chunk_bytes) in [(1, 1 << 20), (1, 40), (2, 97), (8, 1000)] {
            let reading =
                Reading { sharing: Sharing { threads, chunk_bytes }, ..Reading::default() };
            let evidence = reading.evidence(|walk| {
                for (name, (text, _)) in inputs.iter().enumerate() {
                    let _ = walk.stream(&name.to_string(), &mut text.as_bytes());
                }
            });
            let wanted = inputs.iter().map(|(_, format)| format);
            assert!(evidence.inputs.values().eq(wanted), "{chunk_bytes}: {:?}", evidence.inputs);
        }
    }

    #[test]
    fn threads_and_chunk_borders_never_change_what_tools_tell() {
        let noise = "step 1200 | loss 2.31\n".repeat(2100);
        let listing = include_str!("../../tests/fixtures/tools/adapters");
        let text = [
            include_str!("../../tests/fixtures/tools/ibnetdiscover"),
            &format!("[root@gpu01 ~]# ibstat\r\n{listing}"),
            include_str!("../../tests/fixtures/tools/ibqueryerrors"),
            "error   A peer never answered\n        confidence: low\n    - status 12\n",
            &listing.repeat(2),
            include_str!("../../tests/fixtures/tools/names"),
        ]
        .join(&noise);
        let read = |threads, chunk_bytes| {
            let reading =
                Reading { sharing: Sharing { threads, chunk_bytes }, ..Reading::default() };
            let it = reading.evidence(|walk| _ = walk.stream("paste", &mut text.as_bytes()));
            (it.fabrics, it.hosts, it.names, it.own_lines, it.inputs)
        };
        let whole = read(1, 1 << 20);
        assert!(whole.0.len() == 2 && whole.1.len() > 1 && !whole.2.is_empty() && whole.3 == 3);
        for (threads, chunk_bytes) in [(1, 40), (2, 97), (3, 1000), (2, 9001)] {
            assert_eq!(read(threads, chunk_bytes), whole, "{chunk_bytes} bytes");
        }
    }
}
