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

    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Appends UTF-8, which may be cut anywhere. Control characters count as blanks.
    pub(super) fn push(&mut self, piece: &[u8]) {
        let mut rest = piece;
        // Text is mostly tidy as it is, so it is copied a stretch at a time.
        while let Some((&byte, after)) = rest.split_first() {
            match byte {
                ..=b' ' => self.push_blank(),
                NO_BREAK_SPACE | SOFT_HYPHEN if self.bytes.last() == Some(&LATIN_1_LEAD) => {
                    self.bytes.pop();
                    if byte == NO_BREAK_SPACE {
                        self.push_blank();
                    }
                }
                0x80.. => self.bytes.push(byte),
                _ => {
                    let (tidy, untidy) = rest.split_at(tidy_length(rest));
                    self.bytes.extend_from_slice(tidy);
                    rest = untidy;
                    continue;
                }
            }
            rest = after;
        }
    }

    fn push_blank(&mut self) {
        if self.bytes.last().is_some_and(|&last| last > b' ') {
            self.bytes.push(b' ');
        }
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
            Role::Widget => self.push_blank(),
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

/// The length of the start of `text` that is printable ASCII with single blanks. `text` starts with such.
fn tidy_length(text: &[u8]) -> usize {
    // Without branches, so that sixteen pairs are tested at once.
    let is_untidy = |before: u8, byte: u8| ((byte as i8) < b' ' as i8) | (before == b' ') & (byte == b' ');
    let mut length = 1;
    while let Some(block) = text[length - 1..].first_chunk::<17>()
        && !(0..16).fold(false, |any, at| any | is_untidy(block[at], block[at + 1]))
    {
        length += 16;
    }
    length + text[length - 1..].windows(2).take_while(|pair| !is_untidy(pair[0], pair[1])).count()
}
