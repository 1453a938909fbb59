//! Character sets and collations against the answers in `testdata/charsets/`, which
//! `tools/generate/charsets.py` takes from real servers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use binlogue::{Charset, Collation, ErrorKind, Flavor};

const CHARSETS: &str = include_str!("../../testdata/charsets/charsets.tsv");
const CONVERSIONS: &str = include_str!("../../testdata/charsets/conversions.tsv");
const MYSQL_COLLATIONS: &str = include_str!("../../testdata/charsets/mysql-collations.tsv");
const MARIADB_COLLATIONS: &str = include_str!("../../testdata/charsets/mariadb-collations.tsv");

const NEED_ENCODING_RS: [&str; 9] = ["big5", "cp932", "eucjpms", "euckr", "gb18030", "gb2312", "gbk", "sjis", "ujis"];

fn rows<const N: usize>(table: &str) -> impl Iterator<Item = [&str; N]> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split('\t').collect::<Vec<_>>().try_into().unwrap())
}

fn charset(name: &str) -> Charset {
    Charset::from_name(name).unwrap()
}

fn is_compiled_in(name: &str) -> bool {
    cfg!(feature = "encoding_rs") || !NEED_ENCODING_RS.contains(&name)
}

/// Visits, in order, every sequence that a pattern such as `8f 00-ff 00-ff` stands for.
fn for_each_sequence(pattern: &str, mut visit: impl FnMut(&[u8])) {
    fn extend(prefix: &mut Vec<u8>, ranges: &[RangeInclusive<u8>], visit: &mut dyn FnMut(&[u8])) {
        let Some((range, rest)) = ranges.split_first() else {
            return visit(prefix);
        };
        for byte in range.clone() {
            prefix.push(byte);
            extend(prefix, rest, visit);
            prefix.pop();
        }
    }
    let byte = |hex| u8::from_str_radix(hex, 16).unwrap();
    let parts = pattern.split(' ');
    let ranges: Vec<_> = parts.map(|part| byte(&part[..2])..=byte(&part[part.len() - 2..])).collect();
    extend(&mut Vec::new(), &ranges, &mut visit);
}

#[test]
fn every_sequence_decodes_as_the_servers_convert_it_alone_and_in_a_row() {
    let mut wrong = Vec::new();
    let mut covered = BTreeSet::new();
    for [name, pattern, expected_count, expected_crc] in rows(CONVERSIONS) {
        covered.insert(name);
        if !is_compiled_in(name) {
            continue;
        }
        let charset = charset(name);
        let (mut count, mut answers) = (0, Vec::new());
        let (mut all_bytes, mut all_text) = (Vec::new(), String::new());
        for_each_sequence(pattern, |bytes| match charset.decode(bytes) {
            Ok(text) => {
                count += 1;
                answers.extend_from_slice(bytes);
                answers.extend_from_slice(text.as_bytes());
                all_bytes.extend_from_slice(bytes);
                all_text.push_str(&text);
            }
            Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidText),
        });
        let crc = format!("{:08x}", crc32fast::hash(&answers));
        if count.to_string() != expected_count || crc != expected_crc {
            wrong.push(format!("{name} {pattern}: {count} texts, of {expected_count}"));
        }
        if charset.decode(&all_bytes).ok().as_deref() != Some(&all_text) {
            wrong.push(format!("{name} {pattern}: in a row"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(covered.into_iter().eq(rows(CHARSETS).map(|[name, _]| name)));
}

#[test]
fn every_charset_has_the_servers_name_and_width() {
    for [name, width] in rows(CHARSETS) {
        let charset = charset(&name.to_uppercase());
        assert_eq!(charset.to_string(), name);
        assert_eq!(charset.max_bytes_per_char().to_string(), width, "{name}");
    }
    assert_eq!(Charset::from_name("utf8"), Some(Charset::UTF8MB3));
    assert_eq!(Charset::from_name("utf-8"), None);
    assert_eq!(size_of::<Option<Charset>>(), 1);
}

#[test]
fn every_collation_has_the_servers_name_and_charset() {
    for (flavor, table) in [(Flavor::MySql, MYSQL_COLLATIONS), (Flavor::MariaDb, MARIADB_COLLATIONS)] {
        for [id, name] in rows(table) {
            let collation = Collation::new(id.parse().unwrap());
            assert_eq!(collation.name(flavor).as_deref(), Some(name));
            assert_eq!(collation.charset().map(Charset::name), name.split('_').next());
        }
    }
    assert_eq!(Collation::BINARY.charset(), Some(Charset::BINARY));
}

#[test]
fn only_ids_that_a_server_has_are_known() {
    let surveyed = rows(MYSQL_COLLATIONS).chain(rows(MARIADB_COLLATIONS));
    let general1400 = [579, 611];
    let expected: BTreeSet<u16> = surveyed.map(|[id, _]| id.parse().unwrap()).chain(general1400).collect();
    let known = (0..=u16::MAX).filter(|&id| Collation::new(id).charset().is_some());
    assert_eq!(known.collect::<BTreeSet<_>>(), expected);
}

#[test]
fn utf8_and_ascii_text_is_borrowed() {
    for [name, _] in rows(CHARSETS) {
        let borrowed = matches!(charset(name).decode(b"a\\~@"), Ok(Cow::Borrowed("a\\~@")));
        let has_ascii = !["swe7", "ucs2", "utf16", "utf16le", "utf32"].contains(&name);
        assert_eq!(borrowed, has_ascii, "{name}");
    }
    for charset in [Charset::UTF8MB3, Charset::UTF8MB4, Charset::BINARY] {
        assert!(matches!(charset.decode("é€".as_bytes()), Ok(Cow::Borrowed("é€"))));
    }
}

#[test]
fn empty_text_is_valid_in_every_charset() {
    for [name, _] in rows(CHARSETS) {
        assert_eq!(charset(name).decode(b"").unwrap(), "");
    }
}

#[test]
#[cfg(not(feature = "encoding_rs"))]
fn missing_codec_is_an_error_that_names_the_feature() {
    for name in NEED_ENCODING_RS {
        let error = charset(name).decode(b"\xb0\xa1").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::MissingFeature);
        assert!(error.to_string().contains("encoding_rs"), "{error}");
    }
}
