//! Snapshots and bundles, which ibwhy itself wrote.

use bstr::ByteSlice;

use super::found::{Found, MAX_DEVICES, MAX_LISTINGS};
use super::line::Line;
use super::parse::pattern;
use super::reader::{Tool, Trigger};
use crate::model::evidence::InputFormat;
use crate::model::fabric::Fabric;
use crate::model::host::Host;
use crate::model::stored::{Entry, Stored, VERSION};
use crate::read::carrier::own;

pub const TRIGGER: Trigger =
    Trigger { pattern: r#""ibwhy": ?"?\d"#, hints: &["why\""], ..Trigger::PLAIN };
const REWRITTEN: &str = "ibwhy's lines were changed; it reads one whole JSON object on each line, \
    with its values as they were written (for an array: jq -c '.[]')";

#[derive(Default)]
struct Open {
    of: String,
    fabric: Fabric,
    host: Option<Host>,
    /// What that entry held must not be taken to be gone.
    lacks_entry: bool,
}

impl Open {
    fn keep(mut self, found: &mut Found<'_>, is_whole: bool) {
        self.fabric.is_whole &= is_whole && !self.lacks_entry;
        found.keep(&mut self.fabric);
        if let Some(host) = self.host {
            found.keep_host(Host {
                is_whole: host.is_whole && is_whole && !self.lacks_entry,
                is_cut_off: !is_whole,
                ..host
            });
        }
    }
}

#[derive(Default)]
pub struct Reader {
    /// The snapshots that have begun and not ended. A bundle holds others.
    open: Vec<Open>,
}

fn complain(found: &mut Found<'_>, reason: String) {
    found.flaw("stored lines", || reason);
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let Some(text) = own::restore(line.text.as_bytes()) else {
            let is_cut = line.text.starts_with("{\"ibwhy\":") && !line.text.ends_with('}');
            let is_json = line.text.starts_with(['{', '[', '"']);
            if self.open.is_empty()
                && is_json
                && !is_cut
                && pattern!(TRIGGER.pattern).is_match(line.text)
            {
                complain(found, REWRITTEN.to_owned());
            }
            return None;
        };
        let text = text.to_str().ok()?;
        let (version, rest) = text.split_once(':')?.1.split_once(',')?;
        if version != VERSION.to_string() {
            complain(
                found,
                format!(
                    "written by a later ibwhy, in format {version}; this one reads format {VERSION}"
                ),
            );
            return Some(());
        } else if rest.starts_with("\"file\"") {
            return Some(());
        }
        let entry = serde_json::from_str::<Stored<Entry>>(text).map(|stored| stored.content);
        match (entry, self.open.last_mut()) {
            (Err(error), open) => {
                open.into_iter().for_each(|it| it.lacks_entry = true);
                let reason = match error.to_string() {
                    text if text.contains("variant") => {
                        "has an entry that this release does not know; the rest was read".to_owned()
                    }
                    text => format!("is damaged: {text}"),
                };
                complain(found, format!("a line of the snapshot {reason}"))
            }
            (Ok(Entry::Begin { of, .. }), _) => {
                found.within(found.snapshots, MAX_LISTINGS, "snapshots")?;
                found.snapshots += 1;
                found.recognise(InputFormat::Snapshot);
                self.open.push(Open { of, ..Open::default() });
            }
            (Ok(_), None) => complain(found, "the snapshot's first line is missing".to_owned()),
            (Ok(Entry::End {}), Some(_)) => self.open.pop()?.keep(found, true),
            (Ok(entry), Some(Open { fabric, host, .. })) => {
                found.has_room(fabric)?;
                found.within(
                    host.as_ref().map_or(0, |host| host.devices.len()),
                    MAX_DEVICES,
                    "devices in one host",
                )?;
                entry.add_to(fabric, host);
            }
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        for open in std::mem::take(&mut self.open) {
            found
                .problem(format!("the snapshot of {} is cut off; what it holds was read", open.of));
            open.keep(found, false);
        }
    }
}
