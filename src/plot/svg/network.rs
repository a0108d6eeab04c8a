//! A link graph as SVG: pages on a circle, each with an area in proportion to its PageRank.

use super::{Svg, WIDTH, colour};
use crate::plot::{Network, fit_label};

const RADIUS: f64 = 210.0;
const LABEL_LENGTH: usize = 26;
/// The room outside the circle for labels that point away from it.
const LABEL_ROOM: f64 = 215.0;
/// Up to this many labels fit around the circle upright.
const UPRIGHT_LABELS: usize = 12;
const ARROW_LENGTH: f64 = 9.0;

type Point = [f64; 2];

/// Gives the picture's height.
pub(super) fn draw(network: &Network, svg: &mut Svg) -> f64 {
    let upright = network.nodes.len() <= UPRIGHT_LABELS;
    let reach = RADIUS + if upright { 75.0 } else { LABEL_ROOM };
    let centre = [WIDTH / 2.0, 45.0 + reach];
    let at = |node, radius: f64| {
        let [x, y] = network.place(node);
        [centre[0] + radius * x, centre[1] - radius * y]
    };
    let heaviest = network.nodes.iter().map(|node| node.weight).fold(f64::MIN_POSITIVE, f64::max);
    let largest = (2.8 * RADIUS / network.nodes.len() as f64).min(26.0);
    let size = |node: usize| (largest * (network.nodes[node].weight / heaviest).sqrt()).max(2.5);

    let opacity = (6.0 / (network.links.len() as f64).sqrt()).clamp(0.15, 0.9);
    for &(from, to) in &network.links {
        let colour = colour(network.nodes[from].ink);
        svg.element(format_args!(r#"<g stroke="{colour}" fill="{colour}" opacity="{opacity:.2}">"#));
        if from == to {
            svg.circle(at(from, RADIUS + size(from) + 2.0), 8.0, r#"fill="none" stroke-width="1.4""#);
        } else {
            arrow(svg, at(from, RADIUS), at(to, RADIUS), size(to));
        }
        svg.element(format_args!("</g>"));
    }
    for (number, node) in network.nodes.iter().enumerate() {
        let paint = format!(r##"fill="{}" stroke="#fff""##, colour(node.ink));
        svg.circle(at(number, RADIUS), size(number), &paint);

        let [east, north] = network.place(number);
        let label = fit_label(&node.label, LABEL_LENGTH);
        let [x, y] = at(number, RADIUS + size(number) + if upright { 22.0 } else { 14.0 });
        let anchor = if east < 0.0 { "end" } else { "start" };
        if upright {
            let anchor = format!(r#"text-anchor="{}""#, if east.abs() < 0.1 { "middle" } else { anchor });
            let y = y - 3.0 - 8.0 * north;
            svg.text([x, y], &anchor, &label);
            svg.text([x, y + 15.0], &format!(r##"{anchor} fill="#777""##), &format!("{:.3}", node.weight));
        } else {
            let angle = (-north / east).atan().to_degrees();
            let turn = format!(r#"dy="4" font-size="12" transform="rotate({angle:.1} {x:.1} {y:.1})""#);
            svg.text([x, y], &format!(r#"text-anchor="{anchor}" {turn}"#), &label);
        }
    }
    centre[1] + reach
}

/// An arrow that stops `gap` short of `to`. It bends to one side, so that two pages' links to each other part.
fn arrow(svg: &mut Svg, from: Point, to: Point, gap: f64) {
    let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    let bend = [from[0] + dx / 2.0 - dy * 0.1, from[1] + dy / 2.0 + dx * 0.1];
    let length = (to[0] - bend[0]).hypot(to[1] - bend[1]);
    let [ux, uy] = [(to[0] - bend[0]) / length, (to[1] - bend[1]) / length];
    let spot = |back: f64, aside: f64| {
        format!("{:.1},{:.1}", to[0] - back * ux - aside * uy, to[1] - back * uy + aside * ux)
    };
    let base = gap + ARROW_LENGTH;
    let curve = format!("M{:.1},{:.1} Q{:.1},{:.1} {}", from[0], from[1], bend[0], bend[1], spot(base, 0.0));
    svg.element(format_args!(r#"<path d="{curve}" fill="none" stroke-width="1.4"/>"#));
    let head = [spot(gap, 0.0), spot(base, 3.5), spot(base, -3.5)].join(" ");
    svg.element(format_args!(r#"<polygon points="{head}" stroke="none"/>"#));
}
