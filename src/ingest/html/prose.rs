//! The text that a reader sees: which elements part words, which hide them, and blanks collapsed.

use std::ops::Range;

/// What an element does to the text in and around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Words run on through it, as in `<b>W</b>alrus`. Unknown elements are inline, as in a browser.
    Inline,
    /// It sits in a line, but is no part of the words beside it.
    Widget,
    Block,
    Heading,
    /// Its content is not shown.
    Hidden,
}

impl Role {
    pub(super) fn of(element: &[u8]) -> Self {
        match element {
            b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" => Self::Heading,
            b"iframe" | b"noembed" | b"noframes" | b"noscript" | b"script" | b"style" | b"template"
            | b"title" => Self::Hidden,
            b"audio" | b"button" | b"canvas" | b"img" | b"input" | b"label" | b"math" | b"object" | b"rt"
            | b"select" | b"svg" | b"text" | b"textarea" | b"video" => Self::Widget,
            b"address" | b"article" | b"aside" | b"blockquote" | b"br" | b"caption" | b"center" | b"dd"
            | b"details" | b"dialog" | b"dir" | b"div" | b"dl" | b"dt" | b"fieldset" | b"figcaption"
            | b"figure" | b"footer" | b"form" | b"header" | b"hgroup" | b"hr" | b"legend" | b"li"
            | b"listing" | b"main" | b"menu" | b"nav" | b"ol" | b"optgroup" | b"option" | b"p"
            | b"plaintext" | b"pre" | b"search" | b"section" | b"summary" | b"table" | b"td" | b"th"
            | b"tr" | b"ul" | b"xmp" => Self::Block,
            _ => Self::Inline,
        }
    }
}

/// Text being gathered, with one blank between words and one newline between blocks.
#[derive(Default)]
pub(super) struct Prose {
    bytes: Vec<u8>,
    headings: Vec<Range<usize>>,
    open_heading: Option<usize>,
}

/// The last bytes of U+00A0 and U+00AD in UTF-8, and the byte before either.
const NO_BREAK_SPACE: u8 = 0xA0;
const SOFT_HYPHEN: u8 = 0xAD;
const LATIN_1_LEAD: u8 = 0xC2;

impl Prose {
    /// `text` on one line, trimmed, with its blanks collapsed.
    pub(super) fn tidy(text: &[u8]) -> String {
        let mut prose = Self::default();
        prose.push(text);
        prose.finish().0
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Appends UTF-8, which may be cut anywhere. Control characters count as blanks.
    pub(super) fn push(&mut self, piece: &[u8]) {
        let mut end = self.bytes.len();
        self.bytes.resize(end + piece.len(), 0);
        let bytes = self.bytes.as_mut_slice();
        let ends_in_blank = |bytes: &[u8]| bytes.last().is_none_or(|&byte| byte <= b' ');
        let mut after_blank = ends_in_blank(&bytes[..end]);
        for &(mut byte) in piece {
            if matches!(byte, NO_BREAK_SPACE | SOFT_HYPHEN) && bytes[..end].last() == Some(&LATIN_1_LEAD) {
                end -= 1;
                after_blank = ends_in_blank(&bytes[..end]);
                if byte == SOFT_HYPHEN {
                    continue;
                }
                byte = b' ';
            }
            // Written always and kept conditionally: a branch on blanks is mispredicted at every word.
            let blank = byte <= b' ';
            bytes[end] = byte.max(b' ');
            end += usize::from(!(blank & after_blank));
            after_blank = blank;
        }
        self.bytes.truncate(end);
    }

    pub(super) fn open(&mut self, role: Role) {
        self.close(role);
        if role == Role::Heading {
            self.open_heading = Some(self.len());
        }
    }

    pub(super) fn close(&mut self, role: Role) {
        match role {
            Role::Inline | Role::Hidden => {}
            Role::Widget => self.push(b" "),
            Role::Block => self.end_line(),
            Role::Heading => {
                self.end_line();
                if let Some(start) = self.open_heading.take().filter(|&start| start < self.len()) {
                    self.headings.push(start..self.len() - 1);
                }
            }
        }
    }

    fn end_line(&mut self) {
        match self.bytes.last_mut() {
            None => {}
            Some(last @ (b' ' | b'\n')) => *last = b'\n',
            Some(_) => self.bytes.push(b'\n'),
        }
    }

    /// The text, and where its headings are.
    pub(super) fn finish(mut self) -> (String, Vec<Range<usize>>) {
        self.close(Role::Heading);
        self.bytes.pop();
        match String::from_utf8(self.bytes) {
            Ok(text) => (text, self.headings),
            Err(broken) => (String::from_utf8_lossy(broken.as_bytes()).into_owned(), Vec::new()),
        }
    }
}
