//! What a program prints at the start of each line to say which process wrote it.

use std::net::Ipv4Addr;
use std::ops::Range;

use super::draft::Draft;
use super::template::Template;
use crate::model::Name;

/// `[file.c:12]` has the shape of `[host:pid]`.
const SOURCE_FILES: [&str; 5] = [".c", ".cc", ".cpp", ".h", ".py"];

pub struct Header {
    pub template: Template,
    has_host: bool,
    starts_with_host: bool,
}

/// A header as it was found.
pub struct Writer {
    pub span: Range<usize>,
    pub host: Option<Name>,
    pub pid: Option<u32>,
    pub rank: Option<u32>,
    /// Whether nothing, such as a bracket, separates the host from the text before it.
    pub starts_with_host: bool,
}

/// Times and decimals have the shapes of some headers too.
fn is_host(name: &str) -> bool {
    let is_word = name.bytes().any(|byte| byte.is_ascii_alphabetic());
    (is_word || name.parse::<Ipv4Addr>().is_ok())
        && !SOURCE_FILES.iter().any(|end| name.ends_with(end))
}

impl Header {
    pub fn new(template: &str) -> Self {
        Self {
            template: Template::new(template),
            has_host: template.contains("{host}"),
            starts_with_host: template.starts_with("{host}"),
        }
    }

    fn find(&self, text: &[u8], mut from: usize) -> Option<Writer> {
        let draft = &mut Draft::default();
        loop {
            let span = self.template.find_span(text, from, draft)?;
            let (host, pid, rank) = (draft.host.take(), draft.pid.take(), draft.rank.take());
            if !self.has_host || host.as_deref().is_some_and(is_host) {
                let starts_with_host = self.starts_with_host;
                return Some(Writer { span, host, pid, rank, starts_with_host });
            }
            from = span.end;
        }
    }
}

/// The `headers` in `text`, in order. Of two at one offset, the first in the list counts.
pub fn writers(headers: &[Header], text: &[u8]) -> impl Iterator<Item = Writer> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let likely = headers.iter().filter(|header| header.template.may_span(&text[from..]));
        let found = likely.filter_map(|header| header.find(text, from));
        found.min_by_key(|writer| writer.span.start).inspect(|writer| from = writer.span.end)
    })
}
