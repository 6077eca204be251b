//! `pat fmt [--check] [PATH...]`. A script is laid out by the compiler, and a schema by the library's `zs_layout`.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use pat_compiler::STACK_SIZE;
use pat_runtime::hosts::replace_file;
use pat_runtime::value::List;
use pat_runtime::{Setup, Value, World, with_stack};
use walkdir::{DirEntry, WalkDir};

use super::{Job, Subcommand, print};
use crate::arguments::flag;
use crate::failure::{Failure, wants_colour};
use crate::runner::Runner;
use crate::saving::saved_like;
use crate::script;

pub const COMMAND: Subcommand =
    Subcommand { name: "fmt", about: "Lay out scripts and schemas in the standard way", define, job: Job::Native(run) };

/// Gives the text with LF line ends and no byte-order mark.
type Layout = fn(&Path, &str, &mut World) -> Result<String, Failure>;

const LAYOUTS: [(&str, Layout); 2] = [("patlang", lay_out_script), ("zschema", lay_out_schema)];

fn define(command: Command) -> Command {
    let paths = Arg::new("paths").value_name("PATH").action(ArgAction::Append).value_parser(value_parser!(PathBuf));
    command.args([
        paths.default_value(".").help(".patlang and .zschema files, or folders of them"),
        flag("check", "Change nothing, and exit with 1 if a file would change"),
    ])
}

/// One file's failure does not stop the others. The exit code is the worst of theirs.
fn run(matches: &ArgMatches, runner: &Runner) -> Result<i32, Failure> {
    let mut world = runner.world(Setup::default());
    let is_check = matches.get_flag("check");
    let files = matches.get_many::<PathBuf>("paths").into_iter().flatten().flat_map(|path| files_in(path));
    let codes = files.map(|file| file.and_then(|path| format_file(&path, is_check, &mut world)));
    codes
        .map(|code| code.unwrap_or_else(Failure::report))
        .max()
        .ok_or_else(|| Failure::new("there are no .patlang or .zschema files to lay out".to_owned()))
}

/// A folder's hidden entries, links and files of other kinds are passed over. What is named outright is not.
fn files_in(path: &Path) -> impl Iterator<Item = Result<PathBuf, Failure>> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_wanted = |entry: &DirEntry| match entry.depth() {
        0 => !entry.path().is_dir(),
        _ => entry.file_type().is_file() && layout_for(entry.path()).is_some(),
    };
    WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible).filter_map(move |entry| match entry {
        Ok(entry) => is_wanted(&entry).then(|| Ok(entry.into_path())),
        Err(error) => {
            let at = error.path().unwrap_or(path).to_owned();
            Some(Err(Failure::io("read", &at, &error.into_io_error()?)))
        }
    })
}

fn layout_for(path: &Path) -> Option<Layout> {
    let extension = path.extension()?;
    LAYOUTS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|&(_, layout)| layout)
}

/// Prints the path if the file changes, or would. Gives the exit code.
fn format_file(path: &Path, is_check: bool, world: &mut World) -> Result<i32, Failure> {
    let path = path.strip_prefix(".").unwrap_or(path);
    let unknown = || Failure::new(format!("`{}` is neither a .patlang nor a .zschema file", path.display()));
    let layout = layout_for(path).ok_or_else(unknown)?;
    let text = script::text(path)?;
    let laid_out = saved_like(&text, layout(path, &text, world)?);
    if laid_out == text {
        return Ok(0);
    }
    if !is_check {
        replace_file(path, laid_out.as_bytes(), None).map_err(|error| Failure::io("write", path, &error))?;
    }
    Ok(print(&format!("{}\n", path.display()))?.max(is_check.into()))
}

fn lay_out_script(path: &Path, text: &str, _: &mut World) -> Result<String, Failure> {
    Ok(with_stack(STACK_SIZE, || pat_compiler::format(path, text))?)
}

fn lay_out_schema(path: &Path, text: &str, world: &mut World) -> Result<String, Failure> {
    let result = world.call_named("zs_layout", vec![text.into()]);
    let result = result.map_err(|error| Failure::Drawn(world.describe_error(&error, wants_colour())))?;
    let part = |value: &Value, index| value.view::<List>().and_then(|list| list.get(index)).unwrap_or_default();
    let outcome = part(&result, 1);
    match outcome.as_str() {
        Some(laid_out) => Ok(laid_out.to_owned()),
        None => {
            Err(Failure::Drawn(format!("{}:{}: error: {}\n", path.display(), part(&outcome, 0), part(&outcome, 1))))
        }
    }
}
