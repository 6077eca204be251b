//! `pat spec compile|validate|verify|coverage`

use clap::{Arg, ArgAction, ArgMatches, Command};
use pat_runtime::Value;

use super::{Job, Subcommand, number, record, text, texts};
use crate::arguments::{count, flag};
use crate::failure::Failure;
use crate::runner::Runner;

pub const COMMAND: Subcommand = Subcommand {
    name: "spec",
    about: "Verify ZSDL specs against the libraries that are installed",
    define,
    job: Job::Library(request),
};

fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

fn shard(text: &str) -> Result<[i64; 2], &'static str> {
    let numbers = text.split_once('/').and_then(|(index, total)| Some([index.parse().ok()?, total.parse().ok()?]));
    numbers.filter(|&[index, total]| (1..=total).contains(&index)).ok_or("expected I/N, with I from 1 to N")
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score| (0.0..=100.0).contains(score)).ok_or("expected a number from 0 to 100")
}

fn define(command: Command) -> Command {
    let paths = Arg::new("paths").value_name("PATH").required(true);
    let paths = paths.action(ArgAction::Append).help("Spec files, or folders of them");
    let json = flag("json", "Print the result as JSON");
    command.subcommand_required(true).arg_required_else_help(true).subcommands([
        Command::new("compile")
            .about("Print a spec as JSON")
            .arg(paths.clone().action(ArgAction::Set).value_name("FILE").help("The spec")),
        Command::new("validate").about("Check that specs are well formed, and run nothing").arg(&paths),
        Command::new("verify").about("Check each invariant. This runs whatever code the specs name").args([
            paths.clone(),
            json.clone(),
            option("json-out", "FILE", "Also write the result as JSON"),
            option("junit", "FILE", "Also write the result as JUnit XML"),
            super::options::report(),
            option("baseline", "FILE", "Compare with an earlier result, whose failures are then tolerated"),
            option("filter", "CATEGORY", "Keep only the invariants of this category"),
            option("shard", "I/N", "Keep only the I-th of N shares of the specs").value_parser(shard),
            count("jobs", "Verify this many specs at once [default: one for each core]"),
            flag("verbose", "Show the invariants that pass, too"),
            flag("watch", "Verify again whenever a spec changes, until Ctrl-C"),
            flag("list", "List the invariants, and run nothing")
                .conflicts_with_all(["json-out", "junit", "report", "baseline", "watch"]),
        ]),
        Command::new("coverage").about("Show what is described, or which libraries have a spec").args([
            paths,
            json,
            option("min-score", "N", "Show only the specs with under N% described")
                .value_parser(percentage)
                .conflicts_with("candidates"),
            option("candidates", "DIR", "Show which of the libraries recorded here have a spec"),
            count("top", "Keep the N candidates with the best scores").requires("candidates"),
            flag("orphans", "Show the specs that match no candidate").requires("candidates"),
        ]),
        Command::new("drive-c").hide(true),
    ])
}

fn request(matches: &ArgMatches, _: &Runner) -> Result<Value, Failure> {
    let (action, matches) = matches.subcommand().expect("clap requires one");
    let is_set = |name| Value::from(matches.get_flag(name));
    let options = match action {
        #[cfg(unix)]
        "drive-c" => {
            crate::c_driver::serve().map_err(|error| Failure::new(format!("cannot reach the parent pat: {error}")))?;
            std::process::exit(0)
        }
        "verify" => record([
            ("json", is_set("json")),
            ("json_out", text(matches, "json-out")),
            ("junit", text(matches, "junit")),
            ("report", text(matches, "report")),
            ("baseline", text(matches, "baseline")),
            ("filter", text(matches, "filter")),
            ("shard", matches.get_one::<[i64; 2]>("shard").copied().into()),
            ("jobs", number(matches, "jobs")),
            ("verbose", is_set("verbose")),
            ("watch", is_set("watch")),
            ("list", is_set("list")),
        ]),
        "coverage" => record([
            ("json", is_set("json")),
            ("min_score", matches.get_one::<f64>("min-score").copied().into()),
            ("candidates", text(matches, "candidates")),
            ("top", number(matches, "top")),
            ("orphans", is_set("orphans")),
        ]),
        _ => record([]),
    };
    Ok(record([("action", action.into()), ("paths", texts(matches, "paths")), ("options", options)]))
}
