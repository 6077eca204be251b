//! Updates of a value that nothing else holds copy nothing, and a world gives back all that it took.

mod in_process;

use in_process::{Run, Tier, compile, tiers};

/// Enough for the adaptive JIT to take the loop over.
const UPDATES: usize = 1500;

/// Values so large that any copy of one is a large allocation.
const LIST: &str = "list_repeat(0, 20000)";
const TEXT: &str = "repeat_text(\"é\", 100000)";
const SET: &str = "range(1, 10000)";
const MAP: &str = "map_from(enumerate(range(1, 10000)))";

fn run(tier: &Tier, source: &str) -> Run {
    let program = compile(source).unwrap_or_else(|error| panic!("{}", error.render(false)));
    let run = tier.run(&program);
    assert_eq!(run.leaked, 0, "{} leaks bytes in:\n{source}", tier.name);
    run
}

/// The large allocations that a second round of updates adds: the most on any tier, at the top level or in a function.
fn copies(setup: &str, update: &str) -> usize {
    let mut most = 0;
    for tier in &tiers() {
        for (opening, closing) in [("", ""), ("fn work() {", "}\nwork()")] {
            let [few, many] = [UPDATES, 2 * UPDATES].map(|count| {
                let source = format!("{opening}\n{setup}\nfor i in range(1, {count}) do\n{update}\nend\n{closing}");
                let run = run(tier, &source);
                assert_eq!(run.outcome.errors, "", "{}", tier.name);
                run.large_allocations
            });
            most = most.max(many.saturating_sub(few));
        }
    }
    most
}

/// The first round may grow the value, which leaves room for the second.
#[track_caller]
fn assert_in_place(setup: &str, update: &str) {
    assert_eq!(copies(setup, update), 0, "`{update}` copies");
}

#[test]
fn a_value_that_is_still_held_is_copied_each_time() {
    let update = "let old = xs\nlet xs[0] = i\nassert old[0] == i - 1";
    assert!(copies(&format!("let xs = {LIST}"), update) >= UPDATES);
}

#[test]
fn lists_are_updated_in_place() {
    let setup = format!("let xs = {LIST}");
    assert_in_place(&setup, "let xs = list_push(xs, i)");
    assert_in_place(&setup, "let xs = list_set(xs, i, xs[i - 1] + 1)");
    assert_in_place(&setup, "let xs[i] = len(xs)");
    assert_in_place(&setup, "let xs = list_pop(xs)");
    assert_in_place(&setup, "let xs = list_slice(xs, 1)");
}

#[test]
fn a_list_passed_on_is_updated_in_place() {
    assert_in_place(&format!("let xs = {LIST}\nlet add = |ys, y| {{ list_push(ys, y) }}"), "let xs = add(xs, i)");
    assert_in_place(&format!("let xs = {LIST}"), "let xs = fold([i], xs, list_push)");
}

#[test]
fn strings_grow_in_place() {
    let setup = format!("let s = {TEXT}\nlet t = \"ab\"");
    assert_in_place(&setup, "let s = s + t");
    assert_in_place(&setup, "let s = $\"{s}{i},\"");
    assert_in_place(&setup, "let s = s + i + \",\"");
}

#[test]
fn nested_values_are_updated_in_place() {
    let grid = format!("let g = [{LIST}, {LIST}]");
    assert_in_place(&grid, "let g[i % 2][i] = i");
    assert_in_place(&grid, "let row = i % 2\nlet g = list_set(g, row, list_set(g[row], i, i))");
    assert_in_place(&format!("let r = {{s: [{{t: {LIST}}}]}}"), "let r.s[0].t = list_push(r.s[0].t, i)");
    let record = format!("let r = {{xs: {LIST}, s: {TEXT}}}");
    assert_in_place(&record, "let r.xs[i] = i");
    assert_in_place(&record, "let r.xs = list_push(r.xs, i)");
    assert_in_place(&record, "let r.s = r.s + \"x\"");
    assert_in_place(&record, "let r.s = r.s + i + r.xs[0] + \"x\"");
    assert_in_place(&record, "let r.t = i\nlet r.s = r.s + \"x\" + r.t");
    assert_in_place(&record, "let r.xs = list_push(r.xs, i > 3 and i < 9)");
    assert_in_place(&record, "if i { let xs = r.xs } else { let xs = [] }\nlet r.xs = list_push(xs, i)");
    let deep = format!("let r = {{rows: [{{xs: {LIST}}}]}}\nlet k = 0");
    assert_in_place(&deep, "let r.rows[k].xs = list_push(r.rows[k].xs, i)");
    assert_in_place(&deep, "let r.rows[k].xs[i] = r.rows[k].xs[i] + 1");
}

#[test]
fn a_value_rebuilt_from_its_parts_updates_them_in_place() {
    let record = format!("let r = {{xs: {LIST}, s: {TEXT}, n: 0}}");
    assert_in_place(&record, "let r = {xs: list_push(r.xs, i), s: r.s + i, n: r.n + 1}");
    assert_in_place(&format!("let pair = [{LIST}, 0]"), "let pair = [list_set(pair[0], i, i), pair[1] + 1]");
}

#[test]
fn fields_of_objects_are_updated_in_place() {
    let setup = format!("let o = new(\"Box\", \"box\")\no.xs = {LIST}\no.m = {MAP}");
    assert_in_place(&setup, "o.xs = list_push(o.xs, i)");
    assert_in_place(&setup, "o.xs = list_pop(o.xs)");
    assert_in_place(&setup, "o.m = map_put(o.m, i, 0)");
    assert_in_place(&format!("{setup}\nlet holder = {{box: o}}"), "holder.box.xs = list_push(holder.box.xs, i)");
    assert_in_place(&format!("let o = \"seen\"\no.s = {SET}"), "o.s = set_union(o.s, set_of(i))");
    assert_in_place(&format!("set_var(\"xs\", {LIST})"), "set_var(\"xs\", list_push(get(\"__vars\", \"xs\"), i))");
    assert_in_place(&format!("let o = \"log\"\no.s = {TEXT}"), "o.s = o.s + i + \"x\"");
}

#[test]
fn maps_and_sets_are_updated_in_place() {
    let map = format!("let m = {MAP}");
    assert_in_place(&map, "let m[i] = m[i] + 1");
    assert_in_place(&map, "let m = map_put(map_remove(m, i), -i, 0)");
    assert_in_place(&format!("let s = {SET}"), "let s = set_add(set_remove(s, i), -i)");
}

#[track_caller]
fn assert_freed(source: &str, output: &str, exit_code: i32) {
    for tier in &tiers() {
        let outcome = run(tier, source).outcome;
        assert_eq!((&*outcome.output, outcome.exit_code), (output, exit_code), "{}: {}", tier.name, outcome.errors);
    }
}

#[test]
fn deep_values_are_freed() {
    for wrapped in ["[x]", "{inner: x}", "|| { x }", "boxed(x)"] {
        let source = format!(
            "fn boxed(x) {{ let v = vec_new(); vec_push(v, x); v }}
            let x = 0
            for i in range(1, 100000) do let x = {wrapped} end
            print(\"built\")"
        );
        assert_freed(&source, "built\n", 0);
    }
}

#[test]
fn cycles_through_vecs_are_freed() {
    let source = "
        for i in range(1, 3000) do
          let [a, b] = [vec_new(), vec_new()]
          vec_push(a, [b, \"a string that lives on the heap: \" + i])
          vec_push(b, || { a })
          vec_push(b, b)
        end
        set_var(\"kept\", a)
        print(vec_len(b))";
    assert_freed(source, "2\n", 0);
}

#[test]
fn errors_free_what_each_call_held() {
    let source = "
        fn sink(n, held) { if n == 0 then fail(held) else [held + n, sink(n - 1, held + \"!\"), held] end }
        let caught = 0
        for i in range(1, 3000) do
          let [tag, _] = try_call(|| { sink(i % 5, \"a string that lives on the heap\") })
          if tag == \"error\" then let caught = caught + 1 end
        end
        print(caught)
        map([[1], [2]], |xs| { sink(3, \"\" + xs) })";
    assert_freed(source, "3000\n", 1);
}

#[test]
fn runaway_recursion_and_exits_free_the_stack() {
    assert_freed("fn dive(xs) { [dive([len(xs)]), xs] }\ndive([])", "", 1);
    assert_freed("fn leave(xs) { [xs, exit_with(7)] }\nmap([[1, 2]], leave)", "", 7);
}

#[test]
fn unfinished_fibers_are_freed() {
    let source = "
        fn count(held) {
          for i in range(1, 100000) do let held = list_push(held, fiber_yield([i, held[0]])) end
        }
        let [idle, inner] = [fiber_new(count), fiber_new(count)]
        let outer = fiber_new(|start| { try_call(|| { count(fiber_resume(inner, start)) }) })
        fiber_resume(outer, [\"a string that lives on the heap\"])
        for i in range(1, 3000) do let got = fiber_resume(outer, [i]) end
        print(got)";
    assert_freed(source, "[3001, 1]\n", 0);
}
