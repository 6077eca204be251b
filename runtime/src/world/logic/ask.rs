//! Answering goals.

use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexSet;
use pat_compiler::ir::Span;
use pat_compiler::rules::{Atom, Clause, Literal, Source, Term, WILDCARD, looks_like_variable};
use pat_datalog::{self as engine, Answers, Budget, Constant, Label, Progress};

use super::Logic;
use super::error::Outcome;
use super::spelling::ambiguous;
use super::translate::{Place, inequality};
use crate::error::Result;
use crate::value::{List, Value};
use crate::world::World;

/// The predicate whose one rule is the goal being asked. No other predicate has an empty name.
pub(super) const GOAL: &str = "";

/// Conditions that must all hold.
pub struct Goal {
    /// Whether it is an error to depend on a predicate that nothing defines. If not, that predicate is empty.
    pub is_strict: bool,
    body: Vec<Literal>,
    source: Option<Arc<Source>>,
}

impl Goal {
    /// A strict goal. `name` is the file that errors are placed in.
    pub fn parse(name: &str, text: &str) -> Outcome<Goal> {
        let source = Source::new(name, text);
        Ok(Goal { is_strict: true, body: source.goal()?, source: Some(Arc::new(source)) })
    }

    /// The named variables outside aggregates, in order of first appearance.
    pub fn columns(&self) -> Vec<&str> {
        let names = self.body.iter().flat_map(Literal::terms).filter_map(Term::variable);
        IndexSet::<_>::from_iter(names.filter(|&name| name != WILDCARD)).into_iter().collect()
    }

    fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.body.iter().flat_map(Literal::atoms).filter(|atom| inequality(atom).is_none())
    }
}

/// A script's goal, which is not strict.
impl From<Atom> for Goal {
    fn from(atom: Atom) -> Goal {
        Goal { is_strict: false, body: vec![Literal::Positive(atom)], source: None }
    }
}

/// A goal's distinct answers, sorted, with the goal's [columns](Goal::columns).
pub struct Table<'a> {
    logic: &'a Logic,
    answers: Answers,
}

impl Table<'_> {
    /// A goal with no variables has one empty row if it holds. A constant converts into a [`Value`].
    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = Constant<'_>>> {
        self.answers.rows().map(|row| row.map(|value| self.logic.database.constant(value)))
    }
}

/// A goal under way, as one atom.
pub(super) struct Inquiry<'a> {
    pub logic: &'a mut Logic,
    pub goal: engine::Atom,
    poll: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
}

/// How a goal is put to the engine.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A lone atom as itself, so that what is derived for it is kept for later goals.
    Direct,
    /// Always as a rule for [`GOAL`].
    Rule,
}

impl Inquiry<'_> {
    /// Makes one call on the engine, within a budget.
    pub fn run<T>(
        &mut self,
        call: impl FnOnce(&mut engine::Database, &engine::Atom, Budget) -> std::result::Result<T, engine::Error>,
    ) -> Outcome<T> {
        let max_computed = self.logic.max_computed.unwrap_or(Budget::default().max_computed);
        let budget = Budget { max_computed, poll: Some(self.poll) };
        call(&mut self.logic.database, &self.goal, budget).map_err(|error| self.logic.word(error))
    }

    pub fn sorted_answers(&mut self) -> Outcome<Answers> {
        let mut answers = self.run(engine::Database::solve)?;
        answers.sort(&self.logic.database);
        Ok(answers)
    }
}

impl Logic {
    /// The predicates that the goal or any rule names.
    pub fn mentioned(&self, goal: &Goal) -> IndexSet<String> {
        self.names().chain(goal.atoms().map(|atom| &*atom.predicate)).map(str::to_owned).collect()
    }

    /// Checks that each predicate of the goal and of every rule is defined, whether or not the goal depends on it.
    /// `others` are further names that a misspelt one could be meant as.
    pub fn check_defined(&self, goal: &Goal, others: &[&str]) -> Outcome<()> {
        let is_defined = |name| self.database.find_predicate(name).is_some_and(|known| self.database.is_defined(known));
        if let Some(atom) = goal.atoms().find(|atom| !is_defined(&atom.predicate)) {
            let at = goal.source.as_ref().and_then(|source| source.locate(atom.span));
            return Err(self.undefined(&atom.predicate, at, others));
        }
        self.database.undefined().map_or(Ok(()), |atom| {
            Err(self.undefined(self.database.name(atom.predicate), self.locate(atom.label), others))
        })
    }

    fn pose(&mut self, goal: &Goal, form: Form) -> Outcome<engine::Atom> {
        self.check_watched()?;
        let place = goal.source.as_ref().map_or(Place::Whole(Label(0)), Place::Text);
        let atom = match &goal.body[..] {
            [Literal::Positive(atom)] if form == Form::Direct && inequality(atom).is_none() => self.atom(atom, place),
            body => {
                let variable = |name: &str| Term::Variable { name: name.to_owned(), quoted: false };
                let terms = goal.columns().into_iter().map(variable).collect();
                let head = Atom { predicate: GOAL.to_owned(), terms, span: Span(0, u32::MAX) };
                let rule = self.rule(&Clause { head, body: body.to_vec() }, place);
                let head = rule.head.clone();
                self.database.add_rules([rule]).map_err(|error| self.word(error))?;
                head
            }
        };
        if goal.is_strict {
            self.database.check_defined(&atom).map_err(|error| self.word(error))?;
        }
        Ok(atom)
    }
}

impl World {
    /// Every limit on a world reaches the Datalog engine through here, many times a second.
    /// A row looked at is a step. `counted` is where the last poll left off, unless the engine has begun anew since.
    fn poll_logic(&mut self, spent: Progress, counted: &mut u64) -> Result<()> {
        let before = std::mem::replace(counted, spent.steps);
        self.spend(if spent.steps > before { spent.steps - before } else { spent.steps })
    }

    pub(super) fn inquire<T>(
        &mut self,
        goal: &Goal,
        form: Form,
        work: impl FnOnce(&mut Inquiry) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut logic = self.take_logic();
        let (origins, mut stop, mut counted) = (logic.origins.len(), None, 0);
        let poll = &mut |spent| {
            stop = self.poll_logic(spent, &mut counted).err();
            if stop.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = logic.pose(goal, form).and_then(|goal| work(&mut Inquiry { logic: &mut logic, goal, poll }));
        logic.retract_rules(GOAL);
        logic.origins.truncate(origins);
        self.logic = Some(logic);
        stop.map_or(outcome, |error| Err(error.into()))
    }

    pub fn ask(&mut self, goal: &Goal) -> Outcome<Table<'_>> {
        let answers = self.inquire(goal, Form::Direct, |inquiry| inquiry.sorted_answers())?;
        Ok(Table { logic: self.logic(), answers })
    }

    /// How many distinct answers the goal has.
    pub fn count_answers(&mut self, goal: &Goal) -> Outcome<usize> {
        self.inquire(goal, Form::Direct, |inquiry| inquiry.run(engine::Database::count))
    }

    /// The atom's arguments filled in, once for each distinct answer: stored facts first, in the order added.
    pub fn solve(&mut self, atom: Atom) -> Outcome<Vec<Value>> {
        self.check_quoted_variables([&atom])?;
        let goal = Goal::from(name_wildcards(atom.clone()));
        let (answers, posed) = self.inquire(&goal, Form::Direct, |inquiry| {
            let terms = goal.body[0].terms().into_iter().map(|term| inquiry.logic.term(term)).collect::<Vec<_>>();
            Ok((inquiry.run(engine::Database::solve)?, terms))
        })?;
        let column = |term: &engine::Term| answers.variables().iter().position(|&other| term.variable() == Some(other));
        let columns: Vec<_> = posed.iter().map(column).collect();
        let (database, mut found) = (&self.logic().database, Vec::new());
        let mut rows = Vec::with_capacity(answers.len());
        for answer in answers.rows() {
            found.clear();
            found.extend(answer);
            let mut row = List::new();
            for ((written, term), column) in atom.terms.iter().zip(&posed).zip(&columns) {
                let value = column.map(|column| found[column]).or(term.constant());
                let constant = database.constant(value.expect("a term is a constant or has a column"));
                // No census covers the columns of derived facts.
                if let (Some(name), Constant::Text(text)) = (written.quoted_variable(), constant)
                    && looks_like_variable(text)
                {
                    return Err(ambiguous(name, "", &format!("its column holds the constant {text:?}")));
                }
                row.push(constant.into());
            }
            rows.push(Value::from(row));
        }
        if rows.is_empty() {
            self.hint_at_variables([&atom]);
        } else if self.is_frozen() {
            // The engine's order depends on earlier goals, and so on which worker is asking.
            rows[answers.stored()..].sort();
        }
        Ok(rows)
    }
}

/// Gives each `_` a name of its own, so that answers say what it matched.
fn name_wildcards(mut atom: Atom) -> Atom {
    for (column, term) in atom.terms.iter_mut().enumerate() {
        if let Term::Variable { name, .. } = term
            && name == WILDCARD
        {
            *name = format!("_ in column {column}");
        }
    }
    atom
}
