//! A sorted map from bytes to bytes, in front-coded blocks under a table of their first bytes.
//!
//! It is no finite-state transducer because one of those must be verified whole before it is safe to
//! walk. Here a look-up verifies the table and one block.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::bytes::{Reader, put_bytes, put_varint, u64_at};
use super::paged::{Extent, PagedFile, PagedWriter};
use crate::error::Result;

const BLOCK: u32 = 16;
/// A block's row in the table: the head of its first key, and its offset.
const ROW: usize = 16;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct DictionaryPlace {
    pub blocks: Extent,
    pub table: Extent,
}

impl DictionaryPlace {
    pub fn bytes(&self) -> u64 {
        self.blocks.length.saturating_add(self.table.length)
    }
}

/// The first 8 bytes of a key, as a number that sorts as they do.
pub(super) fn head(key: &[u8]) -> u64 {
    key.iter().take(8).zip((0..8).rev()).fold(0, |head, (&byte, place)| head | u64::from(byte) << (8 * place))
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[derive(Default)]
pub(super) struct DictionaryWriter {
    blocks: Vec<u8>,
    table: Vec<u8>,
    previous: Vec<u8>,
    count: u32,
}

impl DictionaryWriter {
    /// Keys come in ascending order. Gives the key's ordinal.
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> u32 {
        if self.count.is_multiple_of(BLOCK) {
            self.table
                .extend(head(key).to_le_bytes().into_iter().chain((self.blocks.len() as u64).to_le_bytes()));
            self.previous.clear();
        }
        let shared = common_prefix(key, &self.previous);
        put_varint(&mut self.blocks, shared as u64);
        put_bytes(&mut self.blocks, &key[shared..]);
        put_bytes(&mut self.blocks, value);
        key.clone_into(&mut self.previous);
        self.count += 1;
        self.count - 1
    }

    pub fn push_number(&mut self, key: &[u8], number: u32) {
        let mut value = Vec::with_capacity(5);
        put_varint(&mut value, number.into());
        self.push(key, &value);
    }

    pub fn finish(self, out: &mut PagedWriter) -> Result<DictionaryPlace> {
        Ok(DictionaryPlace { blocks: out.write(&self.blocks)?, table: out.write(&self.table)? })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Dictionary<'a> {
    file: &'a PagedFile,
    blocks: Extent,
    table: &'a [[u8; ROW]],
}

/// How much of the key before it an entry shares, the rest of its key, and its value.
#[inline]
fn entry<'a>(reader: &mut Reader<'a>) -> Option<(usize, &'a [u8], &'a [u8])> {
    Some((reader.number()?, reader.bytes()?, reader.bytes()?))
}

impl<'a> Dictionary<'a> {
    pub fn new(file: &'a PagedFile, place: DictionaryPlace) -> Result<Self> {
        Ok(Self { file, blocks: place.blocks, table: file.read(place.table)?.as_chunks().0 })
    }

    /// No ordinal reaches this.
    pub fn ordinal_limit(&self) -> usize {
        self.table.len() * BLOCK as usize
    }

    fn block(&self, number: usize) -> Result<Reader<'a>> {
        let offset = |number: usize| self.table.get(number).map_or(self.blocks.length, |row| u64_at(row, 8));
        let (start, end) = (offset(number), offset(number + 1));
        self.file
            .read(Extent { at: self.blocks.at.wrapping_add(start), length: end.wrapping_sub(start) })
            .map(Reader)
    }

    /// The last block whose first key is not above `key`, or the first block.
    fn block_for(&self, key: &[u8]) -> Result<usize> {
        let wanted = head(key);
        let mut high = self.table.partition_point(|row| u64_at(row, 0) <= wanted);
        if high > 0 && u64_at(&self.table[high - 1], 0) == wanted {
            let mut low = self.table[..high].partition_point(|row| u64_at(row, 0) < wanted);
            while low < high {
                let middle = (low + high) / 2;
                let (_, first, _) = entry(&mut self.block(middle)?).ok_or_else(|| self.file.malformed())?;
                if first <= key { low = middle + 1 } else { high = middle }
            }
        }
        Ok(high.saturating_sub(1))
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Reader<'a>>> {
        let mut block = self.block(self.block_for(key)?)?;
        // The keys so far are below `key`, and the last of them shares this much with it.
        let mut matched = 0;
        while !block.0.is_empty() {
            let (shared, suffix, value) = entry(&mut block).ok_or_else(|| self.file.malformed())?;
            match shared.cmp(&matched) {
                Ordering::Greater => {}
                Ordering::Less => break,
                Ordering::Equal => {
                    let more = common_prefix(suffix, &key[matched..]);
                    matched += more;
                    match suffix.get(more).cmp(&key.get(matched)) {
                        Ordering::Less => {}
                        Ordering::Equal => return Ok(Some(Reader(value))),
                        Ordering::Greater => break,
                    }
                }
            }
        }
        Ok(None)
    }

    fn scan_block(&self, number: usize) -> Scan<'a> {
        Scan { dictionary: *self, next_block: number, block: Reader::default(), entry: Entry::default() }
    }

    /// The entry with this ordinal.
    pub fn nth(&self, ordinal: u32) -> Result<Entry<'a>> {
        let mut scan = self.scan_block((ordinal / BLOCK) as usize);
        for _ in 0..=ordinal % BLOCK {
            scan.next()?.ok_or_else(|| self.file.malformed())?;
        }
        Ok(scan.entry)
    }

    /// Visits, in order, the entries whose keys start with `prefix`.
    pub fn each(&self, prefix: &[u8], mut visit: impl FnMut(&Entry<'a>) -> Result<()>) -> Result<()> {
        let mut scan = self.scan_block(self.block_for(prefix)?);
        while let Some(entry) = scan.next()? {
            if entry.key.starts_with(prefix) {
                visit(entry)?;
            } else if entry.key.as_slice() > prefix {
                break;
            }
        }
        Ok(())
    }

    pub fn scan(&self) -> Scan<'a> {
        self.scan_block(0)
    }
}

#[derive(Default)]
pub(super) struct Entry<'a> {
    pub key: Vec<u8>,
    pub value: Reader<'a>,
    pub ordinal: u32,
}

pub(super) struct Scan<'a> {
    dictionary: Dictionary<'a>,
    next_block: usize,
    block: Reader<'a>,
    pub entry: Entry<'a>,
}

impl<'a> Scan<'a> {
    pub fn next(&mut self) -> Result<Option<&Entry<'a>>> {
        self.entry.ordinal += 1;
        if self.block.0.is_empty() {
            if self.next_block >= self.dictionary.table.len() {
                return Ok(None);
            }
            self.block = self.dictionary.block(self.next_block)?;
            self.entry.ordinal = self.next_block as u32 * BLOCK;
            self.next_block += 1;
        }
        let (shared, suffix, value) =
            entry(&mut self.block).ok_or_else(|| self.dictionary.file.malformed())?;
        self.entry.key.truncate(shared);
        self.entry.key.extend_from_slice(suffix);
        self.entry.value = Reader(value);
        Ok(Some(&self.entry))
    }
}
