//! A match, with its clauses and its origin, as a fragment.

use std::ops::Range;

use bstr::ByteSlice;

use super::adapters;
use super::fragment::{Fragment, Fragments, Part};
use super::glean::glean;
use super::grammar::{MAX_RECORD, near};
use super::matching::Match;
use super::origin::{self, Origin};
use super::plan::Foresight;
use super::sample::{Sample, excerpt};
use crate::model::fact::Fact;
use crate::model::topic::Topic;
use crate::read::carrier::Carrier;
use crate::read::line::{JOINT, Line};
use crate::read::pair::holds;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::Meaning;
use crate::read::pattern::template::Template;

/// What is known of a match's line beside its text.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub line: &'a Line<'a>,
    pub outer: &'a Origin,
    pub foresight: Foresight<'a>,
}

impl<'a> Setting<'a> {
    pub fn unplanned(line: &'a Line<'a>, outer: &'a Origin) -> Self {
        Self { line, outer, foresight: Foresight::default() }
    }
}

/// The text in which the clauses of a rule that spans lines are looked for.
fn spanned(found: &Match, line: &Line<'_>, writer: [Option<u32>; 3]) -> Vec<u8> {
    let (rule, boundary) = (found.id.get().1, found.dialect.boundary);
    let opening =
        &line.bytes()[found.start..line.bytes().len().min(found.start + rule.starts[0].text.len())];
    let is_foreign = |next: &[u8]| holds(next, boundary.map_or(opening, str::as_bytes));
    line.with_following(found.start, writer, rule.span, is_foreign)
}

/// What the clauses of a match were read from.
#[derive(Default)]
pub struct Extent {
    /// How many further lines.
    reach: u64,
    /// Their text, if the first line says too little to be quoted alone.
    quote: Option<String>,
}

/// The part of its own line in which the clauses of `found` are looked for.
pub fn own_part<'a>(found: &Match, text: &'a [u8], line: &Line<'a>) -> &'a [u8] {
    match found.id.get().1.span {
        0 => &text[found.start..text.len().min(found.start + MAX_RECORD)],
        _ => line.from(found.start),
    }
}

pub fn read_clauses<'a>(
    found: &Match,
    clauses: impl Iterator<Item = &'a Template>,
    text: &[u8],
    setting: Setting<'_>,
    carrier: &Carrier<'_>,
    draft: &mut Draft,
) -> Extent {
    let (rule, own) = (found.id.get().1, own_part(found, text, setting.line));
    let joints = |text: &[u8]| bytecount::count(text, JOINT) as u64;
    let (mut whole, mut clause_end) = (None, None);
    for clause in clauses {
        // Prose may break off anywhere, so its first line is not read alone.
        let is_worth_trying = setting.foresight.may_hold(clause) && !rule.quotes_span;
        let mut span = is_worth_trying.then(|| clause.find(own, draft)).flatten();
        if span.is_none() && rule.span > 0 {
            let whole = whole.get_or_insert_with(|| spanned(found, setting.line, carrier.writer()));
            span = clause.find(whole, draft);
        }
        clause_end = clause_end.max(span.map(|span| span.end));
    }
    // A line with a plan was not joined with another.
    let is_planned = setting.foresight.0.is_some();
    if is_planned && whole.is_none() {
        return Extent::default();
    }
    let read = &whole.as_deref().unwrap_or(own)[..clause_end.unwrap_or(0)];
    Extent {
        reach: joints(read).max(if is_planned { 0 } else { joints(&text[found.start..found.end]) }),
        quote: (rule.quotes_span && clause_end.is_some()).then(|| as_one_line(read)),
    }
}

fn as_one_line(lines: &[u8]) -> String {
    let words: Vec<&[u8]> = lines.split(|byte| *byte <= b' ').filter(|it| !it.is_empty()).collect();
    excerpt(&words.join(&b' '), 0)
}

/// Gathers what lies around a match. `text` ends where the next match starts, and the matches
/// before lie in `earlier`.
pub fn complete(
    found: Match,
    text: &[u8],
    earlier: Range<usize>,
    setting: Setting<'_>,
    out: &mut Fragments,
) {
    let rule = found.id.get().1;
    // A word of the net may be part of the line's header.
    let word_end = || text[found.end..].find_byte(b' ').map_or(found.end, |it| found.end + it + 1);
    let prefix = &text[..if rule.meaning.is_of_net() { word_end() } else { found.start }];
    let carrier = Carrier::peel(prefix);
    let draft = &mut out.drafts[found.draft];
    let shared =
        if rule.is_generic || rule.is_in_net { found.dialect.clauses.as_slice() } else { &[] };
    let clauses = shared.iter().chain(&rule.clauses);
    let extent = read_clauses(&found, clauses, text, setting, &carrier, draft);
    if !earlier.is_empty() {
        origin::read_after(found.dialect, prefix, earlier, draft);
    } else {
        origin::read_peeled(found.dialect, carrier, setting.foresight, draft);
        read_line_above(&found, prefix, setting.line, draft);
    }
    conclude(found, text, extent, setting, out);
}

/// Fills in what the line above tells, if mail may have broken `prefix` off it.
#[inline]
pub fn read_line_above(found: &Match, prefix: &[u8], line: &Line<'_>, draft: &mut Draft) {
    // A process's last words seldom have a prefix, and must not get the rank of the line above.
    if draft.time.is_none()
        && draft.host.is_none()
        && !found.id.get().1.meaning.is_of_process()
        && let Some(before) = line.wrapped_from()
    {
        origin::read_wrapped(found.dialect, before.bytes(), prefix, draft);
    }
}

/// Makes fragments of a match whose clauses and origin have been read.
pub fn conclude(
    found: Match,
    text: &[u8],
    Extent { reach, quote }: Extent,
    Setting { line, outer, foresight }: Setting<'_>,
    out: &mut Fragments,
) {
    #[cfg(test)]
    out.matched.push(found.id);
    let (rule, draft) = (found.id.get().1, &mut out.drafts[found.draft]);
    outer.fill(draft);
    let is_harmless = matches!(rule.meaning, Meaning::Record(Topic::Notice));
    if rule.is_in_net && !is_harmless || rule.meaning.is_of_net() {
        glean(text, found.start, draft);
    }
    draft.is_warning = rule.is_warning.then_some(true);
    let sample = Sample::around(line.bytes(), found.start, foresight);
    sample.mask_fields(draft);
    draft.source = Some(found.dialect.source);
    match rule.meaning {
        Meaning::Record(Topic::OtherCall) => {
            draft.topic = Some(draft.call.as_deref().map_or(Topic::OtherCall, Topic::of_call))
        }
        Meaning::Record(topic) => draft.topic = Some(topic),
        meaning if meaning.is_of_net() => draft.topic = Some(Topic::Unclassified),
        _ => {}
    }
    (rule.afterwards)(draft);

    let claims = match rule.meaning {
        Meaning::Facts(claims) => {
            let listed = adapters::listed(near(&text[found.start..], 0), draft);
            out.adapters.extend(listed.map(|list| (out.line, list)));
            claims(draft)
        }
        Meaning::Course(claim) => Vec::from_iter(claim(draft)),
        _ => {
            let quote = match (draft.topic, quote) {
                (None, _) => 0..0,
                (_, Some(quote)) => out.quote(|text| text.extend(quote.as_bytes())),
                _ => out.quote(|text| sample.write(text)),
            };
            return out.push(Fragment::Part(Part { rule, draft: found.draft, quote, reach }));
        }
    };
    let host = draft.host.take();
    for claim in claims {
        out.push(Fragment::Fact(Box::new(Fact { host: host.clone(), claim })));
    }
}
