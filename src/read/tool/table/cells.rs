//! The values in one row, or in one block of `name: value` lines.

use std::collections::BTreeMap;

use super::column::Column;
use crate::model::Name;
use crate::model::fabric::PortId;
use crate::read::cursor::name;
use crate::wire::id::Guid;
use crate::wire::number;

/// What stands for no value.
const MISSING: [&str; 5] = ["", "N/A", "NA", "ERR", "nan"];

/// A cell without its padding and quotes, unless it has no value.
pub fn value(cell: &str) -> Option<&str> {
    let cell = cell.trim_ascii();
    let unquoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let cell = unquoted.unwrap_or(cell).trim_ascii();
    Some(cell).filter(|cell| !MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell)))
}

/// A counter's value. The two highest stand for one that the device lacks, or did not give.
pub fn count(text: &str) -> Option<u64> {
    number::parse(text.strip_suffix(".0").unwrap_or(text)).filter(|count| *count < u64::MAX - 1)
}

pub trait Cells {
    fn text(&self, column: Column) -> Option<&str>;

    fn name(&self, column: Column) -> Option<Name> {
        self.text(column).map(|text| name(text.as_bytes()))
    }

    fn number<T: TryFrom<u64>>(&self, column: Column) -> Option<T> {
        count(self.text(column)?)?.try_into().ok()
    }

    fn float(&self, column: Column) -> Option<f64> {
        self.text(column)?.parse().ok().filter(|value: &f64| value.is_finite())
    }

    fn guid(&self, column: Column) -> Option<Guid> {
        self.text(column)?.parse().ok().filter(|guid| *guid != Guid(0))
    }

    /// The port that the cells are about.
    fn port(&self) -> Option<PortId> {
        let node = self.guid(Column::NodeGuid).or_else(|| self.guid(Column::PortGuid))?;
        Some(PortId::new(node, self.number(Column::PortNumber)?))
    }

    /// The other end of its link.
    fn far_port(&self) -> Option<PortId> {
        let (node, port) = (self.guid(Column::FarGuid)?, self.number(Column::FarPortNumber)?);
        Some(PortId::new(node, port))
    }
}

impl Cells for BTreeMap<Column, Name> {
    fn text(&self, column: Column) -> Option<&str> {
        value(self.get(&column)?)
    }
}
