//! The steps that evaluate a body.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Comparison, Expression, Function, Label, Predicate, Variable};

pub(crate) struct Plan {
    pub(super) steps: Vec<Step>,
    /// The columns of a match that the caller wants.
    pub(super) outputs: Vec<Variable>,
    /// How many of them are the head.
    #[cfg_attr(not(feature = "threads"), expect(dead_code))]
    pub(super) arity: usize,
    /// The clause's variables and the plan's own.
    pub(super) variables: usize,
    /// Whether a failed calculation only drops its match.
    pub(super) lenient: bool,
    /// The indexes to bring up to date first.
    pub indexes: Vec<(Predicate, usize)>,
    /// The work that each run wastes for want of an index.
    pub regret: f64,
    /// The positive atom that the outermost loop reads, and about how much work each of its rows leads to.
    pub(super) driver: Option<(usize, f64)>,
}

/// A part of the outermost loop.
pub(crate) struct Stage {
    pub ranges: SmallVec<[Range<usize>; 4]>,
    /// How many of the loop's rows are in this stage, and in later ones.
    pub rows: usize,
    pub rows_after: usize,
}

/// A join estimated to be smaller than this runs in one stage.
const WORTH_STAGING: f64 = 4096.0;

impl Plan {
    pub(super) fn sieves(&self) -> impl Iterator<Item = &SieveKey> {
        self.steps.iter().filter_map(|step| if let Step::Join(join) = step { join.sieve.as_ref() } else { None })
    }

    /// Splits a large join into growing stages, so that each stage can show what to expect of the next.
    pub fn stages(&self, ranges: &[Range<usize>]) -> impl Iterator<Item = Stage> {
        let driver = self.driver.filter(|&(atom, work)| ranges[atom].len() as f64 * work >= WORTH_STAGING);
        let (all, mut done) = (driver.map_or(1, |(atom, _)| ranges[atom].len()), 0);
        [all / 256, all / 16, all / 4, all].into_iter().filter(|&end| end > 0).map(move |end| {
            let mut ranges: SmallVec<[_; 4]> = ranges.into();
            if let Some((atom, _)) = driver {
                ranges[atom] = ranges[atom].start + done..ranges[atom].start + end;
            }
            Stage { ranges, rows: end - std::mem::replace(&mut done, end), rows_after: all - end }
        })
    }
}

#[derive(Clone)]
pub(super) enum Step {
    /// Extends each match with every row that fits it.
    Join(Extension),
    /// Keeps the matches that some row fits or, if not `wanted`, that none does.
    Exists {
        lookup: Lookup,
        wanted: bool,
    },
    Test(Comparison),
    Assign {
        target: Variable,
        value: Expression,
        label: Label,
    },
    Fold(FoldStep),
}

#[derive(Clone)]
pub(super) struct Lookup {
    pub predicate: Predicate,
    pub access: Access,
    pub key: Vec<Variable>,
    /// Which of the join's ranges limits the rows.
    pub range: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Access {
    Scan,
    Index(usize),
    /// The key is a whole row. This ignores the range, which at worst finds a match twice.
    Set,
}

#[derive(Clone)]
pub(super) struct Extension {
    pub lookup: Lookup,
    /// Columns of the relation, and the variables that they bind.
    pub binds: Vec<(usize, Variable)>,
    /// The variables bound earlier that are needed later.
    pub carries: Vec<Variable>,
    /// If the step is likely to repeat itself, and a sieve can tell when.
    pub sieve: Option<SieveKey>,
}

/// Steps with the same key do the same job, in whichever of a rule's plans they are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SieveKey {
    pub atom: usize,
    pub index: usize,
    /// Those that the step carries, and the one that it binds.
    pub variables: SmallVec<[Variable; 4]>,
    /// Whether no positive atom follows, so that a repeat is useless in later joins too.
    pub is_last: bool,
}

#[derive(Clone)]
pub(super) struct FoldStep {
    /// With a plain variable as its operand.
    pub function: Function,
    pub shared: Vec<Variable>,
    /// Says, inside `steps`, which group a match belongs to.
    pub group: Variable,
    pub steps: Vec<Step>,
    pub target: Variable,
    pub label: Label,
}

impl Step {
    pub fn reads(&self) -> Vec<Variable> {
        match self {
            Step::Join(Extension { lookup, .. }) | Step::Exists { lookup, .. } => lookup.key.clone(),
            Step::Test(comparison) => comparison.variables(),
            Step::Assign { value, .. } => value.variables(),
            Step::Fold(fold) => fold.shared.clone(),
        }
    }

    pub fn writes(&self) -> Vec<Variable> {
        match self {
            Step::Join(extension) => extension.binds.iter().map(|&(_, variable)| variable).collect(),
            Step::Exists { .. } | Step::Test(_) => Vec::new(),
            Step::Assign { target, .. } | Step::Fold(FoldStep { target, .. }) => vec![*target],
        }
    }
}
