//! The site file. `docs/site-file.md` describes it.

mod entries;
mod lists;

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use toml::Spanned;

use self::entries::{Cables, Expect, Known, Rule};
use self::lists::{Lists, Mistake};
use super::line::count_lines;
use super::log::site_rules::{MAX_RULES, SiteRules};
use crate::model::site::SiteFile;

const MAX_BYTES: u64 = 4 << 20;
/// Each host and each fault is held against every entry.
const MAX_ENTRIES: usize = 4096;

/// All that a site file says.
#[derive(Clone, Default)]
pub struct Site {
    pub file: Arc<SiteFile>,
    pub rules: SiteRules,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {0}: {1}")]
    Unread(String, std::io::Error),
    #[error("{0} is larger than {mib} MiB, the limit of a site file", mib = MAX_BYTES >> 20)]
    TooLarge(String),
    #[error("{file}:{line}: {message}")]
    Mistake { file: String, line: u64, message: String },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    expect: Vec<Spanned<Expect>>,
    cables: Vec<Spanned<Cables>>,
    known: Vec<Spanned<Known>>,
    rule: Vec<Spanned<Rule>>,
}

fn at_most<T>(entries: &[Spanned<T>], limit: usize, table: &str) -> Result<(), Mistake> {
    match entries.get(limit) {
        Some(extra) => Err(Mistake::at(extra, format!("more than {limit} [[{table}]] entries"))),
        None => Ok(()),
    }
}

fn parse(text: &str) -> Result<Site, Mistake> {
    let document: Document = toml::from_str(text).map_err(|error| Mistake {
        span: error.span().unwrap_or(Range::default()),
        message: error.message().to_owned(),
    })?;
    at_most(&document.expect, MAX_ENTRIES, "expect")?;
    at_most(&document.known, MAX_ENTRIES, "known")?;
    at_most(&document.rule, MAX_RULES, "rule")?;
    let (mut file, mut lists) = (SiteFile::default(), Lists::default());
    for entry in &document.expect {
        file.expected.push(entries::expectation(entry, &mut lists)?);
    }
    file.cables = entries::cables(&document.cables, &mut lists)?;
    file.known = document.known.iter().map(entries::known).collect::<Result<_, _>>()?;
    Ok(Site { file: file.into(), rules: entries::rules(&document.rule)? })
}

/// Reads a site file that messages call `name`.
pub fn read(name: &str, stream: impl Read) -> Result<Site, Error> {
    let (mut limited, mut bytes) = (stream.take(MAX_BYTES + 1), Vec::new());
    let mut decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(&mut limited);
    decoded.read_to_end(&mut bytes).map_err(|error| Error::Unread(name.to_owned(), error))?;
    if limited.limit() == 0 {
        return Err(Error::TooLarge(name.to_owned()));
    }
    let text = String::from_utf8_lossy(&bytes);
    parse(&text).map_err(|Mistake { span, message }| Error::Mistake {
        file: name.to_owned(),
        line: count_lines(&text.as_bytes()[..span.start.min(text.len())]) + 1,
        message,
    })
}
