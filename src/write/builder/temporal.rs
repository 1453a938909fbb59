//! Dates and times, from their text to their stored bytes.

use super::value::{big_endian, little_endian};
use crate::value::temporal_layout::fraction_size;
use crate::value::{Date, DateTime, Time, Timestamp};

pub(super) fn date(text: &str) -> Option<Vec<u8>> {
    let [year, month, day] = three_numbers(text, '-')?;
    Date::new(year, month, day)?;
    little_endian(year << 9 | month << 5 | day, 3)
}

pub(super) fn time(text: &str, precision: u8) -> Option<Vec<u8>> {
    let fields = clock(text.strip_prefix('-').unwrap_or(text), precision)?;
    Time::new(false, fields, precision).filter(|time| time.as_micros() <= (839 * 3600 - 1) * 1_000_000)?;
    let (zero, magnitude) = (with_fraction(0x80_0000, 0, precision), packed_clock(0, fields, precision));
    big_endian(if text.starts_with('-') { zero - magnitude } else { zero + magnitude }, 3 + fraction_size(precision))
}

pub(super) fn datetime(text: &str, precision: u8) -> Option<Vec<u8>> {
    let ([year, month, day], fields, _) = date_and_clock(text, precision)?;
    let date = 1 << 22 | (year * 13 + month) << 5 | day;
    big_endian(packed_clock(date << 17, fields, precision), 5 + fraction_size(precision))
}

pub(super) fn timestamp(text: &str, precision: u8) -> Option<Vec<u8>> {
    let ([year, month, day], [hour, minute, second, micros], given) = date_and_clock(text, precision)?;
    let mut seconds = 0;
    if year + month + day + hour + minute + second + micros > 0 {
        let days = u64::try_from(given.date().days_since_epoch()?).ok()?;
        seconds = ((days * 24 + hour) * 60 + minute) * 60 + second;
        let is_in_range = (1..1 << 31).contains(&seconds);
        Timestamp::new(seconds, micros, precision).filter(|time| is_in_range && time.to_utc() == given)?;
    }
    big_endian(with_fraction(seconds, micros, precision), 4 + fraction_size(precision))
}

fn date_and_clock(text: &str, precision: u8) -> Option<([u64; 3], [u64; 4], DateTime)> {
    let (date, time) = text.split_once(' ')?;
    let (date, time) = (three_numbers(date, '-')?, clock(time, precision)?);
    Some((date, time, DateTime::new(date, time, precision)?))
}

/// Hours, minutes, seconds and microseconds.
fn clock(text: &str, precision: u8) -> Option<[u64; 4]> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let fraction = Some(fraction.trim_end_matches('0')).filter(|digits| digits.len() <= precision.into())?;
    let [hour, minute, second] = three_numbers(whole, ':')?;
    Some([hour, minute, second, number(&format!("{fraction:0<6}"))?])
}

fn three_numbers(text: &str, separator: char) -> Option<[u64; 3]> {
    text.split(separator).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| digits.len() <= 6 && !digits.starts_with('+'))
}

fn packed_clock(above: u64, [hour, minute, second, micros]: [u64; 4], precision: u8) -> u64 {
    with_fraction(above | hour << 12 | minute << 6 | second, micros, precision)
}

/// A fraction holds two digits a byte.
fn with_fraction(whole: u64, micros: u64, precision: u8) -> u64 {
    let size = u32::from(fraction_size(precision));
    whole << (8 * size) | (micros / 100u64.pow(3 - size))
}
