//! The lines of one terminal, or of one label: which layout they are in, and of which port.

use super::collector::{Collector, Origin};
use super::table::Outcome;
use super::template::Template;
use super::text::Text;
use super::{block, document, systems, table};
use crate::model::Name;
use crate::model::ethernet::ALL_INTERFACES;
use crate::model::evidence::InputFormat;
use crate::read::tool::file_name;
use crate::read::tool::found::Found;
use crate::wire::adapter::DeviceName;
use crate::wire::interface::{self, InterfaceKind};

/// No port's block has so many lines in a row that say nothing of use.
const MAX_IDLE_LINES: usize = 400;
/// A longer line is no command or heading.
const MAX_HEADING_BYTES: usize = 200;

#[derive(Default)]
enum Form {
    #[default]
    None,
    Table(table::Reader),
    Block(Box<block::Reader>),
    Document(document::Reader),
}

#[derive(Default)]
pub struct Session {
    form: Form,
    collector: Collector,
    idle_lines: usize,
    number: u64,
}

/// The one port that a command or a heading names.
fn named_port(text: &str) -> Option<Name> {
    let words = || {
        text.split([' ', '\t', '=', '\'', '"', '[', ']'])
            .map(|word| word.trim_matches([':', '#', '-', '*']))
    };
    if text.contains("nv show qos") {
        return Some(ALL_INTERFACES.into());
    }
    let is_port = |word: &&str| {
        interface::is_name(word)
            && matches!(
                InterfaceKind::of(word),
                InterfaceKind::SwitchPort | InterfaceKind::HostPort
            )
    };
    let mut ports = words().filter(is_port);
    let as_argument = || {
        let mut rest = text
            .split_whitespace()
            .skip_while(|word| !matches!(*word, "-i" | "--interface" | "dev"));
        rest.nth(1).filter(|word| {
            interface::is_name(word) && (text.contains("mlnx_qos") || text.contains("dcb "))
        })
    };
    let first = ports.next();
    first
        .filter(|first| ports.all(|other| other == *first))
        .or_else(as_argument)
        .map(interface::in_full)
}

impl Session {
    /// Takes a line of the layout that is open. Returns false for any other.
    pub fn continues(&mut self, line: Text<'_>, number: u64, found: &mut Found<'_>) -> bool {
        let Self { form, collector, .. } = self;
        self.number = number;
        let is_own = match form {
            _ if line.text.is_empty() => return false,
            Form::None => return false,
            Form::Table(table) if line.is_rule() => {
                table.see_rule(line);
                return false;
            }
            Form::Table(table) => match table.read(line) {
                Outcome::Row(row) => {
                    collector.add(row, number, found);
                    true
                }
                Outcome::Held => true,
                Outcome::Foreign => false,
                Outcome::Garbled => {
                    found.flaw("garbled rows", || {
                        format!("the cells of line {number} do not fit their table's heading; such rows were skipped")
                    });
                    true
                }
            },
            Form::Block(block) => {
                !line.is_rule() && block.read(line.text, |row| collector.add(row, number, found))
            }
            Form::Document(document) if document::may_be_json(line.text) => {
                let mut rows = Vec::new();
                if let Err(error) = document.read(line.text, |row| rows.push(row)) {
                    found.flaw("deep JSON", || format!("line {number}: {error}"));
                }
                collector.system = document.system();
                rows.into_iter().for_each(|row| collector.add(row, number, found));
                document.is_marked()
            }
            Form::Document(_) => false,
        };
        if is_own {
            self.idle_lines = 0;
        }
        is_own
    }

    fn form_of(line: Text<'_>, above: &str) -> Option<(Form, Option<interface::System>)> {
        let mut all = systems::ALL.iter();
        all.find_map(|layouts| {
            let mut tables = layouts.tables.iter();
            let table = tables.find(|it| {
                Template(it.heading, &[]).find(line.text).is_some() && above.contains(it.above)
            });
            let table = table.map(|table| Form::Table(table::Reader::new(table, line)));
            let block = || layouts.blocks.iter().find(|it| it.begins_with(line.text));
            let form =
                table.or_else(|| Some(Form::Block(Box::new(block::Reader::new(block()?)))))?;
            Some((form, layouts.system))
        })
    }

    fn is_ended_by(&self, line: Text<'_>) -> bool {
        let is_heading = !line.is_rule() && !line.has_number() && !line.text.contains("-More-");
        match &self.form {
            _ if self.idle_lines > MAX_IDLE_LINES => true,
            Form::Table(table) => is_heading && table.starts_at_margin(line),
            Form::Block(block) => is_heading && block.is_list(),
            Form::Document(_) => is_heading && !document::may_be_json(line.text),
            Form::None => false,
        }
    }

    /// Takes a line that [`continues`](Self::continues) did not. Returns whether it begins a layout.
    pub fn begins(
        &mut self,
        line: Text<'_>,
        above: &str,
        origin: impl FnOnce() -> Origin,
        found: &mut Found<'_>,
    ) -> bool {
        if line.text.is_empty() || line.is_rule() {
            return false;
        }
        let is_json = document::may_be_json(line.text);
        let next = match self.form {
            Form::Document(_) if is_json => return false,
            _ if is_json => Some((Form::Document(document::Reader::default()), None)),
            _ => Self::form_of(line, above),
        };
        let Some((form, system)) = next else {
            self.idle_lines += 1;
            if self.is_ended_by(line) {
                self.close(found);
            }
            if line.text.len() <= MAX_HEADING_BYTES
                && let Some(port) = named_port(line.text)
            {
                // A block that names no port is of the last one that was named.
                if self.collector.port.as_ref() != Some(&port)
                    && !matches!(&self.form, Form::Block(it) if it.has_port())
                {
                    self.close(found);
                }
                self.collector.forget_port();
                self.collector.port = Some(port);
            }
            return false;
        };
        self.close(found);
        self.collector.set_origin(origin(), found);
        if self.collector.port.is_none() {
            self.collector.port =
                file_name::device(&found.input, DeviceName::Netdev).map(Name::from);
        }
        (self.form, self.collector.system, self.idle_lines) = (form, system, 0);
        match &mut self.form {
            // A table with no rows is an answer too.
            Form::Table(_) => found.recognise(InputFormat::Tool),
            Form::Block(block) => {
                // NX-OS names the port in the line before.
                if block.has_heading() {
                    block.read(Text::of(above).text, drop);
                }
                self.continues(line, self.number, found);
            }
            _ => return self.continues(line, self.number, found),
        }
        true
    }

    /// Ends the layout that is open.
    pub fn close(&mut self, found: &mut Found<'_>) {
        let Self { collector, number, .. } = self;
        match std::mem::take(&mut self.form) {
            Form::Block(block) => collector.add(block.finish(), *number, found),
            Form::Document(mut document) => {
                document.finish(|row| collector.add(row, *number, found))
            }
            Form::Table(_) | Form::None => {}
        }
    }

    /// Another command's output starts.
    pub fn pause(&mut self, found: &mut Found<'_>) {
        self.close(found);
        self.collector.forget_port();
    }

    pub fn finish(&mut self, found: &mut Found<'_>) {
        self.close(found);
        self.collector.keep(found);
    }
}
