//! Which records compete for room, and which give way first.

use crate::model::event::Signature;
use crate::model::topic::Topic;
use crate::wire::async_event::AsyncEvent;
use crate::wire::status::WcStatus;

/// What a record is worth, from its signature alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Priority {
    /// Healthy clusters log it too.
    Routine,
    /// It follows an error, often by the thousand.
    Echo,
    /// An error, or what may have caused one.
    Error,
}

impl Priority {
    pub fn of(signature: &Signature) -> Self {
        use AsyncEvent as Async;
        use Topic::*;
        match (signature.topic, signature.status()) {
            (_, Some(WcStatus::FLUSHED)) | (Disconnected, _) => Self::Echo,
            (_, Some(WcStatus::SUCCESS))
            | (IpoibConnected, Some(WcStatus::RNR_RETRY_EXCEEDED))
            | (LinkUp | SlotPower | DeviceUnused | SendOnlyJoinFailed | PortAdded | SmState, _) => {
                Self::Routine
            }
            (Trap, _) => match signature.management().and_then(|it| it.trap) {
                Some(trap) if trap.tells_of_fault() => Self::Error,
                _ => Self::Routine,
            },
            _ => match signature.async_event() {
                Some(Async::LAST_WQE_REACHED) => Self::Echo,
                Some(event) if is_notice(event) => Self::Routine,
                _ => Self::Error,
            },
        }
    }
}

/// Whether the event only tells of a change, as `PORT_ACTIVE` and `CLIENT_REREGISTER` do.
fn is_notice(event: AsyncEvent) -> bool {
    event.name().is_some_and(|name| !name.ends_with("_ERR") && !name.ends_with("_FATAL"))
}

/// A topic and its main code. There are only so many, so each can be sure of some room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub priority: Priority,
    topic: Topic,
    code: Option<u16>,
}

impl Kind {
    pub fn of(signature: &Signature) -> Self {
        Self {
            priority: Priority::of(signature),
            topic: signature.topic,
            code: main_code(signature),
        }
    }
}

/// The status, the async event, the trap or the Xid, unless it is beyond all that are in use.
pub fn main_code(signature: &Signature) -> Option<u16> {
    let code = match signature.topic {
        Topic::GpuXid => u8::try_from(signature.failure()?.code?).ok()?,
        Topic::Trap => return signature.management()?.trap.map(|it| it.0).filter(|it| *it < 512),
        Topic::Async => signature.async_event()?.0,
        _ => signature.status()?.0,
    };
    Some(code.into())
}
