//! Time zones, and the ways to spell a time.

use binlogue::{Error, ErrorKind, Result, Timestamp};
use jiff::civil::{DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

/// The zone of times that are written without an offset.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Zone {
    /// An IANA name, an offset, `UTC`, or `local`, which honours `TZ`.
    pub fn new(name: &str) -> Result<Self> {
        let zone = if name.eq_ignore_ascii_case("local") || name.eq_ignore_ascii_case("system") {
            // A machine with no zone configured runs on UTC, but a mistyped TZ must not pass for it.
            TimeZone::try_system().or_else(|_| match std::env::var_os("TZ") {
                Some(name) => Err(format!("TZ={name:?}")),
                None => Ok(TimeZone::UTC),
            })
        } else {
            offset(name).map(TimeZone::fixed).or_else(|| TimeZone::get(name).ok()).ok_or(format!("{name:?}"))
        };
        let expected = "is not a time zone; give a name such as Asia/Shanghai, an offset such as +08:00, UTC or local";
        zone.map(Self).map_err(|name| Error::new(ErrorKind::InvalidArgument, format!("{name} {expected}")))
    }

    /// Reads a time. One outside the years that a binlog can hold becomes the nearest that it can.
    pub fn parse(&self, text: &str) -> Result<Timestamp> {
        let micros = match epoch(text.trim()) {
            Some(micros) => Ok(micros),
            None => self.calendar_micros(text.trim()),
        };
        let micros = micros.map_err(|cause| Error::new(ErrorKind::InvalidArgument, format!("{text:?} {cause}")))?;
        let micros = micros.max(0);
        let whole = Timestamp::from_seconds((micros / 1_000_000).try_into().unwrap_or(u32::MAX));
        Ok(Timestamp::from_micros(micros).filter(|time| time.microsecond() != 0).unwrap_or(whole))
    }

    /// RFC 3339, with the time's own number of fraction digits.
    pub fn format(&self, time: Timestamp) -> String {
        let instant = jiff::Timestamp::from_microsecond(time.as_micros()).unwrap_or_default();
        let (offset, digits) = (self.offset_seconds(time.seconds().into()), usize::from(time.precision()));
        match Offset::from_seconds(offset) {
            Ok(offset) if !offset.is_zero() => format!("{:.digits$}", instant.display_with_offset(offset)),
            _ => format!("{instant:.digits$}"),
        }
    }

    /// How far the zone is ahead of UTC at that instant.
    pub fn offset_seconds(&self, unix_seconds: i64) -> i32 {
        self.0.to_offset(jiff::Timestamp::from_second(unix_seconds).unwrap_or_default()).seconds()
    }

    fn calendar_micros(&self, text: &str) -> Result<i64, String> {
        let with_offset = text.char_indices().find_map(|(at, _)| {
            let (head, tail) = text.split_at(at);
            // With no colon before it, `-NN` is a field, as in `14-30-00`, and not an offset.
            let offset = offset(tail).filter(|_| !tail.starts_with('-') || head.contains(':') || tail.len() > 3)?;
            Some((civil(head.trim_end())?, offset))
        });
        let (civil, offset) = match (with_offset, civil(text)) {
            (Some(found), _) => found,
            (None, Some(civil)) => (civil, self.offset_at(civil)?),
            (None, None) => {
                let forms = "'2026-12-20 14:30:00', 2026-12-20T14:30:00+08:00, 2026-12-20 or 1797748200";
                return Err(format!("is not a valid time; write one such as {forms}"));
            }
        };
        let since_epoch = civil.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
        Ok(since_epoch.as_micros() as i64 - i64::from(offset.seconds()) * 1_000_000)
    }

    fn offset_at(&self, civil: DateTime) -> Result<Offset, String> {
        let choice =
            |a: Offset, b: Offset| format!("in this time zone, as the clocks change; add the offset {a} or {b}");
        match self.0.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(offset),
            // Where clocks skip midnight, the day still has a start.
            AmbiguousOffset::Gap { before, .. } if civil.time() == Time::midnight() => Ok(before),
            AmbiguousOffset::Gap { before, after } => Err(format!("never occurs {}", choice(before, after))),
            AmbiguousOffset::Fold { before, after } => Err(format!("occurs twice {}", choice(before, after))),
        }
    }
}

fn number(text: &str) -> Option<i64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// The microseconds in the digits after a point.
fn fraction(digits: &str) -> Option<i64> {
    number(digits).and_then(|_| number(&format!("{digits:0<6.6}")))
}

/// Microseconds, if the text is an epoch. 6, 8, 12 or 14 digits are a date, and so are 10 from 2200000000 on.
fn epoch(text: &str) -> Option<i64> {
    let unmarked = text.strip_prefix('@').unwrap_or(text);
    let (whole, part) = unmarked.split_once('.').unwrap_or((unmarked, "0"));
    let (count, part) = (number(whole)?, fraction(part)?);
    let unit = match whole.len() {
        _ if text.starts_with('@') || count == 0 => 1_000_000,
        9 | 10 if count < 2_200_000_000 => 1_000_000,
        13 => 1_000,
        16 => 1,
        _ => return None,
    };
    Some(count.saturating_mul(unit).saturating_add(part * unit / 1_000_000))
}

/// `Z`, `UTC`, `+08`, `+0800` or `+08:00`.
fn offset(text: &str) -> Option<Offset> {
    if text.eq_ignore_ascii_case("Z") || text.eq_ignore_ascii_case("UTC") {
        return Some(Offset::UTC);
    }
    let unsigned = text.strip_prefix(['+', '-'])?;
    let (hours, minutes) = match unsigned.len() {
        1 | 2 => (unsigned, "00"),
        _ => unsigned.split_once(':').or_else(|| unsigned.split_at_checked(2))?,
    };
    let minutes = number(minutes).filter(|&count| count < 60 && minutes.len() == 2)?;
    let seconds = (number(hours).filter(|&hours| hours < 24)? * 60 + minutes) as i32 * 60;
    Offset::from_seconds(if text.starts_with('-') { -seconds } else { seconds }).ok()
}

/// A date and perhaps a time, either of them as fields with any punctuation between, or as digits alone.
fn civil(text: &str) -> Option<DateTime> {
    let run_together = [6, 8].into_iter().find(|&len| match text.bytes().take_while(u8::is_ascii_digit).count() {
        10 | 12 => len == 6,
        digits => digits == 14 && len == 8,
    });
    let (date, time) = match run_together {
        Some(len) => text.split_at(len),
        None => text.split_once([' ', 'T', 't']).unwrap_or((text, "0")),
    };
    let (date, time) = (fields(date, if date.len() == 8 { 4 } else { 2 })?, time.trim_start());
    let has_seconds = |clock: &str| fields(clock, 2).is_some_and(|fields| fields.len() == 3);
    let (clock, part) = time.rsplit_once('.').filter(|(clock, _)| has_seconds(clock)).unwrap_or((time, "0"));
    let mut clock = fields(clock, 2).filter(|fields| fields.len() <= 3)?;
    clock.resize(3, "0");
    let (&[year, month, day], &[hour, minute, second]) = (&date[..], &clock[..]) else { return None };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, year @ ..70) => 2000 + year,
        (2, year) => 1900 + year,
        (4, year) => year,
        _ => return None,
    };
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|field| field.parse().ok());
    DateTime::new(year, month?, day?, hour?, minute?, second?, fraction(part)? as i32 * 1000).ok()
}

/// Runs of digits. With nothing between them, the first has `first_len` digits and the others two.
fn fields(text: &str, first_len: usize) -> Option<Vec<&str>> {
    if number(text).is_some() && text.len() > first_len {
        let rest = (first_len..text.len()).step_by(2).map(|at| text.get(at..at + 2));
        return [text.get(..first_len)].into_iter().chain(rest).collect();
    }
    text.split(|c: char| c.is_ascii_punctuation() && c != '+').map(|field| number(field).map(|_| field)).collect()
}
