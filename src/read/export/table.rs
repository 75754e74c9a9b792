//! Exports in CSV, from Grafana, Kibana and CloudWatch's console.

use std::io;

use bstr::ByteSlice;
use csv::{ByteRecord, ReaderBuilder};

use super::batch::Batch;
use super::layout::{Input, Layout, first_lines};
use crate::read::carrier::entry::{Entry, Fields};
use crate::read::carrier::field::{Field, Role};
use crate::read::carrier::{labels, member};
use crate::read::cursor::Cursor;

/// The parser takes 8 bytes for each cell, which may be as short as its delimiter.
const MAX_ROW: u64 = 8 << 20;
/// Columns that hold further fields, as JSON or as Loki's labels.
const NESTED: [&str; 2] = ["labels", "_source"];

pub struct Heading {
    delimiter: u8,
    names: ByteRecord,
}

fn reader<R: io::Read>(delimiter: u8, input: R) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input)
}

fn has_role(column: &[u8], role: Role) -> bool {
    let name = column.to_str().unwrap_or_default().trim().trim_matches('"');
    Field::named(name).is_some_and(|field| field.role == role)
}

impl Heading {
    /// That of the export that `head` starts: a table with a message, and with times or hosts.
    pub fn of(head: &[u8]) -> Option<Self> {
        let mut tries = first_lines(head).flat_map(|line| b",;\t".map(|it| (line, it)));
        tries.find_map(|((start, line), delimiter)| {
            if !line.split(|byte| *byte == delimiter).any(|name| has_role(name, Role::Message)) {
                return None;
            }
            let mut rows = reader(delimiter, &head[start..]).into_byte_records().flatten();
            let heading = Self { delimiter, names: rows.next()? };
            let has_time_column = heading.names.iter().any(|name| has_role(name, Role::Time));
            let mut entries = rows.take(8).filter_map(|row| heading.entry(&row));
            (has_time_column && entries.next().is_some()).then_some(heading)
        })
    }

    fn entry(&self, row: &ByteRecord) -> Option<Entry> {
        let mut fields = Fields::default();
        // Kibana fills an empty cell with a dash.
        for (name, value) in self.names.iter().zip(row).filter(|(_, value)| *value != b"-") {
            let name = name.trim_ascii().to_str_lossy();
            if !NESTED.contains(&&*name) {
                fields.set(&name, &value.to_str_lossy());
            } else if member::read_object(value, &mut fields).is_none()
                && let Some(host) = labels::read(&mut Cursor(value)).and_then(|it| it.host)
            {
                fields.set("host", host);
            }
        }
        fields.finish().filter(|entry| entry.time.is_some() || entry.host.is_some())
    }
}

pub struct Table<'a> {
    rows: csv::Reader<Input<'a>>,
    heading: Heading,
    row: ByteRecord,
    has_times: bool,
}

impl<'a> Table<'a> {
    pub fn new(input: Input<'a>, heading: Heading) -> Self {
        Self {
            rows: reader(heading.delimiter, input),
            heading,
            row: ByteRecord::new(),
            has_times: false,
        }
    }
}

impl Layout for Table<'_> {
    fn read(&mut self, batch: &mut Batch) -> io::Result<bool> {
        self.rows.get_mut().set_limit(MAX_ROW);
        if !self.rows.read_byte_record(&mut self.row)? {
            return Ok(false);
        }
        if self.rows.get_ref().limit() == 0 {
            let reason =
                format!("a row has over {} MiB, or a quote is never closed", MAX_ROW >> 20);
            return Err(io::Error::other(reason));
        }
        match self.heading.entry(&self.row) {
            Some(entry) => {
                self.has_times |= entry.time.is_some();
                batch.add(entry)
            }
            None => batch.add_other(&bstr::join([self.heading.delimiter], &self.row)),
        }
        Ok(true)
    }

    fn flaw(&self) -> Option<String> {
        let flaw = "the table's times are in no form that a log system exports, so its rows have \
            none and stay in their order; give the export as it was before a spreadsheet saved it";
        (!self.has_times).then(|| flaw.to_owned())
    }
}
