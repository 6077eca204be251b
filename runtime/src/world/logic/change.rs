//! Adding and removing facts and rules. A change that fails changes nothing.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use pat_compiler::rules::{Atom, Clause, Literal, Source};
use pat_datalog::{self as engine, Label, Predicate, Value};

use super::error::{LogicError, Outcome};
use super::translate::{Place, inequality};
use super::{Logic, Origin};

/// What new rules do to those that their predicates already have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    Add,
    Replace,
}

impl Logic {
    /// Says whether the fact is new.
    pub fn add_fact(&mut self, fact: &Atom) -> Outcome<bool> {
        check_head(fact, true, None)?;
        let predicate = self.database.predicate(&fact.predicate);
        let values: Vec<_> = fact.terms.iter().filter_map(|term| self.term(term).constant()).collect();
        let is_new = self.database.insert(predicate, &values).map_err(|error| self.word(error))?;
        if is_new {
            self.spellings.count(&self.database, predicate, values.into_iter(), 1);
        }
        Ok(is_new)
    }

    /// Adds a script's rule or, if the body is empty, its fact.
    pub fn add_clause(&mut self, clause: &Clause) -> Outcome<()> {
        if clause.body.is_empty() {
            return self.add_fact(&clause.head).map(drop);
        }
        check_head(&clause.head, false, None)?;
        let quoted = self.quoted_in_rule(clause)?;
        let head = self.database.predicate(&clause.head.predicate);
        let label = self.add_origin(Origin::Script(head));
        let rule = self.rule(clause, Place::Whole(label));
        self.database.add_rules([rule]).map_err(|error| self.word(error))?;
        self.spellings.watch(head, quoted);
        Ok(())
    }

    /// Adds the clauses of Datalog text. `name` is the file that errors are placed in.
    pub fn load_text(&mut self, name: &str, text: &str, mode: Rules) -> Outcome<()> {
        let source = Arc::new(Source::new(name, text));
        let clauses = source.clauses()?;
        self.check_clauses(&clauses, &source)?;
        let (facts, rules): (Vec<_>, Vec<_>) = clauses.iter().partition(|clause| clause.body.is_empty());
        let rules: Vec<_> = rules.into_iter().map(|rule| self.rule(rule, Place::Text(&source))).collect();
        let replaced = Vec::from_iter(rules.iter().map(|rule| rule.head.predicate).filter(|_| mode == Rules::Replace));
        self.replace_rules(&replaced, rules)?;
        facts.into_iter().try_for_each(|fact| self.add_fact(&fact.head).map(drop))
    }

    /// Finds whatever would stop a fact from being added once the rules have been.
    fn check_clauses(&self, clauses: &[Clause], source: &Source) -> Outcome<()> {
        let (mut arities, mut in_rules) = (HashMap::new(), HashSet::new());
        let check = |atom: &Atom, expected: usize| match atom.terms.len() {
            found if found == expected => Ok(()),
            found => Err(LogicError::two_arities(&atom.predicate, expected, found, source.locate(atom.span))),
        };
        for Clause { head, body } in clauses {
            check_head(head, body.is_empty(), Some(source))?;
            for atom in [head].into_iter().chain(body.iter().flat_map(Literal::atoms)) {
                check(atom, *arities.entry(&atom.predicate).or_insert(atom.terms.len()))?;
                in_rules.extend((!body.is_empty()).then_some(&atom.predicate));
            }
        }
        // The engine checks the rules, and knows which arities go with those that they replace.
        let mut facts = clauses.iter().map(|clause| &clause.head).filter(|head| !in_rules.contains(&head.predicate));
        facts.try_for_each(|fact| {
            let known = self.database.find_predicate(&fact.predicate).and_then(|known| self.database.arity(known));
            known.map_or(Ok(()), |expected| check(fact, expected))
        })
    }

    fn replace_rules(&mut self, replaced: &[Predicate], rules: Vec<engine::Rule>) -> Outcome<()> {
        self.database.replace_rules(replaced, rules).map_err(|error| self.word(error))?;
        self.spellings.unwatch(replaced);
        Ok(())
    }

    /// Removes the stored facts that match, and gives how many there were.
    pub fn retract(&mut self, pattern: &Atom) -> Outcome<usize> {
        let pattern = self.atom(pattern, Place::Whole(Label(0)));
        let facts: Vec<Vec<Value>> = self.database.matching_facts(&pattern).map_err(|error| self.word(error))?;
        for values in &facts {
            self.database.retract(pattern.predicate, values).map_err(|error| self.word(error))?;
            self.spellings.count(&self.database, pattern.predicate, values.iter().copied(), -1);
        }
        Ok(facts.len())
    }

    /// Removes a predicate's rules, and gives how many there were.
    pub fn retract_rules(&mut self, name: &str) -> usize {
        let Some(predicate) = self.database.find_predicate(name) else { return 0 };
        let count = self.database.rules(predicate).len();
        if count > 0 {
            self.replace_rules(&[predicate], Vec::new()).expect("fewer rules cannot be in conflict");
        }
        count
    }

    /// Removes a predicate's rules and facts, so that nothing defines it. Says whether anything did.
    pub fn forget(&mut self, name: &str) -> bool {
        let Some(predicate) = self.database.find_predicate(name) else { return false };
        let was_defined = self.database.is_defined(predicate);
        self.retract_rules(name);
        self.spellings.count_facts(&self.database, predicate, 0, -1);
        self.database.retract_all(predicate);
        was_defined
    }
}

fn check_head(head: &Atom, is_fact: bool, source: Option<&Source>) -> Outcome<()> {
    let refuse = |message| LogicError::new(message, source.and_then(|source| source.locate(head.span)));
    match head.terms.iter().find_map(|term| term.variable().filter(|_| is_fact)) {
        _ if inequality(head).is_some() => Err(refuse("`neq` is built in, so it has no facts or rules".to_owned())),
        Some(name) => {
            let is_quoted = head.terms.iter().any(|term| term.quoted_variable() == Some(name));
            let constant = format!("\"{name}\"{}", if is_quoted { ".to_s" } else { "" });
            Err(refuse(format!("a fact cannot hold the variable `{name}`"))
                .hint(format!("write {constant} for the constant; a logic_var belongs in a rule or a goal")))
        }
        None => Ok(()),
    }
}
