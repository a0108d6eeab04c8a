//! Matching a word against a pattern or a misspelling.

/// A pattern in which `*` is any run of characters and `?` is any one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Wildcard(String);

impl Wildcard {
    pub fn new(pattern: String) -> Self {
        Self(pattern)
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

/// The Levenshtein distance between two words, if it is at most `limit`.
pub(crate) fn edit_distance_within(a: &str, b: &str, limit: u8) -> Option<u8> {
    if a.chars().count().abs_diff(b.chars().count()) > usize::from(limit) {
        return None;
    }
    u8::try_from(strsim::levenshtein(a, b)).ok().filter(|&distance| distance <= limit)
}
