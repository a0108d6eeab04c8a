//! The working of a Boolean query, told from the trace of the plan that the engine runs.

mod evidence;
mod merge;
mod order;
mod words;

pub(crate) use evidence::{deciding_leaves, evidence};
pub(crate) use merge::{Comparison, Merge, Move, Pointer, Skips};
pub(crate) use order::{Action, Reason, Step, steps};
pub(crate) use words::{Sense, Word, words};

use super::in_field;
use crate::query::Query;
use crate::search::{Operation, Trace};

/// The part of the query that a node answers, with its field.
pub(crate) fn query_of(node: &Trace) -> Query {
    in_field(node.field, node.query.clone())
}

/// A node's operator, or all of it if it is a leaf.
pub(crate) fn label(node: &Trace) -> String {
    match node.operation {
        Operation::And => "AND".to_owned(),
        Operation::Or => "OR".to_owned(),
        Operation::Not => "NOT".to_owned(),
        Operation::Lookup | Operation::Positions => query_of(node).to_string(),
    }
}

/// Every node from the top down, each with the lines that join it to the tree above it.
pub(crate) fn outline(root: &Trace) -> Vec<(String, &Trace)> {
    let (mut rows, mut waiting) = (Vec::new(), vec![(String::new(), String::new(), root)]);
    while let Some((lines, below, node)) = waiting.pop() {
        rows.push((lines, node));
        for (from_end, operand) in node.operands.iter().rev().enumerate() {
            let (branch, trunk) = if from_end == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            waiting.push((format!("{below}{branch}"), format!("{below}{trunk}"), operand));
        }
    }
    rows
}

/// A node as an operand of another.
fn bracketed(node: &Trace) -> String {
    match query_of(node) {
        query @ (Query::And(_) | Query::Or(_)) => format!("({query})"),
        query => query.to_string(),
    }
}
