//! `explain doc=ID find`.

use indexmap::IndexSet;

use super::find::{branch, some_of};
use crate::error::Result;
use crate::index::DocId;
use crate::interp::{Table, Value, row};
use crate::search::{Operation, Searcher, Trace};
use crate::teach::working::{self, Sense};

/// A sentence, and the tree again with each node's value for this document.
pub(super) fn sections(searcher: &Searcher, trace: &Trace, doc: DocId) -> Result<[Value; 2]> {
    let mut table = Table::new(["node", "holds", "because"]);
    for (lines, node) in working::outline(trace) {
        table.push(row![branch(lines, node), node.docs.contains(doc), because(searcher, node, doc)?]);
    }
    Ok([sentence(searcher.snapshot.id(doc)?, trace, doc).into(), table.into()])
}

fn sentence(id: &str, trace: &Trace, doc: DocId) -> String {
    let leaves = working::deciding_leaves(trace, doc);
    let clauses = [(true, "has"), (false, "lacks")].into_iter().filter_map(|(holds, verb)| {
        let named = leaves.iter().filter(|leaf| leaf.docs.contains(doc) == holds);
        let names: IndexSet<String> = named.map(|leaf| working::label(leaf)).collect();
        (!names.is_empty()).then(|| format!("{verb} {}", some_of(names.iter(), names.len())))
    });
    let outcome = if trace.docs.contains(doc) { "matches" } else { "does not match" };
    format!("{id} {outcome}: it {}.", clauses.collect::<Vec<_>>().join(" and "))
}

fn because(searcher: &Searcher, node: &Trace, doc: DocId) -> Result<String> {
    if !node.operands.is_empty() {
        let holding = node.operands.iter().filter(|operand| operand.docs.contains(doc)).count();
        return Ok(match node.operation {
            Operation::Not => format!("its operand is {}", holding == 1),
            _ => format!("true operands: {holding} of {}", node.operands.len()),
        });
    }
    let mut words = working::evidence(searcher, node, doc)?;
    words.retain(|(word, _)| !matches!(word.sense, Sense::Skipped));
    let places = words.iter().map(|(word, positions)| match &positions[..] {
        [] => format!("no {}", word.query),
        _ => format!("{} at {}", word.query, some_of(positions.iter(), positions.len())),
    });
    let is_misplaced = node.operation == Operation::Positions
        && !node.docs.contains(doc)
        && words.iter().all(|(_, positions)| !positions.is_empty());
    let lead = if is_misplaced { "the words are there, but not so placed: " } else { "" };
    Ok(lead.to_owned() + &places.collect::<Vec<_>>().join("; "))
}
