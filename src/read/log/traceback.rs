//! The exception that ends a Python traceback. It may have any name, so only the lines before it
//! tell it from other text. The reader sleeps until a worker has seen a frame.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::chunk::Chunk;
use super::fragment::{Fragment, Fragments, Part};
use super::origin::{Origin, take_carrier};
use super::sample::excerpt;
use crate::model::Name;
use crate::model::process::Raised;
use crate::model::source::Source;
use crate::model::topic::Topic;
use crate::read::carrier::{Carrier, json};
use crate::read::cursor::{Cursor, is_identifier_byte, is_name_byte, name};
use crate::read::dialect::python;
use crate::read::line::{Line, count_lines};
use crate::read::pair::{Pair, holds, holds_any};
use crate::read::pattern::draft::Draft;

/// So many lines of other ranks may lie between a frame and the next line of its traceback.
const PATIENCE: u32 = 64;
/// Further labels share one stream, as ranks that have no label do.
const MAX_OPEN: usize = 1 << 16;

const HEADING: &[u8] = b"Traceback (most recent call last)";
const FRAME: &[u8] = b"  File \"";
/// Python prints these before the traceback of an exception that it goes on after.
const IGNORED: [&str; 4] =
    ["Exception ignored", "--- Logging error ---", "Exception in thread", "Error in atexit"];
/// It does so too after an exception in one of these frames. The last is torchrun's.
const CLEAN_UP: [&str; 5] =
    ["in _run_finalizers", "in __del__", "in _exitfunc", "resource_tracker.py", "in _exit_barrier"];
/// A handler that prints these with a traceback ends the program.
const FINAL: [&str; 5] =
    ["hit an exception", "fatal error", "failed to start", "Uncaught", "Unhandled"];
const CHAINING: [&str; 2] = ["During handling of the above", "The above exception was the direct"];
/// An exception that nothing caught has passed through one of these.
const OUTERMOST: [&str; 3] = ["in <module>", "in _run_module_as_main", "in _bootstrap"];
const USUAL_ENDINGS: [&str; 4] = ["Error", "Exception", "Interrupt", "Exit"];

/// The tracebacks under one label. Ranks that have no label may print theirs all at once.
#[derive(Default)]
struct Stream {
    /// How many headings still lack their exception.
    open: u32,
    awaits_frame: bool,
    /// Whether its last line was a frame, or a frame's source.
    is_in_frames: bool,
    /// Where its frames start in their lines, behind a prefix that no carrier knows.
    column: Option<usize>,
    is_ignored: bool,
    was_handled: bool,
    is_chained: bool,
    /// The address of the Ray worker whose traceback it passes on.
    remote: Option<Name>,
}

#[derive(Default)]
pub struct Tracebacks {
    streams: FxHashMap<[Option<u32>; 4], Stream>,
    /// How many more lines are read before it sleeps.
    patience: u32,
    /// Whether the last line was a frame's source.
    was_source: bool,
    /// Whether it was any line of a traceback.
    was_traceback: bool,
}

/// The type that `message` starts with, as in `a.b.KeyError: 'x'`, without its module.
fn exception_name(message: &[u8], follows_frame: bool) -> Option<&[u8]> {
    let mut cursor = Cursor(message.trim_ascii_end());
    let path = cursor.word(|byte| is_identifier_byte(byte) || byte == b'.')?;
    if !matches!(cursor.0, [] | [b':'] | [b':', b' ', ..]) || path[0].is_ascii_digit() {
        return None;
    }
    // NCCL's names for its results go on a message that has already begun.
    let is_type = |it: &&[u8]| !it.ends_with(b"Warning") && !it.starts_with(b"nccl");
    let own = path.rsplit(|byte| *byte == b'.').next().filter(is_type)?;
    let capitals = own.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_camel_case = capitals > 1 && own.iter().any(u8::is_ascii_lowercase);
    let is_qualified = own.len() < path.len() && (capitals > 0 || !cursor.0.is_empty());
    let is_usual = USUAL_ENDINGS.iter().any(|ending| own.ends_with_str(ending));
    let may_be_prose = own == b"Error" && !is_qualified;
    (is_usual && !may_be_prose
        || follows_frame && !own.is_empty() && (is_camel_case || is_qualified))
        .then_some(own)
}

/// The address in `RayTaskError(ValueError): ray::step() (pid=812, ip=192.0.2.8)`.
fn ray_worker(message: &[u8]) -> Option<Name> {
    let (_, rest) =
        message.strip_prefix(b"ray.exceptions.RayTaskError")?.split_once_str(", ip=")?;
    Cursor(rest).word(is_name_byte).map(name)
}

/// torchrun's logger puts its level before each line of a traceback, which is no warning for that.
fn forget_warning(fragments: &mut Fragments, number: u64) {
    for id in Vec::from_iter(fragments.records_at(number)) {
        let draft = &mut fragments.drafts[id];
        if draft.source == Some(Source::Torchrun) {
            draft.topic.take_if(|topic| *topic == Topic::Unclassified);
        }
    }
}

impl Stream {
    fn begin(&mut self, line: &Line<'_>) {
        let is_ignored = line.previous().is_some_and(|it| holds_any(it.bytes(), &IGNORED));
        // PyTorch's data loader and the like quote a worker's traceback within their own.
        let is_quoted = holds(line.bytes(), b"Original Traceback");
        self.is_chained |= is_quoted;
        self.is_ignored = is_ignored || self.is_ignored && self.is_chained;
        let is_final = line
            .previous()
            .into_iter()
            .chain([line.clone()])
            .any(|it| holds_any(it.bytes(), &FINAL));
        self.was_handled &= !is_final;
        (self.open, self.awaits_frame) = (self.open + 1, !is_quoted && !is_final);
    }

    fn see_frame(&mut self, frame: &[u8]) {
        if std::mem::take(&mut self.awaits_frame) {
            self.was_handled = !holds_any(frame, &OUTERMOST);
            self.is_ignored |= holds_any(frame, &CLEAN_UP);
        }
        (self.open, self.is_in_frames) = (self.open.max(1), true);
    }

    /// The exception, if `message` is one.
    fn end(&mut self, message: &[u8]) -> Option<Raised> {
        let follows_frame = std::mem::take(&mut self.is_in_frames);
        let own = exception_name(message, follows_frame).filter(|_| self.open > 0)?;
        self.open -= 1;
        let is_chained = std::mem::take(&mut self.is_chained);
        Some(Raised { name: name(own), was_handled: self.was_handled, is_chained })
    }
}

impl Tracebacks {
    /// The exception that `line` ends a traceback with.
    fn read_line(&mut self, line: &Line<'_>, outer: &Origin) -> Option<(Draft, String)> {
        let (text, carrier) = (line.bytes(), Carrier::peel(line.bytes()));
        // A daemon's traceback is no job's.
        if carrier.message.is_empty() || carrier.is_syslog && carrier.rank.is_none() {
            return None;
        }
        let [task, local_rank, rank] = carrier.writer();
        let label = [task, local_rank, rank, carrier.thread];
        let has_room = self.streams.len() < MAX_OPEN || self.streams.contains_key(&label);
        let stream = self.streams.entry(if has_room { label } else { [None; 4] }).or_default();
        let start = text.len() - carrier.message.len();
        let is_frame = |start: usize| text[start..].starts_with(FRAME).then_some(start);
        if let Some(column) = Pair::of(FRAME, 2, FRAME.len() - 1).find_map(text, is_frame) {
            stream.see_frame(&text[column..]);
            (stream.column, self.patience) = (Some(column).filter(|it| *it > start), PATIENCE);
            self.was_traceback = true;
            return None;
        }
        let start = stream.column.filter(|column| *column < text.len()).unwrap_or(start);
        let (before, message) = text.split_at(start);
        // The last two are the sides of the box that Rich draws.
        let is_indented = before.ends_with(b"   ")
            || ["  ", "│", "╰"].iter().any(|it| message.starts_with_str(it));
        if holds(text, HEADING) {
            stream.begin(line);
        } else if is_indented && stream.open > 0 {
            (self.was_source, stream.is_in_frames) = (stream.is_in_frames, true);
        } else {
            stream.is_chained |= CHAINING.iter().any(|it| message.starts_with_str(it));
            stream.remote = ray_worker(message).or(stream.remote.take());
            let raised = stream.end(message)?;
            (self.patience, self.was_traceback) = (PATIENCE, true);
            if stream.is_ignored {
                return None;
            }
            let mut draft = Draft { source: Some(Source::Python), ..Draft::default() };
            python::classify(&raised.name, message, &mut draft);
            (draft.job_mut().exception, draft.peer) = (Some(raised), stream.remote.take());
            take_carrier(&carrier, &mut draft);
            outer.fill(&mut draft);
            return Some((draft, excerpt(text, start)));
        }
        (self.patience, self.was_traceback) = (PATIENCE, true);
        None
    }

    fn read_wrapped(&mut self, line: &Line<'_>) -> Option<(Draft, String)> {
        let Some(entry) = json::unwrap(line.bytes(), Vec::new) else {
            return self.read_line(line, &Origin::default());
        };
        let origin = Origin { time: entry.time, host: entry.host.map(|it| name(it.as_bytes())) };
        let lines = entry.message.as_bytes().lines();
        lines.filter_map(|text| self.read_line(&Line::alone(text), &origin)).last()
    }

    /// Adds the exceptions of `chunk` to its fragments.
    pub fn read(&mut self, chunk: &Chunk, fragments: &mut Fragments) {
        let (mut offset, mut number) = (chunk.own.start, chunk.first_line);
        let offsets = std::mem::take(&mut fragments.frames);
        let (mut frames, mut found) = (offsets.iter().copied().peekable(), Vec::new());
        let mut sources = Vec::new();
        while offset < chunk.own.end {
            if self.patience == 0 {
                let Some(frame) = frames.find(|frame| *frame >= offset) else { break };
                number += count_lines(&chunk.text()[offset..frame]);
                (offset, self.patience) = (frame, PATIENCE);
            }
            let line = Line::around(chunk.text(), offset);
            while frames.next_if(|frame| *frame <= line.range.end).is_some() {
                self.patience = PATIENCE;
            }
            self.patience -= 1;
            found.extend(self.read_wrapped(&line).map(|it| (number, it)));
            if std::mem::take(&mut self.was_source) {
                sources.push(number);
            }
            if std::mem::take(&mut self.was_traceback) {
                forget_warning(fragments, number);
            }
            if self.patience == 0 {
                self.streams.clear();
            }
            number += u64::from(chunk.text().get(line.range.end) == Some(&b'\n'));
            offset = line.range.end + 1;
        }
        // Source code may hold any message, and is none.
        for number in sources {
            let is_quoted = |it: &&mut Draft| {
                it.topic.is_some_and(|it| it.is_of_process() && it.may_be_warning())
            };
            if let Some(quoted) = fragments.record_at(number).filter(is_quoted) {
                quoted.topic = None;
            }
        }
        let mut new = Vec::new();
        for (number, (mut draft, text)) in found {
            let remote = draft.peer.take();
            // A rule that knows the message says more than the exception's type.
            if let Some(known) = fragments.record_at(number) {
                known.job_mut().exception = draft.job_mut().exception.take();
                known.host = remote.or(known.host.take());
            } else {
                draft.host = remote.or(draft.host);
                let (draft, quote) =
                    (fragments.add_draft(draft), fragments.quote(|it| it.extend(text.as_bytes())));
                let part = Part { rule: &python::RAISED, draft, quote, reach: 0 };
                new.push((number, Fragment::Part(part)));
            }
        }
        fragments.insert(new);
    }
}
