//! The top k of a sum over words, without scoring every match: block-max MaxScore.
//!
//! Once k documents are kept, the last few words cannot together lift another past the worst of them.
//! Only the words before those *lead*: their documents are visited, and the rest are looked up while the
//! document still has a chance. The line is drawn anew for each stretch of documents, by the bounds of
//! the blocks that cover it.

use roaring::RoaringBitmap;

use super::Scored;
use super::formula::{Formula, Weights};
use super::request::Word;
use super::top::Top;
use crate::error::Result;
use crate::index::{Cursor, END, Impacts, Snapshot};

/// Bounds are raised by this share, since they are summed in another order than scores are.
const SLACK: f64 = 1.0 + 1e-12;

/// One word's way through one segment.
struct Lane<'a> {
    cursor: Cursor<'a>,
    weights: Weights,
    /// The most that this word and the later ones add to a document anywhere in the segment.
    reach_in_segment: f64,
    /// The same, in the current stretch.
    reach: f64,
    /// The last document of the block that covers the stretch, and the most that the word adds in it.
    block: Option<(u32, f64)>,
}

/// The best `k` of the documents `within`, which must all be live.
pub(super) fn top<F: Formula>(
    formula: &F,
    snapshot: &Snapshot,
    words: &[(&Word, Weights)],
    within: &RoaringBitmap,
    k: usize,
) -> Result<Vec<Scored>> {
    let (mut top, mut lanes) = (Top::new(k), Vec::with_capacity(words.len()));
    let everything = within.len() == u64::from(snapshot.doc_limit());
    for (number, segment) in snapshot.segments().iter().enumerate() {
        lanes.clear();
        for &(word, weights) in words {
            if let Some(entry) = &word.entries[number] {
                let cursor = segment.cursor(entry)?;
                lanes.push(Lane { cursor, weights, reach_in_segment: 0.0, reach: 0.0, block: None });
            }
        }
        let (document, within) = (formula.documents(segment)?, (!everything).then_some(within));
        Sweep { formula, document, base: segment.base(), within, top: &mut top }.run(&mut lanes);
    }
    Ok(top.finish())
}

/// The pass over one segment.
struct Sweep<'a, F, D> {
    formula: &'a F,
    document: D,
    base: u32,
    within: Option<&'a RoaringBitmap>,
    top: &'a mut Top,
}

impl<F: Formula, D: Fn(u32) -> F::Document> Sweep<'_, F, D> {
    fn run(&mut self, lanes: &mut [Lane]) {
        let mut reach = 0.0;
        for lane in lanes.iter_mut().rev() {
            reach += self.bound(lane.weights, lane.cursor.impacts());
            lane.reach_in_segment = reach;
        }
        let mut from = 0;
        while let Some((first, last)) = self.next_stretch(lanes, from) {
            let leading = lanes.iter().take_while(|lane| self.has_chance(lane.reach)).count();
            let (leaders, followers) = lanes.split_at_mut(leading);
            self.visit(leaders, followers, first, last);
            from = last + 1;
        }
    }

    /// The next run of documents that lies within one block of each word, with each lane's reach in it.
    fn next_stretch(&self, lanes: &mut [Lane], from: u32) -> Option<(u32, u32)> {
        let leaders = lanes.iter().take_while(|lane| self.has_chance(lane.reach_in_segment));
        let mut first = leaders.map(|lane| lane.cursor.doc().max(from)).min().filter(|&doc| doc != END)?;
        if let Some(within) = self.within {
            first = within.range(self.base + first..).next()? - self.base;
        }
        let (mut last, mut reach) = (END, 0.0);
        for lane in lanes.iter_mut().rev() {
            let (end, bound) = lane.block.filter(|&(end, _)| end >= first).unwrap_or_else(|| {
                let (end, impacts) = lane.cursor.peek(first);
                (end, self.bound(lane.weights, impacts))
            });
            (last, reach) = (last.min(end), reach + bound);
            (lane.block, lane.reach) = (Some((end, bound)), reach);
        }
        (last != END).then_some((first, last))
    }

    fn visit(&mut self, leaders: &mut [Lane], followers: &mut [Lane], first: u32, last: u32) {
        let mut doc = leaders.iter_mut().map(|lane| lane.cursor.seek(first)).min().unwrap_or(END);
        while doc <= last {
            let (document, mut sum, mut next) = ((self.document)(doc), 0.0, END);
            for lane in &mut *leaders {
                if lane.cursor.doc() == doc {
                    sum += self.score(lane.weights, lane.cursor.tf(), document);
                    lane.cursor.advance();
                }
                next = next.min(lane.cursor.doc());
            }
            self.complete(doc, document, sum, followers);
            doc = next;
        }
    }

    /// Adds the followers' share to the leaders' `sum`, for as long as the document has a chance.
    #[inline]
    fn complete(&mut self, doc: u32, document: F::Document, mut sum: f64, followers: &mut [Lane]) {
        let baseline = self.formula.baseline(document);
        for lane in followers {
            if (sum + lane.reach) * SLACK + baseline <= self.top.threshold() {
                return;
            }
            if lane.cursor.seek(doc) == doc {
                sum += self.score(lane.weights, lane.cursor.tf(), document);
            }
        }
        let (doc, score) = (self.base + doc, sum + baseline);
        if score > self.top.threshold() && self.within.is_none_or(|within| within.contains(doc)) {
            self.top.offer(doc, score);
        }
    }

    #[inline]
    fn score(&self, weights: Weights, tf: u32, document: F::Document) -> f64 {
        weights.query * self.formula.weigh(weights.rarity, tf.into(), document)
    }

    fn bound(&self, weights: Weights, impacts: Impacts) -> f64 {
        weights.query
            * impacts.iter().map(|impact| self.formula.bound(weights.rarity, impact)).fold(0.0, f64::max)
    }

    fn has_chance(&self, reach: f64) -> bool {
        reach * SLACK + self.formula.highest_baseline() > self.top.threshold()
    }
}
