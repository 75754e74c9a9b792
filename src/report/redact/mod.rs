//! Replacing what identifies a site, in output that is already written. `docs/sharing.md` says what
//! that is.

mod addresses;
mod key;
mod known;
mod names;

use std::io::{self, BufRead, Write};

use regex::Captures;
use serde_json::Value;

use self::key::Key;
pub use self::known::Known;
use self::names::Names;
use super::Report;
use crate::model::incident::Suspect;
use crate::read::tool::pattern;

/// The members of JSON that hold one of ibwhy's own words, which a host may be called too.
#[rustfmt::skip]
const OWN_WORDS: [&str; 18] = [
    "severity", "confidence", "kind", "class", "format", "first", "network", "action", "source", "topic",
    "fact", "family", "link_layer", "state", "side", "outcome", "trust", "id",
];

const MARKUP: &str = r"(?s)<style>.*?</style>|<[^>]*>|(?<text>[^<]+)";
const TITLE: &str = r#"(?<name> (?:title|aria-label|alt)=")(?<text>[^"]*)"#;
/// What is left of a name that was cut off could not be told for one.
const CUT_OFF: &str = r"\S+…";

#[derive(Clone, Copy)]
pub enum Syntax {
    Text,
    /// One value on each line.
    Json,
    Html,
}

pub struct Redactor {
    key: Key,
    names: Names,
}

impl Known {
    pub fn of(report: &Report<'_>) -> Self {
        let mut known = Self::default();
        known.evidence(report.evidence);
        for job in &report.jobs {
            let placed = job.grid.iter().flat_map(|row| &row.host);
            job.hosts.iter().chain(placed).for_each(|it| known.host(it));
            job.files.iter().for_each(|it| known.file(it));
        }
        for incident in &report.incidents {
            incident.hosts.iter().for_each(|it| known.host(it));
            for suspect in &incident.suspects {
                if let Suspect::Host { host, .. } = suspect {
                    known.host(host);
                }
            }
        }
        known
    }
}

impl Redactor {
    /// The same `secret` gives the same stand-ins.
    pub fn new(secret: &[u8], known: Known) -> Self {
        Self { key: Key::of(secret), names: Names::of(known) }
    }

    fn text(&self, text: &str) -> String {
        let text = self.names.without_names(&self.key, &pattern!(CUT_OFF).replace_all(text, "…"));
        self.key.without_addresses(&text)
    }

    fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.json(it)),
            Value::Object(members) => {
                let is_own =
                    |key: &str, value: &Value| value.is_string() && OWN_WORDS.contains(&key);
                members
                    .iter_mut()
                    .filter(|(key, it)| !is_own(key, it))
                    .for_each(|(_, it)| self.json(it));
            }
            _ => {}
        }
    }

    fn html(&self, page: &str) -> String {
        let escaped = |text: &str| {
            let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
            let plain =
                entities.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
            maud::html! { (self.text(&plain)) }.into_string()
        };
        let replaced =
            pattern!(MARKUP).replace_all(page, |it: &Captures<'_>| match it.name("text") {
                Some(text) => escaped(text.as_str()),
                None => pattern!(TITLE)
                    .replace_all(&it[0], |it: &Captures<'_>| {
                        it["name"].to_owned() + &escaped(&it["text"])
                    })
                    .into_owned(),
            });
        replaced.into_owned()
    }

    pub fn copy(&self, syntax: Syntax, from: impl BufRead, out: &mut dyn Write) -> io::Result<()> {
        match syntax {
            Syntax::Html => out.write_all(self.html(&io::read_to_string(from)?).as_bytes()),
            Syntax::Text => from.lines().try_for_each(|line| {
                writeln!(out, "{}", self.text(&anstream::adapter::strip_str(&line?).to_string()))
            }),
            Syntax::Json => from.lines().try_for_each(|line| {
                let mut value: Value = serde_json::from_str(&line?)?;
                self.json(&mut value);
                super::json::write(out, &value)
            }),
        }
    }
}
