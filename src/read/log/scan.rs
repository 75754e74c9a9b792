//! Finding the lines of a chunk that are worth reading.

use std::hash::Hasher;

use rustc_hash::{FxHashSet, FxHasher};

use super::chunk::Chunk;
use super::fragment::Fragments;
use super::grammar::{GRAMMAR, HitKind, RuleId};
use super::parse::LineParser;
use crate::read::cursor::Cursor;
use crate::read::line::{BEHIND, Line, SHORT, count_lines};
use crate::read::pattern::rule::Meaning;
use crate::read::pattern::trouble::speaks_of_trouble;
use crate::read::prefilter::{Hit, Scratch, WINDOW};
use crate::read::tool;

const MAX_REMEMBERED: usize = 1 << 16;
/// In a longer line, judging each hit would cost more than reading the line.
const MAX_JUDGED: usize = 1024;

/// Scans the chunks in their order, though not all of them.
#[derive(Default)]
pub struct Scanner {
    parser: LineParser,
    scratch: Scratch<HitKind>,
    input: usize,
    told: Told,
}

/// Lines of facts that were already passed on. Every rank of a job repeats them.
#[derive(Default)]
struct Told(FxHashSet<u64>);

/// A hash of `line` without the process and GPU before `offset`, as in `node7:4711:4712 [3]`.
fn gist(line: &[u8], offset: usize) -> u64 {
    let (mut hasher, mut rest) = (FxHasher::default(), Cursor(&line[..offset]));
    while let Some(colon) = rest.0.iter().position(|byte| *byte == b':') {
        hasher.write(rest.take(colon));
        while rest
            .attempt(|it| {
                it.expect(":").filter(|()| it.take_while(|byte| byte.is_ascii_digit()).len() > 2)
            })
            .is_some()
        {}
        rest.attempt(|it| {
            it.expect(" [").and_then(|()| it.decimal::<u8>()).and_then(|_| it.expect("]"))
        });
        rest.expect(":");
    }
    hasher.write(rest.0);
    // Of NCCL's channels only the transport counts, which follows the ranks.
    let message = &line[offset..];
    let ranks_end = message.starts_with(b"Channel ").then(|| memchr::memrchr(b']', message));
    hasher.write(&message[ranks_end.flatten().unwrap_or(0)..]);
    hasher.finish()
}

impl Told {
    /// Most hits in a healthy log are words of RDMA with no trouble, or facts that are known.
    fn is_worth_reading(&mut self, line: &Line<'_>, hits: &[Hit<HitKind>]) -> bool {
        let (mut has_word, mut fact) = (false, None);
        for hit in hits {
            let id = match hit.what {
                HitKind::Start(id) => id,
                HitKind::Tool(_) | HitKind::Frame => continue,
                HitKind::Neighbour(_) | HitKind::Row | HitKind::Stored => return true,
            };
            let (_, rule) = id.get();
            let start = hit.offset.saturating_sub(hit.lead).saturating_sub(line.range.start);
            match rule.meaning {
                Meaning::Alert | Meaning::Facts(_)
                    if !rule.template.may_be_in(&line.bytes()[start..]) => {}
                Meaning::Vocabulary => has_word = true,
                Meaning::Facts(_) => fact = fact.or(Some(start)),
                _ => return true,
            }
        }
        line.range.len() > MAX_JUDGED
            || has_word && speaks_of_trouble(line.bytes())
            || fact.is_some_and(|start| self.is_new(gist(line.bytes(), start)))
    }

    fn is_new(&mut self, gist: u64) -> bool {
        if self.0.len() >= MAX_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(gist)
    }
}

impl Scanner {
    /// Replaces `fragments` with those of the chunk's own lines.
    pub fn scan(&mut self, chunk: &Chunk, fragments: &mut Fragments) {
        if std::mem::replace(&mut self.input, chunk.input) != chunk.input {
            self.told.0.clear();
        }
        let text = chunk.text();
        let (mut counted, mut read_up_to) = (chunk.own.start, chunk.own.start);
        fragments.all.clear();
        fragments.adapters.clear();
        (fragments.line, fragments.own_lines) = (chunk.first_line, 0);
        // A hit also makes its neighbours worth reading, and may itself lie in another chunk.
        let first = Line::around(text, chunk.own.start).previous();
        let from = first.map_or(chunk.own.start, |line| line.range.start);
        // The last line whose sighting may wake a reader here is searched whole.
        let end = Line::start_from(text, text.len().min(chunk.own.end + tool::LEAD));
        let searched = &text[..text.len().min(end.max(chunk.own.end + BEHIND))];
        let mut later = GRAMMAR.prefilter.search(searched, from, &mut self.scratch);
        let hints = later.iter().filter_map(|hit| match hit.what {
            HitKind::Tool(tool) => Some((hit.offset, tool)),
            _ => None,
        });
        fragments.sightings = tool::find_sightings(searched, chunk.own.start, hints);
        let frames = later.iter().filter(|hit| hit.what == HitKind::Frame).map(|hit| hit.offset);
        fragments.frames.clear();
        fragments.frames.extend(frames.filter(|offset| chunk.own.contains(offset)));
        let mut after_row: Option<Line<'_>> = None;
        loop {
            let is_after_row = after_row.is_some();
            let next_hit = || Some(Line::around(text, later.first()?.offset));
            let Some(line) = after_row.take().or_else(next_hit) else { return };
            let hits;
            (hits, later) =
                later.split_at(later.iter().take_while(|hit| hit.offset <= line.range.end).count());
            let is_own = chunk.own.contains(&line.range.start);
            if is_own && !is_after_row && !self.told.is_worth_reading(&line, hits) {
                continue;
            }
            let may_start_earlier = |hit: &Hit<HitKind>| {
                // Every rank prints the facts of a job's course, so one that mail broke is no loss.
                let is_record = |id: RuleId| !matches!(id.get().1.meaning, Meaning::Course(_));
                matches!(hit.what, HitKind::Neighbour(id) if is_record(id))
                    && hit.offset < line.range.start + SHORT
                    || hit.offset < line.range.start + hit.lead + WINDOW
            };
            let before = (line.range.start > read_up_to && hits.iter().any(may_start_earlier))
                .then(|| line.wrapped_from())
                .flatten();
            let mut read = |line: &Line<'_>, hits| {
                if (read_up_to..chunk.own.end).contains(&line.range.start) {
                    fragments.line += count_lines(&text[counted..line.range.start]);
                    (counted, read_up_to) = (line.range.end, line.range.end + 1);
                    self.parser.read(line, hits, fragments);
                }
            };
            before.inspect(|before| read(before, None));
            read(&line, Some(hits));
            if line.range.len() < SHORT && hits.iter().any(|hit| hit.what == HitKind::Row) {
                after_row = line.following().next();
            }
        }
    }
}
