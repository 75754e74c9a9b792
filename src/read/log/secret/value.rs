//! Where a secret's value starts and ends.

use std::ops::Range;

use bstr::ByteSlice;

use super::MASK;
use super::name::{ESCAPED_AMPERSAND, Name, ends_in, is_among};

/// These say only whether there is a secret.
const SWITCHES: &[&str] = &["true", "false", "none", "null", "nil"];
/// The word before the credentials in an `Authorization` header.
const SCHEMES: &[&str] = &["bearer", "basic", "token", "negotiate", "ntlm", "apikey"];
/// After `Bearer` with no header's name, a shorter word is taken for prose.
const MIN_BEARER_TOKEN: usize = 8;
/// At the end of a word, these belong to the text around it.
const PUNCTUATION: &[u8] = b",;:)]}'\\";

fn skip(text: &[u8], from: usize, bytes: &[u8]) -> usize {
    from + text[from..].iter().take_while(|byte| bytes.contains(byte)).count()
}

fn word_end(text: &[u8], start: usize) -> usize {
    let is_end = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'"';
    text[start..].iter().position(is_end).map_or(text.len(), |length| start + length)
}

/// Where the value starts, if `name` is given one.
fn start(name: &Name<'_>) -> Option<usize> {
    let text = name.text;
    let closed = skip(text, name.range.end, b"\\\"']");
    let (is_quoted, next) = (closed > name.range.end, skip(text, closed, b" \t"));
    let start = match &text[next..] {
        [b':', b':', ..] => return None,
        // A path before a colon is what a message is about.
        [b':', ..] if name.before().ends_with(b"/") => return None,
        [b'=', b'>', ..] | [b':', b'=', ..] => next + 2,
        [b'=' | b':', ..] => next + 1,
        // A list of arguments, a pair, or Kubernetes's `"name": "TOKEN", "value": ...`.
        [b',', ..] if is_quoted && (name.is_option() || name.is_variable()) => {
            let member = skip(text, next + 1, b" \\\"'");
            let colon = text[member..].starts_with(b"value").then(|| member + b"value".len());
            let colon = colon.map(|end| skip(text, end, b"\\\"'"));
            colon.filter(|colon| text.get(*colon) == Some(&b':')).unwrap_or(next) + 1
        }
        [b'-', b'-', ..] => return None,
        _ if name.is_option() && next > closed => next,
        _ => return None,
    };
    Some(skip(text, start, b" \t"))
}

/// What stands between the quotes that open at `start`. JSON within JSON escapes its quotes.
fn quoted(text: &[u8], start: usize) -> Option<Range<usize>> {
    let is_python_bytes = matches!(text[start..], [b'b', b'"' | b'\'', ..]);
    let start = start + usize::from(is_python_bytes);
    let opening = skip(text, start, b"\\");
    let (depth, quote) = (opening - start, *text.get(opening).filter(|it| b"\"'".contains(it))?);
    let mut backslashes = 0;
    for (index, byte) in text.iter().enumerate().skip(opening + 1) {
        if *byte == quote && backslashes % (2 * depth + 2) == depth {
            return Some(opening + 1..index - depth);
        }
        backslashes = if *byte == b'\\' { backslashes + 1 } else { 0 };
    }
    Some(opening + 1..text.len())
}

fn bare(text: &[u8], start: usize, end: usize) -> Range<usize> {
    start..end - text[start..end].iter().rev().take_while(|it| PUNCTUATION.contains(it)).count()
}

fn word(text: &[u8], start: usize) -> Range<usize> {
    bare(text, start, word_end(text, start))
}

fn unquoted(name: &Name<'_>, start: usize) -> Option<Range<usize>> {
    let text = name.text;
    if name.is_in_query() {
        let is_end = |index: &usize| {
            let rest = &text[*index..];
            b"&#\" \t".contains(&rest[0]) || rest.starts_with(ESCAPED_AMPERSAND)
        };
        return Some(bare(text, start, (start..text.len()).find(is_end).unwrap_or(text.len())));
    }
    let mut end = word_end(text, start);
    match &text[start..] {
        // The members of an object are judged by their own names.
        [b'{', b'"' | b'\'' | b'\\' | b' ' | b'}', ..] => return None,
        [b'[', b'"' | b'\'' | b'\\', list @ ..] => {
            let end = list.find_byte(b']').map_or(text.len(), |length| start + 2 + length);
            return Some(start + 1..end);
        }
        [b'/', ..] if name.bytes() == b"PWD" => return None,
        _ if is_among(&text[start..end], SCHEMES) && end < text.len() => {
            return Some(word(text, skip(text, end, b" ")));
        }
        _ => {}
    }
    while ends_in(name.bytes(), "cookie") && text[..end].ends_with(b";") && end < text.len() {
        end = word_end(text, end + 1);
    }
    Some(bare(text, start, end))
}

fn is_masked(text: &[u8], value: &Range<usize>) -> bool {
    let rest = &text[value.start..];
    rest.strip_prefix(b"[").unwrap_or(rest).starts_with(MASK.as_bytes())
}

/// The value of `name`, if that is a secret.
pub fn of(name: &Name<'_>) -> Option<Range<usize>> {
    let text = name.text;
    let value = if is_among(name.bytes(), &["bearer"]) && name.after().starts_with(b" ") {
        Some(word(text, name.range.end + 1)).filter(|token| token.len() >= MIN_BEARER_TOKEN)?
    } else {
        let start = start(name).filter(|_| name.is_of_secret())?;
        quoted(text, start).or_else(|| unquoted(name, start))?
    };
    let tells_nothing = value.is_empty() || is_among(&text[value.clone()], SWITCHES);
    (!tells_nothing && !is_masked(text, &value)).then_some(value)
}

/// Whether what follows a colon in a URL can be a port, with punctuation after it.
fn is_port(text: &[u8]) -> bool {
    let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    text.is_empty() || text[..length].to_str().is_ok_and(|digits| digits.parse::<u16>().is_ok())
}

/// The user and password of the URL whose authority begins at `start`. A user may be a token.
pub fn userinfo(text: &[u8], start: usize) -> Option<Range<usize>> {
    let is_end = |index: &usize| {
        b"\" \t".contains(&text[*index]) || text[*index..].starts_with(super::URL.as_bytes())
    };
    let url = &text[start..(start..text.len()).find(is_end).unwrap_or(text.len())];
    let authority = &url[..url.find_byteset(b"/?#").unwrap_or(url.len())];
    // People do not escape a slash in a password, and an old sample may end within one.
    let after_colon = authority.split_once_str(":").map(|(_, rest)| rest);
    let has_password =
        !authority.starts_with(b"[") && after_colon.is_some_and(|rest| !is_port(rest));
    let is_cut_off = start + authority.len() == text.len();
    let length = match authority.rfind_byte(b'@') {
        Some(length) => length,
        None if has_password => url.rfind_byte(b'@').or(is_cut_off.then_some(url.len()))?,
        None => return None,
    };
    (length > 0).then_some(start..start + length)
}
