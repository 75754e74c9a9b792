//! A log in a bundle: its end, and before that the lines around each record.
//!
//! It is read twice, so that it is never held in memory and the bundle can say at its start what
//! could not be read. The file stays open in between, so a rotation changes nothing.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::ops::{ControlFlow, RangeInclusive};

use bstr::ByteSlice;
use flate2::CrcReader;

use crate::model::InputName;
use crate::model::evidence::Problem;
use crate::read::Reading;
use crate::read::input::Walk;
use crate::read::log::{Item, MAX_LINE, WINDOW_LINES, clean, masked};
use crate::report::terminal::is_unprintable;

/// A record may start a few lines before the one that it is known by, if mail wrapped it.
const LINES_BEFORE: u64 = 8;
/// The last part of a record starts within the window, and is shorter than the window.
const LINES_AFTER: u64 = 2 * WINDOW_LINES;

pub trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

/// One text in a file. An archive has several.
#[derive(PartialEq)]
struct Text {
    bytes: u64,
    checksum: u32,
    lines: u64,
    /// The numbers of the lines that records need, in order.
    needed: Vec<RangeInclusive<u64>>,
}

pub struct Log {
    pub name: String,
    pub problems: Vec<Problem>,
    source: Box<dyn Source>,
    texts: Vec<Text>,
    /// How much of the end is kept whole.
    tail_bytes: u64,
}

/// Unpacks `source` from its start, and hands each text in it to `visit`.
fn unpack(
    name: &str,
    source: &mut dyn Source,
    mut visit: impl FnMut(&InputName, &mut dyn Read) -> ControlFlow<()>,
) -> Vec<Problem> {
    if let Err(error) = source.rewind() {
        return vec![Problem::new(name, error)];
    }
    let mut problems = Vec::new();
    let visit = &mut |name: &InputName, text: &mut dyn Read, _: Option<&std::fs::File>| {
        visit(name, text).map_continue(|()| Vec::new())
    };
    let _ = Walk { visit, problems: &mut problems, dumps: None, progress: &|_| () }
        .stream(name, source);
    problems
}

impl Text {
    fn survey(name: &str, text: &mut dyn Read, problems: &mut Vec<Problem>) -> Self {
        let mut needed: Vec<RangeInclusive<u64>> = Vec::new();
        let mut note = |input: &InputName, item: Item| {
            // An event line of ibwhy's own has the name and the line of another input.
            if **input == *name {
                let line = item.line();
                let (start, end) = (line.saturating_sub(LINES_BEFORE), line + LINES_AFTER);
                match needed.last_mut().filter(|last| start <= *last.end()) {
                    Some(last) => *last = start.min(*last.start())..=end.max(*last.end()),
                    None => needed.push(start..=end),
                }
            }
            ControlFlow::Continue(())
        };
        let mut text = CrcReader::new(text.take(u64::MAX));
        let evidence = Reading::default().items(&mut note, |walk| {
            let _ = walk.stream(name, &mut text);
        });
        problems.extend(evidence.problems);
        let bytes = u64::MAX - text.get_ref().limit();
        Self { bytes, checksum: text.crc().sum(), lines: evidence.lines, needed }
    }

    /// Copies the lines that are needed, and all from the byte `tail_start` on.
    fn copy(&self, text: &mut dyn Read, tail_start: u64, out: &mut dyn Write) -> io::Result<()> {
        let mut text = BufReader::new(text.take(self.bytes));
        let mut needed = self.needed.iter().peekable();
        let (mut line, mut number, mut offset, mut left_out) = (Vec::new(), 1, 0, 0);
        while offset < self.bytes {
            let length = read_line(&mut text, &mut line)?;
            if length == 0 {
                return Err(io::Error::other("it got shorter while it was read; try again"));
            }
            offset += length;
            let ending = line.pop_if(|byte| matches!(byte, b'\r' | b'\n'));
            // A file that breaks off may end in half a number.
            if ending.is_none() && number > self.lines {
                break;
            }
            while needed.next_if(|range| *range.end() < number).is_some() {}
            if offset > tail_start || needed.peek().is_some_and(|range| range.contains(&number)) {
                write_gap(out, std::mem::take(&mut left_out))?;
                write_line(out, &mut line)?;
            } else {
                left_out += 1;
            }
            number += u64::from(ending == Some(b'\n'));
        }
        write_gap(out, left_out)
    }
}

/// Reads up to a line feed or a carriage return, as the log's reader does, and returns how many
/// bytes that took. Of a line that is too long, as the survey has said, only the ending is kept.
fn read_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<u64> {
    line.clear();
    let mut length = 0;
    loop {
        let buffer = text.fill_buf()?;
        let end = buffer.find_byteset(b"\r\n");
        let count = end.map_or(buffer.len(), |end| end + 1);
        line.extend(&buffer[..count]);
        text.consume(count);
        length += count;
        let ending_length = usize::from(end.is_some());
        if length - ending_length > MAX_LINE {
            line.drain(..line.len() - ending_length);
        }
        if end.is_some() || count == 0 {
            break;
        }
    }
    if line.ends_with(b"\r") && text.fill_buf()?.starts_with(b"\n") {
        text.consume(1);
        line.pop();
        line.push(b'\n');
        length += 1;
    }
    Ok(length as u64)
}

fn write_gap(out: &mut dyn Write, lines: u64) -> io::Result<()> {
    if lines > 0 {
        writeln!(out, "[lines with no record left out: {lines}]")?;
    }
    Ok(())
}

/// A log must not give away a secret, act on a terminal, or pass for the bundle's own lines.
fn write_line(out: &mut dyn Write, line: &mut [u8]) -> io::Result<()> {
    let length = clean(line);
    let line = line[..length].to_str_lossy();
    let mut line = masked(&line);
    if line.contains("ibwhy") {
        line = line.replace("\"ibwhy", "'ibwhy").replace("ibwhy\"", "ibwhy'").into();
    }
    let is_harmful = |c: char| c != '\t' && is_unprintable(c);
    if line.contains(is_harmful) {
        line = line.replace(is_harmful, "\u{fffd}").into();
    }
    writeln!(out, "{line}")
}

impl Log {
    /// Finds where the records are in `source`, which may be compressed.
    pub fn survey(name: &str, mut source: impl Source + 'static) -> Self {
        let (mut texts, mut problems) = (Vec::new(), Vec::new());
        let of_packing = unpack(name, &mut source, |name, text| {
            texts.push(Text::survey(name, text, &mut problems));
            ControlFlow::Continue(())
        });
        problems.extend(of_packing);
        Self { name: name.to_owned(), problems, source: Box::new(source), texts, tail_bytes: 0 }
    }

    fn bytes(&self) -> u64 {
        self.texts.iter().map(|text| text.bytes).sum()
    }

    pub fn has_text_of(&self, other: &Self) -> bool {
        self.texts == other.texts
    }

    /// Keeps up to `bytes` of the end whole, and returns how many that is.
    pub fn keep_tail(&mut self, bytes: u64) -> u64 {
        self.tail_bytes = bytes.min(self.bytes());
        self.tail_bytes
    }

    /// Gives `take` its records and facts, without the lines that were not understood.
    pub fn read(mut self, mut take: impl FnMut(Item) -> io::Result<()>) -> io::Result<()> {
        let mut result = self.source.rewind();
        let mut sink = |_: &InputName, item: Item| {
            if result.is_ok() && !matches!(item, Item::Unknown { .. } | Item::Relayed(..)) {
                result = take(item);
            }
            ControlFlow::Continue(())
        };
        Reading::default().items(&mut sink, |walk| {
            let _ = walk.stream(&self.name, &mut self.source);
        });
        result
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut tail_start = self.bytes() - self.tail_bytes;
        let (mut surveyed, mut result) = (self.texts.iter(), Ok(()));
        unpack(&self.name, &mut *self.source, |_, content| {
            let Some(text) = surveyed.next() else { return ControlFlow::Break(()) };
            result = text.copy(content, tail_start, out);
            tail_start = tail_start.saturating_sub(text.bytes);
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if result.is_ok() && surveyed.any(|text| text.bytes > 0) {
            result = Err(io::Error::other("it changed while it was read; try again"));
        }
        result.map_err(|error| match error.kind() {
            io::ErrorKind::Other => io::Error::other(format!("{}: {error}", self.name)),
            _ => error,
        })
    }
}
