//! The tokens of one line of JSON, which need not be whole.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::Deserializer;

pub enum Token<'a> {
    Open,
    Close,
    OpenList,
    CloseList,
    Key(Cow<'a, str>),
    /// A string, a number or a truth value, as text.
    Value(Cow<'a, str>),
}

/// The scalar that starts `text`, and what follows it.
fn scalar(text: &str) -> Option<(Cow<'_, str>, &str)> {
    // Python writes these, and the members after one still count.
    if let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(|it| text.starts_with(it))
    {
        return Some(("null".into(), &text[word.len()..]));
    }
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (raw, rest) = text.split_at(values.byte_offset());
    let value = match raw.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(quoted) if quoted.contains('\\') => Cow::Owned(serde_json::from_str(raw).ok()?),
        quoted => Cow::Borrowed(quoted.unwrap_or(raw)),
    };
    Some((value, rest))
}

/// The tokens of `line`, up to where it ceases to be JSON.
pub fn tokens(mut line: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        line = line.trim_start_matches([',', ' ', '\t']);
        let token = match line.bytes().next()? {
            b'{' => Token::Open,
            b'}' => Token::Close,
            b'[' => Token::OpenList,
            b']' => Token::CloseList,
            _ => {
                let (value, rest) = scalar(line)?;
                let after_key = rest.trim_ascii_start().strip_prefix(':');
                line = after_key.unwrap_or(rest);
                return Some(if after_key.is_some() {
                    Token::Key(value)
                } else {
                    Token::Value(value)
                });
            }
        };
        line = &line[1..];
        Some(token)
    })
}
