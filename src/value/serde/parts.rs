//! Deserializers for the parts of a value: a string's bytes, a SET's members and a GEOMETRY's fields.

use serde::de::value::SeqDeserializer;
use serde::de::{Deserializer, Error as _, IntoDeserializer, Unexpected, Visitor};

use super::deserialize::makes;
use crate::error::{Error, Result};
use crate::value::Label;

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// Only a `u8` takes it, so that the text `[1, 2]` never becomes a `Vec<i32>` of its bytes.
    Byte(u8),
    Label(&'a Label),
    Srid(u32),
    Wkb(&'a [u8]),
}

/// `Vec<u8>` and `[u8; N]` ask for a sequence, not for bytes.
pub(super) fn visit_each_byte<'de, V: Visitor<'de>>(bytes: &[u8], visitor: V) -> Result<V::Value> {
    SeqDeserializer::new(bytes.iter().copied().map(Part::Byte)).deserialize_any(visitor)
}

/// `serde_json::Value` takes no bytes, and serializes them like this.
pub(super) fn visit_as_numbers<'de, V: Visitor<'de>>(bytes: &[u8], visitor: V) -> Result<V::Value> {
    SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
}

impl<'de> Deserializer<'de> for Part<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Byte(_) => Err(Error::invalid_type(Unexpected::Other("byte of a string"), &visitor)),
            Self::Label(label) => match label.as_str() {
                Some(text) => visitor.visit_borrowed_str(text),
                None => visitor.visit_borrowed_bytes(label.as_bytes()),
            },
            Self::Srid(srid) => visitor.visit_u32(srid),
            Self::Wkb(bytes) if makes::<V>("serde_json::") => visit_as_numbers(bytes, visitor),
            Self::Wkb(bytes) => visitor.visit_borrowed_bytes(bytes),
        }
    }

    fn deserialize_u8<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if let Self::Byte(byte) = self { visitor.visit_u8(byte) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if let Self::Wkb(bytes) = self { visit_each_byte(bytes, visitor) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if let Self::Label(label) = self
            && let Some(text) = label.as_str()
        {
            return visitor.visit_enum(text.into_deserializer());
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Error> for Part<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
