//! Java's string hash and float formatting.

pub(super) use crate::value::java::put_java_float;

/// `String.hashCode`
pub(super) fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// The partition that Canal and Maxwell both give a hash.
pub(super) fn bucket(hash: i32, partitions: u32) -> u32 {
    hash.unsigned_abs().checked_rem(partitions).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_and_hashes_equal_the_jdks() {
        for text in
            ["1.0", "1.1", "9999999.0", "1.0E7", "0.001", "1.0E-4", "-0.0", "-1.25E-10", "1.7976931348623157E308"]
        {
            let mut out = Vec::new();
            put_java_float(text.parse::<f64>().unwrap(), &mut out);
            assert_eq!(out, text.as_bytes());
        }
        let hashes = ["", "t2", "test_binlog", "杭州", "😀", "polygenelubricants"].map(java_hash);
        assert_eq!(hashes, [0, 3646, -737737430, 844817, 1772899, i32::MIN]);
        assert_eq!(bucket(i32::MIN, 3), 2);
    }
}
