//! The events in text that holds `BINLOG '...'` blocks.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use bytes::Bytes;

use super::blocks::Blocks;
use super::compression::Stream;
use super::text::Text;
use crate::decoder::{Decoder, shows_checksums};
use crate::error::{Error, Result};

/// A longer line is taken in pieces.
const PIECE: usize = 1 << 16;
/// How many events are looked at to tell whether there are CRCs, if they are small.
const SAMPLE_EVENTS: usize = 8;
const SAMPLE_BYTES: usize = 1 << 20;

pub(super) struct Pasted {
    text: BufReader<Text<Stream>>,
    blocks: Blocks,
    piece: Vec<u8>,
    events: VecDeque<Bytes>,
    has_started: bool,
    has_warned: bool,
    /// How the text ended. An error waits until the events before it have been given.
    end: Option<Result<(), Error>>,
}

impl Pasted {
    pub(super) fn new(stream: Stream, decoder: &Decoder) -> Result<Self> {
        Ok(Self {
            text: BufReader::with_capacity(PIECE, Text::new(stream)?),
            blocks: Blocks::new(decoder.largest_event()),
            piece: Vec::new(),
            events: VecDeque::new(),
            has_started: false,
            has_warned: false,
            end: None,
        })
    }

    /// Gives the decoder what one read of the text holds, and says whether there may be more.
    pub(super) fn feed(&mut self, decoder: &mut Decoder, name: Option<&str>) -> Result<bool> {
        if let Some(end) = self.end.take() {
            return end.map(|()| false);
        }
        self.end = self.read().map_or_else(|error| Some(Err(error)), |more| (!more).then_some(Ok(())));
        if !self.has_started && (self.end.is_some() || self.has_sample()) {
            decoder.start_pasted(self.events.make_contiguous());
            self.has_started = true;
        }
        if self.has_started {
            if let Some(warning) = self.blocks.rollback_warning().filter(|_| !self.has_warned) {
                self.has_warned = true;
                decoder.warn(warning.in_file(name));
            }
            self.events.drain(..).for_each(|event| decoder.push(event));
        }
        Ok(true)
    }

    fn has_sample(&self) -> bool {
        let bytes = || self.events.iter().map(Bytes::len).sum::<usize>();
        self.events.len() >= SAMPLE_EVENTS
            || self.events.len() > 1 && bytes() >= SAMPLE_BYTES
            || self.events.iter().any(|event| shows_checksums(event))
    }

    fn read(&mut self) -> Result<bool> {
        let mut taken = 0;
        loop {
            self.piece.clear();
            taken += self.text.by_ref().take(PIECE as u64).read_until(b'\n', &mut self.piece)?;
            if self.piece.is_empty() {
                return self.blocks.finish().map(|()| false);
            }
            self.blocks.scan(&self.piece, &mut self.events)?;
            if taken >= PIECE || self.text.buffer().is_empty() {
                return Ok(true);
            }
        }
    }
}
