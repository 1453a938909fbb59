//! `put!`, which appends text and numbers several times faster than `write!`.

use crate::digits::Sink;
use crate::position::Gtid;

macro_rules! put {
    ($out:expr, $($piece:expr),+) => {{
        $($crate::format::piece::Piece::put_in($piece, $out);)+
    }};
}

pub(super) trait Piece {
    fn put_in(self, out: &mut Vec<u8>);
}

impl Piece for &[u8] {
    #[inline(always)]
    fn put_in(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }
}

impl Piece for &str {
    #[inline(always)]
    fn put_in(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }
}

impl Piece for Gtid {
    #[inline]
    fn put_in(self, out: &mut Vec<u8>) {
        self.put_text(out);
    }
}

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Piece for $type {
            #[inline]
            fn put_in(self, out: &mut Vec<u8>) {
                out.put_number(self.into());
            }
        }
    )+};
}

numbers!(u8, u16, u32, u64);
