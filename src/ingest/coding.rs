//! HTTP's content codings, as servers really use them.

use std::io::{self, Read};

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};

use super::charset;
use super::input::GZIP_MAGIC;

/// More than this many, one inside another, are no honest server's.
const MOST_CODINGS: usize = 3;

/// The first coding in a `Content-Encoding` that cannot be undone. Some servers put a charset there.
pub(crate) fn unknown(header: &str) -> Option<&str> {
    const KNOWN: [&str; 8] = ["", "identity", "none", "gzip", "x-gzip", "deflate", "br", "zstd"];
    let is_known = |coding: &str| KNOWN.iter().any(|known| known.eq_ignore_ascii_case(coding));
    header.split(',').map(str::trim).find(|coding| !is_known(coding) && charset::named(coding).is_err())
}

/// Undoes the codings in a `Content-Encoding`. It stops one byte past `most`, so that the caller can tell.
pub(crate) fn unpack(body: Vec<u8>, header: &str, most: usize) -> io::Result<Vec<u8>> {
    let header = header.to_ascii_lowercase();
    header.rsplit(',').take(MOST_CODINGS).try_fold(body, |body, coding| undo(body, coding.trim(), most))
}

fn undo(body: Vec<u8>, coding: &str, most: usize) -> io::Result<Vec<u8>> {
    let packed = body.as_slice();
    let decoder: Box<dyn Read> = match coding {
        "gzip" | "x-gzip" if packed.starts_with(GZIP_MAGIC) => Box::new(MultiGzDecoder::new(packed)),
        // Some archivers and proxies decode a body and leave its headers as they were.
        _ if str::from_utf8(packed).is_ok() => return Ok(body),
        "deflate" if packed.starts_with(b"\x78") => Box::new(ZlibDecoder::new(packed)),
        "deflate" => Box::new(DeflateDecoder::new(packed)),
        "br" => Box::new(brotli_decompressor::Decompressor::new(packed, 1 << 16)),
        "zstd" => Box::new(zstd::Decoder::new(packed)?),
        _ => return Ok(body),
    };
    let mut plain = Vec::new();
    match decoder.take((most as u64).saturating_add(1)).read_to_end(&mut plain) {
        // Long bodies are cut short, and what came before the cut is sound.
        Err(cause) if plain.is_empty() || cause.kind() != io::ErrorKind::UnexpectedEof => {
            Err(io::Error::other(format!("its body is not the {coding} that it claims to be")))
        }
        _ => Ok(plain),
    }
}
