//! Where a scanner's events come from: files, or bytes that the caller pushes.

use bytes::Bytes;

use crate::decoder::Decoder;
use crate::error::Result;
use crate::event::Event;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fetch {
    Event,
    /// Bytes were read, or may be at once. Ask again.
    Paused,
    /// There is nothing more for now.
    Waiting,
    /// As `Waiting`, and the log has no later file yet.
    CaughtUp,
    End,
}

pub(crate) trait Source {
    /// Whether a file that ends inside an event can be followed by another, as after a crash.
    const HAS_FILES: bool;

    /// Puts the next event in place of `event`. With `keeps_checkpoints`, a doubt about lost events is an error.
    fn next_into(&mut self, event: &mut Event, keeps_checkpoints: bool) -> Result<Fetch>;

    fn decoder(&self) -> &Decoder;

    fn decoder_mut(&mut self) -> &mut Decoder;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Input {
    Open,
    /// The caller has said that it has ended, and the decoder has yet to be told.
    Closing,
    Closed,
}

#[derive(Debug)]
pub(crate) struct Pushed {
    decoder: Decoder,
    input: Input,
}

impl Pushed {
    pub(crate) fn new(decoder: Decoder) -> Self {
        Self { decoder, input: Input::Open }
    }

    #[inline]
    pub(crate) fn push(&mut self, bytes: Bytes) {
        self.decoder.push(bytes);
        self.input = Input::Open;
    }

    pub(crate) fn close(&mut self) {
        self.input = Input::Closing;
    }
}

impl Source for Pushed {
    const HAS_FILES: bool = false;

    #[inline(always)]
    fn next_into(&mut self, event: &mut Event, _: bool) -> Result<Fetch> {
        if self.decoder.next_into(event)? {
            return Ok(Fetch::Event);
        }
        match self.input {
            Input::Open => Ok(Fetch::Waiting),
            Input::Closing => {
                self.input = Input::Closed;
                self.decoder.finish().map(|()| Fetch::Paused)
            }
            Input::Closed => Ok(Fetch::End),
        }
    }

    #[inline]
    fn decoder(&self) -> &Decoder {
        &self.decoder
    }

    fn decoder_mut(&mut self) -> &mut Decoder {
        &mut self.decoder
    }
}
