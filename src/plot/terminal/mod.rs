//! Pictures as characters.

mod canvas;
mod chart;
mod network;

use super::{Figure, Ink, Picture, fit_label};

/// A stretch of text in one ink.
pub(crate) type Piece = (String, Ink);

const MIN_WIDTH: usize = 40;
const MAX_WIDTH: usize = 110;

pub(super) fn draw(picture: &Picture, width: usize) -> Vec<Piece> {
    let width = width.clamp(MIN_WIDTH, MAX_WIDTH);
    let mut lines = vec![vec![(fit_label(&picture.title, width), Ink::Strong)]];
    lines.extend(match &picture.figure {
        Figure::Chart(chart) => chart::draw(chart, width),
        Figure::Network(network) => network::draw(network, width),
    });
    lines.join(&("\n".to_owned(), Ink::Plain))
}

/// The rows of a drawing that has `other_lines` around it. At 80 columns, the whole should fit a screen of 24.
fn height_for(width: usize, other_lines: usize) -> usize {
    if width <= 80 { 23_usize.saturating_sub(other_lines).clamp(12, 16) } else { 21 }
}
