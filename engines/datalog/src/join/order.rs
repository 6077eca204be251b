//! Choosing the order of a body's atoms, from samples of the rows that they will read.

use std::ops::Range;

use hashbrown::HashMap;

use crate::storage::Relation;
use crate::{Atom, Term, Variable};

const SAMPLE: usize = 1024;

/// Orders are tried from this many of the smallest atoms.
const STARTS: usize = 4;

/// Starting from the new rows keeps the work in proportion to them, so another start must be this much cheaper.
const CAUTION: f64 = 2.0;

/// Indexing a row costs as much as visiting this many matches.
const INDEXING: f64 = 8.0;

/// A positive atom and the rows that it reads.
pub(super) struct Source<'a> {
    pub atom: &'a Atom,
    pub relation: &'a Relation,
    pub rows: Range<usize>,
    /// Whether a whole row can be looked up without an index.
    pub has_set: bool,
}

impl Source<'_> {
    fn indexing(&self, known: &Origins) -> f64 {
        let key = self.atom.key_columns(|variable| known.contains_key(&variable));
        let needs_index = !key.is_empty() && (key.len() < self.atom.terms.len() || !self.has_set);
        // An index on stored facts outlives the goal, and is always worth having.
        if needs_index && self.atom.predicate.derived().is_some() {
            INDEXING * self.relation.unindexed(&key) as f64
        } else {
            0.0
        }
    }
}

/// Positions of atoms, outermost loop first.
#[derive(Default)]
pub(super) struct Order {
    pub atoms: Vec<usize>,
    /// For each, about how many rows fit one match.
    pub fanouts: Vec<f64>,
    /// About how many matches the loops visit in all.
    pub cost: f64,
    /// How much more that is than for an order passed over because it lacks an index.
    pub regret: f64,
    /// The cost of the indexes that it lacks.
    indexing: f64,
}

/// What is known of a join besides its atoms.
#[derive(Clone, Copy, Default)]
pub(crate) struct History {
    /// The atom whose rows are new.
    pub first: Option<usize>,
    /// The regret of earlier joins for the same rule. An index is built once going without has cost as much.
    pub regret: f64,
}

/// An atom, and one of its columns.
type Column = (usize, usize);

/// The variables bound so far, each with the column that it came from, if any.
pub(super) type Origins = HashMap<Variable, Option<Column>>;

/// `close` adds the variables that comparisons and aggregates can bind once those given are.
pub(super) fn choose(sources: &[Source], mut known: Origins, history: History, close: &dyn Fn(&mut Origins)) -> Order {
    if let [only] = sources {
        return Order { atoms: vec![0], cost: only.rows.len() as f64, ..Order::default() };
    }
    let preferred = history.first;
    let mut estimator = Estimator { sources, samples: HashMap::new(), overlaps: HashMap::new() };

    close(&mut known);
    let mut starts: Vec<_> = (0..sources.len()).map(|atom| (estimator.fanout(atom, &known), atom)).collect();
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let others = starts.iter().map(|&(_, atom)| atom).filter(|&atom| Some(atom) != preferred).take(STARTS);
    let orders: Vec<_> =
        preferred.into_iter().chain(others).map(|start| estimator.greedy(start, known.clone(), close)).collect();
    let least = orders.iter().map(|order| order.cost).fold(f64::INFINITY, f64::min);
    let price = |order: &Order| {
        let caution = if order.atoms.first().copied() == preferred { 1.0 } else { CAUTION };
        order.cost * caution + f64::max(order.indexing - history.regret, 0.0)
    };
    let best = orders.into_iter().min_by(|a, b| price(a).total_cmp(&price(b))).unwrap_or_default();
    Order { regret: f64::max(best.cost - least, 0.0), ..best }
}

struct Estimator<'a> {
    sources: &'a [Source<'a>],
    /// Sorted.
    samples: HashMap<Column, Vec<u32>>,
    overlaps: HashMap<[Column; 2], f64>,
}

impl Estimator<'_> {
    /// After `start`, always the atom that multiplies the matches least.
    fn greedy(&mut self, start: usize, mut known: Origins, close: &dyn Fn(&mut Origins)) -> Order {
        let mut waiting: Vec<usize> = (0..self.sources.len()).collect();
        let (mut order, mut matches) = (Order::default(), 1.0);
        let mut next = Some((self.fanout(start, &known), start));
        while let Some((fanout, atom)) = next {
            // A cached plan outlives its samples, so it never counts on a join being empty.
            matches = f64::max(matches * fanout, 1.0);
            order.cost += matches;
            order.indexing += self.sources[atom].indexing(&known);
            order.atoms.push(atom);
            order.fanouts.push(fanout);
            waiting.retain(|&other| other != atom);
            for (column, term) in self.sources[atom].atom.terms.iter().enumerate() {
                term.variable().map(|variable| known.entry(variable).or_insert(Some((atom, column))));
            }
            close(&mut known);
            next = waiting.iter().map(|&atom| (self.fanout(atom, &known), atom)).min_by(|a, b| a.0.total_cmp(&b.0));
        }
        order
    }

    /// About how many rows fit one match, taking the columns to be independent.
    fn fanout(&mut self, atom: usize, known: &Origins) -> f64 {
        let source = &self.sources[atom];
        let (mut fanout, mut binds) = (source.rows.len() as f64, false);
        for (column, term) in source.atom.terms.iter().enumerate() {
            let column = (atom, column);
            match (term, term.variable().and_then(|variable| known.get(&variable))) {
                (Term::Constant(value), _) => fanout *= overlap(self.sample(column), &[value.0]),
                (_, Some(origin)) => fanout *= self.overlap([origin.unwrap_or(column), column]),
                (_, None) => binds = true,
            }
        }
        if binds { fanout } else { fanout.min(1.0) }
    }

    fn overlap(&mut self, columns: [Column; 2]) -> f64 {
        if let Some(&known) = self.overlaps.get(&columns) {
            return known;
        }
        columns.iter().for_each(|&column| _ = self.sample(column));
        let chance = overlap(&self.samples[&columns[0]], &self.samples[&columns[1]]);
        *self.overlaps.entry(columns).or_insert(chance)
    }

    fn sample(&mut self, (atom, column): Column) -> &[u32] {
        self.samples.entry((atom, column)).or_insert_with(|| {
            let Source { relation, rows, .. } = &self.sources[atom];
            let mut sample: Vec<_> =
                relation.sample(column, rows.clone(), SAMPLE, atom as u64).map(|value| value.0).collect();
            sample.sort_unstable();
            sample
        })
    }
}

/// The chance that a value from one sorted sample equals a value from the other. It is never zero.
fn overlap(left: &[u32], mut right: &[u32]) -> f64 {
    let (pairs, mut equal) = (left.len() * right.len(), 0);
    for run in left.chunk_by(|a, b| a == b) {
        right = &right[right.iter().take_while(|&&value| value < run[0]).count()..];
        equal += run.len() * right.iter().take_while(|&&value| value == run[0]).count();
    }
    (equal as f64).max(0.5) / pairs.max(1) as f64
}
