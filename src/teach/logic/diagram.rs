//! Reduced ordered binary decision diagrams: two formulas mean the same exactly when they are one node.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::formula::Formula;

/// Some formulas have diagrams of exponential size, so the steps of all operations together are bounded.
const MAX_STEPS: usize = 500_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node(u32);

pub(super) const FALSE: Node = Node(0);
pub(super) const TRUE: Node = Node(1);

/// An atom, or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Literal {
    pub atom: usize,
    pub negated: bool,
}

/// The work outgrew its bound.
#[derive(Debug)]
pub(super) struct TooLarge;

pub(super) type Bounded<T> = Result<T, TooLarge>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Branch {
    atom: usize,
    if_false: Node,
    if_true: Node,
}

pub(super) struct Diagram {
    branches: IndexSet<Branch, foldhash::fast::RandomState>,
    choices: HashMap<[Node; 3], Node>,
}

impl Diagram {
    pub fn new() -> Self {
        // The constants test an atom that comes after every real one.
        let constant = |node| Branch { atom: usize::MAX, if_false: node, if_true: node };
        Self { branches: [FALSE, TRUE].map(constant).into_iter().collect(), choices: HashMap::default() }
    }

    pub fn atom(&mut self, atom: usize) -> Node {
        self.branch(atom, FALSE, TRUE)
    }

    /// `formula`, with `leaves[n]` in the place of atom n.
    pub fn build(&mut self, formula: &Formula, leaves: &[Node]) -> Bounded<Node> {
        let (operands, start, join): (_, _, fn(&mut Self, Node, Node) -> _) = match formula {
            Formula::Atom(atom) => return Ok(leaves[*atom]),
            Formula::Not(inner) => return self.build(inner, leaves).and_then(|inner| self.not(inner)),
            Formula::All(operands) => (operands, TRUE, Self::and),
            Formula::Any(operands) => (operands, FALSE, Self::or),
        };
        // Later atoms lie deeper, so from the right each step only adds to the top.
        operands.iter().try_rfold(start, |rest, operand| {
            let operand = self.build(operand, leaves)?;
            join(self, operand, rest)
        })
    }

    pub fn not(&mut self, a: Node) -> Bounded<Node> {
        self.choose(a, FALSE, TRUE)
    }

    pub fn and(&mut self, a: Node, b: Node) -> Bounded<Node> {
        self.choose(a, b, FALSE)
    }

    pub fn or(&mut self, a: Node, b: Node) -> Bounded<Node> {
        self.choose(a, TRUE, b)
    }

    pub fn and_not(&mut self, a: Node, b: Node) -> Bounded<Node> {
        self.choose(b, FALSE, a)
    }

    /// At most `limit` ways to make `node` true, each as the atoms that are true. The first has no
    /// atom to spare.
    pub fn models(&self, node: Node, limit: usize) -> Vec<Vec<usize>> {
        let (mut models, mut waiting) = (Vec::new(), vec![(node, Vec::new())]);
        while let Some((node, atoms)) = waiting.pop().filter(|_| models.len() < limit) {
            match node {
                FALSE => {}
                TRUE => models.push(atoms),
                _ => {
                    let Branch { atom, if_false, if_true } = self.branches[node.0 as usize];
                    waiting.extend([(if_true, [&atoms[..], &[atom]].concat()), (if_false, atoms)]);
                }
            }
        }
        models
    }

    /// At most `limit` conjunctions whose OR is `node`, with no conjunction and no literal to spare.
    pub fn conjunctions(&mut self, node: Node, limit: usize) -> Bounded<Vec<Vec<Literal>>> {
        let mut cover = Cover { diagram: self, prefix: Vec::new(), conjunctions: Vec::new(), limit };
        cover.between(node, node)?;
        Ok(cover.conjunctions)
    }

    fn branch(&mut self, atom: usize, if_false: Node, if_true: Node) -> Node {
        if if_false == if_true {
            return if_true;
        }
        Node(self.branches.insert_full(Branch { atom, if_false, if_true }).0 as u32)
    }

    /// The first atom that any of `nodes` tests, and what they become when it is false and when it is true.
    fn split<const N: usize>(&self, nodes: [Node; N]) -> (usize, [Node; N], [Node; N]) {
        let branches = nodes.map(|node| (node, self.branches[node.0 as usize]));
        let atom = branches.iter().fold(usize::MAX, |first, (_, branch)| first.min(branch.atom));
        let if_false =
            branches.map(|(node, branch)| if branch.atom == atom { branch.if_false } else { node });
        let if_true = branches.map(|(node, branch)| if branch.atom == atom { branch.if_true } else { node });
        (atom, if_false, if_true)
    }

    /// If `test` then `yes`, else `no`.
    fn choose(&mut self, test: Node, yes: Node, no: Node) -> Bounded<Node> {
        match (test, yes, no) {
            (TRUE, ..) => return Ok(yes),
            (FALSE, ..) => return Ok(no),
            (_, TRUE, FALSE) => return Ok(test),
            _ if yes == no => return Ok(yes),
            _ if let Some(&known) = self.choices.get(&[test, yes, no]) => return Ok(known),
            _ if self.choices.len() >= MAX_STEPS => return Err(TooLarge),
            _ => {}
        }
        let (atom, low, high) = self.split([test, yes, no]);
        let (if_false, if_true) =
            (self.choose(low[0], low[1], low[2])?, self.choose(high[0], high[1], high[2])?);
        let node = self.branch(atom, if_false, if_true);
        self.choices.insert([test, yes, no], node);
        Ok(node)
    }
}

/// Minato and Morreale's irredundant sum of products.
struct Cover<'a> {
    diagram: &'a mut Diagram,
    /// The literals that the conjunctions now being found start with.
    prefix: Vec<Literal>,
    conjunctions: Vec<Vec<Literal>>,
    limit: usize,
}

impl Cover<'_> {
    /// Adds conjunctions that cover all of `must` and stay within `may`, and gives their OR.
    fn between(&mut self, must: Node, may: Node) -> Bounded<Node> {
        if must == FALSE {
            return Ok(FALSE);
        } else if may == TRUE {
            self.conjunctions.push(self.prefix.clone());
            return if self.conjunctions.len() > self.limit { Err(TooLarge) } else { Ok(TRUE) };
        }
        let (atom, [must_low, may_low], [must_high, may_high]) = self.diagram.split([must, may]);
        // First what only a conjunction with this atom can cover, then the rest without it.
        let only_high = self.diagram.and_not(must_high, may_low)?;
        let high = self.after(Literal { atom, negated: false }, only_high, may_high)?;
        let only_low = self.diagram.and_not(must_low, may_high)?;
        let low = self.after(Literal { atom, negated: true }, only_low, may_low)?;
        let left = [self.diagram.and_not(must_low, low)?, self.diagram.and_not(must_high, high)?];
        let (must, may) = (self.diagram.or(left[0], left[1])?, self.diagram.and(may_low, may_high)?);
        let (with_atom, without) = (self.diagram.branch(atom, low, high), self.between(must, may)?);
        self.diagram.or(with_atom, without)
    }

    fn after(&mut self, literal: Literal, must: Node, may: Node) -> Bounded<Node> {
        self.prefix.push(literal);
        let covered = self.between(must, may);
        self.prefix.pop();
        covered
    }
}
