//! `verify` refuses each kind of IR that the runtime could not run.

use pat_compiler::ir::Expression::{Call, CallEither, Closure, List, Record};
use pat_compiler::ir::Statement::{Break, Continue, Evaluate, Let, ReturnIfBound, SetGlobal, Update, While};
use pat_compiler::ir::{
    Callee, Expression, Function, Global, Literal, MAX_NESTING, PathStep, Pattern, Program, Span, Statement,
};
use pat_compiler::verify;

use crate::support::{HOSTS, LIBRARY, on_compiler_stack};

const AT: Span = Span(0, 0);
const UNIT: Expression = Expression::Literal(Literal::Unit);

fn function(name: &str, parameters: u32, captures: u32) -> Function {
    Function { name: name.into(), public: false, parameters, captures, variables: vec!["x".into()], body: Vec::new() }
}

/// Why a sound program is refused after `damage`. Each of its functions has one variable.
fn refusal(damage: impl FnOnce(&mut Program)) -> String {
    let mut program = Program {
        files: Vec::new(),
        globals: vec![Global { name: "g".into(), initializer: None }],
        functions: vec![function("main", 0, 0), function("unary", 1, 0), function("capturing", 0, 1)],
    };
    assert_eq!(verify(&program, HOSTS, &LIBRARY), Ok(()));
    damage(&mut program);
    verify(&program, HOSTS, &LIBRARY).unwrap_err().flaw.to_string()
}

fn refusal_of(statement: Statement) -> String {
    refusal(|program| program.functions[0].body.push(statement))
}

#[test]
fn unsound_programs() {
    let needs_closure = "`capturing` has captures, so only a closure can run it";
    assert_eq!(refusal(|program| program.functions.clear()), "a program needs at least one function");
    assert_eq!(refusal(|program| program.functions.swap(0, 2)), needs_closure);
    assert_eq!(refusal(|program| program.functions[2].public = true), needs_closure);
    assert_eq!(refusal(|program| program.globals[0].initializer = Some(2)), needs_closure);
    assert_eq!(refusal(|program| program.globals[0].initializer = Some(3)), "there is no function 3");
    assert_eq!(refusal(|program| program.globals[0].initializer = Some(1)), "the initializer `unary` has parameters");
    assert_eq!(
        refusal(|program| program.functions[2].parameters = u32::MAX),
        "there are fewer variables than parameters and captures"
    );
}

#[test]
fn unsound_statements() {
    let member = || vec![PathStep::Member("m".into())];
    let cases = [
        (Break, "`break` or `continue` is not inside a loop"),
        (Statement::If(vec![(UNIT, vec![Continue])], vec![]), "`break` or `continue` is not inside a loop"),
        (ReturnIfBound(1), "there is no variable 1"),
        (While(UNIT, vec![Let(Pattern::Bind(1), UNIT, AT)]), "there is no variable 1"),
        (Let(Pattern::List(vec![Pattern::Bind(0); 2]), UNIT, AT), "a pattern binds variable 0 twice"),
        (Update(1, member(), UNIT, AT), "there is no variable 1"),
        (Update(0, Vec::new(), UNIT, AT), "an update has an empty path"),
        (SetGlobal(1, UNIT), "there is no global 1"),
    ];
    for (statement, message) in cases {
        assert_eq!(refusal_of(statement), message);
    }
}

#[test]
fn unsound_expressions() {
    let big = |digits: &str| Expression::Literal(Literal::BigInt(digits.into()));
    let cases = [
        (Expression::Variable(1, AT), "there is no variable 1"),
        (Expression::Global(1, AT), "there is no global 1"),
        (Expression::Function(Callee::Own(2)), "`capturing` has captures, so only a closure can run it"),
        (Closure(2, vec![]), "a closure of `capturing` captures 0 instead of 1"),
        (Closure(2, vec![1]), "there is no variable 1"),
        (Closure(3, vec![]), "there is no function 3"),
        (Call(Callee::Own(1), vec![], AT), "`unary` cannot take an argument count of 0"),
        (Call(Callee::Host("len".into()), vec![UNIT; 2], AT), "`len` cannot take an argument count of 2"),
        (Call(Callee::Library("twice".into()), vec![], AT), "`twice` cannot take an argument count of 0"),
        (Call(Callee::Host("twice".into()), vec![], AT), "there is no host function `twice`"),
        (Call(Callee::Library("scale".into()), vec![], AT), "there is no library function `scale`"),
        (CallEither(UNIT.into(), Callee::Own(1), vec![], AT), "`call_either` must start with a variable or a global"),
        (Record(vec![("k".into(), UNIT); 2]), "a record has the key `k` twice"),
        (big("12"), "`12` is not the digits of an integer beyond 64 bits"),
        (big("-"), "`-` is not the digits of an integer beyond 64 bits"),
    ];
    for (expression, message) in cases {
        assert_eq!(refusal_of(Evaluate(List(vec![expression]))), message);
    }
}

#[test]
fn deep_nesting() {
    on_compiler_stack(|| {
        let expression = (0..MAX_NESTING).fold(UNIT, |inner, _| List(vec![inner]));
        let pattern = (0..MAX_NESTING).fold(Pattern::Anything, |inner, _| Pattern::List(vec![inner]));
        let statement = (0..MAX_NESTING).fold(Break, |inner, _| While(UNIT, vec![inner]));
        for statement in [Evaluate(expression), Let(pattern, UNIT, AT), statement] {
            assert_eq!(refusal_of(statement), "the code nests more than 2000 deep");
        }
    });
}
