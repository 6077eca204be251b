//! A world's facts and rules: the Datalog engine, with names, places and messages.
//!
//! Everything passes through the tree of [`pat_compiler::rules`], except tables of facts and answers, which are too
//! large to.
//!
//! | Module | Job |
//! |---|---|
//! | [`values`] | between PatLang values and the tree |
//! | `translate` | between the tree and the engine |
//! | `change`, `table`, `ask`, `why`, `why_not` | what can be done with the store |
//! | `spelling` | constants that look like variables, and the reverse |
//! | `error` | the engine's errors in words |

mod ask;
mod change;
mod error;
mod spelling;
mod table;
mod translate;
pub mod values;
mod why;
mod why_not;

use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use pat_compiler::ir::Span;
use pat_compiler::rules::{Atom, Clause, Source, Term};
use pat_datalog::{Database, Predicate};

pub use ask::{Goal, Table};
pub use change::Rules;
pub use error::{Cause, LogicError, counted};
pub use pat_datalog::{Constant, Format};
pub use table::{TableFile, plain_name, predicate_for_file};
pub use why::{Premise, Proof, Step};
pub use why_not::{Attempt, Obstacle};

use super::World;
use crate::error::Result;
use spelling::Spellings;

/// The predicate of the facts that contracts record.
pub const CONTRACT_HOLDS: &str = "contract_holds";

#[derive(Clone, Default)]
pub struct Logic {
    /// Overrides how many facts recursion through arithmetic may derive for one goal.
    pub max_computed: Option<u64>,
    pub(super) database: Database,
    /// The engine knows a variable by the position of its name here.
    variables: IndexSet<String, FixedState>,
    /// The engine's label `n` is origin `n - 1`. Label 0 is nowhere.
    origins: Vec<Origin>,
    spellings: Spellings,
}

/// Where a part of a rule was written.
#[derive(Clone)]
enum Origin {
    Text(Arc<Source>, Span),
    /// In a script's rule for this predicate.
    Script(Predicate),
}

/// What the store has for one predicate.
#[derive(Debug, PartialEq, Eq)]
pub struct Summary<'a> {
    pub name: &'a str,
    /// `None` if it has no facts and no rule mentions it.
    pub arity: Option<usize>,
    pub facts: usize,
    pub rules: usize,
}

impl World {
    pub fn logic(&mut self) -> &Logic {
        self.logic.get_or_insert_default()
    }

    /// Fails under `parallel_map`.
    pub fn logic_mut(&mut self) -> Result<&mut Logic> {
        self.check_writable("change facts or rules")?;
        Ok(self.logic_for_work())
    }

    /// For work that needs the world as well. It is then put back.
    pub(super) fn take_logic(&mut self) -> Box<Logic> {
        self.logic_for_work();
        self.logic.take().unwrap_or_default()
    }

    fn logic_for_work(&mut self) -> &mut Logic {
        let logic = self.logic.get_or_insert_default();
        logic.database.parallelism.threads = (!self.watch.may_use_threads).then_some(1);
        logic
    }

    /// Says whether the record is new. Under `parallel_map` nothing is recorded.
    pub(crate) fn record_contract(&mut self, function: &str, clause: &str) -> Option<bool> {
        let fact = Atom::new(CONTRACT_HOLDS, [function, clause].map(|text| Term::Text(text.to_owned())).into());
        // A contract does not fail because the program has taken the predicate for something else.
        (!self.is_frozen()).then(|| self.logic.get_or_insert_default().add_fact(&fact).unwrap_or(false))
    }
}

impl Logic {
    /// The predicates that are defined, in the order first named.
    pub fn predicates(&self) -> impl Iterator<Item = Summary<'_>> {
        let database = &self.database;
        database.predicates().filter(|&predicate| database.is_defined(predicate)).map(|predicate| Summary {
            name: database.name(predicate),
            arity: database.arity(predicate),
            facts: database.fact_count(predicate),
            rules: database.rules(predicate).len(),
        })
    }

    /// Every predicate named so far, defined or not.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.database.predicates().map(|predicate| self.database.name(predicate))
    }

    /// The stored facts of a predicate, in the order added.
    pub fn facts(&self, name: &str) -> impl Iterator<Item = Atom> + use<'_> {
        self.database.find_predicate(name).into_iter().flat_map(move |predicate| {
            self.database.facts(predicate).map(move |values| self.written_fact(predicate, values))
        })
    }

    /// The rules of a predicate, in the order added.
    pub fn rules(&self, name: &str) -> impl Iterator<Item = Clause> + use<'_> {
        let rules = self.database.find_predicate(name).into_iter().flat_map(|head| self.database.rules(head));
        rules.map(|rule| self.written_rule(rule))
    }
}
