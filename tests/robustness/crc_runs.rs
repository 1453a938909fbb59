//! One CRC over a run of events misses no damage that one for each would find.

use binlogue::{ErrorKind, Reader};

use crate::robustness::build::{fixture, split};

#[test]
fn the_same_damage_to_two_events_does_not_cancel_out() {
    let log = fixture("mysql84-shop");
    let ends = split(&log).into_iter().scan(4, |end, event| {
        *end += event.len();
        Some(*end)
    });
    let ends = Vec::from_iter(ends);
    for (index, pair) in ends.windows(2).enumerate() {
        for later in &ends[index + 2..] {
            let mut damaged = log.clone();
            damaged[pair[1] - 1] ^= 1;
            damaged[later - 1] ^= 1;
            let error = Reader::from_bytes(damaged).find_map(Result::err).unwrap();
            assert_eq!((error.kind(), error.offset()), (ErrorKind::Checksum, Some(pair[0] as u64)));
        }
    }
}
