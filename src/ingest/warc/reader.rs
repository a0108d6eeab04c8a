//! An archive as a series of records, each of which is streamed or passed over.

use std::io::{self, BufRead, Read, Take};

use super::Headers;

/// Something wrong with a record. The reader goes on to the next.
#[derive(Debug)]
pub(in crate::ingest) struct Defect {
    /// From 1. An archive is binary, so it has no lines to count.
    pub record: u64,
    pub cause: io::Error,
}

pub(in crate::ingest) struct Reader<R> {
    /// Limited to the current record's block.
    source: Take<R>,
    record: u64,
    /// The `WARC/1.1` of the next record has been read.
    at_headers: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(source: R) -> Self {
        Self { source: source.take(0), record: 0, at_headers: false }
    }

    pub fn defect(&self, cause: io::Error) -> Defect {
        Defect { record: self.record.max(1), cause }
    }

    /// The block of the record whose headers were last given.
    pub fn block(&mut self) -> &mut Take<R> {
        &mut self.source
    }

    /// Moves to the next record, and gives its headers.
    pub fn advance(&mut self) -> Result<Option<Headers>, Defect> {
        self.read_headers().map_err(|cause| self.defect(cause))
    }

    /// Passes over the rest of the record, and checks that it ends where it said it would.
    pub fn finish_record(&mut self) -> io::Result<()> {
        if self.at_headers {
            return Ok(());
        }
        let skipped = io::copy(&mut self.source, &mut io::sink());
        let missing = self.source.limit();
        self.source.set_limit(0);
        skipped?;
        if missing > 0 {
            return Err(io::Error::other(format!(
                "the file is cut short: {missing} bytes of this record are missing"
            )));
        }
        match self.find_record()? {
            0 => Ok(()),
            stray if self.record == 0 => {
                Err(io::Error::other(format!("{stray} bytes stand before any `WARC/` line")))
            }
            stray => {
                Err(io::Error::other(format!("its Content-Length is wrong: {stray} stray bytes follow it")))
            }
        }
    }

    /// Reads past the next version line, and counts the bytes on the way that are not blank.
    fn find_record(&mut self) -> io::Result<usize> {
        let (mut line, mut stray) = (Vec::new(), 0);
        while self.source.get_mut().take(4096).read_until(b'\n', &mut line)? > 0 {
            let content = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
            if content.starts_with(b"WARC/") && content.len() <= b"WARC/0.18".len() {
                self.at_headers = true;
                break;
            }
            stray += content.len();
            line.clear();
        }
        Ok(stray)
    }

    fn read_headers(&mut self) -> io::Result<Option<Headers>> {
        self.finish_record()?;
        if !std::mem::take(&mut self.at_headers) {
            return Ok(None);
        }
        self.record += 1;
        let headers = Headers::read(self.source.get_mut())?;
        let Some(length) = headers.get("content-length").and_then(|length| length.parse().ok()) else {
            self.find_record()?;
            return Err(io::Error::other("it has no valid Content-Length"));
        };
        self.source.set_limit(length);
        Ok(Some(headers))
    }
}
