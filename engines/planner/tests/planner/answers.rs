//! Particular tasks: limits, faults, explanations, and sizes that random tasks do not reach.

use crate::build::*;
use crate::oracle::Oracle;
use pat_planner::*;
use std::ops::ControlFlow;

fn solved(task: &Task, strategy: Strategy) -> Plan {
    match plan(task, with(strategy)) {
        Ok(Outcome::Plan(found)) => found,
        other => panic!("{strategy:?}: {other:?}"),
    }
}

/// One action applies `operation` to a fluent that starts at 1 and must reach `target`.
fn counter(operation: Operation, amount: i64, target: i64) -> Task {
    let updates = vec![Update { fluent: Fluent(7), operation, amount: Amount::Integer(amount) }];
    Task {
        actions: vec![Action { updates, ..action(0, &[], &[], &[]) }],
        fluents: [(Fluent(7), 1)].into(),
        goal: Condition::Fluent(Fluent(7), Comparison::Equal, Amount::Integer(target)),
        ..Task::default()
    }
}

fn endless() -> Task {
    counter(Operation::Add, 2, 0)
}

#[test]
fn a_plan_can_be_thousands_of_steps_long() {
    let task = counter(Operation::Add, 1, 6001);
    for strategy in STRATEGIES {
        let found = solved(&task, strategy);
        assert_eq!((found.cost, found.final_state(&task).fluents[&Fluent(7)]), (6000, 6001));
    }
}

#[test]
fn steps_that_every_plan_needs_take_no_search() {
    let link = |n| action(0, &[holds(0, &[object(n)])], &[atom(0, &[object(n + 1)])], &[]);
    let (actions, facts) = ((0..5000).rev().map(link).collect(), vec![fact(0, &[0])]);
    let task = Task { actions, facts, goal: holds(0, &[object(5000)]), ..Task::default() };
    let Ok(Outcome::Plan(found)) = plan(&task, Options { max_states: Some(2), ..Options::default() }) else { panic!() };
    assert!(found.steps.iter().map(|step| step.action).eq((0..5000).rev()));
}

#[test]
fn each_limit_stops_an_endless_search() {
    for strategy in STRATEGIES {
        let stopped = |options| plan(&endless(), Options { strategy, ..options }).unwrap();
        assert_eq!(stopped(Options { max_states: Some(10), ..Options::default() }), Outcome::Stopped(Limit::States));
        assert_eq!(
            stopped(Options { max_memory: Some(200_000), ..Options::default() }),
            Outcome::Stopped(Limit::Memory)
        );
        let mut poll = |progress: &Progress| match progress.states {
            ..1000 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        assert_eq!(
            stopped(Options { poll: Some(&mut poll), ..Options::default() }),
            Outcome::Stopped(Limit::Interrupted)
        );
    }
}

#[test]
fn limits_bind_grounding_too() {
    let variables: Vec<Term> = (0..8).map(|id| Term::Variable(Variable(id))).collect();
    let precondition: Vec<Condition> = variables.iter().map(|&variable| holds(0, &[variable])).collect();
    let task = Task {
        actions: vec![action(8, &precondition, &[atom(1, &variables)], &[])],
        facts: (0..50).map(|id| fact(0, &[id])).collect(),
        goal: holds(1, &[object(0); 8]),
        ..Task::default()
    };
    let options = Options { max_memory: Some(1 << 20), ..Options::default() };
    assert_eq!(plan(&task, options), Ok(Outcome::Stopped(Limit::Memory)));
    let options = Options { poll: Some(&mut |_| ControlFlow::Break(())), ..Options::default() };
    assert_eq!(plan(&task, options), Ok(Outcome::Stopped(Limit::Interrupted)));
}

#[test]
fn overflow_is_no_proof_that_there_is_no_plan() {
    for strategy in STRATEGIES {
        assert_eq!(plan(&counter(Operation::Multiply, 2, 3), with(strategy)), Ok(Outcome::Stopped(Limit::Overflow)));
    }
}

#[test]
fn a_fluent_that_only_falls_never_reaches_a_higher_goal() {
    let goal = Condition::Fluent(Fluent(7), Comparison::AtLeast, Amount::Integer(2));
    assert_eq!(plan(&Task { goal, ..counter(Operation::Subtract, 1, 0) }, Options::default()), Ok(Outcome::NoPlan));
}

/// Tokens, of predicate 0, must each walk along a line of places to its end, and take one step back.
fn walkers(tokens: u32, places: u32) -> Task {
    let (z, end) = (Term::Variable(Variable(2)), object(places - 1));
    let walk = action(3, &[holds(0, &[z, X]), holds(1, &[X, Y])], &[atom(0, &[z, Y])], &[atom(0, &[z, X])]);
    let look = action(1, &[holds(0, &[X, end])], &[atom(2, &[X])], &[]);
    let roads = (1..places).flat_map(|place| [fact(1, &[place - 1, place]), fact(1, &[place, place - 1])]);
    let goals =
        (0..tokens).flat_map(|token| [holds(2, &[object(token)]), holds(0, &[object(token), object(places - 2)])]);
    Task {
        actions: vec![walk, look],
        facts: roads.chain((0..tokens).map(|token| fact(0, &[token, 0]))).collect(),
        goal: Condition::And(goals.collect()),
        ..Task::default()
    }
}

#[test]
fn states_of_any_width_give_the_same_cost() {
    for places in [41, 101, 161, 221, 301] {
        for strategy in STRATEGIES {
            assert_eq!(solved(&walkers(1, places), strategy).cost, u64::from(places + 1));
        }
    }
}

#[test]
fn the_planner_chooses_a_heuristic_when_blind_search_cannot_finish() {
    let task = walkers(5, 7);
    let within = |strategy| plan(&task, Options { strategy, max_states: Some(20_000), ..Options::default() });
    assert_eq!(within(Strategy::Blind), Ok(Outcome::Stopped(Limit::States)));
    let Ok(Outcome::Plan(found)) = within(Strategy::Optimal) else { panic!("there is a plan") };
    assert_eq!(found.cost, 40);
    Oracle { task: &task, objects: 7, strata: Vec::new() }.validate(&found);
    assert_eq!(within(Strategy::Optimal), Ok(Outcome::Plan(found)));
}

#[test]
fn an_estimate_that_is_cut_short_is_still_a_lower_bound() {
    let mut task = walkers(1, 1000);
    let leap = action(0, &[holds(0, &[object(0), object(0)])], &[atom(0, &[object(0), object(999)])], &[]);
    task.actions.push(Action { cost: vec![Amount::Integer(1000)], ..leap });
    assert_eq!(solved(&task, Strategy::LmCut).cost, 1001);
}

#[test]
fn derived_atoms_follow_the_state() {
    let (link, connected, cut_off) = (0, 1, 2);
    let z = Term::Variable(Variable(2));
    let rule = |variables, head, body: &[Condition]| Rule { variables, head, body: Condition::And(body.to_vec()) };
    let task = Task {
        actions: vec![action(2, &[holds(link, &[X, Y])], &[], &[atom(link, &[X, Y])])],
        rules: vec![
            rule(0, atom(cut_off, &[]), &[!holds(connected, &[object(0), object(3)])]),
            rule(3, atom(connected, &[X, z]), &[holds(connected, &[X, Y]), holds(connected, &[Y, z])]),
            rule(2, atom(connected, &[X, Y]), &[holds(link, &[X, Y])]),
        ],
        facts: [[0, 1], [0, 2], [1, 2], [2, 1], [2, 0], [1, 3], [2, 3]].map(|ends| fact(link, &ends)).into(),
        goal: holds(cut_off, &[]),
        ..Task::default()
    };
    assert_eq!(solved(&task, Strategy::Optimal).cost, 2);
}

#[test]
fn an_explanation_names_the_precondition_that_blocks_each_action() {
    let (at, road, ticket, coin, fed) = (0, 1, 2, 3, 4);
    let task = Task {
        actions: vec![
            action(2, &[holds(at, &[X]), holds(road, &[X, Y])], &[atom(at, &[Y])], &[atom(at, &[X])]),
            action(0, &[holds(fed, &[]), holds(ticket, &[])], &[atom(at, &[object(9)])], &[]),
            action(0, &[holds(coin, &[])], &[atom(ticket, &[])], &[atom(coin, &[])]),
            action(0, &[holds(coin, &[])], &[atom(fed, &[])], &[atom(coin, &[])]),
        ],
        facts: vec![fact(at, &[0]), fact(road, &[0, 1]), fact(coin, &[])],
        goal: Condition::And(vec![holds(at, &[object(1)]), holds(at, &[object(9)])]),
        ..Task::default()
    };
    assert_eq!(plan(&task, Options::default()), Ok(Outcome::NoPlan));
    let blockers = vec![
        Blocker { place: Place::Action(0), precondition: holds(road, &[X, object(9)]), alone: true },
        Blocker { place: Place::Action(1), precondition: holds(ticket, &[]), alone: false },
    ];
    assert_eq!(
        explain(&task, Options::default()),
        Ok(vec![Obstacle { goal: holds(at, &[object(9)]), blockers, has_source: true }])
    );
}

#[test]
fn faults_say_where_they_are() {
    let fault = |task: Task| plan(&task, Options::default()).map_err(|error| (error.place, error.fault)).unwrap_err();
    let acting =
        |action| Task { actions: vec![Action::default(), action], facts: vec![fact(0, &[5])], ..Task::default() };
    let costing = |amount| acting(Action { cost: vec![amount], ..action(1, &[holds(0, &[X])], &[], &[]) });
    let (second, unbound) = (Place::Action(1), Fault::Unbound(Variable(0)));

    assert_eq!(fault(acting(action(1, &[!holds(0, &[X])], &[], &[]))), (second, unbound));
    assert_eq!(fault(acting(action(0, &[], &[atom(0, &[X])], &[]))), (second, unbound));
    assert_eq!(fault(Task { goal: holds(0, &[X]), ..Task::default() }), (Place::Goal, unbound));
    let again = Condition::Exists(vec![Variable(0)], Box::new(holds(0, &[X])));
    assert_eq!(fault(acting(action(1, &[holds(0, &[X]), again], &[], &[]))), (second, Fault::Rebound(Variable(0))));
    assert_eq!(fault(costing(Amount::Integer(-1))), (second, Fault::CostOutOfRange));
    assert_eq!(fault(costing(Amount::Integer(i64::from(MAX_COST) + 1))), (second, Fault::CostOutOfRange));
    assert_eq!(fault(costing(Amount::Variable(Variable(0)))), (second, Fault::NotAnInteger(Object(5))));
    let rule = |head, body| Rule { variables: 0, head: atom(head, &[]), body };
    let rules = vec![rule(0, holds(1, &[])), rule(1, !holds(0, &[]))];
    assert_eq!(fault(Task { rules, ..Task::default() }), (Place::Rule(1), Fault::NegationInCycle));
}

#[test]
fn an_action_can_have_as_many_variables_as_the_limit_and_no_more() {
    let with_variables = |count: usize| {
        let typed: Vec<Condition> = (0..count as u16).map(|id| holds(0, &[Term::Variable(Variable(id))])).collect();
        let actions = vec![action(count as u16, &typed, &[atom(1, &[])], &[])];
        Task { actions, facts: vec![fact(0, &[0])], goal: holds(1, &[]), ..Task::default() }
    };
    assert_eq!(solved(&with_variables(MAX_VARIABLES), Strategy::Optimal).cost, 1);
    assert_eq!(check(&with_variables(MAX_VARIABLES + 1)).unwrap_err().fault, Fault::TooManyVariables);
}
