//! The index, as the crawler sees it.

use std::io::{self, Read};
use std::sync::Arc;

use crate::crawl::{Attachments, Store};
use crate::error::Result;
use crate::index::{Snapshot, Writer};
use crate::ingest::Document;

pub(super) struct IndexStore<'a>(pub &'a mut Writer);

/// Keeps its snapshot alive, so that the crawl can go on writing while it reads.
struct AttachmentReader {
    snapshot: Arc<Snapshot>,
    name: String,
    position: usize,
}

impl Read for AttachmentReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.snapshot.attachment(&self.name).map_err(io::Error::other)?.unwrap_or_default();
        let count = (&bytes[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

impl Attachments for Arc<Snapshot> {
    fn open(&self, name: &str) -> Result<Box<dyn Read>> {
        self.attachment(name)?;
        Ok(Box::new(AttachmentReader { snapshot: Arc::clone(self), name: name.to_owned(), position: 0 }))
    }
}

impl Attachments for IndexStore<'_> {
    fn open(&self, name: &str) -> Result<Box<dyn Read>> {
        self.0.snapshot().open(name)
    }
}

impl Store for IndexStore<'_> {
    fn put(&mut self, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.0.put(name, &bytes)
    }

    fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.0.append(name, bytes)
    }

    fn add(&mut self, document: Document) -> Result<()> {
        self.0.add(&document).map(drop)
    }

    fn delete(&mut self, id: &str) -> Result<()> {
        self.0.delete(id).map(drop)
    }

    fn contains(&self, id: &str) -> Result<bool> {
        self.0.contains(id)
    }

    fn document(&self, id: &str) -> Result<Option<Document>> {
        let snapshot = self.0.snapshot();
        snapshot.lookup(id)?.map(|doc| snapshot.document(doc)).transpose()
    }

    fn commit(&mut self) -> Result<()> {
        self.0.commit()
    }
}
