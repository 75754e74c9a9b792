//! A site's own messages. They are searched for apart from the dialects, so they may be of any
//! length, and cost a site with none nothing.

use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::chunk::Chunk;
use super::fragment::{Fragment, Fragments};
use super::item::Item;
use super::origin::{self, Origin};
use super::plan::Foresight;
use super::sample::Sample;
use super::{own_line, relay};
use crate::model::event::Event;
use crate::model::program::Program;
use crate::model::source::Source;
use crate::model::topic::Topic;
use crate::read::carrier::{Carrier, json};
use crate::read::cursor::name;
use crate::read::line::{Line, count_lines};
use crate::read::pattern::draft::Draft;
use crate::read::pattern::template::Template;

pub const MAX_RULES: usize = 256;
/// Less fixed text than this is in lines of every kind.
const LEAST_FIXED_BYTES: usize = 6;
const LEAST_WORD_BYTES: usize = 3;
const MAX_TEXT_BYTES: usize = 512;
/// A match may try every length of such a field, and so their number is the power of its time.
const MAX_WORD_FIELDS: usize = 4;
const MAX_SKIPS: usize = 2;
/// Only so much of a line is searched.
const MAX_SEARCHED: usize = 4096;

#[rustfmt::skip]
const CODE_FIELDS: [&str; 16] = [
    "status", "status_text", "vendor_err", "syndrome", "hw_syndrome", "qpn", "wqe_counter", "port",
    "errno", "errno_text", "event", "event_text", "lid", "rank", "pid", "#",
];
const WORD_FIELDS: [&str; 8] = ["host", "device", "peer", "call", "gid", "peer_gid", "_", ".."];

pub struct SiteRule {
    program: Program,
    template: Template,
    /// None if the call that failed decides.
    topic: Option<Topic>,
    /// The word to search for.
    key: Vec<u8>,
    example: String,
}

/// The names of the fields in `text`, if it is a template.
fn fields(text: &str) -> Result<Vec<&str>, String> {
    let field = |piece: &'_ str| -> Result<&'static str, String> {
        let (name, _) = piece.split_once('}').ok_or("a { has no }; {..} passes over a brace")?;
        let name = name.strip_suffix(":x").unwrap_or(name);
        let mut known = CODE_FIELDS.into_iter().chain(WORD_FIELDS);
        let all = Vec::from_iter(known.clone()).join(", ");
        known.find(|it| *it == name).ok_or(format!("{{{name}}} is no field\nThe fields: {all}"))
    };
    text.split('{').skip(1).map(field).collect()
}

/// The topic that `fields` imply.
fn implied_topic(fields: &[&str]) -> Result<Option<Topic>, String> {
    let has = |names: &[&str]| names.iter().any(|name| fields.contains(name));
    if has(&["status", "status_text", "syndrome"]) {
        Ok(Some(Topic::Completion))
    } else if has(&["event", "event_text"]) {
        Ok(Some(Topic::Async))
    } else if has(&["call"]) {
        Ok(None)
    } else {
        Err("its fields do not say what happened; add a topic, such as \"connect_failed\"".into())
    }
}

impl SiteRule {
    pub fn new(
        program: Program,
        text: &str,
        topic: Option<Topic>,
        example: &str,
    ) -> Result<Self, String> {
        let text = text.trim();
        if text.len() > MAX_TEXT_BYTES || text.contains(char::is_control) {
            return Err(format!("give one line of at most {MAX_TEXT_BYTES} bytes"));
        }
        let fields = fields(text)?;
        let count = |names: &[&str]| fields.iter().filter(|it| names.contains(it)).count();
        if count(&WORD_FIELDS) > MAX_WORD_FIELDS || count(&[".."]) > MAX_SKIPS {
            return Err(format!(
                "at most {MAX_WORD_FIELDS} fields may be words or text, and {MAX_SKIPS} of them {{..}}"
            ));
        }
        let template = Template::new(text).with_whole_words();
        let words = || template.literals().flat_map(|it| it.split(|byte| *byte == b' '));
        let key = words().max_by_key(|word| word.len()).unwrap_or_default().to_vec();
        if key.len() < LEAST_WORD_BYTES || words().flatten().count() < LEAST_FIXED_BYTES {
            return Err(format!(
                "it needs {LEAST_FIXED_BYTES} bytes of fixed text, {LEAST_WORD_BYTES} of them in one word"
            ));
        }
        let topic = if topic.is_some() { topic } else { implied_topic(&fields)? };
        Ok(Self { program, template, topic, key, example: example.to_owned() })
    }

    fn read(&self, text: &[u8], outer: &Origin, number: u64) -> Option<Event> {
        let mut draft = Draft::default();
        let start = self.template.find(&text[..text.len().min(MAX_SEARCHED)], &mut draft)?.start;
        let carrier = Carrier::peel(&text[..start]);
        origin::take_carrier(&carrier, &mut draft);
        origin::read_device(carrier.message, &mut draft);
        outer.fill(&mut draft);
        let sample = Sample::around(text, start, Foresight::default());
        sample.mask_fields(&mut draft);
        draft.source = Some(Source::Site(self.program));
        draft.topic = self.topic.or(draft.call.as_deref().map(Topic::of_call));
        draft.finish(number, sample.text())
    }
}

struct Searcher {
    rules: Vec<SiteRule>,
    keys: AhoCorasick,
}

#[derive(Clone, Default)]
pub struct SiteRules(Option<Arc<Searcher>>);

impl Searcher {
    /// The record of a line by the first rule that matches, with that rule's index.
    fn read(&self, line: &[u8], number: u64) -> Option<(usize, Event)> {
        let entry = json::unwrap(line, Vec::new);
        let outer = entry.as_ref().map_or_else(Origin::default, |entry| Origin {
            time: entry.time,
            host: entry.host.as_ref().map(|host| name(host.as_bytes())),
        });
        let text = entry.as_ref().map_or(line, |entry| entry.message.as_bytes());
        let mut rules = self.rules.iter().enumerate();
        rules.find_map(|(index, rule)| Some((index, rule.read(text, &outer, number)?)))
    }
}

impl SiteRules {
    pub fn new(rules: Vec<SiteRule>) -> Self {
        if rules.is_empty() {
            return Self::default();
        }
        let keys = rules.iter().map(|rule| &rule.key);
        let keys = AhoCorasick::builder().ascii_case_insensitive(true).build(keys);
        Self(Some(Arc::new(Searcher { keys: keys.expect("the keys are few and short"), rules })))
    }

    /// What each rule's example is read as, and by which rule.
    pub fn examples(&self) -> impl Iterator<Item = Option<(usize, Event)>> {
        self.0.iter().flat_map(|searcher| {
            (1..)
                .zip(&searcher.rules)
                .map(|(number, it)| searcher.read(it.example.as_bytes(), number))
        })
    }

    /// Puts the site's reading of a line in the place of ibwhy's own.
    pub(super) fn apply(&self, chunk: &Chunk, fragments: &mut Fragments) {
        let Some(searcher) = &self.0 else { return };
        let (text, mut found) = (chunk.own_text(), Vec::new());
        let (mut offset, mut number) = (0, chunk.first_line);
        while let Some(hit) = searcher.keys.find(&text[offset..]) {
            let line = Line::around(text, offset + hit.start());
            number += count_lines(&text[offset..line.range.start]);
            offset = line.range.end;
            // ibwhy's own output quotes the lines that it has read.
            let is_quote = || own_line::is_own(line.bytes()) || relay::read(line.bytes()).is_some();
            if let Some((_, event)) = searcher.read(line.bytes(), number).filter(|_| !is_quote()) {
                found.push((number, Fragment::Whole(Box::new(Item::Event(Box::new(event))))));
            }
        }
        let is_taken = |line: u64| found.binary_search_by_key(&line, |(line, _)| *line).is_ok();
        fragments.all.retain(|(line, _)| !is_taken(*line));
        fragments.insert(found);
    }
}
