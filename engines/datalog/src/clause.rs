//! Rules as the engine keeps them: checked for safety, with variables numbered densely and scopes resolved.

use hashbrown::{HashMap, HashSet};

use crate::{
    Aggregate, Atom, Comparator, Comparison, Error, Expression, Function, Label, Literal, Rule, Term, Variable,
};

/// The longest body, counting the literals inside aggregates.
pub const MAX_LITERALS: usize = 256;

pub(crate) type Bound = HashSet<Variable>;

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub head: Atom,
    pub body: Vec<Condition>,
    /// Variables are numbered below this.
    pub variables: u32,
}

/// A literal in which each wildcard of a positive atom, and each local of an aggregate, is a variable of its own.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Present(Atom),
    Absent(Atom),
    Compare(Comparison),
    Fold(Fold),
}

#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub result: Term,
    pub function: Function,
    /// The variables that come from outside.
    pub shared: Vec<Variable>,
    pub body: Vec<Condition>,
    pub label: Label,
}

impl Clause {
    /// Also gives the caller's name for each variable; `None` is a wildcard.
    ///
    /// Joins rely on the safety check: they read a binding without testing that it exists.
    pub fn new(rule: &Rule) -> Result<(Clause, Vec<Option<Variable>>), Error> {
        if size(&rule.body) > MAX_LITERALS {
            return Err(Error::RuleTooLong { at: rule.head.label });
        }
        let (mut names, mut scope) = (Names::default(), Scope::new());
        let head = names.atom(&rule.head, &mut scope);
        let body = names.body(&rule.body, &mut scope);
        let bound = names.check(&body, Bound::new())?;
        names.require(head.variables(), &bound, head.label)?;
        Ok((Clause { head, body, variables: names.0.len() as u32 }, names.0))
    }

    pub fn positive_atoms(&self) -> impl Iterator<Item = &Atom> {
        self.body.iter().filter_map(Condition::positive)
    }

    /// Every atom of the body, and whether more facts for it can only add to the head.
    pub fn dependencies(&self) -> Vec<(&Atom, bool)> {
        let monotone = |condition| matches!(condition, &Condition::Present(_));
        self.body.iter().flat_map(|part| part.atoms().into_iter().map(move |atom| (atom, monotone(part)))).collect()
    }

    /// Whether the clause can make a constant that is in no fact.
    pub fn computes(&self) -> bool {
        self.body.iter().any(|condition| match condition {
            Condition::Compare(comparison) => comparison.comparator == Comparator::Equal && comparison.has_arithmetic(),
            other => matches!(other, Condition::Fold(_)),
        })
    }
}

impl Condition {
    pub fn positive(&self) -> Option<&Atom> {
        if let Condition::Present(atom) = self { Some(atom) } else { None }
    }

    fn atoms(&self) -> Vec<&Atom> {
        match self {
            Condition::Present(atom) | Condition::Absent(atom) => vec![atom],
            Condition::Compare(_) => Vec::new(),
            Condition::Fold(fold) => fold.body.iter().flat_map(Condition::atoms).collect(),
        }
    }

    /// The variables that other conditions can see.
    pub fn variables(&self) -> Vec<Variable> {
        match self {
            Condition::Present(atom) | Condition::Absent(atom) => atom.variables().collect(),
            Condition::Compare(comparison) => comparison.variables(),
            Condition::Fold(fold) => fold.shared.iter().copied().chain(fold.result.variable()).collect(),
        }
    }

    /// The variables that must be bound first. With none missing the condition can run, and binds all the others.
    pub fn missing(&self, bound: &Bound) -> Vec<Variable> {
        let mut needed = match self {
            Condition::Present(_) => Vec::new(),
            Condition::Compare(comparison) if assignment(comparison, bound).is_some() => Vec::new(),
            Condition::Absent(_) | Condition::Compare(_) => self.variables(),
            Condition::Fold(fold) => fold.shared.clone(),
        };
        needed.retain(|variable| !bound.contains(variable));
        needed
    }

    pub fn is_ready(&self, bound: &Bound) -> bool {
        self.missing(bound).is_empty()
    }

    fn label(&self) -> Label {
        match self {
            Condition::Present(atom) | Condition::Absent(atom) => atom.label,
            Condition::Compare(comparison) => comparison.label,
            Condition::Fold(fold) => fold.label,
        }
    }
}

/// The variable that a comparison can bind now, and its value.
pub(crate) fn assignment<'a>(comparison: &'a Comparison, bound: &Bound) -> Option<(Variable, &'a Expression)> {
    let Comparison { left, comparator: Comparator::Equal, right, .. } = comparison else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(target, source)| {
        let target = target.term()?.variable().filter(|target| !bound.contains(target))?;
        source.variables().iter().all(|variable| bound.contains(variable)).then_some((target, source))
    })
}

/// The positions of the conditions that can run, each as early in its written order as it is ready.
pub(crate) fn written_order(body: &[Condition], bound: &mut Bound) -> Vec<usize> {
    let mut waiting: Vec<usize> = (0..body.len()).collect();
    let mut order = Vec::new();
    while let Some(next) = waiting.iter().position(|&position| body[position].is_ready(bound)) {
        bound.extend(body[waiting[next]].variables());
        order.push(waiting.remove(next));
    }
    order
}

fn size(body: &[Literal]) -> usize {
    body.iter().map(|literal| if let Literal::Aggregate(inner) = literal { 1 + size(&inner.body) } else { 1 }).sum()
}

type Scope = HashMap<Variable, Variable>;

/// The caller's name for each variable numbered so far.
#[derive(Default)]
struct Names(Vec<Option<Variable>>);

impl Names {
    fn fresh(&mut self, name: Option<Variable>) -> Variable {
        self.0.push(name);
        Variable(self.0.len() as u32 - 1)
    }

    fn term(&mut self, term: Term, scope: &mut Scope) -> Term {
        match term {
            Term::Variable(name) => Term::Variable(*scope.entry(name).or_insert_with(|| self.fresh(Some(name)))),
            Term::Wildcard => Term::Variable(self.fresh(None)),
            Term::Constant(_) => term,
        }
    }

    fn atom(&mut self, atom: &Atom, scope: &mut Scope) -> Atom {
        Atom { terms: atom.terms.iter().map(|&term| self.term(term, scope)).collect(), ..*atom }
    }

    fn expression(&mut self, expression: &Expression, scope: &mut Scope) -> Expression {
        match expression {
            Expression::Term(term) => self.term(*term, scope).into(),
            Expression::Binary(left, operator, right) => {
                Expression::Binary(self.expression(left, scope).into(), *operator, self.expression(right, scope).into())
            }
        }
    }

    fn body(&mut self, body: &[Literal], scope: &mut Scope) -> Vec<Condition> {
        // An aggregate shares the variables that come after it too.
        for literal in body {
            let names = match literal {
                Literal::Positive(atom) | Literal::Negative(atom) => atom.variables().collect(),
                Literal::Comparison(comparison) => comparison.variables(),
                Literal::Aggregate(aggregate) => aggregate.result.variable().into_iter().collect(),
            };
            for name in names {
                self.term(Term::Variable(name), scope);
            }
        }
        body.iter().map(|literal| self.condition(literal, scope)).collect()
    }

    fn condition(&mut self, literal: &Literal, scope: &mut Scope) -> Condition {
        match literal {
            Literal::Positive(atom) => Condition::Present(self.atom(atom, scope)),
            Literal::Negative(atom) => {
                let rename = |&term| if term == Term::Wildcard { term } else { self.term(term, scope) };
                Condition::Absent(Atom { terms: atom.terms.iter().map(rename).collect(), ..*atom })
            }
            Literal::Comparison(comparison) => Condition::Compare(Comparison {
                left: self.expression(&comparison.left, scope),
                right: self.expression(&comparison.right, scope),
                ..*comparison
            }),
            Literal::Aggregate(aggregate) => Condition::Fold(self.fold(aggregate, scope)),
        }
    }

    fn fold(&mut self, aggregate: &Aggregate, outer: &mut Scope) -> Fold {
        let result = self.term(aggregate.result, outer);
        let first_local = Variable(self.0.len() as u32);
        let scope = &mut outer.clone();
        let function = aggregate.function.map(|operand| self.expression(operand, scope));
        let body = self.body(&aggregate.body, scope);
        let operands = function.operand().into_iter().flat_map(Expression::variables);
        let mut shared: Vec<_> = body.iter().flat_map(Condition::variables).chain(operands).collect();
        shared.retain(|&variable| variable < first_local);
        shared.sort();
        shared.dedup();
        Fold { result, function, shared, body, label: aggregate.label }
    }

    /// Checks that every condition can run, and gives what is then bound.
    fn check(&self, body: &[Condition], mut bound: Bound) -> Result<Bound, Error> {
        written_order(body, &mut bound);
        // In `X = Y + 1` with neither bound, the one to blame is `Y`.
        let mut excused = bound.clone();
        for condition in body {
            match condition {
                Condition::Compare(Comparison { left, comparator: Comparator::Equal, .. }) => {
                    excused.extend(left.term().and_then(Term::variable));
                }
                Condition::Fold(fold) => excused.extend(fold.result.variable()),
                _ => {}
            }
        }
        for known in [&excused, &bound] {
            for condition in body.iter().filter(|condition| !condition.is_ready(&bound)) {
                self.require(condition.missing(&bound), known, condition.label())?;
            }
        }
        for condition in body {
            if let Condition::Fold(fold) = condition {
                let inside = self.check(&fold.body, fold.shared.iter().copied().collect())?;
                self.require(fold.function.operand().into_iter().flat_map(Expression::variables), &inside, fold.label)?;
            }
        }
        Ok(bound)
    }

    fn require(&self, variables: impl IntoIterator<Item = Variable>, bound: &Bound, at: Label) -> Result<(), Error> {
        match variables.into_iter().find(|variable| !bound.contains(variable)) {
            Some(variable) => Err(Error::Unsafe { variable: self.0[variable.0 as usize], at }),
            None => Ok(()),
        }
    }
}
