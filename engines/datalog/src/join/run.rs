//! Running a plan on one thread.

use super::batch::{Batch, Level, Pairs, Scratch};
use super::fold::Totals;
use super::plan::{Access, Extension, Lookup, Step};
use super::sieve::{Candidates, Sieves};
use super::{Join, Matches, Output};
use crate::storage::{Relation, Span, gather};
use crate::{Error, Fault, Label, Variable};

/// Receives the matches that pass every step.
pub(super) type Sink<'a> = dyn FnMut(&Batch) -> Result<(), Error> + 'a;

/// The matches of a batch, by position, for which a calculation failed.
pub(super) type Faults = Vec<(usize, Fault, Label)>;

pub(super) struct Runner<'a> {
    pub join: Join<'a>,
    pub scratch: &'a mut Scratch,
    pub totals: Totals,
    pub sieves: Option<&'a mut Sieves>,
    /// Told how many rows have been looked at since it was last called.
    poll: &'a dyn Fn(u64) -> Result<(), Error>,
}

impl<'a> Runner<'a> {
    pub fn new(join: Join<'a>, scratch: &'a mut Scratch, poll: &'a dyn Fn(u64) -> Result<(), Error>) -> Self {
        Runner { join, scratch, totals: Totals::default(), sieves: None, poll }
    }

    pub fn run(&mut self, output: &mut Output) -> Result<(), Error> {
        let plan = self.join.plan;
        self.with_level(|runner, Level { batch, .. }| {
            batch.reset(plan.variables, 1);
            runner.steps(&plan.steps, batch, &mut |batch| {
                output(Matches { columns: &batch.select(&plan.outputs), len: batch.len, found: batch.len })
            })
        })
    }

    pub fn with_level<T>(&mut self, work: impl FnOnce(&mut Self, &mut Level) -> T) -> T {
        let mut level = self.scratch.levels.pop().unwrap_or_default();
        let result = work(self, &mut level);
        self.scratch.levels.push(level);
        result
    }

    pub fn steps(&mut self, mut steps: &[Step], batch: &mut Batch, sink: &mut Sink) -> Result<(), Error> {
        (self.poll)(batch.len as u64)?;
        while batch.len > 0 {
            let Some(step) = steps.split_off_first() else { return sink(batch) };
            let faults = match step {
                Step::Join(join) => {
                    return self.with_level(|runner, level| runner.extend(join, steps, batch, level, sink));
                }
                Step::Exists { lookup, wanted } => {
                    self.exists(lookup, *wanted, batch);
                    Faults::new()
                }
                Step::Test(comparison) => self.test(comparison, batch),
                Step::Assign { target, value, label } => self.assign(*target, value, *label, batch),
                Step::Fold(fold) => self.fold(fold, batch)?,
            };
            if !faults.is_empty() && !self.join.plan.lenient {
                self.confirm(&faults, step.writes(), steps, batch)?;
            }
            batch.retain(&self.scratch.selection);
        }
        Ok(())
    }

    /// Raises a fault unless the remaining steps that do without the `lost` variables rule its match out.
    /// So a guard protects a division wherever the planner puts the two.
    #[cold]
    fn confirm(&mut self, faults: &Faults, mut lost: Vec<Variable>, rest: &[Step], batch: &Batch) -> Result<(), Error> {
        let mut independent = Vec::new();
        for step in rest {
            match step.reads().iter().any(|variable| lost.contains(variable)) {
                true => lost.extend(step.writes()),
                false => independent.push(step.clone()),
            }
        }
        let (selection, sieves) = (std::mem::take(&mut self.scratch.selection), self.sieves.take());
        let outcome = faults.iter().try_for_each(|&(position, fault, at)| {
            self.steps(&independent, &mut batch.one_row(position), &mut |_| Err(Error::Arithmetic { fault, at }))
        });
        (self.scratch.selection, self.sieves) = (selection, sieves);
        outcome
    }

    /// Finds a span for each match: of the slice returned or, without one, of the relation's row numbers.
    fn find(join: Join<'a>, lookup: &Lookup, batch: &Batch, spans: &mut Vec<Span>) -> Option<&'a [u32]> {
        let relation = join.tables.get(lookup.predicate);
        let range = lookup.range.map_or(0..relation.end(), |atom| join.ranges[atom].clone());
        if let Access::Index(index) = lookup.access {
            return Some(relation.find(index, &batch.select(&lookup.key), batch.len, range, spans));
        }
        spans.clear();
        spans.resize(batch.len, Span { start: range.start as u32, len: range.len() as u32 });
        None
    }

    fn exists(&mut self, lookup: &Lookup, wanted: bool, batch: &Batch) {
        let relation = self.join.tables.get(lookup.predicate);
        let Scratch { spans, selection, .. } = self.scratch;
        if let Access::Set = lookup.access {
            return relation.set.select(&batch.select(&lookup.key), batch.len, wanted, selection);
        }
        let rows = Self::find(self.join, lookup, batch, spans);
        if relation.has_gaps() {
            let is_live = |place: usize| relation.is_live(rows.map_or(place as u32, |rows| rows[place]));
            selection.set(spans.iter().map(|span| span.range().rev().any(is_live) == wanted));
        } else {
            selection.set(spans.iter().map(|span| (span.len > 0) == wanted));
        }
    }

    fn extend(
        &mut self,
        join: &Extension,
        rest: &[Step],
        batch: &Batch,
        level: &mut Level,
        sink: &mut Sink,
    ) -> Result<(), Error> {
        let relation = self.join.tables.get(join.lookup.predicate);
        let rows = Self::find(self.join, &join.lookup, batch, &mut level.spans);
        let mut position = self.sift(join, rest, batch, rows.unwrap_or_default(), level, sink)?;
        while position < batch.len {
            let pairs = self.scratch.pairs.get_or_insert_default();
            pairs.len = 0;
            while position < batch.len && !pairs.is_full() {
                let mut span = level.spans[position];
                pairs.take(position as u32, &mut span, rows);
                if span.len > 0 {
                    level.spans[position] = span;
                    break;
                }
                position += 1;
            }
            if relation.has_gaps() {
                let live = &mut self.scratch.selection;
                live.set(pairs.rows[..pairs.len].iter().map(|&row| relation.is_live(row)));
                live.compact(&mut pairs.matches);
                live.compact(&mut pairs.rows);
                pairs.len = live.len();
            }
            level.batch.reset(self.join.plan.variables, pairs.len);
            combine(join, batch, relation, pairs, &mut level.batch);
            self.steps(rest, &mut level.batch, sink)?;
        }
        Ok(())
    }

    /// Extends matches through the step's sieve for as long as it has one, and gives how many.
    fn sift(
        &mut self,
        join: &Extension,
        rest: &[Step],
        batch: &Batch,
        rows: &[u32],
        level: &mut Level,
        sink: &mut Sink,
    ) -> Result<usize, Error> {
        let (Some(key), &[(column, variable)]) = (&join.sieve, &join.binds[..]) else { return Ok(0) };
        let (relation, carried) = (self.join.tables.get(join.lookup.predicate), &batch.select(&join.carries));
        let candidates = Candidates { carried, spans: &level.spans, rows, relation, column };
        let (mut waiting, mut positions) = (0..batch.len, Vec::new());
        while !waiting.is_empty()
            && let Some(sieve) = self.sieves.as_mut().and_then(|sieves| sieves.get(key))
        {
            level.batch.reset(self.join.plan.variables, 0);
            positions.clear();
            (self.poll)(sieve.sift(&candidates, &mut waiting, &mut positions, &mut level.batch[variable]))?;
            level.batch.len = positions.len();
            join.carries.iter().for_each(|&carried| gather(&mut level.batch[carried], &batch[carried], &positions));
            self.steps(rest, &mut level.batch, sink)?;
        }
        Ok(waiting.start)
    }
}

fn combine(join: &Extension, batch: &Batch, relation: &Relation, pairs: &Pairs, extended: &mut Batch) {
    // A variable lost to a fault has no column.
    for &variable in join.carries.iter().filter(|&&variable| !batch[variable].is_empty()) {
        gather(&mut extended[variable], &batch[variable], &pairs.matches[..pairs.len]);
    }
    for &(column, variable) in &join.binds {
        gather(&mut extended[variable], &relation.columns[column], &pairs.rows[..pairs.len]);
    }
}
