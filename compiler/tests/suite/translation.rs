//! What running a program cannot show: the IR that the runtime is promised.

use pat_compiler::ir::{Callee, Expression, Program, Statement};

use crate::support::{HOSTS, LIBRARY, compile, compile_files};

/// The first function's statements, in brief.
fn outline(source: &str) -> String {
    fn brief(expression: &Expression) -> String {
        let all = |items: &[Expression]| items.iter().map(brief).collect::<Vec<_>>().join(", ");
        match expression {
            Expression::Call(Callee::Host(name), arguments, _) => format!("{name}({})", all(arguments)),
            Expression::List(items) => format!("[{}]", all(items)),
            Expression::Literal(pat_compiler::ir::Literal::Text(text)) => text.clone(),
            Expression::Literal(literal) => format!("{literal:?}"),
            other => panic!("{other:?}"),
        }
    }
    match &compile(source).unwrap().functions[0].body[..] {
        [Statement::Evaluate(expression)] => brief(expression),
        other => panic!("{other:?}"),
    }
}

fn captures(program: &Program) -> &[String] {
    let closure = program.functions.last().unwrap();
    &closure.variables[closure.parameters as usize..][..closure.captures as usize]
}

#[test]
fn logic_becomes_host_calls() {
    assert_eq!(
        outline("rule p(X, a) :- q(X, _, _, -1, \"Y\")."),
        "rule_add(p, [logic_var(X), a], [[q, [logic_var(X), logic_var(_), logic_var(_), Int(-1), Y]]])"
    );
    assert_eq!(
        outline("rule p :- not if(a), 1 == -a % 2,\n 3 = max\n 4 : { q }, 5 = count : { true }."),
        "rule_add(p, [], [[not, if, [a]], [=, Int(1), [mod, [-, Int(0), a], Int(2)]], \
         [max, Int(3), Int(4), [[q, []]]], [count, Int(5), [[true, []]]]])"
    );
    assert_eq!(outline("goal g { require(a)\n match(b), }"), "$goal(g, [[require, [a]], [match, [b]]])");
    assert_eq!(outline("activate pursue g"), "$activate($pursue(g))");
    assert_eq!(outline("activate([])"), "$activate([])");
}

#[test]
fn only_a_short_capital_in_a_list_is_a_logic_variable() {
    assert_eq!(
        outline(r#"solve("P", ["X", ["Y2"], "Dune", "", len("Z")])"#),
        "solve(P, [$quoted_var(X), [$quoted_var(Y2)], Dune, , len(Z)])"
    );
}

#[test]
fn only_constants_that_functions_read_are_globals() {
    let program = compile("let a = 1\nlet b = 2\nlet c = 3\nfn f() { b }\nlet g = || { c }").unwrap();
    assert_eq!(Vec::from_iter(program.globals.iter().map(|global| &global.name)), ["b"]);
}

#[test]
fn a_closure_captures_only_what_it_may_read_before_binding() {
    let source = "let [a, b, c, d] = 0
        || { let a = 1; if a { let b = 1; let c = 1 } else { let b = 2 }; [a, b, c] }";
    assert_eq!(captures(&compile(source).unwrap()), ["c"]);
}

#[test]
fn spans_point_at_the_step_that_can_fail() {
    for (source, column) in [("len + len", 5), ("len[0]", 4), ("len.size", 5), ("1 |> len", 6), ("(len)(1)", 6)] {
        let program = compile(source).unwrap();
        use Expression::*;
        let Statement::Evaluate(
            Binary(.., span) | Index(.., span) | Member(.., span) | Call(.., span) | CallValue(.., span),
        ) = program.functions[0].body[0]
        else {
            panic!("{source}")
        };
        assert_eq!(program.locate(span).unwrap().column, column, "{source}");
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let source = include_str!("every_form.patlang");
    for saved in [source.replace('\n', "\r\n"), source.replace('\n', "\r"), format!("\u{feff}{source}")] {
        assert_eq!(compile(&saved), compile(source));
    }
}

#[test]
fn a_library_file_brings_those_that_it_includes() {
    assert_eq!(compile("include \"any/folder/area.patlang\"\nside(area(twice(1)))").err(), None);
    assert!(compile("include \"sides.patlang\"\narea(1)").is_err());
    assert_eq!(Vec::from_iter(LIBRARY.public_names()), ["area", "side", "twice"]);
}

#[test]
fn a_file_beside_the_script_comes_before_the_library() {
    let files = [("main", "include \"area.patlang\"\narea(1, 2)"), ("area.patlang", "fn area(w, h) { }")];
    assert_eq!(compile_files(&files, HOSTS).err(), None);
}

#[test]
fn a_script_may_include_the_library_file_whose_name_it_shares() {
    assert_eq!(compile_files(&[("area.patlang", "include \"area.patlang\"\narea(1)")], HOSTS).err(), None);
}

#[test]
fn every_contextual_keyword_is_also_a_name() {
    let keywords = "a activate assert begin break budgeted called case continue do end ensure field for function in include \
        inherits make match mut none print private pursue require returns takes then traits unit when";
    let uses = "let @ = 1
        let mut @ = [@, @ + 1, @[0], @.@, {@: @}, $\"{@}\"]
        @ = @ - 1
        let @[0] = len(@)
        let [@] = |x, @| { [@] }
        if @ then len(@) elif not @ then @ = 1 end
        if @ { len(@) }
        while @ do @ = 1 end
        for @ in @ do len(@) end
        match 0 + @ do case [@] then len(@) end
        assert @ > 0
        make a function called @ takes x, @ returns @
          return @ + 1
        end
        when @ do len(@(1, 2)) end";
    for keyword in keywords.split(' ') {
        assert_eq!(compile(&uses.replace('@', keyword)).map_err(|error| error.render(false)).err(), None);
    }
}
