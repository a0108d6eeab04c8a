//! A file that takes the place of an older one only once it is complete.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

pub(super) struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// Unset for a link, a pipe or a device, which is written in place.
    draft: Option<TempPath>,
}

impl Output {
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
        Ok(Self { path: path.to_owned(), file: BufWriter::new(file), draft })
    }

    pub fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.file, "{line}").map_err(|cause| Error::io("write", &self.path, &cause))
    }

    pub fn finish(mut self) -> Result<()> {
        let persist =
            |()| self.draft.map_or(Ok(()), |draft| draft.persist(&self.path).map_err(io::Error::from));
        self.file.flush().and_then(persist).map_err(|cause| Error::io("write", &self.path, &cause))
    }
}
