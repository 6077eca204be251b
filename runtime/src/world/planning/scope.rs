//! Numbers the variables of an action or a rule as the planner wants them.

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use pat_datalog::{Comparator, Comparison, Expression, Literal, Term, Variable};
use pat_planner::MAX_VARIABLES;

use crate::error::{Result, fail};

/// The named variables come first, then one for each `_` of a positive atom.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// Those that a positive atom binds, in order of first appearance.
    pub named: IndexSet<Variable, FixedState>,
    /// The number of variables of both kinds.
    pub parameters: u16,
    /// A variable that only `=` binds stands for the other side.
    aliases: IndexMap<Variable, Term, FixedState>,
}

/// The two sides of a comparison that has no arithmetic.
pub(super) fn sides(comparison: &Comparison) -> Option<[Term; 2]> {
    match (&comparison.left, &comparison.right) {
        (Expression::Term(left), Expression::Term(right)) => Some([*left, *right]),
        _ => None,
    }
}

/// `None` if the literal has arithmetic or an aggregate, which the planner lacks.
pub(super) fn terms(literal: &Literal) -> Option<Vec<Term>> {
    match literal {
        Literal::Positive(atom) | Literal::Negative(atom) => Some(atom.terms.clone()),
        Literal::Comparison(comparison) => sides(comparison).map(Vec::from),
        Literal::Aggregate(_) => None,
    }
}

impl Scope {
    pub fn of(body: &[Literal]) -> Result<Scope> {
        let flatten = |literal| terms(literal).unwrap_or_default();
        let positive =
            Vec::from_iter(body.iter().filter(|part| matches!(part, Literal::Positive(_))).flat_map(flatten));
        let all = Vec::from_iter(body.iter().flat_map(flatten));
        let wildcards = |terms: &[Term]| terms.iter().filter(|&&term| term == Term::Wildcard).count();
        let mut named = IndexSet::from_iter(all.iter().filter_map(|term| term.variable()));
        if named.len() + wildcards(&all) > MAX_VARIABLES {
            fail!("there are more than {MAX_VARIABLES} variables, which is the planner's limit");
        }
        named.retain(|&variable| positive.contains(&Term::Variable(variable)));
        let parameters = (named.len() + wildcards(&positive)) as u16;
        let mut scope = Scope { named, parameters, aliases: IndexMap::default() };
        while let Some((variable, term)) = body.iter().find_map(|literal| scope.new_alias(literal)) {
            scope.aliases.insert(variable, term);
        }
        Ok(scope)
    }

    fn new_alias(&self, literal: &Literal) -> Option<(Variable, Term)> {
        let Literal::Comparison(equation @ Comparison { comparator: Comparator::Equal, .. }) = literal else {
            return None;
        };
        let [left, right] = sides(equation)?;
        let (unknown, known) = if self.resolve(left).is_none() { (left, right) } else { (right, left) };
        unknown.variable().filter(|_| self.resolve(unknown).is_none()).zip(self.resolve(known))
    }

    /// The constant or the named variable that a term stands for. `None` if nothing gives it a value.
    pub fn resolve(&self, term: Term) -> Option<Term> {
        match term {
            Term::Variable(variable) if !self.named.contains(&variable) => self.aliases.get(&variable).copied(),
            Term::Wildcard => None,
            _ => Some(term),
        }
    }
}
