//! Aggregates. The body runs once for all the groups that a batch is the first to ask about.

use std::cmp::Ordering;

use hashbrown::HashMap;

use super::arithmetic::integer;
use super::batch::{Batch, Level};
use super::plan::FoldStep;
use super::run::{Faults, Runner};
use crate::constant::Constants;
use crate::storage::{TupleKeys, gather};
use crate::{Error, Fault, Function, Label, Value, Variable};

/// `None` is the minimum or maximum of nothing.
type Total = Result<Option<Value>, (Fault, Label)>;

/// The groups met so far in one join.
#[derive(Default)]
pub(super) struct Totals {
    /// By the aggregate's target, and then by the values of its shared variables.
    groups: HashMap<Variable, HashMap<u64, usize>>,
    keys: TupleKeys,
    totals: Vec<Total>,
}

#[derive(Clone, Default)]
struct Accumulator {
    /// Too wide to overflow, so the order of the matches cannot matter.
    sum: i128,
    best: Option<Value>,
    fault: Option<Fault>,
}

impl Runner<'_> {
    /// Binds the target, and leaves selected the matches that have a result.
    pub fn fold(&mut self, fold: &FoldStep, batch: &mut Batch) -> Result<Faults, Error> {
        let (first_new, mut new) = (self.totals.totals.len(), Vec::new());
        let (known, shared) = (self.totals.groups.entry(fold.target).or_default(), batch.select(&fold.shared));
        let group_of = |row: usize| {
            *known.entry(self.totals.keys.of(&shared, row)).or_insert_with(|| {
                new.push(row as u32);
                first_new + new.len() - 1
            })
        };
        let groups: Vec<usize> = (0..batch.len).map(group_of).collect();
        drop(shared);
        // A nested aggregate adds its own groups after these.
        self.totals.totals.resize(first_new + new.len(), Ok(None));
        let totals = self.totals_of(fold, batch, &new)?;
        self.totals.totals[first_new..][..new.len()].copy_from_slice(&totals);

        let (column, mut faults) = (&mut batch[fold.target], Faults::new());
        column.clear();
        self.scratch.selection.set(groups.iter().enumerate().map(|(row, &group)| {
            let total = self.totals.totals[group].map_err(|(fault, at)| faults.push((row, fault, at))).unwrap_or(None);
            column.push(total.unwrap_or_default());
            total.is_some()
        }));
        Ok(faults)
    }

    fn totals_of(&mut self, fold: &FoldStep, batch: &Batch, rows: &[u32]) -> Result<Vec<Total>, Error> {
        let constants = self.join.constants;
        let mut accumulators = vec![Accumulator::default(); rows.len()];
        let outcome = self.with_level(|runner, Level { batch: groups, .. }| {
            groups.reset(runner.join.plan.variables, rows.len());
            groups[fold.group].extend((0..rows.len() as u32).map(Value));
            fold.shared.iter().for_each(|&variable| gather(&mut groups[variable], &batch[variable], rows));
            runner.steps(&fold.steps, groups, &mut |matches| {
                accumulate(fold, matches, &mut accumulators, constants);
                Ok(())
            })
        });
        match outcome {
            Ok(()) => Ok(accumulators.iter().map(|accumulator| accumulator.total(fold, constants)).collect()),
            Err(Error::Arithmetic { fault, at }) if rows.len() == 1 => Ok(vec![Err((fault, at))]),
            // Only the group that failed is to blame, and the rule may yet rule it out.
            Err(Error::Arithmetic { .. }) => {
                rows.chunks(1).map(|row| Ok(self.totals_of(fold, batch, row)?[0])).collect()
            }
            Err(error) => Err(error),
        }
    }
}

fn accumulate(fold: &FoldStep, matches: &Batch, accumulators: &mut [Accumulator], constants: &Constants) {
    let operand = fold.function.operand().and_then(|operand| operand.term()?.variable());
    let (groups, mut operands) = (&matches[fold.group], &matches[operand.unwrap_or(fold.group)][..]);
    for run in groups.chunk_by(|a, b| a == b) {
        let accumulator = &mut accumulators[run[0].0 as usize];
        let values = operands.split_off(..run.len()).unwrap_or_default().iter().copied();
        let better = match fold.function {
            Function::Count => {
                accumulator.sum += run.len() as i128;
                continue;
            }
            Function::Sum(_) => {
                match values.map(|value| integer(value, constants).map(i128::from)).sum::<Result<i128, _>>() {
                    Ok(sum) => accumulator.sum += sum,
                    Err(fault) => _ = accumulator.fault.get_or_insert(fault),
                }
                continue;
            }
            Function::Min(_) => Ordering::Less,
            Function::Max(_) => Ordering::Greater,
        };
        for value in values {
            let best = accumulator.best.get_or_insert(value);
            match constants.rank(value, *best) {
                Ok(order) if order == better => *best = value,
                Ok(_) => {}
                Err(fault) => _ = accumulator.fault.get_or_insert(fault),
            }
        }
    }
}

impl Accumulator {
    fn total(&self, fold: &FoldStep, constants: &Constants) -> Total {
        match (&fold.function, self.fault, i64::try_from(self.sum)) {
            (_, Some(fault), _) => Err((fault, fold.label)),
            (Function::Min(_) | Function::Max(_), ..) => Ok(self.best),
            (_, None, Ok(sum)) => Ok(Some(constants.integer(sum))),
            (_, None, Err(_)) => Err((Fault::Overflow, fold.label)),
        }
    }
}
