//! A page's tags and text as calls on a visitor, with no allocation per token.
//!
//! html5gum reads the page, as the standard prescribes. But nearly all of a real page is plain text
//! and plain tags, and a state machine spends most of its time on those in changing state. So
//! `plain` takes whatever can be read in only one way, and hands over at anything else.

mod plain;
mod tokenizer;

use tokenizer::Tokenizer;

/// The attributes that anything here reads.
#[derive(Debug, Clone, Copy)]
pub(in crate::ingest) enum Attribute {
    Alt,
    Charset,
    Class,
    Content,
    Href,
    HttpEquiv,
    Id,
    Name,
    Rel,
    Src,
}

impl Attribute {
    const COUNT: usize = Self::Src as usize + 1;

    #[inline]
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"alt" => Self::Alt,
            b"charset" => Self::Charset,
            b"class" => Self::Class,
            b"content" => Self::Content,
            b"href" => Self::Href,
            b"http-equiv" => Self::HttpEquiv,
            b"id" => Self::Id,
            b"name" => Self::Name,
            b"rel" => Self::Rel,
            b"src" => Self::Src,
            _ => return None,
        })
    }
}

/// A start tag. Its name is in lower case, and character references in its values are decoded.
#[derive(Debug, Default)]
pub(in crate::ingest) struct Tag<'a> {
    pub name: &'a [u8],
    /// Inside SVG or MathML.
    pub is_foreign: bool,
    pub attribute_count: usize,
    values: [Option<&'a [u8]>; Attribute::COUNT],
}

impl Tag<'_> {
    pub fn get(&self, attribute: Attribute) -> Option<&[u8]> {
        self.values[attribute as usize]
    }

    /// Whether the attribute is a list, split at blanks or commas, that holds `word`.
    pub fn lists(&self, attribute: Attribute, word: &str) -> bool {
        self.get(attribute).is_some_and(|list| {
            list.split(|&byte| byte == b',' || byte.is_ascii_whitespace())
                .any(|item| item.eq_ignore_ascii_case(word.as_bytes()))
        })
    }
}

/// What is told of a page's tags and text, in the order of the source.
pub(in crate::ingest) trait Visitor {
    /// Whether tags are looked for even inside `<script>` and the like, where they are only text.
    const SEES_INTO_RAW_TEXT: bool = false;

    fn start(&mut self, tag: &Tag<'_>);

    fn end(&mut self, _name: &[u8]) {}

    /// A run of text may come in several pieces, cut even inside a character. Its line ends may be
    /// as they were written.
    fn text(&mut self, _piece: &[u8]) {}

    fn has_seen_enough(&self) -> bool {
        false
    }
}

/// Visits `source` in time linear in its length.
pub(in crate::ingest) fn scan(mut source: &[u8], visitor: &mut impl Visitor) {
    let mut tokenizer = Tokenizer::new(source);
    while !source.is_empty() && !visitor.has_seen_enough() {
        if !tokenizer.is_in_foreign_content() {
            source = plain::read(source, visitor);
        }
        source = tokenizer.read_through_tag(source, visitor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Transcript(Vec<u8>);

    impl Visitor for Transcript {
        fn start(&mut self, tag: &Tag<'_>) {
            self.0.extend(format!("«{tag:?}»").bytes());
        }

        fn end(&mut self, name: &[u8]) {
            self.0.extend(format!("«/{name:?}»").bytes());
        }

        fn text(&mut self, piece: &[u8]) {
            self.0.extend(piece.iter().filter(|byte| !b"\r\n".contains(byte)));
        }
    }

    #[test]
    fn the_shortcut_changes_nothing() {
        let pieces: Vec<&str> = "<a|<p|<P|<h1|<x-y|</a|</p|</|<|>|>|>|/>|/| | |\n|\r\n|\0|=|\"|'| href=\"é\"| id='b'| id=c| \
            href=\"&lt;\"| class|alt=\"\"| x=\"\r\"|é|&|&amp;|&nbsp;|&lt|&quot;|&#8203;|&#128;|&#0;|&#55296;|&#65;|<!--|-->|-|<!-- a -->|--!>|\
            <script>|</script>|<title>|</title>|<svg>|</svg>|<br/>|<![CDATA[|<?xml"
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..30_000 {
            let page: String =
                (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let (mut found, mut expected) = (Transcript::default(), Transcript::default());
            scan(page.as_bytes(), &mut found);
            let (mut tokenizer, mut rest) = (Tokenizer::new(page.as_bytes()), page.as_bytes());
            while !rest.is_empty() {
                rest = tokenizer.read_through_tag(rest, &mut expected);
            }
            assert_eq!(String::from_utf8(found.0), String::from_utf8(expected.0), "{page:?}");
        }
    }
}
