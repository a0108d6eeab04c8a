//! html5gum's tokens as calls on a visitor, with no allocation per token.

use html5gum::{Emitter, State, Tokenizer};

/// The attributes that anything here reads.
#[derive(Clone, Copy)]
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
#[derive(Default)]
pub(in crate::ingest) struct Tag {
    pub name: Vec<u8>,
    /// Written `<name/>` where that closes the element: in SVG, MathML and XHTML.
    pub is_empty: bool,
    /// Inside SVG or MathML.
    pub is_foreign: bool,
    pub attribute_count: usize,
    values: [Vec<u8>; Attribute::COUNT],
    present: [bool; Attribute::COUNT],
}

impl Tag {
    pub fn get(&self, attribute: Attribute) -> Option<&[u8]> {
        self.present[attribute as usize].then(|| self.values[attribute as usize].as_slice())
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

    fn start(&mut self, tag: &Tag);

    fn end(&mut self, _name: &[u8]) {}

    /// A run of text may come in several pieces, cut even inside a character.
    fn text(&mut self, _piece: &[u8]) {}

    fn has_seen_enough(&self) -> bool {
        false
    }
}

/// Visits `source` in time linear in its length.
pub(in crate::ingest) fn scan(source: &[u8], visitor: &mut impl Visitor) {
    let events = Events {
        visitor,
        tag: Tag::default(),
        is_end_tag: false,
        attribute_name: Vec::new(),
        attribute: None,
        raw_element: Vec::new(),
        foreign_depth: 0,
        is_xml: source.starts_with(b"<?xml"),
    };
    // The only token is the visitor's wish to stop.
    Tokenizer::new_with_emitter(source, events).next();
}

struct Events<'a, V> {
    visitor: &'a mut V,
    tag: Tag,
    is_end_tag: bool,
    /// The name being read. It is emptied once it is complete and `attribute` says where its value goes.
    attribute_name: Vec<u8>,
    attribute: Option<Attribute>,
    /// The element, such as `script`, whose content is being read as plain text.
    raw_element: Vec<u8>,
    foreign_depth: usize,
    is_xml: bool,
}

impl<V: Visitor> Events<'_, V> {
    fn begin_tag(&mut self, is_end_tag: bool) {
        self.is_end_tag = is_end_tag;
        self.tag.name.clear();
        self.tag.is_empty = false;
        self.tag.attribute_count = 0;
        self.tag.present = [false; Attribute::COUNT];
        self.attribute_name.clear();
    }

    #[inline]
    fn finish_attribute_name(&mut self) {
        if self.attribute_name.is_empty() {
            return;
        }
        // Of two attributes with one name, the first holds.
        self.attribute = Attribute::named(&self.attribute_name).filter(|&name| self.tag.get(name).is_none());
        if let Some(attribute) = self.attribute {
            self.tag.present[attribute as usize] = true;
            self.tag.values[attribute as usize].clear();
        }
        self.attribute_name.clear();
    }

    fn emit_start_tag(&mut self) -> Option<State> {
        self.finish_attribute_name();
        self.tag.is_foreign = self.foreign_depth > 0;
        self.visitor.start(&self.tag);
        if self.tag.is_empty {
            self.visitor.end(&self.tag.name);
            return None;
        }
        let state = match self.tag.name.as_slice() {
            _ if V::SEES_INTO_RAW_TEXT => return None,
            b"script" => State::ScriptData,
            b"style" | b"iframe" | b"noembed" | b"noframes" | b"xmp" => State::RawText,
            b"title" | b"textarea" => State::RcData,
            b"plaintext" => State::PlainText,
            b"svg" | b"math" => {
                self.foreign_depth += 1;
                return None;
            }
            _ => return None,
        };
        self.raw_element.clone_from(&self.tag.name);
        Some(state)
    }
}

impl<V: Visitor> Emitter for Events<'_, V> {
    type Token = ();

    #[inline]
    fn pop_token(&mut self) -> Option<()> {
        self.visitor.has_seen_enough().then_some(())
    }

    #[inline]
    fn emit_string(&mut self, piece: &[u8]) {
        self.visitor.text(piece);
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(true);
    }

    #[inline]
    fn push_tag_name(&mut self, piece: &[u8]) {
        self.tag.name.extend_from_slice(piece);
    }

    fn set_self_closing(&mut self) {
        self.tag.is_empty =
            self.is_xml || self.foreign_depth > 0 || matches!(self.tag.name.as_slice(), b"svg" | b"math");
    }

    fn init_attribute(&mut self) {
        self.finish_attribute_name();
        self.tag.attribute_count += 1;
    }

    #[inline]
    fn push_attribute_name(&mut self, piece: &[u8]) {
        self.attribute_name.extend_from_slice(piece);
    }

    #[inline]
    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.finish_attribute_name();
        if let Some(attribute) = self.attribute {
            self.tag.values[attribute as usize].extend_from_slice(piece);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        if !self.is_end_tag {
            return self.emit_start_tag();
        }
        if matches!(self.tag.name.as_slice(), b"svg" | b"math") {
            self.foreign_depth = self.foreign_depth.saturating_sub(1);
        }
        self.visitor.end(&self.tag.name);
        None
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.tag.name == self.raw_element
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.foreign_depth > 0
    }

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // Errors, comments, doctypes and processing instructions hold nothing to index.
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn emit_eof(&mut self) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
