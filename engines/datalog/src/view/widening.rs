//! Noticing a run of costly goals that differ in only some arguments, like `path(a, b)`, `path(a, c)`, `path(a, d)`.
//!
//! Depending on how the rules recurse, each may repeat the work of the last, where one wider goal, `path(a, Y)`, would
//! serve them all. The wider goal may also cost far more, so it gets only as much work as the run has taken so far.

use crate::Value;

/// A run is not worth widening before it has taken this much work.
const PATIENCE: usize = 1 << 12;

#[derive(Default)]
pub(crate) struct Run {
    /// The bound arguments that have been the same in every goal of the run.
    steady: Vec<Option<Value>>,
    work: usize,
    /// The work of the run when the wider goal last proved too costly.
    refused_at: usize,
}

impl Run {
    pub fn record(&mut self, arguments: &[Value], work: usize) {
        for (steady, &argument) in self.steady.iter_mut().zip(arguments) {
            steady.take_if(|steady| *steady != argument);
        }
        if self.steady.iter().all(Option::is_none) {
            *self = Run { steady: arguments.iter().copied().map(Some).collect(), ..Run::default() };
        }
        self.work += work;
    }

    /// The arguments of a wider goal that covers this one, and the work that it may take.
    pub fn wider(&self, arguments: &[Value]) -> Option<(Vec<Option<Value>>, usize)> {
        let covers =
            || self.steady.iter().zip(arguments).all(|(steady, argument)| steady.is_none_or(|same| same == *argument));
        let worthwhile = self.work > PATIENCE.max(2 * self.refused_at) && self.steady.contains(&None);
        (worthwhile && covers()).then(|| (self.steady.clone(), self.work))
    }

    pub fn refuse(&mut self) {
        self.refused_at = self.work;
    }
}
