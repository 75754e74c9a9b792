//! Where a message's own line starts. Ranks share one file, so a line may be glued to the end of
//! another's unfinished one, which is called the head here.

use bstr::ByteSlice;

use super::touching;
use crate::model::Name;
use crate::model::time::Clock;
use crate::read::carrier::{Carrier, clock};
use crate::read::cursor::Cursor;
use crate::read::pattern::header::{Header, Writer, writers};

/// How much of the text before a message can be the program's own prefix.
pub const MAX_PREFIX: usize = 256;

/// The text before a message, without what belongs to a head.
pub struct Prefix<'a> {
    /// Its `message` is what else the program printed before the message.
    pub carrier: Carrier<'a>,
    pub writer: Option<Writer>,
    /// A word that ends in the host's name, and may start with the end of the head.
    pub touching: Option<Name>,
}

pub fn last_bytes(text: &[u8]) -> &[u8] {
    &text[text.len().saturating_sub(MAX_PREFIX)..]
}

/// The carriers that `text` starts with, if they tell of a line that starts there. A number such as
/// srun's is not taken: it cannot be told from the last digits of the head.
fn carriers_at<'a>(text: &'a [u8], line: &Carrier<'_>) -> Option<Carrier<'a>> {
    let is_time = || [clock::iso, clock::syslog].iter().any(|it| it(&mut Cursor(text)).is_some());
    let carrier = (text.starts_with(b"[") || is_time()).then(|| Carrier::peel(text))?;
    // Outside the kernel's log, `[2.113]` is just a number.
    let is_uptime = |it: &Carrier<'_>| it.time.is_some_and(|time| time.clock == Clock::Uptime);
    let tells = carrier.time.is_some() || carrier.rank.or(carrier.task).is_some();
    (tells && (is_uptime(line) || !is_uptime(&carrier))).then_some(carrier)
}

/// The carriers that `lead` ends with.
fn carriers_before<'a>(lead: &'a [u8], line: &Carrier<'_>) -> Option<Carrier<'a>> {
    let lead = last_bytes(lead);
    let mut all = (0..lead.len()).filter_map(|start| carriers_at(&lead[start..], line));
    all.find(|carrier| carrier.message.is_empty())
}

/// For a program that prints no header: the carriers from the last bracket that starts a line.
fn carriers_within<'a>(line: &Carrier<'a>) -> Option<Carrier<'a>> {
    let text = last_bytes(line.message);
    let all = memchr::memchr_iter(b'[', text).filter_map(|start| {
        // A time after a space is as likely to be the program's own word.
        let touches = text[..start].last().is_some_and(|byte| *byte != b' ');
        carriers_at(&text[start..], line).filter(|it| touches || it.rank.or(it.task).is_some())
    });
    all.min_by_key(|carrier| carrier.message.len())
}

/// Whether `lead` ends as the label of an unknown wrapper does, such as `worker-1 | ` or `msg="`.
fn ends_as_label(lead: &[u8]) -> bool {
    lead.last().is_some_and(|byte| b" \t\"'=:".contains(byte))
}

/// Whether `lead` breaks off amid words, so that the next word may be the last of them.
fn ends_in_prose(lead: &[u8]) -> bool {
    let is_word = |word: &[u8]| word.len() > 1 && word[1..].iter().all(u8::is_ascii_lowercase);
    lead.trim_ascii_end().last().is_some_and(u8::is_ascii_alphanumeric)
        && lead.fields().any(is_word)
}

impl<'a> Prefix<'a> {
    /// `line` is of the text from the start of the line to the message.
    pub fn of(headers: &[Header], line: Carrier<'a>) -> Self {
        let near = last_bytes(line.message);
        let (mut earlier, mut last) = (None, None);
        if !headers.is_empty() {
            writers(headers, near).for_each(|writer| earlier = last.replace(writer));
        }
        let Some(mut writer) = last else {
            let carrier = carriers_within(&line).map_or(line, |own| own.glued_to(&line));
            return Self { carrier, writer: None, touching: None };
        };
        let lead = &line.message[..line.message.len() - near.len() + writer.span.start];
        let own = &near[writer.span.end..];
        let is_plain = |word: &Name| !writer.starts_with_host || !touching::is_mixed(lead, word);
        if lead.is_empty() && writer.host.as_ref().is_none_or(is_plain) {
            let carrier = Carrier { message: own, ..line };
            return Self { carrier, writer: Some(writer), touching: None };
        }
        if let Some(carrier) = carriers_before(lead, &line) {
            let carrier = Carrier { message: own, ..carrier }.glued_to(&line);
            return Self { carrier, writer: Some(writer), touching: None };
        }
        let word = writer.host.as_ref().filter(|_| writer.starts_with_host);
        let is_glued = earlier.is_some()
            || !lead.is_empty() && !ends_as_label(lead)
            || word.is_some_and(|word| {
                ends_in_prose(last_bytes(lead)) || touching::is_mixed(lead, word)
            });
        if !is_glued {
            return Self { carrier: line, writer: Some(writer), touching: None };
        }
        let mut carrier = Carrier { message: own, ..Carrier::default() }.glued_to(&line);
        let touching = writer.host.take_if(|_| writer.starts_with_host);
        if let Some(word) = &touching {
            let neighbour = earlier.and_then(|earlier| earlier.host);
            writer.host = touching::host(lead, word, neighbour.as_deref()).map(Name::from);
            // The carrier may name the host that gathered the output.
            carrier.host = carrier.host.filter(|host| word.as_bytes().ends_with(host));
        }
        Self { carrier, writer: Some(writer), touching }
    }
}
