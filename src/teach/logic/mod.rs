//! Queries as propositional logic, with no collection in sight.
//!
//! A query becomes a formula over atoms: its words, phrases and proximities as the analyzer reads
//! them. A decision diagram of that formula gives its normal forms and decides equivalence.

mod atom;
mod diagram;
mod equivalence;
mod forms;
mod formula;
mod specimen;
#[cfg(test)]
mod tests;

pub(crate) use equivalence::{Side, Verdict, compare};
pub(crate) use forms::{Form, TruthTable, normal_form, truth_table};
pub(crate) use specimen::Specimen;
