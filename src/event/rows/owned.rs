//! Rows, changes and keys that keep no read buffer alive.

use std::fmt;
use std::sync::Arc;

use super::image::{Form, Shape};
use super::{Row, RowChange};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::table::Table;
use crate::value::OwnedValue;

/// A [`Row`] that borrows nothing, from [`Row::into_owned`]. It holds the row's own bytes and a share of its table.
#[derive(Clone)]
pub struct OwnedRow {
    /// Only gives errors their position.
    event: Event,
    table: Arc<Table>,
    /// The bitmap of present columns, and from `image_start` on the image.
    bytes: Box<[u8]>,
    image_start: usize,
    count: usize,
    form: Form,
}

/// A [`RowChange`] that borrows nothing, from [`RowChange::into_owned`].
#[derive(Clone, Debug)]
pub enum OwnedRowChange {
    /// A row was added.
    Insert {
        /// The new row.
        after: OwnedRow,
    },
    /// A row was changed.
    Update {
        /// The row as it was.
        before: OwnedRow,
        /// The row as it became.
        after: OwnedRow,
    },
    /// A row was removed.
    Delete {
        /// The row as it was.
        before: OwnedRow,
    },
}

impl Row<'_> {
    /// A copy that outlives the event. Nothing is decoded, so a damaged value stays an error of that value alone.
    ///
    /// A row from [`parse`](crate::parse) only borrows its table, so that is copied too.
    pub fn into_owned(self) -> OwnedRow {
        let Shape { table, present, count, form } = self.shape;
        let len = self.image.len() - self.shape.skip(self.image).map_or(0, <[u8]>::len);
        OwnedRow {
            event: self.event.without_bytes(),
            table: self.event.table().map_or_else(|| Arc::new(table.clone()), Arc::clone),
            bytes: [present, self.image.get(..len).unwrap_or_default()].concat().into(),
            image_start: present.len(),
            count,
            form,
        }
    }

    /// The values of the table's [key](Table::key), in key order, for use in a `HashMap` or a `BTreeMap`.
    ///
    /// Strings compare by their characters and not by a collation, so an update from `'a'` to `'A'` changes the key.
    /// Where a character set has two codes for one character, as cp932 has, two keys can be equal that the server
    /// tells apart.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    ///
    /// use binlogue::{Reader, Selection, Value};
    ///
    /// let mut orders = BTreeMap::new();
    /// for change in Reader::open("testdata/mysql84-shop")?.changes().select(Selection::new().table("shop.orders")?) {
    ///     for row in change?.rows()?.into_iter().flatten() {
    ///         let row = row?;
    ///         if let Some(before) = row.before() {
    ///             orders.remove(&before.key()?);
    ///         }
    ///         if let Some(after) = row.after() {
    ///             orders.insert(after.key()?, after.into_owned());
    ///         }
    ///     }
    /// }
    /// let order = orders[&vec![Value::from(42).into_owned()]].as_row();
    /// assert_eq!(order.get("status").unwrap().convert::<&str>()?, "paid");
    /// # Ok::<(), binlogue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the table has no known key, a value of it is damaged, or the image lacks one of its columns. Under
    /// `binlog_row_image=MINIMAL` an after image has only the columns that were set: the rest of an update's new key
    /// is in its before image.
    pub fn key(&self) -> Result<Vec<OwnedValue>> {
        let refuse = |message| self.event.pinpoint(Error::new(ErrorKind::Conversion, message).in_table(self.table()));
        let table = self.table();
        if table.key().is_empty() {
            return Err(refuse("the table has no primary key or NOT NULL unique key, or none is known"));
        }
        let columns = table.key().iter().filter_map(|&index| table.columns().get(index));
        let values = columns.map(|column| match self.get_at(column.index()) {
            Some(cell) => Ok(cell.value()?.into_owned()),
            None => Err(refuse("the image lacks this column of the key").in_column(column)),
        });
        values.collect()
    }
}

impl OwnedRow {
    /// The row, to read as any other.
    pub fn as_row(&self) -> Row<'_> {
        let (present, image) = self.bytes.split_at_checked(self.image_start).unwrap_or_default();
        let shape = Shape { table: &self.table, present, count: self.count, form: self.form };
        Row { event: &self.event, shape, image }
    }
}

impl RowChange<'_> {
    /// A copy that outlives the event. See [`Row::into_owned`].
    pub fn into_owned(self) -> OwnedRowChange {
        match self {
            Self::Insert { after } => OwnedRowChange::Insert { after: after.into_owned() },
            Self::Update { before, after } => {
                OwnedRowChange::Update { before: before.into_owned(), after: after.into_owned() }
            }
            Self::Delete { before } => OwnedRowChange::Delete { before: before.into_owned() },
        }
    }
}

impl OwnedRowChange {
    /// The change, to read as any other.
    pub fn as_change(&self) -> RowChange<'_> {
        match self {
            Self::Insert { after } => RowChange::Insert { after: after.as_row() },
            Self::Update { before, after } => RowChange::Update { before: before.as_row(), after: after.as_row() },
            Self::Delete { before } => RowChange::Delete { before: before.as_row() },
        }
    }
}

impl fmt::Debug for OwnedRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_row().fmt(f)
    }
}
