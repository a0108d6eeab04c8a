//! Files that are worked out from one commit, such as PageRank, and kept for the next process.
//!
//! They can always be made again, so one that is missing or damaged is rebuilt, and one that cannot be
//! saved lives in memory.

use std::path::Path;
use std::sync::Arc;

use roaring::RoaringBitmap;
use serde::de::DeserializeOwned;

use super::builder::Builder;
use super::interner::Interner;
use super::paged::{Extent, PagedFile, PagedWriter};
use super::segment::Segment;
use super::segment_file::SegmentFile;
use super::snapshot::Snapshot;
use crate::error::Result;

impl Snapshot {
    /// What the names of this commit's derived files start with.
    pub(super) fn derived_prefix(&self) -> String {
        // Another release may derive differently.
        let key = crc32fast::hash(&[&self.stamp, env!("CARGO_PKG_VERSION").as_bytes()].concat());
        format!("{:06}.{key:08x}.", self.manifest.generation)
    }

    fn derived_file<Root: DeserializeOwned>(
        &self,
        name: &str,
        build: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<(PagedFile, Root)> {
        let file_name = format!("{}{name}.derived", self.derived_prefix());
        let disk = self.disk.as_ref().filter(|disk| disk.durable);
        let saved = disk.and_then(|disk| PagedFile::open(&disk.path(&file_name)).ok());
        if let Some(saved) = saved.filter(|(file, _)| file.verify_all().is_ok()) {
            return Ok(saved);
        }
        let bytes = build()?;
        if let Some(disk) = disk {
            drop(disk.replace(&file_name, &bytes));
        }
        PagedFile::in_memory(Path::new(&file_name), &bytes)
    }

    /// The bytes that `build` gives for this commit. `name` must be fit for a file name.
    pub fn derived(&self, name: &str, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let (file, content): (_, Extent) = self.derived_file(name, || {
            let mut out = PagedWriter::new(None);
            let content = out.write(&build()?)?;
            Ok(out.finish(&content)?.0)
        })?;
        Ok(file.read(content)?.to_vec())
    }

    /// An index of other texts about these documents, under the same numbers, in `Zone::Text`. `build`
    /// gives the texts by `DocId`, one a line and none for a deleted document; no phrase spans two lines.
    pub fn side(&self, name: &str, build: impl FnOnce() -> Result<Vec<String>>) -> Result<Arc<Snapshot>> {
        self.cached(&format!("side index {name}"), || {
            let file = self.derived_file(name, || {
                let mut builder = Builder::new(Interner::new(Arc::clone(self.analyzer())), None);
                let mut texts = build()?;
                texts.resize(self.doc_limit() as usize, String::new());
                for lines in texts {
                    builder.add_texts(&lines.lines().collect::<Vec<_>>())?;
                }
                Ok(builder.finish()?.bytes)
            })?;
            let segment = Segment::new(Arc::new(SegmentFile::new(file)?), RoaringBitmap::new(), 0);
            Ok(Snapshot::of_segments(Arc::clone(self.analyzer()), vec![segment], Arc::clone(self.live())))
        })
    }
}
