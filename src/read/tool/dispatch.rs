//! Handing lines to the readers of the tools that were sighted near them.
//!
//! A reader wakes a little before its tool's trigger, and sleeps when the tool's lines end. So
//! a log costs the readers nothing, and output is found wherever it stands.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bstr::ByteSlice;
use memchr::memchr2_iter;

use super::date::date;
use super::found::{Found, MAX_LISTINGS};
use super::grep;
use super::ibdiagnet::{self, folder};
use super::line::Line;
use super::prompt::Speaker;
use super::reader::{Tool, Trigger};
use super::recognise::{Sighting, Start, TOOLS, ToolId};
use crate::model::evidence::{Evidence, InputFormat};
use crate::model::time::Stamp;
use crate::model::{InputName, Name};
use crate::read::carrier::Carrier;
use crate::read::line::{self, count_lines};

/// How many bytes before a trigger its tool's prompt, headings and comments may start.
pub const LEAD: usize = 1536;
/// After so many lines that are not its own, a tool's output is over. No lead holds as many.
const MAX_FOREIGN_LINES: usize = 2000;

/// The readers of one tool. `pdsh` and launchers mix the lines of several runs, and label each.
struct Readers {
    trigger: Trigger,
    start: Start,
    by_label: BTreeMap<Name, Box<dyn Tool>>,
    /// The labels whose readers have read a line since they last paused.
    active: BTreeSet<Name>,
    /// How many more foreign lines it takes to put them to sleep.
    patience: usize,
}

impl Readers {
    /// Returns whether the line is the tool's.
    fn read(&mut self, label: &str, line: &Line<'_>, found: &mut Found<'_>) -> bool {
        let mut new = None;
        let reader = match self.by_label.get_mut(label) {
            Some(reader) => reader,
            None => new.insert((self.start)()),
        };
        if reader.line(line, found).is_none() {
            // A command or a document's start may matter to the lines after it.
            if let Some(reader) = new.filter(|_| self.trigger.is_shared) {
                self.by_label.insert(label.into(), reader);
            }
            if self.trigger.is_shared && self.active.is_empty() {
                self.active.insert(label.into());
            }
            self.patience -= 1;
            if self.patience == 0 {
                self.pause();
            }
            return false;
        }
        self.patience = MAX_FOREIGN_LINES;
        if let Some(reader) = new
            && found.within(self.by_label.len(), MAX_LISTINGS, "hosts").is_some()
        {
            self.by_label.insert(label.into(), reader);
        }
        if !self.active.contains(label) {
            self.active.insert(label.into());
        }
        true
    }

    /// Returns whether the reader of lines with no label has taken this one.
    fn continues(&mut self, text: &str, number: u64, found: &mut Found<'_>) -> bool {
        let reader = self.by_label.get_mut("").filter(|_| self.patience > 0);
        let is_taken = reader.is_some_and(|it| it.continues(text, number, found));
        if is_taken {
            self.patience = MAX_FOREIGN_LINES;
        }
        is_taken
    }

    fn pause(&mut self) {
        for label in std::mem::take(&mut self.active) {
            if let Some(reader) = self.by_label.get_mut(&label) {
                reader.pause();
            }
        }
    }
}

/// Reads the tools' output in one input after another.
pub struct Tools<'a> {
    found: Found<'a>,
    tools: [Readers; TOOLS.len()],
    /// The indices of those with long listings. Lists of counters are the surer, and go first.
    continuing: Vec<usize>,
    speaker: Speaker,
    /// What `date` last printed under each label.
    times: BTreeMap<Name, Stamp>,
    /// The tool that the input's name speaks for, whose reader gets every line.
    named: Option<ToolId>,
}

impl<'a> Tools<'a> {
    pub fn new(evidence: &'a mut Evidence) -> Self {
        let readers = |(trigger, start): (Trigger, _)| Readers {
            trigger,
            start,
            by_label: BTreeMap::new(),
            active: BTreeSet::new(),
            patience: 0,
        };
        Self {
            found: Found::new(evidence),
            tools: TOOLS.map(readers),
            continuing: (0..TOOLS.len())
                .rev()
                .filter(|it| TOOLS[*it].0.has_long_listings)
                .collect(),
            speaker: Speaker::default(),
            times: BTreeMap::new(),
            named: None,
        }
    }

    pub fn begin(&mut self, input: &InputName) {
        self.found.begin(input);
        if folder::is_list(input) {
            self.found.recognise(InputFormat::Tool);
        }
        self.named = ToolId::of(&ibdiagnet::log::TRIGGER).filter(|_| folder::holds_messages(input));
    }

    pub(super) fn found(&mut self) -> &mut Found<'a> {
        &mut self.found
    }

    pub fn evidence(&mut self) -> &mut Evidence {
        self.found.evidence
    }

    /// Notes one more thing that the input holds.
    pub fn recognise(&mut self, format: InputFormat) {
        self.found.recognise(format);
    }

    fn are_asleep(&self) -> bool {
        self.tools.iter().all(|tool| tool.patience == 0)
    }

    /// Takes the next whole lines of the input, which are the part `own` of `text`. `sightings` are
    /// those from there on, up to [`LEAD`] past their end. Returns the lines that are no evidence.
    pub fn read(
        &mut self,
        text: &[u8],
        own: Range<usize>,
        mut number: u64,
        mut sightings: &[Sighting],
    ) -> Vec<Range<usize>> {
        let (mut hidden, mut offset, mut woken) = (Vec::new(), own.start, 0);
        loop {
            if let Some(tool) = self.named {
                self.tools[tool.index()].patience = MAX_FOREIGN_LINES;
            }
            if self.are_asleep() {
                (self.speaker, self.times) = Default::default();
                let Some(next) = sightings.get(woken) else { return hidden };
                let start = line::Line::start_from(text, next.start.saturating_sub(LEAD));
                let start = start.clamp(offset, own.end);
                number += count_lines(&text[offset..start]);
                offset = start;
            }
            if offset >= own.end {
                return hidden;
            }
            while let Some(next) = sightings.get(woken).filter(|it| it.start <= offset + LEAD) {
                let Readers { trigger, patience, .. } = &mut self.tools[next.tool.index()];
                let lead =
                    || memchr2_iter(b'\r', b'\n', &text[offset..next.start.max(offset)]).count();
                *patience = match trigger.lines_to_begin {
                    Some(lines) => (lead() + lines).max(*patience),
                    None => MAX_FOREIGN_LINES,
                };
                woken += 1;
            }
            let line = line::Line::around(text, offset);
            let count = sightings.iter().take_while(|it| it.start <= offset).count();
            let here = sightings.split_off(..count).unwrap_or_default();
            woken -= count;
            let is_half_a_line_end =
                line.range.is_empty() && text[..offset].ends_with(b"\r") && text[offset] == b'\n';
            if !is_half_a_line_end && self.line(&line, number, here) {
                hidden.push(line.range.clone());
            }
            number += u64::from(text[line.range.end] == b'\n');
            offset = line.range.end + 1;
        }
    }

    /// Returns whether the line is to be hidden.
    fn line(&mut self, raw: &line::Line<'_>, number: u64, sightings: &[Sighting]) -> bool {
        let is_mine = |tool: ToolId| sightings.iter().any(|it| it.tool == tool);
        let whole = raw.bytes().to_str_lossy();
        for index in self.continuing.iter().filter(|_| !is_mine(ToolId::OWN_REPORT)) {
            if self.tools[*index].continues(&whole, number, &mut self.found) {
                return false;
            }
        }
        let (file, rest) = grep::split(raw);
        let carrier = Carrier::peel(rest);
        let text = &carrier.message.trim_ascii().to_str_lossy();
        let host = carrier.host.and_then(|host| host.to_str().ok());
        let label = host.or(file).or_else(|| carrier.stream?.to_str().ok());
        if self.speaker.hears(text) && label.is_none() {
            self.tools.iter_mut().for_each(Readers::pause);
        }
        if self.speaker.has_guess() && label.is_none() {
            self.tools.iter_mut().filter(|it| it.trigger.proves_headings).for_each(Readers::pause);
        }
        let told = if text.is_empty() { carrier.time } else { date(text) };
        if let Some(time) = told.filter(|_| self.times.len() < MAX_LISTINGS) {
            self.times.insert(label.unwrap_or_default().into(), time);
        }
        let mut line = Line {
            speaker: self.speaker.host_or_guess(),
            time: self.times.get(label.unwrap_or_default()).or(self.times.get("")).copied(),
            text,
            host: if label.is_some() { host } else { self.speaker.host() },
            label: label.unwrap_or_default(),
            file: file.filter(|_| host.is_none()),
            number,
            is_sighted: false,
            raw: raw.clone(),
        };
        for (index, tool) in self.tools.iter_mut().enumerate().filter(|(_, it)| it.patience > 0) {
            line.is_sighted = sightings.iter().any(|it| it.tool.index() == index);
            // A report quotes labelled lines, so one reader takes those of every label.
            let is_report = index == ToolId::OWN_REPORT.index();
            let label = if is_report || tool.trigger.is_shared { "" } else { line.label };
            if !tool.read(label, &line, &mut self.found) {
                continue;
            }
            if is_report {
                self.found.recognise(InputFormat::Report);
                return true;
            }
            if tool.trigger.proves_headings {
                self.speaker.accept_guess();
                return false;
            }
            if line.is_sighted {
                self.found.recognise(InputFormat::Tool);
            }
        }
        false
    }

    pub fn finish(&mut self) {
        for tool in &mut self.tools {
            let readers = std::mem::take(&mut tool.by_label).into_values();
            readers.for_each(|mut reader| reader.finish(&mut self.found));
            tool.active.clear();
            tool.patience = 0;
        }
        self.found.end();
    }
}
