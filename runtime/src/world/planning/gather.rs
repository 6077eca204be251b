//! Makes a task of the actions, the goal, and the rules and facts that these can touch.
//!
//! A derived predicate that no action affects is worked out by Datalog, and comes as facts. The rules of any other go
//! to the planner, which applies them in every state.

use std::ops::ControlFlow;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use pat_datalog::{Atom, Budget, Constant, Database, Label, Literal, Predicate, Rule, Term, Value, Variable};
use pat_planner::{Fact, Fluent, Object, Task};
use smallvec::SmallVec;

use super::read::integer_in;
use super::scope::{Scope, terms};
use super::translate::Symbols;
use super::{Domain, Request};
use crate::error::{Result, fail};
use crate::world::logic::Logic;

/// A task, and what its parts stand for.
pub(super) struct Problem<'d> {
    pub task: Task,
    pub symbols: Symbols<'d>,
    pub domain: &'d Domain,
    /// The predicate and the variables of each of the task's rules.
    pub rules: Vec<(Predicate, Scope)>,
}

pub(super) type Poll<'p> = &'p mut dyn FnMut() -> ControlFlow<()>;

/// A predicate, and the constants that an atom of it asks for.
type Pattern = (Predicate, SmallVec<[Option<Value>; 4]>);

impl<'d> Problem<'d> {
    pub fn new(logic: &mut Logic, domain: &'d Domain, request: &'d Request, poll: Poll) -> Result<Problem<'d>> {
        logic.check_watched()?;
        let goal = logic.script_literals(&request.goal);
        let conditions = || domain.actions.iter().flat_map(|action| &action.precondition).chain(&goal);
        let live = LiveRules::find(logic, domain, conditions())?;

        // An atom that is only added needs no facts, but the store is left to refuse one of the wrong arity.
        let mut touched = Vec::with_capacity(4 * domain.actions.len());
        collect_atoms(conditions().chain(live.rules.iter().flat_map(|(rule, _)| &rule.body)), &mut touched);
        touched.extend(domain.actions.iter().flat_map(|action| &action.delete));
        let is_misfit =
            |atom: &&Atom| logic.database.arity(atom.predicate).is_some_and(|arity| arity != atom.terms.len());
        touched.extend(domain.actions.iter().flat_map(|action| &action.add).find(is_misfit));
        let facts = matching_facts(logic, &touched, &live.predicates, poll)?;

        let translate = |mut symbols: Symbols<'d>| {
            let actions = domain.actions.iter().map(|action| symbols.action(action)).collect();
            let rules = live.rules.iter().map(|(rule, scope)| symbols.rule(rule, scope)).collect();
            let goal = symbols.goal(&goal, &request.tests);
            let facts = facts.iter().map(|(predicate, values)| Fact {
                predicate: symbols.predicate(*predicate),
                arguments: values.iter().map(|&value| symbols.object(value)).collect(),
            });
            (Task { actions, rules, goal, facts: facts.collect(), ..Task::default() }, symbols)
        };
        let (mut task, mut symbols) = translate(Symbols::new([]));
        if symbols.orders_objects {
            symbols.objects.sort_by_cached_key(|&value| logic.database.constant(value));
            (task, symbols) = translate(Symbols::new(symbols.objects));
            let scale = |&value| logic.database.constant(value).scale().ok().map(|scale| scale as u8);
            task.scales = symbols.objects.iter().map(scale).collect();
        }
        if symbols.counts_objects {
            let integers = symbols.objects.iter().map(|&value| match logic.database.constant(value) {
                Constant::Integer(integer) => Some(integer),
                Constant::Text(text) => integer_in(text),
            });
            task.integers = integers.zip(0..).filter_map(|(integer, id)| Some((Object(id), integer?))).collect();
        }
        let fluents = symbols.fluents.iter().zip(0..);
        task.fluents = fluents.filter_map(|(&name, id)| Some((Fluent(id), *domain.fluents.get(name)?))).collect();
        let rules = live.rules.into_iter().map(|(rule, scope)| (rule.head.predicate, scope)).collect();
        Ok(Problem { task, symbols, domain, rules })
    }
}

fn collect_atoms<'a>(literals: impl Iterator<Item = &'a Literal>, atoms: &mut Vec<&'a Atom>) {
    for literal in literals {
        match literal {
            Literal::Positive(atom) | Literal::Negative(atom) => atoms.push(atom),
            Literal::Aggregate(aggregate) => collect_atoms(aggregate.body.iter(), atoms),
            Literal::Comparison(_) => {}
        }
    }
}

/// The rules that some condition depends on, and whose conclusions an action can change.
#[derive(Default)]
struct LiveRules {
    rules: Vec<(Rule, Scope)>,
    predicates: HashSet<Predicate>,
}

impl LiveRules {
    fn find<'a>(logic: &Logic, domain: &Domain, conditions: impl Iterator<Item = &'a Literal>) -> Result<LiveRules> {
        let database = &logic.database;
        let mut atoms = Vec::new();
        collect_atoms(conditions, &mut atoms);
        let (derived, readers) = dependencies(database, atoms.iter().map(|atom| atom.predicate));
        let mut live = LiveRules::default();
        if derived.is_empty() {
            return Ok(live);
        }
        let effects = domain.actions.iter().flat_map(|action| action.add.iter().chain(&action.delete));
        let mut pending = Vec::from_iter(effects.map(|atom| atom.predicate));
        while let Some(predicate) = pending.pop() {
            if live.predicates.insert(predicate) {
                pending.extend(readers.get(&predicate).into_iter().flatten());
            }
        }
        for &predicate in derived.iter().filter(|&predicate| live.predicates.contains(predicate)) {
            for rule in database.rules(predicate) {
                if rule.body.iter().any(|literal| terms(literal).is_none()) {
                    fail!(
                        "actions can change `{}`, but the planner cannot follow the arithmetic or aggregate in `{}`; \
                         keep the number in a fluent, or move that part to a rule that no action affects",
                        database.name(predicate),
                        logic.written_rule(rule),
                    );
                }
                live.rules.push((rule.clone(), Scope::of(&rule.body)?));
            }
        }
        Ok(live)
    }
}

/// The derived predicates among `read` and all that they depend on; and for any predicate, those of them that read it.
fn dependencies(
    database: &Database,
    read: impl Iterator<Item = Predicate>,
) -> (IndexSet<Predicate, FixedState>, HashMap<Predicate, Vec<Predicate>>) {
    let is_derived = |predicate: &Predicate| database.rules(*predicate).len() > 0;
    let mut derived = IndexSet::from_iter(read.filter(is_derived));
    let (mut readers, mut atoms, mut next) = (HashMap::<_, Vec<_>>::new(), Vec::new(), 0);
    while let Some(&head) = derived.get_index(next) {
        collect_atoms(database.rules(head).flat_map(|rule| &rule.body), &mut atoms);
        for atom in atoms.drain(..) {
            readers.entry(atom.predicate).or_default().push(head);
            derived.extend(Some(atom.predicate).filter(is_derived));
        }
        next += 1;
    }
    (derived, readers)
}

/// The facts that agree with the constants of one of the atoms. For a `live` predicate, only the stored ones.
fn matching_facts(
    logic: &mut Logic,
    atoms: &[&Atom],
    live: &HashSet<Predicate>,
    poll: Poll,
) -> Result<Vec<(Predicate, Vec<Value>)>> {
    let has_facts = |atom: &&&Atom| logic.database.arity(atom.predicate).is_some();
    let pattern = |atom: &&Atom| (atom.predicate, atom.terms.iter().map(|term| term.constant()).collect());
    let patterns = IndexSet::<Pattern, FixedState>::from_iter(atoms.iter().filter(has_facts).map(pattern));
    let mut facts = Vec::new();
    for (predicate, constants) in patterns {
        let term = |(constant, column): (&Option<Value>, u32)| {
            constant.map_or(Term::Variable(Variable(column)), Term::Constant)
        };
        let atom = Atom { predicate, terms: constants.iter().zip(0..).map(term).collect(), label: Label(0) };
        let rows = if logic.database.rules(predicate).len() == 0 || live.contains(&predicate) {
            logic.database.matching_facts(&atom)
        } else {
            derive(logic, &atom, poll)
        };
        facts.extend(rows.map_err(|error| logic.word(error))?.into_iter().map(|values| (predicate, values)));
    }
    Ok(facts)
}

/// Sorted, since the order in which answers are derived depends on earlier goals.
fn derive(logic: &mut Logic, atom: &Atom, poll: Poll) -> std::result::Result<Vec<Vec<Value>>, pat_datalog::Error> {
    let max_computed = logic.max_computed.unwrap_or(Budget::default().max_computed);
    let mut answers = logic.database.solve(atom, Budget { max_computed, poll: Some(&mut |_| poll()) })?;
    answers.sort(&logic.database);
    let rows = answers.rows();
    Ok(rows
        .map(|mut row| atom.terms.iter().filter_map(|term| term.constant().or_else(|| row.next())).collect())
        .collect())
}
