//! A line that only tells the time, as `date` and a switch's `show clock` print it.

use jiff::civil::{DateTime, Time};

use crate::model::time::{Clock, Stamp};
use crate::read::carrier::clock::{self, MONTHS};
use crate::read::cursor::Cursor;

const MAX_BYTES: usize = 48;
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// Locales and systems put the same words in different orders.
fn of_words(text: &str) -> Option<Stamp> {
    let (mut time, mut month, mut day, mut year) = (None, None, None, None);
    let (mut clock, mut is_afternoon, mut has_weekday) = (Clock::Local, None, false);
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        match word.as_bytes() {
            [_, _, b':', ..] => time = Some(word.parse::<Time>().ok()?),
            [b'0'..=b'9', _, _, _] => year = Some(word.parse().ok()?),
            [b'0'..=b'9', ..] => day = Some(word.parse().ok()?),
            b"AM" | b"PM" => is_afternoon = Some(word == "PM"),
            b"UTC" | b"GMT" => clock = Clock::Utc,
            _ if WEEKDAYS.contains(&word) => has_weekday = true,
            _ if MONTHS.contains(&word) => {
                month = (1..).zip(MONTHS).find(|(_, it)| *it == word).map(|(it, _)| it)
            }
            // Another zone.
            letters if letters.len() <= 5 && letters.iter().all(u8::is_ascii_uppercase) => {}
            _ => return None,
        }
    }
    let time = time.filter(|_| has_weekday)?;
    let hour = is_afternoon.map_or(time.hour(), |it| time.hour() % 12 + 12 * i8::from(it));
    Some(Stamp::on(
        clock,
        DateTime::new(year?, month?, day?, hour, time.minute(), time.second(), 0).ok()?,
    ))
}

pub fn date(text: &str) -> Option<Stamp> {
    if text.len() > MAX_BYTES || text.bytes().filter(|byte| *byte == b':').count() < 2 {
        return None;
    }
    let mut cursor = Cursor(text.strip_prefix("Current time: ").unwrap_or(text).as_bytes());
    let iso = clock::iso(&mut cursor).filter(|_| cursor.0.len() <= " CEST".len());
    iso.or_else(|| of_words(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_tells_the_same_time() {
        for text in [
            "Tue Mar  3 14:15:02 UTC 2026",
            "Tue 03 Mar 2026 02:15:02 PM UTC",
            "14:15:02.000 UTC Tue Mar 03 2026",
            "Current time: 2026-03-03 14:15:02 UTC",
        ] {
            assert_eq!(date(text).unwrap().to_string(), "2026-03-03T14:15:02Z", "{text}");
        }
        assert_eq!(date("Tue Mar  3 14:15:02 CET 2026").unwrap().clock, Clock::Local);
        assert_eq!(date("Up since Tue Mar  3 14:15:02 2026"), None);
    }
}
