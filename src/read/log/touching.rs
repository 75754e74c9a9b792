//! A host's name with the end of another line stuck to it, as in `loss: 2.113gpu07:411:490`.

use rustc_hash::FxHashSet;

use crate::model::Name;

/// After a number, these letters are as likely to be its unit as the start of a name.
const UNITS: [&str; 9] = ["s", "ms", "us", "it", "KB", "MB", "GB", "MiB", "GiB"];
/// A container is named by this many hex digits, so its name may start with a number.
const CONTAINER_ID: usize = 12;
/// Any further hosts are not remembered.
const MAX_HOSTS: usize = 1 << 16;

fn is_digit(it: char) -> bool {
    it.is_ascii_digit()
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn starts_with_letter(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_alphabetic())
}

/// What follows the number that `word` starts with, such as `2.113` or `1.5e-04`.
fn after_number(word: &str) -> &str {
    let rest = word.trim_start_matches(|it| is_digit(it) || it == '.' || it == '-');
    let exponent = rest.strip_prefix("e-").or_else(|| rest.strip_prefix("E-"));
    let exponent =
        exponent.filter(|digits| rest.len() < word.len() && digits.starts_with(is_digit));
    exponent.map_or(rest, |digits| digits.trim_start_matches(is_digit))
}

/// Whether `word` starts as a name made of an address does, such as `10-0-0-1.pod`.
fn starts_with_address(word: &str) -> bool {
    word.starts_with(is_digit)
        && word[..word.len() - after_number(word).len()].ends_with(['.', '-'])
}

/// Whether `word`, which follows `lead`, is by its looks more than a name.
pub fn is_mixed(lead: &[u8], word: &str) -> bool {
    if starts_with_letter(word) || starts_with_address(word) {
        return word.as_bytes().array_windows().any(|pair| pair == b"..");
    }
    let rest = after_number(word);
    let is_container = word.len() == CONTAINER_ID && is_hex(word);
    let has_point = word[..word.len() - rest.len()].contains('.');
    !rest.is_empty() && !is_container && (!lead.is_empty() || has_point)
}

/// The end of `word` that is named as `neighbour` is: `gpu07` of `readgpu07`, beside `gpu03`.
fn named_like<'a>(word: &'a str, neighbour: &str) -> Option<&'a str> {
    let stem = &neighbour[..neighbour.find(is_digit).filter(|length| *length > 0)?];
    let mut ends = word.match_indices(stem).map(|(start, _)| &word[start..]);
    ends.find(|end| end[stem.len()..].starts_with(is_digit))
}

/// The host that `word` ends in, if its line tells. `neighbour` is the host that wrote `lead`.
pub fn host<'a>(lead: &[u8], word: &'a str, neighbour: Option<&str>) -> Option<&'a str> {
    if let Some(host) = neighbour.and_then(|neighbour| named_like(word, neighbour)) {
        return Some(host);
    }
    let has_small_names = neighbour.is_some_and(|it| !it.contains(char::is_uppercase));
    let host = match lead.last() {
        // Quoted strings and syslog write a line end so.
        Some(b'\\') => word.strip_prefix('n')?,
        Some(b'#') => word.strip_prefix("012")?,
        _ if word.contains("..") => word.rsplit("..").next()?.trim_start_matches('.'),
        _ if starts_with_address(word) => return None,
        _ if !starts_with_letter(word) => {
            let rest = after_number(word);
            let may_be_container = is_hex(rest) && word.len() >= CONTAINER_ID;
            let may_be_unit = UNITS.iter().any(|unit| rest.starts_with(unit));
            Some(rest).filter(|_| !may_be_container && !may_be_unit)?
        }
        _ if has_small_names && word.starts_with(char::is_uppercase) => {
            let rest = word.trim_start_matches(char::is_uppercase);
            // One capital starts a word, whose end is unknown.
            Some(rest).filter(|_| word.len() - rest.len() > 1)?
        }
        // These end a word, where `/` or `(` starts one.
        Some(b']' | b')' | b'}' | b'>' | b'%' | b'!' | b'|') => word,
        _ => return None,
    };
    starts_with_letter(host).then_some(host)
}

/// The hosts that the earlier lines of an input have named unambiguously.
#[derive(Default)]
pub struct KnownHosts(FxHashSet<Name>);

impl KnownHosts {
    pub fn add(&mut self, host: &Name) {
        if !self.0.contains(host) && self.0.len() < MAX_HOSTS {
            self.0.insert(host.clone());
        }
    }

    /// The longest that `word` ends in.
    pub fn ending(&self, word: &str) -> Option<&Name> {
        word.char_indices().find_map(|(start, _)| self.0.get(&word[start..]))
    }
}
