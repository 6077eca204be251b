//! The answers to a goal.

use hashbrown::HashMap;

use crate::storage::{Relation, Selection, Set, borrow, gather};
use crate::{Database, Value, Variable};

/// A table with a column for each distinct variable of the goal, in order of first appearance.
///
/// A goal with no variables has one empty answer if it holds, and none otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answers {
    variables: Vec<Variable>,
    columns: Vec<Vec<Value>>,
    len: usize,
    pub(crate) stored: usize,
}

impl Answers {
    pub(crate) fn new(variables: Vec<Variable>) -> Self {
        Answers { columns: vec![Vec::new(); variables.len()], variables, len: 0, stored: 0 }
    }

    pub(crate) fn append(&mut self, relation: &Relation, columns: &[usize], rows: &[u32]) {
        self.columns
            .iter_mut()
            .zip(columns)
            .for_each(|(target, &column)| gather(target, &relation.columns[column], rows));
        self.len += rows.len();
    }

    /// Keeps the first of each answer.
    pub(crate) fn deduplicate(&mut self) {
        let mut firsts = Selection::default();
        Set::default().insert(&borrow(&self.columns), self.len, &mut firsts);
        self.stored = firsts.partition_point(|&row| (row as usize) < self.stored);
        self.rearrange(&firsts);
    }

    fn rearrange(&mut self, rows: &[u32]) {
        for column in &mut self.columns {
            let old = std::mem::take(column);
            gather(column, &old, rows);
        }
        self.len = rows.len();
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// How many of the answers are stored facts. Until they are sorted, those come first.
    pub fn stored(&self) -> usize {
        self.stored
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = Value>> {
        (0..self.len).map(|row| self.columns.iter().map(move |column| column[row]))
    }

    /// Sorts column by column, in the order of [`Constant`](crate::Constant).
    pub fn sort(&mut self, database: &Database) {
        // A stable counting sort by each column, last first, so constants are compared only to rank the distinct ones.
        let mut order: Vec<u32> = (0..self.len as u32).collect();
        let mut next_order = order.clone();
        for column in self.columns.iter().rev() {
            let mut numbers = HashMap::new();
            let mut counts = Vec::new();
            let number = |value: &Value| {
                let number = *numbers.entry(*value).or_insert_with(|| {
                    counts.push(0);
                    counts.len() as u32 - 1
                });
                counts[number as usize] += 1;
                number
            };
            let numbered: Vec<u32> = column.iter().map(number).collect();
            let mut distinct: Vec<_> =
                numbers.iter().map(|(&value, &number)| (database.constant(value), number)).collect();
            distinct.sort_unstable();
            let (mut places, mut free) = (counts, 0u32);
            for (_, number) in distinct {
                free += std::mem::replace(&mut places[number as usize], free);
            }
            for &row in &order {
                let place = &mut places[numbered[row as usize] as usize];
                next_order[*place as usize] = row;
                *place += 1;
            }
            std::mem::swap(&mut order, &mut next_order);
        }
        self.rearrange(&order);
    }
}
