//! Programs as a generator writes them.

use crate::{assert_prints, assert_refused, run, run_on_every_tier};

fn nested(depth: usize) -> [String; 4] {
    [
        format!("print({}1{})", "-(".repeat(depth / 2), ")".repeat(depth / 2)),
        format!("let n = 0\nprint(1{})", " + n".repeat(depth)),
        format!("print(len({}{}))", "[".repeat(depth), "]".repeat(depth)),
        format!("let n = 1\n{}print(n)\n{}", "if n then\n".repeat(depth), "end\n".repeat(depth)),
    ]
}

#[test]
fn nesting_near_the_limit_runs() {
    for script in nested(1980) {
        assert_prints(run_on_every_tier(&script), "1\n");
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for script in nested(100_000) {
        assert_refused(run(script, &["main.patlang"]), &["nested too deeply", "main.patlang:"]);
    }
}

#[test]
fn long_lists_and_chains_of_branches_run() {
    let many = |item: fn(usize) -> String| (1..=3000).map(item).collect::<String>();
    let list = format!("let n = 0\nprint([n, {}][3000])", many(|i| format!("n + {i}, ")));
    let branches = format!("let n = 3000\nif n == 0 then\n{}end", many(|i| format!("elif n == {i} then print({i})\n")));
    for script in [list, branches] {
        assert_prints(run_on_every_tier(&script), "3000\n");
    }
}
