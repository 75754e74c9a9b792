//! Asynchronous events. Linux `core/verbs.c`; libibverbs `enum_strs.c`.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `ibv_async_event.event_type`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct AsyncEvent(pub u8);

/// The constant's name, the texts of the kernel and the library, and the meaning.
#[rustfmt::skip]
const ROWS: [(&str, &[&str], &str); 21] = [
    ("CQ_ERR", &["CQ error"], "A completion queue overran or could not be written. Its queue pairs fail with it."),
    ("QP_FATAL", &["QP fatal error", "local work queue catastrophic error"],
        "A queue pair failed in a way that no completion can report."),
    ("QP_REQ_ERR", &["QP request error", "invalid request local work queue error"],
        "A peer sent this host a request that is invalid for the queue pair."),
    ("QP_ACCESS_ERR", &["QP access error", "local access violation work queue error"],
        "This host refused a peer's request: its key, length or permissions did not fit."),
    ("COMM_EST", &["communication established"], "A queue pair received its first packet."),
    ("SQ_DRAINED", &["send queue drained"], "A send queue finished its work before a change of state."),
    ("PATH_MIG", &["path migration successful", "path migrated"], "A connection moved to its alternate path."),
    ("PATH_MIG_ERR", &["path migration error", "path migration request error"],
        "A connection failed to move to its alternate path."),
    ("DEVICE_FATAL", &["device fatal error", "local catastrophic error"],
        "The adapter failed, or is being reset or removed."),
    ("PORT_ACTIVE", &["port active"], "A port became active."),
    ("PORT_ERR", &["port error"], "A port stopped being active: its link went down, or it waits for the subnet manager."),
    ("LID_CHANGE", &["LID change"], "The subnet manager gave the port another LID."),
    ("PKEY_CHANGE", &["P_Key change"], "The subnet manager changed the port's partitions."),
    ("SM_CHANGE", &["SM change"], "Another subnet manager took over."),
    ("SRQ_ERR", &["SRQ error", "SRQ catastrophic error"], "A shared receive queue failed."),
    ("SRQ_LIMIT_REACHED", &["SRQ limit reached"], "A shared receive queue is running low."),
    ("QP_LAST_WQE_REACHED", &["last WQE reached"], "A failed or closed queue pair finished with its shared receive queue."),
    ("CLIENT_REREGISTER", &["client reregister", "client reregistration"],
        "The subnet manager asked for all subscriptions again, as it does when it starts."),
    ("GID_CHANGE", &["GID changed", "GID table change"], "The port's GID table changed."),
    ("WQ_FATAL", &["WQ fatal"], "A work queue failed."),
    ("DEVICE_SPEED_CHANGE", &["device link speed change"], "The device's speed changed."),
];

impl AsyncEvent {
    pub const CQ_ERROR: Self = Self(0);
    pub const QP_FATAL: Self = Self(1);
    pub const QP_REQUEST_ERROR: Self = Self(2);
    pub const QP_ACCESS_ERROR: Self = Self(3);
    pub const PATH_MIGRATION_ERROR: Self = Self(7);
    pub const DEVICE_FATAL: Self = Self(8);
    pub const PORT_ACTIVE: Self = Self(9);
    pub const PORT_ERROR: Self = Self(10);
    pub const SRQ_ERROR: Self = Self(14);
    pub const LAST_WQE_REACHED: Self = Self(16);
    pub const WQ_FATAL: Self = Self(19);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..ROWS.len() as u8).map(Self)
    }

    /// The event of a constant (`IBV_EVENT_PORT_ERR`) or a text as programs print it.
    pub fn named(text: &str) -> Option<Self> {
        let upper = text.trim().to_ascii_uppercase();
        let name = upper.trim_start_matches("IBV_EVENT_").trim_start_matches("IB_EVENT_");
        Self::all().find(|event| {
            event.name() == Some(name)
                || event.texts().iter().any(|own| own.eq_ignore_ascii_case(name))
        })
    }

    /// The constant's name, without `IBV_EVENT_`.
    pub fn name(self) -> Option<&'static str> {
        ROWS.get(usize::from(self.0)).map(|(name, ..)| *name)
    }

    pub fn texts(self) -> &'static [&'static str] {
        ROWS.get(usize::from(self.0)).map_or(&[], |(_, texts, _)| texts)
    }

    pub fn text(self) -> &'static str {
        self.texts().first().unwrap_or(&"unknown")
    }

    pub fn meaning(self) -> Option<&'static str> {
        ROWS.get(usize::from(self.0)).map(|(.., meaning)| *meaning)
    }
}

impl fmt::Display for AsyncEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "async event {}, {}", self.0, self.text())
    }
}
