//! Finding a phrase in a document. Its words leapfrog through their positions, rarest first, and unpack
//! no more of them than it takes to decide.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::lexicon::Slot;
use crate::error::Result;
use crate::index::{Cursor, END, Positions, Segment, Zone};

/// Slots that must stand one after another.
pub(super) type Phrase = Vec<Arc<Slot>>;

pub(super) struct PhraseReader<'a> {
    slots: Vec<SlotReader<'a>>,
}

impl<'a> PhraseReader<'a> {
    pub fn new(segment: &'a Segment, zone: Zone, phrase: &Phrase) -> Result<Self> {
        let mut order: Vec<(u32, &Arc<Slot>)> = (0..).zip(phrase).collect();
        order.sort_by_key(|(_, slot)| slot.docs.len());
        let slots = order.into_iter().map(|(offset, slot)| SlotReader::new(segment, zone, slot, offset));
        Ok(Self { slots: slots.collect::<Result<_>>()? })
    }

    /// How far its last word is from its first.
    pub fn last_offset(&self) -> u32 {
        self.slots.len().saturating_sub(1) as u32
    }

    /// The first place at or after `from` where the phrase starts in `doc`. Neither may go down.
    #[inline]
    pub fn next_start(&mut self, doc: u32, mut from: u32) -> Option<u32> {
        'search: loop {
            for (number, slot) in self.slots.iter_mut().enumerate() {
                let wanted = from.saturating_add(slot.offset);
                let found = slot.first_from(doc, wanted);
                if found == END {
                    return None;
                }
                from = found - slot.offset;
                if found != wanted && number > 0 {
                    continue 'search;
                }
            }
            return Some(from);
        }
    }
}

struct SlotReader<'a> {
    offset: u32,
    /// The document that is open, and the position reached in it.
    doc: u32,
    position: u32,
    source: Source<'a>,
}

enum Source<'a> {
    One(Box<Cursor<'a>>, Positions<'a>),
    Several(Union<'a>),
}

impl<'a> SlotReader<'a> {
    fn new(segment: &'a Segment, zone: Zone, slot: &Slot, offset: u32) -> Result<Self> {
        let mut cursors = Vec::with_capacity(slot.terms.len());
        for term in &slot.terms {
            if let Some(info) = segment.term_info(zone, term)? {
                cursors.push(segment.cursor_with_positions(&info)?);
            }
        }
        let source = match cursors.len() {
            1 => Source::One(Box::new(cursors.remove(0)), Positions::default()),
            _ => Source::Several(Union::new(cursors)),
        };
        Ok(Self { offset, doc: END, position: END, source })
    }

    /// Its first position in `doc` at or after `wanted`, or [`END`].
    #[inline]
    fn first_from(&mut self, doc: u32, wanted: u32) -> u32 {
        let is_new = std::mem::replace(&mut self.doc, doc) != doc;
        if is_new || self.position < wanted {
            let found = match &mut self.source {
                Source::One(cursor, rest) => {
                    // A local copy stays in registers while it is searched.
                    let mut positions = match is_new {
                        true if cursor.seek(doc) == doc => cursor.lazy_positions(),
                        true => Positions::default(),
                        false => *rest,
                    };
                    let found = positions.find(|&position| position >= wanted);
                    *rest = positions;
                    found
                }
                Source::Several(union) => union.first_from(is_new.then_some(doc), wanted),
            };
            self.position = found.unwrap_or(END);
        }
        self.position
    }
}

/// The terms of a wildcard, as if they were one.
struct Union<'a> {
    cursors: Vec<Cursor<'a>>,
    /// Each cursor's document and number, lowest first.
    waiting: BinaryHeap<Reverse<(u32, usize)>>,
    /// Those of the open document that have not been passed, highest first.
    positions: Vec<u32>,
}

impl<'a> Union<'a> {
    fn new(cursors: Vec<Cursor<'a>>) -> Self {
        let waiting =
            cursors.iter().enumerate().map(|(number, cursor)| Reverse((cursor.doc(), number))).collect();
        Self { cursors, waiting, positions: Vec::new() }
    }

    #[inline(never)]
    fn first_from(&mut self, new_doc: Option<u32>, wanted: u32) -> Option<u32> {
        if let Some(doc) = new_doc {
            self.open(doc);
        }
        std::iter::from_fn(|| self.positions.pop()).find(|&position| position >= wanted)
    }

    fn open(&mut self, doc: u32) {
        self.positions.clear();
        while let Some(mut next) = self.waiting.peek_mut().filter(|next| next.0.0 <= doc) {
            let Reverse((next_doc, number)) = &mut *next;
            let cursor = &mut self.cursors[*number];
            if cursor.seek(doc) == doc {
                self.positions.extend(cursor.lazy_positions());
            }
            *next_doc = cursor.seek(doc + 1).max(doc + 1);
        }
        self.positions.sort_unstable_by_key(|&position| Reverse(position));
    }
}
