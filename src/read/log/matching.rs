//! Which rules match in a line, and where.

use bstr::ByteSlice;

use super::fragment::DraftId;
use super::grammar::{HitKind, MAX_RECORD, RuleId, near};
use crate::read::line::JOINT;
use crate::read::pair::holds;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::literal::Literal;
use crate::read::pattern::rule::Dialect;
use crate::read::prefilter::{Hit, WINDOW};

const NEAR_BREAK: usize = 12;

/// A rule whose template fits at some offset.
pub struct Match {
    pub start: usize,
    pub end: usize,
    pub id: RuleId,
    pub dialect: &'static Dialect,
    pub draft: DraftId,
}

/// Lists the offsets in `text` where a rule may match, in order.
pub fn find_starts(
    text: &[u8],
    hits: &[Hit<HitKind>],
    with_generic: bool,
    starts: &mut Vec<(usize, RuleId)>,
) {
    list_starts(text.len(), hits, with_generic, starts, |it, visit| it.find_each(text, visit));
}

/// The same for a text of this `length`, in which `find_each` finds a literal.
pub fn list_starts(
    length: usize,
    hits: &[Hit<HitKind>],
    with_generic: bool,
    starts: &mut Vec<(usize, RuleId)>,
    find_each: impl Fn(&Literal, &mut dyn FnMut(usize)),
) {
    starts.clear();
    let mut searched = Vec::new();
    for hit in hits.iter().take_while(|hit| hit.offset + WINDOW <= length) {
        match hit.what {
            HitKind::Start(id) => {
                starts.extend(hit.offset.checked_sub(hit.lead).map(|start| (start, id)))
            }
            HitKind::Neighbour(id)
                if !searched.contains(&id) && (with_generic || !id.get().1.is_generic) =>
            {
                searched.push(id);
                for literal in &id.get().1.starts {
                    find_each(literal, &mut |start| starts.push((start, id)));
                }
            }
            _ => {}
        }
    }
    starts.sort_unstable();
    starts.dedup();
}

/// Lists the matches in `text` that do not overlap, of the generic rules or of the others.
pub fn find_matches(
    starts: &[(usize, RuleId)],
    text: &[u8],
    generic: bool,
    matches: &mut Vec<Match>,
    drafts: &mut Vec<Draft>,
) {
    matches.clear();
    // A template that fails sets nothing, so the last draft does until a match.
    let mut is_blank = false;
    for &(start, id) in starts {
        let (dialect, rule) = id.get();
        let is_taken = matches.last().is_some_and(|last| start < last.end);
        if is_taken || rule.is_generic != generic || rule.meaning.is_of_net() {
            continue;
        }
        if !std::mem::replace(&mut is_blank, true) {
            drafts.resize_with(drafts.len() + 1, Draft::default);
        }
        let draft = drafts.last_mut().expect("one was added");
        let Some(end) = rule.template.match_at(text, start, draft) else { continue };
        // The next line may be no part of this one, so only a match at the break looks there.
        let context = || {
            let stop = text
                .get(end + NEAR_BREAK..)
                .and_then(|rest| rest[..rest.len().min(MAX_RECORD)].find_byte(JOINT));
            near(&text[..stop.map_or(text.len(), |length| end + NEAR_BREAK + length)], start)
        };
        let is_marked = |context| dialect.marks.iter().any(|mark| holds(context, mark.as_bytes()));
        if rule.may_start(&text[start..])
            && (!rule.needs_mark || is_marked(context()))
            && rule.condition.is_none_or(|is_met| is_met(draft, context()))
        {
            matches.push(Match { start, end, id, dialect, draft: drafts.len() - 1 });
        } else {
            drafts.pop();
        }
        is_blank = false;
    }
    drafts.truncate(drafts.len() - usize::from(is_blank));
}
