//! Dates and times as people write them.

use crate::value::{Date, DateTime, Time};

/// A date and a time of day, which with an offset from UTC is an instant.
#[derive(Clone, Copy, Debug)]
pub(super) enum Moment {
    Local(DateTime),
    /// In microseconds since the epoch.
    Instant(i64),
}

impl Moment {
    /// `2026-12-20`, `2026-12-20 14:30`, `2026-12-20T14:30:00.25+08:00`, `20261220` or `20261220143000`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        if matches!(text.len(), 8 | 14) && text.bytes().all(|byte| byte.is_ascii_digit()) {
            let pair = |at: usize| text.get(at..at + 2).unwrap_or("0");
            let (year, [month, day, hour, minute, second]) = (text.get(..4)?, [4, 6, 8, 10, 12].map(pair));
            return Self::parse(&format!("{year}-{month}-{day} {hour}:{minute}:{second}"));
        }
        let (date, rest) = text.split_once([' ', 'T', 't']).unwrap_or((text, "0:0"));
        let (clock, zone) = rest.split_at(rest.find(['+', '-', 'Z', 'z', ' ']).unwrap_or(rest.len()));
        let (year, month_day) = date.split_once('-').filter(|(year, _)| year.len() == 4)?;
        let (month, day) = month_day.split_once('-')?;
        let date = Date::new(digits(year)?, digits(month)?, digits(day)?)?;
        let local = DateTime::from_parts(date, time(clock)?)?;
        let offset = match zone.trim_start() {
            "" => return Some(Self::Local(local)),
            "Z" | "z" | "UTC" => 0,
            zone => offset(zone)?,
        };
        Some(Self::Instant(date.days_since_epoch()? * 86_400_000_000 + local.time().as_micros() - offset))
    }
}

/// `14:30` or `-838:59:59.5`.
pub(super) fn time(text: &str) -> Option<Time> {
    let (hour, rest) = text.strip_prefix('-').unwrap_or(text).split_once(':')?;
    let (minute, rest) = rest.split_once(':').unwrap_or((rest, "0"));
    let (second, fraction) = rest.split_once('.').unwrap_or((rest, ""));
    let micros = digits(&format!("{:0<6}", fraction.trim_end_matches('0')))
        .filter(|_| fraction.trim_end_matches('0').len() <= 6)?;
    Time::new(text.starts_with('-'), [digits(hour)?, digits(minute)?, digits(second)?, micros], 6)
}

/// The microseconds in `+08`, `+0800` or `+08:00`.
fn offset(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-'])?;
    let (hours, minutes) = unsigned.split_once(':').or_else(|| unsigned.split_at_checked(2))?;
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes)? };
    let span = Time::new(text.starts_with('-'), [digits(hours)?, minutes, 0, 0], 0)?;
    (span.hour() < 24).then(|| span.as_micros())
}

fn digits(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
