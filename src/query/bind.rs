//! Putting values in the place of a query's variables.

use super::{MAX_LENGTH, MAX_NESTING, Piece, Query, Variable};
use crate::error::{Error, Result};

/// A bracket can hold an OR of ANDs of a proximity, so a tree is deeper than its text is nested.
const MAX_DEPTH: usize = 3 * MAX_NESTING + 4;

/// The value of a variable in a query.
#[derive(Debug, Clone)]
pub(crate) enum Binding {
    /// A word or phrase. It is never parsed, and its `*` and `?` are no wildcards.
    Text(String),
    /// A query that has no variables left; [`Query::Ids`] for documents.
    Query(Query),
}

impl Query {
    /// The word or phrase `text`, whatever punctuation it holds.
    pub fn literal(text: &str) -> Query {
        Query::Words(without_wildcards(text))
    }

    /// The variables that [`Query::bind`] will ask for.
    pub fn variables(&self) -> Vec<&Variable> {
        match self {
            Query::Variable(variable) => vec![variable],
            Query::Template(pieces) => pieces
                .iter()
                .filter_map(|piece| match piece {
                    Piece::Variable(variable) => Some(variable),
                    Piece::Text(_) => None,
                })
                .collect(),
            _ => self.children().into_iter().flat_map(Query::variables).collect(),
        }
    }

    /// This query with every variable replaced by what `value_of` gives for it.
    pub fn bind(&self, value_of: &mut dyn FnMut(&Variable) -> Result<Binding>) -> Result<Query> {
        let bound = self.substitute(value_of)?;
        // A loop that binds a query into itself would otherwise grow it without end.
        let (depth, length) = bound.depth_and_length();
        if depth > MAX_DEPTH {
            return Err(Error::input(format!(
                "with its variables, the query is nested more than {MAX_NESTING} deep"
            )));
        }
        if length > MAX_LENGTH {
            return Err(Error::input(format!(
                "with its variables, the query is longer than {MAX_LENGTH} bytes"
            )));
        }
        Ok(bound)
    }

    fn substitute(&self, value_of: &mut dyn FnMut(&Variable) -> Result<Binding>) -> Result<Query> {
        Ok(match self {
            Query::Variable(variable) => match value_of(variable)? {
                Binding::Text(text) => Query::literal(&text),
                Binding::Query(query) => query,
            },
            Query::Template(pieces) => Query::Words(fill(pieces, value_of)?),
            Query::Near { left, right, distance } => {
                let (left, right) = (left.substitute(value_of)?, right.substitute(value_of)?);
                if let Some(unfit) = [&left, &right].into_iter().find(|side| !side.is_positional()) {
                    return Err(Error::input(format!(
                        "`{unfit}` has no positions, so it cannot be near anything"
                    ))
                    .with_help(
                        "each side of a proximity must be a word, a wildcard, a phrase, or an OR of those",
                    ));
                }
                Query::Near { left: Box::new(left), right: Box::new(right), distance: *distance }
            }
            Query::Field(field, inner) => Query::Field(*field, Box::new(inner.substitute(value_of)?)),
            Query::Not(inner) => Query::Not(Box::new(inner.substitute(value_of)?)),
            Query::And(operands) | Query::Or(operands) => {
                // `let q = query $q OR $word` in a loop gives one flat OR, however long the loop.
                let mut flat = Vec::with_capacity(operands.len());
                for operand in operands {
                    match (self, operand, operand.substitute(value_of)?) {
                        (Query::And(_), Query::Variable(_), Query::And(inner))
                        | (Query::Or(_), Query::Variable(_), Query::Or(inner)) => flat.extend(inner),
                        (_, _, bound) => flat.push(bound),
                    }
                }
                if matches!(self, Query::And(_)) { Query::And(flat) } else { Query::Or(flat) }
            }
            Query::Words(_) | Query::Fuzzy { .. } | Query::Ids(_) => self.clone(),
        })
    }

    fn depth_and_length(&self) -> (usize, usize) {
        let own = match self {
            Query::Words(text) | Query::Fuzzy { word: text, .. } => text.len().max(1),
            Query::Ids(_) => 1,
            _ => 0,
        };
        let children = self.children().into_iter().map(Query::depth_and_length);
        children.fold((1, own), |(depth, length), child| (depth.max(child.0 + 1), length + child.1))
    }
}

fn fill(pieces: &[Piece], value_of: &mut dyn FnMut(&Variable) -> Result<Binding>) -> Result<String> {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => Ok(text.clone()),
        Piece::Variable(variable) => match value_of(variable)? {
            Binding::Text(text) => Ok(without_wildcards(&text)),
            Binding::Query(_) => {
                Err(Error::input(format!("`${variable}` is not text, so it cannot be in a phrase"))
                    .with_help("remove the quotes around it"))
            }
        },
    });
    texts.collect()
}

/// Neither character is ever part of a token, so a blank means the same to the analyzer.
fn without_wildcards(text: &str) -> String {
    text.replace(['*', '?'], " ")
}
