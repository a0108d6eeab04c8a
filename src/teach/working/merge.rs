//! The textbook's merge of two sorted postings lists, one comparison at a time.

use std::cmp::Ordering;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    And,
    Or,
    AndNot,
}

impl Operator {
    pub fn name(self) -> &'static str {
        match self {
            Self::And => "AND",
            Self::Or => "OR",
            Self::AndNot => "AND NOT",
        }
    }

    /// Whether a document is in the answer, given which of the lists have it.
    fn keeps(self, in_left: bool, in_right: bool) -> bool {
        match self {
            Self::And => in_left && in_right,
            Self::Or => in_left || in_right,
            Self::AndNot => in_left && !in_right,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Skips {
    None,
    /// A list of n postings has a pointer at every ⌊√n⌋th, to the next such.
    SquareRoot,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pointer {
    Left,
    Right,
}

/// What one comparison leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    AdvanceBoth,
    Advance(Pointer),
    /// The pointer is behind, and its posting has a skip pointer.
    LookAhead(Pointer),
    /// The skip's target is still behind.
    Skip(Pointer),
    /// The skip's target is the other list's posting.
    SkipToMatch(Pointer),
    /// The skip's target is too far, so the pointer moves by one.
    Overshoot(Pointer),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Comparison {
    pub left: u32,
    pub right: u32,
    pub outcome: Move,
    /// The posting that it adds to the answer.
    pub kept: Option<u32>,
}

/// The comparisons of one merge. It ends when either list does: the rest needs no comparing.
pub(crate) struct Merge<'a> {
    operator: Operator,
    lists: [List<'a>; 2],
    /// The pointer whose skip is to be tried next.
    ahead: Option<Pointer>,
}

struct List<'a> {
    postings: &'a [u32],
    at: usize,
    /// The distance between skip pointers, if there are any.
    stride: Option<usize>,
}

impl List<'_> {
    fn skip_target(&self) -> Option<usize> {
        let stride = self.stride.filter(|stride| self.at.is_multiple_of(*stride))?;
        Some(self.at + stride).filter(|&target| target < self.postings.len())
    }
}

impl<'a> Merge<'a> {
    pub fn new(left: &'a [u32], operator: Operator, right: &'a [u32], skips: Skips) -> Self {
        // Postings that go into the answer by themselves cannot be jumped over.
        let list = |postings: &'a [u32], is_kept: bool| {
            let stride = (skips == Skips::SquareRoot && !is_kept).then(|| postings.len().isqrt());
            List { postings, at: 0, stride: stride.filter(|&stride| stride > 1) }
        };
        let lists = [list(left, operator.keeps(true, false)), list(right, operator.keeps(false, true))];
        Self { operator, lists, ahead: None }
    }

    fn step(&mut self, left: u32, right: u32) -> Move {
        let behind = match left.cmp(&right) {
            Ordering::Equal => return self.advance_both(Move::AdvanceBoth),
            Ordering::Less => Pointer::Left,
            Ordering::Greater => Pointer::Right,
        };
        if self.lists[behind as usize].skip_target().is_some() {
            self.ahead = Some(behind);
            return Move::LookAhead(behind);
        }
        self.lists[behind as usize].at += 1;
        Move::Advance(behind)
    }

    fn try_skip(&mut self, pointer: Pointer, target: usize, against_other: Ordering) -> Move {
        let list = &mut self.lists[pointer as usize];
        if against_other.is_gt() {
            list.at += 1;
            return Move::Overshoot(pointer);
        }
        list.at = target;
        if against_other.is_eq() {
            return self.advance_both(Move::SkipToMatch(pointer));
        }
        // The target is known to be behind, so it is not compared again.
        match list.skip_target() {
            Some(_) => self.ahead = Some(pointer),
            None => list.at += 1,
        }
        Move::Skip(pointer)
    }

    fn advance_both(&mut self, outcome: Move) -> Move {
        self.lists.iter_mut().for_each(|list| list.at += 1);
        outcome
    }
}

impl Iterator for Merge<'_> {
    type Item = Comparison;

    fn next(&mut self) -> Option<Comparison> {
        let [left, right] = self.lists.each_ref().map(|list| list.postings.get(list.at).copied());
        let mut pair = [left?, right?];
        let outcome = match self.ahead.take() {
            None => self.step(pair[0], pair[1]),
            Some(pointer) => {
                let (own, list) = (pointer as usize, &self.lists[pointer as usize]);
                let target = list.skip_target()?;
                pair[own] = list.postings[target];
                self.try_skip(pointer, target, pair[own].cmp(&pair[1 - own]))
            }
        };
        let [left, right] = pair;
        let is_kept = match outcome {
            Move::AdvanceBoth | Move::SkipToMatch(_) => self.operator.keeps(true, true),
            Move::Advance(pointer) => {
                self.operator.keeps(pointer == Pointer::Left, pointer == Pointer::Right)
            }
            Move::LookAhead(_) | Move::Skip(_) | Move::Overshoot(_) => false,
        };
        Some(Comparison { left, right, outcome, kept: is_kept.then_some(left.min(right)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(left: &[u32], right: &[u32], skips: Skips) -> Vec<(u32, u32)> {
        Merge::new(left, Operator::And, right, skips).map(|it| (it.left, it.right)).collect()
    }

    /// The lists of exercise 2.6 in Manning, Raghavan and Schütze.
    #[test]
    fn skips_reach_one_posting_sooner() {
        let long = [4, 6, 10, 12, 14, 16, 18, 20, 22, 32, 47, 81, 120, 122, 157, 180];
        assert_eq!(pairs(&long, &[47], Skips::None).len(), 11);
        assert_eq!(pairs(&long, &[47], Skips::SquareRoot), [4, 14, 22, 120, 32, 47].map(|left| (left, 47)));
        assert_eq!(pairs(&[47], &long, Skips::SquareRoot), [4, 14, 22, 120, 32, 47].map(|right| (47, right)));
    }

    #[test]
    fn every_merge_keeps_what_the_set_operation_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [left, right] = [random.f64(), random.f64()]
                .map(|density| (0..80).filter(|_| random.f64() < density * density).collect::<Vec<u32>>());
            // What lies beyond the end of either list is copied or dropped without a comparison.
            let compared = left.last().min(right.last()).map_or(0, |last| last + 1);
            for operator in [Operator::And, Operator::Or, Operator::AndNot] {
                let expected = (0..compared).filter(|doc| match operator {
                    Operator::And => left.contains(doc) && right.contains(doc),
                    Operator::Or => left.contains(doc) || right.contains(doc),
                    Operator::AndNot => left.contains(doc) && !right.contains(doc),
                });
                for skips in [Skips::None, Skips::SquareRoot] {
                    let kept = Merge::new(&left, operator, &right, skips).filter_map(|it| it.kept);
                    assert!(kept.eq(expected.clone()), "{left:?} {operator:?} {right:?} {skips:?}");
                }
            }
            let distinct = (0..compared).filter(|doc| left.contains(doc) || right.contains(doc)).count();
            assert_eq!(pairs(&left, &right, Skips::None).len(), distinct);
        }
    }
}
