//! A link graph as characters: a diagram while the eye can follow its lines, and otherwise a matrix.

use std::f64::consts::TAU;

use unicode_width::UnicodeWidthStr;

use super::canvas::Canvas;
use super::{Piece, height_for};
use crate::plot::{Ink, Network, Node, fit_label};

const DIAGRAM_NODES: usize = 9;
const DIAGRAM_LINKS: usize = 24;
/// Anticlockwise from the east.
const ARROWS: [char; 8] = ['→', '↗', '↑', '↖', '←', '↙', '↓', '↘'];
/// How far short of its target an arrowhead stands, as a share of the diagram's height.
const ARROW_GAP: f64 = 0.17;
/// The columns of a row that are not its label: its number, its PageRank and the blanks between.
const ROW_FURNITURE: usize = 12;
const MIN_LABEL: usize = 14;

pub(super) fn draw(network: &Network, width: usize) -> Vec<Vec<Piece>> {
    if network.nodes.len() <= DIAGRAM_NODES && network.links.len() <= DIAGRAM_LINKS {
        diagram(network, width)
    } else {
        matrix(network, width)
    }
}

fn diagram(network: &Network, width: usize) -> Vec<Vec<Piece>> {
    // Its lines need all the room there is, so the key may scroll.
    let rows = height_for(width, 0);
    let mut canvas = Canvas::new((3 * rows).min(width), rows);
    let place = |node| {
        let [x, y] = network.place(node);
        [0.5 + 0.42 * x, 0.5 + 0.5 * y]
    };
    let is_short =
        |page: &Node| page.label.len() <= 3 && page.label.bytes().all(|byte| byte.is_ascii_graphic());
    for (node, page) in network.nodes.iter().enumerate() {
        let [column, row] = canvas.cell(place(node));
        let name =
            if network.nodes.iter().all(is_short) { page.label.clone() } else { (node + 1).to_string() };
        let tag = format!("({name}){}", if network.has_link(node, node) { "↺" } else { "" });
        for (column, character) in (column.saturating_sub(1 + name.len() / 2)..).zip(tag.chars()) {
            canvas.put([column, row], character, page.ink);
        }
    }
    for &(from, to) in network.links.iter().filter(|(from, to)| from != to) {
        let (start, end) = (place(from), place(to));
        canvas.line(start, end, Ink::Faint, |_, _| true);
        let [dx, dy] = [end[0] - start[0], end[1] - start[1]];
        // The canvas is half as wide again as it is high.
        let arrow = ARROWS[((dy.atan2(1.5 * dx) / TAU * 8.0).round() as isize).rem_euclid(8) as usize];
        [1.0, 1.3, 1.6].into_iter().any(|gaps| {
            let back = gaps * ARROW_GAP / dy.hypot(1.5 * dx);
            canvas.put(canvas.cell([end[0] - back * dx, end[1] - back * dy]), arrow, Ink::Strong)
        });
    }
    let (heading, rows) = key(network, width - ROW_FURNITURE);
    canvas.into_lines().chain([vec![], heading]).chain(rows).collect()
}

/// A row for each page, with a dot under the number of each page that it links to. Too many columns
/// for the width are shown in several blocks.
fn matrix(network: &Network, width: usize) -> Vec<Vec<Piece>> {
    let nodes: Vec<usize> = (0..network.nodes.len()).collect();
    let per_block = nodes.len().min((width - ROW_FURNITURE - MIN_LABEL) / 2);
    let mut lines =
        vec![vec![(fit_label("● the page of the row links to that of the column", width), Ink::Faint)]];
    for block in nodes.chunks(per_block) {
        let (mut heading, mut rows) = key(network, width - ROW_FURNITURE - 2 * per_block);
        let digits =
            |digit: fn(usize) -> String| block.iter().map(|node| format!("{:>2}", digit(node + 1))).collect();
        let tens: String =
            digits(|number| if number < 10 { String::new() } else { (number / 10).to_string() });
        let indent = heading.iter().map(|(text, _)| text.width()).sum();
        lines.push(vec![(format!("{:indent$}{tens}", "").trim_end().to_owned(), Ink::Faint)]);
        heading.push((digits(|number| (number % 10).to_string()), Ink::Faint));
        for (from, row) in rows.iter_mut().enumerate() {
            let link = (" ●".to_owned(), network.nodes[from].ink);
            let cell =
                |&to| if network.has_link(from, to) { link.clone() } else { (" ·".to_owned(), Ink::Faint) };
            row.extend(block.iter().map(cell));
        }
        lines.push(heading);
        lines.extend(rows);
    }
    lines
}

/// A heading, and each page's number, label and PageRank, all of one width.
fn key(network: &Network, room: usize) -> (Vec<Piece>, Vec<Vec<Piece>>) {
    let labels: Vec<String> = network.nodes.iter().map(|node| fit_label(&node.label, room - 1)).collect();
    let widest = labels.iter().map(|label| label.width()).max().unwrap_or(0).max("page".len());
    let rows = network.nodes.iter().zip(labels).zip(1..).map(|((node, label), number)| {
        let rest = format!(" {label}{:1$} {2:8.4}", "", widest - label.width(), node.weight);
        vec![(format!("{number:>3}"), node.ink), (rest, Ink::Plain)]
    });
    (vec![(format!("    {:widest$} pagerank", "page"), Ink::Faint)], rows.collect())
}
