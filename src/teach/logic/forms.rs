//! Truth tables and normal forms. Both take a query's atoms to be independent of each other.

use super::diagram::{Bounded, Diagram, Literal, TooLarge};
use super::formula::{Atoms, Formula};
use crate::error::{Error, Result};
use crate::query::Query;
use crate::text::Analyzer;

const MAX_COLUMNS: usize = 16;
const MAX_CLAUSES: usize = 1024;

pub(crate) struct TruthTable {
    pub atoms: Vec<Query>,
    /// The atoms' values and then the query's, counting in binary from all false.
    pub rows: Vec<(Vec<bool>, bool)>,
}

pub(crate) fn truth_table(query: &Query, analyzer: &Analyzer) -> Result<TruthTable> {
    let (atoms, formula) = read(query, analyzer)?;
    let columns = atoms.len();
    if columns > MAX_COLUMNS {
        return Err(Error::input(format!(
            "the query has {columns} different words and phrases, and a truth table may have {MAX_COLUMNS}"
        ))
        .with_help("each one doubles the rows; `normal` and `equivalent` take longer queries"));
    }
    let row = |number: u32| {
        let values: Vec<bool> = (0..columns).rev().map(|bit| number >> bit & 1 == 1).collect();
        let result = formula.holds(&|atom| values[atom]);
        (values, result)
    };
    Ok(TruthTable { atoms, rows: (0..1 << columns).map(row).collect() })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// An AND of ORs.
    Conjunctive,
    /// An OR of ANDs.
    Disjunctive,
}

/// No clause and no literal can be left out of the result.
pub(crate) fn normal_form(query: &Query, form: Form, analyzer: &Analyzer) -> Result<Query> {
    let (atoms, formula) = read(query, analyzer)?;
    let clauses = clauses(&formula, atoms.len(), form).map_err(|TooLarge| {
        Error::input("that normal form is too large to work out")
            .with_help(format!("it may have at most {MAX_CLAUSES} clauses; the other form may be shorter"))
    })?;
    let literal = |&Literal { atom, negated }: &Literal| match atoms[atom].clone() {
        atom if negated => Query::Not(Box::new(atom)),
        atom => atom,
    };
    let [outer, inner]: [Connective; 2] = match form {
        Form::Conjunctive => [Query::And, Query::Or],
        Form::Disjunctive => [Query::Or, Query::And],
    };
    // The language has no constants, so true is `a OR NOT a` and false is `a AND NOT a`.
    let both_ways = [false, true].map(|negated| literal(&Literal { atom: 0, negated }));
    Ok(match &clauses[..] {
        [] => inner(both_ways.into()),
        [only] if only.is_empty() => outer(both_ways.into()),
        _ => joined(outer, clauses.iter().map(|clause| joined(inner, clause.iter().map(literal)))),
    })
}

type Connective = fn(Vec<Query>) -> Query;

fn joined(connective: Connective, operands: impl Iterator<Item = Query>) -> Query {
    <[Query; 1]>::try_from(operands.collect::<Vec<_>>()).map_or_else(connective, |[only]| only)
}

fn clauses(formula: &Formula, atoms: usize, form: Form) -> Bounded<Vec<Vec<Literal>>> {
    let mut diagram = Diagram::new();
    let leaves: Vec<_> = (0..atoms).map(|atom| diagram.atom(atom)).collect();
    let node = diagram.build(formula, &leaves)?;
    let mut clauses = match form {
        Form::Disjunctive => diagram.conjunctions(node, MAX_CLAUSES)?,
        // By De Morgan, each way for the query to fail is one clause, negated.
        Form::Conjunctive => {
            let failure = diagram.not(node)?;
            let mut clauses = diagram.conjunctions(failure, MAX_CLAUSES)?;
            clauses.iter_mut().flatten().for_each(|literal| literal.negated ^= true);
            clauses
        }
    };
    clauses.sort();
    Ok(clauses)
}

/// There is at least one atom.
fn read(query: &Query, analyzer: &Analyzer) -> Result<(Vec<Query>, Formula)> {
    let mut atoms = Atoms::new(analyzer);
    let formula = atoms.formula(query)?;
    if atoms.known.is_empty() {
        return Err(Error::input(format!("`{query}` has no letters or digits")));
    }
    Ok((atoms.known.into_values().collect(), formula))
}
