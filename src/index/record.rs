//! A stored document: parts that are compressed one by one, so that reading links unpacks no HTML.

use std::borrow::Cow;
use std::ops::Range;

use super::bytes::{Reader, put_bytes, put_varint};
use crate::ingest::{Document, Link, Meta, TagCount};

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
            self.part(|out| {
                for link in &document.links {
                    [&link.to, &link.fragment, &link.anchor]
                        .iter()
                        .for_each(|text| put_bytes(out, text.as_bytes()));
                    out.push(link.nofollow.into());
                }
            }),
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
            self.part(|out| document.html.iter().for_each(|html| put_bytes(out, html.as_bytes()))),
        ]
    }

    /// A part starts with its unpacked length, or with 0 if it is not compressed.
    fn part(&mut self, fill: impl FnOnce(&mut Vec<u8>)) -> u32 {
        self.plain.clear();
        fill(&mut self.plain);
        let (start, length) = (self.record.len(), self.plain.len());
        let room = lz4_flex::block::get_maximum_output_size(length);
        self.compressed.resize(room.max(self.compressed.len()), 0);
        let size =
            (length >= COMPRESS_FROM).then(|| lz4_flex::compress_into(&self.plain, &mut self.compressed));
        match size {
            Some(Ok(size)) if size < length => {
                put_varint(&mut self.record, length as u64);
                self.record.extend_from_slice(&self.compressed[..size]);
            }
            _ if length == 0 => {}
            _ => {
                self.record.push(0);
                self.record.extend_from_slice(&self.plain);
            }
        }
        (self.record.len() - start) as u32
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

pub(super) fn links(part: Reader<'_>) -> Option<Vec<Link>> {
    part.list(|part| {
        let (to, fragment, anchor) = (part.text()?.into(), part.text()?.into(), part.text()?.into());
        Some(Link { to, fragment, anchor, nofollow: part.varint()? == 1 })
    })
}

pub(super) fn fragments(part: Reader<'_>) -> Option<Vec<String>> {
    part.list(|part| part.text().map(str::to_owned))
}

pub(super) fn tags(part: Reader<'_>) -> Option<Vec<TagCount>> {
    part.list(|part| {
        Some(TagCount { tag: part.text()?.into(), class: part.text()?.into(), count: part.number()? })
    })
}

pub(super) fn meta(part: Reader<'_>) -> Option<Meta> {
    if part.0.is_empty() { Some(Meta::default()) } else { serde_json::from_slice(part.0).ok() }
}

pub(super) fn html(mut part: Reader<'_>) -> Option<Option<String>> {
    if part.0.is_empty() { Some(None) } else { part.text().map(|html| Some(html.to_owned())) }
}
