//! The kinds of file that ibwhy writes, and how each is recognised.

use std::io::{self, BufRead, Read};

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::model::stored::{Container, VERSION};

/// Far longer than any line that ibwhy writes. A file with no line end is not read into memory.
const MAX_LINE: u64 = 16 << 20;
/// A man page's title follows a few lines of definitions.
const MAN_TITLE_LINES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    HostSnapshot,
    FabricSnapshot,
    Bundle,
    Metrics,
    ManPage,
}

/// As much of a stored line as tells what its file is.
#[derive(Deserialize)]
struct Outline {
    ibwhy: u32,
    begin: Option<Begin>,
    end: Option<IgnoredAny>,
    host: Option<IgnoredAny>,
    fabric: Option<IgnoredAny>,
    log: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Begin {
    kind: Option<Container>,
}

/// The lines that are not blank.
fn lines(mut text: impl BufRead) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let next = move || {
        let mut line = Vec::new();
        match text.by_ref().take(MAX_LINE).read_until(b'\n', &mut line) {
            Ok(0) => None,
            result => Some(result.map(|_| line)),
        }
    };
    std::iter::from_fn(next).filter(|line| !line.as_ref().is_ok_and(|it| it.trim().is_empty()))
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::HostSnapshot => "one snapshot of a host",
            Self::FabricSnapshot => "one snapshot of a subnet",
            Self::Bundle => "one bundle",
            Self::Metrics => "ibwhy's metrics",
            Self::ManPage => "a man page of ibwhy",
        }
    }

    /// Whether `text` holds nothing but one file of this kind, which may be cut off or empty.
    pub(super) fn is_all_of(self, text: impl BufRead) -> io::Result<bool> {
        let mut lines = lines(text);
        match self {
            Self::Metrics => {
                let starts = ["ibwhy_", "# HELP ibwhy_", "# TYPE ibwhy_"];
                let is_own = |line: &Vec<u8>| starts.iter().any(|it| line.starts_with_str(it));
                Ok(lines.find(|line| !line.as_ref().is_ok_and(is_own)).transpose()?.is_none())
            }
            Self::ManPage => {
                let head: Vec<Vec<u8>> = lines.take(MAN_TITLE_LINES).collect::<Result<_, _>>()?;
                Ok(head.is_empty() || head.iter().any(|line| line.starts_with(b".TH ibwhy")))
            }
            Self::HostSnapshot | Self::FabricSnapshot | Self::Bundle => self.is_stored_in(lines),
        }
    }

    fn is_stored_in(self, lines: impl Iterator<Item = io::Result<Vec<u8>>>) -> io::Result<bool> {
        let is_bundle = self == Self::Bundle;
        let container = if is_bundle { Container::Bundle } else { Container::Snapshot };
        // A bundle holds snapshots.
        let mut depth = 0;
        let mut is_in_logs = false;
        for (index, line) in lines.enumerate() {
            let line = line?;
            if index > 0 && depth == 0 {
                return Ok(false);
            }
            let Ok(outline) = serde_json::from_slice::<Outline>(&line) else {
                let is_cut_off = index > 0 && line.starts_with(b"{") && !line.ends_with(b"\n");
                if is_in_logs || is_cut_off {
                    continue;
                }
                return Ok(false);
            };
            let fits = match &outline.begin {
                Some(begin) if index == 0 => begin.kind.is_none_or(|kind| kind == container),
                Some(_) => is_bundle && depth == 1 && !is_in_logs,
                None if index == 0 => false,
                None if outline.log.is_some() => is_bundle,
                None if outline.host.is_some() => self != Self::FabricSnapshot && depth == 1,
                None if outline.fabric.is_some() => self == Self::FabricSnapshot || depth > 1,
                None => true,
            };
            if !fits || outline.ibwhy > VERSION {
                return Ok(false);
            }
            is_in_logs |= outline.log.is_some();
            if outline.begin.is_some() {
                depth += 1;
            } else if outline.end.is_some() {
                depth -= 1;
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    const SNAPSHOT: &str = include_str!("../../../tests/fixtures/stored/1.snapshot");
    const BUNDLE: &str = include_str!("../../../tests/fixtures/stored/1.bundle");
    const EVENTS: &str = include_str!("../../../tests/fixtures/stored/1.events");

    fn kinds(text: &str) -> Vec<Kind> {
        let all = [HostSnapshot, FabricSnapshot, Bundle, Metrics, ManPage];
        all.into_iter().filter(|kind| kind.is_all_of(text.as_bytes()).unwrap()).collect()
    }

    #[test]
    fn stored_files_are_known_even_if_cut_off() {
        for (text, kind) in [(SNAPSHOT, FabricSnapshot), (BUNDLE, Bundle)] {
            assert_eq!(kinds(text), [kind]);
            assert_eq!(kinds(&text[..text.len() - 5]), [kind]);
        }
    }

    #[test]
    fn a_file_that_holds_more_or_a_later_format_is_of_no_kind() {
        for text in [
            EVENTS.to_owned(),
            SNAPSHOT.repeat(2),
            BUNDLE.repeat(2),
            format!("{SNAPSHOT}a note\n"),
            format!("a note\n{BUNDLE}"),
            SNAPSHOT.replace("\"ibwhy\":1", "\"ibwhy\":2"),
            "ibwhy_incidents 1\nnode_load1 2\n".to_owned(),
        ] {
            assert_eq!(kinds(&text), [], "{text}");
        }
    }
}
