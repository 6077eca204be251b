//! A view: the rewritten rules for one shape of goal, and all that they have derived, kept between calls.
//!
//! New facts only add work for the rules that read them. A retraction, or a new fact that reaches a negation or an
//! aggregate, is [repaired](repair). If that reaches too far, the relations that depend on it are emptied, and demand
//! refills just what the next goal needs.

mod evaluate;
mod harvest;
mod repair;
mod widening;

use hashbrown::{HashMap, HashSet};

use self::evaluate::{Agenda, Task};
pub(crate) use self::evaluate::{Buffers, Context, Witnesses};
use self::repair::Repairs;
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
    /// The relations that some rule negates or aggregates.
    negated: HashSet<Predicate>,
    agenda: Agenda,
    /// Made when first needed.
    repairs: Option<Repairs>,
    /// Whether facts have changed, since the last goal, in a way that may take derived ones away.
    is_unsettled: bool,
    /// Work spent since the last restart on keeping old goals up to date, and on answering new ones.
    upkeep: usize,
    invested: usize,
    /// How many goals took much work to find few answers.
    meagre_goals: usize,
}

/// A predicate's stored facts as the view last saw them.
#[derive(Clone, Copy)]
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
        let reads = tasks.iter().flat_map(|task| task.rule.clause.dependencies());
        View {
            negated: reads.filter(|&(_, monotone)| !monotone).map(|(atom, _)| atom.predicate).collect(),
            repairs: None,
            is_unsettled: false,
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
        self.notice_changes(context)?;
        let Some((demand, asked)) = self.goal.demand.and_then(|demand| Some((demand, demand.derived()?))) else {
            self.invested += 1 + self.settle(context)?;
            return Ok(());
        };
        // Every goal ever asked is kept up to date. Once that has cost more than answering them did, forget them.
        if self.upkeep > 2 * self.invested + TRIVIAL && self.relations[asked].len() > 1 {
            self.clear(|_| true);
            (self.upkeep, self.invested) = (0, 0);
        }
        self.upkeep += self.settle(context)?;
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

    /// Brings all that has been asked up to date, and gives the work.
    fn settle(&mut self, context: &mut Context) -> Result<usize, Error> {
        let work = self.evaluate(context)?;
        Ok(if std::mem::take(&mut self.is_unsettled) { work + self.finish_repairs() } else { work })
    }

    fn notice_changes(&mut self, context: &mut Context) -> Result<(), Error> {
        for number in 0..self.inputs.len() {
            let Input { predicate, end, epoch, monotone } = self.inputs[number];
            let facts = &context.stored[predicate.index()];
            if (facts.end(), facts.epoch) == (end, epoch) {
                continue;
            }
            self.inputs[number] = Input { end: facts.end(), epoch: facts.epoch, ..self.inputs[number] };
            self.agenda.wake_readers(predicate);
            self.is_unsettled |= !monotone;
            if facts.epoch != epoch {
                self.restart_dependents(predicate, true);
            } else if self.negated.contains(&predicate) {
                self.notice_gain(predicate, end, context)?;
            }
        }
        Ok(())
    }

    /// The predicate whose facts, answers or demand a relation holds.
    fn owner(&self, relation: Predicate) -> Predicate {
        relation.derived().map_or(relation, |number| self.derived[number].owner)
    }

    /// Empties whatever may lose facts because this predicate has changed. It may have lost some if it `shrinks`.
    fn restart_dependents(&mut self, predicate: Predicate, shrinks: bool) {
        let (mut changes, mut shrunk) = (vec![(predicate, shrinks)], HashMap::new());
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
        for number in 0..self.tasks.len() {
            let Task { rule, reads, .. } = &self.tasks[number];
            if reads.iter().chain([&rule.clause.head.predicate]).any(|&relation| is_stale(self.owner(relation))) {
                self.tasks[number].rewind();
                self.agenda.wake(number);
            }
        }
    }
}
