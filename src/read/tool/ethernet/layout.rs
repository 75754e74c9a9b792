//! The three shapes in which systems print their ports, as data.

use super::field::Field;
use super::template::Template;
use crate::wire::interface::System;

/// Columns under a heading.
pub struct Table {
    /// The start of its heading, as a template.
    pub heading: &'static str,
    /// What the line above the heading holds, where the heading alone fits several tables.
    pub above: &'static str,
    /// Titles of several words must be listed even if they are ignored. Titles that are alike are
    /// taken in this order.
    pub columns: &'static [(&'static str, Field)],
}

pub const fn table(heading: &'static str, columns: &'static [(&'static str, Field)]) -> Table {
    Table { heading, above: "", columns }
}

/// Some lines for each port.
pub struct Block {
    /// If it has any, only they show that it begins.
    pub headings: &'static [&'static str],
    /// The lines that begin a port's.
    pub starts: &'static [Template],
    pub lines: &'static [Template],
}

pub const fn block(starts: &'static [Template], lines: &'static [Template]) -> Block {
    Block { headings: &[], starts, lines }
}

/// A line for each port, whose cells do not keep to columns.
pub const fn list(headings: &'static [&'static str], rows: &'static [Template]) -> Block {
    Block { headings, starts: rows, lines: &[] }
}

/// A document of JSON.
pub struct Document {
    /// Keys that only it has. Its members count once one of these was seen.
    pub marks: &'static [&'static str],
    /// The keys that lead to a value, as `port/id/value`, with a field for each `*` and then one
    /// for the value. Lists are passed through. An object is a port's if it names one, or if its
    /// key is a switch's port.
    pub members: &'static [(&'static str, &'static [Field])],
}

/// All that one system prints.
pub struct Layouts {
    /// None for what several print alike.
    pub system: Option<System>,
    /// Each layout has a line with one of these, near its start. They are in lower case, and at
    /// least 11 bytes long. A `~` is any white space.
    pub hints: &'static [&'static str],
    pub tables: &'static [Table],
    pub blocks: &'static [Block],
    pub documents: &'static [Document],
}
