//! The saved output of tools: one file for each. Several may share an input, amid anything else.

mod adapters;
mod db_csv;
mod dispatch;
mod end;
mod fields;
mod forwarding;
mod found;
mod iblinkinfo;
mod ibnetdiscover;
mod ibqueryerrors;
mod listing;
mod mlxlink;
mod names;
pub mod own_report;
mod ports;
mod prompt;
mod recognise;
mod show_gids;
mod statistics;
mod stored;
mod subnet_list;

use std::ops::Range;

use bstr::ByteSlice;

pub use self::dispatch::{LEAD, Tools};
use self::end::{End, kind};
use self::found::{Found, MAX_DEVICES, MAX_LISTINGS};
use self::listing::Listing;
pub use self::listing::name_by_path;
use self::recognise::Sign;
pub use self::recognise::{Sighting, ToolId, find_sightings, long_hints};
use super::log;
use crate::model::fabric::{Fabric, NodeKind, PortId};
use crate::wire::id::{Guid, Lid};
use crate::wire::rate::Rate;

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
    /// Who printed it, going by its label, else by the last prompt or heading.
    pub host: Option<&'a str>,
    /// The host, rank or file that a launcher or `grep` put before it.
    pub label: &'a str,
    pub number: u64,
    /// Whether it holds the sign of the tool that is reading it.
    pub is_sighted: bool,
    /// As it stands among its neighbours.
    pub raw: log::line::Line<'a>,
}

/// Reads one tool's output, a line at a time. Lines with different labels go to different readers.
trait Tool {
    /// Returns `None` for a line that is not the tool's.
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()>;

    /// Forgets what the lines were about, as other output has come between.
    fn pause(&mut self) {}

    fn finish(&mut self, _: &mut Found<'_>) {}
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
