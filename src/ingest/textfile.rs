//! Text files as people save them. Whatever their encoding, line ends and compression,
//! they are read as UTF-8 with `\n`.

use std::fmt;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::{Decoder, Encoding, UTF_8};

use super::charset;
use super::input::{self, Input, MAX_RECORD, Odometer};
use crate::error::{Error, Result};

const CHUNK: u64 = 64 << 10;

/// The whole of a small text file, such as a script or a list of seeds.
pub(crate) fn read(path: &Path) -> Result<String> {
    open(path)?.rest().map_err(|cause| Error::io("read", path, &cause))
}

/// Opens a text file of any size.
pub(crate) fn open(path: &Path) -> Result<TextReader> {
    open_as(path, None)
}

pub(super) fn open_as(path: &Path, encoding: Option<&'static Encoding>) -> Result<TextReader> {
    let input = Input::open(path, &Odometer::default()).map_err(|cause| Error::io("read", path, &cause))?;
    match binary_kind(input.head()) {
        Some(kind) => Err(Error::input(format!("cannot read {}: it is {kind}", path.display()))),
        None => Ok(TextReader::new(input, encoding)),
    }
}

/// What a file that starts with `head` is, if it is not text.
pub(super) fn binary_kind(head: &[u8]) -> Option<&'static str> {
    const SIGNATURES: &[(&[u8], &str)] = &[
        (b"%PDF-", "a PDF file, not text"),
        (b"PK\x03\x04", "a ZIP archive or an Office file; unpack it, or save it as CSV or text"),
        (b"\xD0\xCF\x11\xE0", "an Office file; save it as CSV or text"),
        (b"{\\rtf", "an RTF file; save it as plain text"),
        (b"\x28\xB5\x2F\xFD", "packed with zstd; unpack it, or use gzip"),
        (b"\xFD7zXZ", "packed with xz; unpack it, or use gzip"),
        (b"BZh91AY", "packed with bzip2; unpack it, or use gzip"),
        (b"\x1F\x9D", "packed with compress; unpack it, or use gzip"),
        (b"\xFF\xFE\0\0", "UTF-32; save it as UTF-8"),
    ];
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)) {
        return Some(kind);
    }
    if head.get(257..262) == Some(b"ustar") && head.contains(&0) {
        return Some("a tar archive; unpack it");
    }
    // Text has the odd stray control character; in packed or random bytes they are one in twelve.
    let sample = &head[..head.len().min(1024)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25)).count();
    (controls > 1 && controls * 32 > sample.len() && wide_encoding(head).is_none())
        .then_some("a binary file, not text")
}

fn wide_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let marked = Encoding::for_bom(head).map(|(encoding, _)| encoding);
    marked.or_else(|| charset::unmarked_utf16(head)).filter(|&encoding| encoding != UTF_8)
}

/// A stream of text.
pub(crate) struct TextReader {
    input: Input,
    /// Unset while all has been ASCII, which tells nothing: a guess waits for the first other byte.
    decoder: Option<Decoder>,
    doubt: Option<Doubt>,
    text: String,
    consumed: usize,
    after_carriage_return: bool,
    /// How the input ended, which is told after the text before it.
    end: Option<io::Result<()>>,
}

/// Why some of a file's letters may have been misread.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    Guessed(&'static Encoding),
    Invalid(&'static Encoding),
}

/// Reads on from the file's name.
impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Guessed(encoding) => write!(f, "is not UTF-8, and was read as {}", encoding.name())?,
            Self::Invalid(encoding) => {
                write!(f, "has bytes that are not {}, read as \u{FFFD}", encoding.name())?
            }
        }
        f.write_str("; encoding= names another")
    }
}

impl TextReader {
    pub(super) fn new(input: Input, forced: Option<&'static Encoding>) -> Self {
        let marked = Encoding::for_bom(input.head()).map(|(encoding, _)| encoding);
        let known = marked.or(forced).or_else(|| charset::unmarked_utf16(input.head()));
        let decoder = known.map(Encoding::new_decoder_with_bom_removal);
        Self {
            input,
            decoder,
            doubt: None,
            text: String::new(),
            consumed: 0,
            after_carriage_return: false,
            end: None,
        }
    }

    pub(super) fn doubt(&self) -> Option<Doubt> {
        self.doubt
    }

    /// The first 64 KB or so, to tell the format by. Reading still begins at the beginning.
    pub(super) fn start(&mut self) -> &str {
        if self.text.is_empty() && self.end.is_none() {
            self.refill();
        }
        &self.text[self.text.floor_char_boundary(self.consumed)..]
    }

    /// All that has not been read yet.
    pub(super) fn rest(&mut self) -> io::Result<String> {
        String::from_utf8(input::read_whole(self)?).map_err(io::Error::other)
    }

    /// The next line, without its end. One that is too long is an error, and is passed over.
    pub(crate) fn next_line(&mut self) -> io::Result<Option<String>> {
        let mut bytes = Vec::new();
        if self.by_ref().take(MAX_RECORD as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        if bytes.pop_if(|last| *last == b'\n').is_none() && bytes.len() > MAX_RECORD {
            self.skip_until(b'\n')?;
            return Err(input::too_large("the line"));
        }
        let mut line = String::from_utf8(bytes).map_err(io::Error::other)?;
        // Files that were joined keep a byte-order mark where each began.
        if line.starts_with('\u{FEFF}') {
            line.remove(0);
        }
        Ok(Some(line))
    }

    fn refill(&mut self) {
        let mut bytes = Vec::with_capacity(CHUNK as usize + 4);
        let mut outcome = self.input.by_ref().take(CHUNK).read_to_end(&mut bytes);
        if self.decoder.is_none() && !bytes.is_ascii() {
            // The first odd byte may be the chunk's last, so the guess is given more to go on.
            outcome = outcome.and_then(|_| self.input.by_ref().take(CHUNK).read_to_end(&mut bytes));
            let encoding = charset::guess(&bytes);
            self.doubt = (encoding != UTF_8).then_some(Doubt::Guessed(encoding));
            self.decoder = Some(encoding.new_decoder_without_bom_handling());
        }
        if !matches!(outcome, Ok(length) if length as u64 == CHUNK) {
            self.end = Some(outcome.map(drop));
        }
        self.text.clear();
        self.consumed = 0;
        match &mut self.decoder {
            None => self.text = String::from_utf8(bytes).unwrap_or_default(),
            Some(decoder) => {
                self.text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
                let (_, _, replaced) = decoder.decode_to_string(&bytes, &mut self.text, self.end.is_some());
                if replaced {
                    self.doubt.get_or_insert(Doubt::Invalid(decoder.encoding()));
                }
            }
        }
        self.unify_line_ends();
    }

    fn unify_line_ends(&mut self) {
        if self.after_carriage_return && self.text.starts_with('\n') {
            self.consumed = 1;
        }
        self.after_carriage_return = self.text.ends_with('\r');
        if self.text.contains('\r') {
            self.text = self.text.replace("\r\n", "\n").replace('\r', "\n");
        }
        // DOS ended its files with Ctrl-Z.
        if self.end.is_some() && self.text.ends_with('\x1A') {
            self.text.pop();
        }
    }
}

impl BufRead for TextReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.text.len() {
            match &mut self.end {
                None => self.refill(),
                Some(end) => return std::mem::replace(end, Ok(())).map(|()| &[][..]),
            }
        }
        Ok(&self.text.as_bytes()[self.consumed..])
    }

    fn consume(&mut self, length: usize) {
        self.consumed += length;
    }
}

impl Read for TextReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
