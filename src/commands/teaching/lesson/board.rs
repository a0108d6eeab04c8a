//! Where a lesson is written: wrapped prose, examples and tables, with a blank line between them.

use crate::error::Result;
use crate::interp::{Call, Format, Style, Text, Value};
use crate::output::Line;

/// Longer lines of prose are hard to read, however wide the terminal is.
const WIDEST: usize = 78;
const GLUE: &str = "\u{a0}";
const CODE: Style = Style::Series(5);
pub(super) const RIGHT: Style = Style::Series(2);
pub(super) const WRONG: Style = Style::Series(1);

pub(super) struct Board<'a, 'call> {
    pub call: &'a mut Call<'call>,
}

impl Board<'_, '_> {
    /// A lesson is a dialogue, so it reads the same in every output format.
    pub fn show(&mut self, value: impl Into<Value>) -> Result<()> {
        self.call.print_as(&value.into(), Format::Table)
    }

    pub fn gap(&mut self) -> Result<()> {
        self.show("")
    }

    pub fn heading(&mut self, title: &str) -> Result<()> {
        let rule = "─".repeat(Line::new(title, None).width().min(WIDEST));
        self.show(Text::styled([(title, Some(Style::Heading)), ("\n", None), (&rule, Some(Style::Dim))]))
    }

    pub fn statement(&mut self, text: &str) -> Result<()> {
        self.show(Text::styled([
            ("wiq> ", Some(Style::Dim)),
            (&text.trim().replace('\n', "\n     "), Some(CODE)),
        ]))
    }

    pub fn say(&mut self, prose: &str) -> Result<()> {
        self.say_after(("", Style::Heading), prose)
    }

    /// Wraps the two as one paragraph, and colours what stands in backticks.
    pub fn say_after(&mut self, (lead, style): (&str, Style), prose: &str) -> Result<()> {
        // Code is not broken across lines, so its blanks hide from the wrapping.
        let glued = |(at, piece): (usize, &str)| {
            if at % 2 == 1 { piece.replace(' ', GLUE) } else { piece.to_owned() }
        };
        let prose = prose.split('`').enumerate().map(glued).collect::<Vec<_>>().join("`");
        let whole = if lead.is_empty() { prose } else { format!("{lead} {prose}") };
        let indent = if whole.starts_with("- ") { "  " } else { "" };
        let width = self.call.width().min(WIDEST).saturating_sub(indent.len());
        let lines: Vec<_> =
            Line::new(&whole, None).wrapped(width).iter().map(|line| line.paint(false)).collect();
        let text = lines.join(&format!("\n{indent}")).replace(GLUE, " ");
        let ticks: Vec<usize> = text.match_indices('`').map(|(at, _)| at).collect();
        let code = ticks.chunks_exact(2).map(|pair| (pair[0]..pair[1] + 1, CODE));
        self.show(Text::marked(text, [(0..lead.len(), style)].into_iter().chain(code)))
    }
}
