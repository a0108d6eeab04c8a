//! Matching a word against a pattern or a misspelling.

/// A pattern in which `*` is any run of characters and `?` is any one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Wildcard(String);

impl Wildcard {
    pub fn new(pattern: String) -> Self {
        Self(pattern)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What every match starts with.
    pub fn prefix(&self) -> &str {
        self.0.split(['*', '?']).next().unwrap_or_default()
    }

    pub fn matches(&self, word: &str) -> bool {
        let (mut pattern, mut word) = (self.0.chars(), word.chars());
        // Only the latest star ever needs to take more, so there is no deep backtracking.
        let mut retry = None;
        loop {
            match pattern.next() {
                Some('*') => retry = Some((pattern.clone(), word.clone())),
                wanted => match (wanted, word.next()) {
                    (None, None) => return true,
                    (Some(wanted), Some(found)) if wanted == found || wanted == '?' => {}
                    _ => {
                        let Some((after_star, taken_to)) = &mut retry else { return false };
                        if taken_to.next().is_none() {
                            return false;
                        }
                        (pattern, word) = (after_star.clone(), taken_to.clone());
                    }
                },
            }
        }
    }
}

/// The Levenshtein distance between two normalised words, if it is at most `limit`.
pub(crate) fn edit_distance_within(a: &str, b: &str, limit: u8) -> Option<u8> {
    let (limit, length) = (usize::from(limit), a.chars().count());
    if length.abs_diff(b.chars().count()) > limit {
        return None;
    }
    // A whole vocabulary passes through here, so the row is on the stack and most words stop early.
    let mut row = [0u8; 256];
    let row = row.get_mut(..=length)?;
    row.iter_mut().zip(0..=u8::MAX).for_each(|(cell, distance)| *cell = distance);
    for theirs in b.chars() {
        let mut diagonal = row[0];
        row[0] = row[0].saturating_add(1);
        let mut least = row[0];
        for (at, mine) in a.chars().enumerate() {
            let replace = diagonal.saturating_add((mine != theirs).into());
            diagonal = row[at + 1];
            row[at + 1] = replace.min(row[at].min(diagonal).saturating_add(1));
            least = least.min(row[at + 1]);
        }
        if usize::from(least) > limit {
            return None;
        }
    }
    Some(row[length]).filter(|&distance| usize::from(distance) <= limit)
}
