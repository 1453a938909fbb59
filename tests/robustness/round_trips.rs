//! Values go through an encoder that shares nothing with the decoder, and must come back as the same text.

use binlogue::{ColumnType, Reader};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::robustness::build::{Table, counted, log, packed, transaction};

const SIGNEDNESS: u8 = 1;
const COLUMN_CHARSET: u8 = 3;
const SET_LABELS: u8 = 5;
const ENUM_LABELS: u8 = 6;
const LABEL_CHARSET: u8 = 11;
const UTF8MB4: u8 = 45;

/// The text of the only value of a row.
fn decode(table: Table, stored: &[u8]) -> String {
    let mut changes = Reader::from_bytes(log("mysql84", &[transaction(&[table.insert(stored)])])).changes();
    let change = changes.nth(1).unwrap().unwrap();
    let rows: Vec<_> = change.rows().unwrap().unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 1);
    rows[0].after().unwrap().get_at(0).unwrap().value().unwrap().to_string()
}

fn column(column_type: ColumnType, metadata: &[u8]) -> Table {
    Table::new(&[column_type.0], metadata)
}

fn big_endian(number: u64, len: usize) -> Vec<u8> {
    number.to_be_bytes()[8 - len..].to_vec()
}

/// Nine digits take four bytes. The shorter groups are at the outer ends.
fn decimal(is_negative: bool, whole: &str, fraction: &str) -> Vec<u8> {
    let groups = whole.as_bytes().rchunks(9).rev().chain(fraction.as_bytes().chunks(9));
    let group = |digits| {
        let digits = str::from_utf8(digits).unwrap();
        big_endian(digits.parse().unwrap(), [0, 1, 1, 2, 2, 3, 3, 4, 4, 4][digits.len()])
    };
    let mut bytes: Vec<_> = groups.flat_map(group).map(|byte| if is_negative { !byte } else { byte }).collect();
    bytes[0] ^= 0x80;
    bytes
}

/// A fraction of a second.
#[derive(Debug)]
struct Fraction {
    precision: u8,
    stored: u64,
    len: usize,
    text: String,
}

fn fraction() -> impl Strategy<Value = Fraction> {
    "[0-9]{0,6}|0{0,6}|9{0,6}".prop_map(|digits| {
        let len = digits.len().div_ceil(2);
        let stored = format!("0{digits:0<width$}", width = 2 * len).parse().unwrap();
        let text = if digits.is_empty() { String::new() } else { format!(".{digits}") };
        Fraction { precision: digits.len() as u8, stored, len, text }
    })
}

fn labelled(column_type: ColumnType, field: u8, count: usize, len: usize) -> Table {
    let labels = (0..count).flat_map(|index| counted(format!("é{index}").as_bytes()));
    column(ColumnType::STRING, &[column_type.0, len as u8])
        .with(LABEL_CHARSET, &[UTF8MB4])
        .with(field, &packed(count).into_iter().chain(labels).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn integers_of_each_width_and_sign_come_back(bits: u64, width in 0..5usize, is_unsigned: bool) {
        use ColumnType as T;
        let (column_type, len) = [(T::TINY, 1), (T::SHORT, 2), (T::INT24, 3), (T::LONG, 4), (T::LONGLONG, 8)][width];
        let spare = 64 - 8 * len;
        let number = if is_unsigned { i128::from(bits >> spare) } else { i128::from(bits as i64 >> spare) };
        let table = column(column_type, &[]).with(SIGNEDNESS, &[u8::from(is_unsigned) << 7]);
        prop_assert_eq!(decode(table, &number.to_le_bytes()[..len]), number.to_string());
    }

    #[test]
    fn decimals_of_any_precision_come_back(digits in "[0-9]{1,65}|0{0,40}[09]{1,25}", scale in 0..=30usize, minus: bool) {
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
        let is_negative = minus && digits.contains(|digit| digit != '0');
        let table = column(ColumnType::NEWDECIMAL, &[digits.len() as u8, fraction.len() as u8]);
        let text = format!("{}{:0>1}.{fraction}", if is_negative { "-" } else { "" }, whole.trim_start_matches('0'));
        prop_assert_eq!(decode(table, &decimal(is_negative, whole, fraction)), text.trim_end_matches('.'));
    }

    #[test]
    fn times_of_each_precision_and_sign_come_back(
        seconds in prop_oneof![0..2u64, 0..839 * 3600 - 1u64], fraction in fraction(), minus: bool,
    ) {
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let magnitude = (hour << 12 | minute << 6 | second) << (8 * fraction.len) | fraction.stored;
        let zero = 0x80_0000 << (8 * fraction.len);
        let (sign, stored) = if minus && magnitude > 0 { ("-", zero - magnitude) } else { ("", zero + magnitude) };
        let text = decode(column(ColumnType::TIME2, &[fraction.precision]), &big_endian(stored, 3 + fraction.len));
        prop_assert_eq!(text, format!("{sign}{hour:02}:{minute:02}:{second:02}{}", fraction.text));
    }

    #[test]
    fn datetimes_of_each_precision_come_back(
        (year, month, day) in (0..=9999u64, 0..=12u64, 0..=31u64),
        (hour, minute, second) in (0..24u64, 0..60u64, 0..60u64),
        fraction in fraction(),
    ) {
        let whole = 1 << 39 | (year * 13 + month) << 22 | day << 17 | hour << 12 | minute << 6 | second;
        let stored = [big_endian(whole, 5), big_endian(fraction.stored, fraction.len)].concat();
        let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{}", fraction.text);
        prop_assert_eq!(decode(column(ColumnType::DATETIME2, &[fraction.precision]), &stored), text);
    }

    #[test]
    #[cfg(feature = "chrono")]
    fn timestamps_of_each_precision_come_back(seconds in 1..=u32::MAX, fraction in fraction()) {
        let stored = [big_endian(seconds.into(), 4), big_endian(fraction.stored, fraction.len)].concat();
        let time = chrono::DateTime::from_timestamp(seconds.into(), 0).unwrap().naive_utc();
        let text = decode(column(ColumnType::TIMESTAMP2, &[fraction.precision]), &stored);
        prop_assert_eq!(text, format!("{time}{}", fraction.text));
    }

    #[test]
    fn strings_with_each_length_prefix_come_back(text in "(?s).{0,63}", layout in 0..8usize) {
        use ColumnType as T;
        let (column_type, metadata, prefix): (_, &[u8], _) = [
            (T::VARCHAR, &[255, 0][..], 1), (T::VARCHAR, &[0, 1], 2), (T::STRING, &[0xfe, 252], 1),
            (T::STRING, &[0xce, 252], 2), (T::BLOB, &[1], 1), (T::BLOB, &[2], 2), (T::BLOB, &[3], 3), (T::BLOB, &[4], 4),
        ][layout];
        let stored = [&text.len().to_le_bytes()[..prefix], text.as_bytes()].concat();
        prop_assert_eq!(decode(column(column_type, metadata).with(COLUMN_CHARSET, &[UTF8MB4]), &stored), text);
    }

    #[test]
    fn bits_of_each_width_come_back(bits: u64, width in 1..=64u8) {
        let number = bits >> (64 - width);
        let stored = big_endian(number, width.div_ceil(8).into());
        prop_assert_eq!(decode(column(ColumnType::BIT, &[width % 8, width / 8]), &stored), number.to_string());
    }

    #[test]
    fn an_enum_comes_back_as_its_label(count in 1..400usize, pick: prop::sample::Index) {
        let (index, len) = (pick.index(count), if count < 256 { 1 } else { 2 });
        let table = labelled(ColumnType::ENUM, ENUM_LABELS, count, len);
        prop_assert_eq!(decode(table, &(index + 1).to_le_bytes()[..len]), format!("é{index}"));
    }

    #[test]
    fn a_set_comes_back_as_its_labels(count in 1..=64usize, bits: u64) {
        let (bits, len) = (bits >> (64 - count), if count > 32 { 8 } else { count.div_ceil(8) });
        let labels: Vec<_> = (0..count).filter(|index| bits >> index & 1 == 1).map(|index| format!("é{index}")).collect();
        let table = labelled(ColumnType::SET, SET_LABELS, count, len);
        prop_assert_eq!(decode(table, &bits.to_le_bytes()[..len]), labels.join(","));
    }
}

mod gtid_sets {
    use binlogue::GtidSet;

    use super::*;

    fn sets() -> impl Strategy<Value = GtidSet> {
        let interval = ("[ab]", "(:tag)?", 1..30u8, 0..6u8).prop_map(|(source, tag, first, more)| {
            format!("3e11fa47-71ca-11e1-9e33-c80aa942956{source}{tag}:{first}-{}", first + more)
        });
        prop::collection::vec(interval, 0..8).prop_map(|intervals| intervals.join(",").parse().unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn obey_the_laws_of_sets(a in sets(), b in sets(), c in sets()) {
            prop_assert_eq!(a.union(&b), b.union(&a));
            prop_assert_eq!(a.union(&b).union(&c), a.union(&b.union(&c)));
            prop_assert_eq!(a.difference(&b).union(&b), a.union(&b));
            prop_assert_eq!(a.difference(&b.union(&c)), a.difference(&b).difference(&c));
            prop_assert_eq!(a.is_subset(&b), a.union(&b) == b);
            prop_assert_eq!(a.to_string().parse::<GtidSet>().unwrap(), a);
        }
    }
}
