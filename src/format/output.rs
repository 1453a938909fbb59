//! Where encoders write.

use std::ops::Range;

use crate::error::{Error, Result};

/// A buffer of encoded messages, to be cleared and used again.
#[derive(Debug, Default)]
pub struct Output {
    /// The whole messages, and then the one that is being written.
    pub(super) bytes: Vec<u8>,
    /// Where the last whole message ends.
    end: usize,
    entries: Vec<Entry>,
    /// Topics, keys and headers.
    routing: Vec<u8>,
    max_message_bytes: Option<usize>,
    pub(super) invalid_values: Vec<Error>,
    pub(super) warnings: Vec<Error>,
}

/// `value` is in `bytes`, and the others in `routing`.
#[derive(Debug, Default)]
struct Entry {
    value: Option<Range<usize>>,
    topic: Option<Range<usize>>,
    partition: Option<u32>,
    key: Option<Range<usize>>,
    header: Option<(&'static str, Range<usize>)>,
}

/// One message in an [`Output`], and where its format's own producer would send it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Message<'a> {
    pub(super) topic: Option<&'a str>,
    pub(super) partition: Option<u32>,
    pub(super) key: Option<&'a [u8]>,
    pub(super) header: Option<(&'static str, &'a [u8])>,
    pub(super) value: Option<&'a [u8]>,
}

impl<'a> Message<'a> {
    /// The Kafka topic, in a format that has one.
    pub fn topic(&self) -> Option<&'a str> {
        self.topic
    }

    /// The partition, unless the format leaves it to the Kafka client.
    pub fn partition(&self) -> Option<u32> {
        self.partition
    }

    /// The record's key.
    pub fn key(&self) -> Option<&'a [u8]> {
        self.key
    }

    /// The record's headers, as names and values.
    pub fn headers(&self) -> impl Iterator<Item = (&'a str, &'a [u8])> + use<'a> {
        self.header.into_iter()
    }

    /// The message itself, with no newline or length around it. `None` for a tombstone.
    pub fn value(&self) -> Option<&'a [u8]> {
        self.value
    }

    #[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell", feature = "tidb"))]
    fn len(&self) -> usize {
        let header_len = self.header.map_or(0, |(name, value)| name.len() + value.len());
        [self.key, self.value].into_iter().flatten().map(<[u8]>::len).sum::<usize>() + header_len
    }
}

impl Output {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps each Kafka message, with its key and headers, within `limit` bytes. One with several rows is split
    /// between them, and one row that is too large is an error.
    ///
    /// Kafka's own framing adds about 100 bytes, so its default limit of 1 MiB suits 1,000,000.
    #[must_use]
    pub fn max_message_bytes(mut self, limit: usize) -> Self {
        self.max_message_bytes = Some(limit);
        self
    }

    /// The messages as a file of them would be: each on a line, or after its length. Tombstones are left out.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The messages, in order.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = Message<'_>> {
        let routing = |range: &Range<usize>| self.routing.get(range.clone()).unwrap_or_default();
        self.entries.iter().map(move |entry| Message {
            topic: entry.topic.as_ref().and_then(|topic| str::from_utf8(routing(topic)).ok()),
            partition: entry.partition,
            key: entry.key.as_ref().map(routing),
            header: entry.header.as_ref().map(|(name, value)| (*name, routing(value))),
            value: entry.value.clone().and_then(|value| self.bytes.get(value)),
        })
    }

    /// The errors of values that could not be decoded, and that the messages mark as such.
    pub fn invalid_values(&self) -> &[Error] {
        &self.invalid_values
    }

    /// One for each rows event that was left out, as its table is a system table or has no column names. In SQL, what
    /// may make the script fail or lack changes.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// Empties the buffer, keeping its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.end = 0;
        self.entries.clear();
        self.routing.clear();
        self.invalid_values.clear();
        self.warnings.clear();
    }

    #[inline]
    pub(super) fn put(&mut self, bytes: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(bytes.as_ref());
    }

    /// Ends a message that has no routing and no limit.
    #[inline]
    pub(super) fn end_line(&mut self) {
        self.entries.push(Entry { value: Some(self.end..self.bytes.len()), ..Entry::default() });
        self.bytes.push(b'\n');
        self.end = self.bytes.len();
    }

    /// Runs `encode`, and drops the message that it leaves half written if it fails.
    pub(super) fn whole_messages(&mut self, encode: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        encode(self).inspect_err(|_| self.bytes.truncate(self.end))
    }
}

/// For the Kafka formats. Each `route` is a message with no value.
#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell", feature = "tidb"))]
impl Output {
    pub(super) fn limit(&self) -> usize {
        self.max_message_bytes.unwrap_or(usize::MAX)
    }

    /// Ends the message that has been written since the last.
    #[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
    pub(super) fn end_routed_line(&mut self, route: Message<'_>) -> Result<()> {
        self.add_entry(route, Some(self.end..self.bytes.len()))?;
        self.bytes.push(b'\n');
        self.end = self.bytes.len();
        Ok(())
    }

    /// Ends a message whose last `len` bytes are its value, and whose first are that length.
    #[cfg(any(feature = "canal", feature = "tidb"))]
    pub(super) fn end_delimited(&mut self, route: Message<'_>, len: usize) -> Result<()> {
        self.add_entry(route, Some(self.bytes.len().saturating_sub(len)..self.bytes.len()))?;
        self.end = self.bytes.len();
        Ok(())
    }

    #[cfg(feature = "debezium")]
    pub(super) fn put_tombstone(&mut self, route: Message<'_>) -> Result<()> {
        self.add_entry(route, None)
    }

    fn add_entry(&mut self, route: Message<'_>, value: Option<Range<usize>>) -> Result<()> {
        let len = route.len() + value.as_ref().map_or(0, Range::len);
        if len > self.limit() {
            let what = format!("a message of {len} bytes that cannot be split");
            return Err(Error::limit(what, "max_message_bytes", self.limit()));
        }
        let mut keep = |bytes: &[u8]| {
            self.routing.extend_from_slice(bytes);
            self.routing.len() - bytes.len()..self.routing.len()
        };
        let (topic, key) = (route.topic.map(|topic| keep(topic.as_bytes())), route.key.map(&mut keep));
        let header = route.header.map(|(name, value)| (name, keep(value)));
        self.entries.push(Entry { value, topic, partition: route.partition, key, header });
        Ok(())
    }
}
