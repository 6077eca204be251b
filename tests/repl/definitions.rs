//! What lasts from one entry to the next, and what replaces it.

use crate::{folder_of, session, session_in};

#[test]
fn variables_keep_their_values_and_their_mutability() {
    session("let a = 1\nlet mut b = 2\nc = 3\nb = b + a\nc = c + b\na = 9\nlet a = a + 1\n[a, b, c]")
        .shows(&["[2, 3, 6]"], &["cannot assign to `a`"]);
}

#[test]
fn a_variable_that_no_branch_bound_stays_unbound() {
    session("if false then let a = 1 end\na\nif true then let a = 2 end\na").shows(&["2"], &["read before any `let`"]);
}

#[test]
fn a_new_definition_reaches_every_caller_even_a_hot_one() {
    let input = r#"
        fn rate() { 1 }; fn total() { sum(map(range(1, 2000), |i| { rate() })) }
        fn by_name() { let n = 0; for i in range(1, 2000) do let n = n + apply("rate") end; n }
        let closure = || { rate() }
        class Meter { fn read() { rate() } }
        let meter = new("Meter", "meter")
        when tick { rate() }
        fn all() { [total(), by_name(), closure(), meter.read(), emit("tick"), parallel_map([0], |x| { rate() })] }
        all()
        fn rate() { 2 }
        all()"#;
    session(input).shows(&["[2000, 2000, 1, 1, 1, [1]]", "[4000, 4000, 2, 2, 2, [2]]"], &[]);
}

#[test]
fn a_caller_that_no_longer_fits_fails_only_when_it_calls() {
    session("fn f(a) { a }\nfn g(calls) { if calls then f(1) else 0 end }\nfn f(a, b) { a }\ng(false)\ng(true)\nf(1)")
        .shows(&["0"], &["`f` takes 2 arguments", "`f` takes 2 arguments"]);
}

#[test]
fn functions_see_the_latest_value_of_a_variable() {
    let input =
        "let k = 1\nfn f() { let n = 0; for i in range(1, 2000) do let n = n + k end; n }\nf()\nlet k = f()\nf()
        let k = 3; parallel_map([0], |x| { f() })";
    session(input).shows(&["2000", "4000000", "[6000]"], &[]);
}

#[test]
fn a_function_never_sees_a_value_that_a_running_block_has_replaced() {
    session("let n = 0\nfn f() { n }\nwhile n < 3 do let n = n + 1; print(f()) end\nf()\nwhile n < 3 do let n = n + 1 end\nf()")
        .shows(&["0", "3"], &["cannot read `n` while"]);
}

#[test]
fn a_suspended_fiber_outlives_what_it_was_compiled_with() {
    let input = r#"
        let table = list_repeat(1, 1000)
        fn weight() { table[0] }
        fn work(_) { while true do let n = 0; for i in range(1, 2000) do let n = n + weight() end; fiber_yield(n) end }
        let fiber = fiber_new(work)
        fiber_resume(fiber) + fiber_resume(fiber)
        let table = list_push(table, 1)
        fn weight(unused) { 0 }
        let table = list_repeat(1, 5); let litter = list_repeat(7, 1000)
        fiber_resume(fiber) + fiber_resume(fiber)"#;
    session(input).shows(&["4000", "4000"], &[]);
}

#[test]
fn a_function_may_call_one_that_comes_later() {
    session("fn even(n) { n == 0 or odd(n - 1) }\nfn odd(n) { n != 0 and even(n - 1) }\neven(10)")
        .shows(&["true"], &[]);
    session("fn f() { prnt(1) }\nfn f() { 1 }").shows(&[], &[]);
    session("fn f() { prnt(1) }\n1").shows(&["1"], &["did you mean `print`?"]);
    session("fn f() { g() }\nf()\nfn g() { 1 }").shows(&[], &["no function called `g`"]);
    session("let total = 1\nfn f() { totl }\nprnt(1)").shows(&[], &["did you mean `total`?", "did you mean `print`?"]);
}

#[test]
fn a_class_is_replaced_whole() {
    let input = r#"
        class Base { fn old() { 0 } }
        class A inherits Base { fn m() { 1 } }
        let o = new("A", "o")
        class A { fn m() { 2 } }
        o.m()
        o.old()"#;
    session(input).shows(&["2"], &["old"]);
}

#[test]
fn a_failing_statement_changes_no_variable() {
    let input = r#"
        let xs = [1]; let r = {xs: [1], n: 1}; let s = "a string too long to be inline"
        fn spoil(ys) { let ys = list_push(ys, 2); fail("spoilt") }
        let xs = spoil(xs)
        let xs = list_set(xs, 5, 0)
        let xs[5] = 0
        let r.xs[3] = 0
        let r.n = r.n + []
        let r.missing = list_push(r.missing, 1)
        let s = s + "b" + fail("midway")
        for i in range(1, 3000) do let xs = list_push(xs, 1 / (2000 - i)) end
        let kept = 1; let lost = 1 / 0; let never = 2
        [xs, r, s, kept]
        never"#;
    session(input).shows(
        &[r#"[[1], {"n": 1, "xs": [1]}, "a string too long to be inline", 1]"#],
        &["spoilt", "range", "range", "range", "+", "missing", "midway", "zero", "zero", "undefined name `never`"],
    );
}

#[test]
fn an_entry_that_does_not_compile_defines_nothing() {
    session("fn f() { 1 }\nfn f() { 2 }; print(0); oops\nf()").shows(&["1"], &["`oops`"]);
}

#[test]
fn endless_recursion_is_an_error_like_any_other() {
    session("fn f(n) { 1 + f(n) }\nf(0)\nfn f(n) { if n == 0 then 0 else 1 + f(n - 1) end }\nf(200000)")
        .shows(&["200000"], &["stack overflow"]);
}

#[test]
fn return_ends_the_entry_and_keeps_its_variables() {
    session("for i in range(1, 9) do if i == 3 then return \"found\" end end; print(0)\ni")
        .shows(&["\"found\"", "3"], &[]);
}

#[test]
fn an_include_lasts_and_runs_again_only_once_it_has_changed() {
    let files =
        [("outer.patlang", "include \"inner.patlang\"\nprint(\"outer\")"), ("inner.patlang", "fn f() { 1 }\n0")];
    let input = r#"
        let _ = write_file("inner.patlang", "fn f() { 1 }")
        include "pset.patlang"
        include "outer.patlang"
        include "./outer.patlang"
        [f(), pset_new()]
        let _ = write_file("inner.patlang", "fn f() { 2 }")
        include "outer.patlang"
        f()"#;
    session_in(folder_of(&files).path(), input).shows(&["outer", "[1, {}]", "2"], &[]);
}

#[test]
fn load_runs_a_script_each_time_and_keeps_its_private_functions_to_it() {
    let script =
        "private make a function called helper takes none\n  1\nend\nfn f() { helper() }\nprint(\"ran\")\nlet n = 2\nn";
    let folder = folder_of(&[("my file.patlang", script), ("bad.patlang", "fn g() { nowhere() }")]);
    session_in(
        folder.path(),
        ":load my file.patlang\n:l \"my file.patlang\"\nf() + n\nhelper()\n:load bad.patlang\n:load gone",
    )
    .shows(&["ran", "ran", "3"], &["`helper`", "bad.patlang:1:10", "cannot read `gone`"]);
}
