//! The entries that start with a colon.

use std::path::Path;

use pat_compiler::session::Origin;
use pat_compiler::{decode, nearest};
use pat_runtime::world::logic::Format;
use pat_runtime::{Error, Fault};

use super::{Outcome, Repl};
use crate::failure::Failure;
use crate::script;

pub struct Command {
    pub name: &'static str,
    /// What follows the name. It is in brackets if it may be left out.
    pub operand: &'static str,
    pub about: &'static str,
    run: fn(&mut Repl, Operand) -> Outcome,
}

/// What follows a command's name.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub text: &'a str,
    /// What errors call the entry.
    pub entry: &'a Path,
}

pub static COMMANDS: &[Command] = &[
    Command {
        name: "load",
        operand: "FILE",
        about: "Run a script, or add a .dl program or a table of facts",
        run: load,
    },
    Command {
        name: "facts",
        operand: "[PREDICATE]",
        about: "List the predicates, or one's facts and rules",
        run: |repl, operand| repl.facts(operand),
    },
    Command {
        name: "why",
        operand: "GOAL",
        about: "Show the proof of a goal, or why there is none",
        run: |repl, operand| repl.why(operand),
    },
    Command {
        name: "retract",
        operand: "WHAT",
        about: "Remove matching facts, a rule, or a whole predicate",
        run: |repl, operand| repl.retract(operand),
    },
    Command {
        name: "help",
        operand: "[NAME]",
        about: "Describe a function, variable, predicate or command",
        run: super::help::help,
    },
    Command {
        name: "quit",
        operand: "",
        about: "Leave, as Ctrl-D does",
        run: |_, _| Err(Error::from(Fault::Exit(0)).into()),
    },
];

pub fn run(repl: &mut Repl, entry: &Path, text: &str) -> Outcome {
    let text = text.trim_start_matches(|c| c != ':')[1..].trim_end();
    let (name, operand) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let command = find(name)?;
    let fits = if operand.is_empty() {
        !command.operand.starts_with(char::is_alphabetic)
    } else {
        !command.operand.is_empty()
    };
    if !fits {
        return Err(Failure::new(format!("this command is written `{}`", command.usage())).into());
    }
    (command.run)(repl, Operand { text: operand.trim_start(), entry })
}

/// By its name, or any start of it.
pub fn find(name: &str) -> Result<&'static Command, Failure> {
    COMMANDS.iter().find(|command| !name.is_empty() && command.name.starts_with(name)).ok_or_else(|| {
        let meant = nearest(name, COMMANDS.iter().map(|command| command.name));
        let hint =
            meant.map_or_else(|| "`:help` lists the commands".to_owned(), |meant| format!("did you mean `:{meant}`?"));
        Failure::Other { message: format!("there is no command `:{name}`"), hint: Some(hint) }
    })
}

impl Command {
    pub fn usage(&self) -> String {
        format!(":{} {}", self.name, self.operand).trim_end().to_owned()
    }
}

fn load(repl: &mut Repl, operand: Operand) -> Outcome {
    let path = Path::new(operand.text.trim_matches(['"', '\'']));
    let unreadable = |error| Failure::new(format!("cannot read `{}`: {error}", path.display()));
    if Format::of_file(path).is_some() {
        return repl.load_table(path);
    }
    let text = decode(path, script::read(path).map_err(unreadable)?)?;
    match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dl")) {
        true => repl.load_program(path, text),
        false => repl.run_script(path, &text, Origin::File).map(drop),
    }
}
