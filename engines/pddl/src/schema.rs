//! Reads actions and derived predicates.

use crate::definition::refuse;
use crate::error::{Kind, Location, Mistake};
use crate::formula::{NUMERIC, Scope, cost_increase, is_total_cost};
use crate::symbols::Symbols;
use crate::syntax::{Form, Node, Read};
use pat_planner::{Action, Amount, Atom, Condition, Effect, MAX_COST, Predicate, Rule, Term};
use std::collections::BTreeSet;

/// What the source says of an action, a derived predicate or the goal, and the task does not.
#[derive(Debug)]
pub struct Label {
    pub name: String,
    pub location: Location,
    pub variables: Vec<String>,
    /// The parameters as written. An action has one more for each function in its cost.
    pub parameters: usize,
}

impl Label {
    pub fn new(node: &Node, scope: Scope, parameters: usize) -> Self {
        let name = node.as_word().unwrap_or_default().into();
        Self { name, location: node.location.clone(), variables: scope.names, parameters }
    }
}

/// How the problem prices its steps.
pub enum Metric {
    Steps,
    /// Holds the functions that costs have used.
    TotalCost(BTreeSet<Predicate>),
}

pub fn number(node: &Node) -> Read<f64> {
    node.as_word().and_then(|word| word.parse().ok()).ok_or_else(|| node.expected("a number"))
}

pub fn cost(node: &Node) -> Read<i64> {
    let value = number(node)?;
    let valid = value.fract() == 0.0 && (0.0..=f64::from(MAX_COST)).contains(&value);
    if valid { Ok(value as i64) } else { Err(node.error(Mistake::BadCost)) }
}

pub fn action(form: Form, symbols: &mut Symbols, metric: &mut Metric) -> Read<(Action, Label)> {
    let (name, fields) = form.rest.split_first().ok_or_else(|| form.whole.expected("`(:action NAME ...)`"))?;
    name.name("the action's name")?;
    let [parameters, precondition, effect] = action_fields(fields)?;
    let mut scope = Scope::new(symbols);
    let parameters = parameters.map_or(Ok(&[][..]), |node| node.list("a list of parameters"))?;
    let (parameters, mut conditions) = scope.declare(parameters)?;

    let (mut amounts, mut changes) = (Vec::new(), Vec::new());
    effect.inspect(|effect| split_effect(effect, &mut amounts, &mut changes));
    let mut action = Action { effects: vec![Effect::default()], ..Action::default() };
    let mut lookups = Vec::new();
    for node in amounts {
        action.cost.extend(amount(node, &mut scope, metric, &mut lookups)?);
    }
    if let Metric::Steps = metric {
        action.cost.push(Amount::Integer(1));
    }
    action.parameters = scope.names.len() as u16;

    conditions.extend(precondition.map(|node| scope.condition(node)).transpose()?);
    conditions.extend(lookups.into_iter().map(Condition::Atom));
    action.precondition = Condition::And(conditions);
    changes.into_iter().try_for_each(|node| scope.effect(node, 0, &mut action.effects))?;
    action.effects.retain(|effect| !effect.add.is_empty() || !effect.delete.is_empty());
    Ok((action, Label::new(name, scope, parameters.len())))
}

fn action_fields<'n>(nodes: &'n [Node<'n>]) -> Read<[Option<&'n Node<'n>>; 3]> {
    let mut fields = [None; 3];
    for pair in nodes.chunks(2) {
        let key = &pair[0];
        let keyword = key.as_word().ok_or_else(|| key.expected("`:parameters`, `:precondition` or `:effect`"))?;
        let place = [":parameters", ":precondition", ":effect"].iter().position(|&known| known == keyword);
        let field = &mut fields[place.ok_or_else(|| refuse(keyword, key))?];
        if field.replace(pair.get(1).ok_or_else(|| key.expected("a list after this keyword"))?).is_some() {
            return Err(key.error(Mistake::Repeated(Kind::Section, keyword.into())));
        }
    }
    Ok(fields)
}

/// Separates the amounts by which an effect raises the total cost from its other parts.
fn split_effect<'n>(effect: &'n Node<'n>, amounts: &mut Vec<&'n Node<'n>>, changes: &mut Vec<&'n Node<'n>>) {
    match (effect.as_form(), cost_increase(effect)) {
        (Some(Form { keyword: "and", rest, .. }), _) => {
            rest.iter().for_each(|part| split_effect(part, amounts, changes))
        }
        (_, Some(amount)) => amounts.push(amount),
        _ => changes.push(effect),
    }
}

/// Reads part of a cost, which counts only under a metric. A function's value is a new variable, bound in `lookups`.
fn amount(node: &Node, scope: &mut Scope, metric: &mut Metric, lookups: &mut Vec<Atom>) -> Read<Option<Amount>> {
    match (node.as_form(), metric) {
        (Some(form), _) if matches!(form.keyword, "+" | "-" | "*" | "/") => Err(form.unsupported("computed costs")),
        (Some(form), _) if is_total_cost(node) => Err(form.unsupported(NUMERIC)),
        (None, Metric::Steps) => number(node).map(|_| None),
        (None, Metric::TotalCost(_)) => Ok(Some(Amount::Integer(cost(node)?))),
        (Some(form), Metric::Steps) => scope.atom(Kind::Function, form).map(|_| None),
        (Some(form), Metric::TotalCost(functions)) => {
            let (mut lookup, value) = (scope.atom(Kind::Function, form)?, scope.fresh("_", node)?);
            functions.insert(lookup.predicate);
            lookup.arguments.push(Term::Variable(value));
            lookups.push(lookup);
            Ok(Some(Amount::Variable(value)))
        }
    }
}

pub fn derived(form: Form, symbols: &mut Symbols) -> Read<(Rule, Label)> {
    let [head, body] = form.operands("`(:derived (PREDICATE VARIABLES) CONDITION)`")?;
    let head = head.form("a predicate and its variables")?;
    let mut scope = Scope::new(symbols);
    let (variables, mut conditions) = scope.declare(head.rest)?;
    let count = variables.len();
    let predicate = scope.symbols.relation(Kind::Predicate, head, count)?;
    conditions.push(scope.condition(body)?);
    let atom = Atom { predicate, arguments: variables.into_iter().map(Term::Variable).collect() };
    let rule = Rule { variables: count as u16, head: atom, body: Condition::And(conditions) };
    Ok((rule, Label::new(head.head, scope, count)))
}
