//! What Ethernet switches and RoCE hosts print of their ports. Each system's layouts are data, in
//! `systems`, over one reader each for tables, blocks of lines and JSON.

mod block;
mod collector;
mod document;
#[cfg(test)]
mod examples;
mod field;
mod layout;
mod row;
mod session;
mod systems;
mod table;
mod template;
mod text;
mod values;

use std::collections::BTreeMap;

use bstr::ByteSlice;

use self::collector::Origin;
use self::session::Session;
pub use self::systems::{hints, trigger_pattern};
use self::text::Text;
use super::found::{Found, MAX_LISTINGS};
use super::grep;
use super::line::Line;
use super::parse::{group, pattern};
use super::reader::{Tool, Trigger};
use crate::model::Name;
use crate::read::carrier::mail;
use crate::read::line;
use crate::wire::interface::InterfaceKind;

/// Its [`hints`] and its [`trigger_pattern`] follow from the layouts.
pub const TRIGGER: Trigger = Trigger {
    lines_to_begin: Some(16),
    is_shared: true,
    has_long_listings: true,
    proves_headings: true,
    ..Trigger::PLAIN
};

/// One reader takes the lines of every label, as many of its own lines only look labelled.
#[derive(Default)]
pub struct Reader {
    plain: Session,
    labelled: BTreeMap<Name, Session>,
    is_paused: bool,
}

/// `raw` without the `label` that a parallel shell, or the file that `grep`, put before it.
fn without_label<'a>(raw: &line::Line<'a>, label: &str) -> Option<&'a str> {
    let rest = match grep::split(raw) {
        (Some(file), rest) if file == label => rest,
        _ => mail::unquote(raw.bytes()).strip_prefix(label.as_bytes())?.strip_prefix(b":")?,
    };
    rest.to_str().ok()
}

/// Any command may stand at a switch's prompt just above a table, as sites have aliases.
fn prompting_switch(line: &str) -> Option<&str> {
    group(&pattern!(r"^(?<host>[A-Za-z][\w.-]*)# ?[a-z]").captures(line)?, "host")
}

impl Reader {
    fn catch_up(&mut self, found: &mut Found<'_>) {
        if std::mem::take(&mut self.is_paused) {
            self.plain.pause(found);
        }
    }
}

impl Tool for Reader {
    fn continues(&mut self, text: &str, number: u64, found: &mut Found<'_>) -> bool {
        self.catch_up(found);
        self.plain.continues(Text::of(text), number, found)
    }

    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        self.catch_up(found);
        let is_labelled = line.host == Some(line.label) || line.file.is_some();
        let is_labelled = is_labelled && InterfaceKind::of(line.label) != InterfaceKind::SwitchPort;
        let label = Some(line.label).filter(|_| is_labelled);
        let own = |raw: &line::Line<'_>| -> Option<String> {
            let Some(label) = label else { return Some(raw.bytes().to_str_lossy().into_owned()) };
            without_label(raw, label).map(str::to_owned)
        };
        let text = own(&line.raw)?;
        let above = line.raw.previous().and_then(|it| own(&it)).unwrap_or_default();
        let node = if is_labelled { line.host } else { line.speaker };
        let origin = || Origin {
            node: node.or_else(|| prompting_switch(&above)).map(str::to_owned),
            label: label.unwrap_or_default().into(),
            file: line.file.map(str::to_owned),
            time: line.time,
        };
        let Some(label) = label else {
            return self.plain.begins(Text::of(&text), &above, origin, found).then_some(());
        };
        if !self.labelled.contains_key(label) {
            found.within(self.labelled.len(), MAX_LISTINGS, "hosts")?;
        }
        let (session, text) = (self.labelled.entry(label.into()).or_default(), Text::of(&text));
        (session.continues(text, line.number, found) || session.begins(text, &above, origin, found))
            .then_some(())
    }

    fn pause(&mut self) {
        self.is_paused = true;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.plain.finish(found);
        self.labelled.values_mut().for_each(|session| session.finish(found));
    }
}
