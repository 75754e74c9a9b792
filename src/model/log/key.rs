//! What the records that are counted together have in common.

use super::kind::{Kind, Priority};
use super::loss::Loss;
use super::window::{Period, Width};
use crate::model::InputName;
use crate::model::event::Signature;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub signature: Signature,
    pub input: Option<InputName>,
    pub(super) period: Period,
    pub(super) is_relayed: bool,
    /// What was shed. From `Loss::Peer` on, the count may be that of many ends together.
    pub loss: Loss,
    /// Whether these routine records came in a flood from one host, whatever was shed since.
    pub is_flood: bool,
}

impl Key {
    pub(super) fn kind(&self) -> Kind {
        let mut kind = Kind::of(&self.signature);
        if self.is_flood {
            kind.priority = Priority::Error;
        }
        kind
    }

    pub(super) fn window(&self, width: Width) -> Period {
        width.window(self.period, self.input.as_deref())
    }
}
