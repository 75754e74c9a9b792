//! What need not be looked for in the lines of one shape. It changes no result.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::grammar::{HitKind, RuleId};
use super::matching::list_starts;
use super::{row, secret};
use crate::read::carrier::json;
use crate::read::pattern::sketch::Sketch;
use crate::read::pattern::template::Template;
use crate::read::prefilter::Hit;
use crate::read::shape;

pub struct Plan {
    /// Where the programs' own rules may match, in order.
    pub starts: Box<[(usize, RuleId)]>,
    /// The last offset where any rule may.
    pub last_start: Option<usize>,
    /// Whether its lines are neither JSON nor event lines.
    pub is_plain: bool,
    row: Option<row::Layout>,
    sketch: Sketch,
    may_have_secret: bool,
}

impl Plan {
    /// `None` if `line` may hold one of syslog's escapes, which its shape does not tell from a number.
    pub fn of(line: &[u8], hits: &[Hit<HitKind>]) -> Option<Self> {
        let shape = shape::of(line);
        if shape.contains_str(shape::of(b"#012")) {
            return None;
        }
        let mut starts = Vec::new();
        list_starts(shape.len(), hits, false, &mut starts, |literal, visit| {
            literal.shape().find_each(&shape, visit)
        });
        let last_start = starts.last().map(|(start, _)| *start);
        starts.retain(|(_, id)| !id.get().1.is_generic);
        let (sketch, may_have_secret) = (Sketch::of(&shape), secret::may_be_in_shape(&shape));
        Some(Self {
            starts: starts.into(),
            last_start,
            is_plain: !json::may_be_entry(line)
                && !line.trim_ascii_end().ends_with(b"}")
                && hits.iter().all(|hit| hit.what != HitKind::Stored),
            row: row::Layout::of(line),
            sketch,
            may_have_secret,
        })
    }
}

/// The plan for a line, if there is one.
#[derive(Clone, Copy, Default)]
pub struct Foresight<'a>(pub Option<&'a Plan>);

impl<'a> Foresight<'a> {
    pub fn may_hold(self, template: &Template) -> bool {
        self.0.is_none_or(|plan| template.fits(&plan.sketch))
    }

    #[inline]
    pub fn row(self, line: &[u8]) -> Option<Cow<'a, row::Layout>> {
        match self.0 {
            Some(plan) => plan.row.as_ref().map(Cow::Borrowed),
            None => row::Layout::of(line).map(Cow::Owned),
        }
    }

    pub fn may_have_secret(self) -> bool {
        self.0.is_none_or(|plan| plan.may_have_secret)
    }
}
