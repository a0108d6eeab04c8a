//! The bytes of a file or pipe: unpacked if they are gzip, with their start on view for detection.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;

/// The largest page, line or record that is held in memory, in bytes.
pub(super) const MAX_RECORD: usize = 64 << 20;

/// Past [`MAX_RECORD`] bytes, gzip may unpack to this many times its size. Text stays under 20.
const MAX_INFLATION: u64 = 200;

/// How much of the start is on view.
const HEAD: usize = 64 << 10;

pub(super) const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B, 0x08];

/// A count of bytes read from disk, which another thread can watch.
#[derive(Debug, Clone, Default)]
pub(crate) struct Odometer(Arc<AtomicU64>);

impl Odometer {
    pub(crate) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

pub(super) struct Input {
    head: Cursor<Vec<u8>>,
    rest: Box<dyn Read>,
    /// A failure met while reading the head. It waits until the bytes before it have been used.
    failure: Option<io::Error>,
}

impl Input {
    pub(super) fn open(path: &Path, odometer: &Odometer) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        Ok(Self::new(Counted { source: file, odometer: odometer.clone() }))
    }

    pub(super) fn new(source: impl Read + 'static) -> Self {
        let input = Self::viewing(Box::new(source));
        if !input.head().starts_with(GZIP_MAGIC) {
            return input;
        }
        let packed = Odometer::default();
        let decoder = MultiGzDecoder::new(Counted { source: input, odometer: packed.clone() });
        Self::viewing(Box::new(Gunzip { decoder, packed, unpacked: 0 }))
    }

    fn viewing(mut rest: Box<dyn Read>) -> Self {
        let mut head = Vec::with_capacity(HEAD);
        let failure = rest.by_ref().take(HEAD as u64).read_to_end(&mut head).err();
        if head.len() < HEAD {
            rest = Box::new(io::empty());
        }
        Self { head: Cursor::new(head), rest, failure }
    }

    /// The whole input, which must fit in [`MAX_RECORD`].
    pub(super) fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        let head = std::mem::take(&mut self.head).into_inner();
        read_after(head, self)
    }

    pub(super) fn head(&self) -> &[u8] {
        self.head.get_ref()
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let outcome = match self.head.read(buffer)? {
            0 => self.failure.take().map_or_else(|| self.rest.read(buffer), Err),
            length => Ok(length),
        };
        // A failure is told once and is then the end, so that a reader which goes on comes to a stop.
        outcome.inspect_err(|cause| {
            if cause.kind() != ErrorKind::Interrupted {
                self.rest = Box::new(io::empty());
            }
        })
    }
}

/// All of `source`, which must fit in [`MAX_RECORD`].
pub(super) fn read_whole(source: impl Read) -> io::Result<Vec<u8>> {
    read_after(Vec::new(), source)
}

fn read_after(mut bytes: Vec<u8>, source: impl Read) -> io::Result<Vec<u8>> {
    source.take((MAX_RECORD + 1 - bytes.len()) as u64).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_RECORD { Err(too_large("it")) } else { Ok(bytes) }
}

pub(super) fn too_large(what: &str) -> io::Error {
    io::Error::other(format!("{what} is larger than the limit of {} MB", MAX_RECORD >> 20))
}

struct Counted<R> {
    source: R,
    odometer: Odometer,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.odometer.0.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

struct Gunzip {
    decoder: MultiGzDecoder<Counted<Input>>,
    packed: Odometer,
    unpacked: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer).map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("its gzip data is cut short"),
            ErrorKind::InvalidInput => io::Error::other(format!("its gzip data is damaged ({cause})")),
            _ => cause,
        })?;
        self.unpacked += length as u64;
        if self.unpacked > (MAX_RECORD as u64).max(self.packed.get() * MAX_INFLATION) {
            let cause =
                format!("it unpacks to over {MAX_INFLATION} times its size; gunzip it first if it is sound");
            return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
        }
        Ok(length)
    }
}
