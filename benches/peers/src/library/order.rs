//! A row of the table `orders` in tools/bench/capture.py.

use binlogue::{Error, ErrorKind, Result, Row};
use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use rust_decimal::Decimal;
use serde::Deserialize;

#[derive(Deserialize)]
#[expect(dead_code, reason = "only `black_box` reads the fields")]
pub struct Order<'a> {
    id: u64,
    customer_id: u32,
    quantity: i16,
    priority: i8,
    status: Status,
    total: Decimal,
    tax_rate: Decimal,
    weight: f64,
    ship_date: NaiveDate,
    created_at: NaiveDateTime,
    updated_at: DateTime<Utc>,
    sku: &'a str,
    name: &'a str,
    note: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    New,
    Paid,
    Packed,
    Shipped,
    Returned,
}

impl<'a> Order<'a> {
    /// Takes the columns in table order, as docs/types.md does.
    pub fn from_row(row: &Row<'a>) -> Result<Self> {
        let is_whole = row.len() == row.table().columns().len();
        let mut cells = row.iter().take_while(|_| is_whole);
        let mut next = || cells.next().ok_or_else(|| Error::new(ErrorKind::Conversion, "too few columns"));
        Ok(Self {
            id: next()?.convert()?,
            customer_id: next()?.convert()?,
            quantity: next()?.convert()?,
            priority: next()?.convert()?,
            status: Status::from_label(next()?.convert()?)?,
            total: next()?.convert()?,
            tax_rate: next()?.convert()?,
            weight: next()?.convert()?,
            ship_date: next()?.convert()?,
            created_at: next()?.convert()?,
            updated_at: next()?.convert()?,
            sku: next()?.convert()?,
            name: next()?.convert()?,
            note: next()?.convert()?,
        })
    }
}

impl Status {
    fn from_label(label: &str) -> Result<Self> {
        Ok(match label {
            "new" => Self::New,
            "paid" => Self::Paid,
            "packed" => Self::Packed,
            "shipped" => Self::Shipped,
            "returned" => Self::Returned,
            _ => return Err(Error::new(ErrorKind::Conversion, "unknown status")),
        })
    }
}
