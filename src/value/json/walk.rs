//! Reading a whole document in one pass.

use super::layout::{
    Bounds, Budget, Container, LARGE_ARRAY, LARGE_OBJECT, Raw, Read, SMALL_ARRAY, SMALL_OBJECT, Stored, text,
};
use super::typed::Typed;
use crate::codes::ColumnType;
use crate::error::Result;
use crate::value::charset::is_ascii;
use crate::value::decimal::Decimal;
use crate::value::temporal::{Date, DateTime, Time};

/// Receives the parts of a document from [`Json::walk`](crate::Json::walk). Each method does nothing by default.
///
/// [`JsonValue`](crate::JsonValue) describes the kinds of value.
#[allow(unused_variables, reason = "the names are documentation")]
pub trait JsonVisitor<'a> {
    /// JSON `null`.
    fn null(&mut self) {}
    /// `true` or `false`.
    fn bool(&mut self, value: bool) {}
    /// An integer that is stored with a sign.
    fn int(&mut self, number: i64) {}
    /// An integer that is stored without a sign.
    fn uint(&mut self, number: u64) {}
    /// A finite double.
    fn double(&mut self, number: f64) {}
    /// A string.
    fn string(&mut self, text: &'a str) {}
    /// An array starts, and `len` values follow.
    fn start_array(&mut self, len: usize) {}
    /// The innermost array ends.
    fn end_array(&mut self) {}
    /// An object starts, and `len` keys follow, each before its value.
    fn start_object(&mut self, len: usize) {}
    /// The key of the next value.
    fn key(&mut self, key: &'a str) {}
    /// The innermost object ends.
    fn end_object(&mut self) {}
    /// An SQL DECIMAL.
    fn decimal(&mut self, decimal: Decimal<'a>) {}
    /// An SQL DATE.
    fn date(&mut self, date: Date) {}
    /// An SQL TIME.
    fn time(&mut self, time: Time) {}
    /// An SQL DATETIME.
    fn datetime(&mut self, datetime: DateTime) {}
    /// An SQL TIMESTAMP, in the time zone of the session that wrote it.
    fn timestamp(&mut self, datetime: DateTime) {}
    /// The bytes of any other SQL type.
    fn opaque(&mut self, column_type: ColumnType, bytes: &'a [u8]) {}
}

/// `depth` is the number of containers around `stored`.
#[inline]
pub(super) fn walk<'a>(
    stored: Stored<'a>,
    depth: u8,
    bounds: Bounds,
    visitor: &mut impl JsonVisitor<'a>,
) -> Result<()> {
    Walker::<_, false>::run(stored, depth, bounds, visitor)
}

pub(super) fn validate(stored: Stored<'_>, depth: u8, bounds: Bounds) -> Result<()> {
    struct Ignore;
    impl JsonVisitor<'_> for Ignore {}
    Walker::<_, true>::run(stored, depth, bounds, &mut Ignore)
}

/// With `CHECK_ONLY`, ASCII text is not shown to the visitor. Seeing that it is ASCII is far cheaper than making a
/// `&str` of it.
struct Walker<'v, V, const CHECK_ONLY: bool> {
    visitor: &'v mut V,
    bounds: Bounds,
    /// Pays for headers, keys, strings and opaque values. A number is paid for by its entry in a header.
    budget: Budget,
}

impl<'a, V: JsonVisitor<'a>, const CHECK_ONLY: bool> Walker<'_, V, CHECK_ONLY> {
    #[inline]
    fn run(stored: Stored<'a>, depth: u8, bounds: Bounds, visitor: &mut V) -> Result<()> {
        let mut walker = Walker::<V, CHECK_ONLY> { visitor, bounds, budget: bounds.budget(stored.bytes.len()) };
        walker.value(stored, depth).map_err(|flaw| bounds.explain(flaw))
    }

    #[inline(always)]
    fn value(&mut self, stored: Stored<'a>, depth: u8) -> Read<()> {
        match stored.read()? {
            Raw::Null => self.visitor.null(),
            Raw::Bool(value) => self.visitor.bool(value),
            Raw::Int(number) => self.visitor.int(number),
            Raw::UInt(number) => self.visitor.uint(number),
            Raw::Double(number) => self.visitor.double(number),
            Raw::String(bytes) => {
                self.budget.spend(bytes.len())?;
                if !(CHECK_ONLY && is_ascii(bytes)) {
                    self.visitor.string(text(bytes)?);
                }
            }
            Raw::Opaque(column_type, bytes) => self.opaque(column_type, bytes)?,
            Raw::Container => match stored.kind {
                SMALL_OBJECT => self.container::<SMALL_OBJECT, 4, 3>(stored.bytes, depth)?,
                LARGE_OBJECT => self.container::<LARGE_OBJECT, 6, 5>(stored.bytes, depth)?,
                SMALL_ARRAY => self.container::<SMALL_ARRAY, 4, 3>(stored.bytes, depth)?,
                _ => self.container::<LARGE_ARRAY, 6, 5>(stored.bytes, depth)?,
            },
        }
        Ok(())
    }

    /// A copy for each kind makes every width a constant; `KEY` and `VALUE` are those of its entries. `depth` is a
    /// `u8`, which bounds the recursion.
    #[inline(never)]
    fn container<const KIND: u8, const KEY: usize, const VALUE: usize>(
        &mut self,
        bytes: &'a [u8],
        depth: u8,
    ) -> Read<()> {
        let depth = self.bounds.descend(depth)?;
        let container = Container::new(Stored { kind: KIND, bytes })?;
        self.budget.spend(container.header_size())?;
        let (object, count) = (container.is_object(), container.count());
        if object {
            self.visitor.start_object(count)
        } else {
            self.visitor.start_array(count)
        }
        let (start, run) = if object { key_run(&container).unwrap_or_default() } else { (0, &[][..]) };
        let keys = if CHECK_ONLY || !object { "" } else { text(run).unwrap_or_default() };
        // A key that lies in here needs no other check.
        let sound = if CHECK_ONLY && is_ascii(run) { start..start + run.len() } else { 0..0 };
        let (key_entries, value_entries) = container.entries::<KEY, VALUE>()?;
        for (index, value_entry) in value_entries.iter().enumerate() {
            if object && let Some(key_entry) = key_entries.get(index) {
                let key = container.key_range_in(key_entry)?;
                self.budget.spend(key.end - key.start)?;
                if !(CHECK_ONLY && sound.start <= key.start && key.end <= sound.end) {
                    let key = match keys.get(key.start.wrapping_sub(start)..key.end.wrapping_sub(start)) {
                        Some(key) => key,
                        None => text(container.slice(key)?)?,
                    };
                    self.visitor.key(key);
                }
            }
            self.value(container.value_in(value_entry)?, depth)?;
        }
        if object {
            self.visitor.end_object()
        } else {
            self.visitor.end_array()
        }
        Ok(())
    }

    #[inline(never)]
    fn opaque(&mut self, column_type: ColumnType, bytes: &'a [u8]) -> Read<()> {
        self.budget.spend(bytes.len())?;
        match Typed::new(column_type, bytes)? {
            Typed::Decimal(decimal) => self.visitor.decimal(decimal),
            Typed::Date(date) => self.visitor.date(date),
            Typed::Time(time) => self.visitor.time(time),
            Typed::DateTime(datetime) => self.visitor.datetime(datetime),
            Typed::Timestamp(datetime) => self.visitor.timestamp(datetime),
            Typed::Opaque => self.visitor.opaque(column_type, bytes),
        }
        Ok(())
    }
}

/// The offset and bytes of everything from the first key to the last. Keys lie side by side, and one check of their
/// UTF-8 costs far less than one for each. Keys that are not in the run are checked alone.
#[inline(always)]
fn key_run<'a>(object: &Container<'a>) -> Option<(usize, &'a [u8])> {
    let last = object.key_range(object.count().checked_sub(1)?).ok()?;
    let start = object.key_range(0).ok()?.start;
    // The budget does not pay for the run, so it has to stay in proportion to the header.
    let run = object.slice(start..last.end).ok().filter(|run| run.len() / 8 <= object.header_size())?;
    Some((start, run))
}
