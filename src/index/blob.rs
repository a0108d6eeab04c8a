//! Plain files whose length and checksum are in the manifest: tombstones and attachments.
//!
//! Bytes past the recorded length are an append that was never committed, and do not count.

use std::path::PathBuf;
use std::sync::OnceLock;

use memmap2::Mmap;
use serde::{Deserialize, Serialize};

use super::disk::{Disk, Output, damaged};
use super::paged::map;
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Blob {
    number: u64,
    pub length: u64,
    checksum: u32,
}

impl Blob {
    pub fn empty(number: u64) -> Self {
        Self { number, length: 0, checksum: 0 }
    }

    pub fn name(&self) -> String {
        format!("{:06}.dat", self.number)
    }

    pub fn output(&self, disk: &Disk) -> Result<Output> {
        disk.output(&self.name(), self.length)
    }

    pub fn append(&mut self, output: &mut Output, bytes: &[u8]) -> Result<()> {
        output.write(bytes)?;
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        (self.length, self.checksum) = (self.length + bytes.len() as u64, hasher.finalize());
        Ok(())
    }

    pub fn open(self, disk: &Disk) -> Result<BlobFile> {
        let path = disk.path(&self.name());
        let bytes = map(&path)?;
        if (bytes.len() as u64) < self.length {
            return Err(damaged(&path, "its end is cut off"));
        }
        Ok(BlobFile { blob: self, path, bytes, is_sound: OnceLock::new() })
    }
}

pub(super) struct BlobFile {
    blob: Blob,
    pub path: PathBuf,
    bytes: Mmap,
    is_sound: OnceLock<bool>,
}

impl BlobFile {
    pub fn bytes(&self) -> Result<&[u8]> {
        let bytes = &self.bytes[..self.blob.length as usize];
        let is_sound = *self.is_sound.get_or_init(|| crc32fast::hash(bytes) == self.blob.checksum);
        if is_sound { Ok(bytes) } else { Err(damaged(&self.path, "it fails its checksum")) }
    }
}
