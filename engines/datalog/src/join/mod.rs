//! Evaluating one body: a plan of steps, run over batches of matches.
//!
//! A batch has a column for each variable. Each step does one thing to a whole batch in a tight loop, so the cost of
//! interpreting is spread over many rows and their cache misses overlap. Matches come out in the same order,
//! however they are batched or shared among threads.

mod arithmetic;
mod batch;
mod fold;
mod order;
#[cfg(feature = "threads")]
mod parallel;
mod plan;
mod planner;
mod run;
mod sieve;

use std::ops::Range;
use std::sync::RwLock;

pub(crate) use self::batch::Scratch;
pub(crate) use self::order::History;
pub(crate) use self::plan::{Plan, Stage};
use self::run::Runner;
pub(crate) use self::sieve::Sieves;
use crate::budget::Meter;
use crate::constant::Constants;
use crate::storage::{Columns, Relation, Set};
use crate::{Error, Predicate};

/// The relations that rewritten rules read.
pub(crate) struct Tables<'a> {
    pub stored: &'a mut [Relation],
    pub derived: &'a mut [Relation],
}

impl Tables<'_> {
    pub fn get(&self, predicate: Predicate) -> &Relation {
        predicate.derived().map_or_else(|| &self.stored[predicate.index()], |number| &self.derived[number])
    }

    pub fn get_mut(&mut self, predicate: Predicate) -> &mut Relation {
        predicate.derived().map_or_else(|| &mut self.stored[predicate.index()], |number| &mut self.derived[number])
    }
}

/// How work is shared among threads. The number of threads changes no result, nor the order of any.
#[derive(Clone, Copy, Debug)]
pub struct Parallelism {
    /// `None` is one for each core.
    pub threads: Option<usize>,
    /// About how many rows of a join, or bytes of a table, make a share. A job of only a few stays on the calling thread,
    /// and a rule that has done much less than one is not yet judged to need a sieve.
    pub share: usize,
}

impl Default for Parallelism {
    fn default() -> Self {
        Parallelism { threads: None, share: 1 << 19 }
    }
}

impl Parallelism {
    /// How many threads to use for a job of about this size.
    #[cfg(feature = "threads")]
    pub(crate) fn threads_for(self, size: usize) -> usize {
        // Asking the system reads several files.
        static CORES: std::sync::LazyLock<usize> =
            std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        match size / self.share.max(1) / 4 {
            0 => 1,
            most => self.threads.unwrap_or_else(|| *CORES).clamp(1, most + 1),
        }
    }
}

/// A plan and what it reads.
#[derive(Clone, Copy)]
pub(crate) struct Join<'a> {
    pub plan: &'a Plan,
    pub tables: &'a Tables<'a>,
    pub constants: &'a Constants,
    /// The rows to read for each positive atom of the body.
    pub ranges: &'a [Range<usize>],
    /// The steps that each row of the outermost loop took in the stage before, or else zero.
    #[cfg_attr(not(feature = "threads"), expect(dead_code))]
    pub work_per_row: f64,
}

/// Some matches, as the plan's output columns.
pub(crate) struct Matches<'a> {
    pub columns: &'a Columns<'a>,
    pub len: usize,
    /// How many were found, counting those left out because their head was known.
    pub found: usize,
}

pub(crate) type Output<'a> = dyn FnMut(Matches) -> Result<(), Error> + 'a;

impl Join<'_> {
    /// Matches whose head is in `known` may be left out.
    #[cfg_attr(not(feature = "threads"), expect(unused_variables))]
    pub fn run(
        self,
        known: &RwLock<Set>,
        sharing: Parallelism,
        scratch: &mut Scratch,
        sieves: &mut Sieves,
        meter: &Meter,
        output: &mut Output,
    ) -> Result<(), Error> {
        let sieves = Some(sieves).filter(|sieves| sieves.help(self.plan));
        #[cfg(feature = "threads")]
        if sieves.is_none()
            && let Some(shares) = parallel::Shares::new(self, known, sharing)
        {
            return shares.run(meter, output);
        }
        let poll = |steps| meter.step(steps);
        let mut runner = Runner::new(self, scratch, &poll);
        runner.sieves = sieves;
        runner.run(output)
    }
}
