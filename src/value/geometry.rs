//! GEOMETRY.

/// A GEOMETRY of any kind: an SRID and well-known binary.
///
/// The coordinates are as stored. For a geographic SRID, MySQL 8 stores longitude first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Geometry<'a>(&'a [u8]);

impl<'a> Geometry<'a> {
    /// A NOT NULL column that was never set is empty; anything else starts with an SRID.
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Option<Self> {
        (bytes.is_empty() || bytes.len() >= 4).then_some(Self(bytes))
    }

    /// The spatial reference system's id.
    #[inline]
    pub fn srid(self) -> u32 {
        self.0.first_chunk().map_or(0, |srid| u32::from_le_bytes(*srid))
    }

    /// The shape in well-known binary.
    #[inline]
    pub fn wkb(self) -> &'a [u8] {
        self.0.get(4..).unwrap_or_default()
    }

    /// The SRID and the shape, as `SELECT` gives them.
    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        self.0
    }
}
