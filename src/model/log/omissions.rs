//! Says what was shed.

use std::collections::BTreeMap;

use super::kind::Priority;
use super::{Key, LogEvidence, Loss};
use crate::model::omission::{Omission, OmissionKind};
use crate::model::topic::{Kind, Topic};
use crate::wire::number::{counted, grouped};

/// What to call a record of `key`.
fn noun(key: &Key) -> &'static str {
    match (Priority::of(&key.signature), key.signature.topic.kind()) {
        (Priority::Routine, _) => "routine record",
        (Priority::Echo, Kind::CompletionError) => "flushed completion",
        (Priority::Echo, _) => "closed connection",
        (_, Kind::CompletionError) => "completion error",
        (_, Kind::AsyncEvent) => "async event",
        (_, Kind::VerbsError) => "failed call",
        (_, Kind::CmError) => "connection error",
        (_, Kind::LinkEvent) => "link event",
        (_, Kind::DeviceError) => "adapter error",
        (_, Kind::MadError) => "failed MAD",
        (_, Kind::SmEvent) => "subnet manager event",
        _ if key.signature.topic == Topic::GpuXid => "GPU Xid",
        (_, Kind::HostEvent) => "host event",
    }
}

fn how_counted(loss: Loss) -> &'static str {
    match loss {
        Loss::Nothing => "whole",
        Loss::Minute | Loss::Hour | Loss::Day => "by the hour or longer",
        Loss::Particulars => "with both ends, but without free text or lesser codes",
        Loss::Peer => "without a peer or route",
        Loss::Device => "without a peer or adapter",
        Loss::Host => "without a peer or host",
        Loss::Input => "without a peer, host or input",
    }
}

impl LogEvidence {
    /// What was given up to stay within the limits.
    pub fn omissions(&self) -> Vec<Omission> {
        let mut shed: BTreeMap<&str, BTreeMap<Loss, u64>> = BTreeMap::new();
        for (key, tally) in self.groups.iter().filter(|(key, _)| key.loss != Loss::Nothing) {
            let losses = shed.entry(noun(key)).or_default();
            *losses.entry(key.loss.max(Loss::Day)).or_default() += tally.count;
        }
        let of_records = shed.into_iter().map(|(noun, losses)| {
            let count = losses.values().sum();
            let parts = losses
                .into_iter()
                .map(|(loss, count)| format!("{} {}", grouped(count), how_counted(loss)));
            let parts = parts.collect::<Vec<_>>().join("; ");
            let records = counted(count, noun);
            (count, format!("{records} were too varied to keep whole. Counted {parts}."))
        });
        let of_facts = self.facts.lost().map(|(lost, given)| {
            let text = format!(
                "Left out {} of {} facts about hosts, such as addresses and start times: \
                 first copies and those of healthy jobs, then the oldest.",
                grouped(lost),
                grouped(given)
            );
            (lost, text)
        });
        of_records
            .chain(of_facts)
            .map(|(count, text)| Omission { kind: OmissionKind::OverLimit, count, text })
            .collect()
    }
}
