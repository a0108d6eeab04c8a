//! The smallest things that a query says of a document, and which of them follow from which.

use crate::query::Field;
use crate::text::{Analyzer, Stemming, Term, Wildcard, edit_distance_within};

/// Two spellings that the analyzer reads alike, such as `Cats` and `cat`, are one atom.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Atom {
    pub field: Option<Field>,
    pub claim: Claim,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Claim {
    /// A word is a phrase of one slot.
    Phrase(Phrase),
    /// The phrases are sorted, since their order does not matter.
    Near([Phrase; 2], u32),
    /// A site or a cluster.
    Named(String),
    /// The document is one of these.
    Among(Vec<String>),
}

pub(super) type Phrase = Vec<Slot>;

/// What may stand at one position.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Slot {
    Term(Term),
    Wildcard(String),
    Fuzzy(String, u8),
}

impl Slot {
    /// Whether it takes this normalised word.
    pub fn admits(&self, word: &str, analyzer: &Analyzer) -> bool {
        match self {
            Self::Term(term) => analyzer.term(word) == *term,
            Self::Wildcard(pattern) => Wildcard::new(pattern.clone()).matches(word),
            Self::Fuzzy(near, distance) => edit_distance_within(near, word, *distance).is_some(),
        }
    }

    fn implies(&self, other: &Self, analyzer: &Analyzer) -> bool {
        match (self, other) {
            _ if self == other => true,
            (_, Self::Wildcard(any)) if any == "*" => true,
            // Patterns see words as they were written, and a stem does not say which word it came from.
            (Self::Term(term), Self::Wildcard(_) | Self::Fuzzy(..)) => {
                (term.stop || analyzer.settings().stem == Stemming::None)
                    && other.admits(&term.text, analyzer)
            }
            // A `?` would take the narrower pattern's `*` for one letter.
            (Self::Wildcard(narrow), Self::Wildcard(wide)) => {
                !(narrow.contains('*') && wide.contains('?')) && other.admits(narrow, analyzer)
            }
            (Self::Fuzzy(word, few), Self::Fuzzy(same, more)) => word == same && few <= more,
            _ => false,
        }
    }
}

impl Atom {
    /// Whether every document that this holds of, in any collection, satisfies `other` too. It may
    /// miss an implication, but never claims a false one.
    pub fn implies(&self, other: &Self, analyzer: &Analyzer) -> bool {
        let is_inside = match (self.field, other.field) {
            (Some(Field::Title), None) => true,
            // Two headings are neighbours in their own field, whatever lies between them in the text.
            (Some(Field::Heading), None) => matches!(self.claim, Claim::Phrase(_)),
            (own, theirs) => own == theirs,
        };
        is_inside && self.claim.implies(&other.claim, analyzer)
    }

    /// The two phrases that `a /1 b` is the OR of.
    pub fn as_neighbours(&self) -> Option<[Self; 2]> {
        let Claim::Near([a, b], 1) = &self.claim else { return None };
        let phrase = |slots| Self { field: self.field, claim: Claim::Phrase(slots) };
        Some([[&a[..], b].concat(), [&b[..], a].concat()].map(phrase))
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.claim.phrases().iter().flatten()
    }
}

impl Claim {
    fn phrases(&self) -> &[Phrase] {
        match self {
            Self::Phrase(phrase) => std::slice::from_ref(phrase),
            Self::Near(phrases, _) => phrases,
            Self::Named(_) | Self::Among(_) => &[],
        }
    }

    fn implies(&self, other: &Self, analyzer: &Analyzer) -> bool {
        let places = |whole, part| places(whole, part, analyzer);
        match (self, other) {
            (_, Self::Phrase(part)) => {
                self.phrases().iter().any(|whole| places(whole, part).next().is_some())
            }
            (Self::Phrase(whole), Self::Near([a, b], distance)) => {
                [(a, b), (b, a)].iter().any(|(first, second)| {
                    let gaps = |start| {
                        places(whole, second).filter_map(move |next| next.checked_sub(start + first.len()))
                    };
                    places(whole, first).flat_map(gaps).any(|gap| gap < *distance as usize)
                })
            }
            (Self::Near([a, b], close), Self::Near([c, d], far)) => {
                let fits =
                    |own: &Phrase, theirs: &Phrase| own.len() == theirs.len() && fills(own, theirs, analyzer);
                close <= far && (fits(a, c) && fits(b, d) || fits(a, d) && fits(b, c))
            }
            _ => self == other,
        }
    }
}

fn fills(own: &[Slot], theirs: &[Slot], analyzer: &Analyzer) -> bool {
    own.iter().zip(theirs).all(|(own, theirs)| own.implies(theirs, analyzer))
}

/// The offsets at which any text that matches `whole` matches `part`.
fn places<'a>(
    whole: &'a Phrase,
    part: &'a Phrase,
    analyzer: &'a Analyzer,
) -> impl Iterator<Item = usize> + 'a {
    let windows = whole.windows(part.len()).enumerate();
    windows.filter(move |(_, window)| fills(window, part, analyzer)).map(|(offset, _)| offset)
}
