//! Every compile error, drawn under the source that causes it.

use std::path::Path;

use insta::assert_snapshot;
use pat_compiler::{CompileError, decode};

use crate::support::{Files, HOSTS, HOSTS_WITHOUT_LOGIC, build_library, compile, compile_files};

fn entry<T>(source: &str, outcome: Result<T, CompileError>) -> String {
    let message = outcome.err().map_or("IT COMPILES\n".to_owned(), |error| error.render(false));
    format!("----- source\n{source}\n----- message\n{message}\n")
}

fn messages(sources: &[&str]) -> String {
    sources.iter().map(|source| entry(source, compile(source))).collect()
}

fn messages_across_files<T>(cases: &[Files], compile: impl Fn(Files) -> Result<T, CompileError>) -> String {
    let listing = |files: Files| files.iter().map(|(name, text)| format!("# {name}\n{text}")).collect::<Vec<_>>();
    cases.iter().map(|files| entry(&listing(files).join("\n"), compile(files))).collect()
}

#[test]
fn characters() {
    let latin_1 = entry(
        "print(1)\nprint(\"caf\\xe9\")",
        decode(Path::new("main.patlang"), b"print(1)\r\nprint(\"caf\xe9\")".into()),
    );
    assert_snapshot!(
        latin_1
            + &messages(&[
                "print('a')",
                "print(“a”)",
                "print(true && false)",
                "print(2 ^ 3)",
                "let x\u{a0}= 1",
                "let café = 1",
                "print(\"a)\nprint(1)",
                "print($\"a {1\")",
                "print($\"a {}\")",
                "print($\"a",
            ])
    );
}

#[test]
fn syntax() {
    assert_snapshot!(messages(&[
        "let = 1",
        "let x",
        "let x = ",
        "let x = 1 +\n)",
        "print(1 2)",
        "print(1) print(2)",
        "len(1) { 2 }",
        "if true\n  print(1)\nend",
        "while true\n  print(1)\nend",
        "for x of [] do end",
        "let f = |x| x + 1",
        "let r = {a = 1}",
        "let r = {1: 2}",
        "fn f(a b) { }",
        "fn f() do end",
        "make a function called f takes a b\nend",
        "make a function\nend",
        "class A { let x = 1 }",
        "match 1 do\n  print(1)\nend",
        "match 1 do case (1) then 2 end",
        "rule p(a)\nprint(1)",
        "else print(1)",
        "print(1))",
        "let class = 1",
        "fn f(rule) { }",
        "goal = 1",
        "for goal in [] do end",
    ]));
}

#[test]
fn unclosed() {
    assert_snapshot!(messages(&[
        "if true then\n  print(1)\n",
        "fn f() {\n  print(1)\n",
        "print([1, 2)",
        "print(len([1])\nprint(2)",
        "let xs = [\n  1\n  2\n]",
        "make a function called f\n  if true then\n    print(1)\n  print(2)\nend\nprint(3)",
        "if true then\n  print(1)\nend\nend",
    ]));
}

#[test]
fn habits() {
    assert_snapshot!(messages(&[
        "if 1 = 1 then end",
        "let mut n = 1\nn += 1",
        "print(true || false)",
        "if true { } else if false { }",
        "if true { } elif false then end",
        "while true do if true then continue elif false { } end",
        "if true then\n  print(1)\nelse if false then\n  print(2)\nend",
        "// a comment",
        "print(1)\n// it's a comment",
        "print(2 ** 3)",
        "print(true == not false)",
        "var x = 1",
        "fn f(x) {\n  retrun x\n}",
        "print(null)",
        "print(True)",
        "print(length([]))",
        "let sign = if true { 1 } else { -1 }",
        "map([], |[k, v]| { k })",
        "for k, v in [] { }",
    ]));
}

#[test]
fn names() {
    assert_snapshot!(messages(&[
        "fn f(total) { totl + 1 }",
        "pritn(1)",
        "print(twise(1))",
        "print(nothing_like_it)",
        "fn f(total) { || { || { totl } } }",
        "let mut n = 0\nfn f() { n }",
        "if true then let n = 0 end\nfn f() { n }",
        "fn f() { }\nfn f() { }",
        "fn f(a, a) { }",
        "let [a, a] = [1, 2]",
        "print({a: 1, \"a\": 2})",
        "class A { }\nclass A { }",
        "class A { field x = 1; field x = 2 }",
        "class A { fn m() { }; fn m() { } }",
    ]));
}

#[test]
fn argument_counts() {
    assert_snapshot!(messages(&[
        "fn area2(w, h) { w * h }\narea2(3)",
        "len()",
        "print(1, 2)",
        "emit()",
        "apply()",
        "twice(1, 2)"
    ]));
}

#[test]
fn assignments() {
    assert_snapshot!(messages(&[
        "let n = 1\nn = 2",
        "let mut n = 0\nlet f = || { n = n + 1 }",
        "let mut n = 0\nfn f() { n = 1 }",
        "let xs = [1]\nfn f() { let xs[0] = 1 }",
        "let xs = [1]\nxs[0] = 2",
        "len([]) = 2",
        "let ys[0] = 2",
    ]));
}

#[test]
fn placement() {
    let without_logic = ["rule p(a).", "goal g { p(a) }", "pursue g", "activate []"]
        .map(|source| entry(source, compile_files(&[("main.patlang", source)], HOSTS_WITHOUT_LOGIC)));
    let without_hosts = entry("class A { }", compile_files(&[("main.patlang", "class A { }")], &[]));
    let misplaced = messages(&[
        "break",
        "while true do\n  let f = || { continue }\nend",
        "fn f() {\n  fn g() { }\n}",
        "if true { class A { } }",
        "fn f() { when tick { } }",
        "if true { include \"area.patlang\" }",
    ]);
    assert_snapshot!(misplaced + &without_logic.concat() + &without_hosts);
}

#[test]
fn includes() {
    let cases: &[Files] = &[
        &[("main.patlang", "include \"nowhere.patlang\"")],
        &[("main.patlang", "include \"aera.patlang\"")],
        &[("main.patlang", "include \"area\"")],
        &[("main.patlang", "include \"locked.patlang\"")],
        &[("main.patlang", "print(area([1]))")],
        &[("main.patlang", "include \"a.patlang\"\nsecret()"), ("a.patlang", "private fn secret() { }")],
        &[("main.patlang", "include \"a.patlang\"\nfn f() { }"), ("a.patlang", "fn f() { }")],
        &[("main.patlang", "include \"parts/a.patlang\""), ("parts/a.patlang", "\nprint(1 +)")],
    ];
    assert_snapshot!(messages_across_files(cases, |files| compile_files(files, HOSTS)));
}

#[test]
fn library() {
    let cases: &[Files] = &[
        &[("a.patlang", "print(1)")],
        &[("a.patlang", "fn len(x) { }")],
        &[("a.patlang", "let N = 1\nlet N = 2")],
        &[("a.patlang", "let N = 1"), ("b.patlang", "include \"a.patlang\"\nfn f() { N }")],
        &[("a.patlang", "fn f() { }"), ("b.patlang", "fn g() { f() }")],
        &[("x/a.patlang", "fn f() { }"), ("y/a.patlang", "fn g() { }")],
    ];
    assert_snapshot!(messages_across_files(cases, build_library));
}
