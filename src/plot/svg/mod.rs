//! Pictures as SVG.

mod chart;
mod network;

use std::fmt::{Arguments, Write};

use quick_xml::escape::escape;

use super::{Figure, Ink, Picture, fit_label};

const WIDTH: f64 = 860.0;
/// The characters of 13 px text that fit across the picture.
const LINE_LENGTH: usize = 105;
/// Okabe and Ito's colours for colour-blind readers, less their yellow and black, then four more.
const COLOURS: [&str; 10] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#6a3d9a", "#8c564b", "#9aa321",
    "#17324d",
];

pub(super) fn draw(picture: &Picture) -> String {
    let mut body = Svg::default();
    body.text(
        [WIDTH / 2.0, 30.0],
        r#"text-anchor="middle" font-size="17" font-weight="bold""#,
        &picture.title,
    );
    let height = match &picture.figure {
        Figure::Chart(chart) => chart::draw(chart, &mut body),
        Figure::Network(network) => network::draw(network, &mut body),
    };
    let title = escape(fit_label(&picture.title, LINE_LENGTH));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13" fill="#222">
<title>{title}</title>
<rect width="100%" height="100%" fill="#fff"/>
{}</svg>
"##,
        body.0
    )
}

/// Elements, one a line. Only `text` takes words that a user or a page wrote.
#[derive(Default)]
struct Svg(String);

impl Svg {
    fn element(&mut self, element: Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "{element}");
    }

    fn text(&mut self, [x, y]: [f64; 2], attributes: &str, text: &str) {
        let text = escape(fit_label(text, LINE_LENGTH));
        self.element(format_args!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{text}</text>"#));
    }

    fn circle(&mut self, [x, y]: [f64; 2], radius: f64, attributes: &str) {
        self.element(format_args!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {attributes}/>"#));
    }

    fn polyline(&mut self, points: &[[f64; 2]], attributes: &str) {
        let mut points: Vec<String> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        points.dedup();
        self.element(format_args!(r#"<polyline points="{}" fill="none" {attributes}/>"#, points.join(" ")));
    }
}

fn colour(ink: Ink) -> &'static str {
    match ink {
        Ink::Plain | Ink::Strong => "#222",
        Ink::Faint => "#888",
        Ink::Colour(number) => COLOURS[usize::from(number) % COLOURS.len()],
    }
}
