//! What a diagnosis could not check.

use super::identity::Identities;
use crate::model::omission::{Omission, OmissionKind};
use crate::wire::number::counted;

pub fn of(identities: &Identities<'_>) -> Vec<Omission> {
    let mut omissions = Vec::new();
    let views = identities.hosts.views.values();
    let partly_read = views.filter(|view| !view.now.unread.is_empty()).count();
    if partly_read > 0 {
        omissions.push(Omission {
            kind: OmissionKind::Unchecked,
            count: partly_read as u64,
            text: format!("Not all could be read on {}.", counted(partly_read, "host")),
        });
    }
    omissions
}
