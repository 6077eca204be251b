//! Semi-naive evaluation. Each rule remembers how far it has read in each atom's relation, and joins only what is new.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;
use std::sync::RwLock;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::View;
use super::harvest::Harvest;
use crate::budget::Meter;
use crate::clause::Condition;
use crate::constant::Constants;
use crate::join::{History, Join, Parallelism, Plan, Scratch, Sieves, Stage, Tables};
use crate::rewrite::{RewrittenRule, Role};
use crate::storage::{Relation, Selection};
use crate::{Error, Predicate, Value, Variable};

/// What a view borrows from its database for one call.
pub(crate) struct Context<'a, 'b> {
    pub stored: &'a mut [Relation],
    pub constants: &'a Constants,
    pub buffers: &'a mut Buffers,
    pub parallelism: Parallelism,
    pub meter: &'a Meter<'b>,
    /// How many more matches may be found before evaluation gives up, with [`Error::Budget`].
    pub fuel: usize,
}

#[derive(Default)]
pub(crate) struct Buffers {
    pub selection: Selection,
    join: Scratch,
    /// For [`Harvest::columns`].
    found: Vec<Vec<Value>>,
}

/// How each row of a relation was first derived, which is always from earlier facts.
#[derive(Default)]
pub(crate) struct Witnesses {
    /// For each row, the task and where its values start.
    pub rows: Vec<(usize, usize)>,
    /// The values of the task's `witnessed` variables.
    pub values: Vec<Value>,
}

pub(crate) struct Task {
    pub rule: RewrittenRule,
    pub witnessed: Vec<Variable>,
    /// The relation of each positive atom.
    pub reads: Vec<Predicate>,
    /// Every match among the rows below these has been found.
    pub(super) seen: Vec<usize>,
    /// How many atoms, from the first, call for work when they have new rows.
    triggers: usize,
    /// See [`History::regret`].
    regret: f64,
    pub(super) sieves: Sieves,
    /// By the first atom, and the rough size of each range and of the regret.
    plans: HashMap<(Option<usize>, SmallVec<[u8; 16]>), Plan>,
}

impl Task {
    pub fn new(rule: RewrittenRule, witnessed: bool) -> Task {
        let reads: Vec<_> = rule.clause.positive_atoms().map(|atom| atom.predicate).collect();
        let conditions = rule.clause.body.iter().filter(|_| witnessed && rule.role != Role::Demand);
        let mut witnessed: Vec<_> = conditions.flat_map(Condition::variables).collect();
        witnessed.sort();
        witnessed.dedup();
        Task {
            rule,
            witnessed,
            seen: vec![0; reads.len()],
            triggers: reads.len(),
            reads,
            regret: 0.0,
            sieves: Sieves::default(),
            plans: HashMap::new(),
        }
    }

    /// A task that runs only for new rows of its first atom.
    pub fn triggered(rule: RewrittenRule) -> Task {
        Task { triggers: 1, ..Task::new(rule, false) }
    }

    pub fn rewind(&mut self) {
        self.seen.fill(0);
        self.sieves.clear();
    }
}

/// The tasks that may have work, first in precedence first.
pub(super) struct Agenda {
    waiting: BinaryHeap<Reverse<usize>>,
    is_waiting: Vec<bool>,
    readers: HashMap<Predicate, Vec<usize>>,
}

impl Agenda {
    pub fn new(tasks: &[Task]) -> Agenda {
        let mut readers = HashMap::<_, Vec<_>>::new();
        for (number, task) in tasks.iter().enumerate() {
            task.reads[..task.triggers].iter().for_each(|&relation| readers.entry(relation).or_default().push(number));
        }
        Agenda { waiting: (0..tasks.len()).map(Reverse).collect(), is_waiting: vec![true; tasks.len()], readers }
    }

    pub fn wake(&mut self, task: usize) {
        if !std::mem::replace(&mut self.is_waiting[task], true) {
            self.waiting.push(Reverse(task));
        }
    }

    pub fn wake_readers(&mut self, relation: Predicate) {
        for &task in self.readers.get(&relation).into_iter().flatten() {
            if !std::mem::replace(&mut self.is_waiting[task], true) {
                self.waiting.push(Reverse(task));
            }
        }
    }

    pub fn readers(&self, relation: Predicate) -> &[usize] {
        self.readers.get(&relation).map_or(&[], Vec::as_slice)
    }

    /// The first waiting task, if its number is below `limit`.
    pub fn next(&mut self, limit: usize) -> Option<usize> {
        let Reverse(task) = PeekMut::pop(self.waiting.peek_mut().filter(|first| first.0 < limit)?);
        self.is_waiting[task] = false;
        Some(task)
    }
}

impl View {
    /// Runs to the fixed point, and gives a measure of the work that does not depend on the threads.
    pub(super) fn evaluate(&mut self, context: &mut Context) -> Result<usize, Error> {
        let mut work = 0;
        while let Some(task) = self.agenda.next(usize::MAX) {
            let head = self.tasks[task].rule.clause.head.predicate;
            let number = head.derived().expect("a rewritten head is derived");
            let before = self.relations[number].end();
            work += self.perform(task, context)?;
            if self.is_unsettled && self.relations[number].end() > before && self.negated.contains(&head) {
                self.notice_gain(head, before, context)?;
            }
        }
        Ok(work)
    }

    /// Joins what is new to a task, and gives the work.
    pub(super) fn perform(&mut self, task: usize, context: &mut Context) -> Result<usize, Error> {
        let tables = Tables { stored: context.stored, derived: &mut self.relations };
        let Task { reads, seen, triggers, .. } = &mut self.tasks[task];
        let mut ranges: SmallVec<[_; 4]> = reads.iter().map(|&relation| 0..tables.get(relation).end()).collect();
        if ranges.iter().any(Range::is_empty) {
            return Ok(0);
        }
        let seen = seen.iter_mut().zip(&ranges).take(*triggers);
        let seen: SmallVec<[_; 4]> = seen.map(|(seen, all)| std::mem::replace(seen, all.end)).collect();
        if seen.len() == ranges.len() && seen.first().is_none_or(|&first| first == 0) {
            return self.derive(task, &ranges, None, context);
        }
        // A match is found at its first atom that has a new row.
        let mut work = 0;
        for (atom, &seen) in seen.iter().enumerate() {
            ranges[atom].start = seen;
            if !ranges[atom].is_empty() {
                work += ranges[atom].len() + self.derive(task, &ranges, Some(atom), context)?;
            }
            ranges[atom] = 0..seen;
            if seen == 0 {
                break;
            }
        }
        Ok(work)
    }

    /// Adds the heads of the matches within `ranges`, and gives the number of matches.
    fn derive(
        &mut self,
        number: usize,
        ranges: &[Range<usize>],
        first: Option<usize>,
        context: &mut Context,
    ) -> Result<usize, Error> {
        let Task { rule, witnessed, regret, sieves, plans, .. } = &mut self.tasks[number];
        let Context { stored, constants, buffers, parallelism, meter, fuel } = context;
        let Buffers { selection, join: scratch, found } = buffers;
        let (head, arity) = (&rule.clause.head, rule.clause.head.terms.len());
        let target = head.predicate.derived().expect("a rewritten head is derived");

        let mut tables = Tables { stored, derived: &mut self.relations };
        let sizes = ranges.iter().map(|range| range.len().ilog2() as u8 / 3);
        let sizes = sizes.chain([(*regret as usize).max(1).ilog2() as u8]).collect();
        let plan = plans.entry((first, sizes)).or_insert_with(|| {
            // A calculation that fails for demand fails again in the rule itself, which knows if it matters.
            Plan::new(
                &rule.clause,
                witnessed,
                matches!(rule.role, Role::Demand | Role::Doubt),
                ranges,
                History { first, regret: *regret },
                &mut tables,
            )
        });
        *regret += plan.regret;
        plan.indexes.iter().for_each(|&(relation, index)| tables.get_mut(relation).catch_up(index));

        let set = &RwLock::new(std::mem::take(&mut tables.derived[target].set));
        found.resize(arity.max(found.len()), Vec::new());
        found.iter_mut().for_each(Vec::clear);
        let witnesses = self.witnesses.get_mut(target).map(|witnesses| (witnesses, number));
        let mut harvest = Harvest { set, columns: &mut found[..arity], selection, witnesses, new: 0 };
        let (fuel_before, mut work_per_row) = (*fuel, 0.0);
        sieves.start_join();
        for Stage { ranges, rows, rows_after } in plan.stages(ranges) {
            let (steps_before, new_before, fuel_at_start) = (meter.steps(), harvest.new, *fuel);
            let join = Join { plan, tables: &tables, constants, ranges: &ranges, work_per_row };
            join.run(set, *parallelism, scratch, sieves, meter, &mut |matches| {
                *fuel = fuel.checked_sub(matches.found).ok_or(Error::Budget { limit: 0, at: head.label })?;
                let new = harvest.take(&matches).ok_or(Error::TooManyRows { predicate: self.derived[target].owner })?;
                meter.store(new, matches.columns.len());
                if rule.unbounded { meter.compute(new, head.label) } else { Ok(()) }
            })?;
            sieves.observe(fuel_at_start - *fuel, harvest.new - new_before, parallelism.share / 16);
            work_per_row = (meter.steps() - steps_before) as f64 / rows as f64;
            if rows_after < 5 * rows {
                harvest.forecast(((harvest.new - new_before) as f64 / rows as f64 * rows_after as f64) as usize);
            }
        }
        if harvest.new > 0 {
            self.agenda.wake_readers(head.predicate);
        }
        harvest.finish(&mut self.relations[target]);
        Ok(fuel_before - *fuel)
    }
}
