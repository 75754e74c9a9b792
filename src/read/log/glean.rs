//! The device, peer and errno of a message, found without knowing its words.

use std::net::IpAddr;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::grammar::near;
use super::origin::read_device;
use crate::model::Name;
use crate::read::carrier::Carrier;
use crate::read::line::JOINT;
use crate::read::pair::holds_any;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::template::Template;

/// A bare number after "error" may be a library's own code. A negative one is the kernel's errno.
#[rustfmt::skip]
const ERRNOS: &[&str] = &[
    "{errno_text}", "errno{=}{errno}", "error{=}-{errno}", "err{=}-{errno}", "ret{=}-{errno}",
    "rc{=}-{errno}", "failed{=}-{errno}", "failed with -{errno}", "(-{errno})",
];
const BEFORE_PEER: &[&str] = &["peer{=}", "remote{=}", "dest_addr{=}"];
/// "From A to B" does not say which end is the writer's, so these count only if they agree.
const BEFORE_EITHER: &[&str] = &["from ", "to ", "with "];
/// After these, an address is the host's own.
const OF_OWN_ADDRESS: [&str; 3] = ["bind", "listen", "local"];

static ERRNO_CLAUSES: LazyLock<Vec<Template>> =
    LazyLock::new(|| ERRNOS.iter().map(|text| Template::new(text)).collect());
static PEER_CLAUSES: LazyLock<[Vec<Template>; 2]> = LazyLock::new(|| {
    let clause = |word: &&str| Template::new(&format!("{word}{{peer}}"));
    [BEFORE_PEER, BEFORE_EITHER].map(|words| words.iter().map(clause).collect())
});

/// Any word may follow "to", so only an address counts.
fn address_in(message: &[u8], clause: &Template) -> Option<Name> {
    let (mut rest, mut found) = (message, Draft::default());
    let is_address = |peer: &Name| peer.parse::<IpAddr>().is_ok_and(|it| !it.is_unspecified());
    loop {
        rest = &rest[clause.find(rest, &mut found)?.end..];
        if let Some(peer) = found.peer.take().filter(is_address) {
            let before = message[..message.len() - rest.len()].to_ascii_lowercase();
            return Some(peer).filter(|_| !holds_any(&before, &OF_OWN_ADDRESS));
        }
    }
}

fn peer(message: &[u8]) -> Option<Name> {
    let [mut sure, mut either] = PEER_CLAUSES
        .each_ref()
        .map(|clauses| clauses.iter().filter_map(|it| address_in(message, it)));
    sure.next().or_else(|| either.next().filter(|first| either.all(|other| other == *first)))
}

/// Fills in what `draft` lacks from the line that holds `offset`.
pub fn glean(text: &[u8], offset: usize, draft: &mut Draft) {
    let end = text[offset..].find_byte(JOINT).map_or(text.len(), |length| offset + length);
    let message = Carrier::peel(near(&text[..end], offset)).message;
    read_device(message, draft);
    draft.peer = draft.peer.take().or_else(|| peer(message));
    for clause in ERRNO_CLAUSES.iter() {
        if draft.errno.is_none() {
            clause.find(message, draft);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_that_is_surely_the_other_ends_is_a_peer() {
        for (message, wanted) in [
            ("failed to send to 192.0.2.7:4420", Some("192.0.2.7")),
            ("no route from 192.0.2.1 to 192.0.2.7", None),
            ("lost from 192.0.2.1, peer: 192.0.2.7", Some("192.0.2.7")),
            ("cannot bind to 192.0.2.1", None),
        ] {
            assert_eq!(peer(message.as_bytes()).as_deref(), wanted, "{message}");
        }
    }
}
