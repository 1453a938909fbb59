//! The events, changes and errors of a log must not depend on the chunks that it arrives in.

#![no_main]

use binlogue::{ChangeDecoder, Decoder, Options, Reader};
use binlogue_fuzz::inspect::{MAX_EVENTS, summary};
use binlogue_fuzz::{Trickle, chunk_len, is_compressed};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    binlogue_fuzz::log::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut dice = binlogue_fuzz::dice(data);
    let options = binlogue_fuzz::options(&mut dice).verify_checksums(dice.bool());
    let is_stream = dice.bool();
    let input = if is_stream { data.get(4..).unwrap_or_default() } else { data };
    let decoder = || if is_stream { Decoder::for_stream(options.clone()) } else { Decoder::for_file(options.clone()) };
    let mut rest = input;
    let chunks: Vec<_> = std::iter::from_fn(|| rest.split_off(..chunk_len(&mut dice).min(rest.len().max(1)))).collect();
    match dice.u8(..3) {
        0 => assert_eq!(events(decoder(), &[input]), events(decoder(), &chunks)),
        1 => assert_eq!(changes(decoder(), &[input]), changes(decoder(), &chunks)),
        _ if is_compressed(data) => {}
        _ => {
            let (whole, trickled) = (Reader::from_bytes(data.to_vec()), Reader::from_read(Trickle::new(data, dice)));
            assert_eq!(read(whole, &options), read(trickled, &options));
        }
    }
});

fn read(reader: Reader, options: &Options) -> Vec<String> {
    reader.with_options(options.clone()).take(MAX_EVENTS).map(summary).collect()
}

fn events(mut decoder: Decoder, chunks: &[&[u8]]) -> Vec<String> {
    let mut seen = Vec::new();
    for chunk in chunks {
        decoder.push(chunk.to_vec());
        while let Some(event) = decoder.next_event().transpose() {
            let is_last = event.is_err() || seen.len() == MAX_EVENTS;
            seen.push(summary(event));
            if is_last {
                return seen;
            }
        }
    }
    seen.extend(decoder.finish().err().map(|error| error.to_string()));
    seen
}

fn changes(decoder: Decoder, chunks: &[&[u8]]) -> Vec<String> {
    let (mut decoder, mut seen) = (ChangeDecoder::new(decoder), Vec::new());
    for chunk in chunks.iter().map(Some).chain([None]) {
        match chunk {
            Some(chunk) => decoder.push(chunk.to_vec()),
            None => decoder.finish(),
        }
        while let Some(change) = decoder.next_change().transpose() {
            let is_last = change.is_err() || seen.len() == MAX_EVENTS;
            let kind = change.as_ref().ok().map(|change| change.kind());
            seen.push(format!("{kind:?} {}", summary(change.map(|change| change.event().clone()))));
            if is_last {
                return seen;
            }
        }
    }
    seen
}
