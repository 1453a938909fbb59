//! Recognising and undoing the compression of a whole file.

use std::io::{self, Cursor, Read};

use super::chunks::{PAGE_SIZE, read_once};
use crate::error::Result;
use crate::limits::Limits;

pub(super) type Stream = Borrowed<'static>;
type Borrowed<'a> = Box<dyn Read + Send + 'a>;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// `pzstd` starts with a skippable frame.
const ZSTD_SKIPPABLE: &[u8] = b"\x50\x2a\x4d\x18";

pub(super) fn is_compressed(start: &[u8]) -> bool {
    [GZIP, ZSTD, ZSTD_SKIPPABLE].iter().any(|magic| start.starts_with(magic))
}

/// The first bytes, at least four if there are that many, and a stream that still has them.
pub(super) fn peek(mut stream: Borrowed<'_>) -> io::Result<(Vec<u8>, Borrowed<'_>)> {
    // A whole page keeps the later reads of a file aligned.
    let mut start = vec![0; PAGE_SIZE];
    let len = read_once(&mut stream, &mut start)?;
    start.truncate(len);
    stream.by_ref().take(4u64.saturating_sub(len as u64)).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// The stream's content, whether it is plain, gzip or zstd.
pub(super) fn decompressed<'a>(stream: Borrowed<'a>, limits: &Limits) -> Result<Borrowed<'a>> {
    match peek(stream)? {
        (start, stream) if start.starts_with(GZIP) => gzip(stream),
        (start, stream) if is_compressed(&start) => zstd(stream, limits.zstd_window),
        (_, stream) => Ok(stream),
    }
}

#[cfg(feature = "flate2")]
fn gzip(stream: Borrowed<'_>) -> Result<Borrowed<'_>> {
    use std::io::{BufRead, BufReader};

    use flate2::bufread::GzDecoder;

    /// Tapes and block devices pad a file with zeros, which gzip ignores and `MultiGzDecoder` does not.
    struct Members<R>(Option<GzDecoder<R>>);

    impl<R: BufRead> Read for Members<R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            while let Some(member) = &mut self.0 {
                let len = member.read(buffer)?;
                if len > 0 || buffer.is_empty() {
                    return Ok(len);
                }
                let rest = member.get_mut();
                match rest.fill_buf()? {
                    [] => break,
                    [0, more @ ..] => {
                        let zeros = 1 + more.iter().take_while(|&&byte| byte == 0).count();
                        rest.consume(zeros);
                    }
                    _ => self.0 = self.0.take().map(|member| GzDecoder::new(member.into_inner())),
                }
            }
            Ok(0)
        }
    }

    Ok(Box::new(Members(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, stream))))))
}

#[cfg(not(feature = "flate2"))]
fn gzip(_: Borrowed<'_>) -> Result<Borrowed<'_>> {
    Err(crate::Error::missing_feature("a gzip file", "flate2"))
}

#[cfg(feature = "zstd")]
fn zstd(stream: Borrowed<'_>, window: usize) -> Result<Borrowed<'_>> {
    let mut decoder = zstd::Decoder::new(stream)?;
    decoder.window_log_max(window.max(1).ilog2().clamp(10, if usize::BITS < 64 { 30 } else { 31 }))?;
    // A frame's header comes first, so this is where its window is refused.
    match peek(Box::new(decoder)) {
        Err(error) if error.to_string() == "Frame requires too much memory for decoding" => {
            Err(crate::Error::limit("the zstd window", "zstd_window", window))
        }
        peeked => Ok(peeked?.1),
    }
}

#[cfg(not(feature = "zstd"))]
fn zstd(_: Borrowed<'_>, _: usize) -> Result<Borrowed<'_>> {
    Err(crate::Error::missing_feature("a zstd file", "zstd"))
}
