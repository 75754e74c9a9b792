//! The `{fields}` of templates: what each looks like, and where its value goes.

use std::net::{Ipv6Addr, SocketAddr};
use std::sync::LazyLock;

use super::draft::Draft;
use super::literal::Literal;
use crate::model::Name;
use crate::model::event::Outcome;
use crate::read::carrier::clock;
use crate::read::cursor::{Cursor, is_identifier_byte, is_name_byte, name};
use crate::wire::adapter::LinkLayer;
use crate::wire::async_event::AsyncEvent;
use crate::wire::cqe::ErrorCqe;
use crate::wire::errno::{self, Errno};
use crate::wire::id::{DrPath, Guid, Lid, Qpn};
use crate::wire::mad::attribute::Attribute;
use crate::wire::mad::codes::{AttrId, MadStatus, Method, MgmtClass};
use crate::wire::opensm::{SmError, Trap};
use crate::wire::signal::SIGNALS;
use crate::wire::status::WcStatus;

/// Texts and their codes, the longest text first.
pub type Phrases = LazyLock<Vec<(Literal, u64)>>;

type SetNumber = fn(&mut Draft, u64);
type SetText = fn(&mut Draft, &[u8]);

#[derive(Clone, Copy)]
pub enum Field {
    Number(SetNumber),
    /// A number whose sign does not matter. -1 is a return value, and no match.
    Errno,
    /// As many of these bytes as the rest of the template allows.
    Run(fn(u8) -> bool, SetText),
    /// As little text as the rest of the template needs; as its last piece, the rest of the line.
    Text(SetText),
    Phrase(&'static Phrases, SetNumber),
}

impl Field {
    /// Gives `draft` what was found: `text`, or the `number` that this stands for.
    #[inline]
    pub fn set(self, draft: &mut Draft, text: &[u8], number: u64) {
        match self {
            Self::Number(set) | Self::Phrase(_, set) => set(draft, number),
            Self::Errno => set_errno(draft, number),
            Self::Run(_, set) | Self::Text(set) => set(draft, text),
        }
    }
}

fn phrases(rows: impl Iterator<Item = (String, u64)>) -> Vec<(Literal, u64)> {
    let mut rows: Vec<_> = rows.map(|(text, code)| (Literal::new(text.as_bytes()), code)).collect();
    rows.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.text.len()));
    rows
}

fn spellings(
    prefixes: [&str; 3],
    name: Option<&str>,
    texts: &[&str],
    code: u8,
) -> Vec<(String, u64)> {
    let names = prefixes.map(|prefix| format!("{prefix}{}", name.unwrap_or_default()));
    texts
        .iter()
        .map(|text| (*text).to_owned())
        .chain(names)
        .map(|text| (text, code.into()))
        .collect()
}

pub static STATUSES: Phrases = LazyLock::new(|| {
    phrases(
        WcStatus::all()
            .flat_map(|it| spellings(["IBV_WC_", "IB_WC_", ""], it.name(), it.texts(), it.0)),
    )
});
pub static EVENTS: Phrases = LazyLock::new(|| {
    phrases(
        AsyncEvent::all()
            .flat_map(|it| spellings(["IBV_EVENT_", "IB_EVENT_", ""], it.name(), it.texts(), it.0)),
    )
});
static ERRNOS: Phrases = LazyLock::new(|| {
    phrases(errno::TEXTS.iter().map(|(code, text)| ((*text).to_owned(), (*code).into())))
});

static SIGNAL_TEXTS: Phrases = LazyLock::new(|| {
    let spellings = |(number, name, text): (u32, &str, &str)| {
        [name, text].map(|it| (it.to_owned(), number.into()))
    };
    phrases(SIGNALS.into_iter().flat_map(spellings))
});

fn fill<T>(slot: &mut Option<T>, value: Option<T>) {
    if slot.is_none() {
        *slot = value;
    }
}

fn small<T: TryFrom<u64>>(value: u64) -> Option<T> {
    T::try_from(value).ok()
}

fn parsed<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn is_address_byte(byte: u8) -> bool {
    is_name_byte(byte) || byte == b':'
}

fn is_gid_byte(byte: u8) -> bool {
    byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.')
}

fn without_punctuation(text: &[u8]) -> &[u8] {
    text.strip_suffix(b".").or_else(|| text.strip_suffix(b":")).unwrap_or(text)
}

fn host(text: &[u8]) -> Option<Name> {
    let is_number = text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
    (!is_number).then(|| name(without_punctuation(text)))
}

fn peer(text: &[u8]) -> Option<Name> {
    let text = if text.ends_with(b"::") { text } else { without_punctuation(text) };
    let Some(colon) = text.iter().position(|byte| *byte == b':') else { return host(text) };
    let (first, has_one_colon) = (&text[..colon], !text[colon + 1..].contains(&b':'));
    match parsed::<SocketAddr>(text) {
        Some(address) => Some(address.ip().to_string().into()),
        None => host(if has_one_colon { first } else { text }),
    }
}

/// A GID as an IPv6 address, or as sixteen hex bytes with colons.
fn gid(text: &[u8]) -> Option<Ipv6Addr> {
    let as_bytes = || {
        let digits = str::from_utf8(text).ok()?.replace(':', "");
        u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 32).map(Ipv6Addr::from)
    };
    parsed(text).or_else(as_bytes)
}

/// A route that leaves by port 0 is none: old OpenSM prints zeros for a route that it has lost.
fn path(text: &[u8]) -> Option<DrPath> {
    parsed::<DrPath>(text.strip_suffix(b",").unwrap_or(text))
        .filter(|path| !path.exits().contains(&0))
}

fn outcome(reason: &[u8]) -> Option<Outcome> {
    match reason {
        b"IB_TIMEOUT" => Some(Outcome::Timeout),
        b"IB_CANCELED" => Some(Outcome::Cancelled),
        _ => None,
    }
}

fn mlx4_cqe(draft: &mut Draft, words: &[u8]) {
    let words = words.split(|byte| *byte <= b' ').filter(|word| word.len() == 8).take(8);
    let words = words.filter_map(|word| u32::from_str_radix(str::from_utf8(word).ok()?, 16).ok());
    let bytes: Vec<u8> = words.flat_map(u32::to_be_bytes).collect();
    if let Some(cqe) = bytes.as_array().and_then(ErrorCqe::mlx4) {
        draft.take_cqe(cqe);
    }
}

fn set_errno(draft: &mut Draft, value: u64) {
    fill(&mut draft.errno, small(value).filter(|errno| (1..4096).contains(errno)).map(Errno));
}

fn set_signal(draft: &mut Draft, value: u64) {
    fill(&mut draft.job_mut().signal, small(value));
}

/// The field that templates call `name`.
pub fn named(field: &str) -> Option<Field> {
    use Field::{Number, Phrase, Run, Text};
    macro_rules! number {
        ($member:ident) => {
            |it, n| fill(&mut it.$member, small(n))
        };
        ($member:ident, $make:expr) => {
            |it, n| fill(&mut it.$member, small(n).map($make))
        };
    }
    macro_rules! text {
        ($member:ident, $read:expr) => {
            |it, text| fill(&mut it.$member, $read(text))
        };
    }
    Some(match field {
        "#" => Number(|_, _| ()),
        "_" => Run(|byte| byte > b' ', |_, _| ()),
        ".." => Text(|_, _| ()),
        "pid" => Number(number!(pid)),
        "rank" => Number(number!(rank)),
        "group_rank" => Number(number!(group_rank)),
        "task" => Number(number!(task)),
        "local_rank" => Number(|it, n| fill(&mut it.job_mut().local_rank, small(n))),
        "ranks" => Number(|it, n| fill(&mut it.job_mut().ranks, small(n))),
        "sequence" => Number(|it, n| fill(&mut it.job_mut().sequence, Some(n))),
        "completed" => Number(|it, n| fill(&mut it.job_mut().completed, Some(n))),
        "elements" => Number(|it, n| fill(&mut it.job_mut().elements, Some(n))),
        "signal" => Number(set_signal),
        "signal_text" => Phrase(&SIGNAL_TEXTS, set_signal),
        "time" => Run(|byte| byte > b' ', text!(time, |it| clock::iso(&mut Cursor(it)))),
        "port" => Number(number!(port)),
        "status" => Number(number!(status, WcStatus)),
        "vendor_err" => Number(number!(vendor_err)),
        "syndrome" => Number(|it, n| fill(&mut it.syndrome, small(n).filter(|code| *code != 0))),
        "hw_syndrome" => Number(number!(hw_syndrome)),
        "qpn" => Number(number!(qpn, Qpn)),
        "wqe_counter" => Number(number!(wqe_counter)),
        "event" => Number(number!(event, AsyncEvent)),
        "code" => Number(number!(code)),
        "sm_error" => Number(number!(sm_error, SmError)),
        "trap" => Number(number!(trap, Trap)),
        "class" => Number(number!(mgmt_class, MgmtClass)),
        "method" => Number(number!(method, Method)),
        "attr_id" => Number(number!(attr_id, AttrId)),
        "attr_mod" => Number(number!(attr_mod)),
        "mad_status" => Number(number!(mad_status, MadStatus::of_bits)),
        "lid" => {
            Number(|it, n| fill(&mut it.lid, small(n).map(Lid).filter(|lid| lid.is_unicast())))
        }
        "guid" => Number(number!(guid, Guid)),
        "sender_lid" => Number(number!(sender_lid, Lid)),
        "rise" => Number(|it, n| fill(&mut it.counted_mut().rise, Some(n))),
        "node" => Text(|it, text| fill(&mut it.counted_mut().node, Some(name(text)))),
        "far_node" => Text(|it, text| fill(&mut it.counted_mut().far_node, Some(name(text)))),
        "far_guid" => Number(|it, n| fill(&mut it.counted_mut().far_guid, Some(Guid(n)))),
        "far_port" => Number(|it, n| fill(&mut it.counted_mut().far_port, small(n))),
        // The kernel overwrites the upper half with its agent number.
        "tid" => Number(|it, n| fill(&mut it.tid, Some(n as u32))),
        "errno" => Field::Errno,
        "errno_text" => Phrase(&ERRNOS, set_errno),
        "status_text" => Phrase(&STATUSES, number!(status, WcStatus)),
        "event_text" => Phrase(&EVENTS, number!(event, AsyncEvent)),
        "host" => Run(is_name_byte, text!(host, host)),
        "peer" => Run(is_address_byte, text!(peer, peer)),
        "device" => Run(is_name_byte, text!(device, host)),
        "pci" => Run(is_address_byte, text!(device, host)),
        "call" => Run(is_identifier_byte, |it, text| fill(&mut it.call, Some(name(text)))),
        "word" => Run(is_address_byte, text!(about, host)),
        "list" => Run(
            |byte| is_name_byte(byte) || b"[],".contains(&byte),
            |it, text| fill(&mut it.about, Some(name(text))),
        ),
        "about" => Text(|it, text| {
            fill(&mut it.about, Some(name(text.trim_ascii()).replace('\0', " ").into()))
        }),
        "gid" => Run(is_gid_byte, text!(gid, gid)),
        "peer_gid" => Run(is_gid_byte, text!(peer_gid, gid)),
        "path" => Run(|byte| byte.is_ascii_digit() || byte == b',', text!(dr_path, path)),
        "reason" => Run(is_identifier_byte, text!(outcome, outcome)),
        "link_layer" => Run(is_identifier_byte, |it, text| {
            fill(&mut it.link_layer, LinkLayer::named(&name(text)))
        }),
        "method_name" => {
            Run(is_identifier_byte, |it, text| fill(&mut it.method, Method::named(&name(text))))
        }
        "attr_name" => Run(is_identifier_byte, |it, text| {
            fill(&mut it.attr_id, Attribute::named(&name(text)).map(|it| it.id))
        }),
        "mlx4_cqe" => Run(|byte| byte.is_ascii_hexdigit() || byte <= b' ', mlx4_cqe),
        _ => return None,
    })
}
