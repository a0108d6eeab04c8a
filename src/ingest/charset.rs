//! Finding out how bytes spell their text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};

use super::html::events::{self, Attribute, Tag, Visitor};
use crate::error::{Error, Result};

/// How far into a page its `<meta>` is looked for, and how much of any text is used for a guess.
const SAMPLE: usize = 64 << 10;

/// The encoding that an `encoding=` option names.
pub(crate) fn named(label: &str) -> Result<&'static Encoding> {
    let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    spellings.iter().find_map(|spelling| labelled(spelling.as_bytes())).ok_or_else(|| {
        Error::input(format!("unknown encoding `{label}`"))
            .with_help("use a name such as utf-8, utf-16le, windows-1252, iso-8859-2 or shift_jis")
    })
}

/// What is known of a text's encoding from outside it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Hints<'a> {
    /// From `encoding=`.
    pub forced: Option<&'static Encoding>,
    /// The whole value of the HTTP header.
    pub content_type: Option<&'a str>,
}

impl Hints<'_> {
    pub(super) fn encoding_of(self, bytes: &[u8]) -> Option<&'static Encoding> {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        marked.or(self.forced).or_else(|| after_key(self.content_type?.as_bytes(), b"charset"))
    }
}

/// Decodes a page by its byte-order mark, the hints, what it declares, and else by a guess.
pub(crate) fn decode_html(bytes: Vec<u8>, hints: Hints<'_>) -> String {
    const ESCAPE: u8 = 0x1B;
    let encoding = hints.encoding_of(&bytes).or_else(|| unmarked_utf16(&bytes)).unwrap_or_else(|| {
        // ASCII reads the same whatever is declared, unless it holds the escapes of ISO-2022-JP.
        let is_plain = bytes.is_ascii() && memchr::memchr(ESCAPE, &bytes).is_none();
        if is_plain { UTF_8 } else { declared(&bytes).unwrap_or_else(|| guess(&bytes)) }
    });
    decode(bytes, encoding)
}

/// Decodes plain text by its byte-order mark, the hints, and else by a guess.
pub(crate) fn decode_text(bytes: Vec<u8>, hints: Hints<'_>) -> String {
    let encoding =
        hints.encoding_of(&bytes).or_else(|| unmarked_utf16(&bytes)).unwrap_or_else(|| guess(&bytes));
    decode(bytes, encoding)
}

/// The start of a text with its ASCII right, which is enough to tell its format by.
pub(super) fn decode_roughly(bytes: &[u8]) -> String {
    unmarked_utf16(bytes).unwrap_or(UTF_8).decode(&bytes[..bytes.len().min(SAMPLE / 8)]).0.into_owned()
}

fn decode(bytes: Vec<u8>, encoding: &'static Encoding) -> String {
    let transcode = |bytes: &[u8]| encoding.decode_with_bom_removal(bytes).0.into_owned();
    if encoding == UTF_8 && Encoding::for_bom(&bytes).is_none() {
        String::from_utf8(bytes).unwrap_or_else(|invalid| transcode(invalid.as_bytes()))
    } else {
        transcode(&bytes)
    }
}

/// UTF-8 if the bytes are that but for a few strays, and else the likeliest legacy encoding.
pub(super) fn guess(bytes: &[u8]) -> &'static Encoding {
    let valid = Encoding::utf8_valid_up_to(bytes);
    if valid == bytes.len() {
        return UTF_8;
    }
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(SAMPLE / 16);
    let sample = &bytes[start..bytes.len().min(start + SAMPLE)];
    let (mut characters, mut strays) = (0, 0);
    for chunk in sample.utf8_chunks() {
        characters += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        strays += chunk.invalid().len().min(1);
    }
    // Double-byte encodings often form a valid sequence by chance, but not most of the time.
    if characters >= 2 * strays {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() < SAMPLE);
    detector.guess(None, Utf8Detection::Deny)
}

/// UTF-16 with no byte-order mark shows as a zero in every other byte of mostly Latin text.
pub(super) fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (units, _) = bytes[..bytes.len().min(512)].as_chunks::<2>();
    let is_mostly_latin = |unit_of: fn([u8; 2]) -> u16| {
        let codes = units.iter().map(|&unit| unit_of(unit));
        let latin = codes.clone().filter(|code| matches!(code, 9..=13 | 32..=255)).count();
        latin * 2 > units.len() && codes.into_iter().all(|code| code >= 9)
    };
    if is_mostly_latin(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else {
        is_mostly_latin(u16::from_be_bytes).then_some(UTF_16BE)
    }
}

/// The encoding that a page's `<meta>` or XML declaration names.
pub(super) fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut meta = MetaCharset(None);
    events::scan(&bytes[..bytes.len().min(SAMPLE)], &mut meta);
    let in_xml = || after_key(bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?, b"encoding");
    // The declaration was just read as ASCII, so UTF-16 cannot be right.
    let encoding = meta.0.or_else(in_xml)?;
    Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding.output_encoding() })
}

struct MetaCharset(Option<&'static Encoding>);

impl Visitor for MetaCharset {
    // As the standard's prescan does.
    const SEES_INTO_RAW_TEXT: bool = true;

    fn start(&mut self, tag: &Tag) {
        if tag.name == b"meta" && self.0.is_none() {
            let is_header = |name: &[u8]| name.eq_ignore_ascii_case(b"content-type");
            let content =
                tag.get(Attribute::Content).filter(|_| tag.get(Attribute::HttpEquiv).is_some_and(is_header));
            self.0 =
                tag.get(Attribute::Charset).and_then(labelled).or_else(|| after_key(content?, b"charset"));
        }
    }

    fn has_seen_enough(&self) -> bool {
        self.0.is_some()
    }
}

/// The encoding in `key=label`, `key="label"` or `key='label'`, anywhere in `text`.
fn after_key(text: &[u8], key: &[u8]) -> Option<&'static Encoding> {
    let mut places = text.windows(key.len()).enumerate().filter(|(_, word)| word.eq_ignore_ascii_case(key));
    let value = places.find_map(|(at, _)| text[at + key.len()..].trim_ascii_start().strip_prefix(b"="))?;
    labelled(match value.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => &rest[..memchr::memchr(*quote, rest)?],
        bare => bare.split(|&byte| byte == b';' || byte.is_ascii_whitespace()).next()?,
    })
}

fn labelled(label: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label(label).filter(|&encoding| encoding != REPLACEMENT)
}
