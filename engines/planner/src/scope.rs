//! Checks that every variable has a value wherever it is used. Grounding relies on this.

use crate::outcome::{Fault, Place, TaskError};
use crate::task::{Action, Amount, Atom, Condition, Rule, Task, Term, Variable, binder};

/// The most variables in scope at once. A join recurses once for each.
pub const MAX_VARIABLES: usize = 500;

/// Returns a number above that of every variable.
pub fn check(task: &Task) -> Result<usize, TaskError> {
    let mut scope = Scope::default();
    for (index, action) in task.actions.iter().enumerate() {
        scope.action(action).map_err(|fault| TaskError { place: Place::Action(index), fault })?;
    }
    for (index, rule) in task.rules.iter().enumerate() {
        scope.rule(rule).map_err(|fault| TaskError { place: Place::Rule(index), fault })?;
    }
    scope.condition(&task.goal).map_err(|fault| TaskError { place: Place::Goal, fault })?;
    Ok(scope.count)
}

/// Whether `condition` uses no free variable besides `bound`.
pub fn is_closed(condition: &Condition, bound: Vec<Variable>) -> bool {
    Scope { bound, count: 0 }.condition(condition).is_ok()
}

#[derive(Default)]
struct Scope {
    bound: Vec<Variable>,
    count: usize,
}

type Checked = Result<(), Fault>;

impl Scope {
    fn action(&mut self, action: &Action) -> Checked {
        self.within((0..action.parameters).map(Variable), &action.precondition, |scope| {
            for effect in &action.effects {
                scope.within(effect.variables.iter().copied(), &effect.condition, |scope| {
                    effect.add.iter().chain(&effect.delete).try_for_each(|atom| scope.atom(atom))
                })?;
            }
            let amounts = action.updates.iter().map(|update| &update.amount);
            amounts.chain(&action.cost).try_for_each(|&amount| scope.amount(amount))
        })
    }

    fn rule(&mut self, rule: &Rule) -> Checked {
        self.within((0..rule.variables).map(Variable), &rule.body, |scope| scope.atom(&rule.head))
    }

    /// Checks `condition`, which must bind `variables`, and then the `rest` of their scope.
    fn within(
        &mut self,
        variables: impl Iterator<Item = Variable>,
        condition: &Condition,
        rest: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked {
        let outer = self.bound.len();
        let conjuncts = condition.conjuncts();
        for variable in variables {
            if self.bound.len() == MAX_VARIABLES {
                return Err(Fault::TooManyVariables);
            }
            if self.bound.contains(&variable) {
                return Err(Fault::Rebound(variable));
            }
            if !conjuncts.iter().filter_map(binder).any(|atom| atom.arguments.contains(&Term::Variable(variable))) {
                return Err(Fault::Unbound(variable));
            }
            self.bound.push(variable);
            self.count = self.count.max(usize::from(variable.0) + 1);
        }
        self.condition(condition)?;
        rest(self)?;
        self.bound.truncate(outer);
        Ok(())
    }

    fn condition(&mut self, condition: &Condition) -> Checked {
        match condition {
            Condition::Atom(atom) => self.atom(atom),
            Condition::Compare(left, _, right) => self.term(*left).and(self.term(*right)),
            Condition::Fluent(_, _, amount) => self.amount(*amount),
            Condition::Not(inner) => self.condition(inner),
            Condition::And(parts) | Condition::Or(parts) => parts.iter().try_for_each(|part| self.condition(part)),
            Condition::Exists(variables, body) => self.within(variables.iter().copied(), body, |_| Ok(())),
        }
    }

    fn atom(&self, atom: &Atom) -> Checked {
        atom.arguments.iter().try_for_each(|&term| self.term(term))
    }

    fn amount(&self, amount: Amount) -> Checked {
        amount.term().map_or(Ok(()), |term| self.term(term))
    }

    fn term(&self, term: Term) -> Checked {
        match term {
            Term::Variable(variable) if !self.bound.contains(&variable) => Err(Fault::Unbound(variable)),
            _ => Ok(()),
        }
    }
}
