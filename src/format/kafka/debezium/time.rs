//! Dates and times, in each `time.precision.mode`.

use super::envelope::NULL;
use super::number::put_signed;
use super::settings::TimeMode;
use crate::digits::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::format::json_text::{put_quoted, put_string};
use crate::value::{Date, DateTime, Time};

const MICROS_PER_DAY: i64 = 86_400_000_000;

pub(super) fn put_date(date: Date, nullable: bool, mode: TimeMode, out: &mut Vec<u8>) -> Result<()> {
    match epoch_days(date)? {
        None => put_zero("1970-01-01Z", nullable, mode, out),
        Some(_) if mode == TimeMode::IsoString => put_quoted(out, |out| {
            date.put_text(out);
            out.push(b'Z');
        }),
        Some(days) => put_signed(days, out),
    }
    Ok(())
}

pub(super) fn put_time(time: Time, mode: TimeMode, out: &mut Vec<u8>) -> Result<()> {
    let micros = time.as_micros();
    match mode {
        TimeMode::Adaptive | TimeMode::Microseconds => put_signed(micros, out),
        TimeMode::Nanoseconds => put_signed(micros * 1000, out),
        TimeMode::Connect if (0..=MICROS_PER_DAY).contains(&micros) => put_signed(micros / 1000, out),
        TimeMode::IsoString if (0..MICROS_PER_DAY).contains(&micros) => put_quoted(out, |out| put_iso_time(time, out)),
        TimeMode::Connect | TimeMode::IsoString => return Err(out_of_range("the TIME is not a time of day")),
    }
    Ok(())
}

pub(super) fn put_datetime(datetime: DateTime, nullable: bool, mode: TimeMode, out: &mut Vec<u8>) -> Result<()> {
    let (date, time) = (datetime.date(), datetime.time());
    let Some(days) = epoch_days(date)? else {
        put_zero("1970-01-01T00:00:00Z", nullable, mode, out);
        return Ok(());
    };
    let micros = days * MICROS_PER_DAY + time.as_micros();
    match mode {
        TimeMode::Adaptive if time.precision() <= 3 => put_signed(micros / 1000, out),
        TimeMode::Adaptive | TimeMode::Microseconds => put_signed(micros, out),
        TimeMode::Connect => put_signed(micros.div_euclid(1000), out),
        TimeMode::Nanoseconds => {
            let nanos = micros.checked_mul(1000);
            put_signed(nanos.ok_or_else(|| out_of_range("the DATETIME is not between 1677 and 2262"))?, out);
        }
        TimeMode::IsoString => put_quoted(out, |out| {
            date.put_text(out);
            out.push(b'T');
            put_iso_time(time, out);
        }),
    }
    Ok(())
}

/// Java ends a fraction at its last digit that is not zero.
fn put_iso_time(time: Time, out: &mut Vec<u8>) {
    time.put_text(out);
    if time.precision() > 0 {
        while out.pop_if(|digit| *digit == b'0').is_some() {}
        out.pop_if(|last| *last == b'.');
    }
    out.put(*b"Z");
}

/// A zero date is null, or the epoch in a `NOT NULL` column, as Debezium documents.
fn put_zero(epoch: &str, nullable: bool, mode: TimeMode, out: &mut Vec<u8>) {
    match mode {
        _ if nullable => out.extend_from_slice(NULL),
        TimeMode::IsoString => put_string(epoch, out),
        _ => out.push(b'0'),
    }
}

#[cold]
fn out_of_range(cause: &str) -> Error {
    let message = format!("{cause}, which this `time.precision.mode` cannot express; `microseconds` can");
    Error::new(ErrorKind::Conversion, message)
}

/// `None` if the month or the day is zero.
fn epoch_days(date: Date) -> Result<Option<i64>> {
    if date.month() == 0 || date.day() == 0 {
        return Ok(None);
    }
    let message = "the date is past the end of its month, which the Debezium format cannot express";
    date.days_since_epoch().map(Some).ok_or_else(|| Error::new(ErrorKind::Conversion, message))
}
