//! Hosts for facts, rules and goals.

use pat_compiler::rules::{Clause, Term};

use super::{Host, Rest, host, options};
use crate::error::{Result, fail};
use crate::value::{List, LogicVariable, Map, Text, Value};
use crate::world::World;
use crate::world::logic::{Format, Goal, Rules, TableFile, values};

pub const HOSTS: &[Host] = &[
    host!(logic_var(name), "A variable for atoms. The one called `_` matches anything."),
    host!("$quoted_var" = quoted_var(name), "The same, written as a string."),
    host!(is_logic_var(v), "Whether `v` is one."),
    host!(fact(pred, args), "Stores a fact, unless it is there already."),
    host!(rule_add(pred, args, body), "Adds a rule, or a fact if `body` is empty."),
    host!(load_rules(text, name), "Adds the clauses of Datalog text. Errors call it `name`."),
    host!(
        load_facts(pred, path, options),
        "Stores each row of a `.facts`, `.tsv` or `.csv` file. Gives how many were new."
    )
    .needs(crate::Capability::Files),
    host!(retract(pred, args), "Removes the stored facts that match, and gives how many there were."),
    host!(retract_rules(pred), "Removes the predicate's rules, and gives how many there were."),
    host!(solve(pred, args), "`args` filled in, once for each distinct answer."),
    host!(ask(goal), "The sorted answers to a goal in Datalog text, each a record of its variables."),
    host!(query(pred, a, ignored), "How many facts `pred(a, _)` hold."),
    host!(goal(pred, args), "Does nothing."),
    host!(why(pred, args), "A proof of the least answer, as `{fact, rule, premises}`; unit if there is none."),
    host!(why_not(pred, args), "Where each rule fails, as `{fails, rules}`; unit if the goal holds."),
    host!(why_text(pred, args), "What `why` or else `why_not` gives, as lines for a person to read."),
];

fn logic_var(name: Text) -> Result<LogicVariable> {
    if name.is_empty() {
        fail!("a logic_var needs a name");
    }
    Ok(LogicVariable { name: name.as_str().into(), quoted: false })
}

fn quoted_var(name: Text) -> LogicVariable {
    LogicVariable { name: name.as_str().into(), quoted: true }
}

fn is_logic_var(value: Value) -> bool {
    value.as_logic_variable().is_some()
}

fn fact(world: &mut World, predicate: Text, arguments: Rest) -> Result<()> {
    world.logic_mut()?.add_fact(&values::atom_of(&predicate, arguments.0)?)?;
    Ok(())
}

fn rule_add(world: &mut World, predicate: Text, arguments: List, body: List) -> Result<()> {
    let clause = Clause { head: values::atom_of(&predicate, arguments.iter())?, body: values::body(&body)? };
    Ok(world.logic_mut()?.add_clause(&clause)?)
}

fn load_rules(world: &mut World, text: Text, name: Option<Text>) -> Result<()> {
    Ok(world.logic_mut()?.load_text(name.as_deref().unwrap_or("rules"), &text, Rules::Add)?)
}

fn load_facts(world: &mut World, predicate: Text, path: Text, given: Option<Value>) -> Result<usize> {
    let name = values::atom_of(&predicate, [])?.predicate;
    let Some(format) = Format::of_file(path.as_str().as_ref()) else {
        fail!("a table of facts is a .facts, .tsv or .csv file, and `{path}` is none of these");
    };
    let mut header = None;
    for (option, value) in options::named("a table's options", &given.unwrap_or_default())? {
        match option.as_str() {
            "header" => header = Some(options::read_bool(&option, &value)?),
            _ => fail!("there is no option `{option}`; load_facts has only `header`"),
        }
    }
    let bytes = &super::files::read(world, &path, 0, u64::MAX)?;
    Ok(world.logic_mut()?.load_table(&name, &TableFile { name: &path, bytes, format, header })?)
}

fn retract(world: &mut World, predicate: Text, arguments: Rest) -> Result<usize> {
    Ok(world.logic_mut()?.retract(&values::atom_of(&predicate, arguments.0)?)?)
}

fn retract_rules(world: &mut World, predicate: Text) -> Result<usize> {
    Ok(world.logic_mut()?.retract_rules(&predicate))
}

fn solve(world: &mut World, predicate: Text, arguments: List) -> Result<Vec<Value>> {
    Ok(world.solve(values::atom_of(&predicate, arguments.iter())?)?)
}

fn ask(world: &mut World, text: Text) -> Result<List> {
    let mut goal = Goal::parse("goal", &text)?;
    goal.is_strict = false;
    let columns = goal.columns();
    Ok(world.ask(&goal)?.rows().map(|row| Map::from_iter(columns.iter().copied().zip(row))).collect())
}

fn query(world: &mut World, predicate: Text, first: Value, _: Value) -> Result<usize> {
    let mut atom = values::atom_of(&predicate, [first])?;
    // No `logic_var` has this name.
    atom.terms.push(Term::Variable { name: String::new(), quoted: false });
    Ok(world.count_answers(&atom.into())?)
}

fn goal(_: Value, _: Rest) {}

fn goal_of(world: &mut World, predicate: &str, arguments: &List) -> Result<Goal> {
    let atom = values::atom_of(predicate, arguments.iter())?;
    world.check_quoted_variables([&atom])?;
    Ok(atom.into())
}

fn why(world: &mut World, predicate: Text, arguments: List) -> Result<Option<Value>> {
    let goal = goal_of(world, &predicate, &arguments)?;
    Ok(world.why(&goal, 1)?.first().and_then(|proof| proof.to_value().get(0)))
}

fn why_not(world: &mut World, predicate: Text, arguments: List) -> Result<Option<Value>> {
    let goal = goal_of(world, &predicate, &arguments)?;
    Ok(world.why_not(&goal)?.map(|obstacle| obstacle.to_value()))
}

fn why_text(world: &mut World, predicate: Text, arguments: List) -> Result<String> {
    let goal = goal_of(world, &predicate, &arguments)?;
    Ok(world.explain(&goal, 1)?.trim_end().to_owned())
}
