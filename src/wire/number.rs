//! Numbers as people and tools write them.

/// Reads decimal digits, or hex digits after `0x`.
pub fn parse<T: TryFrom<u64>>(text: &str) -> Option<T> {
    let value = match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    };
    T::try_from(value.ok()?).ok()
}

/// `4112` as `4,112`.
pub fn grouped(value: u64) -> String {
    indicatif::HumanCount(value).to_string()
}

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;

/// `2`, `2.5`, `25`, `2,500`.
fn rounded(value: f64) -> String {
    let tenths = (value * 10.0).round();
    if tenths < 100.0 { (tenths / 10.0).to_string() } else { grouped(value.round() as u64) }
}

/// `250 ms`, `90 s`, `2.5 min`, `36 h`, `4 days`.
pub fn duration(seconds: f64) -> String {
    let units = [(2.0 * DAY, DAY, "days"), (2.0 * HOUR, HOUR, "h"), (2.0 * MINUTE, MINUTE, "min")];
    let (length, unit) = match units.into_iter().find(|(least, ..)| seconds >= *least) {
        Some((_, length, unit)) => (length, unit),
        None if seconds > 0.0 && seconds < 1.0 => (0.001, "ms"),
        None => (1.0, "s"),
    };
    format!("{} {unit}", rounded(seconds / length))
}

/// `2,500 a second`, `24 an hour`: in the shortest unit that has one. None if no day has.
pub fn frequency(count: u64, seconds: f64) -> Option<String> {
    let units = [(1.0, "a second"), (MINUTE, "a minute"), (HOUR, "an hour"), (DAY, "a day")];
    let mut rates = units.into_iter().map(|(length, unit)| (count as f64 * length / seconds, unit));
    let (rate, unit) = rates.find(|(rate, _)| *rate >= 1.0)?;
    Some(format!("{} {unit}", rounded(rate)))
}

/// `1 record`, `2 records`, `2 switches`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_in_the_unit_that_people_would_use() {
        let said = [0.0, 0.25, 1.02, 90.0, 150.0, 3600.0, 129_600.0, 345_600.0].map(duration);
        assert_eq!(said, ["0 s", "250 ms", "1 s", "90 s", "2.5 min", "60 min", "36 h", "4 days"]);
    }

    #[test]
    fn a_frequency_is_at_least_one_and_has_no_needless_digits() {
        assert_eq!(frequency(100_000_000, 3.0).unwrap(), "33,333,333 a second");
        assert_eq!(frequency(25, 10.0).unwrap(), "2.5 a second");
        assert_eq!(frequency(4, 600.0).unwrap(), "24 an hour");
        assert_eq!(frequency(3, 345_600.0), None);
    }
}
