//! Reading the lines of a chunk that are worth it.

use super::chunk::Chunk;
use super::fragment::Fragments;
use super::grammar::{HitKind, RuleId};
use super::parse::LineParser;
use super::prospect::Prospect;
use super::sieve::Sieve;
use super::told::Told;
use crate::read::line::{AHEAD, BEHIND, Line, SHORT, count_lines};
use crate::read::pattern::rule::Meaning;
use crate::read::prefilter::{Hit, WINDOW};
use crate::read::tool;

/// Past this many, all shapes are forgotten.
const MAX_STENCILS: usize = 1 << 11;

/// Scans the chunks in their order, though not all of them.
#[derive(Default)]
pub struct Scanner {
    parser: LineParser,
    sieve: Sieve,
    input: usize,
    told: Told,
}

/// Whether the text of `hit` may have begun on the line before.
fn may_start_earlier(hit: &Hit<HitKind>) -> bool {
    // Every rank prints the facts of a job's course, so one that mail broke is no loss.
    let is_record = |id: RuleId| !matches!(id.get().1.meaning, Meaning::Course(_));
    matches!(hit.what, HitKind::Neighbour(id) if is_record(id)) && hit.offset < SHORT
        || hit.offset < hit.lead + WINDOW
}

impl Scanner {
    /// Replaces `fragments` with those of the chunk's own lines.
    pub fn scan(&mut self, chunk: &Chunk, fragments: &mut Fragments) {
        if std::mem::replace(&mut self.input, chunk.input) != chunk.input {
            self.told.clear();
        }
        if self.parser.stencils > MAX_STENCILS {
            self.sieve.forget();
            self.parser.stencils = 0;
        }
        let text = chunk.text();
        fragments.all.clear();
        fragments.adapters.clear();
        fragments.drafts.clear();
        fragments.quotes.clear();
        (fragments.line, fragments.own_lines) = (chunk.first_line, 0);
        // A hit also makes its neighbours worth reading, and may itself lie in another chunk.
        let first = Line::around(text, chunk.own.start).previous();
        let from = first.map_or(chunk.own.start, |line| line.range.start);
        // The last line whose sighting may wake a reader here is searched too.
        let end = Line::start_from(text, text.len().min(chunk.own.end + tool::LEAD.max(BEHIND)));
        self.sieve.sift(&text[..end], from);
        self.find_readers(chunk, end, fragments);
        self.read_lines(chunk, fragments);
    }

    /// Notes the lines up to `end` that wake the reader of a tool, or of tracebacks.
    fn find_readers(&self, chunk: &Chunk, end: usize, fragments: &mut Fragments) {
        let mut search = tool::Search::new(&chunk.text()[..end], chunk.own.start);
        fragments.frames.clear();
        for (line, prospect) in self.sieve.candidates() {
            if !prospect.short_hints.is_empty() {
                search.see_short(line.clone(), prospect.short_hints);
            }
            for hit in if prospect.wakes_reader { &*prospect.hits } else { &[] } {
                match hit.what {
                    HitKind::Tool(tool) => search.see(line.clone(), tool),
                    HitKind::Frame if chunk.own.contains(&line.start) => {
                        fragments.frames.push(line.start + hit.offset)
                    }
                    _ => {}
                }
            }
        }
        fragments.sightings = search.finish();
    }

    fn read_lines(&mut self, chunk: &Chunk, fragments: &mut Fragments) {
        let text = chunk.text();
        let (mut counted, mut read_up_to) = (chunk.own.start, chunk.own.start);
        let mut candidates = self.sieve.candidates().peekable();
        let nothing = Prospect::default();
        let mut after_row: Option<Line<'_>> = None;
        loop {
            let (line, prospect) = if let Some(line) = after_row.take() {
                let own = candidates.next_if(|(range, _)| *range == line.range);
                (line, own.map_or(&nothing, |(_, prospect)| prospect))
            } else {
                let Some((range, prospect)) = candidates.next() else { return };
                let line = Line::at(text, range);
                let is_own = chunk.own.contains(&line.range.start);
                if is_own && !prospect.is_worth_reading(line.bytes(), &mut self.told) {
                    continue;
                }
                (line, prospect)
            };
            let hits = &prospect.hits;
            let before = (line.range.start > read_up_to && hits.iter().any(may_start_earlier))
                .then(|| line.wrapped_from())
                .flatten();
            let mut read = |line: &Line<'_>, prospect| {
                if (read_up_to..chunk.own.end).contains(&line.range.start) {
                    fragments.line += match &text[counted..line.range.start] {
                        [b'\n'] => 1,
                        between => count_lines(between),
                    };
                    (counted, read_up_to) = (line.range.end, line.range.end + 1);
                    self.parser.read(line, prospect, fragments);
                }
            };
            before.inspect(|before| read(before, None));
            read(&line, Some(prospect));
            if line.range.len() < SHORT && prospect.shows_row(line.bytes()) {
                let next = candidates.peek().filter(|(next, _)| next.start == line.range.end + 1);
                let next = next.filter(|(next, _)| next.len() < AHEAD / 2);
                after_row = next
                    .map(|(next, _)| Line::at(text, next.clone()))
                    .or_else(|| line.following().next());
            }
        }
    }
}
