//! Deep programs compile or are refused, and long ones compile. None overflows the stack.

use pat_compiler::ir::MAX_NESTING;
use pat_compiler::{MAX_SOURCE_BYTES, Problem};

use crate::support::{HOSTS, compile, compile_files, on_compiler_stack};

/// Each shape is a start, an opener to repeat, a middle, a closer to repeat, and an end.
const NESTINGS: &[[&str; 5]] = &[
    ["", "(", "1", ")", ""],
    ["", "[", "", "]", ""],
    ["", "{a: ", "1", "}", ""],
    ["", "len(", "1", ")", ""],
    ["", "- ", "len", "", ""],
    ["", "not ", "1", "", ""],
    ["", "", "1", " + 1", ""],
    ["", "", "1", " and 1", ""],
    ["", "", "1", " |> len", ""],
    ["", "", "len", "[0]", ""],
    ["", "", "len", ".a()", ""],
    ["", "$\"{", "1", "}\"", ""],
    ["$\"", "{1}", "", "", "\""],
    ["", "|| {", "1", "}", ""],
    ["", "budgeted(1) { while 1 {", "", "} }", ""],
    ["", "if 1 then\n", "", "end\n", ""],
    ["", "for x in [] {", "", "}", ""],
    ["", "match 1 do case _ then\n", "", "end\n", ""],
    ["let ", "[", "x", "]", " = 1"],
    ["solve(1, ", "[", "\"X\"", "]", ")"],
    ["class A { field f = ", "[", "", "]", " }"],
];

fn nest([start, opener, middle, closer, end]: [&str; 5], depth: usize) -> String {
    [start, &opener.repeat(depth), middle, &closer.repeat(depth), end].concat()
}

#[test]
fn nesting_compiles_up_to_a_limit_and_is_refused_past_it() {
    on_compiler_stack(|| {
        for &shape in NESTINGS {
            let compiles = |depth| match compile(&nest(shape, depth)) {
                Ok(_) => true,
                Err(error) if *error.problem() == Problem::TooDeep => false,
                Err(error) => panic!("{shape:?} at depth {depth}: {error}"),
            };
            // The search ends on the deepest program that compiles, which must verify too.
            let limit = Vec::from_iter(0..=MAX_NESTING).partition_point(|&depth| compiles(depth));
            assert!(limit > MAX_NESTING / 4, "{shape:?} is refused at depth {limit}");
            assert!(!compiles(10 * MAX_NESTING), "{shape:?} has no limit");
        }
    });
}

#[test]
fn length_has_no_limit() {
    let many = |item: fn(usize) -> String| (0..10_000).map(item).collect::<String>();
    for source in [
        format!("[{}]", many(|n| format!("{n}, "))),
        format!("{{{}}}", many(|n| format!("k{n}: 1, "))),
        format!("if 0 then 0 {} end", many(|n| format!("elif {n} then {n} "))),
        format!("if 0 {{ }} {}", many(|n| format!("elif {n} {{ }}\n"))),
        format!("match 0 do {} end", many(|n| format!("case {n} then {n} "))),
        many(|n| format!("let v{n} = {n}\nfn f{n}() {{ v{n} }}\n")),
        format!("\"{}\"", "a\\né".repeat(200_000)),
        format!("# {}", "aé".repeat(200_000)),
    ] {
        assert_eq!(compile(&source).err(), None);
    }
}

#[test]
fn a_chain_of_includes_has_a_limit() {
    on_compiler_stack(|| {
        let link = |n: usize| (format!("{n}"), format!("include \"{}\"", n + 1));
        let files: Vec<_> = (0..MAX_NESTING + 2).map(link).collect();
        let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        assert_eq!(*compile_files(&files, HOSTS).unwrap_err().problem(), Problem::TooDeep);
    });
}

#[test]
fn too_much_text_is_refused() {
    let error = compile(&"\n".repeat(MAX_SOURCE_BYTES + 1)).unwrap_err();
    assert_eq!(error.to_string(), "main.patlang:1:1: a program's text cannot be larger than 64 MiB");
}

#[test]
fn a_message_shows_only_part_of_a_long_line() {
    let error = compile(&format!("[{0} @ {0}]", "\"é\", ".repeat(1000))).unwrap_err();
    assert_eq!(error.location().column, 5003);
    assert!(error.render(false).len() < 1000);
}
