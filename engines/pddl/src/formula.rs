//! Reads conditions and effects.

use crate::error::{Kind, Mistake};
use crate::symbols::{Symbols, variable_name};
use crate::syntax::{Form, Node, Read, typed_list};
use pat_planner::{Atom, Comparison, Condition, Effect, MAX_VARIABLES, Term, Variable};

pub const NUMERIC: &str = "numeric fluents other than action costs";

/// The variables of one action, one derived predicate or the goal.
pub struct Scope<'a> {
    pub symbols: &'a mut Symbols,
    /// By variable.
    pub names: Vec<String>,
    /// Innermost last.
    visible: Vec<Variable>,
}

impl<'a> Scope<'a> {
    pub fn new(symbols: &'a mut Symbols) -> Self {
        Self { symbols, names: Vec::new(), visible: Vec::new() }
    }

    /// A variable that no name refers to yet.
    pub fn fresh(&mut self, name: &str, node: &Node) -> Read<Variable> {
        if self.visible.len() == MAX_VARIABLES || self.names.len() == u16::MAX.into() {
            return Err(node.error(Mistake::TooManyVariables));
        }
        self.names.push(name.into());
        Ok(Variable(self.names.len() as u16 - 1))
    }

    /// Brings a typed list of variables into scope, and gives the conditions that bind them to their types.
    pub fn declare(&mut self, list: &[Node]) -> Read<(Vec<Variable>, Vec<Condition>)> {
        let (mut variables, mut conditions) = (Vec::new(), Vec::new());
        for (node, types) in typed_list(list)? {
            let name = variable_name(node)?;
            if self.find(name).is_some_and(|other| variables.contains(&other)) {
                return Err(node.error(Mistake::Repeated(Kind::Variable, name.into())));
            }
            let variable = self.fresh(name, node)?;
            self.visible.push(variable);
            variables.push(variable);
            let predicate = self.symbols.membership(&types)?;
            conditions.push(Condition::Atom(Atom { predicate, arguments: vec![Term::Variable(variable)] }));
        }
        Ok((variables, conditions))
    }

    fn find(&self, name: &str) -> Option<Variable> {
        self.visible.iter().rev().copied().find(|variable| self.names[usize::from(variable.0)] == name)
    }

    /// Reads the body of `(forall (VARIABLES) BODY)` or its like, with the variables in scope.
    fn quantified<T>(
        &mut self,
        form: Form,
        read: impl FnOnce(&mut Self, Vec<Variable>, Vec<Condition>, &Node) -> Read<T>,
    ) -> Read<T> {
        let [list, body] = form.operands("a list of variables and one body")?;
        let outer = self.visible.len();
        let (variables, types) = self.declare(list.list("a list of variables")?)?;
        let result = read(self, variables, types, body);
        self.visible.truncate(outer);
        result
    }

    fn term(&self, node: &Node) -> Read<Term> {
        match node.as_word() {
            Some(name) if name.starts_with('?') => {
                let undeclared = || node.error(Mistake::Undeclared(Kind::Variable, name.into()));
                self.find(name).map(Term::Variable).ok_or_else(undeclared)
            }
            _ => self.symbols.object(node).map(Term::Object),
        }
    }

    /// Reads a predicate or function applied to terms.
    pub fn atom(&self, kind: Kind, form: Form) -> Read<Atom> {
        let predicate = self.symbols.relation(kind, form, form.rest.len())?;
        Ok(Atom { predicate, arguments: form.rest.iter().map(|node| self.term(node)).collect::<Read<_>>()? })
    }

    pub fn condition(&mut self, node: &Node) -> Read<Condition> {
        if node.is_empty_list() {
            return Ok(Condition::default());
        }
        let form = node.form("a condition, such as `(at ?x)`")?;
        let mut parts = || form.rest.iter().map(|part| self.condition(part)).collect::<Read<_>>();
        Ok(match form.keyword {
            "and" => Condition::And(parts()?),
            "or" => Condition::Or(parts()?),
            "not" => {
                let [negated] = form.operands("`(not CONDITION)`")?;
                !self.condition(negated)?
            }
            "imply" => {
                let [premise, conclusion] = form.operands("`(imply CONDITION CONDITION)`")?;
                Condition::Or(vec![!self.condition(premise)?, self.condition(conclusion)?])
            }
            "exists" | "forall" => self.quantified(form, |scope, variables, mut parts, body| {
                let dual = |condition: Condition| if form.keyword == "forall" { !condition } else { condition };
                parts.push(dual(scope.condition(body)?));
                Ok(dual(Condition::Exists(variables, Box::new(Condition::And(parts)))))
            })?,
            "=" if form.rest.iter().all(|operand| operand.as_word().is_some()) => {
                let [left, right] = form.operands("`(= TERM TERM)`")?;
                Condition::Compare(self.term(left)?, Comparison::Equal, self.term(right)?)
            }
            "=" | "<" | "<=" | ">" | ">=" => return Err(form.unsupported(NUMERIC)),
            "preference" if !self.symbols.is_predicate(form.keyword) => return Err(form.unsupported("preferences")),
            _ => Condition::Atom(self.atom(Kind::Predicate, form)?),
        })
    }

    /// Adds the plain parts of an effect to `effects[current]`, and an entry for each `when` and `forall` in it.
    pub fn effect(&mut self, node: &Node, current: usize, effects: &mut Vec<Effect>) -> Read<()> {
        if node.is_empty_list() {
            return Ok(());
        }
        let form = node.form("an effect, such as `(at ?x)`")?;
        let mut nest = |scope: &mut Self, variables: Vec<Variable>, mut conditions: Vec<Condition>, body: &Node| {
            let outer = &effects[current];
            conditions.insert(0, outer.condition.clone());
            let variables = [&outer.variables[..], &variables].concat();
            effects.push(Effect { variables, condition: Condition::And(conditions), ..Effect::default() });
            scope.effect(body, effects.len() - 1, effects)
        };
        match form.keyword {
            "and" => form.rest.iter().try_for_each(|part| self.effect(part, current, effects))?,
            "forall" => self.quantified(form, nest)?,
            "when" => {
                let [condition, body] = form.operands("`(when CONDITION EFFECT)`")?;
                let condition = self.condition(condition)?;
                nest(self, Vec::new(), vec![condition], body)?;
            }
            "not" => effects[current].delete.push(self.atom(Kind::Predicate, negated_atom(form)?)?),
            _ if cost_increase(node).is_some() => return Err(form.unsupported("costs inside `when` or `forall`")),
            keyword @ ("increase" | "decrease" | "assign" | "scale-up" | "scale-down" | "oneof" | "probabilistic")
                if form.rest.iter().any(|operand| operand.as_word().is_none()) =>
            {
                let uncertain = matches!(keyword, "oneof" | "probabilistic");
                return Err(form.unsupported(if uncertain { "uncertain effects" } else { NUMERIC }));
            }
            _ => effects[current].add.push(self.atom(Kind::Predicate, form)?),
        }
        Ok(())
    }
}

pub fn negated_atom(form: Form<'_>) -> Read<Form<'_>> {
    let [atom] = form.operands("`(not ATOM)`")?;
    atom.form("an atom")
}

pub fn is_total_cost(node: &Node) -> bool {
    matches!(node.as_form(), Some(Form { keyword: "total-cost", rest: [], .. })) || node.as_word() == Some("total-cost")
}

/// The amount in `(increase (total-cost) AMOUNT)`.
pub fn cost_increase<'n>(node: &'n Node<'n>) -> Option<&'n Node<'n>> {
    match node.as_form()? {
        Form { keyword: "increase", rest: [target, amount], .. } if is_total_cost(target) => Some(amount),
        _ => None,
    }
}
