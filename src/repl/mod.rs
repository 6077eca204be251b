//! `pat` with no arguments: reads entries one at a time, and runs them all in one world.

mod commands;
mod help;
mod input;
mod logic;
mod table;
mod terminal;
mod vocabulary;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pat_compiler::rules::{Clause, Source};
use pat_compiler::session::{Awaited, Definitions, Notation, Origin};
use pat_compiler::{CompileError, Library, Problem, render_error};
use pat_runtime::world::logic::{Cause, LogicError};
use pat_runtime::{Error, Fault, Setup, Value, World};

use crate::failure::{Failure, wants_colour};
use crate::reference;
use crate::runner::Runner;
use crate::script;
use input::{Input, Typed};
use vocabulary::Vocabulary;

const GREETING: &str =
    concat!("pat ", env!("CARGO_PKG_VERSION"), ". Type :help for help, and :quit or Ctrl-D to leave.\n");

/// How much of a value is shown, in bytes: about a screenful.
const MAX_SHOWN: usize = 2_000;

/// Why an entry did not run to its end.
enum Stop {
    /// With the report, drawn.
    Refused(String),
    Failed(Error),
}

type Outcome = Result<(), Stop>;

struct Repl<'w> {
    world: &'w mut World,
    library: Arc<Library>,
    definitions: Definitions,
    /// The text of each `.dl` file as it was last loaded.
    programs: HashMap<PathBuf, String>,
    /// The facts that each table added when it was last loaded.
    tables: HashMap<PathBuf, Vec<Clause>>,
    is_interactive: bool,
    has_failed: bool,
}

pub fn run(runner: &Runner) -> Result<i32, Failure> {
    let input = Input::open()?;
    Ok(runner.run_with(Setup { interruptible: true, ..Setup::default() }, |world| {
        let interrupter = world.interrupter();
        ctrlc::set_handler(move || interrupter.interrupt())
            .map_err(|error| Error::raised(format!("cannot catch Ctrl-C: {error}")))?;
        let (library, is_interactive) = (runner.library.clone(), input.is_terminal());
        let mut repl = Repl {
            world,
            library,
            definitions: Definitions::default(),
            programs: HashMap::new(),
            tables: HashMap::new(),
            is_interactive,
            has_failed: false,
        };
        let code = repl.converse(input)?;
        Err(Fault::Exit(if code == 0 && !is_interactive { repl.conclude() } else { code }).into())
    }))
}

impl Repl<'_> {
    /// Gives the exit code that the session asks for.
    fn converse(&mut self, mut input: Input) -> Result<i32, Error> {
        if self.is_interactive {
            self.world.streams.write(GREETING)?;
        }
        loop {
            self.world.streams.flush()?;
            input.offer(|| self.vocabulary());
            let entry = match input.next(self.world) {
                Ok(Some(entry)) => entry,
                Ok(None) => return Ok(0),
                Err(failure) => return Ok(failure.report()),
            };
            self.world.interrupter().clear();
            match entry.map_err(Stop::from).and_then(|entry| self.evaluate(&entry)) {
                Ok(()) => continue,
                Err(Stop::Refused(report)) => self.world.streams.write_error(report),
                Err(Stop::Failed(error)) => match *error.fault() {
                    Fault::Exit(code) => return Ok(code),
                    Fault::OutputClosed | Fault::OutputFailed(_) => return Err(error),
                    _ => self.report(&error),
                },
            }
            self.has_failed = true;
        }
    }

    /// The exit code for piped input. A function that was called and never defined is a failure too.
    fn conclude(&mut self) -> i32 {
        for call in self.definitions.awaited() {
            self.world.streams.write_error(call.error.render(wants_colour()));
            self.has_failed = true;
        }
        self.has_failed.into()
    }

    fn report(&mut self, error: &Error) {
        // The terminal has echoed `^C`, with no line ending.
        let start = if self.is_interactive && *error.fault() == Fault::Interrupted { "\n" } else { "" };
        let report = self.world.describe_error(error, wants_colour());
        self.world.streams.write_error(format_args!("{start}{report}"));
    }

    fn evaluate(&mut self, Typed { name, text, notation }: &Typed) -> Outcome {
        match notation {
            Notation::Script => self.run_script(name, text, Origin::Prompt).and_then(|value| self.show(&value)),
            Notation::Clauses => self.state(name, text),
            Notation::Goal => self.ask(name, text),
            Notation::Command => commands::run(self, name, text),
        }
    }

    fn run_script(&mut self, path: &Path, text: &str, origin: Origin) -> Result<Value, Stop> {
        let entry = script::with_environment(&self.library, |all| self.definitions.compile(path, text, origin, all));
        let entry = entry.map_err(|error| explain(error, text))?;
        // A file has no later entry to wait for.
        if let (Origin::File, Some(call)) = (origin, entry.awaited.first()) {
            return Err(call.error.clone().into());
        }
        for Awaited { name, caller, error } in entry.awaited.iter().filter(|_| self.is_interactive) {
            let hint = error.problem().hint().map_or_else(String::new, |hint| format!("; {hint}"));
            self.world
                .streams
                .write_error(format_args!("note: `{caller}` calls `{name}`, which is not defined yet{hint}\n"));
        }
        Ok(self.world.run_entry(entry, &mut self.definitions)?)
    }

    fn show(&mut self, value: &Value) -> Outcome {
        if value.is_unit() {
            return Ok(());
        }
        let shown = value.quoted_within(MAX_SHOWN).unwrap_or_else(|start| {
            let length = value.length().map_or_else(String::new, |length| format!("length {length}; "));
            format!("{start}... ({length}`print` shows it all)")
        });
        self.say(shown)
    }

    fn say(&mut self, line: impl AsRef<str>) -> Outcome {
        self.world.streams.write(line.as_ref())?;
        Ok(self.world.streams.write("\n")?)
    }

    /// Every variable and function that the next entry can use.
    fn names(&self) -> impl Iterator<Item = &str> {
        let hosts = reference::host_names();
        self.definitions.own_names().chain(self.definitions.library_names(&self.library)).chain(hosts)
    }

    fn vocabulary(&mut self) -> Vocabulary {
        let predicates = self.world.logic().predicates().map(|summary| summary.name.to_owned()).collect();
        Vocabulary { names: self.names().map(String::from).collect(), predicates }
    }
}

/// A name that means nothing may be a command that lacks its colon, or start a fact that lacks its full stop.
fn explain(error: CompileError, text: &str) -> Stop {
    if let word @ ("help" | "quit" | "exit") = text.trim().trim_end_matches("()")
        && matches!(error.problem(), Problem::Undefined { .. })
    {
        let hint = Some("`:help` lists the commands, and `:quit` leaves".to_owned());
        return Failure::Other { message: format!("`{word}` is not a command"), hint }.into();
    }
    let is_called = |name: &str| text.trim_start().strip_prefix(name).is_some_and(|rest| rest.starts_with('('));
    let calls_nothing = matches!(error.problem(), Problem::Undefined { name, .. } if is_called(name));
    if !calls_nothing || Source::new("", &format!("{text}.")).clauses().is_err() {
        return error.into();
    }
    let hints = Vec::from_iter(error.problem().hint().into_iter().chain(["a fact ends with a full stop".to_owned()]));
    Stop::Refused(render_error(&error.problem().to_string(), Some(error.location()), &hints, wants_colour()))
}

impl From<LogicError> for Stop {
    fn from(error: LogicError) -> Stop {
        match error.cause {
            Cause::World(error) => Stop::Failed(error),
            _ => Stop::Refused(error.render(wants_colour())),
        }
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        Stop::Refused(failure.render())
    }
}

impl From<CompileError> for Stop {
    fn from(error: CompileError) -> Stop {
        Failure::from(error).into()
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}
