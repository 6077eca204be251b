//! Turning a body into steps: its atoms in the cheapest order, and every other condition as soon as it can run.

use std::ops::Range;

use super::Tables;
use super::order::{self, History, Order, Origins, Source};
use super::plan::{Access, Extension, FoldStep, Lookup, Plan, SieveKey, Step};
use crate::clause::{Bound, Clause, Condition, Fold, assignment, written_order};
use crate::{Atom, Comparison, Expression, Label, Predicate, Term, Variable};

impl Plan {
    /// Plans for the rows in `ranges`.
    /// The outputs are the head's terms, then `extra`.
    pub fn new(
        clause: &Clause,
        extra: &[Variable],
        lenient: bool,
        ranges: &[Range<usize>],
        history: History,
        tables: &mut Tables,
    ) -> Plan {
        let (head, variables) = (clause.head.predicate, clause.variables);
        let mut planner = Planner { tables, ranges, head, variables, indexes: Vec::new() };
        let mut body = Body { steps: Vec::new(), bound: Bound::new(), outermost: true };
        let order = planner.place(&clause.body, history, &mut body);
        let mut outputs: Vec<_> =
            clause.head.terms.iter().map(|&term| planner.hold(term.into(), clause.head.label, &mut body)).collect();
        outputs.extend(extra);
        let mut steps = body.finish(&outputs);
        offer_sieves(&mut steps, clause, &order);
        let driver = steps.iter().find_map(|step| if let Step::Join(join) = step { join.lookup.range } else { None });
        let driver = driver.map(|atom| (atom, f64::max(order.cost / ranges[atom].len() as f64, 1.0)));
        Plan {
            steps,
            outputs,
            arity: clause.head.terms.len(),
            variables: planner.variables as usize,
            lenient,
            indexes: planner.indexes,
            regret: order.regret,
            driver,
        }
    }
}

/// The least fanout that is worth a sieve, in the last atom and in an earlier one, whose repeats are multiplied.
const SIEVED_FANOUT: [f64; 2] = [16.0, 3.0];

/// Marks the steps that bind one variable to many values, once some other is no longer needed.
fn offer_sieves(steps: &mut [Step], clause: &Clause, order: &Order) {
    let (atoms, mut met) = (Vec::from_iter(clause.positive_atoms()), Bound::new());
    let mut joins =
        steps.iter_mut().filter_map(|step| if let Step::Join(join) = step { Some(join) } else { None }).peekable();
    for (place, (&atom, &fanout)) in order.atoms.iter().zip(&order.fanouts).enumerate() {
        met.extend(atoms[atom].variables());
        let Some(join) = joins.next_if(|join| join.lookup.range == Some(atom)) else { continue };
        let (Access::Index(index), &[(_, bound)]) = (join.lookup.access, &join.binds[..]) else { continue };
        let variables = join.carries.iter().copied().chain([bound]).collect();
        let key = SieveKey { atom, index, variables, is_last: place + 1 == atoms.len() };
        let drops_some = met.iter().any(|variable| !key.variables.contains(variable));
        // The plan's own variables mean something else in the next plan.
        let is_portable = key.variables.iter().all(|variable| variable.0 < clause.variables);
        let is_wide = fanout >= SIEVED_FANOUT[usize::from(!key.is_last)];
        join.sieve = (place > 0 && drops_some && is_portable && is_wide).then_some(key);
    }
}

struct Planner<'a, 'b> {
    tables: &'a mut Tables<'b>,
    ranges: &'a [Range<usize>],
    head: Predicate,
    variables: u32,
    indexes: Vec<(Predicate, usize)>,
}

/// The body of the rule or of an aggregate, as far as it is planned.
struct Body {
    steps: Vec<Step>,
    bound: Bound,
    outermost: bool,
}

impl Planner<'_, '_> {
    /// Adds the steps for the conditions, and gives the order of their atoms.
    fn place(&mut self, conditions: &[Condition], history: History, body: &mut Body) -> Order {
        let (mut atoms, mut others) = (Vec::new(), Vec::new());
        for condition in conditions {
            match condition {
                Condition::Present(atom) => atoms.push(atom),
                _ => others.push(condition.clone()),
            }
        }
        others.sort_by_key(|condition| match condition {
            Condition::Compare(_) => 0,
            Condition::Absent(_) => 1,
            _ => 2,
        });
        let order = self.order(&atoms, &others, history, body);
        for &position in &order.atoms {
            // An atom that only filters goes before an aggregate.
            let filters = key_columns(atoms[position], &body.bound).len() == atoms[position].terms.len();
            self.place_ready(&mut others, !filters, body);
            self.join(atoms[position], body.outermost.then_some(position), body);
        }
        self.place_ready(&mut others, true, body);
        order
    }

    fn order(&self, atoms: &[&Atom], others: &[Condition], history: History, body: &Body) -> Order {
        let source = |position: usize| {
            let (atom, relation) = (atoms[position], self.tables.get(atoms[position].predicate));
            Source {
                atom,
                relation,
                has_set: atom.predicate != self.head,
                rows: if body.outermost { self.ranges[position].clone() } else { 0..relation.end() },
            }
        };
        let sources: Vec<_> = (0..atoms.len()).map(source).collect();
        let close = |known: &mut Origins| {
            let mut bound = known.keys().copied().collect();
            written_order(others, &mut bound);
            bound.into_iter().for_each(|variable| _ = known.entry(variable).or_default());
        };
        order::choose(&sources, body.bound.iter().map(|&variable| (variable, None)).collect(), history, &close)
    }

    fn place_ready(&mut self, others: &mut Vec<Condition>, folds: bool, body: &mut Body) {
        let allowed = |condition: &Condition| folds || !matches!(condition, Condition::Fold(_));
        while let Some(next) = others.iter().position(|condition| allowed(condition) && condition.is_ready(&body.bound))
        {
            match others.remove(next) {
                Condition::Compare(comparison) => body.compare(comparison),
                Condition::Fold(fold) => self.fold(&fold, body),
                Condition::Absent(atom) | Condition::Present(atom) => {
                    let lookup = self.lookup(&atom, None, body);
                    body.steps.push(Step::Exists { lookup, wanted: false });
                }
            }
        }
    }

    fn lookup(&mut self, atom: &Atom, range: Option<usize>, body: &mut Body) -> Lookup {
        let (predicate, columns) = (atom.predicate, key_columns(atom, &body.bound));
        // The head's set is changing while the join runs.
        let access = if columns.len() == atom.terms.len() && predicate != self.head {
            Access::Set
        } else if columns.is_empty() {
            Access::Scan
        } else {
            let index = self.tables.get_mut(predicate).index_on(&columns);
            self.indexes.push((predicate, index));
            Access::Index(index)
        };
        let key = columns.iter().map(|&column| self.hold(atom.terms[column].into(), atom.label, body)).collect();
        Lookup { predicate, access, key, range }
    }

    fn join(&mut self, atom: &Atom, range: Option<usize>, body: &mut Body) {
        let key = key_columns(atom, &body.bound);
        let lookup = self.lookup(atom, range, body);
        let (mut binds, mut repeats) = (Vec::new(), Vec::new());
        for (column, &term) in atom.terms.iter().enumerate().filter(|(column, _)| !key.contains(column)) {
            let variable = term.variable().filter(|&variable| body.bound.insert(variable)).unwrap_or_else(|| {
                let repeat = self.fresh();
                repeats.push(Step::Test(Comparison::equal(term, Term::Variable(repeat), atom.label)));
                repeat
            });
            binds.push((column, variable));
        }
        body.steps.push(match binds.is_empty() {
            true => Step::Exists { lookup, wanted: true },
            false => Step::Join(Extension { lookup, binds, carries: Vec::new(), sieve: None }),
        });
        body.steps.extend(repeats);
    }

    fn fold(&mut self, fold: &Fold, outer: &mut Body) {
        let mut body = Body { steps: Vec::new(), bound: fold.shared.iter().copied().collect(), outermost: false };
        self.place(&fold.body, History::default(), &mut body);
        let function =
            fold.function.map(|value| Term::Variable(self.hold(value.clone(), fold.label, &mut body)).into());
        let (group, target, label) = (self.fresh(), self.fresh(), fold.label);
        let outputs: Vec<_> = function.operand().into_iter().flat_map(Expression::variables).chain([group]).collect();
        let steps = body.finish(&outputs);
        outer.steps.push(Step::Fold(FoldStep { function, shared: fold.shared.clone(), group, steps, target, label }));
        outer.bound.insert(target);
        outer.compare(Comparison::equal(fold.result, Term::Variable(target), label));
    }

    /// A variable that holds the value, since steps read only columns.
    fn hold(&mut self, value: Expression, label: Label, body: &mut Body) -> Variable {
        value.term().and_then(Term::variable).unwrap_or_else(|| {
            let target = self.fresh();
            body.steps.push(Step::Assign { target, value, label });
            target
        })
    }

    fn fresh(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }
}

impl Body {
    fn compare(&mut self, comparison: Comparison) {
        match assignment(&comparison, &self.bound) {
            Some((target, value)) => {
                self.steps.push(Step::Assign { target, value: value.clone(), label: comparison.label });
                self.bound.insert(target);
            }
            None => self.steps.push(Step::Test(comparison)),
        }
    }

    /// Makes each join copy only the columns that something later reads.
    fn finish(mut self, outputs: &[Variable]) -> Vec<Step> {
        let mut needed = outputs.to_vec();
        for step in self.steps.iter_mut().rev() {
            let written = step.writes();
            if let Step::Join(join) = step {
                join.binds.retain(|(_, variable)| needed.contains(variable));
                join.carries = needed.iter().copied().filter(|variable| !written.contains(variable)).collect();
                join.carries.sort();
                join.carries.dedup();
                // An aggregate counts every match, but a head needs only one.
                if join.binds.is_empty() && self.outermost {
                    *step = Step::Exists { lookup: join.lookup.clone(), wanted: true };
                }
            }
            needed.retain(|variable| !written.contains(variable));
            needed.extend(step.reads());
        }
        self.steps
    }
}

fn key_columns(atom: &Atom, bound: &Bound) -> Vec<usize> {
    atom.key_columns(|variable| bound.contains(&variable))
}
