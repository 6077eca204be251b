//! The options that the commands about schemas share, and the fields that they put in a request.

use clap::{Arg, ArgAction, ArgMatches};
use pat_runtime::Value;

use super::{number, record, text, texts};
use crate::arguments::{count, flag};

/// For a command that searches states.
pub fn bounds() -> [Arg; 3] {
    [
        count("max-states", "Stop, with no verdict, past this many states"),
        count("max-memory", "Stop, with no verdict, when the states fill this many MiB"),
        count("workers", "Search on this many threads [default: one for each core]"),
    ]
}

pub fn bound_fields(matches: &ArgMatches) -> [(&'static str, Value); 3] {
    [
        ("max_states", number(matches, "max-states")),
        ("max_memory", number(matches, "max-memory")),
        ("workers", number(matches, "workers")),
    ]
}

/// For a command that explores a schema.
pub fn limits() -> impl Iterator<Item = Arg> {
    let equation = |text: &str| text.contains('=').then(|| text.to_owned()).ok_or("expected NAME=VALUE");
    let set = Arg::new("set")
        .long("set")
        .value_name("NAME=VALUE")
        .action(ArgAction::Append)
        .value_parser(equation)
        .help("Give one of the schema's constants another value");
    [set].into_iter().chain(bounds())
}

pub fn limit_fields(matches: &ArgMatches) -> impl Iterator<Item = (&'static str, Value)> {
    [("settings", texts(matches, "set"))].into_iter().chain(bound_fields(matches))
}

/// For a command that gives a verdict, and then checks any features.
pub fn verdicts() -> [Arg; 6] {
    [
        Arg::new("features").value_name("FEATURE").action(ArgAction::Append).help("Gherkin files, or folders of them"),
        Arg::new("tags")
            .long("tags")
            .value_name("EXPRESSION")
            .action(ArgAction::Append)
            .requires("features")
            .help("Check only the scenarios whose tags fit, as in '@quick and not @draft'"),
        flag("strict", "Fail if there is a warning"),
        flag("json", "Print the result as JSON"),
        Arg::new("junit").long("junit").value_name("FILE").help("Also write the result to this file, as JUnit XML"),
        report(),
    ]
}

/// For any command that gives a verdict.
pub fn report() -> Arg {
    Arg::new("report").long("report").value_name("FILE").help("Also write the result to this file, as an HTML page")
}

pub fn verdict_fields(matches: &ArgMatches) -> [(&'static str, Value); 6] {
    [
        ("features", texts(matches, "features")),
        ("tags", texts(matches, "tags")),
        ("strict", matches.get_flag("strict").into()),
        ("junit", text(matches, "junit")),
        ("report", text(matches, "report")),
        ("json", matches.get_flag("json").into()),
    ]
}

/// What can be done with the graph of a schema's states, or a model program's.
pub fn graph() -> [Arg; 4] {
    let option = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    [
        option("export", "FORMAT", "Print the graph of the states, in place of the report")
            .value_parser(["json", "dot", "mermaid", "html"])
            .conflicts_with_all(["tests", "conform", "replay"]),
        flag("tests", "Make tests that cover every transition and every refusal"),
        option("conform", "BINDING", "Run those tests on real code: an implementation's name, or a file that has one"),
        option("replay", "LOG", "Check the calls in a file of JSON lines against the model")
            .conflicts_with_all(["tests", "conform"]),
    ]
}

pub fn graph_field(matches: &ArgMatches) -> (&'static str, Value) {
    let fields = [
        ("export", text(matches, "export")),
        ("tests", matches.get_flag("tests").into()),
        ("conform", text(matches, "conform")),
        ("replay", text(matches, "replay")),
    ];
    ("graph", record(fields))
}
