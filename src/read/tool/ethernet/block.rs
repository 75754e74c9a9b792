//! The one reader of blocks of lines.

use super::layout::Block;
use super::row::Row;
use super::template::Template;

pub struct Reader {
    block: &'static Block,
    row: Row,
}

impl Block {
    /// The row that `text` begins.
    fn start(&self, text: &str) -> Option<Row> {
        self.starts.iter().find_map(|template| {
            let (values, mut row) = (template.find(text)?, Row::default());
            template.apply(&values, &mut row).map(|()| row)
        })
    }

    pub fn is_heading(&self, text: &str) -> bool {
        self.headings.iter().any(|heading| Template(heading, &[]).find(text).is_some())
    }

    pub fn begins_with(&self, text: &str) -> bool {
        if self.headings.is_empty() { self.start(text).is_some() } else { self.is_heading(text) }
    }
}

impl Reader {
    pub fn new(block: &'static Block) -> Self {
        Self { block, row: Row::default() }
    }

    /// Whether each row is one line, so that the next heading ends it.
    pub fn is_list(&self) -> bool {
        self.block.lines.is_empty()
    }

    pub fn has_heading(&self) -> bool {
        !self.block.headings.is_empty() && !self.is_list()
    }

    pub fn has_port(&self) -> bool {
        !self.row.interface.name.is_empty()
    }

    /// Returns whether the line is the block's. A row that it ends goes to `keep`.
    pub fn read(&mut self, text: &str, keep: impl FnOnce(Row)) -> bool {
        if self.block.is_heading(text) {
            return true;
        }
        let started = self.block.start(text);
        let mut is_own = started.is_some();
        if let Some(mut row) = started {
            // The next hops of a route stand below it.
            if row.destinations.is_empty() {
                row.destinations.clone_from(&self.row.destinations);
                row.has_values |= !row.destinations.is_empty();
            }
            keep(std::mem::replace(&mut self.row, row));
        }
        for template in self.block.lines {
            is_own |= template.read(text, &mut self.row).is_some();
        }
        is_own
    }

    pub fn finish(self) -> Row {
        self.row
    }
}
