//! A file that takes the place of an older one only once it is complete.

use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use crate::error::{Error, Result};

pub(crate) struct OutputFile {
    path: PathBuf,
    sink: Sink,
    /// The draft, and the file that it is to replace. Unset if that is written in place.
    draft: Option<(TempPath, PathBuf)>,
}

enum Sink {
    Plain(BufWriter<Box<dyn Write>>),
    Gzip(GzEncoder<Box<dyn Write>>),
}

impl OutputFile {
    /// It is gzipped if its name says so.
    pub fn create(path: &Path) -> Result<Self> {
        let (file, draft): (Box<dyn Write>, _) = if !Self::is_stdout(path) {
            let (file, draft) = open(path).map_err(|cause| Error::io("write", path, &cause))?;
            (Box::new(file), draft)
        } else if io::stdout().is_terminal() {
            // A file's bytes are not made inert, as printed values are.
            return Err(Error::input(format!("{} is stdout, which is a terminal", path.display()))
                .with_help("name a file, or pipe wiq into another program"));
        } else {
            (Box::new(io::stdout()), None)
        };
        let sink = match Self::is_gzipped(path) {
            true => Sink::Gzip(GzEncoder::new(file, Compression::fast())),
            false => Sink::Plain(BufWriter::new(file)),
        };
        Ok(Self { path: path.to_owned(), sink, draft })
    }

    /// Makes `text` all of the file.
    pub fn save(path: &Path, text: &str) -> Result<()> {
        let mut output = Self::create(path)?;
        output.write(text)?;
        output.finish()
    }

    /// Opening `/dev/stdout` anew would empty a file that the shell has opened with `>>`.
    pub fn is_stdout(path: &Path) -> bool {
        path.as_os_str() == "-" || path == Path::new("/dev/stdout")
    }

    pub fn is_gzipped(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
    }

    pub fn line(&mut self, line: impl Display) -> Result<()> {
        self.write(&format!("{line}\n"))
    }

    fn write(&mut self, text: &str) -> Result<()> {
        let written = match &mut self.sink {
            Sink::Plain(file) => file.write_all(text.as_bytes()),
            Sink::Gzip(file) => file.write_all(text.as_bytes()),
        };
        written.map_err(|cause| cannot_write(&self.path, &cause))
    }

    pub fn finish(mut self) -> Result<()> {
        let persist = |()| self.draft.map_or(Ok(()), |(draft, place)| Ok(draft.persist(place)?));
        let flushed = match &mut self.sink {
            Sink::Plain(file) => file.flush(),
            Sink::Gzip(file) => file.try_finish(),
        };
        flushed.and_then(persist).map_err(|cause| cannot_write(&self.path, &cause))
    }
}

/// A link stays a link, and a file keeps its owner and permissions, even if it must be written in place for that.
fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let old = path.metadata().ok();
    let is_special = old.as_ref().map_or(path.is_symlink(), |old| !old.is_file());
    if is_special || path.starts_with("/dev/fd") || path == Path::new("/dev/stderr") {
        return Ok((File::options().append(true).create(true).open(path)?, None));
    }
    let place = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
    let draft = tempfile::Builder::new()
        .prefix(".wiq-")
        .make_in(place.with_file_name(""), |name| File::create_new(name));
    if let Some(old) = old {
        // Renaming would replace even a file that may not be written.
        let file = File::options().write(true).open(&place)?;
        match &draft {
            Ok(draft) if can_stand_in(&draft.as_file().metadata()?, &old) => {
                draft.as_file().set_permissions(old.permissions())?
            }
            _ => return file.set_len(0).map(|()| (file, None)),
        }
    }
    let (file, draft) = draft?.into_parts();
    Ok((file, Some((draft, place))))
}

#[cfg(unix)]
fn can_stand_in(draft: &Metadata, old: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (old.nlink(), old.uid(), old.gid()) == (1, draft.uid(), draft.gid())
}

#[cfg(not(unix))]
fn can_stand_in(_: &Metadata, _: &Metadata) -> bool {
    true
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    if OutputFile::is_stdout(path) { Error::of_stdout(cause) } else { Error::io("write", path, cause) }
}
