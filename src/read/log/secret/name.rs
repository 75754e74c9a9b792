//! Which variables, options and members are named like secrets.

use std::ops::Range;

use crate::read::cursor::is_name_byte;

/// These name a secret wherever they stand in a name, also as the end of a word: `PGPASSWORD`.
const STRONG: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "secret",
    "secrets",
    "credential",
    "credentials",
    "creds",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "accountkey",
    "authkey",
    "authorization",
    "jwt",
    "psk",
];
/// These have other meanings too. They count at the end of a name, or anywhere in a variable's.
const WEAK: &[&str] =
    &["token", "key", "pass", "pwd", "pw", "auth", "cookie", "pat", "sas", "bearer"];
/// A variable's name may join a weak word to another, as `DBPASS` does. These are no such names.
const NOT_JOINED: &[&str] = &["rkey", "lkey", "pkey", "qkey", "mkey", "bypass", "compass"];
/// Alone and in lower case, these are words of a sentence or of a program's own data.
const PROSE: &[&str] = &["key", "pass", "auth", "bearer"];
/// After these, `key`, `keys` and `tokens` are secrets wherever they stand.
const OF_ACCESS: &[&str] = &["api", "access", "private", "auth"];
/// After these, a weak word is RDMA's, a model's or a database's.
const HARMLESS_BEFORE: &[&str] = &[
    "r",
    "l",
    "p",
    "q",
    "remote",
    "local",
    "mr",
    "mem",
    "memory",
    "partition",
    "public",
    "cache",
    "sort",
    "primary",
    "per",
    "first",
    "last",
    "next",
    "max",
    "min",
    "num",
    "eos",
    "bos",
    "pad",
    "unk",
    "sep",
    "mask",
    "forward",
    "backward",
];
/// A name that ends in one of these tells about a secret, or is a file's.
const HARMLESS_LAST: &[&str] = &[
    "file", "path", "dir", "url", "sock", "name", "type", "method", "mode", "len", "length",
    "size", "count", "limit", "index", "timeout", "period", "level", "enable", "enabled", "py",
    "c", "cc", "cpp", "h", "go", "rs", "json", "yaml", "txt",
];
/// Elsewhere than in a URL's query, these are signals and checksums.
const IN_QUERY: &[&str] = &["sig", "signature"];

/// How JSON from Go writes `&`.
pub const ESCAPED_AMPERSAND: &[u8] = br"\u0026";

/// A name within its line.
pub struct Name<'a> {
    pub text: &'a [u8],
    pub range: Range<usize>,
}

pub fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

pub fn ends_in(word: &[u8], end: &str) -> bool {
    let start = word.len().checked_sub(end.len());
    start.is_some_and(|start| word[start..].eq_ignore_ascii_case(end.as_bytes()))
}

impl<'a> Name<'a> {
    /// The whole name of which `part` is a piece.
    pub fn around(text: &'a [u8], part: Range<usize>) -> Self {
        let start = part.start
            - text[..part.start].iter().rev().take_while(|it| is_name_byte(**it)).count();
        let mut end =
            part.end + text[part.end..].iter().take_while(|it| is_name_byte(**it)).count();
        // Dumps lead from a name to its value with dots.
        if let Some(dots) = text[part.end..end].windows(2).position(|pair| pair == b"..") {
            end = part.end + dots;
        }
        let is_escaped = start > 0 && text[start - 1..].starts_with(ESCAPED_AMPERSAND);
        Self { text, range: start + if is_escaped { ESCAPED_AMPERSAND.len() - 1 } else { 0 }..end }
    }

    pub fn bytes(&self) -> &'a [u8] {
        &self.text[self.range.clone()]
    }

    pub fn before(&self) -> &'a [u8] {
        &self.text[..self.range.start]
    }

    pub fn after(&self) -> &'a [u8] {
        &self.text[self.range.end..]
    }

    pub fn is_option(&self) -> bool {
        self.bytes().starts_with(b"-")
    }

    /// Whether it is written as the environment's variables are.
    pub fn is_variable(&self) -> bool {
        !self.bytes().iter().any(u8::is_ascii_lowercase)
    }

    pub fn is_in_query(&self) -> bool {
        let marks: [&[u8]; 4] = [b"?", b"&", b"&amp;", ESCAPED_AMPERSAND];
        marks.iter().any(|mark| self.before().ends_with(mark)) && self.after().starts_with(b"=")
    }

    /// Its runs of letters, with `camelCase` taken apart.
    fn words(&self) -> impl Iterator<Item = &'a [u8]> {
        let is_one_word = |a: &u8, b: &u8| !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
        let runs = self.bytes().split(|byte| !byte.is_ascii_alphabetic());
        runs.flat_map(move |run| run.chunk_by(is_one_word))
    }

    pub fn is_of_secret(&self) -> bool {
        let words: Vec<&[u8]> = self.words().collect();
        let Some(last) = words.last().filter(|last| !is_among(last, HARMLESS_LAST)) else {
            return false;
        };
        if is_among(last, IN_QUERY) {
            return self.is_in_query();
        } else if words.len() == 1 && is_among(last, PROSE) {
            let is_assigned = self.after().starts_with(b"=");
            let is_data = is_among(last, &["key"]) && !self.is_variable() && !self.is_in_query();
            return self.is_option() || is_assigned && !is_data;
        }
        let is_variable = self.is_variable();
        words.iter().enumerate().any(|(index, word)| {
            let follows = |list| index > 0 && is_among(words[index - 1], list);
            let is_joined = is_variable
                && (ends_in(word, "key") || ends_in(word, "pass"))
                && !is_among(word, NOT_JOINED);
            let is_weak = is_among(word, WEAK) || ends_in(word, "token") || is_joined;
            STRONG.iter().any(|strong| ends_in(word, strong))
                || follows(OF_ACCESS) && is_among(word, &["key", "keys", "tokens"])
                || is_weak && !follows(HARMLESS_BEFORE) && (is_variable || index + 1 == words.len())
        })
    }
}
