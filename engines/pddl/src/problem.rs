//! Reads a problem's metric, initial state and goal.

use crate::definition::Definition;
use crate::error::{Kind, Mistake};
use crate::formula::{Scope, is_total_cost, negated_atom};
use crate::schema::{Label, Metric, cost, number};
use crate::symbols::Symbols;
use crate::syntax::{Form, Read};
use pat_planner::{Condition, Fact};
use std::collections::{BTreeSet, HashMap};

pub fn check_domain(problem: &Definition, domain: &Definition) -> Read<()> {
    let Some(section) = problem.section(":domain")? else { return Ok(()) };
    let [node] = section.operands("`(:domain NAME)`")?;
    match node.name("the domain's name")? {
        wanted if wanted == domain.name => Ok(()),
        wanted => Err(node.error(Mistake::WrongDomain { wanted: wanted.into(), given: domain.name.into() })),
    }
}

pub fn metric(problem: &Definition) -> Read<Metric> {
    match problem.section(":metric")? {
        None => Ok(Metric::Steps),
        Some(Form { rest: [aim, measure], .. }) if aim.as_word() == Some("minimize") && is_total_cost(measure) => {
            Ok(Metric::TotalCost(BTreeSet::new()))
        }
        Some(other) => Err(other.unsupported("metrics other than `minimize (total-cost)`")),
    }
}

pub fn goal(problem: &Definition, symbols: &mut Symbols) -> Read<(Condition, Label)> {
    let section = problem.section(":goal")?.ok_or_else(|| problem.title.expected("this problem to have a `:goal`"))?;
    let [goal] = section.operands("`(:goal CONDITION)`; join several conditions with `and`")?;
    let mut scope = Scope::new(symbols);
    Ok((scope.condition(goal)?, Label::new(section.head, scope, 0)))
}

pub fn initial_facts(problem: &Definition, symbols: &mut Symbols, metric: &Metric) -> Read<Vec<Fact>> {
    let mut facts = Vec::new();
    // What has been said of each atom or function: its value, or 1 for true and 0 for false.
    let mut said = HashMap::new();
    for node in problem.items(":init")? {
        let form = node.form("a fact, such as `(at home)`")?;
        let (subject, value) = match (form.keyword, form.rest) {
            ("=", [function, value]) if is_total_cost(function) => {
                number(value)?;
                continue;
            }
            ("=", [function, value]) => {
                let call = fact(Kind::Function, function.form("a function, such as `(distance a b)`")?, symbols)?;
                if matches!(metric, Metric::TotalCost(functions) if functions.contains(&call.predicate)) {
                    let mut entry = call.clone();
                    entry.arguments.push(symbols.number(cost(value)?));
                    facts.push(entry);
                }
                (call, number(value)?)
            }
            ("not", _) => (fact(Kind::Predicate, negated_atom(form)?, symbols)?, 0.0),
            ("at", [_, literal]) if literal.as_word().is_none() => {
                return Err(form.unsupported("timed initial literals"));
            }
            _ => {
                let fact = fact(Kind::Predicate, form, symbols)?;
                facts.push(fact.clone());
                (fact, 1.0)
            }
        };
        if said.insert(subject, value).is_some_and(|earlier| earlier != value) {
            return Err(node.error(Mistake::Contradiction));
        }
    }
    Ok(facts)
}

fn fact(kind: Kind, form: Form, symbols: &Symbols) -> Read<Fact> {
    let predicate = symbols.relation(kind, form, form.rest.len())?;
    Ok(Fact { predicate, arguments: form.rest.iter().map(|node| symbols.object(node)).collect::<Read<_>>()? })
}
