//! A chart as characters: the plot between its axes, then the legend.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::canvas::Canvas;
use super::{Piece, height_for};
use crate::plot::scale::Frame;
use crate::plot::{Chart, Ink, Series, Shape, fit_label};

/// The title, the two axes' names, the rule and its numbers.
const FURNITURE_LINES: usize = 5;
/// A cell and those around it, nearest first. A cell is about twice as tall as it is wide.
const AROUND: [[isize; 2]; 11] =
    [[0, 0], [1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, 1], [-1, -1], [1, 1], [2, 0], [-2, 0]];

pub(super) fn draw(chart: &Chart, width: usize) -> Vec<Vec<Piece>> {
    let frame = Frame::around(chart);
    let y_ticks = frame.y.ticks();
    let margin = y_ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0) + 1;
    let columns = width - margin - 1;
    let mut canvas = Canvas::new(columns, height_for(width, FURNITURE_LINES + chart.series.len()));
    draw_lines(chart, &frame, &mut canvas);
    draw_marks(chart, &frame, &mut canvas);

    let y_labels: BTreeMap<_, _> =
        y_ticks.into_iter().map(|(y, label)| (canvas.cell([0.0, y])[1], label)).collect();
    let mut rule = vec!['─'; columns];
    let mut x_labels = String::new();
    for (x, label) in frame.x.ticks() {
        let column = canvas.cell([x, 0.0])[0];
        rule[column] = '┬';
        let start = (margin + 1 + column - label.len() / 2).min(width - label.len());
        if start > x_labels.len() {
            x_labels = format!("{x_labels:start$}{label}");
        }
    }

    let faint = |text: String| (text, Ink::Faint);
    let mut lines = vec![vec![faint(fit_label(&chart.y.label, width))]];
    for (row, pieces) in canvas.into_lines().enumerate() {
        let axis = y_labels.get(&row).map_or("│".to_owned(), |label| format!("{label} ┤"));
        lines.push([vec![faint(format!("{axis:>0$}", margin + 1))], pieces].concat());
    }
    lines.push(vec![faint(format!("{:margin$}└{}", "", String::from_iter(rule)))]);
    lines.push(vec![faint(x_labels)]);
    lines.push(vec![faint(format!("{:>width$}", fit_label(&chart.x.label, width)))]);
    lines.extend(chart.series.iter().map(|series| legend(series, width)));
    lines
}

/// Draws the last series first, so that the first keeps its ink where they cross.
fn draw_lines(chart: &Chart, frame: &Frame, canvas: &mut Canvas) {
    for series in chart.series.iter().rev().filter(|series| !matches!(series.shape, Shape::Marks(_))) {
        let mut places = series.points.iter().map(|point| frame.place(point)).peekable();
        while let Some(from) = places.next() {
            let to = places.peek().copied().unwrap_or(from);
            canvas.line(from, to, series.ink, |x, _| series.shape == Shape::Line || x % 4 == 0);
        }
    }
}

/// Marks that fall in one cell spill into the free cells around it, one more each time that their
/// number doubles. So a pile of identical pages looks large, and one series never hides another.
fn draw_marks(chart: &Chart, frame: &Frame, canvas: &mut Canvas) {
    let mut piles = Vec::new();
    for series in &chart.series {
        let Shape::Marks(symbol) = series.shape else { continue };
        let mut counts = BTreeMap::<[usize; 2], usize>::new();
        for point in &series.points {
            *counts.entry(canvas.cell(frame.place(point))).or_default() += 1;
        }
        piles.extend(counts.into_iter().map(|(cell, count)| (count, cell, symbol, series.ink)));
    }
    piles.sort_by_key(|&(count, ..)| Reverse(count));
    piles.retain_mut(|(count, cell, symbol, ink)| {
        if canvas.put(*cell, *symbol, *ink) {
            *count /= 2;
        }
        *count > 0
    });
    for doubling in 0..AROUND.len() {
        for &(_, [column, row], symbol, ink) in piles.iter().filter(|&&(count, ..)| count >> doubling > 0) {
            let near = |[right, down]: [isize; 2]| {
                [column.wrapping_add_signed(right), row.wrapping_add_signed(down)]
            };
            AROUND.into_iter().any(|offset| canvas.put(near(offset), symbol, ink));
        }
    }
}

fn legend(series: &Series, width: usize) -> Vec<Piece> {
    let sample = match series.shape {
        Shape::Line => "⠒⠒⠒".to_owned(),
        Shape::Guide => "⠂ ⠂".to_owned(),
        Shape::Marks(symbol) => symbol.to_string(),
    };
    vec![
        (format!("{sample:>3}"), series.ink),
        (format!("  {}", fit_label(&series.name, width - 5)), Ink::Plain),
    ]
}
