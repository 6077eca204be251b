//! Mending a view after a change that takes facts away, by the rules of [`crate::rewrite::Mender`].
//!
//! Doubting must see the rows that are going, so a loss is reported before it happens. It may reach most of the view,
//! where starting again is cheaper, so it gets only so much work.

use super::evaluate::{Agenda, Task};
use super::{Context, TRIVIAL, View};
use crate::join::Tables;
use crate::rewrite::{Handover, Ledger, Mender};
use crate::storage::{Columns, Relation, borrow};
use crate::{Error, Predicate, Value};

pub(super) struct Repairs {
    ledger: Ledger,
    /// How many tasks doubt. They come first.
    doubting: usize,
    /// The work of doubting since the view was last up to date.
    spent: usize,
}

impl View {
    /// To be called before a stored fact is removed.
    pub fn prepare_to_lose(
        &mut self,
        predicate: Predicate,
        fact: &[Value],
        context: &mut Context,
    ) -> Result<(), Error> {
        self.is_unsettled = true;
        self.forget_sieves();
        self.doubt(predicate, true, &Vec::from_iter(fact.chunks(1)), 1, context)
    }

    /// Doubts what the rows of a relation from `start` on may contradict.
    pub(super) fn notice_gain(
        &mut self,
        relation: Predicate,
        start: usize,
        context: &mut Context,
    ) -> Result<(), Error> {
        if self.repairs.as_ref().is_some_and(|repairs| !repairs.ledger.gained.contains_key(&relation)) {
            return Ok(());
        }
        let tables = Tables { stored: context.stored, derived: &mut self.relations };
        let source = tables.get(relation);
        let rows = Vec::from_iter((start as u32..source.end() as u32).filter(|&row| source.is_live(row)));
        let gained = source.project(0..source.arity(), &rows);
        self.doubt(relation, false, &borrow(&gained), rows.len(), context)
    }

    /// Removes what is in doubt once a relation loses these rows or, if not `is_loss`, now that it has gained them.
    fn doubt(
        &mut self,
        relation: Predicate,
        is_loss: bool,
        rows: &Columns,
        len: usize,
        context: &mut Context,
    ) -> Result<(), Error> {
        // A proof needs its facts in the order first derived.
        if !self.witnesses.is_empty() {
            self.restart_dependents(self.owner(relation), is_loss);
            return Ok(());
        }
        let mut repairs = self.repairs.take().unwrap_or_else(|| self.add_repair_rules());
        let Ledger { losing, gained, handovers } = &repairs.ledger;
        if let Some(&trigger) = if is_loss { losing } else { gained }.get(&relation) {
            let size: usize = self.relations.iter().map(Relation::len).sum();
            let allowed = (TRIVIAL + size / 2).saturating_sub(repairs.spent);
            let fuel = std::mem::replace(&mut context.fuel, allowed);
            self.derived_mut(trigger).insert(rows, len, &mut context.buffers.selection);
            self.agenda.wake_readers(trigger);
            let outcome = self.run_tasks(repairs.doubting, context);
            repairs.spent += allowed - std::mem::replace(&mut context.fuel, fuel);
            match outcome {
                Ok(()) => handovers.iter().for_each(|&handover| self.hand_over(handover, context)),
                Err(Error::Budget { .. }) => {
                    self.restart_dependents(self.owner(relation), is_loss);
                    self.tasks[..repairs.doubting].iter_mut().for_each(Task::rewind);
                }
                Err(error) => return Err(error),
            }
            let found = handovers.iter().map(|handover| handover.found);
            found.chain([trigger]).for_each(|relation| self.empty(relation));
        }
        self.repairs = Some(repairs);
        Ok(())
    }

    /// Runs the tasks that are numbered below `limit`.
    fn run_tasks(&mut self, limit: usize, context: &mut Context) -> Result<(), Error> {
        while let Some(task) = self.agenda.next(limit) {
            self.perform(task, context)?;
        }
        Ok(())
    }

    fn hand_over(&mut self, Handover { found, to_retry, removed_from }: Handover, context: &mut Context) {
        if self.derived_mut(found).len() == 0 {
            return;
        }
        let rows = std::mem::take(self.derived_mut(found));
        let selection = &mut context.buffers.selection;
        self.derived_mut(to_retry).insert(&borrow(&rows.columns), rows.len(), selection);
        // One that is there already may have been tried too soon.
        if selection.len() < rows.len() {
            self.rewind_readers(to_retry);
        }
        self.agenda.wake_readers(to_retry);
        if let Some(relation) = removed_from {
            let mut values = Vec::new();
            for row in rows.live_rows() {
                values.clear();
                values.extend(rows.row(row));
                self.derived_mut(relation).retract(&values);
            }
            self.forget_sieves();
            if let Some(kept) = self.derived_mut(relation).close_gaps() {
                self.renumber(relation, &kept);
            }
        }
        *self.derived_mut(found) = rows;
    }

    /// To be called once evaluation has retried everything. Gives the work that doubting took.
    pub(super) fn finish_repairs(&mut self) -> usize {
        let Some(mut repairs) = self.repairs.take() else { return 0 };
        repairs.ledger.handovers.iter().for_each(|handover| self.empty(handover.to_retry));
        let spent = std::mem::take(&mut repairs.spent);
        self.repairs = Some(repairs);
        spent
    }

    /// Follows a relation that has closed its gaps, and `kept` the rows with these numbers.
    pub fn renumber(&mut self, relation: Predicate, kept: &[u32]) {
        let renumber = |end: &mut usize| *end = kept.partition_point(|&row| (row as usize) < *end);
        for task in &mut self.tasks {
            task.reads
                .iter()
                .zip(&mut task.seen)
                .filter(|(read, _)| **read == relation)
                .for_each(|(_, seen)| renumber(seen));
        }
        self.inputs.iter_mut().filter(|input| input.predicate == relation).for_each(|input| renumber(&mut input.end));
    }

    fn add_repair_rules(&mut self) -> Repairs {
        let mut mender = Mender { relations: &mut self.derived, ledger: Ledger::default(), doubting: Vec::new() };
        let mut tasks = Vec::new();
        // A retry has the precedence of its rule, and so may read an absence.
        for task in self.tasks.drain(..) {
            tasks.extend(mender.mend(&task.rule).into_iter().map(Task::triggered));
            tasks.push(task);
        }
        let Mender { ledger, doubting, .. } = mender;
        let repairs = Repairs { ledger, doubting: doubting.len(), spent: 0 };
        self.tasks = doubting.into_iter().map(Task::triggered).chain(tasks).collect();
        self.agenda = Agenda::new(&self.tasks);
        self.relations.extend(self.derived[self.relations.len()..].iter().map(|new| Relation::new(new.arity)));
        repairs
    }

    fn empty(&mut self, relation: Predicate) {
        if self.derived_mut(relation).end() > 0 {
            self.derived_mut(relation).clear();
            self.rewind_readers(relation);
        }
    }

    fn rewind_readers(&mut self, relation: Predicate) {
        self.agenda.readers(relation).iter().for_each(|&task| self.tasks[task].rewind());
    }

    fn forget_sieves(&mut self) {
        self.tasks.iter_mut().for_each(|task| task.sieves.clear());
    }

    fn derived_mut(&mut self, relation: Predicate) -> &mut Relation {
        &mut self.relations[relation.derived().expect("only what is derived is mended")]
    }
}
