//! `pat plan DOMAIN PROBLEM`

mod report;
mod watch;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, ArgMatches, Command, value_parser};
use pat_compiler::{Location, STACK_SIZE, decode};
use pat_pddl::File;
use pat_planner::{Options, Outcome, Strategy, TaskError};

use super::{Job, Subcommand, exit_code};
use crate::arguments::{count, flag};
use crate::failure::Failure;
use crate::runner::Runner;
use crate::script;
use report::Report;
use watch::Watch;

pub const COMMAND: Subcommand =
    Subcommand { name: "plan", about: "Find a cheapest plan for a PDDL problem", define, job: Job::Native(run) };

fn define(command: Command) -> Command {
    let file = |name, shown, help| Arg::new(name).value_name(shown).value_parser(value_parser!(PathBuf)).help(help);
    command.args([
        file("domain", "DOMAIN", "The PDDL domain file").required(true),
        file("problem", "PROBLEM", "The PDDL problem file").required(true),
        flag("json", "Print the result as JSON"),
        flag("fast", "Search greedily, for a plan that may not be the cheapest"),
        count("max-states", "Stop, with no verdict, past this many states"),
        count("max-memory", "Stop, with no verdict, past this many MiB"),
        count("max-seconds", "Stop, with no verdict, after this many seconds"),
    ])
}

fn run(matches: &ArgMatches, _: &Runner) -> Result<i32, Failure> {
    let path = |name| matches.get_one::<PathBuf>(name).expect("it is required");
    let files = Files { domain: Source::read(path("domain"))?, problem: Source::read(path("problem"))? };
    let problem = pat_pddl::read(&files.domain.text, &files.problem.text).map_err(|error| files.locate(&error))?;
    let report = pat_runtime::with_stack(STACK_SIZE, || search(&problem, matches));
    let report = report.map_err(|error| files.locate(&problem.locate(error)))?;

    let text = if matches.get_flag("json") { report.json() } else { report.text() };
    exit_code(writeln!(io::stdout(), "{text}"), report.exit_code())
}

fn search(problem: &pat_pddl::Problem, matches: &ArgMatches) -> Result<Report, TaskError> {
    let limit = |name| matches.get_one::<i64>(name).map(|&limit| usize::try_from(limit).unwrap_or(usize::MAX));
    let is_fast = matches.get_flag("fast");
    let mut watch = Watch::start(limit("max-seconds").map(|seconds| Duration::from_secs(seconds as u64)));
    let poll = &mut |progress: &_| watch.poll(progress);
    let limits = || Options {
        strategy: if is_fast { Strategy::Fast } else { Strategy::Optimal },
        max_states: limit("max-states"),
        max_memory: limit("max-memory").map(|mebibytes| mebibytes.saturating_mul(1 << 20)),
        free_memory: Some(pat_runtime::hosts::free_memory),
        poll: None,
    };
    Ok(match pat_planner::plan(&problem.task, Options { poll: Some(poll), ..limits() })? {
        Outcome::Plan(plan) => Report::plan(problem, &plan, !is_fast),
        Outcome::GoalAlreadyHolds => Report::plan(problem, &Default::default(), true),
        Outcome::NoPlan => {
            let obstacles = pat_planner::explain(&problem.task, Options { poll: Some(poll), ..limits() })?;
            Report::NoPlan { reasons: pat_planner::word_obstacles(&obstacles, problem) }
        }
        Outcome::Stopped(limit) => Report::Stopped { limit, lower_bound: watch.lower_bound },
    })
}

struct Source<'p> {
    path: &'p Path,
    text: String,
}

impl Source<'_> {
    fn read(path: &Path) -> Result<Source<'_>, Failure> {
        let bytes =
            script::read(path).map_err(|error| Failure::new(format!("cannot read `{}`: {error}", path.display())))?;
        Ok(Source { path, text: decode(path, bytes)? })
    }
}

struct Files<'p> {
    domain: Source<'p>,
    problem: Source<'p>,
}

impl Files<'_> {
    fn locate(&self, error: &pat_pddl::Error) -> Failure {
        let Source { path, text } = if error.location.file == File::Domain { &self.domain } else { &self.problem };
        let at = Location::new(&path.to_string_lossy(), text, error.location.span.clone());
        Failure::Located { message: error.to_string(), at }
    }
}
