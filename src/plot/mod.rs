//! Pictures as plain data, and two ways to draw them: as characters for a terminal, and as SVG.

mod scale;
mod svg;
mod terminal;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) use terminal::Piece;

pub(crate) struct Picture {
    pub title: String,
    pub figure: Figure,
}

pub(crate) enum Figure {
    Chart(Chart),
    Network(Network),
}

impl Picture {
    /// Lines of at most `width` columns, or of 40 if that is less.
    pub fn to_terminal(&self, width: usize) -> Vec<Piece> {
        terminal::draw(self, width)
    }

    pub fn to_svg(&self) -> String {
        svg::draw(self)
    }
}

/// Series of points between two axes.
pub(crate) struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

pub(crate) struct Axis {
    pub label: String,
    pub spacing: Spacing,
}

impl Axis {
    pub fn new(label: impl Into<String>, spacing: Spacing) -> Self {
        Self { label: label.into(), spacing }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// Linear, around the data.
    Fitted,
    /// Linear, from 0 to 1.
    Share,
    /// Logarithmic, from the power of ten below the data, which are 1 or more.
    Log,
}

pub(crate) struct Series {
    pub name: String,
    pub shape: Shape,
    pub ink: Ink,
    pub points: Vec<[f64; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Line,
    /// A broken line, for a law that the data is held against.
    Guide,
    /// Separate marks. A terminal shows this character, so that they can be told apart without colour.
    Marks(char),
}

/// What something is drawn with. Each medium has its own colours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ink {
    Plain,
    Strong,
    Faint,
    Colour(u8),
}

/// Pages on a circle, clockwise from the top, and the links between them.
pub(crate) struct Network {
    pub nodes: Vec<Node>,
    /// From and to, as places in `nodes`, in ascending order.
    pub links: Vec<(usize, usize)>,
}

pub(crate) struct Node {
    pub label: String,
    /// Its PageRank.
    pub weight: f64,
    pub ink: Ink,
}

impl Network {
    /// A node's place on the unit circle, with y upward.
    fn place(&self, node: usize) -> [f64; 2] {
        let (x, y) = (TAU * node as f64 / self.nodes.len() as f64).sin_cos();
        [x, y]
    }

    fn has_link(&self, from: usize, to: usize) -> bool {
        self.links.binary_search(&(from, to)).is_ok()
    }
}

/// The text without control characters, and with its middle left out if it is wider than `width` columns.
fn fit_label(text: &str, width: usize) -> String {
    let unfit = |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(unfit, "\u{fffd}");
    if text.width() <= width {
        return text;
    }
    let take = |characters: &mut dyn Iterator<Item = char>, room: usize| -> Vec<char> {
        let mut used = 0;
        let fits = |character: &char| {
            used += character.width().unwrap_or(0);
            used <= room
        };
        characters.take_while(fits).collect()
    };
    let room = width.saturating_sub(1);
    let (start, end) = (take(&mut text.chars(), room - room / 3), take(&mut text.chars().rev(), room / 3));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}
