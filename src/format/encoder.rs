//! What every encoder does.

use std::fmt::{self, Debug};
use std::sync::Arc;

use super::{Draft, Output};
use crate::change::{Change, Checkpoint};
use crate::error::{Error, ErrorKind, Result};
#[cfg(any(feature = "canal", feature = "tidb"))]
use crate::value::{DateTime, Timestamp};

/// Turns changes into the messages of one format.
///
/// ```
/// use binlogue::format::{Encoder, Output, TextEncoder};
///
/// let (mut encoder, mut out) = (TextEncoder::new(), Output::new());
/// for change in binlogue::Reader::open("testdata/mysql84-shop")?.changes() {
///     encoder.encode(&change?, &mut out)?;
///     for message in out.messages() {
///         println!("{}", String::from_utf8_lossy(message.value().unwrap_or_default()));
///     }
///     out.clear();
/// }
/// # Ok::<(), binlogue::Error>(())
/// ```
pub trait Encoder: Debug + Send {
    /// Appends the messages for `change`. Give it every change in turn, `Begin` and `Commit` too, since some formats
    /// hold a message back until the commit.
    ///
    /// # Errors
    ///
    /// If the change is damaged, lacks something that the format needs, or has a row that is too large for a
    /// message. `out` then holds only whole messages.
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()>;

    /// Does the costly part of [`encode`](Self::encode), which needs no earlier change. So whatever the
    /// [`state`](Self::state), several encoders can draft any changes at once, while one completes them in order.
    ///
    /// `None` if nothing can be done ahead, or if `encode` has an error or a warning to give.
    ///
    /// ```
    /// # #[cfg(feature = "canal")] {
    /// use binlogue::format::{CanalEncoder, Encoder, Output};
    ///
    /// let (mut helper, mut encoder, mut out) = (CanalEncoder::new(), CanalEncoder::new(), Output::new());
    /// for change in binlogue::Reader::open("testdata/mysql84-shop")?.changes() {
    ///     let change = change?;
    ///     // This call can run on another thread.
    ///     match helper.draft(&change) {
    ///         Some(draft) => encoder.encode_draft(&change, draft, &mut out)?,
    ///         None => encoder.encode(&change, &mut out)?,
    ///     }
    /// }
    /// # }
    /// # Ok::<(), binlogue::Error>(())
    /// ```
    fn draft(&mut self, _change: &Change) -> Option<Draft> {
        None
    }

    /// The same as [`encode`](Self::encode), given what an encoder with the same settings drafted of `change`.
    ///
    /// # Errors
    ///
    /// If a row is too large for a message.
    fn encode_draft(&mut self, change: &Change, _draft: Draft, out: &mut Output) -> Result<()> {
        self.encode(change, out)
    }

    /// Appends what is still held back when the changes stop inside a transaction, as uncommitted ones can.
    ///
    /// # Errors
    ///
    /// If it is too large for a message.
    fn finish(&mut self, _out: &mut Output) -> Result<()> {
        Ok(())
    }

    /// Says that the changes will be those after `checkpoint`. Canal's format needs that to show the executed GTIDs.
    fn resume(&mut self, _checkpoint: &Checkpoint) {}

    /// Changes a setting, under the name that the format's own producer gives it.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) if there is no such setting, or the value does not suit it.
    fn set(&mut self, name: &str, _value: &str) -> Result<()> {
        Err(unknown_setting(name, &[]))
    }

    /// Sets the time zone, for a format that writes local times. The default is UTC.
    fn set_time_zone(&mut self, _zone: TimeZone) {}

    /// What its messages depend on besides their own change, with the settings as they are now.
    fn state(&self) -> State {
        State::Stream
    }

    /// What its messages are for, with the settings as they are now.
    fn medium(&self) -> Medium {
        Medium::Lines
    }

    /// Whether its output is whole only with [`Changes::with_other_events`](crate::Changes::with_other_events).
    fn needs_other_events(&self) -> bool {
        false
    }

    /// Whether the format's own producer shows times in the machine's zone, unless it is given another.
    fn prefers_local_time(&self) -> bool {
        false
    }
}

/// What an [`Encoder`] carries from one change to the next, and so how changes can be shared among several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Nothing, and only rows and statements have messages. Any encoder can take any of them.
    None,
    /// Nothing past the end of a transaction. Any encoder can take any whole transaction.
    Transaction,
    /// One encoder must take every change, and be [resumed](Encoder::resume) after a restart. Others can
    /// [draft](Encoder::draft) for it.
    Stream,
}

/// What the messages of an [`Encoder`] are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Medium {
    /// Lines of text, each of use by itself.
    Lines,
    /// A script for a server, which should not be run unless it is whole.
    Script,
    /// Kafka records whose values are JSON. They have topics, and keep within [`Output::max_message_bytes`].
    KafkaJson,
    /// The same with binary values.
    KafkaBinary,
}

pub(super) fn unknown_setting(name: &str, known: &[&str]) -> Error {
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    Error::new(ErrorKind::InvalidArgument, format!("the format has no setting `{name}`; it has {known}"))
}

/// A time zone, as its offset from UTC at each instant. The default is UTC.
#[derive(Clone, Default)]
pub struct TimeZone(Option<Arc<dyn Fn(i64) -> i32 + Send + Sync>>);

impl TimeZone {
    /// The zone that is `offset(unix_seconds)` seconds ahead of UTC.
    pub fn new(offset: impl Fn(i64) -> i32 + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(offset)))
    }

    /// A TIMESTAMP as `SELECT` shows it in this zone.
    #[cfg(any(feature = "canal", feature = "tidb"))]
    pub(super) fn local(&self, timestamp: Timestamp) -> DateTime {
        if timestamp.is_zero() {
            timestamp.to_utc()
        } else {
            timestamp.at_offset(self.offset_at(timestamp.seconds().into()))
        }
    }

    /// Seconds ahead of UTC at an instant.
    pub(super) fn offset_at(&self, unix_seconds: i64) -> i32 {
        self.0.as_ref().map_or(0, |offset| offset(unix_seconds))
    }
}

impl Debug for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "TimeZone(..)" } else { "TimeZone(UTC)" })
    }
}
