//! A segment that is being filled.

use std::sync::Arc;

use foldhash::HashMap;
use roaring::RoaringBitmap;

use super::disk::Output;
use super::interner::Interner;
use super::inverter::Inverter;
use super::record::{Encoder, PARTS};
use super::segment_writer::DocumentsWriter;
use crate::error::Result;
use crate::ingest::Document;

/// What a document costs in tables and maps, roughly.
const DOCUMENT_BYTES: usize = 200;

pub(super) struct Builder {
    documents: DocumentsWriter,
    inverter: Inverter,
    encoder: Encoder,
    ids: Vec<Arc<str>>,
    /// The documents that have not been deleted.
    numbers: HashMap<Arc<str>, u32>,
    pub deleted: RoaringBitmap,
    bytes_used: usize,
}

impl Builder {
    pub fn new(interner: Interner, output: Option<Output>) -> Self {
        Self {
            documents: DocumentsWriter::new(output),
            inverter: Inverter::new(interner),
            encoder: Encoder::default(),
            ids: Vec::new(),
            numbers: HashMap::default(),
            deleted: RoaringBitmap::new(),
            bytes_used: 0,
        }
    }

    pub fn memory(&self) -> usize {
        self.bytes_used + self.inverter.memory()
    }

    pub fn live_count(&self) -> u64 {
        self.numbers.len() as u64
    }

    pub fn contains(&self, id: &str) -> bool {
        self.numbers.contains_key(id)
    }

    pub fn delete(&mut self, id: &str) -> bool {
        self.numbers.remove(id).is_some_and(|doc| self.deleted.insert(doc))
    }

    /// The caller has deleted any document with the same id.
    pub fn add(&mut self, document: &Document) -> Result<()> {
        let id: Arc<str> = document.id.as_str().into();
        self.bytes_used += DOCUMENT_BYTES + id.len();
        self.numbers.insert(Arc::clone(&id), self.documents.count());
        self.ids.push(id);
        let stats = self.inverter.add(document);
        let parts = self.encoder.encode(document);
        self.documents.push(&self.encoder.record, parts, &stats, document.url.is_some())
    }

    /// Adds a document of a side index, which has no id and stores nothing.
    pub fn add_texts(&mut self, texts: &[&str]) -> Result<()> {
        let stats = self.inverter.add_texts(texts);
        self.documents.push(&[], [0; PARTS], &stats, false)
    }

    pub fn finish(self) -> Result<Built> {
        let mut out = self.documents.into_terms()?;
        let (mut vectors, interner) = self.inverter.write(&mut out)?;
        let mut numbers: Vec<(Arc<str>, u32)> = self.numbers.into_iter().collect();
        numbers.sort_unstable();
        numbers.iter().for_each(|(id, doc)| out.numbers.push_number(id.as_bytes(), *doc));
        let (bytes, output) = out.finish(self.ids.iter().map(|id| Ok(&**id)), |ordinals, frequencies| {
            vectors.next(ordinals, frequencies);
            Ok(())
        })?;
        Ok(Built { bytes, output, interner })
    }
}

pub(super) struct Built {
    /// The file, if it had no output.
    pub bytes: Vec<u8>,
    /// Not yet synced.
    pub output: Option<Output>,
    pub interner: Interner,
}
