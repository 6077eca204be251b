//! The parts of a task as a script would write them.

use pat_compiler::rules::{self, WILDCARD};
use pat_planner::{
    Amount, Condition, Fact, Fault, MAX_COST, Notation, Object, Place, Predicate, Step, TaskError, Term, Variable,
};

use super::gather::Problem;
use super::read::COMPARISONS;
use super::steps::Call;
use crate::error::Error;
use crate::value::Value;
use crate::world::logic::{Logic, values};

pub(super) struct Names<'a> {
    pub problem: &'a Problem<'a>,
    pub logic: &'a Logic,
}

impl Names<'_> {
    fn constant(&self, object: Object) -> rules::Term {
        self.logic.written_constant(self.problem.symbols.objects[object.0 as usize])
    }

    fn predicate(&self, predicate: Predicate) -> &str {
        self.logic.database.name(self.problem.symbols.predicates[predicate.0 as usize])
    }

    fn variable(&self, variable: Variable, place: Place) -> &str {
        let scope = match place {
            Place::Action(index) => &self.problem.domain.actions[index].scope,
            Place::Rule(index) => &self.problem.rules[index].1,
            Place::Goal => return WILDCARD,
        };
        scope.named.get_index(variable.0.into()).map_or(WILDCARD, |&named| self.logic.variable_name(named))
    }

    fn term(&self, term: Term, place: Place) -> rules::Term {
        match term {
            Term::Object(object) => self.constant(object),
            Term::Variable(variable) => {
                rules::Term::Variable { name: self.variable(variable, place).to_owned(), quoted: false }
            }
        }
    }

    pub fn fact(&self, fact: &Fact) -> Value {
        let terms = fact.arguments.iter().map(|&object| self.constant(object)).collect();
        values::from_atom(&rules::Atom::new(self.predicate(fact.predicate), terms))
    }

    pub fn step(&self, step: &Step) -> Value {
        let action = &self.problem.domain.actions[step.action];
        let argument = |(&variable, &object)| (self.logic.variable_name(variable).to_owned(), self.constant(object));
        let arguments = action.scope.named.iter().zip(&step.arguments).map(argument).collect();
        self.problem.domain.readings.label(Call { name: action.name.to_string(), arguments }).into()
    }

    pub fn error(&self, TaskError { place, fault }: TaskError) -> Error {
        let problem = match fault {
            Fault::NotAnInteger(object) => {
                format!("an amount is bound to {}, which is no integer", self.constant(object))
            }
            Fault::Unranked(objects) => {
                let values = objects.map(|object| self.problem.symbols.objects[object.0 as usize]);
                let scale = |&value: &_| self.logic.database.constant(value).scale();
                let odd = std::cmp::max_by_key(values[0], values[1], scale);
                self.logic.describe_fault(pat_datalog::Fault::Unranked(odd))
            }
            Fault::CostOutOfRange => format!("the cost is bound to an integer that is not from 0 to {MAX_COST}"),
            Fault::Unbound(_) | Fault::Rebound(_) | Fault::TooManyVariables | Fault::NegationInCycle => {
                unreachable!("actions and rules are checked when they are added")
            }
        };
        let part = if matches!(place, Place::Rule(_)) { "a rule for" } else { "the action" };
        Error::raised(format!("in {part} `{}`, {problem}", self.name(place)))
    }
}

impl Notation for Names<'_> {
    fn name(&self, place: Place) -> &str {
        match place {
            Place::Action(index) => &self.problem.domain.actions[index].name,
            Place::Rule(index) => self.logic.database.name(self.problem.rules[index].0),
            Place::Goal => "the goal",
        }
    }

    fn describe(&self, condition: &Condition, place: Place) -> String {
        let term = |&term: &Term| self.term(term, place);
        let symbol = |wanted| COMPARISONS.iter().find(|known| known.1 == wanted).map_or("", |known| known.0);
        match condition {
            Condition::Atom(atom) => {
                rules::Atom::new(self.predicate(atom.predicate), atom.arguments.iter().map(term).collect()).to_string()
            }
            Condition::Compare(left, comparison, right) => {
                format!("{} {} {}", term(left), symbol(*comparison), term(right))
            }
            Condition::Fluent(fluent, comparison, amount) => {
                let amount = match *amount {
                    Amount::Integer(integer) => rules::Term::Integer(integer),
                    Amount::Variable(variable) => term(&Term::Variable(variable)),
                };
                format!("{} {} {amount}", self.problem.symbols.fluents[fluent.0 as usize], symbol(*comparison))
            }
            Condition::Not(negated) => format!("not {}", self.describe(negated, place)),
            Condition::Exists(_, atom) => self.describe(atom, place),
            Condition::And(_) | Condition::Or(_) => unreachable!("an obstacle is one literal"),
        }
    }
}
