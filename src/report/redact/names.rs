//! Stand-ins for names: those that the evidence gives, and what has the shape of one.

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Captures;

use super::key::{Key, starts_with_stand_in};
use super::known::Known;
use crate::model::host::short;
use crate::read::tool::pattern;
use crate::read::{hostlist, node_name};
use crate::wire::adapter::DeviceName;
use crate::wire::interface::InterfaceKind;

/// The hosts of a longer list are not spelled out.
const MAX_LISTED: u64 = 64;
/// Words that end in a number, and name no host.
const TECHNICAL: &str = "mlx hfi psm ipv cuda rocm python gcc sha md crc utf float bfloat int uint fp bf x rank \
    default dim layer port lane prio pri pfc bin vl sl qp tc uc gen cxgb rxe irdma efa ib eth etp swp bond \
    vlan tcp ucx libfabric roce rocev log pg uverbs umad issm nvme nfs smb el ofed rhel v c d ko2iblnd \
    o2ib hca connectx cx mt mqm msb gpu cpu numa core xid i2c ssh base dma opx e p u l s t";

const SHAPES: &str = concat!(
    r#"(?<url>://[^\s"'<>)\]]+)"#,
    r#"|(?<lead>^|[\s"'=(\[,])(?<path>(?:~[\w-]*|\.\.?)?/[\w.+@%=~-]+(?:/[\w.+@%=~-]*)*)"#,
    r"|(?<user>[A-Za-z_][\w.-]*)@(?<at>[A-Za-z][A-Za-z0-9-]*)",
    r"|MF0;(?<switch>[\w.-]+)|(?<described>[\w.-]+) HCA-",
    r"|(?<domain>\b[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|edu|gov|mil|io|ai|cloud|corp|lan|local|localdomain|internal|cluster)\b(?:\.[a-z]{2}\b)?",
    r"|\b[\w-]+(?:\.[\w-]+)+\.(?:at|au|be|br|ca|ch|cn|cz|de|dk|es|eu|fi|fr|il|in|it|jp|kr|nl|no|pl|ru|se|sg|tw|uk|us)\b)",
);
const LIST: &str = r"[A-Za-z][\w.-]*(?:\[[0-9]+[0-9,/-]*\][\w.-]*)+";
const NUMBERED: &str = r"\b[A-Za-z][A-Za-z0-9-]*[0-9][a-z]?\b";

pub struct Names {
    finder: AhoCorasick,
    /// Each name with its kind, sorted, as the finder numbers them.
    known: Vec<(String, &'static str)>,
}

/// Whether a word that nothing calls a host may yet be one. A GPU has one digit, and a host more.
fn may_be_host(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    let is_short_number = word.len() - stem.len() < 2
        || !["gpu", "cpu", "c", "d", "e", "p", "u", "l", "s", "t"].contains(&stem);
    let is_technical = TECHNICAL.split_whitespace().any(|it| it == stem) && is_short_number;
    (word.starts_with(|c: char| c.is_ascii_lowercase())
        || node_name::is_certain(word)
        || node_name::is_switch(word))
        && !is_technical
        && !word.bytes().all(|it| it.is_ascii_hexdigit())
        && DeviceName::classify(word.as_bytes()).is_none()
        && !matches!(InterfaceKind::of(word), InterfaceKind::SwitchPort | InterfaceKind::HostPort)
}

fn is_of_system(path: &str) -> bool {
    let common = ["/sys/", "/proc/", "/dev/", "/etc/", "/var/log/", "/var/cache/opensm", "/boot/"];
    common.iter().any(|it| path.starts_with(it))
}

impl Names {
    pub fn of(Known(kinds): Known) -> Self {
        let known = Vec::from_iter(kinds);
        let mut builder = AhoCorasick::builder();
        let finder = builder.ascii_case_insensitive(true).match_kind(MatchKind::Standard);
        let finder = finder.build(known.iter().map(|(name, _)| name)).expect("evidence is bounded");
        Self { finder, known }
    }

    fn is_known(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        self.known.binary_search_by(|(known, _)| known.cmp(&name)).is_ok()
    }

    /// `mlx5_[0-3]` and `sshd[4711]` stay as they are.
    fn without_lists(&self, key: &Key, text: &str) -> String {
        let replaced = pattern!(LIST).replace_all(text, |it: &Captures<'_>| {
            let list = it[0].trim_end_matches(['.', '-']);
            let first = list.split(['[', ']']).enumerate().map(|(index, piece)| {
                if index % 2 == 0 {
                    piece
                } else {
                    piece.split([',', '-', '/']).next().unwrap_or(piece)
                }
            });
            let first = String::from_iter(first);
            let first = first.split('.').next().unwrap_or_default();
            let is_of_hosts =
                self.is_known(first) || list.contains([',', '-']) && may_be_host(first);
            if !is_of_hosts {
                return it[0].to_owned();
            }
            let names =
                hostlist::parse(list, MAX_LISTED).map(|all| Vec::from_iter(all.iter()).join(","));
            let names = names.map(|it| {
                it.split(',').map(|it| key.word("node", short(it))).collect::<Vec<_>>().join(",")
            });
            names.unwrap_or_else(|_| key.word("nodes", list)) + &it[0][list.len()..]
        });
        replaced.into_owned()
    }

    /// A numbered name may be glued to the word before it, and no other may.
    fn without_known(&self, key: &Key, text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
        let bytes = text.as_bytes();
        let mut found: Vec<_> = self
            .finder
            .find_overlapping_iter(text)
            .filter(|it| {
                let (name, kind) = &self.known[it.pattern()];
                let is_numbered = name.len() > 3 && name.ends_with(|c: char| c.is_ascii_digit());
                let joins = |it: &u8| {
                    if is_numbered { it.is_ascii_digit() } else { it.is_ascii_alphanumeric() }
                };
                let is_joined = !is_numbered && bytes[..it.start()].last().is_some_and(joins)
                    || bytes.get(it.end()).is_some_and(joins);
                is_wanted(kind) && !is_joined
            })
            .collect();
        found.sort_by_key(|it| (it.start(), std::cmp::Reverse(it.end())));
        let (mut redacted, mut end) = (String::new(), 0);
        for it in found {
            if it.start() >= end {
                let (name, kind) = &self.known[it.pattern()];
                redacted += &text[end..it.start()];
                redacted += &key.word(kind, name);
                end = it.end();
            }
        }
        redacted + &text[end..]
    }

    fn without_shapes(key: &Key, text: &str) -> String {
        let host = |name: &str| {
            if starts_with_stand_in(name) { name.to_owned() } else { key.word("node", short(name)) }
        };
        let replaced = pattern!(SHAPES).replace_all(text, |it: &Captures<'_>| {
            let group = |name| it.name(name).map(|it| it.as_str());
            if let Some(url) = group("url") {
                format!("://{}", key.word("url", url))
            } else if let Some(path) = group("path").filter(|it| {
                !is_of_system(it) && !starts_with_stand_in(it.trim_start_matches(['.', '/']))
            }) {
                format!("{}/{}", &it["lead"], key.word("path", path))
            } else if let Some(user) = group("user").filter(|_| {
                !["o2ib", "tcp", "kfi", "gni"].iter().any(|net| it["at"].starts_with(net))
            }) {
                format!("{}@{}", key.word("user", user), host(&it["at"]))
            } else if let Some(name) = group("switch") {
                format!("MF0;{}", host(name))
            } else if let Some(name) = group("described") {
                format!("{} HCA-", host(name))
            } else {
                group("domain").map_or_else(|| it[0].to_owned(), host)
            }
        });
        replaced.into_owned()
    }

    pub fn without_names(&self, key: &Key, text: &str) -> String {
        let text = self.without_known(key, text, |kind| kind != "node" && kind != "domain");
        let text = Self::without_shapes(key, &self.without_lists(key, &text));
        let text = self.without_known(key, &text, |kind| kind == "node" || kind == "domain");
        let replaced = pattern!(NUMBERED).replace_all(&text, |it: &Captures<'_>| {
            // An IPoIB name is its host's with an affix.
            let is_done = starts_with_stand_in(&it[0]);
            if !is_done && may_be_host(&it[0]) {
                key.word("node", &it[0])
            } else {
                it[0].to_owned()
            }
        });
        replaced.into_owned()
    }
}
