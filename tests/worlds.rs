//! Child worlds give back all that they took, however they end. `selftests/worlds/` has what a script can see.

#[allow(dead_code, reason = "no test here runs a whole program")]
mod in_process;

use in_process::{allocator, tiers};
use pat_runtime::{Grant, Streams, World};

const FILLS_EVERY_STORE: &str = r#"
    rule p(a).
    rule q(X) :- p(X).
    class Box { field held = solve("q", ["X"]) }
    when ping { new("Box", "box") }
    emit("ping")
    action_add("go", [], [["there", []]], [], 1)
    vfs_write("plan", plan([["there", []]]))
    let ring = vec_new()
    vec_push(ring, ring)
    fiber_resume(fiber_new(|| { [ring, fiber_yield()] }))
    print(regex_split("a+", join(map([1, 2], |n| { pow(n, 99) }), "a")))
"#;

/// Each with whether the world then succeeds.
const ENDINGS: [(&str, bool); 8] = [
    ("", true),
    ("fail(\"a message that is too long to be held in a value\")", false),
    ("let = 1", false),
    ("exit_with(4)", false),
    ("while true do end", false),
    ("fn down(n) { [down(n + 1)] }\ndown(0)", false),
    ("let text = \"x\"\nwhile true do let text = text + text end", false),
    ("world_run(\"while true do end\")", false),
];

fn run(world: &mut World, source: &str) -> bool {
    let grant = Grant { max_steps: Some(5000), max_memory: Some(8 << 20), max_depth: Some(200), ..Grant::default() };
    world.run_isolated(source, grant).unwrap().succeeded
}

/// The bytes that `count` runs add, once a first has built what the process keeps.
fn growth(world: &mut World, count: usize, source: &str, succeeds: bool) -> isize {
    run(world, source);
    let before = allocator::usage().live_bytes;
    (0..count).for_each(|_| assert_eq!(run(world, source), succeeds, "{source}"));
    allocator::usage().live_bytes - before
}

#[test]
fn no_ending_leaves_a_byte_behind() {
    for tier in tiers() {
        let mut world = tier.world(Streams::standard());
        for (ending, succeeds) in ENDINGS {
            let source = [FILLS_EVERY_STORE, ending].concat();
            assert_eq!(growth(&mut world, 3, &source, succeeds), 0, "{}: {ending}", tier.name);
        }
    }
}

#[test]
fn a_hundred_thousand_worlds_leave_memory_flat() {
    let mut world = tiers().last().unwrap().world(Streams::standard());
    assert_eq!(growth(&mut world, 100_000, "print(1)", true), 0);
}
