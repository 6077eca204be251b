//! `pat query PROGRAM GOAL`. Facts go from files to the engine, and answers from it to stdout, with no PatLang between.

mod report;
mod tables;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};
use pat_compiler::decode;
use pat_runtime::world::logic::{Cause, Goal, LogicError, Rules};
use pat_runtime::{Setup, World};

use super::{Job, Subcommand, exit_code};
use crate::arguments::{count, flag};
use crate::failure::{Failure, wants_colour, write_to_stderr};
use crate::runner::Runner;
use crate::script;
use report::Report;

pub const COMMAND: Subcommand =
    Subcommand { name: "query", about: "Answer a goal over a Datalog program", define, job: Job::Native(run) };

/// How many answers `--why` proves.
const MAX_PROOFS: usize = 100;

fn define(command: Command) -> Command {
    let path = |name, shown, help| Arg::new(name).value_name(shown).value_parser(value_parser!(PathBuf)).help(help);
    command.args([
        path("program", "PROGRAM", "A file of facts and rules").required(true),
        Arg::new("goal").value_name("GOAL").required(true).help("What to ask, such as 'path(a, X), X != a'"),
        path("facts", "DIR", "A folder of .facts, .tsv or .csv files, each named for its predicate").long("facts"),
        tables::header_option(
            "header",
            "Skip the first row of each .csv and .tsv file, or of these predicates' tables",
        ),
        tables::header_option("no-header", "Take that row for a fact, whatever it looks like"),
        flag("count", "Print only how many answers there are"),
        flag("why", "Print a proof of each answer or, if there is none, what fails").conflicts_with("count"),
        flag("json", "Print the result as JSON"),
        count("max-computed", "Stop, with no verdict, once recursion through arithmetic has made this many facts"),
    ])
}

/// Why there is no result.
enum Stop {
    Failure(Failure),
    Logic(LogicError),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        Stop::Failure(failure)
    }
}

impl From<LogicError> for Stop {
    fn from(error: LogicError) -> Stop {
        Stop::Logic(error)
    }
}

fn run(matches: &ArgMatches, _: &Runner) -> Result<i32, Failure> {
    #[cfg(not(target_family = "wasm"))]
    crate::allocator::start_sparingly();
    let mut world = World::new(Setup::default());
    let report = match load(&mut world, matches).and_then(|goal| Ok(answer(&mut world, &goal, matches)?)) {
        Ok(report) => report,
        Err(Stop::Failure(failure)) => return Err(failure),
        Err(Stop::Logic(error)) => {
            write_to_stderr(&error.render(wants_colour()));
            return Ok(if matches!(error.cause, Cause::Limit) { 3 } else { 2 });
        }
    };
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = match matches.get_flag("json") {
        true => report.write_json(&mut out),
        false => report.write_text(&mut out, io::stdout().is_terminal()),
    };
    exit_code(written.and_then(|()| out.flush()), 0)
}

/// Reads the program, the goal and the tables that they name.
fn load(world: &mut World, matches: &ArgMatches) -> Result<Goal, Stop> {
    let path = matches.get_one::<PathBuf>("program").expect("it is required");
    let bytes = script::read(path).map_err(|error| tables::unreadable(path, &error))?;
    let logic = world.logic_mut().map_err(LogicError::from)?;
    logic.max_computed = matches.get_one::<i64>("max-computed").map(|&limit| limit.unsigned_abs());
    logic.load_text(&path.to_string_lossy(), &decode(path, bytes).map_err(Failure::from)?, Rules::Add)?;
    let goal = Goal::parse("goal", matches.get_one::<String>("goal").expect("it is required"))?;
    let unused = match matches.get_one::<PathBuf>("facts") {
        Some(folder) => tables::load(logic, &goal, folder, matches)?,
        None => Vec::new(),
    };
    logic.check_defined(&goal, &Vec::from_iter(unused.iter().map(String::as_str)))?;
    Ok(goal)
}

fn answer<'w>(world: &'w mut World, goal: &Goal, matches: &ArgMatches) -> Result<Report<'w>, LogicError> {
    let columns = goal.columns().into_iter().map(str::to_owned).collect();
    if matches.get_flag("count") {
        return world.count_answers(goal).map(Report::Count);
    }
    if !matches.get_flag("why") {
        return Ok(Report::Answers { columns, table: world.ask(goal)? });
    }
    let mut proofs = world.why(goal, MAX_PROOFS + 1)?;
    if proofs.len() > MAX_PROOFS {
        write_to_stderr(&format!("note: only the first {MAX_PROOFS} answers are proved; narrow the goal for others\n"));
        proofs.truncate(MAX_PROOFS);
    }
    let obstacle = if proofs.is_empty() { world.why_not(goal)? } else { None };
    Ok(Report::Why { columns, proofs, obstacle })
}
