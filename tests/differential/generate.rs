//! Makes a program from a seed: the preamble, some functions, some episodes that call them in hot loops, and a hot
//! loop at the top level.
//!
//! Every program ends. Loops count to a fixed number, a function calls only earlier ones, and the bodies of closures,
//! methods and handlers call none of their own kind. Each scope has an allowance that keeps the total work small.

use std::collections::HashMap;

use fastrand::Rng;

use crate::grammar::{Piece, RULES, Template};
use crate::tree::Node;

/// What a variable can be meant to hold. Each is also a rule of the grammar.
const KINDS: &[&str] = &[
    "int", "float", "bool", "text", "number", "any", "ints", "floats", "items", "grid", "record", "set", "map", "vec",
    "closure", "object", "pair", "point",
];
/// What a function can give. Each has a template that calls one.
const RESULT_KINDS: &[&str] = &["int", "int", "int", "float", "text", "bool", "any", "ints", "record", "pair", "point"];

/// How often a hot loop may turn. The longest outlasts the adaptive JIT's patience.
const HORIZONS: &[usize] = &[12, 60, 300, 700, 4500];
const SHORT_TRIPS: &[usize] = &[2, 3, 5, 9];
/// What a loop over a collection is charged.
const WALK_TRIPS: usize = 6;
const MAX_EXPRESSION_DEPTH: usize = 3;
const MAX_BLOCK_DEPTH: usize = 3;

#[derive(Clone, Default)]
struct Scope {
    /// Kinds and names. A "clock" is a loop's counter, or one passed down from a caller.
    variables: Vec<(&'static str, String)>,
    /// The kind that `return` takes here, if it is allowed.
    result: Option<&'static str>,
    in_loop: bool,
    /// How many times over the code here may repeat its work, by loops or calls.
    allowance: usize,
    expression_depth: usize,
    block_depth: usize,
}

impl Scope {
    fn named(&self, wanted: &str) -> Vec<&String> {
        self.variables.iter().filter(|(kind, _)| *kind == wanted).map(|(_, name)| name).collect()
    }
}

struct Function {
    name: String,
    parameters: Vec<&'static str>,
    result: &'static str,
    allowance: usize,
}

struct Generator {
    random: Rng,
    horizon: usize,
    /// The kinds that this program favours, so that its statements meet on the same variables.
    palette: Vec<&'static str>,
    functions: Vec<Function>,
    names: usize,
}

pub fn program(seed: u64) -> Node {
    let mut random = Rng::with_seed(seed);
    let horizon = *random.choice(HORIZONS).unwrap();
    let mut palette = if random.bool() { vec!["int"] } else { vec!["int", "float"] };
    palette.extend((0..random.usize(1..7)).map(|_| *random.choice(KINDS).unwrap()));
    let mut generator = Generator { random, horizon, palette, functions: Vec::new(), names: 0 };

    let mut parts = Vec::new();
    for template in &RULES["preamble"].templates {
        parts.push(generator.expand("preamble", template, &Scope { allowance: 1, ..Scope::default() }));
    }
    parts.extend((0..generator.random.usize(1..5)).map(|_| generator.function()));
    parts.extend((0..generator.random.usize(1..3)).map(|_| generator.episode()));
    parts.extend(generator.hot_body(None));
    Node::Sequence(parts.into_iter().flat_map(|part| [part, "\n".into()]).collect())
}

fn removable(rule: &'static str, parts: Vec<Node>) -> Node {
    Node::Derived { rule, simplest: "", parts }
}

impl Generator {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn kinds(&mut self, count: usize) -> Vec<&'static str> {
        (0..count).map(|_| self.palette[self.random.usize(..self.palette.len())]).collect()
    }

    fn function(&mut self) -> Node {
        let count = self.pick(&[0, 1, 1, 2, 2, 3, 8]);
        let (name, parameters) = (self.name("f"), self.kinds(count));
        let (result, allowance) = (self.pick(RESULT_KINDS), self.pick(&[1, 1, 2, 4, 8]));
        let mut scope = Scope { result: Some(result), allowance, block_depth: 1, ..Scope::default() };
        scope.variables.push(("clock", "t".to_owned()));
        scope.variables.extend(parameters.iter().map(|&kind| (kind, self.name(kind))));
        let names = Vec::from_iter(scope.variables.iter().map(|(_, name)| name.as_str())).join(", ");

        let (locals, length) = (self.random.usize(0..3), self.random.usize(0..4));
        let mut body = Vec::from_iter(self.kinds(locals).into_iter().map(|kind| self.declare(kind, &mut scope)));
        body.extend((0..length).map(|_| self.derive("statement", &scope)));
        body.push(self.derive(result, &scope));
        let heading = format!("fn {name}({names}) {{");
        self.functions.push(Function { name, parameters, result, allowance });
        removable("function", vec![heading.into(), Node::Block(body), "}".into()])
    }

    /// A function with a hot loop, whose error does not end the program.
    fn episode(&mut self) -> Node {
        let name = self.name("episode");
        let call = format!("}}\nprint(\"episode \" + try_call({name}))");
        let body = Node::Block(self.hot_body(Some("any")));
        removable("episode", vec![format!("fn {name}() {{").into(), body, call.into()])
    }

    fn hot_body(&mut self, result: Option<&'static str>) -> Vec<Node> {
        let mut scope = Scope { result, allowance: self.horizon * 16, ..Scope::default() };
        let extra = self.random.usize(1..6);
        let kinds = [self.palette.clone(), self.kinds(extra)].concat();
        let mut body = Vec::from_iter(kinds.into_iter().map(|kind| self.declare(kind, &mut scope)));
        body.push(self.derive("hot_loop", &scope));
        body.extend(scope.variables.iter().map(|(_, name)| removable("report", vec![format!("print({name})").into()])));
        body.extend(result.is_none().then(|| self.derive("finale", &scope)));
        body
    }

    fn declare(&mut self, kind: &'static str, scope: &mut Scope) -> Node {
        let (name, value) = (self.name(kind), self.derive(kind, scope));
        let declaration = removable("declaration", vec![format!("let {name} = ").into(), value]);
        scope.variables.push((kind, name));
        declaration
    }

    fn derive(&mut self, rule: &'static str, scope: &Scope) -> Node {
        let templates = &RULES.get(rule).unwrap_or_else(|| panic!("there is no rule {rule}")).templates;
        let usable = templates.iter().filter(|template| template.pieces.iter().all(|&p| self.allows(rule, p, scope)));
        let tickets = Vec::from_iter(usable.flat_map(|template| vec![template; template.weight]));
        match self.random.choice(tickets) {
            Some(template) => self.expand(rule, template, scope),
            None => RULES[rule].simplest.into(),
        }
    }

    fn allows(&self, rule: &str, piece: Piece, scope: &Scope) -> bool {
        match piece {
            Piece::Text(_) | Piece::Variable("new" | "count" | "trips" | "horizon" | "late") => true,
            Piece::Variable(kind) => !scope.named(kind).is_empty(),
            Piece::Condition("in_loop") => scope.in_loop,
            Piece::Condition("may_call") => scope.allowance > 1,
            Piece::Condition(unknown) => panic!("there is no condition {unknown}"),
            Piece::Hole("result") => scope.result.is_some(),
            Piece::Hole("call") => {
                scope.expression_depth < MAX_EXPRESSION_DEPTH && !self.callees(rule, scope).is_empty()
            }
            Piece::Hole("loop") => scope.block_depth < MAX_BLOCK_DEPTH && scope.allowance >= WALK_TRIPS,
            Piece::Hole("block" | "attempt" | "lambda") => scope.block_depth < MAX_BLOCK_DEPTH,
            Piece::Hole(name) => !KINDS.contains(&name) || scope.expression_depth < MAX_EXPRESSION_DEPTH,
        }
    }

    /// A statement may call a function of any kind, and drop its result.
    fn callees(&self, rule: &str, scope: &Scope) -> Vec<usize> {
        let suits = |function: &Function| {
            function.allowance < scope.allowance && (function.result == rule || rule == "statement")
        };
        (0..self.functions.len()).filter(|&index| suits(&self.functions[index])).collect()
    }

    fn expand(&mut self, rule: &'static str, template: &Template, scope: &Scope) -> Node {
        let mut scope = scope.clone();
        scope.expression_depth += usize::from(KINDS.contains(&rule));
        let mut chosen = HashMap::new();
        let mut parts = Vec::new();
        for &piece in &template.pieces {
            parts.push(match piece {
                Piece::Text(text) => text.replace("; ", "\n").into(),
                Piece::Variable(kind) => {
                    chosen.entry(kind).or_insert_with(|| self.variable(kind, &scope)).clone().into()
                }
                Piece::Hole(name) => self.fill(name, rule, &scope, &chosen),
                Piece::Condition(_) => continue,
            });
        }
        Node::Derived { rule, simplest: RULES[rule].simplest, parts }
    }

    fn variable(&mut self, kind: &str, scope: &Scope) -> String {
        match kind {
            "new" => self.name("v"),
            "count" => self.name("i"),
            "trips" => self.pick(SHORT_TRIPS).to_string(),
            "horizon" => self.horizon.to_string(),
            "late" => self.random.usize(self.horizon * 3 / 4..self.horizon).to_string(),
            _ => self.pick(&scope.named(kind)).clone(),
        }
    }

    fn fill(&mut self, hole: &'static str, rule: &str, scope: &Scope, chosen: &HashMap<&str, String>) -> Node {
        let mut inner = Scope { expression_depth: 0, block_depth: scope.block_depth + 1, ..scope.clone() };
        match hole {
            "block" => Node::Block(self.statements(1..3, &inner)),
            "loop" => {
                let trips = chosen.get("trips").or(chosen.get("horizon"));
                inner.allowance /= trips.map_or(WALK_TRIPS, |trips| trips.parse().unwrap());
                inner.variables.extend(chosen.get("count").map(|name| ("clock", name.clone())));
                inner.in_loop = true;
                Node::Block(self.statements(if rule == "hot_loop" { 3..9 } else { 1..4 }, &inner))
            }
            "attempt" => self.closure_body(Scope { result: Some("any"), ..inner }),
            "lambda" => {
                inner.variables.push(("int", "a".to_owned()));
                inner.variables.extend((rule == "method").then(|| ("object", "self".to_owned())));
                self.closure_body(Scope { result: Some("int"), allowance: 1, block_depth: MAX_BLOCK_DEPTH, ..inner })
            }
            "result" => self.derive(scope.result.unwrap(), scope),
            "call" => self.call(rule, scope),
            _ => self.derive(hole, scope),
        }
    }

    fn statements(&mut self, count: std::ops::Range<usize>, scope: &Scope) -> Vec<Node> {
        (0..self.random.usize(count)).map(|_| self.derive("statement", scope)).collect()
    }

    fn closure_body(&mut self, scope: Scope) -> Node {
        let scope = Scope { in_loop: false, ..scope };
        let mut body = self.statements(0..3, &scope);
        body.push(self.derive(scope.result.unwrap(), &scope));
        Node::Block(body)
    }

    fn call(&mut self, rule: &str, scope: &Scope) -> Node {
        let index = self.pick(&self.callees(rule, scope));
        let (name, parameters) = (self.functions[index].name.clone(), self.functions[index].parameters.clone());
        let opening = match self.random.usize(..8) {
            0 => format!("apply({name}, "),
            1 => format!("apply(\"{name}\", "),
            _ => format!("{name}("),
        };
        let mut parts = vec![opening.into(), self.derive("clock", scope)];
        for kind in parameters {
            parts.extend([", ".into(), self.derive(kind, scope)]);
        }
        parts.push(")".into());
        Node::Sequence(parts)
    }
}
