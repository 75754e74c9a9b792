//! A kind of symptom, and the causes that explain it.

use super::cause::Cause;
use super::cost::{Cost, LIKELY, POSSIBLE, RARE};
use super::tag::Tag;
use crate::model::incident::Severity;

/// Where a cause lies, seen from a symptom between two hosts. A link or a switch lies anywhere on
/// the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Reporter,
    Peer,
    Either,
}

/// That a cause explains a kind of symptom.
#[derive(Clone, Copy, Debug)]
pub struct Explains {
    pub cause: &'static Cause,
    pub role: Role,
    /// Paid once, however many such symptoms there are.
    pub cost: Cost,
    /// Whether the fault must also show a symptom of its own, just before.
    pub needs_witness: bool,
    pub needs_tag: Option<Tag>,
}

const fn explains(cause: &'static Cause, cost: Cost) -> Explains {
    Explains { cause, role: Role::Either, cost, needs_witness: false, needs_tag: None }
}

pub const fn likely(cause: &'static Cause) -> Explains {
    explains(cause, LIKELY)
}

pub const fn possible(cause: &'static Cause) -> Explains {
    explains(cause, POSSIBLE)
}

pub const fn rare(cause: &'static Cause) -> Explains {
    explains(cause, RARE)
}

impl Explains {
    pub const fn at_peer(self) -> Self {
        Self { role: Role::Peer, ..self }
    }

    pub const fn at_reporter(self) -> Self {
        Self { role: Role::Reporter, ..self }
    }

    pub const fn dearer_by(self, cost: Cost) -> Self {
        Self { cost: self.cost + cost, ..self }
    }

    pub const fn if_witnessed(self) -> Self {
        Self { needs_witness: true, ..self }
    }

    pub const fn if_tagged(self, tag: Tag) -> Self {
        Self { needs_tag: Some(tag), ..self }
    }
}

/// Rows in a `match`, which are made only once.
macro_rules! rows {
    ($($row:expr),*) => { const { &[$($row),*] as &[$crate::diagnose::catalog::kind::Explains] } };
}
pub(super) use rows;

/// What a symptom shows of the component that is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Nature {
    /// An adapter, a GPU, a process or a host died.
    Death,
    /// A link went down and up again and again.
    Flapping,
    Down,
    /// A switch said that one of its links changed.
    Changed,
    /// The subnet manager dropped a node.
    Left,
    /// Management requests were lost.
    Loss,
    /// A setting, or a neighbour that pauses, keeps packets from crossing a link.
    Blocked,
    /// A link damages packets.
    Damage,
    Slow,
    /// It tells of its own place, and leaves the cause open.
    Local,
    /// Two hosts' traffic failed, which any part between them may cause.
    Traffic,
    /// Too small, too old or too usual to show a fault.
    Background,
}

impl Nature {
    /// Whether such a fault makes the traffic through it fail.
    pub fn stops_traffic(self) -> bool {
        self <= Self::Damage
    }

    /// How much it matters at least, once a part is found to cause it.
    pub fn least_severity(self) -> Severity {
        match self {
            Self::Flapping | Self::Loss => Severity::Error,
            Self::Changed | Self::Left => Severity::Warning,
            _ => Severity::Info,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// What happened, as it stands within a sentence. `{noun}` stands for a count of such things.
    pub title: &'static str,
    pub meaning: &'static str,
    pub nature: Nature,
    /// Of causes that cost the same, the earlier ranks first.
    pub explains: &'static [Explains],
    /// What it is put down to if no fault explains it.
    pub otherwise: Option<&'static Cause>,
    /// Which part of a bad link it shows to be at fault.
    pub finer_cause: Option<&'static Cause>,
}

pub const fn kind(
    title: &'static str,
    meaning: &'static str,
    explains: &'static [Explains],
) -> Kind {
    Kind { title, meaning, nature: Nature::Local, explains, otherwise: None, finer_cause: None }
}

impl Kind {
    pub const fn of(self, nature: Nature) -> Self {
        Self { nature, ..self }
    }

    pub const fn otherwise(self, cause: &'static Cause) -> Self {
        Self { otherwise: Some(cause), ..self }
    }

    pub const fn finer(self, cause: &'static Cause) -> Self {
        Self { finer_cause: Some(cause), ..self }
    }

    /// Tells it from every other kind.
    pub fn id(&self) -> KindId {
        (self.title, self.explains.first().map_or("", |row| row.cause.id))
    }
}

pub type KindId = (&'static str, &'static str);
