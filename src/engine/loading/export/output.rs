//! A file that takes the place of an older one only once it is complete.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use crate::error::{Error, Result};

pub(super) struct Output {
    path: PathBuf,
    file: Sink,
    /// Unset for a link, a pipe or a device, which is written in place.
    draft: Option<TempPath>,
}

enum Sink {
    Plain(BufWriter<File>),
    Gzip(GzEncoder<File>),
}

impl Output {
    /// It is gzipped if its name says so.
    pub fn create(path: &Path) -> Result<Self> {
        let open = || -> io::Result<_> {
            if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
                return Ok((File::options().write(true).create(true).truncate(true).open(path)?, None));
            }
            let folder = Path::new(".").join(path).with_file_name("");
            let draft =
                tempfile::Builder::new().prefix(".wiq-").make_in(folder, |name| File::create_new(name))?;
            let (file, draft) = draft.into_parts();
            Ok((file, Some(draft)))
        };
        let (file, draft) = open().map_err(|cause| Error::io("write", path, &cause.kind().into()))?;
        let file = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("gz") => {
                Sink::Gzip(GzEncoder::new(file, Compression::fast()))
            }
            _ => Sink::Plain(BufWriter::new(file)),
        };
        Ok(Self { path: path.to_owned(), file, draft })
    }

    pub fn line(&mut self, line: impl Display) -> Result<()> {
        let written = match &mut self.file {
            Sink::Plain(file) => writeln!(file, "{line}"),
            Sink::Gzip(file) => file.write_all(format!("{line}\n").as_bytes()),
        };
        written.map_err(|cause| Error::io("write", &self.path, &cause))
    }

    pub fn finish(mut self) -> Result<()> {
        let persist =
            |()| self.draft.map_or(Ok(()), |draft| draft.persist(&self.path).map_err(io::Error::from));
        let flushed = match &mut self.file {
            Sink::Plain(file) => file.flush(),
            Sink::Gzip(file) => file.try_finish(),
        };
        flushed.and_then(persist).map_err(|cause| Error::io("write", &self.path, &cause))
    }
}
