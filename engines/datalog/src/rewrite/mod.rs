//! The demand transformation: rules rewritten so that bottom-up evaluation derives only what a goal needs.
//!
//! A predicate gets a *version* for each pattern of bound arguments that it is asked with. The version's *demand*
//! relation holds the arguments asked for, and guards its rules. Asked as `path(a, Z)`,
//!
//! ```text
//! path(X, Z) :- edge(X, Y), path(Y, Z).
//! ```
//!
//! becomes
//!
//! ```text
//! asked(Y)   :- asked(X), edge(X, Y).
//! path(X, Z) :- asked(X), edge(X, Y), path(Y, Z).
//! ```
//!
//! Demand for a negated or aggregated atom can depend on the very rule that reads it, so the result need not be
//! stratified. It is sound all the same, because a rule runs only when every rule before it in [`Rewritten::rules`]
//! has nothing left to do. Lower strata come first, and within a stratum the rules that make demand. So when a rule
//! reads an absence, the question has been asked, and answered in full.

mod factor;
mod repair;
mod sideways;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

pub(crate) use self::repair::{Handover, Ledger, Mender};
use crate::clause::{Clause, Condition};
use crate::program::{Program, Strata};
use crate::storage::Relation;
use crate::{Atom, Label, Predicate, Term, Variable};

/// Which arguments are bound.
pub(crate) type Pattern = SmallVec<[bool; 16]>;

/// A predicate asked with more patterns than this is derived whole. There can be exponentially many.
const MAX_VERSIONS: usize = 16;

/// In rewritten rules, predicates from here up are derived relations, and those below are stored facts.
const FIRST_DERIVED: u32 = 1 << 31;

impl Predicate {
    pub(crate) fn derived(self) -> Option<usize> {
        self.0.checked_sub(FIRST_DERIVED).map(|number| number as usize)
    }
}

pub(crate) struct Rewritten {
    /// In order of precedence.
    pub rules: Vec<RewrittenRule>,
    pub relations: Vec<Derived>,
    pub goal: Version,
    pub factored: bool,
}

pub(crate) struct RewrittenRule {
    pub clause: Clause,
    pub role: Role,
    /// Whether the rule might derive facts for ever.
    pub unbounded: bool,
    stratum: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Asks for facts that another rule needs.
    Demand,
    /// Finds what a change may have made false.
    Doubt,
    /// Copies stored facts.
    Stored,
    /// Stands for the predicate's rule of this number.
    Rule(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Derived {
    /// The predicate whose answers or demand the relation holds.
    pub owner: Predicate,
    pub arity: usize,
    pub is_demand: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Version {
    pub answers: Predicate,
    /// `None` if the predicate is derived whole.
    pub demand: Option<Predicate>,
}

/// Rewrites what `goal` depends on. With `may_factor`, rules need not keep their shape.
pub(crate) fn rewrite(
    program: &Program,
    stored: &[Relation],
    goal: Predicate,
    pattern: &Pattern,
    may_factor: bool,
) -> Rewritten {
    let strata = &program.strata(&[goal]);
    let facts = strata.keys().map(|predicate| stored[predicate.index()].len()).sum();
    let mut whole = HashSet::new();
    loop {
        let (rules, relations, versions, queue) = Default::default();
        let mut rewriter = Rewriter { program, stored, facts, strata, whole, rules, relations, versions, queue };
        let factored = may_factor && rewriter.can_factor(goal, pattern);
        let (goal, _) = rewriter.version(goal, pattern.clone());
        if factored && let Some((predicate, pattern, version)) = rewriter.queue.pop() {
            rewriter.factor(predicate, &pattern, version);
        }
        while let Some((predicate, pattern, version)) = rewriter.queue.pop() {
            rewriter.define(predicate, &pattern, version);
        }
        if !rewriter.has_needless_versions() {
            rewriter.rules.sort_by_key(|rule| (rule.stratum, rule.role != Role::Demand));
            return Rewritten { rules: rewriter.rules, relations: rewriter.relations, goal, factored };
        }
        whole = rewriter.whole;
    }
}

struct Rewriter<'a> {
    program: &'a Program,
    stored: &'a [Relation],
    /// How many stored facts the goal depends on.
    facts: usize,
    strata: &'a Strata,
    /// The strata that something needs in full.
    whole: HashSet<usize>,
    rules: Vec<RewrittenRule>,
    relations: Vec<Derived>,
    versions: HashMap<Predicate, Vec<(Pattern, Version)>>,
    /// Versions that have no rules yet.
    queue: Vec<(Predicate, Pattern, Version)>,
}

impl Rewriter<'_> {
    fn relation(&mut self, owner: Predicate, arity: usize, is_demand: bool) -> Predicate {
        self.relations.push(Derived { owner, arity, is_demand });
        Predicate(FIRST_DERIVED + self.relations.len() as u32 - 1)
    }

    /// The version that serves a pattern, and the pattern that it has.
    fn version(&mut self, owner: Predicate, mut pattern: Pattern) -> (Version, Pattern) {
        let stratum = self.strata[&owner];
        let known = self.versions.entry(owner).or_default();
        if !pattern.contains(&true) || known.len() > MAX_VERSIONS || self.whole.contains(&stratum) {
            self.whole.insert(stratum);
            pattern.fill(false);
        }
        if let Some(&(_, version)) = known.iter().find(|(other, _)| *other == pattern) {
            return (version, pattern);
        }
        let bound = pattern.iter().filter(|&&bound| bound).count();
        let answers = self.relation(owner, pattern.len(), false);
        let version = Version { answers, demand: (bound > 0).then(|| self.relation(owner, bound, true)) };
        self.versions.entry(owner).or_default().push((pattern.clone(), version));
        self.queue.push((owner, pattern.clone(), version));
        (version, pattern)
    }

    /// Whether part of a predicate was asked for before the whole turned out to be needed.
    fn has_needless_versions(&self) -> bool {
        self.versions.iter().any(|(predicate, versions)| {
            self.whole.contains(&self.strata[predicate]) && versions.iter().any(|(_, version)| version.demand.is_some())
        })
    }

    fn define(&mut self, predicate: Predicate, pattern: &Pattern, version: Version) {
        for (role, mut clause) in self.clauses(predicate, pattern.len()) {
            let guard = version.demand.map(|demand| bound_part(&clause.head, pattern, demand));
            clause.head.predicate = version.answers;
            self.add(predicate, role, clause, guard);
        }
    }

    /// The predicate's rules, after one that copies its stored facts.
    fn clauses(&self, predicate: Predicate, arity: usize) -> Vec<(Role, Clause)> {
        let head = Atom { predicate, terms: variables(0, arity), label: Label::default() };
        let copy = Clause { body: vec![Condition::Present(head.clone())], head, variables: arity as u32 };
        let rules = self.program.definitions(predicate).iter().enumerate();
        let rules = rules.map(|(number, definition)| (Role::Rule(number), definition.clause.clone()));
        std::iter::once((Role::Stored, copy)).chain(rules).collect()
    }

    /// Adds a clause of `owner` whose head is rewritten already. The guard, if one is needed, ends the body.
    fn add(&mut self, owner: Predicate, role: Role, mut clause: Clause, mut guard: Option<Atom>) {
        let stratum = self.strata[&owner];
        let unbounded =
            clause.computes() && clause.positive_atoms().any(|atom| self.strata[&atom.predicate] == stratum);
        if role != Role::Stored && self.pass_demand(&mut clause, stratum, guard.as_ref()) {
            guard = None;
        }
        clause.body.extend(guard.map(Condition::Present));
        self.rules.push(RewrittenRule { clause, role, unbounded, stratum });
    }
}

fn bound_part(atom: &Atom, pattern: &Pattern, predicate: Predicate) -> Atom {
    let terms = atom.terms.iter().zip(pattern).filter(|&(_, &bound)| bound).map(|(&term, _)| term).collect();
    Atom { predicate, terms, label: atom.label }
}

fn variables(first: u32, count: usize) -> Vec<Term> {
    (first..).take(count).map(|number| Term::Variable(Variable(number))).collect()
}
