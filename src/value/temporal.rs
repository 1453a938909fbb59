//! Dates and times, as MySQL has them: with zero fields, and with times beyond a day.

use super::bit_field::BitField;
use crate::digits::{Sink, display_as_text, pair, power_of_ten};

/// A DATE. Any field can be zero, and with `ALLOW_INVALID_DATES` February can have a 31st.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    bits: u64,
}

impl Date {
    const DAY: BitField = BitField::first(5);
    const MONTH: BitField = Self::DAY.then(4);
    const YEAR: BitField = Self::MONTH.then(15);
    const ZERO: Self = Self { bits: 0 };

    #[inline(always)]
    pub(crate) fn new(year: u64, month: u64, day: u64) -> Option<Self> {
        (year <= 9999 && month <= 12 && day <= 31).then_some(Self::pack(year, month, day))
    }

    #[inline(always)]
    fn pack(year: u64, month: u64, day: u64) -> Self {
        Self { bits: Self::YEAR.pack(year) | Self::MONTH.pack(month) | Self::DAY.pack(day) }
    }

    /// 0 to 9999.
    #[inline]
    pub fn year(self) -> u16 {
        Self::YEAR.get(self.bits) as u16
    }

    /// 0 to 12.
    #[inline]
    pub fn month(self) -> u8 {
        Self::MONTH.get(self.bits) as u8
    }

    /// 0 to 31.
    #[inline]
    pub fn day(self) -> u8 {
        Self::DAY.get(self.bits) as u8
    }

    /// Whether this is `0000-00-00`.
    #[inline]
    pub fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    /// `None` if the date is not in the calendar.
    #[inline]
    pub(crate) fn days_since_epoch(self) -> Option<i64> {
        let (year, month, day) = (i64::from(self.year()), i64::from(self.month()), i64::from(self.day()));
        let last_day = match month {
            0 => 0,
            2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        // Counting from March puts each leap day at the end of its year.
        let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
        let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
        (1..=last_day).contains(&day).then_some(year * 365 + leap_days + (month * 153 + 2) / 5 + day - 719_469)
    }

    #[inline(always)]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        let ([y0, y1], [y2, y3]) = (pair((self.year() / 100) as u8), pair((self.year() % 100) as u8));
        let ([m0, m1], [d0, d1]) = (pair(self.month()), pair(self.day()));
        out.put([y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1]);
    }
}

/// A TIME: a span from `-838:59:59` to `838:59:59`.
///
/// Times compare as spans, whatever their precision.
#[derive(Clone, Copy)]
pub struct Time {
    bits: u64,
}

impl Time {
    const SECOND: BitField = BitField::first(6);
    const MINUTE: BitField = Self::SECOND.then(6);
    const HOUR: BitField = Self::MINUTE.then(10);
    const MICROSECOND: BitField = Self::HOUR.then(20);
    const PRECISION: BitField = Self::MICROSECOND.then(8);
    const NEGATIVE: BitField = Self::PRECISION.then(1);

    /// `precision` is at most 6.
    #[inline(always)]
    pub(crate) fn new(negative: bool, fields: [u64; 4], precision: u8) -> Option<Self> {
        let [hour, minute, second, microsecond] = fields;
        let is_valid = hour <= 838 && minute < 60 && second < 60 && microsecond < 1_000_000;
        is_valid.then_some(Self::pack(negative, fields, precision))
    }

    #[inline(always)]
    fn pack(negative: bool, [hour, minute, second, microsecond]: [u64; 4], precision: u8) -> Self {
        let whole = Self::HOUR.pack(hour) | Self::MINUTE.pack(minute) | Self::SECOND.pack(second);
        let fraction = Self::MICROSECOND.pack(microsecond) | Self::PRECISION.pack(precision);
        Self { bits: Self::NEGATIVE.pack(negative) | whole | fraction }
    }

    /// Whether the span is below zero. The other fields are its magnitude.
    #[inline]
    pub fn is_negative(self) -> bool {
        Self::NEGATIVE.get(self.bits) == 1
    }

    /// 0 to 838.
    #[inline]
    pub fn hour(self) -> u16 {
        Self::HOUR.get(self.bits) as u16
    }

    /// 0 to 59.
    #[inline]
    pub fn minute(self) -> u8 {
        Self::MINUTE.get(self.bits) as u8
    }

    /// 0 to 59.
    #[inline]
    pub fn second(self) -> u8 {
        Self::SECOND.get(self.bits) as u8
    }

    /// 0 to 999,999.
    #[inline]
    pub fn microsecond(self) -> u32 {
        Self::MICROSECOND.get(self.bits) as u32
    }

    /// The declared number of fraction digits, 0 to 6.
    #[inline]
    pub fn precision(self) -> u8 {
        Self::PRECISION.get(self.bits) as u8
    }

    /// The whole span in microseconds, with its sign.
    #[inline]
    pub fn as_micros(self) -> i64 {
        let seconds = i64::from(self.hour()) * 3600 + i64::from(self.minute()) * 60 + i64::from(self.second());
        let micros = seconds * 1_000_000 + i64::from(self.microsecond());
        if self.is_negative() { -micros } else { micros }
    }

    #[inline(always)]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        if self.is_negative() {
            out.put(*b"-");
        }
        if self.hour() >= 100 {
            out.put([b'0' + (self.hour() / 100) as u8]);
        }
        let ([h0, h1], [m0, m1], [s0, s1]) =
            (pair((self.hour() % 100) as u8), pair(self.minute()), pair(self.second()));
        out.put([h0, h1, b':', m0, m1, b':', s0, s1]);
        if self.precision() > 0 {
            out.put(*b".");
            out.put_padded(self.microsecond() / power_of_ten(6 - self.precision()), self.precision());
        }
    }
}

/// A DATETIME: a date and a time of day, in no time zone.
///
/// Its precision does not count in a comparison.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DateTime {
    date: Date,
    time: Time,
}

impl DateTime {
    #[inline(always)]
    pub(crate) fn new([year, month, day]: [u64; 3], time: [u64; 4], precision: u8) -> Option<Self> {
        let [hour, ..] = time;
        let time = Time::new(false, time, precision).filter(|_| hour < 24)?;
        Some(Self { date: Date::new(year, month, day)?, time })
    }

    /// `None` if `time` is not a time of day.
    pub fn from_parts(date: Date, time: Time) -> Option<Self> {
        (!time.is_negative() && time.hour() < 24).then_some(Self { date, time })
    }

    /// The date.
    #[inline]
    pub fn date(self) -> Date {
        self.date
    }

    /// The time of day, with the declared precision.
    #[inline]
    pub fn time(self) -> Time {
        self.time
    }

    #[inline(always)]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        self.date.put_text(out);
        out.put(*b" ");
        self.time.put_text(out);
    }
}

/// An instant: a TIMESTAMP, or the time of an event or a commit.
///
/// It displays as `SELECT` does with `time_zone='+00:00'`; the alternate form, `{:#}`, is RFC 3339.
///
/// Timestamps compare as instants, whatever their precision.
#[derive(Clone, Copy)]
pub struct Timestamp {
    bits: u64,
}

impl Timestamp {
    const PRECISION: BitField = BitField::first(8);
    const MICROSECOND: BitField = Self::PRECISION.then(24);
    const SECONDS: BitField = Self::MICROSECOND.then(32);
    /// Only the precision is not zero.
    #[cfg(feature = "mysqlbinlog")]
    pub(crate) const EPOCH_IN_MICROS: Self = Self { bits: 6 };

    #[inline(always)]
    pub(crate) fn new(seconds: u64, microsecond: u64, precision: u8) -> Option<Self> {
        let whole = Self::from_seconds(seconds.try_into().ok()?);
        let fraction = Self::MICROSECOND.pack(microsecond) | Self::PRECISION.pack(precision);
        (microsecond < 1_000_000).then_some(Self { bits: whole.bits | fraction })
    }

    /// The instant this many seconds after the Unix epoch.
    #[inline]
    pub fn from_seconds(seconds: u32) -> Self {
        Self { bits: Self::SECONDS.pack(seconds) }
    }

    /// The instant this many microseconds after the Unix epoch; `None` outside 1970 to 2106, which is what a
    /// binlog can hold.
    #[inline]
    pub fn from_micros(micros: i64) -> Option<Self> {
        let micros = u64::try_from(micros).ok()?;
        Self::new(micros / 1_000_000, micros % 1_000_000, 6)
    }

    /// Whole seconds since the Unix epoch.
    #[inline]
    pub fn seconds(self) -> u32 {
        Self::SECONDS.get(self.bits) as u32
    }

    /// 0 to 999,999.
    #[inline]
    pub fn microsecond(self) -> u32 {
        Self::MICROSECOND.get(self.bits) as u32
    }

    /// The declared number of fraction digits, 0 to 6.
    #[inline]
    pub fn precision(self) -> u8 {
        Self::PRECISION.get(self.bits) as u8
    }

    /// Microseconds since the Unix epoch.
    #[inline]
    pub fn as_micros(self) -> i64 {
        i64::from(self.seconds()) * 1_000_000 + i64::from(self.microsecond())
    }

    /// Whether this is `0000-00-00 00:00:00`, which is stored as the epoch itself.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.as_micros() == 0
    }

    /// The date and time in UTC. Zero gives the zero date.
    #[inline]
    pub fn to_utc(self) -> DateTime {
        let utc = self.at_offset(0);
        if self.is_zero() { DateTime { date: Date::ZERO, ..utc } } else { utc }
    }

    /// The date and time `offset` seconds ahead of UTC, of which at most a day counts. Zero is the epoch here.
    #[inline]
    pub(crate) fn at_offset(self, offset: i32) -> DateTime {
        // Counting from the day before the epoch keeps this positive.
        let seconds = (i64::from(self.seconds()) + i64::from(offset.clamp(-86_400, 86_400)) + 86_400).unsigned_abs();
        let of_day = seconds % 86_400;
        let fields = [of_day / 3600, of_day / 60 % 60, of_day % 60, self.microsecond().into()];
        let time = Time::pack(false, fields, self.precision());
        DateTime { date: civil_date((seconds / 86_400) as u32), time }
    }

    #[inline(always)]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        self.to_utc().put_text(out);
    }

    #[inline(always)]
    pub(crate) fn put_rfc3339(self, out: &mut impl Sink) {
        let DateTime { date, time } = self.to_utc();
        date.put_text(out);
        out.put(*b"T");
        time.put_text(out);
        out.put(*b"Z");
    }
}

/// The Gregorian date `days` after 1969-12-31. chrono could say, but it is optional and text is not.
#[inline]
fn civil_date(days: u32) -> Date {
    // Counting from 0000-03-01 puts each leap day at the end of its year.
    let quarter_days = (days + 719_467) * 4 + 3;
    let (century, of_century) = (quarter_days / 146_097, (quarter_days % 146_097) | 3);
    let (year, of_year) = (century * 100 + of_century / 1461, of_century % 1461 / 4);
    let (month, day) = ((of_year * 5 + 2) / 153, (of_year * 5 + 2) % 153 / 5 + 1);
    let (year, month) = if month < 10 { (year, month + 3) } else { (year + 1, month - 9) };
    Date::pack(year.into(), month.into(), day.into())
}

display_as_text!(Date, Time, DateTime);

impl std::fmt::Display for Timestamp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rfc3339 = f.alternate();
        crate::digits::display(f, |text| if rfc3339 { self.put_rfc3339(text) } else { self.put_text(text) })
    }
}

impl std::fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:#}")
    }
}
