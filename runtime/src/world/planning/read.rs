//! Reads actions and requests for a plan from PatLang values.

use pat_compiler::rules::{self, Literal, WILDCARD};
use pat_datalog::{Atom, Term};
use pat_planner::{Comparison, MAX_COST, Operation};

use super::scope::{Scope, terms};
use super::{Action, Amount, Numeric};
use crate::error::{Error, Fault, Result, fail, suggestion};
use crate::hosts::{FromValue, options};
use crate::value::{List, Text, Value};
use crate::world::World;
use crate::world::logic::{Logic, values};

const DEFAULT_MAX_STATES: usize = 2_000_000;

pub(super) const COMPARISONS: [(&str, Comparison); 6] = [
    ("<", Comparison::Less),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    (">=", Comparison::AtLeast),
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
];

const OPERATIONS: [(&str, Operation); 5] = [
    ("=", Operation::Assign),
    ("+=", Operation::Add),
    ("-=", Operation::Subtract),
    ("*=", Operation::Multiply),
    ("/=", Operation::Divide),
];

/// An action as a script gives it.
pub struct Definition {
    pub name: Text,
    pub precondition: List,
    pub tests: List,
    pub add: List,
    pub delete: List,
    pub updates: List,
    pub cost: Value,
}

/// What to plan for, and how.
#[derive(Clone)]
pub struct Request {
    pub(super) goal: Vec<Literal>,
    pub(super) tests: Vec<Numeric<Comparison>>,
    pub(super) max_states: usize,
    /// Whether the state after every step is wanted.
    pub(super) lists_states: bool,
}

/// An integer, or text that spells one.
pub(super) fn integer(value: &Value) -> Option<i64> {
    value.as_str().map_or_else(|| i64::from_value(value.clone()).ok(), integer_in)
}

pub(super) fn integer_in(text: &str) -> Option<i64> {
    text.trim().parse().ok()
}

/// One at a time, since the limit on the length of a rule does not apply.
fn literals(list: &List) -> Result<Vec<Literal>> {
    let read = |value: Value| match negated(&value) {
        Some(atom) => values::atom(&atom).map(Literal::Negative),
        None => Ok(values::body(&List::from_iter([value]))?.remove(0)),
    };
    list.iter().map(read).collect()
}

/// The atom of `["not", atom]`, which lets a script use one atom both as a condition and as an effect.
fn negated(value: &Value) -> Option<Value> {
    let pair = value.view::<List>().filter(|pair| pair.len() == 2 && pair.get(0) == Some("not".into()))?;
    pair.get(1).filter(|atom| atom.view::<List>().and_then(|atom| atom.get(1)).is_some_and(|part| part.is::<List>()))
}

/// Reads each `[fluent, operator, amount]`.
fn numerics<Operator: Copy>(
    list: &List,
    operators: &[(&str, Operator)],
    mut amount: impl FnMut(&Value) -> Result<Amount>,
) -> Result<Vec<Numeric<Operator>>> {
    let read = |entry: Value| {
        if let [fluent, symbol, operand] = &Vec::from_iter(entry.view().into_iter().flat_map(List::iter))[..]
            // The compiler takes a name such as "N" for a variable, but a fluent cannot be one.
            && let quoted = fluent.as_logic_variable().filter(|variable| variable.quoted)
            && let Some(fluent) = fluent.as_str().or(quoted.map(|variable| &*variable.name))
            && let Some(&(_, operator)) = operators.iter().find(|known| symbol.as_str() == Some(known.0))
        {
            return Ok(Numeric { fluent: fluent.into(), operator, amount: amount(operand)? });
        }
        let symbols = Vec::from_iter(operators.iter().map(|known| known.0)).join(" ");
        fail!("expected [fluent, operator, integer] with one of {symbols}, but got {}", entry.describe())
    };
    list.iter().map(read).collect()
}

fn fixed_amount(value: &Value) -> Result<Amount> {
    match integer(value) {
        Some(integer) => Ok(Amount::Integer(integer)),
        None => fail!("an amount or a cost is a 64-bit integer, not {}", value.describe()),
    }
}

/// The term that this one stands for.
fn bound(logic: &Logic, scope: &Scope, term: Term) -> Result<Term> {
    scope.resolve(term).ok_or_else(|| {
        let name = term.variable().map_or(WILDCARD, |variable| logic.variable_name(variable));
        Error::raised(format!("no positive precondition gives the variable `{name}` a value"))
    })
}

fn amount(logic: &mut Logic, scope: &Scope, value: &Value) -> Result<Amount> {
    if value.as_logic_variable().is_none() {
        return fixed_amount(value);
    }
    let term = logic.term(&values::term(value.clone())?);
    match bound(logic, scope, term)? {
        Term::Variable(variable) => Ok(Amount::Variable(variable)),
        term => fixed_amount(&term.constant().map(|constant| logic.database.constant(constant)).into()),
    }
}

fn effects(logic: &mut Logic, scope: &Scope, written: &[rules::Atom]) -> Result<Vec<Atom>> {
    let read = |atom: &rules::Atom| match logic.script_literals(&[Literal::Positive(atom.clone())]).remove(0) {
        pat_datalog::Literal::Positive(atom) => {
            atom.terms.iter().try_for_each(|&term| bound(logic, scope, term).map(drop))?;
            Ok(atom)
        }
        _ => fail!("`{}` is built in, so nothing can add or delete it", atom.predicate),
    };
    written.iter().map(read).collect()
}

impl Definition {
    pub(super) fn read(&self, world: &mut World) -> Result<Action> {
        self.action(world).map_err(|error| match error.fault() {
            Fault::Raised(message) => Error::raised(format!("in the action `{}`, {message}", self.name)),
            _ => error,
        })
    }

    fn action(&self, world: &mut World) -> Result<Action> {
        let written = literals(&self.precondition)?;
        let (add, delete) = (values::atoms(&self.add)?, values::atoms(&self.delete)?);
        let atoms = written.iter().flat_map(Literal::atoms).chain(&add).chain(&delete);
        let is_quoted = |atom: &&rules::Atom| atom.terms.iter().any(|term| term.quoted_variable().is_some());
        let quoted = Vec::from_iter(atoms.filter(is_quoted).cloned());
        world.check_quoted_variables(&quoted)?;

        let logic = world.logic.get_or_insert_default();
        let precondition = logic.script_literals(&written);
        let scope = Scope::of(&precondition)?;
        for (literal, written) in precondition.iter().zip(&written) {
            let Some(terms) = terms(literal) else {
                fail!("`{written}` cannot be a precondition; put arithmetic and aggregates in a rule, or use a fluent");
            };
            let is_atom = !matches!(literal, pat_datalog::Literal::Comparison(_));
            let mut needed = terms.into_iter().filter(|&term| !(is_atom && term == Term::Wildcard));
            needed.try_for_each(|term| bound(logic, &scope, term).map(drop))?;
        }
        let cost = amount(logic, &scope, &self.cost)?;
        if matches!(cost, Amount::Integer(cost) if u32::try_from(cost).is_err()) {
            fail!("the cost must be from 0 to {MAX_COST}, but is {}", self.cost);
        }
        Ok(Action {
            name: self.name.as_str().into(),
            tests: numerics(&self.tests, &COMPARISONS, |value| amount(logic, &scope, value))?,
            updates: numerics(&self.updates, &OPERATIONS, |value| amount(logic, &scope, value))?,
            add: effects(logic, &scope, &add)?,
            delete: effects(logic, &scope, &delete)?,
            precondition,
            cost,
            quoted,
            scope,
        })
    }
}

impl Request {
    pub fn new(goal: &List) -> Result<Request> {
        let goal = literals(goal)?;
        for literal in &goal {
            let (Literal::Positive(atom) | Literal::Negative(atom)) = literal else {
                fail!("a planning goal holds atoms and their negations, not `{literal}`");
            };
            if let Some(name) = atom.terms.iter().find_map(rules::Term::variable) {
                fail!("a planning goal cannot hold the variable `{name}`; give the goal a rule of its own");
            }
        }
        Ok(Request { goal, tests: Vec::new(), max_states: DEFAULT_MAX_STATES, lists_states: false })
    }

    pub fn with_tests(mut self, tests: &List) -> Result<Request> {
        self.tests.extend(numerics(tests, &COMPARISONS, fixed_amount)?);
        Ok(self)
    }

    pub fn with_options(mut self, given: Option<Value>) -> Result<Request> {
        for (name, value) in options::named("a plan's options", &given.unwrap_or_default())? {
            match name.as_str() {
                "conditions" => self = self.with_tests(&options::read(&name, value)?)?,
                "max_states" => match usize::from_value(value.clone()) {
                    Ok(max_states @ 1..) => self.max_states = max_states,
                    _ => fail!("the option `{name}` needs a number from 1 up, but got {}", value.describe()),
                },
                "states" => self.lists_states = options::read_bool(&name, &value)?,
                _ => fail!("there is no option `{name}`{}", suggestion(&name, ["conditions", "max_states", "states"])),
            }
        }
        Ok(self)
    }
}
