use std::collections::HashMap;

use pat_states::{StateId, Store};

#[test]
fn a_store_agrees_with_a_hash_map() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (width, spread) = (random.usize(0..5), random.u64(1..40));
        let mut store = Store::new(width);
        let mut ids: HashMap<Vec<u64>, StateId> = HashMap::new();
        let mut paths: Vec<Vec<StateId>> = Vec::new();
        for _ in 0..2_000 {
            let state: Vec<u64> = (0..width).map(|_| random.u64(..spread).rotate_right(3)).collect();
            let next = ids.len() as StateId;
            let parent = (next > 0 && random.u8(..) > 0).then(|| random.u32(..next));
            let known = ids.get(&state).copied();
            assert_eq!(store.find(&state), known, "seed {seed}");
            assert_eq!(store.insert(&state, parent), known.is_none().then_some(next), "seed {seed}");
            if known.is_none() {
                ids.insert(state, next);
                paths.push([&[next][..], parent.map_or(&[][..], |parent| &paths[parent as usize])].concat());
            }
        }
        assert_eq!(store.len(), ids.len());
        for (state, &id) in &ids {
            assert_eq!(store.state(id), state, "seed {seed}");
            assert_eq!(Vec::from_iter(store.ancestry(id)), paths[id as usize], "seed {seed}");
        }
    }
}
