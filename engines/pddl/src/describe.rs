//! Turns the planner's answers back into PDDL, in lower case.

use crate::Problem;
use crate::error::{Error, Mistake};
use crate::schema::Label;
use crate::symbols::Relation;
use pat_planner::{Condition, Fault, Notation, Place, Step, TaskError, Term, Variable};

fn list(head: &str, items: impl IntoIterator<Item = String>) -> String {
    format!("({})", items.into_iter().fold(head.to_owned(), |text, item| text + " " + &item))
}

impl Problem {
    /// A step as a line of the competition's plan format, such as `(drive a b)`.
    pub fn describe_step(&self, step: &Step) -> String {
        let label = &self.actions[step.action];
        list(&label.name, step.arguments[..label.parameters].iter().map(|&object| self.symbols.object_name(object)))
    }

    /// Puts an error that the planner found in this problem's task in terms of its files.
    pub fn locate(&self, error: TaskError) -> Error {
        self.label(error.place).location.clone().error(match error.fault {
            Fault::NegationInCycle => Mistake::NegationInCycle,
            Fault::TooManyVariables => Mistake::TooManyVariables,
            Fault::CostOutOfRange | Fault::NotAnInteger(_) => Mistake::BadCost,
            Fault::Unranked(_) => unreachable!("PDDL ranks no objects"),
            Fault::Unbound(_) | Fault::Rebound(_) => unreachable!("each variable is new, and is bound by its type"),
        })
    }

    fn label(&self, place: Place) -> &Label {
        match place {
            Place::Action(index) => &self.actions[index],
            Place::Rule(index) => &self.rules[index],
            Place::Goal => &self.goal,
        }
    }
}

impl Notation for Problem {
    fn name(&self, place: Place) -> &str {
        &self.label(place).name
    }

    fn describe(&self, condition: &Condition, place: Place) -> String {
        let term = |term: &Term| match *term {
            Term::Object(object) => self.symbols.object_name(object),
            Term::Variable(Variable(index)) => self.label(place).variables[usize::from(index)].clone(),
        };
        let inner = |condition| self.describe(condition, place);
        match condition {
            Condition::Atom(atom) => match (self.symbols.relation_of(atom.predicate), atom.arguments.split_last()) {
                (Relation::Function(name), Some((value, arguments))) => {
                    list("=", [list(name, arguments.iter().map(term)), term(value)])
                }
                (Relation::Predicate(name) | Relation::Function(name), _) => {
                    list(name, atom.arguments.iter().map(term))
                }
                (Relation::Types(types), _) => {
                    let names = types.iter().map(|&id| self.symbols.type_name(id).to_owned());
                    let kind = if types.len() == 1 { names.collect() } else { list("either", names) };
                    format!("({} - {kind})", term(&atom.arguments[0]))
                }
            },
            Condition::Compare(left, _, right) => list("=", [term(left), term(right)]),
            Condition::Fluent(..) => unreachable!("PDDL tasks have no fluents"),
            Condition::Not(negated) => list("not", [inner(negated)]),
            Condition::And(parts) => list("and", parts.iter().map(inner)),
            Condition::Or(parts) => list("or", parts.iter().map(inner)),
            Condition::Exists(variables, body) => {
                let names: Vec<String> = variables.iter().map(|&variable| term(&Term::Variable(variable))).collect();
                list("exists", [format!("({})", names.join(" ")), inner(body)])
            }
        }
    }
}
