//! Seeded queries, drawn from a corpus's own text.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::{Result, corpus};

const QUERIES: usize = 3000;
const DOCUMENTS_SAMPLED: usize = 12_000;
const OPERATORS: [&str; 3] = ["and", "or", "not"];

/// One question in each engine's syntax.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Query {
    pub wiq: String,
    pub tantivy: String,
}

pub struct Words {
    /// Runs of three words as they stand in the text, so common words are drawn as often as they occur.
    runs: Vec<[String; 3]>,
    /// Each word once, so most are rare.
    vocabulary: Vec<String>,
    random: fastrand::Rng,
    pub left_out: usize,
}

impl Words {
    /// Keeps the words that are `comparable`: the engines' analyzers differ on a few.
    pub fn sample(corpus: &Path, comparable: impl Fn(&str) -> Result<bool>) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(11);
        let (mut runs, mut all) = (Vec::new(), BTreeSet::new());
        for record in corpus::read(corpus)?.take(DOCUMENTS_SAMPLED) {
            let text = record?.text.to_lowercase();
            let tokens: Vec<&str> = text.split_whitespace().collect();
            let is_word = |token: &&str| {
                token.bytes().all(|byte| byte.is_ascii_lowercase()) && !OPERATORS.contains(token)
            };
            for run in tokens.windows(3).filter(|run| run.iter().all(is_word) && random.usize(..20) == 0) {
                runs.push([0, 1, 2].map(|at| run[at].to_owned()));
            }
            all.extend(tokens.into_iter().filter(is_word).map(str::to_owned));
        }
        let mut vocabulary = Vec::new();
        for word in &all {
            vocabulary.extend(comparable(word)?.then(|| word.clone()));
        }
        runs.retain(|run| run.iter().all(|word| vocabulary.binary_search(word).is_ok()));
        Ok(Self { runs, left_out: all.len() - vocabulary.len(), vocabulary, random })
    }

    /// Two in three by frequency, and the third from the vocabulary.
    fn word(&mut self) -> String {
        match self.random.usize(..3) {
            0 => self.vocabulary[self.random.usize(..self.vocabulary.len())].clone(),
            _ => self.runs[self.random.usize(..self.runs.len())][1].clone(),
        }
    }

    fn word_that(&mut self, mut fits: impl FnMut(&str) -> bool) -> String {
        loop {
            let word = self.word();
            if fits(&word) {
                return word;
            }
        }
    }

    fn distinct(&mut self, count: usize, mut make: impl FnMut(&mut Self) -> Query) -> Vec<Query> {
        let mut seen = HashSet::new();
        std::iter::repeat_with(|| make(self)).filter(|query| seen.insert(query.clone())).take(count).collect()
    }

    fn boolean_of(&mut self, mut word: impl FnMut(&mut Self) -> String) -> Query {
        let (a, b) = (word(self), word(self));
        let (wiq, tantivy) = match self.random.usize(..4) {
            0 => (format!("{a} AND {b}"), format!("+{a} +{b}")),
            1 => (format!("{a} OR {b}"), format!("{a} {b}")),
            2 => (format!("{a} NOT {b}"), format!("+{a} -{b}")),
            _ => {
                let c = word(self);
                (format!("({a} AND {b}) NOT {c}"), format!("+{a} +{b} -{c}"))
            }
        };
        Query { wiq, tantivy }
    }

    pub fn boolean(&mut self) -> Vec<Query> {
        self.distinct(QUERIES, |words| words.boolean_of(Self::word))
    }

    /// No word occurs twice, so every one is met for the first time.
    pub fn boolean_without_repeats(&mut self) -> Vec<Query> {
        let mut used = HashSet::new();
        let count = QUERIES.min(self.vocabulary.len() / 6);
        self.distinct(count, |words| {
            words.boolean_of(|words| words.word_that(|word| used.insert(word.to_owned())))
        })
    }

    pub fn phrases(&mut self) -> Vec<Query> {
        self.distinct(QUERIES, |words| {
            let run = &words.runs[words.random.usize(..words.runs.len())];
            let text = format!("\"{}\"", run[..words.random.usize(2..=3)].join(" "));
            Query { wiq: text.clone(), tantivy: text }
        })
    }

    /// One to four words. wiq does not rank on stop words, so tantivy is given none either.
    pub fn ranked(&mut self, is_stop_word: impl Fn(&str) -> bool) -> Vec<Query> {
        self.distinct(QUERIES, |words| {
            let length = words.random.usize(1..=4);
            let text: Vec<String> =
                (0..length).map(|_| words.word_that(|word| !is_stop_word(word))).collect();
            Query { wiq: text.join(" "), tantivy: text.join(" ") }
        })
    }
}
