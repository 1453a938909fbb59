//! Settings of the decoder.

#[cfg(feature = "encryption")]
use crate::encryption::Keyring;
use crate::limits::Limits;
use crate::schema::{Schema, SchemaAt};
use crate::value::Charset;

/// Settings for a [`Reader`](crate::Reader) or a [`Decoder`](crate::Decoder).
///
/// An assumption applies only to a column that neither the log nor its table's definition describes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) verify_checksums: bool,
    pub(crate) salvage: bool,
    pub(crate) limits: Limits,
    pub(crate) assumed_charset: Option<Charset>,
    pub(crate) assume_signed: bool,
    #[cfg(feature = "encryption")]
    pub(crate) keyring: Keyring,
    pub(crate) schema: Schema,
    pub(crate) schema_at: Option<SchemaAt>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            verify_checksums: true,
            salvage: false,
            limits: Limits::default(),
            assumed_charset: None,
            assume_signed: false,
            #[cfg(feature = "encryption")]
            keyring: Keyring::new(),
            schema: Schema::new(),
            schema_at: None,
        }
    }
}

impl Options {
    /// The defaults: CRCs verified, default limits, and no assumptions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to verify each event's CRC32, where the log has them.
    pub fn verify_checksums(mut self, verify: bool) -> Self {
        self.verify_checksums = verify;
        self
    }

    /// Whether to go on after damage in a file, from the next valid event.
    ///
    /// Each skipped range of bytes is then an error of the kind [`Skipped`](crate::ErrorKind::Skipped), which is not
    /// the last item. A transaction that lost any part is never given as committed.
    pub fn salvage(mut self, salvage: bool) -> Self {
        self.salvage = salvage;
        self
    }

    /// Sets the bounds on what an input may cost.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets the definitions. They hold at their [`position`](Schema::position), or else at the start of the input.
    /// The DDL after that place is applied to them, and the DDL before it is undone.
    ///
    /// To undo it, a [`Reader`](crate::Reader) first reads its files up to that place. On a pipe or with a
    /// [`Decoder`](crate::Decoder) that cannot be done, so earlier rows get no definitions, with a warning.
    pub fn schema(mut self, schema: Schema) -> Self {
        self.schema = schema;
        self
    }

    /// Sets the keys for encrypted files. Plain files can be among them.
    #[cfg(feature = "encryption")]
    pub fn keyring(mut self, keyring: Keyring) -> Self {
        self.keyring = keyring;
        self
    }

    /// Says where the definitions hold, in place of the position that they record.
    ///
    /// Reading fails with [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the place cannot be one of the
    /// input, or is the end of a pipe or a stream.
    pub fn schema_at(mut self, place: SchemaAt) -> Self {
        self.schema_at = Some(place);
        self
    }

    /// Reads strings of unknown character set as this one.
    pub fn assume_charset(mut self, charset: Charset) -> Self {
        self.assumed_charset = Some(charset);
        self
    }

    /// Whether to read integers of unknown signedness as signed.
    pub fn assume_signed(mut self, signed: bool) -> Self {
        self.assume_signed = signed;
        self
    }
}
