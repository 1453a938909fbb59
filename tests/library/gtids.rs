//! GTIDs, their sets and file positions. `tools/capture/answers.py` asks MySQL 8.4 for the expected values.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use binlogue::{ErrorKind, Flavor, Gtid, GtidSet, Position};
use proptest::prelude::*;
use serde::de::DeserializeOwned;

const UUID: &str = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

fn answers<T: DeserializeOwned>(lines: &str) -> Vec<T> {
    assert!(!lines.is_empty());
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn set(text: &str) -> GtidSet {
    text.parse().unwrap()
}

fn gtid(text: &str) -> Gtid {
    text.parse().unwrap()
}

fn numbered(number: u64) -> Gtid {
    gtid(&format!("{UUID}:{number}"))
}

#[test]
fn set_text_is_accepted_and_printed_as_by_the_server() {
    for (text, printed) in answers::<(String, Option<String>)>(include_str!("../../testdata/answers/gtid-texts.jsonl"))
    {
        // The server takes an interval with no end for an empty one, which would silently select nothing.
        let expected = printed.filter(|_| !text.ends_with('-')).ok_or(ErrorKind::InvalidArgument);
        let parsed = text.parse::<GtidSet>();
        assert_eq!(parsed.map(|set| set.to_string()).map_err(|error| error.kind()), expected, "{text:?}");
    }
}

#[test]
fn set_operations_equal_gtid_subtract_and_gtid_subset() {
    type Pair = (String, String, String, String, String, bool);
    for (a, b, union, intersection, difference, is_subset) in
        answers::<Pair>(include_str!("../../testdata/answers/gtid-pairs.jsonl"))
    {
        let (a, b) = (set(&a), set(&b));
        assert_eq!(a.union(&b).to_string(), union, "{a:?} {b:?}");
        assert_eq!(a.intersection(&b).to_string(), intersection, "{a:?} {b:?}");
        assert_eq!(a.difference(&b).to_string(), difference, "{a:?} {b:?}");
        assert_eq!(a.difference(&b).is_empty(), is_subset, "{a:?} {b:?}");
        assert_eq!(a.is_subset(&b), is_subset, "{a:?} {b:?}");
    }
}

#[test]
fn a_gtid_shows_its_parts_and_prints_as_it_was_written() {
    let longest = format!("{UUID}:{}:9223372036854775806", "t".repeat(32));
    for text in [&format!("{UUID}:1"), &longest, "0-1-0", "4294967295-4294967295-18446744073709551615"] {
        assert_eq!(gtid(text).to_string(), text);
    }
    let tagged = gtid(&format!(" {UUID}:Load_1:15\n").to_uppercase());
    assert_eq!(tagged.uuid(), Some(0x3e11fa47_71ca_11e1_9e33_c80aa9429562_u128.to_be_bytes()));
    assert_eq!((tagged.flavor(), tagged.tag(), tagged.number()), (Flavor::MySql, Some("load_1"), 15));
    assert_eq!((numbered(1).tag(), tagged.domain_id(), tagged.server_id()), (None, None, None));
    let mariadb = gtid("7-2-15");
    assert_eq!((mariadb.flavor(), mariadb.uuid(), mariadb.tag()), (Flavor::MariaDb, None, None));
    assert_eq!((mariadb.domain_id(), mariadb.server_id(), mariadb.number()), (Some(7), Some(2), 15));
}

#[test]
fn text_that_is_not_one_gtid_is_an_invalid_argument() {
    let mysql = ["", ":", ":0", ":1-2", ":1:2", "::1", ":tag", ":+1"].map(|tail| format!("{UUID}{tail}"));
    for text in mysql.iter().map(String::as_str).chain(["", "0-1", "0-1-2-3", "4294967296-1-1", "0-1-1,1-1-1"]) {
        assert_eq!(text.parse::<Gtid>().unwrap_err().kind(), ErrorKind::InvalidArgument, "{text:?}");
    }
}

#[test]
fn a_mariadb_entry_stands_for_its_domain_up_to_its_number() {
    let (a, b) = (set("7-1-5, 0-9-6,\n0-1-3"), set("0-1-4,7-2-8,9-1-1"));
    assert_eq!(a.to_string(), "0-9-6,7-1-5");
    assert_eq!(["0-1-1", "0-2-6", "0-9-7", "1-9-1"].map(|text| a.contains(&gtid(text))), [true, true, false, false]);
    assert_eq!(a.union(&b), set("0-9-6,7-2-8,9-1-1"));
    assert_eq!(a.intersection(&b), set("0-1-4,7-1-5"));
    assert_eq!(a.difference(&b), set("0-9-6"));
    assert!(!a.is_subset(&b) && a.intersection(&b).is_subset(&b));
}

#[test]
fn a_set_can_hold_both_flavours() {
    let both = set(&format!("0-1-4,{UUID}:2-3:9"));
    assert_eq!(set(&both.to_string()), both);
    let expected = [numbered(2)..=numbered(3), numbered(9)..=numbered(9), gtid("0-1-1")..=gtid("0-1-4")];
    assert_eq!(both.intervals().collect::<Vec<_>>(), expected);
}

#[test]
fn sets_of_many_intervals_do_not_take_quadratic_time() {
    let descending = |parity| (1..=100_000).rev().map(|n| format!(":{}", 2 * n - parity)).collect::<String>();
    let started = Instant::now();
    let (odd, even) = (set(&format!("{UUID}{}", descending(1))), set(&format!("{UUID}{}", descending(0))));
    let all = odd.union(&even);
    assert_eq!(all, set(&format!("{UUID}:1-200000")));
    assert!(all.difference(&odd) == even && all.intersection(&odd) == odd && odd.is_subset(&odd));
    // About a second unoptimised. Ten billion steps would take minutes.
    assert!(started.elapsed() < Duration::from_secs(60));
}

#[test]
fn a_position_splits_at_its_last_colon() {
    let text = r"C:\logs\mysql-bin.000001:5000000000";
    let position: Position = text.parse().unwrap();
    assert_eq!(position, Position::new(r"C:\logs\mysql-bin.000001", 5_000_000_000));
    assert_eq!(position.to_string(), text);
    for text in ["", "4", ":4", "f:", "f:-4", "f:18446744073709551616"] {
        assert_eq!(text.parse::<Position>().unwrap_err().kind(), ErrorKind::InvalidArgument, "{text:?}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn serde_uses_the_text_form() {
    let values = (gtid("0-1-2"), set(&format!("{UUID}:1-3")), Position::new("f", 4));
    let json = format!(r#"["0-1-2","{UUID}:1-3","f:4"]"#);
    assert_eq!(serde_json::to_string(&values).unwrap(), json);
    assert_eq!(serde_json::from_str::<(Gtid, GtidSet, Position)>(&json).unwrap(), values);
    assert!(serde_json::from_str::<GtidSet>(r#""0-1""#).is_err());
}

proptest! {
    #[test]
    fn a_clone_keeps_what_it_had_while_sources_take_turns(runs in prop::collection::vec((0..4, 1..30u64, 1..8u64), 0..30)) {
        let of = |source: i32, number: u64| match source {
            0 => numbered(number),
            1 => gtid(&format!("{UUID}:tag:{number}")),
            domain => gtid(&format!("{domain}-1-{number}")),
        };
        let (mut gtids, mut model, mut clones) = (GtidSet::new(), BTreeSet::new(), Vec::new());
        for (source, first, len) in runs {
            gtids.extend((first..first + len).map(|number| of(source, number)));
            model.extend((if source < 2 { first } else { 1 }..first + len).map(|number| of(source, number)));
            clones.push((gtids.clone(), model.clone()));
        }
        let hasher = RandomState::new();
        for (clone, model) in clones {
            let mut all = (0..4).flat_map(|source| (1..40).map(move |number| of(source, number)));
            prop_assert!(all.all(|gtid| clone.contains(&gtid) == model.contains(&gtid)));
            let backwards: GtidSet = model.into_iter().rev().collect();
            prop_assert_eq!(hasher.hash_one(&clone), hasher.hash_one(&backwards));
            prop_assert_eq!(clone, backwards);
        }
    }

    #[test]
    fn a_set_holds_what_was_inserted_in_any_order(numbers in prop::collection::vec(1..40u64, 0..60)) {
        let gtids: GtidSet = numbers.iter().copied().map(numbered).collect();
        let model = BTreeSet::from_iter(numbers);
        prop_assert!((1..45).all(|number| gtids.contains(&numbered(number)) == model.contains(&number)));
        prop_assert_eq!(gtids.intervals().count(), model.iter().filter(|&n| !model.contains(&(n + 1))).count());
    }
}
