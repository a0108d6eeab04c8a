//! Phrases and proximity: bitmaps pick the documents that have all the words, and positions decide.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::Arc;

use roaring::RoaringBitmap;

use super::lexicon::Slot;
use crate::error::Result;
use crate::index::{Cursor, Segment, Snapshot, Zone};
use crate::monitor::Monitor;

/// Slots that must stand one after another.
pub(super) type Phrase = Vec<Arc<Slot>>;

pub(super) enum Shape {
    AnyOf(Vec<Phrase>),
    Near { left: Vec<Phrase>, right: Vec<Phrase>, distance: u32 },
}

impl Shape {
    pub fn sides(&self) -> impl Iterator<Item = &[Phrase]> {
        let (first, second) = match self {
            Shape::AnyOf(phrases) => (phrases, None),
            Shape::Near { left, right, .. } => (left, Some(right)),
        };
        [first].into_iter().chain(second).map(Vec::as_slice)
    }
}

pub(super) struct Pattern {
    pub snapshot: Arc<Snapshot>,
    pub zone: Zone,
    pub shape: Shape,
}

impl Pattern {
    pub fn estimate(&self) -> u64 {
        let rarest = |phrase: &Phrase| phrase.iter().map(|slot| slot.docs.len()).min().unwrap_or(0);
        self.shape.sides().map(|side| side.iter().map(rarest).sum()).min().unwrap_or(0)
    }

    fn candidates(&self, within: Option<&RoaringBitmap>) -> RoaringBitmap {
        let narrow = |side: &[Phrase], within: Option<&RoaringBitmap>| {
            let each = side.iter().map(|phrase| {
                let mut sets: Vec<&RoaringBitmap> =
                    phrase.iter().map(|slot| &*slot.docs).chain(within).collect();
                sets.sort_by_key(|docs| docs.len());
                match sets.as_slice() {
                    [a, b, rest @ ..] => rest.iter().fold(*a & *b, |docs, next| &docs & *next),
                    few => few.first().copied().cloned().unwrap_or_default(),
                }
            });
            each.reduce(|all, docs| all | docs).unwrap_or_default()
        };
        match &self.shape {
            Shape::AnyOf(phrases) => narrow(phrases, within),
            Shape::Near { left, right, .. } => narrow(right, Some(&narrow(left, within))),
        }
    }

    pub fn matches(&self, within: Option<&RoaringBitmap>, monitor: &dyn Monitor) -> Result<RoaringBitmap> {
        let candidates = self.candidates(within);
        let mut found = Vec::new();
        for segment in self.snapshot.segments() {
            let base = segment.base();
            let mut docs = candidates.range(base..base + segment.size()).map(|doc| doc - base).peekable();
            if docs.peek().is_none() {
                continue;
            }
            let mut matcher = self.matcher(segment)?;
            for (number, doc) in docs.enumerate() {
                if number % 256 == 255 {
                    monitor.proceed()?;
                }
                let is_match = match &mut matcher {
                    Matcher::AnyOf(phrases) => phrases.iter_mut().any(|phrase| phrase.find(doc, Wanted::Any)),
                    Matcher::Near { left, right, distance } => {
                        // Only the text is two fields in one run of positions.
                        let body_start = || match self.zone {
                            Zone::Text => Ok(self.snapshot.stats(base + doc)?.body_start),
                            _ => Ok(0),
                        };
                        left.find(doc) && right.find(doc) && are_near(left, right, *distance, body_start)?
                    }
                };
                found.extend(is_match.then_some(base + doc));
            }
        }
        Ok(RoaringBitmap::from_sorted_iter(found).unwrap_or_default())
    }

    fn matcher<'a>(&self, segment: &'a Segment) -> Result<Matcher<'a>> {
        let open = |side: &[Phrase]| {
            side.iter()
                .map(|phrase| PhraseReader::new(segment, self.zone, phrase))
                .collect::<Result<Vec<_>>>()
        };
        let side =
            |phrases| open(phrases).map(|phrases| Side { phrases, starts: Vec::new(), ends: Vec::new() });
        Ok(match &self.shape {
            Shape::AnyOf(phrases) => Matcher::AnyOf(open(phrases)?),
            Shape::Near { left, right, distance } => {
                Matcher::Near { left: side(left)?, right: side(right)?, distance: *distance }
            }
        })
    }
}

enum Matcher<'a> {
    AnyOf(Vec<PhraseReader<'a>>),
    Near { left: Side<'a>, right: Side<'a>, distance: u32 },
}

/// One operand of a proximity, and where it starts and ends in the current document.
struct Side<'a> {
    phrases: Vec<PhraseReader<'a>>,
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Side<'_> {
    fn find(&mut self, doc: u32) -> bool {
        self.starts.clear();
        self.ends.clear();
        for phrase in &mut self.phrases {
            if phrase.find(doc, Wanted::All) {
                let last = phrase.slots.len() as u32 - 1;
                self.starts.extend(&phrase.starts);
                self.ends.extend(phrase.starts.iter().map(|start| start.saturating_add(last)));
            }
        }
        if self.phrases.len() > 1 {
            self.starts.sort_unstable();
            self.ends.sort_unstable();
        }
        !self.starts.is_empty()
    }
}

fn are_near(a: &Side<'_>, b: &Side<'_>, distance: u32, body_start: impl Fn() -> Result<u32>) -> Result<bool> {
    for (before, after) in [(a, b), (b, a)] {
        let mut starts = after.starts.iter().peekable();
        for &end in &before.ends {
            while starts.next_if(|&&start| start <= end).is_some() {}
            let Some(&&start) = starts.peek() else { break };
            if start - end <= distance && !(end + 1..=start).contains(&body_start()?) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Any,
    All,
}

struct PhraseReader<'a> {
    /// The rarest first.
    slots: Vec<SlotReader<'a>>,
    starts: Vec<u32>,
    positions: Vec<u32>,
}

impl<'a> PhraseReader<'a> {
    fn new(segment: &'a Segment, zone: Zone, phrase: &Phrase) -> Result<Self> {
        let mut order: Vec<(u32, &Arc<Slot>)> = (0..).zip(phrase).collect();
        order.sort_by_key(|(_, slot)| slot.docs.len());
        let slots = order.into_iter().map(|(offset, slot)| SlotReader::new(segment, zone, slot, offset));
        Ok(Self { slots: slots.collect::<Result<_>>()?, starts: Vec::new(), positions: Vec::new() })
    }

    /// Whether the phrase is in `doc`. With [`Wanted::All`], `starts` says where.
    #[inline]
    fn find(&mut self, doc: u32, wanted: Wanted) -> bool {
        let Some((first, rest)) = self.slots.split_first_mut() else { return false };
        first.starts(doc, &mut self.starts);
        let last = rest.len();
        for (slot, number) in rest.iter_mut().zip(1..) {
            if self.starts.is_empty() {
                break;
            }
            slot.starts(doc, &mut self.positions);
            keep_common(&mut self.starts, &self.positions, wanted == Wanted::Any && number == last);
        }
        !self.starts.is_empty()
    }
}

#[inline]
fn keep_common(kept: &mut Vec<u32>, other: &[u32], one_is_enough: bool) {
    let (mut a, mut b, mut count) = (0, 0, 0);
    while let (Some(&mine), Some(&theirs)) = (kept.get(a), other.get(b)) {
        if mine == theirs {
            kept[count] = mine;
            count += 1;
            if one_is_enough {
                break;
            }
        }
        a += usize::from(mine <= theirs);
        b += usize::from(theirs <= mine);
    }
    kept.truncate(count);
}

struct SlotReader<'a> {
    offset: u32,
    cursors: Vec<Cursor<'a>>,
    /// With several cursors: each one's document and number, lowest first.
    waiting: BinaryHeap<Reverse<(u32, usize)>>,
    scratch: Vec<u32>,
}

impl<'a> SlotReader<'a> {
    fn new(segment: &'a Segment, zone: Zone, slot: &Slot, offset: u32) -> Result<Self> {
        let mut cursors = Vec::with_capacity(slot.terms.len());
        for term in &slot.terms {
            if let Some(info) = segment.term_info(zone, term)? {
                cursors.push(segment.cursor_with_positions(&info)?);
            }
        }
        let several = cursors.iter().enumerate().filter(|_| cursors.len() > 1);
        let waiting = several.map(|(number, cursor)| Reverse((cursor.doc(), number))).collect();
        Ok(Self { offset, cursors, waiting, scratch: Vec::new() })
    }

    /// Replaces `out` with the places in `doc` where this slot would let the phrase start.
    #[inline]
    fn starts(&mut self, doc: u32, out: &mut Vec<u32>) {
        out.clear();
        if let [only] = self.cursors.as_mut_slice() {
            if only.seek(doc) == doc {
                only.positions(out);
            }
        } else {
            self.merged_positions(doc, out);
        }
        if out.first().is_some_and(|&first| first < self.offset) {
            out.retain(|&position| position >= self.offset);
        }
        out.iter_mut().for_each(|position| *position = position.wrapping_sub(self.offset));
    }

    fn merged_positions(&mut self, doc: u32, out: &mut Vec<u32>) {
        while let Some(mut next) = self.waiting.peek_mut().filter(|next: &PeekMut<'_, _>| next.0.0 <= doc) {
            let cursor = &mut self.cursors[next.0.1];
            if cursor.seek(doc) == doc {
                cursor.positions(&mut self.scratch);
                out.extend(&self.scratch);
                cursor.advance();
            }
            next.0.0 = cursor.doc().max(doc + 1);
        }
        out.sort_unstable();
    }
}
