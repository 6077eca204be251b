//! A view: the rewritten rules for one shape of goal, and all that they have derived, kept between calls.
//!
//! New facts only add work for the rules that read them. A retraction, or a new fact that reaches a negation or an
//! aggregate, empties the relations that depend on it, and demand refills just what the next goal needs.

mod evaluate;
mod harvest;
mod widening;

use hashbrown::HashMap;

use self::evaluate::{Agenda, Task};
pub(crate) use self::evaluate::{Buffers, Context, Witnesses};
use self::widening::Run;
use crate::program::Program;
use crate::rewrite::{Derived, Pattern, Version, rewrite};
use crate::storage::Relation;
use crate::{Error, Predicate, Value};

/// Below this much work, nothing is worth starting again for.
const TRIVIAL: usize = 256;

/// A goal with no more answers than this gains little by factoring.
const FEW_ANSWERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Factored where the rules allow: best for a goal with many answers, but goals share no work.
    Factored,
    Plain,
    /// Plain, and remembers how each fact was first derived.
    Witnessed,
}

pub(crate) struct View {
    pub tasks: Vec<Task>,
    pub relations: Vec<Relation>,
    pub derived: Vec<Derived>,
    /// For each relation, if the style is [`Style::Witnessed`].
    pub witnesses: Vec<Witnesses>,
    pub run: Run,
    goal: Version,
    factored: bool,
    inputs: Vec<Input>,
    /// For each predicate, those whose rules read it, and whether monotonically.
    dependents: HashMap<Predicate, Vec<(Predicate, bool)>>,
    agenda: Agenda,
    /// Work spent since the last restart on keeping old goals up to date, and on answering new ones.
    upkeep: usize,
    invested: usize,
    /// How many goals took much work to find few answers.
    meagre_goals: usize,
}

/// A predicate's stored facts as the view last saw them.
struct Input {
    predicate: Predicate,
    end: usize,
    epoch: u64,
    /// Whether more facts can only add to every relation of the view.
    monotone: bool,
}

impl View {
    pub fn new(program: &Program, stored: &[Relation], goal: Predicate, pattern: &Pattern, style: Style) -> View {
        let rewritten = rewrite(program, stored, goal, pattern, style == Style::Factored);
        let predicates = program.reachable(&[goal]);
        let (mut dependents, mut negated) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for &(head, _) in &predicates {
            for (atom, monotone) in program.dependencies(head) {
                dependents.entry(atom.predicate).or_default().push((head, monotone));
                negated.extend((!monotone).then_some(atom.predicate));
            }
        }
        let negated: HashMap<_, _> = program.reachable(&negated).into_iter().collect();
        let input = |(predicate, _): (Predicate, _)| {
            let facts = &stored[predicate.index()];
            Input { predicate, end: facts.end(), epoch: facts.epoch, monotone: !negated.contains_key(&predicate) }
        };
        let witnessed = style == Style::Witnessed;
        let tasks: Vec<_> = rewritten.rules.into_iter().map(|rule| Task::new(rule, witnessed)).collect();
        View {
            agenda: Agenda::new(&tasks),
            tasks,
            relations: rewritten.relations.iter().map(|relation| Relation::new(relation.arity)).collect(),
            witnesses: rewritten.relations.iter().filter(|_| witnessed).map(|_| Witnesses::default()).collect(),
            derived: rewritten.relations,
            goal: rewritten.goal,
            factored: rewritten.factored,
            inputs: predicates.into_iter().map(input).collect(),
            dependents,
            run: Run::default(),
            upkeep: 0,
            invested: 0,
            meagre_goals: 0,
        }
    }

    pub fn depends_on(&self, predicate: Predicate) -> bool {
        self.dependents.contains_key(&predicate) || self.derived[self.answers()].owner == predicate
    }

    /// The relation that holds the goal's answers, among others.
    pub fn answers(&self) -> usize {
        self.goal.answers.derived().expect("a view's goal is derived")
    }

    pub fn answers_mut(&mut self) -> &mut Relation {
        let answers = self.answers();
        &mut self.relations[answers]
    }

    /// Whether goals would do better to share their work.
    pub fn regrets_factoring(&self) -> bool {
        self.factored && self.meagre_goals > 2
    }

    /// Derives every answer to the goal with these bound arguments. After an error the view must be dropped.
    pub fn solve(&mut self, arguments: &[Value], context: &mut Context) -> Result<(), Error> {
        self.notice_changes(context.stored);
        let Some((demand, asked)) = self.goal.demand.and_then(|demand| Some((demand, demand.derived()?))) else {
            self.invested += 1 + self.evaluate(context)?;
            return Ok(());
        };
        // Every goal ever asked is kept up to date. Once that has cost more than answering them did, forget them.
        if self.upkeep > 2 * self.invested + TRIVIAL && self.relations[asked].len() > 1 {
            self.clear(|_| true);
            (self.upkeep, self.invested) = (0, 0);
        }
        self.upkeep += self.evaluate(context)?;
        if self.relations[asked].insert_row(arguments, &mut context.buffers.selection) {
            let before = self.relations[self.answers()].len();
            self.agenda.wake_readers(demand);
            let work = self.evaluate(context)?;
            self.invested += 1 + work;
            if work > TRIVIAL {
                self.run.record(arguments, work);
            }
            self.meagre_goals +=
                usize::from(work > TRIVIAL && self.relations[self.answers()].len() - before <= FEW_ANSWERS);
        }
        Ok(())
    }

    fn notice_changes(&mut self, stored: &[Relation]) {
        // Each with whether it may have lost facts.
        let mut changes = Vec::new();
        for input in &mut self.inputs {
            let facts = &stored[input.predicate.index()];
            if (facts.end(), facts.epoch) != (input.end, input.epoch) {
                self.agenda.wake_readers(input.predicate);
                if facts.epoch != input.epoch || !input.monotone {
                    changes.push((input.predicate, facts.epoch != input.epoch));
                }
                (input.end, input.epoch) = (facts.end(), facts.epoch);
            }
        }
        if changes.is_empty() {
            return;
        }
        let mut shrunk = HashMap::new();
        while let Some((predicate, shrinks)) = changes.pop() {
            if shrunk.get(&predicate) < Some(&shrinks) {
                shrunk.insert(predicate, shrinks);
                let dependents = self.dependents.get(&predicate).into_iter().flatten();
                changes.extend(dependents.map(|&(dependent, monotone)| (dependent, shrinks || !monotone)));
            }
        }
        self.clear(|predicate| shrunk.get(&predicate) == Some(&true));
    }

    /// Empties the answers and the demand of the stale predicates, and sends every rule that touches one back to its start.
    fn clear(&mut self, is_stale: impl Fn(Predicate) -> bool) {
        for number in (0..self.derived.len()).filter(|&number| is_stale(self.derived[number].owner)) {
            self.relations[number].clear();
            self.witnesses.get_mut(number).map(std::mem::take);
        }
        let owner = |relation: Predicate| relation.derived().map_or(relation, |number| self.derived[number].owner);
        for (number, task) in self.tasks.iter_mut().enumerate() {
            if is_stale(owner(task.rule.clause.head.predicate)) || task.reads.iter().any(|&read| is_stale(owner(read)))
            {
                task.rewind();
                self.agenda.wake(number);
            }
        }
    }
}
