//! Reading one line by the rules.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::complete::{Setting, complete};
use super::fragment::{Fragment, Fragments, LastRow};
use super::grammar::{GRAMMAR, HitKind, MAX_RECORD, Marks, RuleId};
use super::matching::{Match, find_matches, find_starts};
use super::origin::Origin;
use super::plan::Foresight;
use super::prospect::Prospect;
use super::row::Row;
use super::sample::Sample;
use super::{net, own_line, sample};
use crate::model::source::Source;
use crate::read::carrier::{Carrier, json};
use crate::read::cursor::name;
use crate::read::line::{JOINT, Line};
use crate::read::pattern::header::writers;
use crate::read::pattern::rule::Meaning;
use crate::read::prefilter::{Scratch, WINDOW};
use crate::read::shape;

static NO_ORIGIN: Origin = Origin { time: None, host: None };

#[derive(Default)]
pub struct LineParser {
    /// How many stencils it has added to plans.
    pub stencils: usize,
    scratch: Scratch<HitKind>,
    starts: Vec<(usize, RuleId)>,
    matches: Vec<Match>,
}

impl LineParser {
    /// `prospect` is that of the line's shape, if that has been searched.
    #[inline]
    pub fn read(&mut self, line: &Line<'_>, prospect: Option<&Prospect>, out: &mut Fragments) {
        let plan = prospect.and_then(|it| it.plan(line.bytes()));
        if plan.is_some_and(|plan| plan.is_plain) || !self.read_json(line, prospect, out) {
            let setting = Setting { line, outer: &NO_ORIGIN, foresight: Foresight(plan) };
            self.read_plain(setting, prospect, out);
        }
    }

    /// Tells whether the line is an event line, or a log's entry as JSON.
    fn read_json(
        &mut self,
        line: &Line<'_>,
        prospect: Option<&Prospect>,
        out: &mut Fragments,
    ) -> bool {
        // This spares a search of every line.
        let may_be_stored = line.bytes().trim_ascii_end().ends_with(b"}")
            || prospect.is_none_or(|it| it.may_be_stored);
        if may_be_stored && let Some(stored) = super::relay::read(line.bytes()) {
            stored.into_iter().for_each(|fragment| out.push(fragment));
            return true;
        }
        let before = || line.previous().map(|line| line.bytes().to_vec()).unwrap_or_default();
        let Some(entry) = json::unwrap(line.bytes(), before) else { return false };
        let origin =
            Origin { time: entry.time, host: entry.host.map(|host| name(host.as_bytes())) };
        let mut message = (entry.message + "\n").into_bytes();
        let length = super::litter::clean(&mut message);
        let first = Line::around(&message[..length], 0);
        for line in std::iter::once(first.clone()).chain(first.following()) {
            self.read_plain(Setting::unplanned(&line, &origin), None, out);
        }
        true
    }

    #[inline]
    fn read_plain(
        &mut self,
        setting: Setting<'_>,
        prospect: Option<&Prospect>,
        out: &mut Fragments,
    ) {
        let text = setting.line.bytes();
        match setting.foresight.row(text) {
            Some(layout) if layout.is_early(text) => out.push_row(),
            Some(layout) if let Some((before, row)) = layout.split(text) => {
                self.read_row(before, row, setting, out)
            }
            _ => self.read_words(setting, prospect, out),
        }
    }

    fn read_row(&mut self, before: &[u8], row: Row, setting: Setting<'_>, out: &mut Fragments) {
        let Setting { line, outer, foresight } = setting;
        if row.cqe.is_none() {
            return out.push_row();
        }
        let carrier = Carrier::peel(before);
        if carrier.message.len() > WINDOW {
            self.read_words(Setting::unplanned(&Line::alone(before), outer), None, out);
        }
        let sample = Sample::around(line.bytes(), before.len(), foresight);
        let quote = out.quote(|text| sample.write(text));
        out.push(Fragment::LastRow(LastRow {
            row,
            host: carrier.host.map(name).or_else(|| outer.host.clone()),
            time: carrier.time.or(outer.time),
            rank: carrier.rank.or(carrier.task),
            quote,
        }));
    }

    fn read_words(
        &mut self,
        setting: Setting<'_>,
        prospect: Option<&Prospect>,
        out: &mut Fragments,
    ) {
        let Setting { line, outer, foresight } = setting;
        let text = line.unwrapped();
        if let Cow::Owned(joined) = &text {
            return self.search(joined, Setting::unplanned(line, outer), None, out);
        }
        if let Some(plan) = foresight.0.filter(|plan| !plan.starts.is_empty())
            && let Some(stencils) = prospect.and_then(Prospect::stencils)
        {
            if stencils.read(setting, out) {
                return;
            }
            self.stencils += usize::from(stencils.learn(line, &plan.starts));
        }
        self.search(&text, setting, prospect, out);
    }

    /// `text` is the line, with any that mail may have broken off it.
    fn search(
        &mut self,
        text: &[u8],
        setting: Setting<'_>,
        prospect: Option<&Prospect>,
        out: &mut Fragments,
    ) {
        let (hits, own_length) = match prospect {
            Some(prospect) => (&*prospect.hits, text.len()),
            None => (
                GRAMMAR.prefilter.search(&shape::of(text), &mut self.scratch),
                text.find_byte(JOINT).unwrap_or(text.len()),
            ),
        };
        let (starts, last_start) = match setting.foresight.0 {
            Some(plan) => (&*plan.starts, plan.last_start),
            None => {
                find_starts(text, hits, false, &mut self.starts);
                (&*self.starts, self.starts.last().map(|(start, _)| *start))
            }
        };
        find_matches(starts, text, false, &mut self.matches, &mut out.drafts);
        let start_of = |found: Option<&Match>| found.map_or(text.len(), |found| found.start);
        let first = start_of(self.matches.first());
        let Some(last) = self.matches.last().filter(|_| first < own_length) else {
            find_starts(&text[..first], hits, true, &mut self.starts);
            return self.read_generic(&text[..first], 0..0, setting, out);
        };
        let (last_end, headers) = (last.end, &last.dialect.headers);
        // `events` tells of a process's failure in words that programs use too.
        if self.matches[0].id.get().1.meaning.is_of_process()
            && own_line::is_own(&text[..own_length])
        {
            out.own_lines += 1;
            return;
        }
        let (mut earlier, mut rest) = (0..0, self.matches.drain(..));
        while let Some(found) = rest.next().filter(|found| found.start < own_length) {
            let own = &text[..start_of(rest.as_slice().first())];
            let end = found.end;
            complete(found, own, earlier, setting, out);
            earlier = first..end;
        }
        drop(rest);
        // A line that only a generic rule knows may be glued to the last match.
        if last_end < own_length
            && last_start > Some(last_end)
            && let after = &text[last_end..own_length.min(last_end + MAX_RECORD)]
            && let Some(writer) = writers(headers, after).next()
        {
            let header = last_end + writer.span.start;
            find_starts(text, hits, true, &mut self.starts);
            self.starts.retain(|(start, _)| *start >= header);
            self.read_generic(text, earlier, setting, out);
        }
    }

    /// For a line that no program's own rule knows. Those glued before it have matches in `earlier`.
    fn read_generic(
        &mut self,
        text: &[u8],
        earlier: Range<usize>,
        setting: Setting<'_>,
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
        let mut words = net::catch(starts, own, out);
        if let Some(heading) = words.pop_if(|it| matches!(it.id.get().1.meaning, Meaning::Heading))
            && let Some(next) = net::below(&heading, setting.line)
        {
            return self.read_below(heading, &next, setting.outer, out);
        }
        if let Some(found) = net::find_rule(&words, own, out) {
            return complete(found, text, earlier, setting, out);
        }
        // Earlier rules tell more: a status says more than the call that returned it.
        find_matches(&self.starts, text, true, &mut self.matches, &mut out.drafts);
        let count = self.matches.partition_point(|found| found.start < own.len());
        let text = &text[..self.matches.get(count).map_or(text.len(), |next| next.start)];
        let best = self.matches.drain(..).take(count).min_by_key(|found| found.id);
        if let Some(mut found) = best {
            let marks = Marks::around(own, found.start);
            if !marks.is_quiet {
                let of_word = net::owner(words).map(|word| word.dialect);
                found.dialect = marks.dialect.or(of_word).unwrap_or(found.dialect);
                complete(found, text, earlier, setting, out);
            }
        } else if let Some(word) = net::owner(words) {
            match word.dialect.source {
                Source::Unknown => out.push(Fragment::Unknown(sample::excerpt(own, word.start))),
                _ => complete(word, text, earlier, setting, out),
            }
        }
    }

    /// Reads `line` as a warning of the program of `heading`, unless it is known by itself.
    fn read_below(&mut self, heading: Match, line: &Line<'_>, outer: &Origin, out: &mut Fragments) {
        let (text, mut by_itself) = (line.bytes(), Fragments::default());
        self.read_plain(Setting::unplanned(line, outer), None, &mut by_itself);
        let start = text.len() - Carrier::peel(text).message.len();
        if by_itself.all.is_empty() && !text[start..].trim_ascii().is_empty() {
            let word = Match { start, end: start, ..heading };
            let found = net::find_rule(std::slice::from_ref(&word), text, out).unwrap_or(word);
            out.line += 1;
            complete(found, text, 0..0, Setting::unplanned(line, outer), out);
            out.line -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn matched_in(log: &[u8]) -> Vec<RuleId> {
        let mut parser = LineParser::default();
        let of_line = |line: Line<'_>| {
            let mut out = Fragments::default();
            parser.read(&line, None, &mut out);
            out.matched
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
