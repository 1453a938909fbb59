//! Protobuf fields, appended to a buffer. Every field number of these formats is below 16, so each key is one byte.

const VARINT: u8 = 0;
#[cfg(feature = "tidb")]
const FIXED_64: u8 = 1;
const LENGTH_DELIMITED: u8 = 2;

#[cfg(feature = "tidb")]
pub(super) const DOUBLE_LEN: usize = 1 + 8;

#[inline]
pub(super) fn put_varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// A negative number is given as its two's complement.
#[inline]
pub(super) fn put_number(field: u8, number: u64, out: &mut Vec<u8>) {
    out.push(field << 3 | VARINT);
    put_varint(number, out);
}

#[inline]
pub(super) fn number_len(number: u64) -> usize {
    2 + (number | 1).ilog2() as usize / 7
}

#[inline]
#[cfg(feature = "tidb")]
pub(super) fn put_double(field: u8, number: f64, out: &mut Vec<u8>) {
    out.push(field << 3 | FIXED_64);
    out.extend_from_slice(&number.to_le_bytes());
}

/// Starts a field whose `len` bytes are to follow.
#[inline]
pub(super) fn start_nested(field: u8, len: usize, out: &mut Vec<u8>) {
    out.push(field << 3 | LENGTH_DELIMITED);
    put_varint(len as u64, out);
}

/// A string, bytes or a message.
#[inline]
pub(super) fn put_nested(field: u8, content: impl AsRef<[u8]>, out: &mut Vec<u8>) {
    start_nested(field, content.as_ref().len(), out);
    out.extend_from_slice(content.as_ref());
}

/// The size of a field with `len` bytes of content.
#[inline]
pub(super) fn nested_len(len: usize) -> usize {
    number_len(len as u64) + len
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    #[derive(Message)]
    struct Fields {
        #[prost(uint64, optional, tag = "1")]
        number: Option<u64>,
        #[prost(double, optional, tag = "4")]
        double: Option<f64>,
        #[prost(bytes = "vec", optional, tag = "15")]
        bytes: Option<Vec<u8>>,
    }

    #[test]
    fn fields_and_their_sizes_equal_prosts() {
        for number in (0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1]).chain([u64::MAX]) {
            let (double, bytes, mut out) = (number as f64 / -3.0, vec![7; number.min(1 << 15) as usize], Vec::new());
            put_number(1, number, &mut out);
            put_double(4, double, &mut out);
            put_nested(15, &bytes, &mut out);
            assert_eq!(out.len(), number_len(number) + DOUBLE_LEN + nested_len(bytes.len()));
            assert_eq!(out, Fields { number: Some(number), double: Some(double), bytes: Some(bytes) }.encode_to_vec());
        }
    }
}
