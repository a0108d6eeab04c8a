//! Text for a terminal: measured in columns, cut or wrapped to fit, coloured, and made harmless.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use colored::{Color, ColoredString, Colorize};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::interp::{Style, Text};

const SERIES: [Color; 10] = [
    Color::Blue,
    Color::Red,
    Color::Green,
    Color::Yellow,
    Color::Magenta,
    Color::Cyan,
    Color::BrightRed,
    Color::BrightBlue,
    Color::BrightGreen,
    Color::BrightMagenta,
];

/// A visible stand-in for a character that would move the cursor, start an escape or reorder a line.
fn stand_in(c: char) -> Option<char> {
    match c {
        '\n' | '\t' => None,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some('\u{fffd}'),
        _ => None,
    }
}

/// `text` with nothing left that a terminal acts on, but newlines and tabs.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| stand_in(c).is_none()) {
        return text.into();
    }
    text.replace("\r\n", "\n").chars().map(|c| stand_in(c).unwrap_or(c)).collect()
}

/// Harmless characters, each with its style.
#[derive(Debug, Clone, Default)]
pub(crate) struct Line(Vec<(char, Option<Style>)>);

impl Line {
    pub fn new(text: &str, style: Option<Style>) -> Self {
        Self(inert(text).chars().map(|c| (c, style)).collect())
    }

    pub fn of(text: &Text) -> Self {
        Self(text.pieces().into_iter().flat_map(|(piece, style)| Self::new(piece, style).0).collect())
    }

    pub fn push(&mut self, more: &Self) {
        self.0.extend(&more.0);
    }

    pub fn pad(&mut self, blanks: usize) {
        self.0.extend(std::iter::repeat_n((' ', None), blanks));
    }

    /// With blanks for newlines and tabs.
    pub fn flattened(mut self) -> Self {
        self.0.iter_mut().filter(|(c, _)| matches!(c, '\n' | '\t')).for_each(|(c, _)| *c = ' ');
        self
    }

    /// With `style` wherever there is none.
    pub fn or_style(mut self, style: Style) -> Self {
        self.0.iter_mut().for_each(|(_, own)| *own = own.or(Some(style)));
        self
    }

    pub fn trimmed(mut self) -> Self {
        self.0.truncate(self.0.iter().rposition(|(c, _)| *c != ' ').map_or(0, |last| last + 1));
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(c, _)| c).collect::<String>().width()
    }

    /// At most `width` wide, with `…` for what is left out. One word, such as a URL, keeps its end,
    /// since that is what tells it from its neighbours; and a snippet keeps most of its matches.
    pub fn cut(mut self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let (ellipsis, room) = (('…', Some(Style::Dim)), width.saturating_sub(1));
        if self.0.iter().all(|(c, _)| *c != ' ') && self.0.iter().any(|(c, _)| *c == '/') {
            let tail = fitting(self.0.iter().rev(), room);
            self.0.splice(..self.0.len() - tail, [ellipsis]);
            return self;
        }
        if let start @ 1.. = self.best_start(room) {
            self.0.splice(..start, [ellipsis]);
        }
        if self.width() > width {
            self.0.truncate(fitting(self.0.iter(), room));
            self.0.push(ellipsis);
        }
        self
    }

    /// Where to start, a little before some match, for `room` columns to show the most distinct matches.
    fn best_start(&self, room: usize) -> usize {
        let is_match = |at: usize| self.0[at].1 == Some(Style::Match);
        let before_matches = (1..self.0.len()).filter(|&at| is_match(at) && !is_match(at - 1)).map(|at| {
            let lead = at - fitting(self.0[..at].iter().rev(), room / 5);
            (lead..at).find(|&at| self.0[at].0 == ' ').filter(|_| lead > 0).map_or(lead, |blank| blank + 1)
        });
        let distinct_matches = |&start: &usize| {
            let shown = &self.0[start..start + fitting(self.0[start..].iter(), room)];
            // The last run may be cut short.
            let runs =
                shown.chunk_by(|a, b| a.1 == b.1).rev().skip((start + shown.len() < self.0.len()).into());
            let words = runs.filter(|run| run[0].1 == Some(Style::Match));
            Reverse(
                words
                    .map(|run| run.iter().flat_map(|(c, _)| c.to_lowercase()).collect())
                    .collect::<BTreeSet<String>>()
                    .len(),
            )
        };
        std::iter::once(0).chain(before_matches).min_by_key(distinct_matches).unwrap_or(0)
    }

    /// Its lines, broken at blanks, or else after `-`, `/` or `_`, where they are wider than `width`.
    pub fn wrapped(&self, width: usize) -> Vec<Self> {
        let mut lines = Vec::new();
        for mut rest in self.0.split(|(c, _)| *c == '\n') {
            loop {
                let fits = fitting(rest.iter(), width).max(1);
                if fits >= rest.len() {
                    break;
                }
                let blank = rest[..=fits].iter().rposition(|(c, _)| *c == ' ').filter(|at| *at > 0);
                let joint =
                    || rest[..fits].iter().rposition(|(c, _)| "-/_".contains(*c)).map_or(fits, |at| at + 1);
                let end = blank.unwrap_or_else(joint);
                lines.push(Self(rest[..end].to_vec()));
                rest = &rest[end + usize::from(blank.is_some())..];
            }
            lines.push(Self(rest.to_vec()));
        }
        lines
    }

    pub fn paint(&self, color: bool) -> String {
        let runs = self.0.chunk_by(|a, b| a.1 == b.1).map(|run| {
            let text: String = run.iter().map(|(c, _)| c).collect();
            run[0].1.filter(|_| color).map(|style| colored(&text, style).to_string()).unwrap_or(text)
        });
        runs.collect()
    }
}

/// How many of these characters fit in `width` columns.
fn fitting<'a>(characters: impl Iterator<Item = &'a (char, Option<Style>)>, width: usize) -> usize {
    let mut used = 0usize;
    let fits = |(c, _): &&(char, Option<Style>)| {
        // The emoji selector has no width of its own, but widens the character before it.
        used = used.saturating_add(if *c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(1) });
        used <= width
    };
    characters.take_while(fits).count()
}

fn colored(text: &str, style: Style) -> ColoredString {
    match style {
        Style::Match => text.yellow().bold(),
        Style::Heading => text.bold(),
        Style::Dim => text.dimmed(),
        Style::Series(number) => text.color(SERIES[usize::from(number) % SERIES.len()]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_what_tells_the_line_apart() {
        let cut = |line: Line, width| line.cut(width).paint(false);
        assert_eq!(cut(Line::new("a long title", None), 8), "a long …");
        assert_eq!(cut(Line::new("http://zoo.test/cats/lion", None), 11), "…/cats/lion");

        let words = "cat one two three four five six cat and dog seven eight nine".split_inclusive(' ');
        let pieces = words.map(|word| (word, ["cat ", "dog "].contains(&word).then_some(Style::Match)));
        assert_eq!(cut(Line::of(&Text::styled(pieces)), 20), "…cat and dog seven …");
    }

    #[test]
    fn cutting_and_wrapping_fit_and_wrapping_loses_no_letter() {
        let mut rng = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let text: String = (0..rng.usize(..40))
                .map(|_| *rng.choice(&["a", "b/", " ", "東", "e\u{301}", "❤\u{fe0f}"]).unwrap())
                .collect();
            let (line, width) = (Line::new(&text, None), rng.usize(2..30));
            assert!(line.clone().cut(width).width() <= width, "{text}");
            let wrapped = line.wrapped(width);
            assert!(wrapped.iter().all(|part| part.width() <= width), "{text}");
            let letters: String = wrapped.iter().map(|part| part.paint(false).replace(' ', "")).collect();
            assert_eq!(letters, text.replace(' ', ""));
        }
    }
}
