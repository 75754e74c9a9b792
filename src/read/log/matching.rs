//! Which rules match in a line, and where.

use bstr::ByteSlice;

use super::grammar::{HitKind, MAX_RECORD, RuleId, near};
use crate::read::pair::holds;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::Dialect;
use crate::read::pattern::template::JOINT;
use crate::read::prefilter::{Hit, WINDOW};

const NEAR_BREAK: usize = 12;

/// A rule whose template fits at some offset.
pub struct Match {
    pub start: usize,
    pub end: usize,
    pub id: RuleId,
    pub dialect: &'static Dialect,
    pub draft: Draft,
}

/// Lists the offsets in `text` where a rule may match, in order.
pub fn find_starts(
    text: &[u8],
    hits: &[Hit<HitKind>],
    with_generic: bool,
    starts: &mut Vec<(usize, RuleId)>,
) {
    starts.clear();
    let mut searched = Vec::new();
    for hit in hits.iter().take_while(|hit| hit.offset + WINDOW <= text.len()) {
        match hit.what {
            HitKind::Start(id) => {
                starts.extend(hit.offset.checked_sub(hit.lead).map(|start| (start, id)))
            }
            HitKind::Neighbour(id)
                if !searched.contains(&id) && (with_generic || !id.get().1.is_generic) =>
            {
                searched.push(id);
                for literal in &id.get().1.starts {
                    literal.find_each(text, |start| starts.push((start, id)));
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
) {
    matches.clear();
    for &(start, id) in starts {
        let (dialect, rule) = id.get();
        let is_taken = matches.last().is_some_and(|last| start < last.end);
        if is_taken || rule.is_generic != generic || rule.meaning.is_of_net() {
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
            && rule.condition.is_none_or(|is_met| is_met(&draft, context()))
        {
            matches.push(Match { start, end, id, dialect, draft });
        }
    }
}
