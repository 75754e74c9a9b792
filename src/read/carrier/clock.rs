//! The time formats of logs.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::model::time::{Clock, HOUR, MINUTE, SECOND, STAND_IN_YEAR, Stamp};
use crate::read::cursor::Cursor;

pub const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] = ["Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "];
/// No host has been up for 30 years, and no RDMA log is from before 2001.
const EPOCH_SECONDS: std::ops::Range<i64> = 1_000_000_000..10_000_000_000;

fn fraction(cursor: &mut Cursor<'_>) -> i64 {
    let digits = cursor.attempt(|it| {
        it.expect(".").or_else(|| it.expect(","))?;
        it.word(|byte| byte.is_ascii_digit())
    });
    let Some(digits) = digits else { return 0 };
    let digit = |index: usize| digits.get(index).map_or(0, |byte| byte - b'0');
    (0..6).fold(0, |micros, index| micros * 10 + i64::from(digit(index)))
}

fn month(cursor: &mut Cursor<'_>) -> Option<i8> {
    let (name, rest) = cursor.0.split_first_chunk::<3>()?;
    let index = MONTHS.iter().position(|month| month.as_bytes().as_array() == Some(name))?;
    cursor.0 = rest;
    Some(index as i8 + 1)
}

fn time_of_day(
    cursor: &mut Cursor<'_>,
    clock: Clock,
    (year, month, day): (i16, i8, i8),
) -> Option<Stamp> {
    let hour = cursor.decimal()?;
    cursor.expect(":")?;
    let minute = cursor.decimal()?;
    cursor.expect(":")?;
    let shown = DateTime::new(year, month, day, hour, minute, cursor.decimal()?, 0).ok()?;
    let seconds = Offset::UTC.to_timestamp(shown).ok()?.as_second();
    Some(Stamp { clock, micros: seconds * SECOND + fraction(cursor) })
}

fn zone_offset(cursor: &mut Cursor<'_>) -> Option<i64> {
    if cursor.expect("Z").or_else(|| cursor.expect(" UTC")).is_some() {
        return Some(0);
    }
    cursor.expect(" ");
    let sign = cursor.expect("+").map(|()| 1).or_else(|| cursor.expect("-").map(|()| -1))?;
    let before = cursor.0.len();
    let digits = i64::from(cursor.decimal::<u16>()?);
    let (hours, minutes) = match before - cursor.0.len() {
        4 => (digits / 100, digits % 100),
        2 => (digits, cursor.expect(":").and_then(|()| cursor.decimal::<u8>())?.into()),
        _ => return None,
    };
    Some(sign * (hours * HOUR + minutes * MINUTE))
}

/// `2026-03-03T10:15:02.5+01:00`, with a space, an underscore or slashes too, and with or without the zone.
pub fn iso(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    let separator = |it: &mut Cursor<'_>| it.expect("-").or_else(|| it.expect("/"));
    let year = cursor.decimal().filter(|year| (1970..3000).contains(year))?;
    let month = separator(cursor).and_then(|()| cursor.decimal())?;
    let day = separator(cursor).and_then(|()| cursor.decimal())?;
    ["T", " ", "_"].iter().find_map(|it| cursor.expect(it))?;
    let local = time_of_day(cursor, Clock::Local, (year, month, day))?;
    let zoned = |offset: i64| Stamp { clock: Clock::Utc, micros: local.micros - offset };
    Some(cursor.attempt(zone_offset).map_or(local, zoned))
}

/// `Mar  3 10:15:02`.
pub fn syslog(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    let month = month(cursor)?;
    let day = cursor.spaces().decimal()?;
    time_of_day(cursor.spaces(), Clock::Yearless, (STAND_IN_YEAR, month, day))
}

/// `2026 Mar  3 10:15:02`.
pub fn year_first(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    let year = cursor.decimal().filter(|year| (1970..3000).contains(year))?;
    let yearless = syslog(cursor.spaces())?.shown();
    Some(Stamp::on(Clock::Local, yearless.with().year(year).build().ok()?))
}

/// `Mon Jan 27 03:44:20 2014`, as `dmesg -T` has it.
pub fn ctime(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    WEEKDAYS.iter().find_map(|weekday| cursor.expect(weekday))?;
    let yearless = syslog(cursor)?.shown();
    let year = cursor.spaces().decimal().filter(|year| (1970..3000).contains(year))?;
    Some(Stamp::on(Clock::Local, yearless.with().year(year).build().ok()?))
}

/// `E0331 12:03:04.222625` or `E20260331 12:03:04.222625`.
pub fn glog(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    ["I", "W", "E", "F"].iter().find_map(|level| cursor.expect(level))?;
    let date: u32 = cursor.decimal()?;
    let (clock, year) = match date / 10_000 {
        0 => (Clock::Yearless, STAND_IN_YEAR),
        year @ 1970..3000 => (Clock::Local, year as i16),
        _ => return None,
    };
    time_of_day(cursor.spaces(), clock, (year, (date / 100 % 100) as i8, (date % 100) as i8))
}

/// `476.320742` since boot, or `1719157763.321281` since 1970.
pub fn seconds(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    let whole = cursor.decimal().filter(|whole| *whole < EPOCH_SECONDS.end)?;
    let clock = if EPOCH_SECONDS.contains(&whole) { Clock::Utc } else { Clock::Uptime };
    (cursor.peek() == Some(b'.'))
        .then(|| Stamp { clock, micros: whole * SECOND + fraction(cursor) })
}

/// A count of microseconds, as `/dev/kmsg` and the journal give it.
pub fn micros(cursor: &mut Cursor<'_>, clock: Clock) -> Option<Stamp> {
    let micros = cursor.decimal().filter(|micros| *micros < EPOCH_SECONDS.end * SECOND)?;
    Some(Stamp { clock, micros })
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, going by the number's size.
pub fn epoch(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    let count: i64 = cursor.decimal()?;
    let mut units = [1, 1000, SECOND, 1000 * SECOND].into_iter();
    let per_second = units.find(|unit| EPOCH_SECONDS.contains(&(count / unit)))?;
    let part = (count % per_second * SECOND + fraction(cursor)) / per_second;
    Some(Stamp { clock: Clock::Utc, micros: count / per_second * SECOND + part })
}

/// `Mar 3, 2026 @ 10:15:02.104`, in the zone of whoever asked Kibana.
pub fn kibana(cursor: &mut Cursor<'_>) -> Option<Stamp> {
    let month = month(cursor)?;
    let day = cursor.spaces().decimal()?;
    cursor.expect(",")?;
    let year = cursor.spaces().decimal().filter(|year| (1970..3000).contains(year))?;
    cursor.spaces().expect("@")?;
    time_of_day(cursor.spaces(), Clock::Local, (year, month, day))
}
