//! Which front queue a URL deserves.

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::frontier::{Draw, Level};
use super::job::{Depth, UrlParts};
use super::options::Priority;
use crate::error::{Error, Result};
use crate::ingest::{Document, Link};
use crate::text::Analyzer;

/// A URL pattern sinks when it has this many pages, and again each time that they double.
const PILE: u32 = 16;

/// Patterns share this many counters, so that a site of endless patterns costs no memory.
const COUNTERS: usize = 1 << 18;

/// The levels over which in-links or relevance are spread.
const SPAN: u8 = 24;

/// What is known of a URL before it is fetched.
#[derive(Debug, Clone, Copy)]
pub(super) struct Promise {
    pub depth: Depth,
    pub inlinks: u8,
    /// From 0 to 1: how much the link to it resembles the focus.
    pub relevance: f32,
}

pub(super) enum Prioritizer {
    Spread { piles: Vec<u32> },
    Depth,
    Inlinks,
    Focus,
}

impl Prioritizer {
    pub(super) fn new(priority: &Priority) -> Self {
        match priority {
            Priority::Spread => Self::Spread { piles: vec![0; COUNTERS] },
            Priority::Depth => Self::Depth,
            Priority::Inlinks => Self::Inlinks,
            Priority::Focus(_) => Self::Focus,
        }
    }

    pub(super) fn draw(&self) -> Draw {
        if matches!(self, Self::Depth) { Draw::Strict } else { Draw::Biased }
    }

    pub(super) fn counts_inlinks(&self) -> bool {
        matches!(self, Self::Inlinks)
    }

    /// The level of a URL that is queued for the first time. It joins the piles of its patterns.
    pub(super) fn first(&mut self, url: &str, promise: Promise) -> Level {
        let mut sunk = 0;
        if let Self::Spread { piles } = self {
            for pattern in patterns(url) {
                let pile = &mut piles[pattern as usize % COUNTERS];
                sunk += (*pile / PILE).checked_ilog2().map_or(0, |doublings| doublings as u8 + 1);
                *pile = pile.saturating_add(1);
            }
        }
        if promise.depth == 0 { 0 } else { self.merit(promise).saturating_add(sunk) }
    }

    /// The level of a waiting URL that has been linked again. It never sinks.
    pub(super) fn again(&self, level: Level, depth: Depth, promise: Promise) -> Level {
        match self {
            _ if promise.depth == 0 => 0,
            Self::Spread { .. } => level.saturating_sub(clamp(depth) - clamp(promise.depth.min(depth))),
            _ => level.min(self.merit(promise)),
        }
    }

    fn merit(&self, promise: Promise) -> Level {
        match self {
            Self::Spread { .. } | Self::Depth => clamp(promise.depth),
            // Each of the first few in-links is a step up; after that it takes a third more.
            Self::Inlinks => SPAN - (2.5 * f32::from(promise.inlinks.max(1)).log2()).round() as u8,
            Self::Focus => {
                let shortfall = (f32::from(SPAN) * (1.0 - promise.relevance)).round() as u8;
                shortfall.saturating_add(1 + promise.depth.ilog2() as u8)
            }
        }
    }
}

fn clamp(depth: Depth) -> Level {
    Level::try_from(depth).unwrap_or(Level::MAX)
}

/// Hashes of a narrow pattern (the folder) and a wide one (the top folder, and how far below it).
/// Both take all numbers as one, and a query's names without their values.
fn patterns(url: &str) -> [u64; 2] {
    let parts = UrlParts::of(url);
    let folders = || parts.folder().split_terminator('/').skip(1);
    let names = parts.query.split('&').map(|pair| pair.split('=').next().unwrap_or(pair));
    [usize::MAX, 1].map(|kept| {
        let mut hasher = Xxh3Default::new();
        hasher.update(parts.host.as_bytes());
        hasher.update(&[kept as u8, folders().count() as u8]);
        for piece in folders().take(kept).chain(names.clone()) {
            piece.split(|c: char| c.is_ascii_digit()).for_each(|letters| hasher.update(letters.as_bytes()));
            hasher.update(b"/");
        }
        hasher.digest()
    })
}

/// The words of `focus=`, as a yardstick for links.
pub(super) struct Focus {
    analyzer: Analyzer,
    /// Each term, and its place among them.
    terms: HashMap<String, usize>,
}

impl Focus {
    pub(super) fn new(words: &str, analyzer: Analyzer) -> Result<Self> {
        let mut terms = HashMap::default();
        for token in analyzer.analyze(words).into_iter().filter(|token| !token.term.stop) {
            let place = terms.len();
            terms.entry(token.term.text).or_insert(place);
        }
        if terms.is_empty() {
            return Err(
                Error::input("focus= has no words but stop words").with_help("name the topic to favour")
            );
        }
        Ok(Self { analyzer, terms })
    }

    /// The relevance of each of a page's links: two parts its own words, one part the page's.
    pub(super) fn of_links(&self, page: &Document) -> Vec<f32> {
        let of_page = self.resemblance([&page.title, &page.text], 2.0);
        let of_link = |link: Link<'_>| self.resemblance([link.anchor, UrlParts::of(link.to).path], 0.25);
        page.links.iter().map(|link| (2.0 * of_link(link) + of_page) / 3.0).collect()
    }

    /// The mean, over the terms, of a count that saturates: `half` occurrences score a half.
    fn resemblance(&self, texts: [&str; 2], half: f32) -> f32 {
        let mut counts = vec![0.0; self.terms.len()];
        for token in texts.into_iter().flat_map(|text| self.analyzer.analyze(text)) {
            if let Some(&place) = self.terms.get(&token.term.text) {
                counts[place] += 1.0;
            }
        }
        counts.iter().map(|count| count / (count + half)).sum::<f32>() / counts.len() as f32
    }
}
