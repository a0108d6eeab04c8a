//! A chart as SVG: grid, axes and series, with the legend below.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Svg, WIDTH, colour};
use crate::plot::scale::Frame;
use crate::plot::{Chart, Ink, Series, Shape};

const LEFT: f64 = 78.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 490.0;
const LEGEND_TOP: f64 = BOTTOM + 68.0;
const LEGEND_STEP: f64 = 22.0;
/// Marks within a square of this many pixels are drawn as one larger mark.
const PILE_SIDE: f64 = 4.0;
const BADGE_RADIUS: f64 = 9.0;

/// Gives the picture's height.
pub(super) fn draw(chart: &Chart, svg: &mut Svg) -> f64 {
    let frame = Frame::around(chart);
    draw_axes(chart, &frame, svg);
    let pixels =
        |series: &Series| series.points.iter().map(|point| pixel(frame.place(point))).collect::<Vec<_>>();
    for series in chart.series.iter().rev().filter(|series| !matches!(series.shape, Shape::Marks(_))) {
        svg.polyline(&pixels(series), &stroke(series));
    }
    let marked = chart.series.iter().filter(|series| matches!(series.shape, Shape::Marks(_)));
    draw_marks(&marked.map(|series| (series, pixels(series))).collect::<Vec<_>>(), svg);

    let mut y = LEGEND_TOP;
    for series in &chart.series {
        match series.shape {
            Shape::Marks(symbol) => badge(svg, [LEFT + BADGE_RADIUS, y], symbol, series.ink),
            Shape::Line | Shape::Guide => svg.polyline(&[[LEFT - 8.0, y], [LEFT + 20.0, y]], &stroke(series)),
        }
        svg.text([LEFT + 28.0, y + 4.5], "", &series.name);
        y += LEGEND_STEP;
    }
    y
}

fn pixel([x, y]: [f64; 2]) -> [f64; 2] {
    [LEFT + x * (RIGHT - LEFT), BOTTOM - y * (BOTTOM - TOP)]
}

fn stroke(series: &Series) -> String {
    let style = if series.shape == Shape::Guide { r#"1.5" stroke-dasharray="6 5"# } else { "2.5" };
    format!(r#"stroke="{}" stroke-linejoin="round" stroke-width="{style}""#, colour(series.ink))
}

fn draw_axes(chart: &Chart, frame: &Frame, svg: &mut Svg) {
    const GRID: &str = r##"stroke="#e6e6e6""##;
    for (place, label) in frame.x.ticks() {
        let [x, _] = pixel([place, 0.0]);
        svg.polyline(&[[x, TOP], [x, BOTTOM]], GRID);
        svg.text([x, BOTTOM + 19.0], r#"text-anchor="middle""#, &label);
    }
    for (place, label) in frame.y.ticks() {
        let [_, y] = pixel([0.0, place]);
        svg.polyline(&[[LEFT, y], [RIGHT, y]], GRID);
        svg.text([LEFT - 8.0, y + 4.5], r#"text-anchor="end""#, &label);
    }
    svg.polyline(&[[LEFT, TOP], [LEFT, BOTTOM], [RIGHT, BOTTOM]], r##"stroke="#555""##);
    let [x, y] = pixel([0.5, 0.5]);
    svg.text([x, BOTTOM + 42.0], r#"text-anchor="middle""#, &chart.x.label);
    svg.text([-y, 22.0], r#"text-anchor="middle" transform="rotate(-90)""#, &chart.y.label);
}

/// Draws the large piles first, so that they hide nothing, and names each series beside its middle.
fn draw_marks(marked: &[(&Series, Vec<[f64; 2]>)], svg: &mut Svg) {
    let mut piles = Vec::new();
    for (series, pixels) in marked {
        let mut squares = BTreeMap::new();
        for &pixel in pixels {
            squares.entry(pixel.map(|at| (at / PILE_SIDE) as u32)).or_insert((0_u32, pixel)).0 += 1;
        }
        piles.extend(squares.into_values().map(|(count, pixel)| (count, pixel, series.ink)));
    }
    piles.sort_by_key(|&(count, ..)| Reverse(count));
    for (count, pixel, ink) in piles {
        let paint = format!(r#"fill="{}" fill-opacity="0.55""#, colour(ink));
        svg.circle(pixel, 3.0 + 1.1 * f64::from(count).log2(), &paint);
    }

    let mut badges: Vec<[f64; 2]> = Vec::new();
    // Faint marks are the strays, which have no middle.
    for (series, pixels) in marked.iter().filter(|(series, _)| series.ink != Ink::Faint) {
        let (Shape::Marks(symbol), Some(middle)) = (series.shape, median(pixels)) else { continue };
        let inward = if middle[0] < WIDTH / 2.0 { 22.0 } else { -22.0 };
        let mut place = [middle[0] + inward, middle[1] - 14.0];
        while badges.iter().any(|other| (other[0] - place[0]).hypot(other[1] - place[1]) < 2.0 * BADGE_RADIUS)
        {
            place[0] += inward;
        }
        svg.polyline(&[middle, place], &format!(r#"stroke="{}""#, colour(series.ink)));
        badge(svg, place, symbol, series.ink);
        badges.push(place);
    }
}

fn median(points: &[[f64; 2]]) -> Option<[f64; 2]> {
    let along = |axis: usize| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied()
    };
    Some([along(0)?, along(1)?])
}

fn badge(svg: &mut Svg, [x, y]: [f64; 2], symbol: char, ink: Ink) {
    svg.circle(
        [x, y],
        BADGE_RADIUS,
        &format!(r##"fill="#fff" stroke="{}" stroke-width="2.5""##, colour(ink)),
    );
    svg.text([x, y + 4.2], r#"text-anchor="middle" font-size="12" font-weight="bold""#, &symbol.to_string());
}
