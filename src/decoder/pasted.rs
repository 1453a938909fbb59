//! Events from pasted text, where there may be no `Format_desc` to say whether they have CRCs.

use bytes::Bytes;

use super::Decoder;
use super::checksum::Checksum;
use crate::error::{Error, Result};
use crate::event::{Body, Event};
use crate::options::Options;

impl Decoder {
    /// Takes what is pushed from now on as pasted events, of which `sample` holds the first few.
    pub(crate) fn start_pasted(&mut self, sample: &[Bytes]) {
        // If all are damaged, no CRC holds, but the layouts still leave four bytes over.
        let has_crc = sample.iter().any(|event| shows_checksums(event))
            || self.count_sound(sample, true) > self.count_sound(sample, false);
        self.framer.start_pasted(has_crc);
    }

    /// Gives the next event a warning.
    pub(crate) fn warn(&mut self, warning: Error) {
        self.history.warnings.push(warning);
    }

    pub(crate) fn largest_event(&self) -> usize {
        self.options.limits.event_size
    }

    fn count_sound(&self, sample: &[Bytes], has_crc: bool) -> usize {
        let mut trial = Self::for_stream(Options::new().limits(self.options.limits).verify_checksums(false));
        trial.framer.start_pasted(has_crc);
        sample.iter().for_each(|event| trial.push(event.clone()));
        let events = std::iter::from_fn(|| trial.next_event().ok().flatten());
        events.filter(|event| fills_its_layout(event).unwrap_or(false)).count()
    }
}

pub(crate) fn shows_checksums(event: &[u8]) -> bool {
    Checksum::default().holds(event)
}

fn fills_its_layout(event: &Event) -> Result<bool> {
    Ok(match event.body()? {
        Body::Rows(rows) => rows.into_iter().all(|change| change.is_ok()),
        Body::Xid(_) => event.data().len() == size_of::<u64>(),
        _ => true,
    })
}
