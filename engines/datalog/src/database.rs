//! Facts and rules, and the ways to change them.

use hashbrown::{HashMap, HashSet};

use crate::budget::Meter;
use crate::constant::Constants;
use crate::program::{Definition, Program};
use crate::query::ViewKey;
use crate::storage::Relation;
use crate::view::{Buffers, Context, View};
use crate::{Atom, Budget, Constant, Error, MAX_ROWS, Parallelism, Predicate, Rule, Value};

/// Facts, rules and whatever has been derived from them so far. An unused one holds no memory.
#[derive(Default)]
pub struct Database {
    pub parallelism: Parallelism,
    pub(crate) constants: Constants,
    pub(crate) program: Program,
    /// The facts of each predicate.
    pub(crate) stored: Vec<Relation>,
    pub(crate) views: HashMap<ViewKey, Box<View>>,
    pub(crate) buffers: Buffers,
    declarations: Vec<Declaration>,
    by_name: HashMap<Box<str>, Predicate>,
}

/// The copy has the facts and rules, and derives what it needs for itself.
impl Clone for Database {
    fn clone(&self) -> Self {
        Database {
            parallelism: self.parallelism,
            constants: self.constants.clone(),
            program: self.program.clone(),
            stored: self.stored.iter().map(Relation::compacted).collect(),
            declarations: self.declarations.clone(),
            by_name: self.by_name.clone(),
            ..Database::default()
        }
    }
}

#[derive(Clone, Default)]
struct Declaration {
    name: Box<str>,
    declared: bool,
}

impl Database {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn intern(&mut self, constant: Constant) -> Value {
        self.constants.intern(constant)
    }

    pub fn constant(&self, value: Value) -> Constant<'_> {
        self.constants.get(value)
    }

    /// The predicate of this name. Naming one neither defines it nor fixes its arity.
    pub fn predicate(&mut self, name: &str) -> Predicate {
        self.find_predicate(name).unwrap_or_else(|| {
            let predicate = self.anonymous_predicate();
            self.declarations[predicate.index()].name = name.into();
            self.by_name.insert(name.into(), predicate);
            predicate
        })
    }

    pub fn find_predicate(&self, name: &str) -> Option<Predicate> {
        self.by_name.get(name).copied()
    }

    fn anonymous_predicate(&mut self) -> Predicate {
        self.declarations.push(Declaration::default());
        self.stored.push(Relation::default());
        Predicate(self.stored.len() as u32 - 1)
    }

    /// Lends `work` a predicate that has no name.
    pub(crate) fn with_temporary<T>(&mut self, work: impl FnOnce(&mut Self, Predicate) -> T) -> T {
        let temporary = self.anonymous_predicate();
        let result = work(self, temporary);
        self.declarations.pop();
        self.stored.pop();
        result
    }

    pub fn name(&self, predicate: Predicate) -> &str {
        &self.declarations[predicate.index()].name
    }

    /// Every predicate named so far, in that order.
    pub fn predicates(&self) -> impl Iterator<Item = Predicate> + use<> {
        (0..self.stored.len() as u32).map(Predicate)
    }

    /// A predicate has an arity for as long as it has a fact or a rule mentions it.
    pub fn arity(&self, predicate: Predicate) -> Option<usize> {
        stored_arity(&self.stored, predicate).or_else(|| self.program.arity(predicate))
    }

    /// Makes a predicate count as defined even with no facts or rules, as storing a fact or loading a table does.
    pub fn declare(&mut self, predicate: Predicate) {
        self.declarations[predicate.index()].declared = true;
    }

    pub fn is_defined(&self, predicate: Predicate) -> bool {
        self.declarations[predicate.index()].declared || !self.program.definitions(predicate).is_empty()
    }

    /// Checks that the goal and all that it depends on are defined. Without this check, what is undefined is empty.
    pub fn check_defined(&self, goal: &Atom) -> Result<(), Error> {
        let reachable = self.program.reachable(&[goal.predicate]);
        let bodies = reachable.iter().flat_map(|&(predicate, _)| self.program.dependencies(predicate));
        match std::iter::once(goal).chain(bodies.map(|(atom, _)| atom)).find(|atom| !self.is_defined(atom.predicate)) {
            Some(atom) => Err(Error::Undefined { predicate: atom.predicate, at: atom.label }),
            None => Ok(()),
        }
    }

    /// An atom, in any rule, whose predicate is not defined.
    pub fn undefined(&self) -> Option<&Atom> {
        let atoms = self.predicates().flat_map(|predicate| self.program.dependencies(predicate));
        atoms.map(|(atom, _)| atom).find(|atom| !self.is_defined(atom.predicate))
    }

    /// Stores a fact, and says whether it was new.
    pub fn insert(&mut self, predicate: Predicate, values: &[Value]) -> Result<bool, Error> {
        self.prepare(predicate, values.len(), 1)?;
        Ok(self.stored[predicate.index()].insert_row(values, &mut self.buffers.selection))
    }

    /// Readies a predicate to store `rows` more facts.
    pub(crate) fn prepare(&mut self, predicate: Predicate, arity: usize, rows: usize) -> Result<(), Error> {
        self.check_arity(predicate, arity, None)?;
        if self.fact_count(predicate) + rows > MAX_ROWS {
            return Err(Error::TooManyRows { predicate });
        }
        self.declare(predicate);
        shape(&mut self.stored[predicate.index()], arity);
        Ok(())
    }

    pub(crate) fn check_arity(
        &self,
        predicate: Predicate,
        found: usize,
        at: Option<crate::Label>,
    ) -> Result<(), Error> {
        match self.arity(predicate) {
            Some(expected) if expected != found => Err(Error::Arity { predicate, expected, found, at }),
            _ => Ok(()),
        }
    }

    /// Removes a stored fact, and says whether it was there. Rules may still derive it.
    pub fn retract(&mut self, predicate: Predicate, values: &[Value]) -> Result<bool, Error> {
        self.check_arity(predicate, values.len(), None)?;
        let Database { stored, constants, views, buffers, parallelism, .. } = self;
        if !stored[predicate.index()].contains(values, &mut buffers.selection) {
            return Ok(false);
        }
        let meter = &Meter::new(Budget::default());
        let context = &mut Context { stored, constants, buffers, parallelism: *parallelism, meter, fuel: usize::MAX };
        views.retain(|_, view| !view.depends_on(predicate) || view.prepare_to_lose(predicate, values, context).is_ok());
        stored[predicate.index()].retract(values);
        if let Some(kept) = stored[predicate.index()].close_gaps() {
            views.values_mut().for_each(|view| view.renumber(predicate, &kept));
        }
        Ok(true)
    }

    /// Removes a predicate's facts, and leaves it undefined unless it has rules.
    pub fn retract_all(&mut self, predicate: Predicate) {
        self.declarations[predicate.index()].declared = false;
        self.stored[predicate.index()].clear();
    }

    /// The predicate's stored facts, in the order added.
    pub fn facts(&self, predicate: Predicate) -> impl Iterator<Item = impl ExactSizeIterator<Item = Value>> {
        let facts = &self.stored[predicate.index()];
        facts.live_rows().map(|row| facts.row(row))
    }

    pub fn fact_count(&self, predicate: Predicate) -> usize {
        self.stored[predicate.index()].len()
    }

    /// The predicate's rules, in the order added.
    pub fn rules(&self, predicate: Predicate) -> impl ExactSizeIterator<Item = &Rule> {
        self.program.definitions(predicate).iter().map(|definition| &*definition.rule)
    }

    /// Adds all of the rules or, on an error, none. One call for a whole program checks it only once.
    pub fn add_rules(&mut self, rules: impl IntoIterator<Item = Rule>) -> Result<(), Error> {
        self.replace_rules(&[], rules)
    }

    /// Removes every rule of the `replaced` predicates and adds `rules`. An error changes nothing.
    pub fn replace_rules(
        &mut self,
        replaced: &[Predicate],
        rules: impl IntoIterator<Item = Rule>,
    ) -> Result<(), Error> {
        let mut removed = Vec::new();
        for &predicate in replaced {
            removed.extend(std::iter::from_fn(|| self.program.pop(predicate)));
        }
        let mut heads = Vec::new();
        let added = rules.into_iter().try_for_each(|rule| {
            let head = rule.head.predicate;
            self.program.push(Definition::new(rule)?, |predicate| stored_arity(&self.stored, predicate))?;
            heads.push(head);
            Ok(())
        });
        if let Err(error) = added.and_then(|()| self.program.check_stratified(&heads)) {
            heads.into_iter().for_each(|head| _ = self.program.pop(head));
            removed.into_iter().rev().for_each(|definition| self.program.restore(definition));
            return Err(error);
        }
        let replaced = removed.iter().map(|definition| &definition.rule.head.predicate);
        let changed: HashSet<_> = heads.iter().chain(replaced).collect();
        // The first rule of a predicate that no body mentions is of concern to no view.
        let is_fresh = |&&head: &&Predicate| self.rules(head).len() == 1 && !self.program.is_in_a_body(head);
        if !(removed.is_empty() && changed.iter().all(is_fresh)) {
            self.views.retain(|_, view| !changed.iter().any(|&&predicate| view.depends_on(predicate)));
        }
        Ok(())
    }

    /// The memory that stored and derived facts take.
    pub fn bytes(&self) -> usize {
        self.stored.iter().chain(self.views.values().flat_map(|view| &view.relations)).map(Relation::bytes).sum()
    }

    /// Frees all that has been derived. Later goals derive what they need again.
    pub fn forget_derived(&mut self) {
        (self.views, self.buffers) = Default::default();
    }
}

fn stored_arity(stored: &[Relation], predicate: Predicate) -> Option<usize> {
    Some(&stored[predicate.index()]).filter(|facts| facts.len() > 0).map(Relation::arity)
}

/// Gives a predicate's facts its present arity. If that differs there are none, and no view reads them.
pub(crate) fn shape(facts: &mut Relation, arity: usize) {
    if facts.arity() != arity {
        *facts = Relation::new(arity);
    }
}
