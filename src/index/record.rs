//! A stored document: parts that are compressed one by one, so that reading links unpacks no HTML.

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;

use super::bytes::{Reader, put_bytes, put_varint};
use crate::ingest::{Document, Links, Meta, TagCount};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Head,
    Body,
    Links,
    Fragments,
    Tags,
    Meta,
    Html,
}

pub(super) const PARTS: usize = 7;
/// A smaller part gains too little to be worth compressing.
const COMPRESS_FROM: usize = 512;
/// LZ4 cannot shrink anything further than this.
const BEST_RATIO: usize = 256;

/// A document's text without its title.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Body {
    pub text: String,
    pub headings: Vec<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Encoder {
    pub record: Vec<u8>,
    plain: Vec<u8>,
    compressed: Vec<u8>,
}

impl Encoder {
    /// Fills `record` and gives the length of each part, which is 0 if the document lacks it.
    pub fn encode(&mut self, document: &Document) -> [u32; PARTS] {
        self.record.clear();
        put_bytes(&mut self.record, document.title.as_bytes());
        document.url.iter().for_each(|url| put_bytes(&mut self.record, url.as_bytes()));
        [
            self.record.len() as u32,
            self.part(|out| {
                put_bytes(out, document.text.as_bytes());
                let edges = document.headings.iter().flat_map(|heading| [heading.start, heading.end]);
                edges.for_each(|edge| put_varint(out, edge as u64));
            }),
            self.part(|out| put_links(out, &document.links)),
            self.part(|out| document.fragments.iter().for_each(|name| put_bytes(out, name.as_bytes()))),
            self.part(|out| {
                for TagCount { tag, class, count } in &document.tags {
                    put_bytes(out, tag.as_bytes());
                    put_bytes(out, class.as_bytes());
                    put_varint(out, (*count).into());
                }
            }),
            self.part(|out| {
                if document.meta != Meta::default() {
                    out.extend(serde_json::to_vec(&document.meta).unwrap_or_default());
                }
            }),
            document.html.as_ref().map_or(0, |html| self.pack(html.as_bytes())),
        ]
    }

    fn part(&mut self, fill: impl FnOnce(&mut Vec<u8>)) -> u32 {
        let mut plain = std::mem::take(&mut self.plain);
        plain.clear();
        fill(&mut plain);
        let length = if plain.is_empty() { 0 } else { self.pack(&plain) };
        self.plain = plain;
        length
    }

    /// A part starts with its unpacked length, or with 0 if it is not compressed.
    fn pack(&mut self, plain: &[u8]) -> u32 {
        let start = self.record.len();
        let room = lz4_flex::block::get_maximum_output_size(plain.len());
        self.compressed.resize(room.max(self.compressed.len()), 0);
        match (plain.len() >= COMPRESS_FROM).then(|| lz4_flex::compress_into(plain, &mut self.compressed)) {
            Some(Ok(size)) if size < plain.len() => {
                put_varint(&mut self.record, plain.len() as u64);
                self.record.extend_from_slice(&self.compressed[..size]);
            }
            _ => {
                self.record.push(0);
                self.record.extend_from_slice(plain);
            }
        }
        (self.record.len() - start) as u32
    }
}

/// The targets, and then each link with the number of its own.
fn put_links(out: &mut Vec<u8>, links: &Links) {
    if links.is_empty() {
        return;
    }
    put_varint(out, links.targets().len() as u64);
    links.targets().iter().for_each(|to| put_bytes(out, to.as_bytes()));
    for (target, link) in links.numbered() {
        put_varint(out, (target as u64) << 1 | u64::from(link.nofollow));
        put_bytes(out, link.fragment.as_bytes());
        put_bytes(out, link.anchor.as_bytes());
    }
}

pub(super) fn unpack(part: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut reader = Reader(part);
    match reader.number().unwrap_or(0) {
        0 => Some(reader.0.into()),
        length if length / BEST_RATIO > part.len() => None,
        length => lz4_flex::decompress(reader.0, length).ok().map(Cow::Owned),
    }
}

/// The title and the URL.
pub(super) fn head(mut part: Reader<'_>) -> Option<(&str, Option<&str>)> {
    Some((part.text()?, if part.0.is_empty() { None } else { Some(part.text()?) }))
}

pub(super) fn body(mut part: Reader<'_>) -> Option<Body> {
    let text = part.text()?;
    let heading = |part: &mut Reader<'_>| Some(part.number()?..part.number()?);
    let mut headings: Vec<Range<usize>> = part.list(heading)?;
    headings.retain(|heading| text.get(heading.clone()).is_some());
    Some(Body { text: text.to_owned(), headings })
}

pub(super) fn links(mut part: Reader<'_>) -> Option<Links> {
    let mut links = Links::default();
    for _ in 0..part.varint().unwrap_or(0) {
        links.add_target(part.text()?.into());
    }
    while !part.0.is_empty() {
        let marked: usize = part.number()?;
        let target = Some(marked >> 1).filter(|&target| target < links.targets().len())?;
        links.push(target, part.text()?, part.text()?, marked & 1 == 1);
    }
    Some(links)
}

pub(super) fn fragments(part: Reader<'_>) -> Option<Vec<CompactString>> {
    part.list(|part| part.text().map(CompactString::new))
}

pub(super) fn tags(part: Reader<'_>) -> Option<Vec<TagCount>> {
    part.list(|part| {
        Some(TagCount { tag: part.text()?.into(), class: part.text()?.into(), count: part.number()? })
    })
}

pub(super) fn meta(part: Reader<'_>) -> Option<Meta> {
    if part.0.is_empty() { Some(Meta::default()) } else { serde_json::from_slice(part.0).ok() }
}

pub(super) fn html(part: Reader<'_>) -> Option<String> {
    str::from_utf8(part.0).ok().map(str::to_owned)
}
