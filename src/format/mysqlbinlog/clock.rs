//! Local times, as the comments have them.

use crate::digits::{Sink, pair};
use crate::format::TimeZone;
use crate::value::{DateTime, Timestamp};

#[derive(Clone, Debug, Default)]
pub(super) struct Clock {
    zone: TimeZone,
    /// The latest second asked for, the zone's offset then, and its text. Most events repeat the one before.
    latest: Option<(u32, i32, [u8; 15])>,
}

impl Clock {
    pub(super) fn new(zone: TimeZone) -> Self {
        Self { zone, latest: None }
    }

    fn at(&mut self, time: Timestamp) -> (i32, [u8; 15]) {
        if let Some((_, offset, text)) = self.latest.filter(|(seconds, ..)| *seconds == time.seconds()) {
            return (offset, text);
        }
        let offset = self.zone.offset_at(time.seconds().into());
        let text = short_text(time.at_offset(offset));
        self.latest = Some((time.seconds(), offset, text));
        (offset, text)
    }

    /// `261225  5:07:18`
    pub(super) fn put_short(&mut self, time: Timestamp, out: &mut Vec<u8>) {
        out.put(self.at(time).1);
    }

    /// `2026-12-25 05:07:18.000123 UTC`, or with an offset such as `+0800`.
    pub(super) fn put_long(&mut self, time: Timestamp, out: &mut Vec<u8>) {
        let (offset, _) = self.at(time);
        time.at_offset(offset).put_text(out);
        if offset == 0 {
            return out.put(*b" UTC");
        }
        let minutes = offset.unsigned_abs() / 60;
        out.put(if offset < 0 { *b" -" } else { *b" +" });
        out.put_padded(minutes / 60 % 100 * 100 + minutes % 60, 4);
    }
}

fn short_text(local: DateTime) -> [u8; 15] {
    let (date, time) = (local.date(), local.time());
    let [[y1, y2], [m1, m2], [d1, d2], [h1, h2], [i1, i2], [s1, s2]] =
        [(date.year() % 100) as u8, date.month(), date.day(), time.hour() as u8, time.minute(), time.second()]
            .map(pair);
    [y1, y2, m1, m2, d1, d2, b' ', if h1 == b'0' { b' ' } else { h1 }, h2, b':', i1, i2, b':', s1, s2]
}
