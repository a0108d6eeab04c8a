//! The passage of a document that best shows why it matched.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;

use crate::text::{Analyzer, Term};

/// The most tokens in a snippet.
const LENGTH: usize = 26;
/// How many stand before its first match: few, so that a narrow column still shows the match.
const LEAD: usize = 3;
/// A snippet is cut here whatever its tokens, since one can be a megabyte of base64.
const MAX_BYTES: usize = 400;

/// One line of a document's text, with `…` where more was left out.
#[derive(Debug, Default)]
pub(crate) struct Snippet {
    pub text: String,
    /// Where the query's words are in `text`.
    pub matches: Vec<Range<usize>>,
}

/// Makes the snippets of one query.
pub(crate) struct Highlighter {
    /// In the query's order, each with what it is worth to show it.
    terms: Vec<(Term, f64)>,
    /// Which of `terms` each word met so far is. Stemming every token again would be most of the cost.
    known: RefCell<HashMap<String, Option<usize>>>,
}

#[derive(Clone, Copy)]
struct Match {
    token: usize,
    term: usize,
}

impl Highlighter {
    pub fn new(terms: Vec<(Term, f64)>) -> Self {
        Self { terms, known: RefCell::default() }
    }

    /// The best passage of `text`, or its beginning if no word of the query is in it.
    pub fn snippet(&self, analyzer: &Analyzer, text: &str) -> Snippet {
        let spans: Vec<Range<usize>> = analyzer.tokens(text).collect();
        let matches = self.matches(analyzer, spans.iter().map(|span| &text[span.clone()]));
        let best = self.best_start(&matches);
        let too_far = |&token: &usize| spans[best].start - spans[token].start > MAX_BYTES / 4;
        let first = (best.saturating_sub(LEAD)..best).find(|token| !too_far(token)).unwrap_or(best);
        let start = if first == 0 { 0 } else { spans[first].start };
        let end = spans.get(first + LENGTH).map_or(text.len(), |next| next.start);
        let end = text.floor_char_boundary(end.min(start + MAX_BYTES));

        let mut snippet = Snippet::default();
        snippet.push(if start > 0 { "…" } else { "" });
        let mut written = start;
        let shown = matches.iter().map(|found| spans[found.token].clone());
        for span in shown.filter(|span| span.start >= start && span.end <= end) {
            snippet.push(&text[written..span.start]);
            let at = snippet.text.len();
            snippet.push(&text[span.clone()]);
            snippet.matches.push(at..snippet.text.len());
            written = span.end;
        }
        snippet.push(text[written..end].trim_end());
        snippet.push(if end < text.len() { "…" } else { "" });
        snippet
    }

    fn matches<'a>(&self, analyzer: &Analyzer, words: impl Iterator<Item = &'a str>) -> Vec<Match> {
        let mut known = self.known.borrow_mut();
        let mut term_of = |word: &str| {
            known.get(word).copied().unwrap_or_else(|| {
                let term = analyzer.term(&analyzer.normalize(word));
                *known.entry(word.to_owned()).or_insert(self.terms.iter().position(|(own, _)| *own == term))
            })
        };
        words.enumerate().filter_map(|(token, word)| Some(Match { token, term: term_of(word)? })).collect()
    }

    /// The token at which the worthiest run of matches begins: the earliest, among equals.
    fn best_start(&self, matches: &[Match]) -> usize {
        let mut best = (0.0, 0);
        for (at, first) in matches.iter().enumerate() {
            let in_reach = matches[at..].iter().take_while(|found| found.token < first.token + LENGTH - LEAD);
            let worth = self.worth(&matches[at..at + in_reach.count()]);
            if worth > best.0 + 1e-9 {
                best = (worth, first.token);
            }
        }
        best.1
    }

    /// Each term counts once, and half as much again where it follows the term before it in the query.
    fn worth(&self, passage: &[Match]) -> f64 {
        let follows = |pair: &[Match]| pair[1].token == pair[0].token + 1 && pair[1].term == pair[0].term + 1;
        let worth = |term: usize| {
            let in_order = passage.windows(2).any(|pair| pair[1].term == term && follows(pair));
            self.terms[term].1 * if in_order { 1.5 } else { 1.0 }
        };
        let is_new = |&at: &usize| passage[..at].iter().all(|earlier| earlier.term != passage[at].term);
        (0..passage.len()).filter(is_new).map(|at| worth(passage[at].term)).sum()
    }
}

impl Snippet {
    /// Appends `text` with each run of white space as one blank.
    fn push(&mut self, text: &str) {
        for c in text.chars() {
            if !c.is_whitespace() {
                self.text.push(c);
            } else if !self.text.is_empty() && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Settings;

    /// The snippet, with its matches in brackets.
    fn shown(query: &str, text: &str) -> String {
        let analyzer = Analyzer::new(Settings::default());
        let terms = analyzer.analyze(query).into_iter().map(|token| (token.term, 1.0)).collect();
        let Snippet { mut text, matches } = Highlighter::new(terms).snippet(&analyzer, text);
        for span in matches.iter().rev() {
            text.insert(span.end, ']');
            text.insert(span.start, '[');
        }
        text
    }

    #[test]
    fn a_short_text_is_shown_whole_on_one_line() {
        assert_eq!(shown("run creme", " \"Running\n\n for CRÈME!\"\n"), "\"[Running] for [CRÈME]!\"");
        assert_eq!(shown("cat", ""), "");
    }

    #[test]
    fn the_passage_with_most_of_the_query_wins_and_its_order_breaks_ties() {
        let gap = "x ".repeat(40);
        let text = format!("cat cat cat {gap} food for a cat {gap} a b c cat food {gap}");
        assert_eq!(shown("cat food", &text), format!("…a b c [cat] [food]{}…", " x".repeat(21)));
    }

    #[test]
    fn without_a_match_it_is_the_beginning() {
        assert_eq!(shown("cat", &format!("One {}", "x ".repeat(40))), format!("One{}…", " x".repeat(25)));
    }

    #[test]
    fn giant_tokens_are_cut_and_do_not_hide_the_match() {
        let giant = "é".repeat(5000);
        let snippet = shown("cat", &format!("{giant} cat {giant}"));
        assert!(snippet.contains("[cat]") && snippet.len() < MAX_BYTES + 10, "{snippet}");
    }
}
