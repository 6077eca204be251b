//! A search through the store must number states just as a plain queue does, however its tasks are run.

use std::collections::HashSet;
use std::thread;

use pat_states::{SHARDS, StateId, Store};

/// A random graph, whose states include the one that is all zeros, and which has loops and repeated edges.
struct Graph {
    seed: u64,
    width: usize,
    range: u64,
}

impl Graph {
    fn successors(&self, state: &[u64]) -> Vec<Vec<u64>> {
        let mut random = fastrand::Rng::with_seed(state.iter().fold(self.seed, |seed, word| seed * 31 + word));
        (0..random.usize(1..6)).map(|_| (0..self.width).map(|_| random.u64(..self.range)).collect()).collect()
    }
}

/// Each kept state with its parent, and whether another was found.
type Found = (Vec<(Vec<u64>, StateId)>, bool);

fn plain_search(graph: &Graph, starts: &[u64], max_states: usize) -> Found {
    let mut seen = HashSet::new();
    let mut queue =
        Vec::from_iter(starts.chunks(graph.width).map(Vec::from).filter(|start| seen.insert(start.clone())).zip(0..));
    let mut overflowed = queue.len() > max_states;
    queue.truncate(max_states);
    let mut open = 0;
    while let Some((state, _)) = queue.get(open) {
        for successor in graph.successors(state).into_iter().filter(|successor| seen.insert(successor.clone())) {
            overflowed |= queue.len() == max_states;
            queue.extend((!overflowed).then_some((successor, open as StateId)));
        }
        open += 1;
    }
    (queue, overflowed)
}

/// One thread takes the odd tasks from the last, and another the even ones.
fn on_two_threads(count: usize, task: impl Fn(usize) + Sync) {
    thread::scope(|scope| {
        scope.spawn(|| (0..count).rev().filter(|index| index % 2 == 1).for_each(&task));
        (0..count).step_by(2).for_each(&task);
    });
}

fn search(graph: &Graph, starts: &[u64], max_states: usize, round: usize, batch_size: usize) -> Found {
    let mut store = Store::new(starts, graph.width, max_states);
    while let batches @ 1.. = store.open(round, batch_size) {
        on_two_threads(batches, |batch| {
            let (mut successors, mut ends) = (Vec::new(), Vec::new());
            for state in store.states(store.batch(batch).unwrap()).chunks(graph.width) {
                successors.extend(graph.successors(state).concat());
                ends.push(successors.len() as u64);
            }
            store.offer(batch, &successors, &ends);
        });
        on_two_threads(SHARDS, |shard| store.sift(shard));
        on_two_threads(batches, |batch| drop(store.fresh(batch)));
        store.close();
    }
    assert_eq!(store.depth(), store.ancestry(store.kept() as StateId - 1).count() - 1);
    let ids = store.ids(&[store.states(0..store.kept()), &vec![graph.range + 4; graph.width]].concat(), graph.width);
    assert_eq!(ids, Vec::from_iter((0..store.kept() as StateId).map(Some).chain([None])));
    let entry = |id| (store.states(id..id + 1).to_vec(), store.ancestry(id as StateId).nth(1).unwrap_or(id as StateId));
    ((0..store.kept()).map(entry).collect(), store.has_overflowed())
}

#[test]
fn states_are_numbered_as_by_a_plain_queue() {
    let mut random = fastrand::Rng::with_seed(7);
    for seed in 0..40 {
        let (width, range) = [(1, 1500), (2, 40), (3, 11), (5, 4)][seed as usize % 4];
        let graph = Graph { seed, width, range };
        let starts = Vec::from_iter((0..=seed % 7).flat_map(|start| vec![(seed + start) % 4; width]));
        let max_states = [usize::MAX, random.usize(1..600), 2][seed as usize % 3];
        let found = search(&graph, &starts, max_states, random.usize(30..400), random.usize(1..80));
        assert_eq!(found, plain_search(&graph, &starts, max_states), "seed {seed}");
    }
}
