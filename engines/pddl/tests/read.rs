use pat_pddl::{File, MAX_DEPTH, read};
use pat_planner::{Notation, Options, Outcome, Place, explain, plan};

const ROADS: &str = include_str!("pddl/roads.pddl");
const CHEAPEST: &str = include_str!("pddl/cheapest.pddl");

/// The cost and steps of a plan, or what blocks the goal.
fn answer(domain: &str, problem: &str) -> String {
    let problem = read(domain, problem).unwrap();
    match plan(&problem.task, Options::default()).unwrap() {
        Outcome::Plan(found) => {
            let steps: Vec<String> = found.steps.iter().map(|step| problem.describe_step(step)).collect();
            format!("{}: {}", found.cost, steps.join(" "))
        }
        Outcome::NoPlan => {
            let mut text = String::from("no plan");
            for obstacle in explain(&problem.task, Options::default()).unwrap() {
                text += &format!(": {}", problem.describe(&obstacle.goal, Place::Goal));
                for blocker in obstacle.blockers {
                    let precondition = problem.describe(&blocker.precondition, blocker.place);
                    text += &format!(", {} needs {precondition}", problem.name(blocker.place));
                }
            }
            text
        }
        other => format!("{other:?}"),
    }
}

/// The file, the text that the error points at, and its message.
fn refusal(domain: &str, problem: &str) -> String {
    let error = read(domain, problem).unwrap_err();
    let text = if error.location.file == File::Domain { domain } else { problem };
    format!("{:?} at {}: {error}", error.location.file, &text[error.location.span.clone()])
}

fn edit(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}

#[test]
fn a_metric_selects_action_costs() {
    assert_eq!(answer(ROADS, CHEAPEST), "9: (drive a b) (drive b c) (drive c d)");
    assert_eq!(answer(ROADS, &edit(CHEAPEST, "(:metric minimize (total-cost))", "")), "1: (drive a d)");
    assert_eq!(answer(ROADS, &edit(CHEAPEST, "(at a)", "(at a) (lift a c)")), "4: (ride a c) (drive c d)");
    assert_eq!(answer(ROADS, &edit(CHEAPEST, "(at d)", "(at a)")), "GoalAlreadyHolds");
    let surcharge = edit(ROADS, "(increase", "(increase (total-cost) 5.0) (increase");
    assert_eq!(answer(&surcharge, CHEAPEST), "15: (drive a d)");
}

#[test]
fn adl() {
    assert!(answer(include_str!("pddl/lamps.pddl"), include_str!("pddl/lamps-problem.pddl")).starts_with("5: "));
}

#[test]
fn types_can_be_unions_and_have_several_parents() {
    let domain = "(define (domain zoo) (:types bat - flier bat cow - mammal fish) (:predicates (fed ?x))
        (:action feed :parameters (?x - (either flier fish)) :effect (fed ?x))
        (:action round :effect (forall (?x -mammal) (fed ?x))))";
    let feeding = |goal| {
        answer(domain, &format!("(define (problem p) (:objects b - bat c - cow f - fish stone) (:goal {goal}))"))
    };
    assert_eq!(feeding("(and (fed b) (not (fed c)))"), "1: (feed b)");
    assert_eq!(feeding("(and (fed b) (fed c))"), "1: (round)");
    assert_eq!(feeding("(fed f)"), "1: (feed f)");
    assert_eq!(
        feeding("(fed stone)"),
        "no plan: (fed stone), feed needs (stone - (either flier fish)), round needs (stone - mammal)"
    );
}

const GRID: &str = "(define (domain grid) (:predicates (source ?x) (wire ?x ?y) (live ?x) (mended ?x))
    (:derived (live ?x) (or (source ?x) (exists (?y) (and (live ?y) (wire ?y ?x)))))
    (:action cut :parameters (?x ?y) :precondition (and (source ?x) (wire ?x ?y)) :effect (not (wire ?x ?y)))
    (:action mend :parameters (?x) :precondition (not (live ?x)) :effect (mended ?x)))";
const STREET: &str = "(define (problem street) (:domain grid) (:objects a b c)
    (:init (source a) (wire a b) (wire b c) (wire c b)) (:goal (mended c)))";

#[test]
fn derived_predicates_can_recurse() {
    assert_eq!(answer(GRID, STREET), "2: (cut a b) (mend c)");
    assert_eq!(
        answer(GRID, &edit(STREET, "(mended c)", "(mended a)")),
        "no plan: (mended a), mend needs (not (live a))"
    );
    assert_eq!(
        refusal(&edit(GRID, "(live ?y)", "(not (live ?y))"), STREET),
        "Domain at live: this derived predicate depends on its own negation"
    );
}

#[test]
fn an_inner_variable_hides_an_outer_one() {
    let domain = edit(GRID, "(not (live ?x))", "(and (exists (?x) (source ?x)) (not (source ?x)))");
    assert_eq!(answer(&domain, STREET), "1: (mend c)");
}

#[test]
fn a_missing_function_value_is_explained() {
    let problem = edit(&edit(CHEAPEST, "(= (toll a b) 2)", ""), "(at d)", "(at b)");
    assert_eq!(answer(ROADS, &problem), "no plan: (at b), drive needs (= (toll ?a b) _), ride needs (lift ?a b)");
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let ways: [fn(&str) -> String; 7] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace(' ', "\t\u{a0}"),
        |text| text.replace(" ?", "?"),
        |text| text.replace('\n', "; (caf\u{e9}\n") + "\u{1a}",
        str::to_uppercase,
    ];
    for save in ways {
        assert_eq!(answer(&save(ROADS), CHEAPEST), answer(ROADS, CHEAPEST));
        assert_eq!(answer(ROADS, &save(CHEAPEST)), answer(ROADS, CHEAPEST));
    }
}

#[test]
fn mistakes_in_a_domain_are_located() {
    for (old, new, expected) in [
        ("(at ?b))))", "(at ?b)))", "(: this `(` is never closed"),
        ("(at ?b))))", "(at ?b)))))", "): this `)` closes nothing"),
        (":typing", ":typeing", ":typeing: `:typeing` is not a PDDL keyword that belongs here"),
        ("(?a ?b - place)", "(?a ?b - plaice)", "plaice: the type `plaice` is not declared"),
        ("(?a ?b - place)", "(?a ?a - place)", "?a: the variable `?a` appears twice"),
        ("(?a ?b - place)", "(?a b - place)", "b: expected a variable, such as `?x`"),
        ("(road ?a ?b))", "(road ?a ?c))", "?c: the variable `?c` is not declared"),
        ("(road ?a ?b))", "(road ?a))", "(road ?a): `road` takes 2 arguments, not 1"),
        ("(road ?a ?b))", "(Rood ?a ?b))", "Rood: the predicate `rood` is not declared"),
        ("(road ?a ?b))", "(not))", "(not): expected `(not CONDITION)`"),
        (":effect", ":effect () :effect", ":effect: the section `:effect` appears twice"),
        ("(toll ?a ?b))", "1.5)", "1.5: an action's cost must be a whole number from 0 to 4294967295"),
    ] {
        assert_eq!(refusal(&edit(ROADS, old, new), CHEAPEST), format!("Domain at {expected}"));
    }
}

#[test]
fn mistakes_in_a_problem_are_located() {
    for (old, new, expected) in [
        ("(at d)", "(at nowhere)", "nowhere: the object `nowhere` is not declared"),
        ("(:goal (at d))", "", "(problem cheapest): expected this problem to have a `:goal`"),
        ("roads", "rails", "rails: the problem is for the domain `rails`, but the domain given is `roads`"),
        ("10)", "-10)", "-10: an action's cost must be a whole number from 0 to 4294967295"),
        ("10)", "ten)", "ten: expected a number"),
        ("10)", "10) (= (toll a d) 9)", "(= (toll a d) 9): this contradicts another part of `:init`"),
        ("(at a)", "(at a) (not (at a))", "(not (at a)): this contradicts another part of `:init`"),
    ] {
        assert_eq!(refusal(ROADS, &edit(CHEAPEST, old, new)), format!("Problem at {expected}"));
    }
    assert_eq!(refusal(ROADS, ""), "Problem at : expected `(define (problem NAME) ...)`");
    assert_eq!(
        refusal(CHEAPEST, ROADS),
        "Domain at (problem cheapest): this is a problem, but the domain must come first"
    );
}

#[test]
fn unsupported_features_are_named() {
    let check = |refusal: String, feature: &str| {
        assert!(refusal.ends_with(&format!("{feature} are not supported")), "{refusal}")
    };
    for (old, new, feature) in [
        (":strips", ":durative-actions", "durative actions (`:durative-actions`)"),
        ("(:action", "(:durative-action", "durative actions (`:durative-action`)"),
        ("- number)", "- place)", "object fluents (`place`)"),
        ("(road ?a ?b))", "(< (toll ?a ?b) 3))", "numeric fluents other than action costs (`<`)"),
        ("(road ?a ?b))", "(preference p (road ?a ?b)))", "preferences (`preference`)"),
        ("(at ?b)", "(increase (toll ?a ?b) 1)", "numeric fluents other than action costs (`increase`)"),
        ("(at ?b)", "(when (at ?a) (increase (total-cost) 1))", "costs inside `when` or `forall` (`increase`)"),
        ("(at ?b)", "(oneof (at ?a) (at ?b))", "uncertain effects (`oneof`)"),
        ("(toll ?a ?b))", "(* 2 (toll ?a ?b)))", "computed costs (`*`)"),
    ] {
        check(refusal(&edit(ROADS, old, new), CHEAPEST), feature);
    }
    for (old, new, feature) in [
        ("minimize", "maximize", "metrics other than `minimize (total-cost)` (`:metric`)"),
        ("(at a)", "(at 10 (at a))", "timed initial literals (`at`)"),
        ("(:goal", "(:constraints (always (at a))) (:goal", "trajectory constraints (`:constraints`)"),
    ] {
        check(refusal(ROADS, &edit(CHEAPEST, old, new)), feature);
    }
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| edit(CHEAPEST, "(at d)", &("(forall (?x) ".repeat(depth) + "(at d)" + &")".repeat(depth)));
    let alone = |problem: String| problem.replace("(?x)", "(?x - unit)").replace("- place", "- place u - unit");
    let domain = edit(ROADS, "(:types place", "(:types place unit");
    assert_eq!(answer(&domain, &alone(nested(MAX_DEPTH - 3))), answer(ROADS, CHEAPEST));
    assert_eq!(refusal(ROADS, &nested(100_000)), "Problem at (: parentheses are nested more than 200 deep");
}

#[test]
fn no_cut_in_a_file_causes_a_panic_or_a_stray_span() {
    let lamps = [include_str!("pddl/lamps.pddl"), include_str!("pddl/lamps-problem.pddl")];
    for files in [[ROADS, CHEAPEST], [GRID, STREET], lamps] {
        for (index, text) in files.into_iter().enumerate() {
            let boundaries: Vec<usize> = text.match_indices([' ', '(', ')']).map(|(place, _)| place).collect();
            for cut in boundaries.windows(2).chain(boundaries.windows(4)) {
                let mut files = files.map(String::from);
                files[index].replace_range(cut[0]..cut[cut.len() - 1], "");
                match read(&files[0], &files[1]) {
                    Ok(problem) => assert!(plan(&problem.task, Options::default()).is_ok()),
                    Err(error) => assert!(files[error.location.file as usize].get(error.location.span).is_some()),
                }
            }
        }
    }
}
