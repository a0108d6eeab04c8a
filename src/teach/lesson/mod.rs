//! Lessons: Markdown files in which some fenced blocks are run and others are asked.

pub(crate) mod course;
mod reader;

use crate::query::Query;

#[derive(Debug)]
pub(crate) struct Lesson {
    pub title: String,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub(crate) enum Part {
    Heading(String),
    /// One paragraph or list item, on one line.
    Paragraph(String),
    /// Lines to show as they are.
    Verbatim(String),
    /// Statements to show and run.
    Example(Code),
    /// Statements to run unseen.
    Setup(Code),
    Exercise(Exercise),
}

/// Statements, and the line of the file that they start on.
#[derive(Debug)]
pub(crate) struct Code {
    pub text: String,
    pub line: usize,
}

#[derive(Debug)]
pub(crate) struct Exercise {
    pub question: String,
    pub hint: Option<String>,
    pub answer: Answer,
}

#[derive(Debug)]
pub(crate) enum Answer {
    /// Any query that means the same as the model and does not use the operator.
    Query { model: Query, without: Option<Connective> },
    /// Any query that finds the same documents as the model, in the lesson's own collection.
    Finds(Query),
    /// The ids of the documents that the code gives, in any order.
    Documents(Code),
    /// The number that the code gives, or one close enough.
    Number { code: Code, within: f64 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Connective {
    And,
    Or,
    Not,
}

impl Connective {
    const ALL: [Self; 3] = [Self::And, Self::Or, Self::Not];

    pub fn name(self) -> &'static str {
        match self {
            Self::And => "AND",
            Self::Or => "OR",
            Self::Not => "NOT",
        }
    }

    /// However it is spelt: a blank is an AND, and `-` a NOT.
    pub fn occurs_in(self, query: &Query) -> bool {
        matches!(
            (self, query),
            (Self::And, Query::And(_)) | (Self::Or, Query::Or(_)) | (Self::Not, Query::Not(_))
        ) || query.children().into_iter().any(|operand| self.occurs_in(operand))
    }
}

impl Lesson {
    pub fn exercises(&self) -> usize {
        self.parts.iter().filter(|part| matches!(part, Part::Exercise(_))).count()
    }

    /// All of its statements, in the order that they run.
    pub fn code(&self) -> impl Iterator<Item = &Code> {
        self.parts.iter().filter_map(|part| match part {
            Part::Example(code)
            | Part::Setup(code)
            | Part::Exercise(Exercise {
                answer: Answer::Documents(code) | Answer::Number { code, .. },
                ..
            }) => Some(code),
            _ => None,
        })
    }
}
