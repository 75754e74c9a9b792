//! What the reading of a log yields.

use crate::model::InputName;
use crate::model::event::Event;
use crate::model::fact::{Claim, Fact};
use crate::model::time::Stamp;
use crate::model::topic::Topic;

/// Something that a log holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Event(Box<Event>),
    Fact {
        line: u64,
        fact: Fact,
    },
    /// A line that looks like an RDMA error, and was not understood.
    Unknown {
        line: u64,
        text: String,
    },
    /// A line of `events`, with the input that it first came from.
    Relayed(InputName, Box<Item>),
}

impl Item {
    /// Where it starts in its input, from 1.
    pub fn line(&self) -> u64 {
        match self {
            Self::Event(event) => event.instance.line,
            Self::Fact { line, .. } | Self::Unknown { line, .. } => *line,
            Self::Relayed(_, item) => item.line(),
        }
    }

    /// Its line, if nothing is known of what that means.
    pub fn not_understood(&self) -> Option<Self> {
        match self {
            Self::Event(event) if event.signature.topic == Topic::Unclassified => {
                Some(Self::Unknown { line: event.instance.line, text: event.instance.text.clone() })
            }
            Self::Unknown { .. } => Some(self.clone()),
            Self::Relayed(file, item) => {
                Some(Self::Relayed(file.clone(), Box::new(item.not_understood()?)))
            }
            _ => None,
        }
    }

    pub fn time_mut(&mut self) -> Option<&mut Stamp> {
        match self {
            Self::Event(event) => event.instance.time.as_mut(),
            Self::Fact {
                fact:
                    Fact {
                        claim:
                            Claim::JobStart { time }
                            | Claim::DriverStart { time }
                            | Claim::LogEnd { time },
                        ..
                    },
                ..
            } => Some(time),
            _ => None,
        }
    }
}
