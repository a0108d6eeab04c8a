//! A quick estimate of whether a page can be made a tree: that takes time quadratic in its depth.

use xxhash_rust::xxh3::xxh3_64;

use super::events::{self, Tag, Visitor};
use super::prose::Role;

/// The deepest nesting to which selectors are applied. Browsers flatten a page at the same depth.
pub(super) const MAX_DEPTH: usize = 512;

/// The tree builder compares each attribute of a tag with all before it.
const MAX_ATTRIBUTES: usize = 512;

pub(super) fn is_moderate(source: &str) -> bool {
    let mut nesting = Nesting::default();
    events::scan(source.as_bytes(), &mut nesting);
    !nesting.is_excessive
}

#[derive(Default)]
struct Nesting {
    open: Vec<Element>,
    is_excessive: bool,
}

#[derive(PartialEq)]
struct Element {
    name_hash: u64,
    is_block: bool,
}

impl Element {
    fn named(name: &[u8]) -> Self {
        Self { name_hash: xxh3_64(name), is_block: matches!(Role::of(name), Role::Block | Role::Heading) }
    }
}

impl Visitor for Nesting {
    fn start(&mut self, tag: &Tag) {
        match tag.name {
            // Void elements, and those that the next of their kind closes.
            b"area" | b"base" | b"body" | b"br" | b"col" | b"dd" | b"dt" | b"embed" | b"frame" | b"hr"
            | b"html" | b"img" | b"input" | b"li" | b"link" | b"meta" | b"option" | b"p" | b"param"
            | b"source" | b"track" | b"wbr" => {}
            // A cell closes whatever the one before it left open.
            b"td" | b"th" | b"tr" => {
                let table = Element::named(b"table");
                if let Some(place) = self.open.iter().rposition(|open| *open == table) {
                    self.open.truncate(place + 1);
                }
            }
            b"a" => {
                self.end(b"a");
                self.open.push(Element::named(b"a"));
            }
            name => self.open.push(Element::named(name)),
        }
        self.is_excessive |= self.open.len() > MAX_DEPTH || tag.attribute_count > MAX_ATTRIBUTES;
    }

    fn end(&mut self, name: &[u8]) {
        let closed = Element::named(name);
        // An inline end tag does not reach past an open block.
        let reached = self.open.iter().rposition(|open| *open == closed || open.is_block && !closed.is_block);
        if let Some(place) = reached.filter(|&place| self.open[place] == closed) {
            self.open.truncate(place);
        }
    }

    fn has_seen_enough(&self) -> bool {
        self.is_excessive
    }
}
