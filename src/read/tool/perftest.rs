//! A run of perftest: its two ends and its bandwidth. `perftest_parameters.c` and
//! `perftest_communication.c` print them.

use std::net::Ipv6Addr;

use super::found::Found;
use super::line::Line;
use super::parse::{group, pattern};
use super::reader::{Tool, Trigger};
use crate::model::Name;
use crate::model::benchmark::{Benchmark, Party};
use crate::read::node_name;
use crate::wire::adapter::DeviceName;
use crate::wire::id::Lid;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"Dual-port +: O|#bytes +#iterations",
    hints: &["dual-port       :", "dual-port : o", "#iterations"],
    ..Trigger::PLAIN
};

/// Older releases call the same unit MB.
const GBITS_PER_MIB: f64 = 8.0 * 1_048_576.0 / 1e9;
/// A heading or a path with more names than this is not of one pair.
const MAX_WORDS: usize = 8;
const MAX_HEADING_BYTES: usize = 80;

/// What stood above a run.
#[derive(Default)]
struct Lead {
    title: Name,
    server: Option<Name>,
    words: Vec<Name>,
}

#[derive(Default)]
pub struct Reader {
    lead: Lead,
    run: Option<Benchmark>,
    /// The index of the party whose address came last.
    side: usize,
    /// What the table's bandwidths are multiplied by, once its heading has come.
    scale: Option<f64>,
}

fn host_words(text: &str) -> impl Iterator<Item = Name> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let words = words.flat_map(|it| it.split("-to-")).map(|it| it.trim_matches('-'));
    let is_host =
        |it: &&str| node_name::is_certain(it) && DeviceName::classify(it.as_bytes()).is_none();
    words.filter(is_host).map(Name::from).take(MAX_WORDS)
}

/// The server in a client's command: an address, or a name that is no option's value.
fn server(command: &str) -> Option<Name> {
    let mut words = command.split(['|', '>', '&', ';']).next()?.split_whitespace();
    let is_server = |it: &&str| {
        it.parse::<std::net::IpAddr>().is_ok()
            || node_name::is_certain(it) && DeviceName::classify(it.as_bytes()).is_none()
    };
    words.find(is_server).map(Name::from)
}

/// Its bytes are in decimal.
fn gid(text: &str) -> Option<Ipv6Addr> {
    let bytes: Vec<u8> = text.trim().split(':').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    Some(Ipv6Addr::from(<[u8; 16]>::try_from(bytes).ok()?)).filter(|it| !it.is_unspecified())
}

impl Reader {
    fn start(&mut self, line: &Line<'_>, device: Option<&str>, found: &mut Found<'_>) {
        self.finish(found);
        let Lead { title, server, mut words } = std::mem::take(&mut self.lead);
        words.extend(host_words(line.file.unwrap_or(&found.input)));
        let own = Party {
            host: line.host.map(Name::from),
            device: device.map(Name::from),
            ..Party::default()
        };
        let parties = vec![own, Party { host: server, ..Party::default() }];
        self.run = Some(Benchmark {
            line: line.number,
            test: title,
            parties,
            is_perftest: true,
            words,
            ..Benchmark::default()
        });
    }

    fn above(&mut self, text: &str) -> Option<()> {
        if let Some(command) = pattern!(r"\bib_(?:write|read|send|atomic)_(?:bw|lat)\b").find(text)
        {
            self.lead.server = server(&text[command.end()..]);
        } else if text.ends_with(" Test") {
            self.lead.title = text.into();
        } else {
            let words =
                Vec::from_iter(host_words(Some(text).filter(|it| it.len() <= MAX_HEADING_BYTES)?));
            self.lead.words = Some(words).filter(|it| !it.is_empty())?;
        }
        Some(())
    }

    fn within(&mut self, text: &str) -> Option<()> {
        let run = self.run.as_mut()?;
        if let Some(it) =
            pattern!(r"^(?<side>local|remote) address: LID (?:0x)?(?<lid>[0-9a-f]+)").captures(text)
        {
            self.side = usize::from(group(&it, "side")? == "remote");
            run.parties[self.side].lid =
                u16::from_str_radix(group(&it, "lid")?, 16).ok().filter(|it| *it > 0).map(Lid);
        } else if let Some(text) = text.strip_prefix("GID:") {
            run.parties[self.side].gid = gid(text);
        } else {
            let row = pattern!(r"^(?<bytes>[0-9]+)\s+[0-9]+\s+[0-9.]+\s+(?<average>[0-9.]+)\s")
                .captures(text)?;
            let average: f64 = group(&row, "average")?.parse().ok()?;
            run.add_result(group(&row, "bytes")?.parse().ok()?, average * self.scale?);
        }
        Some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let text = line.text;
        if !line.is_sighted {
            return self.within(text).or_else(|| self.above(text));
        } else if text.starts_with("Dual-port") {
            let device = text.split_once("Device").and_then(|(_, it)| it.split_whitespace().nth(1));
            self.start(line, device, found);
            return Some(());
        }
        // The table was cut from its header.
        if self.run.as_ref().is_none_or(|it| it.result.is_some()) {
            self.start(line, None, found);
        }
        let scale = if text.contains("average[Gb/sec]") { 1.0 } else { GBITS_PER_MIB };
        self.scale = text.contains("BW average").then_some(scale);
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.scale = None;
        self.run.take().into_iter().for_each(|run| found.keep_benchmark(run));
    }
}
