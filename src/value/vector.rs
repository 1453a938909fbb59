//! VECTOR.

use std::fmt;

use super::float::put_float;

/// A VECTOR: an array of `f32`. It displays as `[1,2.5]`, and compares element by element.
#[derive(Clone, Copy)]
pub struct Vector<'a>(&'a [[u8; 4]]);

impl<'a> Vector<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Option<Self> {
        let (elements, rest) = bytes.as_chunks();
        rest.is_empty().then_some(Self(elements))
    }

    /// The elements.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = f32> + Clone + use<'a> {
        self.0.iter().map(|element| f32::from_le_bytes(*element))
    }

    /// The elements as little-endian bytes.
    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        self.0.as_flattened()
    }

    pub(crate) fn put_text(self, out: &mut Vec<u8>) {
        out.push(b'[');
        for (index, element) in self.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            put_float(element, out);
        }
        out.push(b']');
    }
}

impl fmt::Debug for Vector<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
