//! Which names a body binds, and which it may read before binding them.
//!
//! The second set decides what a closure captures. It is kept as small as control flow allows, because a needless
//! capture is a second reference to a value, which stops that value being updated in place.

use std::collections::{HashMap, HashSet};

use crate::syntax::ast::{
    BodyId, ExpressionId, ExpressionKind, Member, Name, PathStep, Pattern, Statement, StatementKind, Symbol, Tree,
};

#[derive(Default)]
pub struct Usage {
    /// The first binding of each name, in source order. Parameters are left out.
    pub bindings: Vec<Name>,
    /// Names bound or updated in more than one place.
    pub rebound: HashSet<Symbol>,
    /// Names that may be read, here or in a nested body, before this body binds them.
    pub inputs: Vec<Symbol>,
}

impl Usage {
    /// The usage of each of the tree's bodies, by [`BodyId`].
    pub fn of_bodies(tree: &Tree) -> Vec<Usage> {
        let mut usages = Vec::with_capacity(tree.bodies.len());
        for body in &tree.bodies {
            usages.push(Usage::of(&body.parameters, &body.statements, tree, &usages));
        }
        usages
    }

    /// `bodies` must cover every body nested in `statements`.
    pub fn of<'a>(
        parameters: &[Name],
        statements: impl IntoIterator<Item = &'a Statement>,
        tree: &Tree,
        bodies: &[Usage],
    ) -> Usage {
        let parameters: HashSet<_> = parameters.iter().map(|name| name.symbol).collect();
        let mut survey = Survey {
            tree,
            bodies,
            usage: Usage::default(),
            declared: parameters.clone(),
            inputs: HashSet::new(),
            certain: parameters,
            trail: Vec::new(),
        };
        for statement in statements {
            survey.statement(statement);
        }
        survey.usage
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Continues,
    Leaves,
}

struct Survey<'a> {
    tree: &'a Tree,
    bodies: &'a [Usage],
    usage: Usage,
    declared: HashSet<Symbol>,
    inputs: HashSet<Symbol>,
    /// Names bound on every path to this point.
    certain: HashSet<Symbol>,
    /// The order in which they became so, for forgetting those of a branch.
    trail: Vec<Symbol>,
}

impl Survey<'_> {
    fn statement(&mut self, statement: &Statement) -> Flow {
        match &statement.kind {
            StatementKind::Expression(value) | StatementKind::Contract { condition: value, .. } => {
                self.expression(*value)
            }
            StatementKind::Let { pattern, value, .. } => {
                self.expression(*value);
                self.pattern(pattern);
            }
            StatementKind::Update { variable, path, value } => {
                self.read(variable.symbol);
                self.usage.rebound.insert(variable.symbol);
                for step in path {
                    if let PathStep::Index(index) = step {
                        self.expression(*index);
                    }
                }
                self.expression(*value);
            }
            StatementKind::Assign { target, value } => {
                // A variable target counts as read, so that lowering sees an outer one captured and refuses it.
                self.expression(*target);
                self.expression(*value);
                if let ExpressionKind::Name(symbol) = self.tree[*target].kind {
                    self.bind(Name { symbol, span: self.tree[*target].span });
                }
            }
            StatementKind::If { branches, otherwise } => {
                let mut outcomes = Vec::new();
                for (condition, block) in branches {
                    self.expression(*condition);
                    outcomes.extend(self.branch(None, block));
                }
                outcomes.extend(self.branch(None, otherwise));
                return self.join(&outcomes);
            }
            StatementKind::Match { subject, cases } => {
                self.expression(*subject);
                let outcomes: Vec<_> =
                    cases.iter().filter_map(|(pattern, block)| self.branch(Some(pattern), block)).collect();
                return self.join(&outcomes);
            }
            StatementKind::While { condition, body } => {
                self.expression(*condition);
                self.branch(None, body);
            }
            StatementKind::For { pattern, items, body } => {
                self.expression(*items);
                self.branch(Some(pattern), body);
            }
            StatementKind::Return(Some(value)) => {
                self.expression(*value);
                return Flow::Leaves;
            }
            StatementKind::Return(None) | StatementKind::Break | StatementKind::Continue => return Flow::Leaves,
            StatementKind::When { handler, .. } => self.nested_body(*handler),
            StatementKind::Class(class) => {
                for member in &class.members {
                    match member {
                        Member::Field(_, default) => self.expression(*default),
                        Member::Method(_, body) => self.nested_body(*body),
                        Member::Traits(_) => {}
                    }
                }
            }
            StatementKind::Rule(_)
            | StatementKind::Goal { .. }
            | StatementKind::Function(_)
            | StatementKind::Include(_) => {}
        }
        Flow::Continues
    }

    /// Surveys a block that may not run. Gives the names it is sure to bind, or nothing if it never reaches its end.
    fn branch(&mut self, pattern: Option<&Pattern>, block: &[Statement]) -> Option<Vec<Symbol>> {
        let mark = self.trail.len();
        if let Some(pattern) = pattern {
            self.pattern(pattern);
        }
        let mut leaves = false;
        for statement in block {
            leaves |= self.statement(statement) == Flow::Leaves;
        }
        let bound = self.trail.split_off(mark);
        for symbol in &bound {
            self.certain.remove(symbol);
        }
        (!leaves).then_some(bound)
    }

    /// After a choice, a name is certain if every branch that gets here binds it.
    fn join(&mut self, outcomes: &[Vec<Symbol>]) -> Flow {
        let mut counts = HashMap::new();
        for &symbol in outcomes.iter().flatten() {
            let count = counts.entry(symbol).or_insert(0);
            *count += 1;
            if *count == outcomes.len() {
                self.make_certain(symbol);
            }
        }
        if outcomes.is_empty() { Flow::Leaves } else { Flow::Continues }
    }

    /// Loops instead of recursing, since nothing has yet limited the length of an operator chain.
    fn expression(&mut self, root: ExpressionId) {
        use ExpressionKind::*;
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            match &self.tree[id].kind {
                Literal(_) | Pursue(_) => {}
                Name(symbol) => self.read(*symbol),
                Parenthesised(inner) | Unary(_, inner) | Not(inner) | Member(inner, _) | Activate(inner) => {
                    pending.push(*inner);
                }
                Binary(_, left, right) | And(left, right) | Or(left, right) | Index(left, right) => {
                    pending.extend([right, left]);
                }
                Template(items) | List(items) => pending.extend(items.iter().rev()),
                Record(entries) => pending.extend(entries.iter().rev().map(|(_, value)| value)),
                Call(callee, arguments) => pending.extend(arguments.iter().rev().chain([callee])),
                Closure(body) => self.nested_body(*body),
                Budgeted { milliseconds, resume, body } => {
                    pending.extend(resume.iter().chain([milliseconds]));
                    self.nested_body(*body);
                }
            }
        }
    }

    fn nested_body(&mut self, body: BodyId) {
        for &symbol in &self.bodies[body.0].inputs {
            self.read(symbol);
        }
    }

    fn pattern(&mut self, pattern: &Pattern) {
        for name in pattern.names() {
            self.bind(name);
        }
    }

    fn read(&mut self, symbol: Symbol) {
        if !self.certain.contains(&symbol) && self.inputs.insert(symbol) {
            self.usage.inputs.push(symbol);
        }
    }

    fn bind(&mut self, name: Name) {
        if self.declared.insert(name.symbol) {
            self.usage.bindings.push(name);
        } else {
            self.usage.rebound.insert(name.symbol);
        }
        self.make_certain(name.symbol);
    }

    fn make_certain(&mut self, symbol: Symbol) {
        if self.certain.insert(symbol) {
            self.trail.push(symbol);
        }
    }
}
