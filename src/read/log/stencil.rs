//! Reading a storm's lines without a search. Once many lines of a shape have held a record, one of them
//! shows where the fields are in all that differ from it only in digits that decide nothing.

use std::cell::{Cell, OnceCell};
use std::mem::take;
use std::ops::Range;

use super::complete::{self, Extent, Setting};
use super::digits::Digits;
use super::fragment::Fragments;
use super::glue::{MAX_PREFIX, Prefix};
use super::grammar::{MAX_RECORD, RuleId};
use super::matching::{Match, find_matches};
use super::origin;
use crate::read::carrier::Carrier;
use crate::read::line::{Line, SHORT};
use crate::read::pattern::draft::Draft;
use crate::read::pattern::header::Header;
use crate::read::pattern::trace::{Capture, Trace};

/// A stencil costs about as much as it saves on so many lines.
const LINES_PER_STENCIL: u8 = 64;
const MAX_PER_SHAPE: usize = 8;

struct Stencil {
    digits: Digits,
    id: RuleId,
    span: Range<usize>,
    /// Where the carriers end. They are read anew in each line.
    prefix_start: usize,
    message: Vec<Capture>,
    /// How many of the rule's clauses are settled. The others may lie in further lines.
    clauses: usize,
    prefix: Vec<Capture>,
    device: Range<usize>,
}

/// Those of one shape.
#[derive(Default)]
pub struct Stencils {
    /// A line that could give none takes a place too.
    all: [OnceCell<Option<Box<Stencil>>>; MAX_PER_SHAPE],
    /// How many lines have fitted none since the last was made.
    misses: Cell<u8>,
}

/// The fields of `found`, unless more than templates decide which of `starts` match.
fn trace_rules(
    found: &Match,
    starts: &[(usize, RuleId)],
    text: &[u8],
    trace: &mut Trace<'_>,
) -> Option<Vec<Capture>> {
    let mut fields = None;
    for &(start, id) in starts {
        let (rule, rest) = (id.get().1, &text[start..]);
        let template = &rule.template;
        if trace.search(template, rest, |it| template.match_at(text, start, it)).is_some() {
            if rule.needs_mark || rule.condition.is_some() {
                return None;
            }
            if rule.has_own_starts {
                rule.starts.iter().for_each(|literal| trace.compare(literal, rest));
            }
        }
        let captures = take(&mut trace.captures);
        if (start, id) == (found.start, found.id) {
            fields = Some(captures);
        }
    }
    fields
}

/// How many of `headers` match in `text` from `from` on, even if what they take for a host is none.
fn count_headers(headers: &[Header], text: &[u8], from: usize, trace: &mut Trace<'_>) -> usize {
    let matches = |Header { template, .. }: &&Header| {
        trace.search(template, text, |it| template.find_span(text, from, it)).is_some()
    };
    headers.iter().filter(matches).count()
}

/// The fields of the header that the message of `carrier` starts with, if any, and its length. `None`
/// if another line may be glued before it.
fn trace_header(
    headers: &[Header],
    carrier: Carrier<'_>,
    trace: &mut Trace<'_>,
) -> Option<(Vec<Capture>, usize)> {
    let prefix = carrier.message;
    trace.keep_letters(prefix);
    let count = count_headers(headers, prefix, 0, trace);
    let fields = take(&mut trace.captures);
    let Prefix { writer, touching, .. } = Prefix::of(headers, carrier);
    let Some(writer) = writer else {
        return (count == 0 && !prefix.contains(&b'[')).then_some((fields, 0));
    };
    // Whether digits and dots are a host depends on their values.
    let is_named = writer.host.is_none_or(|it| it.bytes().any(|it| it.is_ascii_alphabetic()));
    let is_alone = count == 1 && count_headers(headers, prefix, writer.span.end, trace) == 0;
    (is_named && is_alone && writer.span.start == 0 && touching.is_none())
        .then_some((fields, writer.span.end))
}

impl Stencil {
    /// `None` unless `line` is just one program's prefix and message. Rules may match at `starts`.
    fn of(line: &Line<'_>, starts: &[(usize, RuleId)]) -> Option<Self> {
        let (text, mut matches) = (line.bytes(), Vec::new());
        find_matches(starts, text, false, &mut matches, &mut Vec::new());
        let [found] = &*matches else { return None };
        let (dialect, rule) = found.id.get();
        let carrier = Carrier::peel(&text[..found.start]);
        let is_long = text.len() > SHORT || carrier.message.len() > MAX_PREFIX;
        if is_long || rule.meaning.is_of_process() || rule.quotes_span {
            return None;
        }
        let trace = &mut Trace::of(text);
        let mut message = trace_rules(found, starts, text, trace)?;
        let (own, mut clauses) = (complete::own_part(found, text, line), 0);
        for clause in &rule.clauses {
            if trace.search(clause, own, |it| clause.find(own, it)).is_none() && rule.span > 0 {
                break;
            }
            clauses += 1;
        }
        message.append(&mut trace.captures);
        let after = &text[found.end..text.len().min(found.end + MAX_RECORD)];
        if count_headers(&dialect.headers, after, 0, trace) > 0 {
            return None;
        }

        let (header, header_length) = trace_header(&dialect.headers, carrier, trace)?;
        let rest = &carrier.message[header_length..];
        for template in &dialect.prefixes {
            trace.search(template, rest, |it| template.find(rest, it));
        }
        let (device, rest_start) = (origin::device_part(rest), found.start - rest.len());
        Some(Self {
            digits: Digits::like(text, &trace.decisive, 0),
            id: found.id,
            span: found.start..found.end,
            prefix_start: found.start - carrier.message.len(),
            message,
            clauses,
            prefix: trace.captures.drain(..).chain(header).collect(),
            device: rest_start + device.start..rest_start + device.end,
        })
    }

    /// Does what [`complete::complete`] would, and tells whether the line fitted.
    fn read(&self, setting: Setting<'_>, out: &mut Fragments) -> bool {
        let (text, Range { start, end }) = (setting.line.bytes(), self.span.clone());
        if !self.digits.are_in(text) {
            return false;
        }
        let carrier = Carrier::peel(&text[..start]);
        if carrier.message.len() != start - self.prefix_start {
            return false;
        }
        let (dialect, rule) = self.id.get();
        let found = Match { start, end, id: self.id, dialect, draft: out.drafts.len() };
        out.drafts.resize_with(found.draft + 1, Draft::default);
        let draft = &mut out.drafts[found.draft];
        self.message.iter().for_each(|field| field.fill(text, draft));
        let extent = match &rule.clauses[self.clauses..] {
            [] => Extent::default(),
            rest => complete::read_clauses(&found, rest.iter(), text, setting, &carrier, draft),
        };
        self.prefix.iter().for_each(|field| field.fill(text, draft));
        origin::take_carrier(&carrier, draft);
        if !self.device.is_empty() {
            origin::read_device(&text[self.device.clone()], draft);
        }
        complete::read_line_above(&found, &text[..start], setting.line, draft);
        complete::conclude(found, text, extent, setting, out);
        true
    }
}

impl Stencils {
    /// Reads the line if it fits one, and tells whether it did.
    #[inline]
    pub fn read(&self, setting: Setting<'_>, out: &mut Fragments) -> bool {
        self.all.iter().map_while(OnceCell::get).flatten().any(|it| it.read(setting, out))
    }

    /// Notes that `line` fitted none, and tells whether that has made one.
    pub fn learn(&self, line: &Line<'_>, starts: &[(usize, RuleId)]) -> bool {
        self.misses.update(|count| (count + 1) % LINES_PER_STENCIL);
        let is_due = self.misses.get() == 0;
        let free = self.all.iter().find(|place| is_due && place.get().is_none());
        free.is_some_and(|it| it.get_or_init(|| Stencil::of(line, starts).map(Box::new)).is_some())
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    use bstr::ByteSlice;

    use super::*;
    use crate::read::log::fragment::Fragment;
    use crate::read::log::grammar::GRAMMAR;
    use crate::read::log::parse::LineParser;
    use crate::read::log::prospect::Prospect;
    use crate::read::prefilter::Scratch;
    use crate::read::shape;

    const HEX_DIGITS: &[u8] = b"0000111223456789abcdefABCDEF";

    fn reading(line: &Line<'_>, prospect: Option<&Prospect>) -> String {
        let mut out = Fragments::default();
        LineParser::default().read(line, prospect, &mut out);
        let shown = out.all.iter().map(|(_, fragment)| match fragment {
            Fragment::Part(part) => format!("{:?} {}", out.drafts[part.draft], part.reach),
            Fragment::Fact(fact) => format!("{fact:?}"),
            _ => "something else".to_owned(),
        });
        format!("{:?} {:?} {:?} {:?}", out.matched, out.quotes, out.adapters, Vec::from_iter(shown))
    }

    /// `None` if the line at `range` gives no stencil.
    fn try_other_digits(log: &mut [u8], range: Range<usize>) -> Option<()> {
        let (original, shape) = (log[range.clone()].to_vec(), shape::of(&log[range.clone()]));
        let hits = GRAMMAR.prefilter.search(&shape, &mut Scratch::default()).to_vec();
        let prospect = Prospect::of(&shape, hits.into_iter())?;
        let plan = (0..LINES_PER_STENCIL).find_map(|_| prospect.plan(&original))?;
        let (line, stencils) = (Line::around(log, range.end), prospect.stencils()?);
        (0..LINES_PER_STENCIL).find(|_| stencils.learn(&line, &plan.starts))?;
        let stencil = stencils.all[0].get()?.as_ref()?;
        for round in 0..12 {
            let line = Line::around(log, range.end);
            let (wanted, text) = (reading(&line, None), line.bytes().as_bstr());
            assert_eq!(reading(&line, Some(&prospect)), wanted, "{text}");
            for offset in range.clone().filter(|it| original[it - range.start].is_ascii_hexdigit())
            {
                let random = BuildHasherDefault::<DefaultHasher>::new().hash_one((offset, round));
                let digit = HEX_DIGITS.get(random as usize % (3 * HEX_DIGITS.len()));
                let before = log[offset];
                log[offset] = *digit.unwrap_or(&before);
                if !stencil.digits.are_in(&log[range.clone()]) {
                    log[offset] = before;
                }
            }
        }
        log[range].copy_from_slice(&original);
        Some(())
    }

    #[test]
    fn a_stencil_reads_every_line_that_fits_it_as_the_rules_do() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/records");
        let mut stencils = 0;
        for path in std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
            let mut log = std::fs::read(path).unwrap();
            for end in Vec::from_iter(log.find_iter("\n")) {
                let range = Line::around(&log, end).range;
                stencils += try_other_digits(&mut log, range).iter().count();
            }
        }
        assert!(stencils > 400, "only {stencils} lines gave a stencil");
    }
}
