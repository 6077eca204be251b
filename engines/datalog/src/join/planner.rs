//! Choosing the order of a body: every test as soon as it can run, and otherwise the atom that multiplies least.

use std::ops::Range;

use hashbrown::HashMap;

use super::Tables;
use super::plan::{Access, Extension, FoldStep, Lookup, Plan, Step};
use crate::clause::{Bound, Clause, Condition, Fold, assignment};
use crate::{Atom, Comparison, Expression, Label, Predicate, Term, Variable};

impl Plan {
    /// Plans for the rows in `ranges`, starting from the positive atom `first` if one is given.
    /// The outputs are the head's terms, then `extra`.
    pub fn new(
        clause: &Clause,
        extra: &[Variable],
        lenient: bool,
        ranges: &[Range<usize>],
        first: Option<usize>,
        tables: &mut Tables,
    ) -> Plan {
        let (indexes, fanouts, loops) = Default::default();
        let (head, variables) = (clause.head.predicate, clause.variables);
        let mut planner = Planner { tables, ranges, head, variables, indexes, fanouts, loops };
        let mut body = Body { steps: Vec::new(), bound: Bound::new(), outermost: true };
        planner.order(&clause.body, first, &mut body);
        let mut outputs: Vec<_> =
            clause.head.terms.iter().map(|&term| planner.hold(term.into(), clause.head.label, &mut body)).collect();
        outputs.extend(extra);
        let steps = body.finish(&outputs);
        let driver = steps.iter().find_map(|step| if let Step::Join(join) = step { join.lookup.range } else { None });
        let driver = driver.map(|atom| (atom, planner.loops.iter().product::<f64>() / ranges[atom].len() as f64));
        Plan { steps, outputs, variables: planner.variables as usize, lenient, indexes: planner.indexes, driver }
    }
}

struct Planner<'a, 'b> {
    tables: &'a mut Tables<'b>,
    ranges: &'a [Range<usize>],
    head: Predicate,
    variables: u32,
    indexes: Vec<(Predicate, usize)>,
    fanouts: HashMap<(Predicate, Vec<usize>, Range<usize>), f64>,
    /// The fanout of each atom placed outside aggregates.
    loops: Vec<f64>,
}

/// The body of the rule or of an aggregate, as far as it is planned.
struct Body {
    steps: Vec<Step>,
    bound: Bound,
    outermost: bool,
}

impl Planner<'_, '_> {
    fn order(&mut self, conditions: &[Condition], mut first: Option<usize>, body: &mut Body) {
        let (mut atoms, mut others) = (Vec::new(), Vec::new());
        for condition in conditions {
            match condition {
                Condition::Present(atom) => atoms.push((atom, body.outermost.then_some(atoms.len()))),
                _ => others.push(condition),
            }
        }
        others.sort_by_key(|condition| match condition {
            Condition::Compare(_) => 0,
            Condition::Absent(_) => 1,
            _ => 2,
        });
        loop {
            let ready = others.iter().position(|condition| condition.is_ready(&body.bound));
            let costs = atoms.iter().map(|&(atom, range)| self.fanout(atom, range, &body.bound));
            let costs: Vec<f64> = costs.collect();
            let cheapest = (0..atoms.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            // An atom that only filters goes before an aggregate.
            let filter_waits = cheapest.is_some_and(|atom| costs[atom] == 0.0);
            if let Some(next) = ready.filter(|&next| !(filter_waits && matches!(others[next], Condition::Fold(_)))) {
                match others.remove(next) {
                    Condition::Compare(comparison) => body.compare(comparison.clone()),
                    Condition::Fold(fold) => self.fold(fold, body),
                    Condition::Absent(atom) | Condition::Present(atom) => {
                        let lookup = self.lookup(atom, None, body);
                        body.steps.push(Step::Exists { lookup, wanted: false });
                    }
                }
            } else if let Some(next) = first.take().or(cheapest) {
                let (atom, range) = atoms.remove(next);
                self.loops.extend(range.map(|_| costs[next].max(1.0)));
                self.join(atom, range, body);
            } else {
                return;
            }
        }
    }

    /// Zero for an atom that binds nothing.
    fn fanout(&mut self, atom: &Atom, range: Option<usize>, bound: &Bound) -> f64 {
        let key = key_columns(atom, bound);
        if key.len() == atom.terms.len() {
            return 0.0;
        }
        let relation = self.tables.get(atom.predicate);
        let rows = range.map_or(0..relation.end(), |range| self.ranges[range].clone());
        let entry = self.fanouts.entry((atom.predicate, key, rows));
        *entry.or_insert_with_key(|(_, key, rows)| relation.fanout(key, rows.clone()))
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
            false => Step::Join(Extension { lookup, binds, carries: Vec::new() }),
        });
        body.steps.extend(repeats);
    }

    fn fold(&mut self, fold: &Fold, outer: &mut Body) {
        let mut body = Body { steps: Vec::new(), bound: fold.shared.iter().copied().collect(), outermost: false };
        self.order(&fold.body, None, &mut body);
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
    let is_known = |term: Term| term.constant().is_some() || term.variable().is_some_and(|v| bound.contains(&v));
    (0..atom.terms.len()).filter(|&column| is_known(atom.terms[column])).collect()
}
