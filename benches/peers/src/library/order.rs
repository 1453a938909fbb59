//! A row of the table `orders` in benches/capture.py.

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
