//! Who wrote a record, and when: what stands before its message.

use std::ops::Range;

use super::glue::{MAX_PREFIX, Prefix, last_bytes};
use super::grammar::MAX_RECORD;
use super::plan::Foresight;
use crate::model::Name;
use crate::model::time::Stamp;
use crate::read::carrier::Carrier;
use crate::read::cursor::{Cursor, is_name_byte, name};
use crate::read::pair::holds_any;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::header::writers;
use crate::read::pattern::rule::Dialect;
use crate::wire::adapter::{DeviceName, Family, LinkLayer};

/// What a wrapping around the whole line told.
#[derive(Default)]
pub struct Origin {
    pub time: Option<Stamp>,
    pub host: Option<Name>,
}

impl Origin {
    pub fn fill(&self, draft: &mut Draft) {
        if draft.time.is_none() && self.time.is_some() {
            draft.time = self.time;
        }
        if draft.host.is_none() && self.host.is_some() {
            draft.host.clone_from(&self.host);
        }
    }
}

/// The RDMA core puts this before a device's name, whatever it has been renamed to.
const CORE: &[u8] = b"infiniband";

#[inline]
fn may_be_device(word: &[u8]) -> bool {
    matches!(word, [b'<' | b'0'..=b'9' | b'a'..=b's', _, _, ..])
        && word.iter().any(u8::is_ascii_digit)
}

/// The part of `prefix` that [`read_device`] needs, whichever decimal digits it has.
pub fn device_part(prefix: &[u8]) -> Range<usize> {
    let (mut part, mut start, mut previous) = (None::<Range<usize>>, 0, &[][..]);
    for word in prefix.split(|byte| *byte == b' ') {
        let name = Cursor(word).take_while(is_name_byte);
        let is_other = word.get(4) != Some(&b':')
            && !word.starts_with(b"<")
            && !name.iter().any(u8::is_ascii_digit)
            && DeviceName::classify(name).is_none();
        if word == CORE || previous == CORE || may_be_device(word) && !is_other {
            part = Some(part.map_or(start, |part| part.start)..start + word.len());
        }
        (start, previous) = (start + word.len() + 1, word);
    }
    part.unwrap_or_default()
}

/// Takes the adapter from a prefix such as `hfi1 0000:01:00.0: hfi1_0: `.
pub fn read_device(prefix: &[u8], draft: &mut Draft) {
    let mut best: Option<(DeviceName, &[u8], Option<u8>)> = None;
    let mut previous: &[u8] = &[];
    for word in prefix.split(|byte| *byte == b' ') {
        let follows_core = std::mem::replace(&mut previous, word) == CORE;
        if !follows_core && !may_be_device(word) {
            continue;
        }
        let mut cursor = Cursor(word.strip_prefix(b"<").unwrap_or(word));
        let address = cursor.attempt(|it| {
            (it.0.get(4) == Some(&b':') && it.0.get(10) == Some(&b'.') && it.0.len() > 11)
                .then(|| it.take(12))
        });
        let device = address.unwrap_or_else(|| cursor.take_while(is_name_byte));
        let is_announced = follows_core && cursor.peek() == Some(b':');
        let is_host = draft.host.as_ref().is_some_and(|host| host.as_bytes() == device);
        let is_file = address.is_none() && device.ends_with(b".c");
        let kind = if is_announced { Some(DeviceName::Rdma) } else { DeviceName::classify(device) };
        let Some(kind) = kind.filter(|_| !is_host && !is_file) else { continue };
        draft.family = draft.family.or_else(|| Family::from_name(str::from_utf8(device).ok()?));
        // The driver gives the PCI address too, which hides the interface's telling name.
        if kind == DeviceName::Netdev && matches!(best, Some((DeviceName::Pci, ..))) {
            draft.link_layer = draft.link_layer.or(LinkLayer::of_interface(device));
        }
        if kind != DeviceName::Driver && best.is_none_or(|(known, ..)| kind < known) {
            let port =
                cursor.expect(":").or_else(|| cursor.expect("/")).and_then(|()| cursor.decimal());
            best = Some((kind, device, port.filter(|_| kind == DeviceName::Rdma)));
        }
    }
    if let Some((_, device, port)) = best.filter(|_| draft.device.is_none()) {
        (draft.device, draft.port) = (Some(name(device)), draft.port.or(port));
    }
}

/// Fills in what `prefix` tells. The program's word for its host counts more than a carrier's,
/// which may name the host that gathered the output.
pub fn read(dialect: &Dialect, prefix: &[u8], draft: &mut Draft) {
    read_peeled(dialect, Carrier::peel(prefix), Foresight::default(), draft);
}

/// The same, for a prefix whose carriers are off.
pub fn read_peeled(
    dialect: &Dialect,
    line: Carrier<'_>,
    foresight: Foresight<'_>,
    draft: &mut Draft,
) {
    let Prefix { carrier, writer, touching } = Prefix::of(&dialect.headers, line);
    let own = last_bytes(carrier.message);
    for template in dialect.prefixes.iter().filter(|it| foresight.may_hold(it)) {
        template.find(own, draft);
    }
    if let Some(writer) = writer {
        if draft.host.is_none() {
            (draft.host, draft.touching) = (writer.host, touching);
        }
        (draft.pid, draft.rank) = (draft.pid.or(writer.pid), draft.rank.or(writer.rank));
    }
    take_carrier(&carrier, draft);
    read_device(own, draft);
}

/// Fills in what `carrier` tells, and `draft` lacks.
pub fn take_carrier(carrier: &Carrier<'_>, draft: &mut Draft) {
    (draft.rank, draft.task) = (draft.rank.or(carrier.rank), draft.task.or(carrier.task));
    draft.time = draft.time.or(carrier.time);
    if let (None, Some(host)) = (&draft.host, carrier.host) {
        draft.host = Some(name(host));
    }
    draft.pid = draft.pid.or(carrier.thread);
    if let Some(local_rank) = carrier.local_rank {
        draft.job_mut().local_rank.get_or_insert(local_rank);
    }
    if carrier.is_syslog {
        draft.in_system_log = Some(true);
    }
}

/// The same as [`read`], for a `prefix` that holds other matches in `earlier`. They may be of the
/// same line, or of one that lost its end.
pub fn read_after(dialect: &Dialect, prefix: &[u8], earlier: Range<usize>, draft: &mut Draft) {
    let between = &prefix[earlier.end..];
    if writers(&dialect.headers, last_bytes(between)).next().is_some() {
        return read(dialect, prefix, draft);
    }
    let mut tails =
        (between.len().saturating_sub(MAX_PREFIX)..between.len()).map(|start| &between[start..]);
    let timed = tails.find(|tail| Carrier::peel(tail).time.is_some());
    read(dialect, timed.unwrap_or(between), draft);
    let ranks = (draft.rank, draft.task);
    read(dialect, &prefix[..earlier.start.min(MAX_RECORD)], draft);
    if timed.is_some() {
        (draft.rank, draft.task) = ranks;
    }
}

/// The same as [`read`], for a prefix that may have begun on the line `before`.
pub fn read_wrapped(dialect: &Dialect, before: &[u8], prefix: &[u8], draft: &mut Draft) {
    // A line that names its own device, host or program is no remainder of another.
    if draft.device.is_none()
        && draft.touching.is_none()
        && !holds_any(last_bytes(prefix), dialect.marks)
    {
        read(dialect, &[before, b" ", Carrier::peel(prefix).message].concat(), draft);
    }
}
