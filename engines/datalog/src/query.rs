//! Asking goals.

use smallvec::SmallVec;

use crate::budget::Meter;
use crate::database::shape;
use crate::rewrite::Pattern;
use crate::storage::{Relation, Selection, borrow};
use crate::view::{Context, Style, View};
use crate::{Answers, Atom, Budget, Database, Error, Predicate, Term, Value, Variable};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ViewKey {
    pub predicate: Predicate,
    pub pattern: Pattern,
    pub witnessed: bool,
}

impl Database {
    /// The distinct answers: stored facts first, in the order added, then derived ones.
    ///
    /// The same calls give the same order on any number of threads.
    pub fn solve(&mut self, goal: &Atom, budget: Budget) -> Result<Answers, Error> {
        let filter = Filter::new(goal);
        let mut answers = Answers::new(filter.variables.to_vec());
        let Some(Sources { stored, derived }) = self.sources(goal, &filter, &Meter::new(budget))? else {
            return Ok(answers);
        };
        let rows = filter.rows(stored);
        answers.append(stored, &filter.columns, &rows);
        answers.stored = answers.len();
        if let Some(derived) = derived {
            let rows = filter.rows(derived);
            answers.append(derived, &filter.columns, &rows);
        }
        if (1..answers.len()).contains(&answers.stored) || filter.has_wildcard && answers.len() > 1 {
            answers.deduplicate();
        }
        Ok(answers)
    }

    /// The number of distinct answers.
    pub fn count(&mut self, goal: &Atom, budget: Budget) -> Result<usize, Error> {
        let filter = Filter::new(goal);
        if filter.has_wildcard {
            return Ok(self.solve(goal, budget)?.len());
        }
        let sources = self.sources(goal, &filter, &Meter::new(budget))?;
        Ok(sources.map_or(0, |Sources { stored, derived }| filter.count(derived.unwrap_or(stored))))
    }

    /// The stored facts that match, in the order added.
    pub fn matching_facts(&mut self, pattern: &Atom) -> Result<Vec<Vec<Value>>, Error> {
        self.check_arity(pattern.predicate, pattern.terms.len(), Some(pattern.label))?;
        let (filter, stored) = (Filter::new(pattern), &mut self.stored[pattern.predicate.index()]);
        let rows = if stored.len() > 0 { filter.rows(stored) } else { Vec::new() };
        let is_whole_row = filter.key.len() == stored.arity();
        let values = |row| if is_whole_row { filter.values.to_vec() } else { stored.row(row).collect() };
        Ok(rows.into_iter().map(values).collect())
    }

    /// `None` if nothing has the goal's predicate.
    fn sources(&mut self, goal: &Atom, filter: &Filter, meter: &Meter) -> Result<Option<Sources<'_>>, Error> {
        let predicate = goal.predicate;
        self.check_arity(predicate, goal.terms.len(), Some(goal.label))?;
        if self.program.definitions(predicate).is_empty() {
            let stored = &mut self.stored[predicate.index()];
            return Ok((stored.len() > 0).then_some(Sources { stored, derived: None }));
        }
        let pattern = goal.terms.iter().map(|term| term.constant().is_some()).collect();
        let mut key = ViewKey { predicate, pattern, witnessed: false };
        match self.derive_wider(&key, &filter.values, meter)? {
            Some(wider) => key = wider,
            None => self.derive(&key, &filter.values, meter)?,
        }
        let derived = self.views.get_mut(&key).map(|view| view.answers_mut());
        Ok(Some(Sources { stored: &mut self.stored[predicate.index()], derived }))
    }

    /// Answers a goal through a wider one, if recent goals suggest it and it proves cheap.
    fn derive_wider(&mut self, key: &ViewKey, arguments: &[Value], meter: &Meter) -> Result<Option<ViewKey>, Error> {
        let run = (arguments.len() > 1).then(|| self.views.get(key)).flatten().map(|view| &view.run);
        let Some((steady, fuel)) = run.and_then(|run| run.wider(arguments)) else { return Ok(None) };
        let mut wider = key.clone();
        wider
            .pattern
            .iter_mut()
            .filter(|bound| **bound)
            .zip(&steady)
            .for_each(|(bound, value)| *bound = value.is_some());
        match self.solve_view(&wider, &steady.into_iter().flatten().collect::<Vec<_>>(), fuel, meter) {
            Ok(()) => return Ok(Some(wider)),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(_) => self.views.get_mut(key).into_iter().for_each(|view| view.run.refuse()),
        }
        meter.forget_computed();
        Ok(None)
    }

    /// Leaves in the view of this key every answer with these bound arguments.
    pub(crate) fn derive(&mut self, key: &ViewKey, arguments: &[Value], meter: &Meter) -> Result<(), Error> {
        let has_earlier_goals = self.views.contains_key(key);
        match self.solve_view(key, arguments, usize::MAX, meter) {
            // The fault may be in keeping up an earlier goal, and no concern of this one.
            Err(Error::Arithmetic { .. } | Error::Budget { .. }) if has_earlier_goals => {
                meter.forget_computed();
                self.solve_view(key, arguments, usize::MAX, meter)
            }
            outcome => outcome,
        }
    }

    /// An error drops the view, so nothing half done is ever read.
    fn solve_view(&mut self, key: &ViewKey, arguments: &[Value], fuel: usize, meter: &Meter) -> Result<(), Error> {
        let mut view = match self.views.remove(key) {
            Some(view) if view.regrets_factoring() => self.new_view(key, Style::Plain),
            Some(view) => view,
            None => self.new_view(key, if key.witnessed { Style::Witnessed } else { Style::Factored }),
        };
        let Database { stored, constants, buffers, parallelism, .. } = self;
        view.solve(arguments, &mut Context { stored, constants, buffers, parallelism: *parallelism, meter, fuel })?;
        self.views.insert(key.clone(), view);
        Ok(())
    }

    fn new_view(&mut self, key: &ViewKey, style: Style) -> Box<View> {
        for (predicate, _) in self.program.reachable(&[key.predicate]) {
            shape(&mut self.stored[predicate.index()], self.program.arity(predicate).unwrap_or_default());
        }
        Box::new(View::new(&self.program, &self.stored, key.predicate, &key.pattern, style))
    }
}

struct Sources<'a> {
    stored: &'a mut Relation,
    /// If the predicate has rules. It includes the stored facts that match.
    derived: Option<&'a mut Relation>,
}

/// What a goal asks of a row.
#[derive(Default)]
struct Filter {
    /// These columns have these values.
    key: SmallVec<[usize; 4]>,
    values: SmallVec<[Value; 4]>,
    /// Each variable, and the column where it first appears.
    variables: SmallVec<[Variable; 4]>,
    columns: SmallVec<[usize; 4]>,
    /// Pairs of columns that are equal.
    repeats: Vec<(usize, usize)>,
    has_wildcard: bool,
}

impl Filter {
    fn new(goal: &Atom) -> Filter {
        let mut filter = Filter::default();
        for (column, &term) in goal.terms.iter().enumerate() {
            match term {
                Term::Wildcard => filter.has_wildcard = true,
                Term::Constant(value) => {
                    filter.key.push(column);
                    filter.values.push(value);
                }
                Term::Variable(variable) => match filter.variables.iter().position(|&other| other == variable) {
                    Some(first) => filter.repeats.push((filter.columns[first], column)),
                    None => {
                        filter.variables.push(variable);
                        filter.columns.push(column);
                    }
                },
            }
        }
        filter
    }

    fn rows(&self, relation: &mut Relation) -> Vec<u32> {
        let mut rows = if self.key.is_empty() || relation.len() == 0 {
            (0..relation.end() as u32).collect()
        } else if self.key.len() == relation.arity() {
            // No column of the row is read, so any number serves and no index is needed.
            return relation.contains(&self.values, &mut Selection::default()).then_some(0).into_iter().collect();
        } else {
            relation.rows_with(&self.key, &self.values).to_vec()
        };
        if relation.has_gaps() || !self.repeats.is_empty() {
            let columns = borrow(&relation.columns);
            let repeats =
                |row: usize| self.repeats.iter().all(|&(first, other)| columns[first][row] == columns[other][row]);
            rows.retain(|&row| relation.is_live(row) && repeats(row as usize));
        }
        rows
    }

    fn count(&self, relation: &mut Relation) -> usize {
        if self.columns.len() == relation.arity() {
            relation.len()
        } else if self.repeats.is_empty() && !self.columns.is_empty() && !relation.has_gaps() {
            relation.rows_with(&self.key, &self.values).len()
        } else {
            self.rows(relation).len()
        }
    }
}
