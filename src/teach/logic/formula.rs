//! A query as a formula over numbered atoms.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::atom::{Atom, Claim, Phrase, Slot};
use crate::error::{Error, Result};
use crate::query::{Field, Query};
use crate::search::{Reading, readings};
use crate::teach::in_field;
use crate::text::{Analyzer, Term};

/// Work on a diagram recurses once for each atom.
const MAX_ATOMS: usize = 500;
/// Phrases are compared with each other at every offset.
const MAX_PHRASE: usize = 100;

#[derive(Debug)]
pub(super) enum Formula {
    Atom(usize),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    pub fn holds(&self, is_true: &impl Fn(usize) -> bool) -> bool {
        match self {
            Self::Atom(atom) => is_true(*atom),
            Self::Not(inner) => !inner.holds(is_true),
            Self::All(operands) => operands.iter().all(|operand| operand.holds(is_true)),
            Self::Any(operands) => operands.iter().any(|operand| operand.holds(is_true)),
        }
    }
}

/// The atoms of some queries, numbered in order of first appearance.
pub(super) struct Atoms<'a> {
    pub analyzer: &'a Analyzer,
    /// Each with the query that first said it.
    pub known: IndexMap<Atom, Query>,
    /// A word for each term, since a stem need not be its own stem.
    pub words: HashMap<Term, String>,
}

impl<'a> Atoms<'a> {
    pub fn new(analyzer: &'a Analyzer) -> Self {
        Self { analyzer, known: IndexMap::new(), words: HashMap::default() }
    }

    /// As in a search, a part with no letters or digits is left out, and nothing at all matches nothing.
    pub fn formula(&mut self, query: &Query) -> Result<Formula> {
        Ok(self.read(query, None)?.unwrap_or(Formula::Any(Vec::new())))
    }

    pub fn number(&mut self, atom: Atom, spelling: Query) -> Result<usize> {
        let entry = self.known.entry(atom);
        let number = entry.index();
        if number == MAX_ATOMS {
            return Err(Error::input(format!(
                "wiq reasons about at most {MAX_ATOMS} different words and phrases at once"
            )));
        }
        entry.or_insert(spelling);
        Ok(number)
    }

    fn read(&mut self, query: &Query, field: Option<Field>) -> Result<Option<Formula>> {
        Ok(match (query, field) {
            (Query::Field(field, inner), _) => self.read(inner, Some(*field))?,
            (Query::Not(inner), _) => self.read(inner, field)?.map(|inner| Formula::Not(Box::new(inner))),
            (Query::And(operands), _) => self.read_all(operands, field)?.map(Formula::All),
            (Query::Or(operands), _) => self.read_all(operands, field)?.map(Formula::Any),
            (Query::Ids(ids), _) => Some(self.atom(None, Claim::Among(ids.to_vec()), query.clone())?),
            (_, Some(Field::Site | Field::Cluster)) => {
                let name = if let Query::Words(name) = query { name.clone() } else { query.to_string() };
                Some(self.atom(field, Claim::Named(name.to_lowercase()), query.clone())?)
            }
            (Query::Near { left, right, distance }, _) => self.near(left, right, *distance, field)?,
            _ => {
                let phrase = self.phrase(query)?;
                phrase.map(|phrase| self.atom(field, Claim::Phrase(phrase), query.clone())).transpose()?
            }
        })
    }

    fn read_all(&mut self, operands: &[Query], field: Option<Field>) -> Result<Option<Vec<Formula>>> {
        let formulas = operands.iter().filter_map(|operand| self.read(operand, field).transpose());
        Ok(Some(formulas.collect::<Result<Vec<_>>>()?).filter(|formulas| !formulas.is_empty()))
    }

    fn atom(&mut self, field: Option<Field>, claim: Claim, query: Query) -> Result<Formula> {
        self.number(Atom { field, claim }, in_field(field, query)).map(Formula::Atom)
    }

    /// `(a OR b) /3 c` is `a /3 c OR b /3 c`.
    fn near(
        &mut self,
        left: &Query,
        right: &Query,
        distance: u32,
        field: Option<Field>,
    ) -> Result<Option<Formula>> {
        let (lefts, rights) = (self.alternatives(left)?, self.alternatives(right)?);
        if lefts.is_empty() || rights.is_empty() {
            return self.read(if lefts.is_empty() { right } else { left }, field);
        }
        let mut pairs = Vec::new();
        for (a, left) in &lefts {
            for (b, right) in &rights {
                let claim = Claim::Near([a.min(b).clone(), a.max(b).clone()], distance);
                let [left, right] = [left, right].map(|side| Box::new(side.clone()));
                pairs.push(self.atom(field, claim, Query::Near { left, right, distance })?);
            }
        }
        Ok(Some(Formula::Any(pairs)))
    }

    fn alternatives(&mut self, query: &Query) -> Result<IndexMap<Phrase, Query>> {
        let Query::Or(operands) = query else {
            return Ok(self.phrase(query)?.map(|phrase| (phrase, query.clone())).into_iter().collect());
        };
        operands.iter().try_fold(IndexMap::new(), |mut all, operand| {
            all.extend(self.alternatives(operand)?);
            Ok(all)
        })
    }

    fn phrase(&mut self, query: &Query) -> Result<Option<Phrase>> {
        let readings = match query {
            Query::Words(text) => readings(self.analyzer, text, None),
            Query::Fuzzy { word, distance } => readings(self.analyzer, word, Some(*distance)),
            _ => return Err(Error::input(format!("`{query}` is no word or phrase"))),
        };
        if readings.len() > MAX_PHRASE {
            return Err(Error::input(format!("wiq reasons about phrases of at most {MAX_PHRASE} words")));
        }
        let slot = |reading| match reading {
            Reading::Token(token) => {
                let term = self.analyzer.term(&self.analyzer.normalize(token));
                self.words.entry(term.clone()).or_insert_with(|| token.to_owned());
                Slot::Term(term)
            }
            Reading::Wildcard(pattern) => Slot::Wildcard(pattern.as_str().to_owned()),
            Reading::Fuzzy(word, distance) => Slot::Fuzzy(word, distance),
        };
        Ok(Some(readings.into_iter().map(slot).collect::<Phrase>()).filter(|phrase| !phrase.is_empty()))
    }
}
