//! Reading one line by the rules.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::fragment::{Fragment, Fragments, LastRow, Part};
use super::grammar::{GRAMMAR, Marks, RuleId, Sign};
use super::line::Line;
use super::origin::{self, Origin};
use super::prefilter::{Hit, Room, WINDOW};
use super::{row, sample};
use crate::model::fact::Fact;
use crate::model::topic::Topic;
use crate::read::carrier::{Carrier, json};
use crate::read::cursor::name;
use crate::read::pair::holds;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::{Dialect, Meaning};
use crate::read::pattern::template::JOINT;
use crate::read::pattern::trouble::speaks_of_trouble;

/// How far from its start a record's clauses and marks are looked for.
const MAX_RECORD: usize = 1024;

const NEAR_BREAK: usize = 12;

/// A rule whose template fits at some place.
struct Match {
    start: usize,
    end: usize,
    id: RuleId,
    dialect: &'static Dialect,
    draft: Draft,
}

/// What the prefilter found in a line, if it has searched that. Places count as the line's range does.
pub type Hits<'a> = Option<&'a [Hit<Sign>]>;

/// Holds no more than memory to use again.
#[derive(Default)]
pub struct LineParser {
    room: Room<Sign>,
    starts: Vec<(usize, RuleId)>,
    matches: Vec<Match>,
}

fn near(text: &[u8], place: usize) -> &[u8] {
    &text[place.saturating_sub(MAX_RECORD)..text.len().min(place + MAX_RECORD)]
}

/// Lists the places in `text` where a rule may match, in order. The places of `hits` are `base` too high.
fn find_starts(
    text: &[u8],
    (hits, base): (&[Hit<Sign>], usize),
    with_generic: bool,
    starts: &mut Vec<(usize, RuleId)>,
) {
    starts.clear();
    let mut searched = Vec::new();
    for hit in hits.iter().take_while(|hit| hit.place + WINDOW <= base + text.len()) {
        match hit.what {
            Sign::Start(id) => {
                starts.extend(hit.place.checked_sub(base + hit.lead).map(|start| (start, id)))
            }
            Sign::Neighbour(id)
                if !searched.contains(&id) && (with_generic || !id.get().1.is_generic) =>
            {
                searched.push(id);
                for literal in &id.get().1.starts {
                    literal.places(text, |start| starts.push((start, id)));
                }
            }
            Sign::Neighbour(_) | Sign::Row | Sign::Stored => {}
        }
    }
    starts.sort_unstable();
    starts.dedup();
}

/// Lists the matches in `text` that do not overlap, of the generic rules or of the others.
fn find_matches(starts: &[(usize, RuleId)], text: &[u8], generic: bool, matches: &mut Vec<Match>) {
    matches.clear();
    for &(start, id) in starts {
        let (dialect, rule) = id.get();
        let is_taken = matches.last().is_some_and(|last| start < last.end);
        if is_taken || rule.is_generic != generic || matches!(rule.meaning, Meaning::Vocabulary) {
            continue;
        }
        let mut draft = Draft::default();
        let Some(end) = rule.template.match_at(text, start, &mut draft) else { continue };
        // The next line may be no part of this one, so only a match at the break looks there.
        let context = || {
            let stop = text
                .get(end + NEAR_BREAK..)
                .and_then(|rest| rest[..rest.len().min(MAX_RECORD)].find_byte(JOINT));
            near(&text[..stop.map_or(text.len(), |length| end + NEAR_BREAK + length)], start)
        };
        let is_marked = |context| dialect.marks.iter().any(|mark| holds(context, mark.as_bytes()));
        if (!rule.needs_mark || is_marked(context()))
            && rule.condition.is_none_or(|holds| holds(&draft, context()))
        {
            matches.push(Match { start, end, id, dialect, draft });
        }
    }
}

impl LineParser {
    pub fn read(&mut self, line: &Line<'_>, hits: Hits<'_>, out: &mut Fragments) {
        let may_be_stored = line.bytes().trim_ascii_end().ends_with(b"}")
            || hits.is_none_or(|hits| hits.iter().any(|hit| hit.what == Sign::Stored));
        if may_be_stored && let Some(stored) = super::relay::read(line.bytes()) {
            return stored.into_iter().for_each(|fragment| out.push(fragment));
        }
        let before = || line.previous().map(|line| line.bytes().to_vec()).unwrap_or_default();
        let Some(entry) = json::unwrap(line.bytes(), before) else {
            return self.read_plain(line, hits, &Origin::default(), out);
        };
        let origin =
            Origin { time: entry.time, host: entry.host.map(|host| name(host.as_bytes())) };
        let message = entry.message.replace('\0', "") + "\n";
        let first = Line::around(message.as_bytes(), 0);
        for line in std::iter::once(first.clone()).chain(first.following()) {
            self.read_plain(&line, None, &origin, out);
        }
    }

    fn read_plain(&mut self, line: &Line<'_>, hits: Hits<'_>, outer: &Origin, out: &mut Fragments) {
        let Some((before, row)) = row::split(line.bytes()) else {
            return self.read_words(line, hits, outer, out);
        };
        if row.cqe.is_none() {
            return out.push_row();
        }
        let carrier = Carrier::peel(before);
        if carrier.message.len() > WINDOW {
            self.read_words(&Line::alone(before), None, outer, out);
        }
        out.push(Fragment::LastRow(LastRow {
            row,
            host: carrier.host.map(name).or_else(|| outer.host.clone()),
            time: carrier.time.or(outer.time),
            text: sample::excerpt(line.bytes(), before.len()),
        }));
    }

    fn read_words(&mut self, line: &Line<'_>, hits: Hits<'_>, outer: &Origin, out: &mut Fragments) {
        let text = line.unwrapped();
        let (hits, own_length) = match (hits, &text) {
            (Some(hits), Cow::Borrowed(_)) => ((hits, line.range.start), text.len()),
            _ => (
                (GRAMMAR.prefilter.search(&text, 0, &mut self.room), 0),
                text.find_byte(JOINT).unwrap_or(text.len()),
            ),
        };
        find_starts(&text, hits, false, &mut self.starts);
        find_matches(&self.starts, &text, false, &mut self.matches);
        let start_of = |found: Option<&Match>| found.map_or(text.len(), |found| found.start);
        let first = start_of(self.matches.first());
        if first >= own_length {
            find_starts(&text[..first], hits, true, &mut self.starts);
            return self.read_generic(line, &text[..first], outer, out);
        }
        let (mut earlier, mut rest) = (0..0, self.matches.as_mut_slice());
        while let Some(found) = rest.split_off_first_mut().filter(|found| found.start < own_length)
        {
            complete(found, line, &text[..start_of(rest.first())], earlier, outer, out);
            earlier = first..found.end;
        }
    }

    /// For a line that no program's own rule knows.
    fn read_generic(&mut self, line: &Line<'_>, text: &[u8], outer: &Origin, out: &mut Fragments) {
        let own = &text[..text.find_byte(JOINT).unwrap_or(text.len())];
        let starts = &self.starts[..self.starts.partition_point(|(start, _)| *start < own.len())];
        let is_word = |(start, id): &&(usize, RuleId)| {
            let rule = Some(id.get().1).filter(|rule| matches!(rule.meaning, Meaning::Vocabulary));
            rule.is_some_and(|rule| {
                rule.template.match_at(own, *start, &mut Draft::default()).is_some()
            })
        };
        // Earlier rules tell more: a status says more than the call that returned it.
        find_matches(&self.starts, text, true, &mut self.matches);
        let count = self.matches.partition_point(|found| found.start < own.len());
        let (found, later) = self.matches.split_at_mut(count);
        let text = &text[..later.first().map_or(text.len(), |next| next.start)];
        let best = found.iter_mut().min_by_key(|found| found.id);
        if let Some(found) = best {
            let marks = Marks::of(near(own, found.start));
            if !marks.is_quiet {
                found.dialect = marks.dialect.unwrap_or(found.dialect);
                complete(found, line, text, 0..0, outer, out);
            }
        } else if let Some((start, _)) = starts.iter().find(is_word)
            && speaks_of_trouble(near(own, *start))
            && !Marks::of(near(own, *start)).is_quiet
        {
            out.push(Fragment::Unknown(sample::excerpt(own, *start)));
        }
    }
}

/// The text in which the clauses of a rule that spans lines are looked for.
fn spanned(found: &Match, line: &Line<'_>) -> Vec<u8> {
    let (rule, boundary) = (found.id.get().1, found.dialect.boundary);
    let opening =
        &line.bytes()[found.start..line.bytes().len().min(found.start + rule.starts[0].text.len())];
    let is_foreign = |next: &[u8]| holds(next, boundary.map_or(opening, str::as_bytes));
    line.with_following(found.start, rule.span, is_foreign)
}

/// Gathers what lies around a match. `text` ends where the next match starts, and the matches
/// before lie in `earlier`.
fn complete(
    found: &mut Match,
    line: &Line<'_>,
    text: &[u8],
    earlier: std::ops::Range<usize>,
    outer: &Origin,
    out: &mut Fragments,
) {
    let rule = found.id.get().1;
    let spanned = (rule.span > 0).then(|| spanned(found, line));
    let region =
        spanned.as_deref().unwrap_or(&text[found.start..text.len().min(found.start + MAX_RECORD)]);
    let draft = &mut found.draft;
    let shared = if rule.is_generic { found.dialect.clauses.as_slice() } else { &[] };
    let clause_end =
        shared.iter().chain(&rule.clauses).filter_map(|clause| clause.find(region, draft)).max();
    let joints = |text: &[u8]| bytecount::count(text, JOINT) as u64;
    let reach =
        joints(&text[found.start..found.end]).max(joints(&region[..clause_end.unwrap_or(0)]));

    let prefix = &text[earlier.end..found.start];
    if !earlier.is_empty() {
        origin::read(found.dialect, origin::of_glued_line(prefix), draft);
        origin::read(found.dialect, &text[..earlier.start.min(MAX_RECORD)], draft);
    } else {
        origin::read(found.dialect, prefix, draft);
        if draft.time.is_none()
            && draft.host.is_none()
            && let Some(before) = line.wrapped_from()
        {
            origin::read_wrapped(found.dialect, before.bytes(), prefix, draft);
        }
    }
    outer.fill(draft);
    if let Some(about) = draft.about.as_mut().filter(|about| about.len() > 4) {
        *about = sample::masked(about).into();
    }
    draft.source = Some(found.dialect.source);
    match rule.meaning {
        Meaning::Record(Topic::OtherCall) => {
            draft.topic = Some(draft.call.as_deref().map_or(Topic::OtherCall, Topic::of_call))
        }
        Meaning::Record(topic) => draft.topic = Some(topic),
        _ => {}
    }
    (rule.afterwards)(draft);

    if let Meaning::Facts(claims) = rule.meaning {
        let facts = claims(draft).into_iter().map(|claim| Fact { host: draft.host.clone(), claim });
        return facts.for_each(|fact| out.push(Fragment::Fact(fact)));
    }
    let text = draft.topic.map(|_| sample::excerpt(line.bytes(), found.start)).unwrap_or_default();
    out.push(Fragment::Part(Part { rule, draft: std::mem::take(draft), text, reach }));
}
