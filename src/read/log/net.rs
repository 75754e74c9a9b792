//! The net under the rules: it catches a known program's warnings, whatever their words.

use super::fragment::Fragments;
use super::grammar::{MAX_RECORD, Marks, RuleId, near};
use super::matching::Match;
use crate::model::source::Source;
use crate::read::carrier::Carrier;
use crate::read::line::Line;
use crate::read::pair::holds;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::Meaning;
use crate::read::pattern::sketch::Sketch;
use crate::read::pattern::trouble::speaks_of_trouble;

/// The level that a carrier prints is no word of the message.
fn has_trouble(line: &[u8]) -> bool {
    speaks_of_trouble(line) && speaks_of_trouble(Carrier::peel(line).message)
}

/// The words of the net that `line` holds, with at most one for each program.
pub fn catch(starts: &[(usize, RuleId)], line: &[u8], out: &mut Fragments) -> Vec<Match> {
    let mut words: Vec<Match> = Vec::new();
    for &(start, id) in starts {
        let (dialect, rule) = id.get();
        let is_new = words.iter().all(|word| word.dialect.source != dialect.source);
        let mut draft = Draft::default();
        if rule.meaning.is_of_net()
            && is_new
            && let Some(end) = rule.template.match_at(line, start, &mut draft)
            && (!matches!(rule.meaning, Meaning::Vocabulary) || has_trouble(near(line, start)))
            && !Marks::are_quiet_around(line, start)
        {
            words.push(Match { start, end, id, dialect, draft: out.add_draft(draft) });
        }
    }
    words
}

/// The first rule that fits, of the program whose word comes last: a plugin's follows its host's.
pub fn find_rule(words: &[Match], line: &[u8], out: &mut Fragments) -> Option<Match> {
    words.iter().rev().find_map(|word| {
        let (base, text) = (word.start.saturating_sub(MAX_RECORD), near(line, word.start));
        let sketch = Sketch::of(text);
        let may_fit = |id: &RuleId| id.get().1.is_in_net && id.get().1.template.fits(&sketch);
        word.id.siblings().filter(may_fit).find_map(|id| {
            let (dialect, rule) = id.get();
            let mut draft = Draft::default();
            let span = rule.template.find(text, &mut draft)?;
            let (start, end) = (base + span.start, base + span.end);
            let is_met = rule.condition.is_none_or(|is_met| is_met(&draft, text));
            is_met.then(|| Match { start, end, id, dialect, draft: out.add_draft(draft) })
        })
    })
}

/// The line below `heading`, if the line above that is of the same program too.
pub fn below<'a>(heading: &Match, line: &Line<'a>) -> Option<Line<'a>> {
    let program = heading.dialect.source.title().to_lowercase();
    let (word, rest) =
        line.bytes().get(heading.start..)?.split_at_checked(heading.end - heading.start)?;
    let is_announced =
        rest.trim_ascii().is_empty() && holds(line.previous()?.bytes(), program.as_bytes());
    line.following().next().filter(|next| is_announced && !holds(next.bytes(), word))
}

/// The word that tells best whose line it is.
pub fn owner(words: Vec<Match>) -> Option<Match> {
    words.into_iter().max_by_key(|word| word.dialect.source != Source::Unknown)
}
