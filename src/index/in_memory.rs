//! An index of a few documents that never touches the disk.

use std::path::Path;
use std::sync::Arc;

use roaring::RoaringBitmap;

use super::builder::Builder;
use super::interner::Interner;
use super::paged::PagedFile;
use super::segment::Segment;
use super::segment_file::SegmentFile;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::ingest::Document;
use crate::text::Analyzer;

impl Snapshot {
    /// The documents' ids must differ.
    pub fn of_documents(analyzer: &Arc<Analyzer>, documents: &[Document]) -> Result<Arc<Self>> {
        let mut builder = Builder::new(Interner::new(Arc::clone(analyzer)), None);
        documents.iter().try_for_each(|document| builder.add(document))?;
        let file = SegmentFile::new(PagedFile::in_memory(Path::new("memory"), &builder.finish()?.bytes)?)?;
        let segment = Segment::new(Arc::new(file), RoaringBitmap::new(), 0);
        let live = Arc::new((0..segment.size()).collect());
        Ok(Arc::new(Self::of_segments(Arc::clone(analyzer), vec![segment], live)))
    }
}
