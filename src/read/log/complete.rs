//! A match, with its clauses and its origin, as a fragment.

use bstr::ByteSlice;

use super::adapters;
use super::fragment::{Fragment, Fragments, Part};
use super::glean::glean;
use super::grammar::MAX_RECORD;
use super::matching::Match;
use super::origin::{self, Origin};
use super::sample::{Sample, excerpt};
use crate::model::fact::Fact;
use crate::model::topic::Topic;
use crate::read::line::Line;
use crate::read::pair::holds;
use crate::read::pattern::rule::Meaning;
use crate::read::pattern::template::JOINT;

/// The text in which the clauses of a rule that spans lines are looked for.
fn spanned(found: &Match, line: &Line<'_>) -> Vec<u8> {
    let (rule, boundary) = (found.id.get().1, found.dialect.boundary);
    let opening =
        &line.bytes()[found.start..line.bytes().len().min(found.start + rule.starts[0].text.len())];
    let is_foreign = |next: &[u8]| holds(next, boundary.map_or(opening, str::as_bytes));
    line.with_following(found.start, rule.span, is_foreign)
}

fn as_one_line(lines: &[u8]) -> String {
    let words: Vec<&[u8]> = lines.split(|byte| *byte <= b' ').filter(|it| !it.is_empty()).collect();
    excerpt(&words.join(&b' '), 0)
}

/// Gathers what lies around a match. `text` ends where the next match starts, and the matches
/// before lie in `earlier`.
pub fn complete(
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
    let shared =
        if rule.is_generic || rule.is_in_net { found.dialect.clauses.as_slice() } else { &[] };
    let clause_end = shared
        .iter()
        .chain(&rule.clauses)
        .filter_map(|clause| Some(clause.find(region, draft)?.end))
        .max();
    let joints = |text: &[u8]| bytecount::count(text, JOINT) as u64;
    let reach =
        joints(&text[found.start..found.end]).max(joints(&region[..clause_end.unwrap_or(0)]));

    // A word of the net may be part of the line's header.
    let word_end = || text[found.end..].find_byte(b' ').map_or(found.end, |it| found.end + it + 1);
    let prefix = &text[..if rule.meaning.is_of_net() { word_end() } else { found.start }];
    if !earlier.is_empty() {
        origin::read_after(found.dialect, prefix, earlier, draft);
    } else {
        origin::read(found.dialect, prefix, draft);
        // A process's last words seldom have a prefix, and must not get the rank of the line above.
        if !rule.meaning.is_of_process()
            && draft.time.is_none()
            && draft.host.is_none()
            && let Some(before) = line.wrapped_from()
        {
            origin::read_wrapped(found.dialect, before.bytes(), prefix, draft);
        }
    }
    outer.fill(draft);
    let is_harmless = matches!(rule.meaning, Meaning::Record(Topic::Notice));
    if rule.is_in_net && !is_harmless || rule.meaning.is_of_net() {
        glean(text, found.start, draft);
    }
    draft.is_warning = rule.is_warning.then_some(true);
    let sample = Sample::around(line.bytes(), found.start);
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

    if let Meaning::Facts(claims) = rule.meaning {
        out.adapters.extend(adapters::listed(region, draft).map(|list| (out.line, list)));
        let facts = claims(draft).into_iter().map(|claim| Fact { host: draft.host.clone(), claim });
        return facts.for_each(|fact| out.push(Fragment::Fact(fact)));
    }
    if let Meaning::Course(claim) = rule.meaning {
        if let Some(claim) = claim(draft) {
            out.push(Fragment::Fact(Fact { host: draft.host.take(), claim }));
        }
        return;
    }
    let text = match (draft.topic, clause_end) {
        (None, _) => String::new(),
        (_, Some(end)) if rule.quotes_span => as_one_line(&region[..end]),
        _ => sample.text(),
    };
    out.push(Fragment::Part(Part { rule, draft: std::mem::take(draft), text, reach }));
}
