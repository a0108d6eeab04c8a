//! A lesson from its text. docs/teaching.md describes the format.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Answer, Code, Connective, Exercise, Lesson, Part};
use crate::error::{Error, Place, Result, Source};
use crate::query::{self, Query};

const MAX_BYTES: usize = 1 << 20;
const DEFAULT_TOLERANCE: f64 = 0.01;
const KEYS: [&str; 8] = ["ask", "hint", "query", "without", "finds", "documents", "number", "within"];

/// A line of the file, and its number from 1.
type Line<'a> = (&'a str, usize);

impl Lesson {
    /// `name` stands for the file in messages, and is the title if there is no `# heading`.
    pub fn read(name: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::input(format!("{name} is larger than a lesson may be, 1 MB")));
        }
        let (reader, mut lines) = (Reader { name }, text.lines().map(str::trim_end).zip(1..));
        let (mut title, mut parts, mut is_in_paragraph) = (None, Vec::new(), false);
        while let Some(line @ (text, _)) = lines.next() {
            let (text, continues) = (text.trim_start(), std::mem::take(&mut is_in_paragraph));
            if text.starts_with("```") {
                parts.push(reader.block(line, &mut lines)?);
            } else if let Some(heading) =
                text.strip_prefix('#').and_then(|it| it.trim_start_matches('#').strip_prefix(' '))
            {
                title.get_or_insert_with(|| heading.to_owned());
                parts.push(Part::Heading(heading.to_owned()));
            } else if !text.is_empty() {
                match parts.last_mut() {
                    Some(Part::Paragraph(paragraph)) if continues && !text.starts_with("- ") => {
                        paragraph.extend([" ", text])
                    }
                    _ => parts.push(Part::Paragraph(text.to_owned())),
                }
                is_in_paragraph = true;
            }
        }
        if parts.is_empty() {
            return Err(Error::input(format!("{name} is empty")));
        }
        Ok(Self { title: title.unwrap_or_else(|| name.to_owned()), parts })
    }
}

struct Reader<'a> {
    name: &'a str,
}

/// The text after a key, with the lines that continue it.
struct Entry<'a> {
    value: String,
    line: Line<'a>,
}

impl Entry<'_> {
    fn code(self) -> Code {
        Code { text: self.value, line: self.line.1 }
    }
}

impl Reader<'_> {
    fn at(&self, (text, number): Line, error: Error) -> Error {
        let source = Source { name: self.name.to_owned(), text: text.to_owned(), first_line: number };
        error.at(Place { source: Arc::new(source), span: 0..text.len() })
    }

    fn fault(&self, line: Line, message: impl Into<String>, help: impl Into<String>) -> Error {
        self.at(line, Error::input(message).with_help(help))
    }

    fn block<'a>(&self, fence: Line, lines: &mut impl Iterator<Item = Line<'a>>) -> Result<Part> {
        let mut body = Vec::new();
        loop {
            match lines.next() {
                Some((text, _)) if text.trim_start() == "```" => break,
                Some(line) if !line.0.trim_start().starts_with("```") => body.push(line),
                _ => {
                    return Err(self.fault(fence, "this block is never closed", "end it with a line of ```"));
                }
            }
        }
        let text = body.iter().map(|(text, _)| *text).collect::<Vec<_>>().join("\n");
        let kind = fence.0.trim_start().trim_start_matches('`').to_lowercase();
        Ok(match kind.split_whitespace().collect::<Vec<_>>()[..] {
            ["wiq"] => Part::Example(Code { text, line: fence.1 + 1 }),
            ["wiq", "setup"] => Part::Setup(Code { text, line: fence.1 + 1 }),
            ["exercise"] => Part::Exercise(self.exercise(fence, &body)?),
            [] | ["text"] => Part::Verbatim(text),
            _ => {
                let help = "a block is marked `wiq`, `wiq setup`, `exercise` or `text`";
                return Err(self.fault(fence, "a lesson has no such kind of block", help));
            }
        })
    }

    fn entries<'a>(&self, body: &[Line<'a>]) -> Result<IndexMap<&'static str, Entry<'a>>> {
        let mut entries: IndexMap<_, Entry> = IndexMap::new();
        for &line @ (text, _) in body.iter().filter(|(text, _)| !text.is_empty()) {
            if let Some((_, last)) = entries.last_mut().filter(|_| text.starts_with([' ', '\t'])) {
                last.value.extend([" ", text.trim_start()]);
                continue;
            }
            let (word, value) = text.split_once(':').unwrap_or_default();
            let Some(key) = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word.trim())) else {
                let help =
                    format!("the keys are {}; indent a line to continue the one before", KEYS.join(", "));
                return Err(self.fault(line, "this line starts with no key of an exercise", help));
            };
            if entries.insert(key, Entry { value: value.trim().to_owned(), line }).is_some() {
                return Err(self.fault(
                    line,
                    format!("`{key}` is given twice"),
                    "each exercise is a block of its own",
                ));
            }
        }
        Ok(entries)
    }

    fn exercise(&self, fence: Line, body: &[Line]) -> Result<Exercise> {
        let mut entries = self.entries(body)?;
        let mut take = |key| entries.shift_remove(key);
        let question =
            take("ask").ok_or_else(|| self.fault(fence, "this exercise asks nothing", "add `ask: …`"))?;
        let hint = take("hint").map(|hint| hint.value);
        let answer = if let Some(entry) = take("query") {
            let model = self.query(&entry)?;
            let without = take("without").map(|entry| self.banned(&entry, &model)).transpose()?;
            Answer::Query { model, without }
        } else if let Some(entry) = take("finds") {
            Answer::Finds(self.query(&entry)?)
        } else if let Some(entry) = take("documents") {
            Answer::Documents(entry.code())
        } else if let Some(entry) = take("number") {
            let within = take("within").map_or(Ok(DEFAULT_TOLERANCE), |entry| self.tolerance(&entry))?;
            Answer::Number { code: entry.code(), within }
        } else {
            let help = "add one of `query:`, `finds:`, `documents:` or `number:`";
            return Err(self.fault(fence, "this exercise has no answer", help));
        };
        if let Some((key, entry)) = entries.first() {
            let help = "an exercise has one answer; `without` goes with `query`, and `within` with `number`";
            return Err(self.fault(
                entry.line,
                format!("`{key}` does not go with this exercise's answer"),
                help,
            ));
        }
        Ok(Exercise { question: question.value, hint, answer })
    }

    fn query(&self, entry: &Entry) -> Result<Query> {
        let parsed = query::parse(&entry.value).map_err(|fault| fault.in_text(&entry.value));
        parsed.map(|parsed| parsed.query).map_err(|error| self.at(entry.line, error))
    }

    fn banned(&self, entry: &Entry, model: &Query) -> Result<Connective> {
        match Connective::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&entry.value)) {
            Some(connective) if connective.occurs_in(model) => {
                let message = format!("the model answer itself uses {}", connective.name());
                Err(self.fault(entry.line, message, "it is shown to a student who skips, so it must pass"))
            }
            Some(connective) => Ok(connective),
            None => Err(self.fault(entry.line, "`without` names one operator", "write AND, OR or NOT")),
        }
    }

    fn tolerance(&self, entry: &Entry) -> Result<f64> {
        let within = entry.value.parse().ok().filter(|within: &f64| within.is_finite() && *within >= 0.0);
        within.ok_or_else(|| {
            self.fault(entry.line, "`within` must be a number, 0 or more", "write `within: 0.05`")
        })
    }
}
