//! Values, in the spellings of every system.

use crate::model::Name;
use crate::model::ethernet::{Priorities, Subnet, Trust};

/// LLDP's strings may be longer, and are then no names.
const MAX_TEXT: usize = 128;

/// Whether the cell says that there is no value.
pub fn is_absent(text: &str) -> bool {
    matches!(
        text,
        "" | "-" | "--" | "N/A" | "n/a" | "NA" | "null" | "not advertised" | "Not received"
    )
}

pub fn text(text: &str) -> Option<Name> {
    let text = text.trim_matches(['"', ' ']);
    // NVUE cuts what does not fit its column.
    (!is_absent(text) && text.len() <= MAX_TEXT && !text.ends_with('…')).then(|| text.into())
}

/// A whole number, perhaps with commas. Of `detected/restored`, the first.
pub fn count(text: &str) -> Option<u64> {
    let mut value = None;
    for byte in text.strip_suffix(".0").unwrap_or(text).bytes() {
        match byte {
            b'0'..=b'9' => {
                value =
                    Some(value.unwrap_or(0u64).checked_mul(10)?.checked_add((byte - b'0').into())?)
            }
            b',' => {}
            b'/' => break,
            _ => return None,
        }
    }
    value
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Up,
    Down,
    SwitchedOff,
}

/// NX-OS cuts its words to the width of their column.
#[rustfmt::skip]
const DOWN: [&str; 12] = [
    "notconnec", "errdisabl", "err-disab", "xcvrabsen", "xcvrinval", "sfpabsent", "sfpinvali",
    "linkflape", "notpresent", "lowerlayerdown", "nooperme", "down",
];

pub fn state(word: &str) -> Option<State> {
    let word = word.trim_end_matches(',');
    let is = |known: &&str| word.eq_ignore_ascii_case(known);
    let starts =
        |known: &&str| word.get(..known.len()).is_some_and(|it| it.eq_ignore_ascii_case(known));
    if word == "U" || ["up", "connected", "enabled"].iter().any(is) {
        Some(State::Up)
    } else if word == "X" || ["disabled", "admindown", "administratively", "admdn"].iter().any(is) {
        Some(State::SwitchedOff)
    } else {
        (matches!(word, "D" | "DN") || DOWN.iter().any(starts)).then_some(State::Down)
    }
}

/// In Mb/s, of `400G`, `100Gbps` or `1000mbps`.
pub fn speed(text: &str) -> Option<u32> {
    let (number, unit) = text.split_at(text.find(['G', 'M', 'm'])?);
    let scale = if unit.starts_with('G') { 1000.0 } else { 1.0 };
    Some((number.trim().parse::<f64>().ok()? * scale) as u32)
}

/// Of `1week(s) 2day(s)`, `3 days, 4 hours`, `2d03h` or `5w1d 02:00`.
pub fn is_a_day_or_more(age: &str) -> bool {
    let unit = age.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
    !age.starts_with('0') && unit.len() < age.len() && unit.starts_with(['d', 'w', 'y'])
}

/// The number in `3`, `UC3` or `TC3`. Multicast queues carry no RoCE.
pub fn priority(text: &str) -> Option<u8> {
    text.trim_start_matches("UC")
        .trim_start_matches("TC")
        .parse()
        .ok()
        .filter(|it| *it < Priorities::COUNT)
}

/// Of `3,4`, `3-4` or `34`.
pub fn priorities(text: &str) -> Option<Priorities> {
    if is_absent(text) || text.eq_ignore_ascii_case("none") {
        return Some(Priorities::default());
    }
    let mut all = Vec::new();
    for piece in text.split([',', ' ']).filter(|it| !it.is_empty()) {
        match piece.split_once('-') {
            Some((first, last)) => all.extend(priority(first)?..=priority(last)?),
            None => all.extend(
                piece.chars().map(|it| Some(it.to_digit(8)? as u8)).collect::<Option<Vec<_>>>()?,
            ),
        }
    }
    Some(all.into_iter().collect())
}

pub fn priority_flags(text: &str) -> Option<Priorities> {
    let flags: Vec<&str> = text.split_whitespace().collect();
    let is_on = |flag: &str| flag == "1" || flag.ends_with(":on") || flag.ends_with(":1");
    let on = (0..).zip(&flags).filter(|(_, flag)| is_on(flag)).map(|(priority, _)| priority);
    (flags.len() == usize::from(Priorities::COUNT)).then(|| on.collect())
}

/// A port that trusts both takes the DSCP of an IP packet.
pub fn trust(text: &str) -> Option<Trust> {
    let text = text.split_whitespace().next()?.to_ascii_lowercase();
    if text.contains("dscp") { Some(Trust::Dscp) } else { (text == "pcp").then_some(Trust::Pcp) }
}

/// Of a number, or of its name in RFC 2474, 2597 or 3246.
pub fn dscp(text: &str) -> Option<u8> {
    let value = match text.as_bytes() {
        b"default" => 0,
        b"EF" => 46,
        [b'C', b'S', class @ b'0'..=b'7'] => 8 * (class - b'0'),
        [b'A', b'F', class @ b'1'..=b'4', drop @ b'1'..=b'3'] => {
            8 * (class - b'0') + 2 * (drop - b'0')
        }
        _ => text.parse().ok()?,
    };
    (value < 64).then_some(value)
}

/// `default` does not say its family, and so is taken for both.
pub fn destinations(text: &str) -> Option<Vec<Subnet>> {
    let texts = if text == "default" { &["0.0.0.0/0", "::/0"][..] } else { &[text][..] };
    texts.iter().map(|it| it.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_may_have_commas_and_never_overflow() {
        let texts = ["18,682", "3/2", "7.0", "99999999999999999999", "1.5", ""];
        assert_eq!(texts.map(count), [Some(18_682), Some(3), Some(7), None, None, None]);
    }

    #[test]
    fn priorities_are_read_in_each_spelling() {
        for text in ["3,4", "3-4", "34"] {
            assert_eq!(priorities(text), Some(Priorities(0x18)));
        }
        assert_eq!(priorities("N/A"), Some(Priorities(0)));
        assert_eq!(priority_flags("0 0 0 1 0 0 0 0"), Some(Priorities(8)));
        assert_eq!(
            priority_flags("0:off 1:off 2:off 3:on 4:off 5:off 6:off 7:off"),
            Some(Priorities(8))
        );
        assert_eq!(priority_flags("0 0 0 1"), None);
    }

    #[test]
    fn ages_are_read_by_their_first_unit() {
        let long = ["1week(s) 1day(s)", "3 days, 4 hours", "2d03h", "5w1d 02:00"];
        assert!(long.into_iter().all(is_a_day_or_more));
        let short = ["00:14:09", "4 hours, 2 minutes", "0d03h", "never", "down"];
        assert!(!short.into_iter().any(is_a_day_or_more));
    }

    #[test]
    fn dscps_have_names() {
        assert_eq!(
            ["AF31", "CS6", "EF", "07", "64"].map(dscp),
            [Some(26), Some(48), Some(46), Some(7), None]
        );
    }
}
