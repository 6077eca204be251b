//! Facts, rules and questions at the prompt.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, iter};

use pat_compiler::rules::{Clause, Source, Term};
use pat_runtime::hosts;
use pat_runtime::world::logic::{
    Constant, Goal, Logic, LogicError, Rules, Summary, counted, plain_name, predicate_for_file,
};

use super::commands::Operand;
use super::table::lines_of;
use super::{Outcome, Repl};
use crate::failure::Failure;

/// How many of a goal's answers `:why` proves.
const MAX_PROOFS: usize = 5;

impl Repl<'_> {
    pub fn state(&mut self, entry: &Path, text: &str) -> Outcome {
        Ok(self.world.logic_mut()?.load_text(&entry.to_string_lossy(), text, Rules::Add)?)
    }

    pub fn ask(&mut self, entry: &Path, text: &str) -> Outcome {
        let goal = Goal::parse(&entry.to_string_lossy(), text)?;
        let rows = Vec::from_iter(self.world.ask(&goal)?.rows().map(|row| row.map(written).collect()));
        let columns = goal.columns();
        if rows.is_empty() || columns.is_empty() {
            return self.say(if rows.is_empty() { "no" } else { "yes" });
        }
        let total = format!("({})", counted(rows.len(), "answer"));
        self.say_all(lines_of(&columns, rows).chain([total]))
    }

    pub fn why(&mut self, Operand { text, entry }: Operand) -> Outcome {
        let goal = Goal::parse(&entry.to_string_lossy(), text)?;
        let explanation = self.world.explain(&goal, MAX_PROOFS)?;
        let others = self.world.count_answers(&goal)?.saturating_sub(MAX_PROOFS);
        let note = (others > 0).then(|| format!("({} not shown)", counted(others, "more answer")));
        self.say_all(explanation.lines().map(String::from).chain(note))
    }

    pub fn facts(&mut self, Operand { text: name, entry }: Operand) -> Outcome {
        let logic = self.world.logic();
        if name.is_empty() {
            let row = |all: Summary| vec![label(&all), all.facts.to_string(), all.rules.to_string()];
            let mut rows = Vec::from_iter(logic.predicates().map(row));
            rows.sort();
            return match rows.is_empty() {
                true => self.say("there are no facts or rules"),
                false => self.say_all(lines_of(&["predicate", "facts", "rules"], rows)),
            };
        }
        check_defined(logic, entry, name)?;
        let facts = logic.facts(name).map(|head| Clause { head, body: Vec::new() });
        let lines = Vec::from_iter(facts.chain(logic.rules(name)).map(|clause| clause.to_string()));
        self.say_all(lines)
    }

    pub fn retract(&mut self, Operand { text, entry }: Operand) -> Outcome {
        let text = text.strip_suffix('.').unwrap_or(text);
        let clauses = Source::new(&entry.to_string_lossy(), &format!("{text}.")).clauses()?;
        let logic = self.world.logic_mut()?;
        let (facts, rules) = match &clauses[..] {
            [Clause { head, body }] if body.is_empty() && head.terms.is_empty() => {
                check_defined(logic, entry, &head.predicate)?;
                let summary = logic.predicates().find(|summary| summary.name == head.predicate);
                let counts = summary.map_or((0, 0), |summary| (summary.facts, summary.rules));
                logic.forget(&head.predicate);
                counts
            }
            _ => match remove(logic, &clauses)? {
                (0, 0) => {
                    let hint =
                        Some("`:facts PREDICATE` lists what is stored; a derived fact goes with its rule".to_owned());
                    return Err(Failure::Other { message: format!("nothing stored matches `{text}`"), hint }.into());
                }
                counts => counts,
            },
        };
        self.say(format!("retracted {} and {}", counted(facts, "fact"), counted(rules, "rule")))
    }

    /// Takes back whatever the file said when it was last loaded.
    pub fn load_program(&mut self, path: &Path, text: String) -> Outcome {
        let (name, identity) = (path.to_string_lossy(), identity(path));
        let old = self.programs.get(&identity).map_or("", String::as_str);
        let logic = self.world.logic_mut()?;
        remove(logic, &Source::new(&name, old).clauses()?)?;
        if let Err(error) = logic.load_text(&name, &text, Rules::Add) {
            logic.load_text(&name, old, Rules::Add)?;
            return Err(error.into());
        }
        self.programs.insert(identity, text);
        Ok(())
    }

    /// The same for a table, which is named after its predicate. The first new fact is shown, in case it is a header.
    pub fn load_table(&mut self, path: &Path) -> Outcome {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_name = |name: &str| Term::Text(name.to_owned()).to_string() == name;
        let known = self.world.logic().names();
        let fresh = || if is_name(&stem) { stem.to_string() } else { plain_name(&stem) };
        let name = predicate_for_file(&stem, known).map_or_else(fresh, str::to_owned);
        if !is_name(&name) {
            let hint = Some(format!("name it yourself, with load_facts(\"name\", {:?})", path.to_string_lossy()));
            return Err(Failure::Other { message: format!("a predicate cannot be called `{stem}`"), hint }.into());
        }
        let old = self.tables.entry(identity(path)).or_default();
        let logic = self.world.logic_mut()?;
        let taken_back = remove(logic, old)?.0;
        let before = logic.facts(&name).count();
        let load = hosts::find("load_facts").expect("the runtime has this host").host();
        if let Err(error) = load.call(self.world, &mut [(*name).into(), (*path.to_string_lossy()).into()]) {
            let logic = self.world.logic_mut()?;
            old.iter().try_for_each(|fact| logic.add_clause(fact))?;
            return Err(error.into());
        }
        *old = self.world.logic().facts(&name).skip(before).map(|head| Clause { head, body: Vec::new() }).collect();
        let first = old.first().map(|fact| format!(", starting with {}", fact.head)).unwrap_or_default();
        let change = match (taken_back, counted(old.len(), "fact")) {
            (0, added) => format!("added {added} to"),
            (_, added) => format!("replaced {} with {added} in", counted(taken_back, "fact")),
        };
        self.say(format!("{change} `{name}`{first}"))
    }

    pub fn describe_predicate(&mut self, name: &str) -> Option<String> {
        let summary = self.world.logic().predicates().find(|summary| summary.name == name)?;
        let (facts, rules) = (counted(summary.facts, "fact"), counted(summary.rules, "rule"));
        Some(format!("{} is a predicate with {facts} and {rules}", label(&summary)))
    }

    fn say_all(&mut self, lines: impl IntoIterator<Item = String>) -> Outcome {
        lines.into_iter().try_for_each(|line| {
            self.world.poll()?;
            self.say(line)
        })
    }
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Removes the stored facts that match, and the rules that are written the same way. Gives how many of each.
fn remove(logic: &mut Logic, clauses: &[Clause]) -> Result<(usize, usize), LogicError> {
    let (facts, rules): (Vec<_>, Vec<_>) = clauses.iter().partition(|clause| clause.body.is_empty());
    let facts = facts.iter().map(|fact| logic.retract(&fact.head)).sum::<Result<_, _>>()?;
    let unwanted: HashSet<_> = rules.iter().map(ToString::to_string).collect();
    let mut removed = 0;
    for predicate in HashSet::<_>::from_iter(rules.iter().map(|rule| &rule.head.predicate)) {
        let kept = Vec::from_iter(logic.rules(predicate).filter(|rule| !unwanted.contains(&rule.to_string())));
        removed += logic.retract_rules(predicate) - kept.len();
        kept.iter().try_for_each(|rule| logic.add_clause(rule))?;
    }
    Ok((facts, removed))
}

fn check_defined(logic: &Logic, entry: &Path, name: &str) -> Result<(), LogicError> {
    match logic.predicates().any(|summary| summary.name == name) {
        true => Ok(()),
        false => logic.check_defined(&Goal::parse(&entry.to_string_lossy(), name)?, &[]),
    }
}

/// `parent/2`
fn label(summary: &Summary) -> String {
    iter::once(summary.name.to_owned()).chain(summary.arity.map(|arity| format!("/{arity}"))).collect()
}

/// As it would be typed, so that `1` and `"1"` differ and a cell stays on its line.
fn written(constant: Constant) -> String {
    match constant {
        Constant::Integer(integer) => integer.to_string(),
        Constant::Text(text) => Term::Text(text.to_owned()).to_string(),
    }
}
