//! Reading one line by the rules.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::complete::complete;
use super::fragment::{Fragment, Fragments, LastRow};
use super::grammar::{GRAMMAR, HitKind, MAX_RECORD, Marks, RuleId};
use super::matching::{Match, find_matches, find_starts};
use super::origin::Origin;
use super::{net, own_line, row, sample};
use crate::model::source::Source;
use crate::read::carrier::{Carrier, json};
use crate::read::cursor::name;
use crate::read::line::Line;
use crate::read::pattern::header::writers;
use crate::read::pattern::rule::Meaning;
use crate::read::pattern::template::JOINT;
use crate::read::prefilter::{Hit, Scratch, WINDOW};
use crate::read::shape;

/// What the prefilter found in a line, if it has searched that.
pub type Hits<'a> = Option<&'a [Hit<HitKind>]>;

/// Holds only reusable buffers.
#[derive(Default)]
pub struct LineParser {
    scratch: Scratch<HitKind>,
    starts: Vec<(usize, RuleId)>,
    matches: Vec<Match>,
}

impl LineParser {
    pub fn read(&mut self, line: &Line<'_>, hits: Hits<'_>, out: &mut Fragments) {
        // This spares a search of every line.
        let may_be_stored = line.bytes().trim_ascii_end().ends_with(b"}")
            || hits.is_none_or(|hits| hits.iter().any(|hit| hit.what == HitKind::Stored));
        if may_be_stored && let Some(stored) = super::relay::read(line.bytes()) {
            return stored.into_iter().for_each(|fragment| out.push(fragment));
        }
        let before = || line.previous().map(|line| line.bytes().to_vec()).unwrap_or_default();
        let Some(entry) = json::unwrap(line.bytes(), before) else {
            return self.read_plain(line, hits, &Origin::default(), out);
        };
        let origin =
            Origin { time: entry.time, host: entry.host.map(|host| name(host.as_bytes())) };
        let mut message = (entry.message + "\n").into_bytes();
        let length = super::chunk::clean(&mut message);
        let first = Line::around(&message[..length], 0);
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
            rank: carrier.rank.or(carrier.task),
            text: sample::excerpt(line.bytes(), before.len()),
        }));
    }

    fn read_words(&mut self, line: &Line<'_>, hits: Hits<'_>, outer: &Origin, out: &mut Fragments) {
        let text = line.unwrapped();
        let (hits, own_length) = match (hits, &text) {
            (Some(hits), Cow::Borrowed(_)) => (hits, text.len()),
            _ => (
                GRAMMAR.prefilter.search(&shape::of(&text), &mut self.scratch),
                text.find_byte(JOINT).unwrap_or(text.len()),
            ),
        };
        find_starts(&text, hits, false, &mut self.starts);
        find_matches(&self.starts, &text, false, &mut self.matches);
        let start_of = |found: Option<&Match>| found.map_or(text.len(), |found| found.start);
        let first = start_of(self.matches.first());
        if first >= own_length {
            find_starts(&text[..first], hits, true, &mut self.starts);
            return self.read_generic(line, &text[..first], 0..0, outer, out);
        }
        // `events` tells of a process's failure in words that programs use too.
        if self.matches[0].id.get().1.meaning.is_of_process()
            && own_line::is_own(&text[..own_length])
        {
            out.own_lines += 1;
            return;
        }
        let (mut earlier, mut rest) = (0..0, self.matches.as_mut_slice());
        while let Some(found) = rest.split_off_first_mut().filter(|found| found.start < own_length)
        {
            complete(found, line, &text[..start_of(rest.first())], earlier, outer, out);
            earlier = first..found.end;
        }
        // A line that only a generic rule knows may be glued to the last match.
        let Some(last) = self.matches.last().filter(|last| last.end < own_length) else { return };
        let after = &text[last.end..own_length.min(last.end + MAX_RECORD)];
        if self.starts.last().is_some_and(|(start, _)| *start > last.end)
            && let Some(writer) = writers(&last.dialect.headers, after).next()
        {
            let header = last.end + writer.span.start;
            find_starts(&text, hits, true, &mut self.starts);
            self.starts.retain(|(start, _)| *start >= header);
            self.read_generic(line, &text, earlier, outer, out);
        }
    }

    /// For a line that no program's own rule knows. Those glued before it have matches in `earlier`.
    fn read_generic(
        &mut self,
        line: &Line<'_>,
        text: &[u8],
        earlier: Range<usize>,
        outer: &Origin,
        out: &mut Fragments,
    ) {
        let own = &text[..text.find_byte(JOINT).unwrap_or(text.len())];
        let starts = &self.starts[..self.starts.partition_point(|(start, _)| *start < own.len())];
        if !starts.is_empty() && own_line::is_own(own) {
            out.own_lines += 1;
            return;
        }
        if !starts.is_empty() && crate::read::tool::only_counts(own) {
            return;
        }
        let mut words = net::catch(starts, own);
        if let Some(heading) = words.pop_if(|it| matches!(it.id.get().1.meaning, Meaning::Heading))
            && let Some(next) = net::below(&heading, line)
        {
            return self.read_below(heading, &next, outer, out);
        }
        if let Some(found) = net::find_rule(&words, own) {
            return self.take(found, line, text, earlier, outer, out);
        }
        // Earlier rules tell more: a status says more than the call that returned it.
        find_matches(&self.starts, text, true, &mut self.matches);
        let count = self.matches.partition_point(|found| found.start < own.len());
        let text = &text[..self.matches.get(count).map_or(text.len(), |next| next.start)];
        let best = self.matches.drain(..).take(count).min_by_key(|found| found.id);
        if let Some(mut found) = best {
            let marks = Marks::around(own, found.start);
            if !marks.is_quiet {
                let of_word = net::owner(words).map(|word| word.dialect);
                found.dialect = marks.dialect.or(of_word).unwrap_or(found.dialect);
                self.take(found, line, text, earlier, outer, out);
            }
        } else if let Some(word) = net::owner(words) {
            match word.dialect.source {
                Source::Unknown => out.push(Fragment::Unknown(sample::excerpt(own, word.start))),
                _ => self.take(word, line, text, earlier, outer, out),
            }
        }
    }

    /// Reads `line` as a warning of the program of `heading`, unless it is known by itself.
    fn read_below(&mut self, heading: Match, line: &Line<'_>, outer: &Origin, out: &mut Fragments) {
        let (text, mut by_itself) = (line.bytes(), Fragments::default());
        self.read_plain(line, None, outer, &mut by_itself);
        let start = text.len() - Carrier::peel(text).message.len();
        if by_itself.all.is_empty() && !text[start..].trim_ascii().is_empty() {
            let word = Match { start, end: start, ..heading };
            let found = net::find_rule(std::slice::from_ref(&word), text).unwrap_or(word);
            out.line += 1;
            self.take(found, line, text, 0..0, outer, out);
            out.line -= 1;
        }
    }

    /// Makes `found` the line's only match.
    fn take(
        &mut self,
        found: Match,
        line: &Line<'_>,
        text: &[u8],
        earlier: Range<usize>,
        outer: &Origin,
        out: &mut Fragments,
    ) {
        self.matches.clear();
        complete(self.matches.push_mut(found), line, text, earlier, outer, out);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn matched_in(log: &[u8]) -> Vec<RuleId> {
        let mut parser = LineParser::default();
        let of_line = |line: Line<'_>| {
            parser.matches.clear();
            parser.read(&line, None, &mut Fragments::default());
            Vec::from_iter(parser.matches.iter().map(|found| found.id))
        };
        log.find_iter("\n").map(|end| Line::around(log, end)).flat_map(of_line).collect()
    }

    #[test]
    fn every_rule_has_an_example() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/records");
        let files = std::fs::read_dir(folder).unwrap().map(|it| std::fs::read(it.unwrap().path()));
        let matched: BTreeSet<RuleId> = files.flat_map(|log| matched_in(&log.unwrap())).collect();
        let is_of_net = |id: &RuleId| id.get().1.meaning.is_of_net();
        // One example does for all the words of a net, many of which differ only in a digit.
        let has_example = |id: &RuleId| match is_of_net(id) {
            true => {
                id.get().0.source == Source::Unknown
                    || id.siblings().filter(is_of_net).any(|it| matched.contains(&it))
            }
            false => matched.contains(id),
        };
        let name = |id: RuleId| {
            let (dialect, rule) = id.get();
            let words = bstr::join("..", rule.template.literals());
            format!(
                "{:?}: {}",
                dialect.source,
                if is_of_net(&id) { "its net".into() } else { words.to_str_lossy() }
            )
        };
        let lacking: BTreeSet<String> =
            GRAMMAR.rules().filter(|id| !has_example(id)).map(name).collect();
        assert!(
            lacking.is_empty(),
            "no line of {folder} matches:\n{}",
            Vec::from_iter(lacking).join("\n")
        );
    }
}
