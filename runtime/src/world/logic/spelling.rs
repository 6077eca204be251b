//! Catches constants that were meant as variables, and variables that were meant as constants.
//!
//! In some calls a script's `"X"` is a variable. That is refused wherever it could as well be data: if a stored fact
//! holds the constant `"X"`, or if the variable's column holds any constant of that form. A rule is held to this for as
//! long as it lasts, so it does not matter whether the rule or the fact came first.

use hashbrown::HashMap;
use pat_compiler::rules::{Atom, Clause, Literal, Term, looks_like_variable};
use pat_datalog::{Constant, Database, Predicate, Value};

use super::Logic;
use super::error::{LogicError, Outcome};
use crate::world::World;

type Column = (Predicate, usize);

#[derive(Clone, Default)]
pub(super) struct Spellings {
    /// Taken when it is first needed, and kept up from then on.
    census: Option<Census>,
    /// By the head of the rule that holds each.
    watched: Vec<(Predicate, Quoted)>,
    /// Whether a fact that could make one of those ambiguous has come since they were checked.
    is_stale: bool,
    has_hinted: bool,
}

/// How many cells of the stored facts hold each thing.
#[derive(Clone, Default)]
struct Census {
    capitalised: HashMap<Value, isize>,
    /// Constants that look like variables.
    lookalikes: HashMap<Column, isize>,
}

/// One appearance of a variable that was written `"X"`.
#[derive(Clone)]
pub(super) struct Quoted {
    name: String,
    column: Option<Column>,
}

fn is_capitalised(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase())
}

impl Spellings {
    /// Counts a fact in, with a `change` of 1, or out, with -1.
    pub fn count(&mut self, database: &Database, of: Predicate, values: impl Iterator<Item = Value>, change: isize) {
        let Some(census) = &mut self.census else { return };
        for (column, value) in values.enumerate() {
            if let Constant::Text(text) = database.constant(value)
                && is_capitalised(text)
            {
                *census.capitalised.entry(value).or_default() += change;
                if looks_like_variable(text) {
                    *census.lookalikes.entry((of, column)).or_default() += change;
                    self.is_stale = true;
                }
            }
        }
    }

    /// The same for a predicate's facts, from the `first` on.
    pub fn count_facts(&mut self, database: &Database, of: Predicate, first: usize, change: isize) {
        if self.census.is_some() {
            database.facts(of).skip(first).for_each(|values| self.count(database, of, values, change));
        }
    }

    fn census(&mut self, database: &Database) -> &Census {
        if self.census.is_none() {
            self.census = Some(Census::default());
            database.predicates().for_each(|predicate| self.count_facts(database, predicate, 0, 1));
        }
        self.census.get_or_insert_default()
    }

    pub fn watch(&mut self, head: Predicate, quoted: Vec<Quoted>) {
        self.watched.extend(quoted.into_iter().map(|quoted| (head, quoted)));
    }

    pub fn unwatch(&mut self, heads: &[Predicate]) {
        self.watched.retain(|(head, _)| !heads.contains(head));
    }
}

impl Logic {
    /// Checks the quoted variables of a rule, and gives them.
    pub(super) fn quoted_in_rule(&mut self, Clause { head, body }: &Clause) -> Outcome<Vec<Quoted>> {
        let mut quoted = self.quoted_in([head].into_iter().chain(body.iter().flat_map(Literal::atoms)));
        let others = body.iter().filter(|literal| matches!(literal, Literal::Comparison(..) | Literal::Aggregate(_)));
        quoted.extend(others.flat_map(Literal::terms).filter_map(|term| Quoted::new(term, None)));
        quoted.iter().try_for_each(|quoted| self.check(quoted, None))?;
        Ok(quoted)
    }

    fn quoted_in<'a>(&mut self, atoms: impl IntoIterator<Item = &'a Atom>) -> Vec<Quoted> {
        let mut quoted = Vec::new();
        for atom in atoms {
            let predicate = self.database.predicate(&atom.predicate);
            let terms = atom.terms.iter().enumerate();
            quoted.extend(terms.filter_map(|(column, term)| Quoted::new(term, Some((predicate, column)))));
        }
        quoted
    }

    pub(in crate::world) fn check_watched(&mut self) -> Outcome<()> {
        if self.spellings.is_stale {
            let watched = self.spellings.watched.clone();
            watched.iter().try_for_each(|(head, quoted)| self.check(quoted, Some(*head)))?;
            self.spellings.is_stale = false;
        }
        Ok(())
    }

    /// `head` is that of the earlier rule which holds the variable.
    fn check(&mut self, Quoted { name, column }: &Quoted, head: Option<Predicate>) -> Outcome<()> {
        if self.spellings.census(&self.database).lookalikes.is_empty() {
            return Ok(());
        }
        let reason = if self.is_in_a_fact(name) {
            "a fact holds that constant".to_owned()
        } else if let Some(column) = column
            && self.spellings.census(&self.database).lookalikes.get(column).is_some_and(|&cells| cells > 0)
        {
            format!("column {} of `{}` holds constants like it", column.1 + 1, self.database.name(column.0))
        } else {
            return Ok(());
        };
        let place = head.map_or_else(String::new, |head| format!(" in a rule for `{}`", self.database.name(head)));
        Err(ambiguous(name, &place, &reason))
    }

    fn is_in_a_fact(&mut self, capitalised: &str) -> bool {
        let value = self.database.intern(Constant::Text(capitalised));
        self.spellings.census(&self.database).capitalised.get(&value).is_some_and(|&cells| cells > 0)
    }
}

impl Quoted {
    fn new(term: &Term, column: Option<Column>) -> Option<Quoted> {
        term.quoted_variable().map(|name| Quoted { name: name.to_owned(), column })
    }
}

pub(super) fn ambiguous(name: &str, place: &str, reason: &str) -> LogicError {
    LogicError::new(format!("\"{name}\"{place} could be a variable or a constant, since {reason}"), None)
        .hint(format!("write logic_var(\"{name}\") for the variable, or \"{name}\".to_s for the constant"))
}

impl World {
    /// Refuses any variable written `"X"` in these atoms that the stored facts make ambiguous.
    pub fn check_quoted_variables<'a>(&mut self, atoms: impl IntoIterator<Item = &'a Atom>) -> Outcome<()> {
        let logic = self.logic.get_or_insert_default();
        if logic.spellings.census.as_ref().is_some_and(|census| census.lookalikes.is_empty()) {
            return Ok(());
        }
        logic.quoted_in(atoms).iter().try_for_each(|quoted| logic.check(quoted, None))
    }

    /// For goals that found nothing: says, once a run, if one of their constants may have been meant as a variable.
    pub fn hint_at_variables<'a>(&mut self, goals: impl IntoIterator<Item = &'a Atom>) {
        // Workers could not agree on which of them is first.
        let is_frozen = self.is_frozen();
        let logic = self.logic.get_or_insert_default();
        if is_frozen || logic.spellings.has_hinted {
            return;
        }
        let is_suspect = |term: &'a Term| match term {
            Term::Text(text) if is_capitalised(text) && !logic.is_in_a_fact(text) => Some(text),
            _ => None,
        };
        if let Some(text) = goals.into_iter().flat_map(|goal| &goal.terms).find_map(is_suspect) {
            logic.spellings.has_hinted = true;
            self.streams.write_error(format!(
                "hint: {text:?} is a constant that is in no fact; for a variable, write logic_var({text:?})\n"
            ));
        }
    }
}
