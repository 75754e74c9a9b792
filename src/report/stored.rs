//! Snapshots, as they are written.

use std::io::{self, Write};

use crate::model::stored::{Container, Entry, Stored};

pub fn write_entry(out: &mut dyn Write, entry: Entry) -> io::Result<()> {
    super::json::write(out, &Stored::new(entry))
}

/// Writes `entries` between a first and a last line, so that a file that is cut off shows it.
pub fn write(
    out: &mut dyn Write,
    of: &str,
    entries: impl IntoIterator<Item = Entry>,
) -> io::Result<()> {
    let begin = Entry::Begin { of: of.to_owned(), kind: Some(Container::Snapshot) };
    std::iter::once(begin)
        .chain(entries)
        .chain([Entry::End {}])
        .try_for_each(|entry| write_entry(out, entry))
}
