//! The saved output of tools: one file for each. Several may share an input, amid anything else.

mod adapters;
mod db_csv;
mod end;
mod fields;
mod forwarding;
mod found;
mod iblinkinfo;
mod ibnetdiscover;
mod ibqueryerrors;
mod mlxlink;
mod names;
mod ports;
mod recognise;
mod show_gids;
mod statistics;
mod stored;
mod subnet_list;

use bstr::ByteSlice;

use self::end::{End, kind};
use self::found::{Found, HostList, MAX_DEVICES, MAX_LISTINGS};
pub use self::recognise::Recognised;
use self::recognise::Sign;
use super::carrier::Carrier;
use crate::model::InputName;
use crate::model::evidence::Evidence;
use crate::model::fabric::{Fabric, MAX_NODES, NodeKind, PortId};
use crate::wire::id::{Guid, Lid};
use crate::wire::rate::Rate;

/// After so many lines that are not its own, a tool's output is over.
const MAX_FOREIGN_LINES: usize = 50_000;

/// A regular expression that is compiled at its first use.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}
use pattern;

/// A line without its carrier and its indent.
pub struct Line<'a> {
    pub text: &'a str,
    pub host: Option<&'a str>,
}

/// Reads one tool's output, a line at a time.
trait Tool {
    /// Returns `None` for a line that is not the tool's.
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()>;

    fn finish(&mut self, _: &mut Found<'_>) {}
}

/// Reads the tools' output in one input after another.
pub struct Tools<'a> {
    found: Found<'a>,
    /// Each with the number of foreign lines that it has seen in a row.
    active: Vec<(Box<dyn Tool>, usize)>,
}

impl<'a> Tools<'a> {
    pub fn new(evidence: &'a mut Evidence) -> Self {
        Self { found: Found::new(evidence), active: Vec::new() }
    }

    pub fn begin(&mut self, input: &InputName, tools: Recognised) {
        self.found.begin(input);
        self.active = tools.readers().map(|tool| (tool, 0)).collect();
    }

    /// Takes the next whole lines of the input.
    pub fn read(&mut self, text: &[u8]) {
        let tools = &mut self.active;
        if tools.iter().all(|(_, foreign)| *foreign > MAX_FOREIGN_LINES) {
            return;
        }
        for line in text.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty())
        {
            let carrier = Carrier::peel(line);
            let line = Line {
                text: &carrier.message.trim_ascii().to_str_lossy(),
                host: carrier.host.and_then(|host| host.to_str().ok()),
            };
            for (tool, foreign) in
                tools.iter_mut().filter(|(_, foreign)| *foreign <= MAX_FOREIGN_LINES)
            {
                *foreign = tool.line(&line, &mut self.found).map_or(*foreign + 1, |()| 0);
            }
        }
    }

    pub fn finish(&mut self) {
        self.active.drain(..).for_each(|(mut tool, _)| tool.finish(&mut self.found));
    }
}

fn lid(text: &str) -> Option<Lid> {
    crate::wire::number::parse(text).map(Lid).filter(|lid| lid.is_unicast())
}

fn group<'a>(captures: &regex::Captures<'a>, name: &str) -> Option<&'a str> {
    captures.name(name).map(|found| found.as_str())
}

fn parsed<T: std::str::FromStr>(captures: &regex::Captures<'_>, name: &str) -> Option<T> {
    group(captures, name)?.parse().ok()
}
