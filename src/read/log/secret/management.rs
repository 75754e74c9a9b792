//! The subnet's management keys, as OpenSM and infiniband-diags print them.

use std::ops::Range;

use bstr::ByteSlice;

use super::name::{Name, ends_in, is_among};

/// How infiniband-diags take the M_Key.
pub const KEY_OPTION: &str = " -y 0x";

/// What stands before `key`. OpenSM's `opt_tbl` has the first four, SMInfo and ServiceRecord the
/// next two, and NVIDIA's OpenSM and the other management classes the rest.
const CLASSES: &[&str] =
    &["m", "sm", "sa", "cc", "sminfo", "service", "vs", "n2n", "am", "pm", "bm", "b"];
/// NVIDIA's OpenSM derives the keys of each port from it.
const SEED: &str = "key_mgr_seed";
/// A memory key has 32 bits, and a management key 64.
const MEMORY_KEY_DIGITS: usize = 8;
const FULL_KEY_DIGITS: usize = 16;
/// What may stand between a key's name and its value, besides punctuation.
const LINKS: [&str; 3] = [" is", " of", " with value"];

/// The number at `start`, and how many digits it has.
fn number(text: &[u8], start: usize) -> Option<(Range<usize>, usize)> {
    let length = text[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let word = &text[start..start + length];
    let hex = word.strip_prefix(b"0x").or(word.strip_prefix(b"0X"));
    let digits = hex.unwrap_or(word);
    let is_hex = hex.is_some() || digits.len() == FULL_KEY_DIGITS;
    let is_digit = if is_hex { u8::is_ascii_hexdigit } else { u8::is_ascii_digit };
    (!digits.is_empty() && digits.iter().all(is_digit))
        .then_some((start..start + length, digits.len()))
}

/// The key after the [`KEY_OPTION`] at `start`.
pub fn after_option(text: &[u8], start: usize) -> Option<Range<usize>> {
    Some(number(text, start + KEY_OPTION.len() - "0x".len())?.0)
}

/// The value of `name`, if that is a management key.
pub fn key(name: &Name<'_>) -> Option<Range<usize>> {
    let is_seed = ends_in(name.bytes(), SEED);
    if !is_seed && !ends_in(name.bytes(), "key") {
        return None;
    }
    let link = LINKS.iter().find(|link| name.after().starts_with_str(link));
    let linked = name.range.end + link.map_or(0, |link| link.len());
    let gap = name.text[linked..].iter().take_while(|byte| b" \t.:=([<".contains(byte)).count();
    let (value, digits) = number(name.text, linked + gap)?;

    let stem = &name.text[..name.range.end - "key".len()];
    let joined = stem.last().is_some_and(u8::is_ascii_alphanumeric);
    let stem = if joined { stem } else { &stem[..stem.len().saturating_sub(1)] };
    let class = stem.rsplit(|byte| !byte.is_ascii_alphanumeric()).next().unwrap_or_default();
    // The mlx5 driver's `mkey` and `MKEY` are memory keys, and so are most local and remote keys.
    let is_spelled_as_mlx5 =
        name.bytes().ends_with(b"mkey") && !name.is_option() || name.bytes().ends_with(b"MKEY");
    let may_be_memory_key =
        is_among(class, &["local", "remote"]) || is_among(class, &["m"]) && is_spelled_as_mlx5;
    let is_key = if may_be_memory_key {
        digits > MEMORY_KEY_DIGITS
    } else {
        is_seed || is_among(class, CLASSES) || class.starts_with(b"guid2")
    };
    is_key.then_some(value)
}
