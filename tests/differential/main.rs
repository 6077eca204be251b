//! Random programs must behave alike on every tier, and give back all their memory.
//!
//! `PAT_SEEDS=5000` tries that many seeds, and `PAT_SEEDS=17..18` just those. Should the process crash or hang, the
//! program that did it is in `target/tmp/differential.patlang`.

mod generate;
mod grammar;
#[path = "../in_process/mod.rs"]
mod in_process;
mod tree;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use in_process::{Outcome, Tier, compile, tiers};
use pat_compiler::ir::Program;

const DEFAULT_SEEDS: Range<u64> = 0..40;

fn seeds() -> Range<u64> {
    let Ok(wanted) = env::var("PAT_SEEDS") else { return DEFAULT_SEEDS };
    let (start, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    let number = |text: &str| text.parse().expect("PAT_SEEDS is a count, or FIRST..END");
    number(start)..number(end)
}

fn compiled(seed: u64, source: &str) -> Arc<Program> {
    compile(source).unwrap_or_else(|error| panic!("seed {seed} does not compile:\n{}", error.render(false)))
}

fn keep_for_inspection(seed: u64, tier: &Tier, source: &str) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential.patlang");
    fs::write(path, format!("{source}\n# seed {seed}, {}\n", tier.name)).unwrap();
}

fn interpreted(program: &Arc<Program>) -> Outcome {
    tiers()[0].run(program).outcome
}

/// What `tier` does wrong, if anything.
fn fault(tier: &Tier, program: &Arc<Program>, expected: &Outcome) -> Option<String> {
    let run = tier.run(program);
    let actual = &run.outcome;
    difference("stdout", &expected.output, &actual.output)
        .or_else(|| difference("stderr", &expected.errors, &actual.errors))
        .or_else(|| difference("the exit code", &expected.exit_code.to_string(), &actual.exit_code.to_string()))
        .or_else(|| actual.output.contains("A VALUE CHANGED").then(|| "an update shows through an alias".to_owned()))
        .or_else(|| (run.leaked != 0).then(|| format!("{} bytes leak", run.leaked)))
}

fn difference(what: &str, expected: &str, actual: &str) -> Option<String> {
    let same = expected.split('\n').zip(actual.split('\n')).take_while(|(left, right)| left == right).count();
    let [wanted, got] = [expected, actual].map(|text| text.split('\n').nth(same).unwrap_or("(nothing)"));
    (expected != actual).then(|| format!("line {} of {what} differs\n  want {wanted}\n  got  {got}", same + 1))
}

#[test]
fn every_tier_agrees_with_the_interpreter_and_leaks_nothing() {
    let tiers = tiers();
    for seed in seeds() {
        let mut tree = generate::program(seed);
        let source = tree.to_string();
        let program = compiled(seed, &source);
        keep_for_inspection(seed, &tiers[0], &source);
        let expected = interpreted(&program);
        for tier in &tiers {
            keep_for_inspection(seed, tier, &source);
            let Some(mut found) = fault(tier, &program, &expected) else { continue };
            // Shrinking is slow, and runs faulty code.
            eprintln!("seed {seed}, {}: {found}", tier.name);
            tree.shrink(|source| {
                let Ok(program) = compile(source) else { return false };
                keep_for_inspection(seed, tier, source);
                fault(tier, &program, &interpreted(&program)).map(|smaller| found = smaller).is_some()
            });
            keep_for_inspection(seed, tier, &tree.to_string());
            panic!("seed {seed}, {}: {found}\n\n{tree}", tier.name);
        }
    }
}

/// Programs that all failed at once, or never did, would leave most of the JIT untried.
#[test]
fn programs_run_long_and_end_in_every_way() {
    let outcomes =
        Vec::from_iter(DEFAULT_SEEDS.map(|seed| interpreted(&compiled(seed, &generate::program(seed).to_string()))));
    let lines = |start: &str| {
        outcomes.iter().flat_map(|outcome| outcome.output.lines()).filter(|line| line.starts_with(start)).count()
    };
    let (finished, failed) = (lines("episode [ok"), lines("episode [error"));
    assert!(finished > failed && failed > 0, "{finished} episodes finished and {failed} failed");
    assert!(outcomes.iter().any(|outcome| outcome.exit_code == 0));
    assert!(outcomes.iter().any(|outcome| outcome.errors.contains("in main at")));
}

#[test]
fn shrinking_keeps_only_what_matters() {
    let mut tree = generate::program(0);
    let before = tree.to_string().len();
    let still_shows = |source: &str| source.contains("try_call") && compile(source).is_ok();
    tree.shrink(still_shows);
    let after = tree.to_string();
    assert!(still_shows(&after) && after.len() * 20 < before, "{before} bytes shrank to:\n{after}");
}
