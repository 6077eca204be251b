//! A long session copies no large value for a small update, and holds no more than its variables do.

#[allow(dead_code, reason = "only the tiers, the library and the allocator are needed")]
mod in_process;

use std::path::Path;

use in_process::{Tier, allocator, in_environment, tiers};
use pat_compiler::session::{Definitions, Origin};

const ENTRIES: usize = 30;

/// What the entry adds when it is repeated, on the worst tier: large allocations, and bytes held.
fn cost(setup: &str, entry: &str) -> (usize, isize) {
    let measure = |tier: &Tier| {
        let (mut world, mut definitions) = (tier.world(pat_runtime::Streams::standard()), Definitions::default());
        let mut run = |text: &str| {
            let entry = in_environment(|all| definitions.compile(Path::new("entry"), text, Origin::Prompt, all));
            world.run_entry(entry.unwrap(), &mut definitions).unwrap();
        };
        // The first update may grow the value, which leaves room for the others.
        [setup, entry].into_iter().for_each(&mut run);
        let before = allocator::usage();
        (0..ENTRIES).for_each(|_| run(entry));
        let after = allocator::usage();
        (after.large_allocations - before.large_allocations, after.live_bytes - before.live_bytes)
    };
    tiers().iter().map(measure).fold((0, 0), |most, cost| (most.0.max(cost.0), most.1.max(cost.1)))
}

#[test]
fn a_statement_that_only_updates_a_variable_does_so_in_place() {
    let setup = r#"
        let xs = list_repeat(0, 20000); let i = 7; let s = repeat_text("é", 100000)
        let grid = [list_repeat(0, 20000)]; let r = {xs: list_repeat(0, 20000)}
        let members = range(1, 10000); let m = map_from(enumerate(range(1, 10000)))
        let shared = list_repeat(0, 20000); fn count() { len(shared) }"#;
    for update in [
        "let xs = list_push(xs, len(xs))",
        "let xs = list_set(xs, i, xs[0] + 1)",
        "let xs = list_pop(xs)",
        "let xs[i + 1] = count()",
        "let xs[i] = xs[i] + 1",
        "let s = s + \"a\" + i",
        "let grid[0][i] = 1",
        "let r.xs = list_push(r.xs, 1)",
        "let members = set_add(members, -size(members))",
        "let m[-size(m)] = 1",
        "let shared = list_push(shared, count()); count()",
    ] {
        assert_eq!(cost(setup, update).0, 0, "`{update}` copies");
    }
}

#[test]
fn a_loop_copies_what_it_updates_once() {
    let entry = "for i in range(1, 1000) do let xs[i] = i end";
    assert_eq!(cost("let xs = list_repeat(0, 20000)", entry).0, ENTRIES);
}

#[test]
fn a_value_that_has_been_replaced_is_freed() {
    let entry = "let xs = list_repeat(0, 500000); fn f(i) { xs[i] }; for i in range(1, 1000) do f(i) end";
    assert!(cost("", entry).1 < 4_000_000);
}
