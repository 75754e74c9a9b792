//! The one reader of tables: it finds the columns in a heading, and the cells in each row.

use std::ops::Range;

use super::field::Field;
use super::layout::Table;
use super::row::Row;
use super::text::Text;

/// Words that belong to the number before them.
#[rustfmt::skip]
const UNITS: [&str; 13] = ["B/s", "KB/s", "MB/s", "GB/s", "Bytes", "KB", "MB", "GB", "TB", "++", "+", "ago", "…"];

const MAX_ROW_BYTES: usize = 4096;

struct Column {
    span: Range<usize>,
    field: Field,
}

pub struct Reader {
    columns: Vec<Column>,
    /// Whether a paste has left one space, or a tab, for each run of them.
    is_collapsed: bool,
    /// A name that was too long for its column, and so stands on a line of its own.
    wrapped: Option<String>,
    cells: Vec<Range<usize>>,
}

#[expect(clippy::large_enum_variant, reason = "nearly every line is a row")]
pub enum Outcome {
    Row(Row),
    /// It is a part of the next row.
    Held,
    /// It is a port's, and its cells cannot be told apart.
    Garbled,
    Foreign,
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> isize {
    one.end.min(other.end) as isize - one.start.max(other.start) as isize
}

/// Whether `words` start with those of `title`, and how many those are.
fn title_length(text: Text<'_>, words: &[Range<usize>], title: &str) -> Option<usize> {
    let count = title.split(' ').count();
    words.get(..count)?.iter().map(|it| text.at(it)).eq(title.split(' ')).then_some(count)
}

impl Reader {
    pub fn new(table: &Table, heading: Text<'_>) -> Self {
        let words: Vec<_> = heading.words().collect();
        let mut unused = table.columns.to_vec();
        let (mut columns, mut rest) = (Vec::new(), &words[..]);
        while let Some(first) = rest.first() {
            let fitting = unused.iter().enumerate().rev();
            let fitting = fitting.filter_map(|(index, (title, _))| {
                Some((index, title_length(heading, rest, title)?))
            });
            let (field, count) = match fitting.max_by_key(|(_, count)| *count) {
                Some((index, count)) => (unused.remove(index).1, count),
                None => (Field::Ignored, 1),
            };
            columns.push(Column { span: first.start..rest[count - 1].end, field });
            rest = &rest[count..];
        }
        let is_collapsed = !heading.text.contains("  ") || heading.text.contains('\t');
        Self { columns, is_collapsed, wrapped: None, cells: Vec::new() }
    }

    /// A rule with a run of dashes for each column gives their whole widths.
    pub fn see_rule(&mut self, rule: Text<'_>) {
        if rule.words().count() == self.columns.len() {
            self.columns.iter_mut().zip(rule.words()).for_each(|(it, span)| it.span = span);
        }
    }

    /// Whether a line that is no row starts in the first column, as the next heading would.
    pub fn starts_at_margin(&self, line: Text<'_>) -> bool {
        line.indent < self.columns[0].span.end
    }

    fn join_units(&mut self, line: Text<'_>) {
        self.cells.dedup_by(|word, cell| {
            let word_text = line.at(word);
            let is_unit = UNITS.contains(&word_text)
                || word_text.starts_with('(') && word_text.ends_with("%)");
            if is_unit {
                cell.end = word.end;
            }
            is_unit
        });
    }

    /// Gives each word to the column that it lies under, or else to the nearest.
    fn cut_by_position(&mut self) {
        let words = std::mem::replace(&mut self.cells, vec![0..0; self.columns.len()]);
        let mut last: Option<(usize, usize)> = None;
        for word in words {
            let fit = |index: &usize| overlap(&self.columns[*index].span, &word);
            let from = last.map_or(0, |(index, _)| index);
            let mut index = (from..self.columns.len()).rev().max_by_key(fit).unwrap_or(from);
            match last {
                // Within a cell, words are one space apart.
                Some((_, end))
                    if word.start == end + 1 && word.start + 1 < self.columns[index].span.start =>
                {
                    index = from
                }
                // A cell that is too long pushes the others along.
                Some((_, end)) if index == from && word.start > end + 1 => {
                    index = (from + 1).min(self.columns.len() - 1)
                }
                _ => {}
            }
            let cell = &mut self.cells[index];
            *cell = if cell.end == 0 { word.start } else { cell.start }..word.end;
            last = Some((index, word.end));
        }
    }

    fn has_free_text(&self) -> bool {
        self.columns.iter().any(|it| matches!(it.field, Field::FarSystem | Field::Alias))
    }

    /// Fills `cells`, with one for each column. None if that cannot be done.
    fn cut(&mut self, line: Text<'_>) -> Option<()> {
        self.cells.clear();
        self.cells.extend(line.words());
        if self.cells.len() > self.columns.len() {
            self.join_units(line);
        }
        let is_in_place =
            |(cell, column): (&Range<usize>, &Column)| overlap(cell, &column.span) > 0;
        let has_all = self.cells.len() == self.columns.len();
        if has_all
            && (!self.has_free_text() || self.cells.iter().zip(&self.columns).all(is_in_place))
        {
            return Some(());
        } else if !self.is_collapsed && line.text.contains("  ") {
            self.cut_by_position();
            return Some(());
        }
        if self.wrapped.is_some() {
            self.cells.insert(0, 0..0);
        }
        // Free text and empty cells are at the end, or the row's values will not fit their fields.
        let last = self
            .columns
            .iter()
            .rposition(|it| !matches!(it.field, Field::Ignored | Field::FarDescription))?;
        if self.cells.len() == last
            && last + 1 == self.columns.len()
            && matches!(self.columns[last - 1].field, Field::Ignored)
        {
            self.cells.insert(last - 1, 0..0);
        }
        if let Some(end) = self.cells.last().map(|it| it.end)
            && let Some(cell) = self.cells.get_mut(self.columns.len() - 1)
            && self.columns.last().is_some_and(|it| matches!(it.field, Field::FarDescription))
        {
            cell.end = end;
        }
        self.cells.get(last).map(drop)
    }

    fn names_port(&self, line: Text<'_>) -> bool {
        let place = self
            .columns
            .iter()
            .position(|it| matches!(it.field, Field::Port | Field::PortAndQueue));
        let Some(place) = place else { return false };
        let is_port =
            |word| Row::default().set(self.columns[place].field, line.at(&word)).is_some();
        line.words().take(place + 1).any(is_port)
    }

    fn row(&mut self, line: Text<'_>) -> Option<Row> {
        self.cut(line)?;
        let mut row = Row::default();
        for (cell, column) in self.cells.iter().zip(&self.columns) {
            let text = line.at(cell);
            let wrapped =
                self.wrapped.as_deref().filter(|_| matches!(column.field, Field::FarSystem));
            let is_needed =
                matches!(column.field, Field::Priority | Field::Count(..) | Field::CountOf(..));
            if is_needed && text.is_empty() {
                return None;
            }
            row.set(column.field, wrapped.unwrap_or(text))?;
        }
        Some(row)
    }

    pub fn read(&mut self, line: Text<'_>) -> Outcome {
        if line.text.len() > MAX_ROW_BYTES {
            return if self.names_port(line) { Outcome::Garbled } else { Outcome::Foreign };
        }
        let may_wrap = matches!(self.columns[0].field, Field::FarSystem) && self.columns.len() > 2;
        if may_wrap
            && self.wrapped.is_none()
            && line.words().nth(1).is_none()
            && !line.text.ends_with(['#', '>', '$'])
        {
            self.wrapped = Some(line.text.to_owned());
            return Outcome::Held;
        }
        let row = self.row(line);
        self.wrapped = None;
        match row {
            Some(row) => Outcome::Row(row),
            None if self.names_port(line) => Outcome::Garbled,
            None => Outcome::Foreign,
        }
    }
}
