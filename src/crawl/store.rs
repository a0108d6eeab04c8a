//! All that the crawler knows of the index.

use std::io::Read;

use crate::error::Result;
use crate::ingest::Document;

/// Files that were committed together with the documents.
pub(crate) trait Attachments {
    /// The file as last committed. One that does not exist is empty.
    fn open(&self, name: &str) -> Result<Box<dyn Read>>;
}

/// Where documents and the ledger go. A commit keeps all changes since the last one, or none.
pub(crate) trait Store: Attachments {
    fn put(&mut self, name: &str, bytes: Vec<u8>) -> Result<()>;

    fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()>;

    /// Replaces any document with the same id.
    fn add(&mut self, document: Document) -> Result<()>;

    fn delete(&mut self, id: &str) -> Result<()>;

    fn contains(&self, id: &str) -> Result<bool>;

    /// The document as last committed.
    fn document(&self, id: &str) -> Result<Option<Document>>;

    fn commit(&mut self) -> Result<()>;
}
