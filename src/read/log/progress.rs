//! Whether a program goes on working after a record that might have ended it. That tells an
//! exception that it caught from one that it died of.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::chunk::Chunk;
use super::fragment::{Fragment, Fragments};
use crate::model::fact::{Claim, Fact};
use crate::model::topic::Topic;
use crate::read::line::{Line, count_lines};

/// Other ranks may print a step or two after one has died.
const STEPS_NEEDED: u32 = 3;
/// It looks no further than this many lines past a record.
const REACH: u64 = 5000;

/// A counter of steps, or a progress bar's rate.
const STEP: &str =
    r#"(?:[Ll]oss|[Ss]tep|[Ii]ter(?:ation)?|[Ee]poch)[ :=\[('"]{1,12}\d|it/s|s/it\b"#;
/// Scripts print these after a failure too, so they only show that a warning was no more.
const SUCCESS: &str = r"(?:[Tt]raining|[Ee]valuation|[Rr]un) (?:is )?(?:[Ff]inished|[Cc]omplete)|[Ss]uccessfully|Saved |\bDone\b";
static GOING_ON: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("(?-u){STEP}|{SUCCESS}")).expect("a valid pattern"));
static IS_STEP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("(?-u){STEP}")).expect("a valid pattern"));
/// Lines that count steps of other kinds, or that a program prints as it dies.
static NO_STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)wandb:|srun:|[Jj]ob step|launch\.py|Error|^(?:\S+:)? {4,}[\w.]+[(, ]")
        .expect("a valid pattern")
});

#[derive(Default)]
pub struct ProgressWatch {
    /// The line of the last such record, until the program has been seen to go on.
    since: Option<u64>,
    steps: u32,
    /// Whether any of those records is more than a warning or a caught exception.
    is_grave: bool,
}

/// Whether `fragment` is grave, if it is a record that a program may go on after. A failed
/// completion always ends a job, and a storm of them must cost nothing here.
fn gravity(fragment: &Fragment, fragments: &Fragments) -> Option<bool> {
    let Fragment::Part(part) = fragment else { return None };
    let draft = &fragments.drafts[part.draft];
    let is_of_job = draft.source.is_some_and(|it| it.connects_ranks());
    let topic =
        draft.topic.filter(|it| it.is_of_process() || is_of_job && *it != Topic::Completion)?;
    let exception = draft.job.as_ref().and_then(|it| it.exception.as_ref());
    Some(exception.map_or(!topic.may_be_warning(), |it| !it.was_handled))
}

/// A position in a chunk, at the start of a line or within one.
struct Position<'a> {
    text: &'a [u8],
    offset: usize,
    line: u64,
}

impl Position<'_> {
    fn skip_to_line(&mut self, line: u64) {
        let Some(ends) = line.checked_sub(self.line + 1) else { return };
        let end = memchr::memchr_iter(b'\n', &self.text[self.offset..]).nth(ends as usize);
        (self.offset, self.line) = (end.map_or(self.text.len(), |it| self.offset + it + 1), line);
    }

    /// The number of the next line that shows the program to go on, and whether it counts a step.
    fn next_sign(&mut self) -> Option<(u64, bool)> {
        loop {
            let line = Line::around(self.text, GOING_ON.find_at(self.text, self.offset)?.start());
            self.line += count_lines(&self.text[self.offset..line.range.end]);
            self.offset = line.range.end;
            if !NO_STEP.is_match(line.bytes()) {
                return Some((self.line, IS_STEP.is_match(line.bytes())));
            }
        }
    }
}

impl ProgressWatch {
    fn see_record(&mut self, line: u64, is_grave: bool) {
        let was_grave = self.is_grave && self.since.is_some_and(|since| line <= since + REACH);
        *self = Self { since: Some(line), steps: 0, is_grave: is_grave || was_grave };
    }

    /// Whether the program has gone on, with this line.
    fn see_sign(&mut self, line: u64, is_step: bool) -> bool {
        self.since.take_if(|since| line > *since + REACH);
        if self.since.is_none_or(|since| line <= since) {
            return false;
        }
        self.steps += u32::from(is_step);
        let has_gone_on = self.steps == STEPS_NEEDED || !is_step && !self.is_grave;
        self.since.take_if(|_| has_gone_on).is_some()
    }

    /// Adds a fact to `fragments` wherever the program has gone on.
    pub fn read(&mut self, chunk: &Chunk, fragments: &mut Fragments) {
        let text = &chunk.text()[..chunk.own.end];
        let mut position = Position { text, offset: chunk.own.start, line: chunk.first_line };
        let records =
            fragments.all.iter().filter_map(|(line, it)| Some((*line, gravity(it, fragments)?)));
        let (mut records, mut found) = (records.peekable(), Vec::new());
        self.since.take_if(|since| chunk.first_line > *since + REACH);
        while let Some(since) = self.since.or_else(|| Some(records.peek()?.0)) {
            position.skip_to_line(since + 1);
            let sign = position.next_sign();
            let is_before = |(line, _): &(u64, bool)| sign.is_none_or(|(next, _)| *line <= next);
            while let Some((line, is_grave)) = records.next_if(is_before) {
                self.see_record(line, is_grave);
            }
            let Some((line, is_step)) = sign else { break };
            if self.see_sign(line, is_step) {
                found.push((
                    line,
                    Fragment::Fact(Box::new(Fact { host: None, claim: Claim::Progress })),
                ));
            }
        }
        fragments.insert(found);
    }
}
