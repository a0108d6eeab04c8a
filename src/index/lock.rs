//! One writer at a time. The lock is the operating system's, so it ends with the process that held it.

use std::fs::{self, File, TryLockError};
use std::io::Write;

use super::disk::Disk;
use crate::error::{Error, ErrorKind, Result};

pub(super) const LOCK: &str = "lock";

pub(super) struct Lock(File);

impl Lock {
    pub fn take(disk: &Disk) -> Result<Self> {
        let path = disk.path(LOCK);
        let cannot = |cause| Error::io("write to the index in", &disk.folder, &cause);
        let mut file =
            File::options().write(true).create(true).truncate(false).open(&path).map_err(cannot)?;
        match file.try_lock() {
            Ok(()) => {
                // The name is a courtesy to the next writer, and no reason to fail.
                drop(
                    file.set_len(0).and_then(|()| file.write_all(std::process::id().to_string().as_bytes())),
                );
                Ok(Self(file))
            }
            Err(TryLockError::Error(cause)) => Err(cannot(cause)),
            Err(TryLockError::WouldBlock) => {
                let pid = fs::read_to_string(&path).ok().and_then(|pid| pid.parse::<u32>().ok());
                let holder = pid.map_or("another process".to_owned(), |pid| format!("process {pid}"));
                let message =
                    format!("the index in {} is locked: {holder} is writing to it", disk.folder.display());
                Err(Error::of(ErrorKind::Locked, message)
                    .with_help("try again when its statement has ended; queries work meanwhile"))
            }
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child process that is being started shares the file.
    fn drop(&mut self) {
        drop(self.0.unlock());
    }
}
