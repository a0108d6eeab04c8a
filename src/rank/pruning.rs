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
use crate::index::{Cursor, END, Impact, Impacts, Snapshot};

/// Bounds are raised by this share, since they are summed in another order than scores are.
const SLACK: f64 = 1.0 + 1e-12;

/// The first words are ranked alone beforehand if the rest have this many times their documents.
const RARER: f64 = 16.0;

/// A block is read ahead if it spans this many documents, in a segment too large to stay in the cache.
const SCATTERED: u32 = 1024;
const CACHED_DOCUMENTS: u32 = 50_000;

/// One word's way through one segment.
struct Lane<'a> {
    cursor: Cursor<'a>,
    weights: Weights,
    /// The most that this word and the later ones add to a document anywhere in the segment.
    reach_in_segment: f64,
    /// The same, in the current stretch.
    reach: f64,
    block: Option<Block>,
    /// With no higher a frequency, and no other leading word, a document of the stretch has no chance.
    hopeless_tf: u32,
    /// The documents before this one have been read ahead, or need not be.
    read_ahead_to: u32,
}

/// What is known of the block that covers the stretch.
#[derive(Clone, Copy)]
struct Block {
    last: u32,
    /// The most that the word adds in it.
    bound: f64,
    shortest: u32,
}

/// The best `k` of the documents `within`, which must all be live.
pub(super) fn top<F: Formula>(
    formula: &F,
    snapshot: &Snapshot,
    words: &[(&Word, Weights)],
    within: &RoaringBitmap,
    k: usize,
) -> Result<Vec<Scored>> {
    let floor = floor(formula, snapshot, words, within, k)?;
    let (mut top, mut lanes) = (Top::above(floor, k), Vec::with_capacity(words.len()));
    let everything = within.len() == u64::from(snapshot.doc_limit());
    for (number, segment) in snapshot.segments().iter().enumerate() {
        lanes.clear();
        for &(word, weights) in words {
            if let Some(entry) = &word.entries[number] {
                let cursor = segment.cursor(entry)?;
                lanes.push(Lane {
                    cursor,
                    weights,
                    reach_in_segment: 0.0,
                    reach: 0.0,
                    block: None,
                    hopeless_tf: 0,
                    read_ahead_to: if segment.size() > CACHED_DOCUMENTS { 0 } else { END },
                });
            }
        }
        let (document, within) = (formula.documents(segment)?, (!everything).then_some(within));
        Sweep { formula, document, base: segment.base(), within, top: &mut top }.run(&mut lanes);
    }
    Ok(top.finish())
}

/// A score that the best `k` are sure to beat. Without it, the common words would lead until the sweep
/// had met `k` documents with a rare one.
fn floor<F: Formula>(
    formula: &F,
    snapshot: &Snapshot,
    words: &[(&Word, Weights)],
    within: &RoaringBitmap,
    k: usize,
) -> Result<f64> {
    let postings = |words: &[(&Word, Weights)]| words.iter().map(|(word, _)| word.df).sum::<f64>();
    let mut splits = (1..words.len()).map(|count| words.split_at(count));
    let enough = splits.find(|(first, _)| postings(first) >= k as f64);
    let Some((rare, _)) = enough.filter(|(first, rest)| RARER * postings(first) <= postings(rest)) else {
        return Ok(f64::NEG_INFINITY);
    };
    let best = top(formula, snapshot, rare, within, k)?;
    Ok(best.last().filter(|_| best.len() == k).map_or(f64::NEG_INFINITY, |(_, score)| score.next_down()))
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
            let block = lane.block.filter(|block| block.last >= first).unwrap_or_else(|| {
                let (last, impacts) = lane.cursor.peek(first);
                let shortest = impacts.iter().next().map_or(0, |impact| impact.length);
                Block { last, bound: self.bound(lane.weights, impacts), shortest }
            });
            (last, reach) = (last.min(block.last), reach + block.bound);
            (lane.block, lane.reach, lane.hopeless_tf) = (Some(block), reach, 0);
        }
        (last != END).then_some((first, last))
    }

    fn visit(&mut self, leaders: &mut [Lane], followers: &mut [Lane], first: u32, last: u32) {
        for lane in &mut *leaders {
            lane.cursor.seek(first);
        }
        loop {
            let (mut ahead, mut doc, mut next) = (0, END, END);
            for (number, at) in leaders.iter().map(|lane| lane.cursor.doc()).enumerate() {
                (ahead, doc, next) = if at < doc { (number, at, doc) } else { (ahead, doc, next.min(at)) };
            }
            if doc > last {
                return;
            }
            if doc < next {
                self.visit_alone(&mut leaders[ahead], followers, last.min(next - 1));
                continue;
            }
            let (document, mut sum) = ((self.document)(doc), 0.0);
            for lane in leaders.iter_mut().filter(|lane| lane.cursor.doc() == doc) {
                sum += self.score(lane.weights, lane.cursor.tf(), document);
                lane.cursor.advance();
            }
            self.complete(doc, document, sum, followers);
        }
    }

    /// Visits a leader's documents up to `last`, which no other leader has. Most fail on frequency alone.
    #[inline]
    fn visit_alone(&mut self, lane: &mut Lane, followers: &mut [Lane], last: u32) {
        let (Weights { query, rarity }, length) =
            (lane.weights, lane.block.map_or(0, |block| block.shortest));
        let behind = followers.first().map_or(0.0, |follower| follower.reach);
        while let Some((doc, tf)) = lane.cursor.take_more_frequent(lane.hopeless_tf, last) {
            if self.has_chance(query * self.formula.bound(rarity, Impact { tf, length }) + behind) {
                if doc >= lane.read_ahead_to {
                    self.read_ahead(lane, doc);
                }
                let document = (self.document)(doc);
                self.complete(doc, document, self.score(lane.weights, tf, document), followers);
            } else {
                lane.hopeless_tf = tf;
            }
        }
    }

    /// Each of a rare word's documents is a cache miss. Taken together, the misses overlap.
    fn read_ahead(&self, lane: &mut Lane, from: u32) {
        let docs = lane.cursor.block_docs();
        lane.read_ahead_to = docs.last().map_or(END, |&last| last + 1);
        if lane.read_ahead_to.saturating_sub(from) > SCATTERED {
            docs.iter().for_each(|&doc| _ = std::hint::black_box((self.document)(doc)));
        }
    }

    /// Adds the followers' share to the leaders' `sum`, for as long as the document has a chance.
    #[inline(always)]
    fn complete(&mut self, doc: u32, document: F::Document, mut sum: f64, followers: &mut [Lane]) {
        let baseline = self.formula.baseline(document);
        for lane in followers {
            if (sum + lane.reach) * SLACK + baseline <= self.top.threshold() {
                return;
            }
            if let tf @ 1.. = lane.cursor.tf_in(doc) {
                sum += self.score(lane.weights, tf, document);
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
