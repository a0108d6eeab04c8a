//! The folders of temporary indexes. They are listed, because a process that must exit at once drops nothing.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use crate::error::{Error, Result};

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A folder that goes when this does.
pub(super) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut folders = folders();
        let folder = TempDir::with_prefix("wiq-")
            .map_err(|cause| Error::io("make a temporary index in", &std::env::temp_dir(), &cause))?;
        folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        folders().retain(|folder| folder != self.path());
    }
}

/// For a process that is about to exit.
pub(crate) fn remove_temporary_indexes() {
    folders().iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
}

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}
