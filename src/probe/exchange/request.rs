//! A request, and how it ended.

use crate::probe::destination::Destination;
use crate::wire::mad::codes::{MadStatus, MgmtClass};
use crate::wire::mad::get::Get;
use crate::wire::mad::packet::Mad;

#[derive(Clone)]
pub struct Request {
    pub get: Get,
    pub to: Destination,
}

/// How a request ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Answered(Box<Mad>),
    Refused(MadStatus),
    TimedOut,
    Cancelled,
}

impl Reply {
    pub fn data(&self) -> Option<&[u8]> {
        if let Self::Answered(mad) = self { Some(mad.data()) } else { None }
    }

    /// Whether asking again may end otherwise.
    pub fn is_worth_retrying(&self) -> bool {
        matches!(self, Self::TimedOut) || matches!(self, Self::Refused(status) if status.is_busy())
    }

    pub fn describe(&self, class: MgmtClass) -> String {
        match self {
            Self::Answered(_) => "was answered".to_owned(),
            Self::Refused(status) => format!("was refused with {}", status.describe(Some(class))),
            Self::TimedOut => "timed out".to_owned(),
            Self::Cancelled => "was cancelled".to_owned(),
        }
    }
}
