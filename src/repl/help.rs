//! `:help` and `:help NAME`.

use super::commands::{self, COMMANDS, Command, Operand};
use super::{Outcome, Repl};
use crate::failure::Failure;
use crate::reference;

const ENTRIES: &str = "\
let n = 6 * 7                 Any PatLang. An expression's value is shown
parent(tom, bob).             A fact
elder(X) :- parent(X, _).     A rule
?- parent(X, bob).            A question
";

const KEYS: &str = "Tab completes a name. Ctrl-C stops an entry, and keeps everything else.";

pub fn help(repl: &mut Repl, Operand { text: name, .. }: Operand) -> Outcome {
    if name.is_empty() {
        let commands: String = COMMANDS.iter().map(|command| summary(command) + "\n").collect();
        return repl.say(format!("{ENTRIES}\n{commands}\n{KEYS}"));
    }
    if let Some(command) = name.strip_prefix(':') {
        return repl.say(summary(commands::find(command)?));
    }
    let variable =
        repl.world.variable(name).map(|value| format!("{name} is a variable that holds {}", value.describe()));
    let command = COMMANDS.iter().find(|command| command.name == name).map(summary);
    let meanings: Vec<String> =
        [variable, function(repl, name), repl.describe_predicate(name), command].into_iter().flatten().collect();
    if meanings.is_empty() {
        let hint = reference::suggestion(&repl.library, name, repl.definitions.own_names());
        return Err(Failure::Other { message: format!("nothing is called `{name}`"), hint }.into());
    }
    repl.say(meanings.join("\n"))
}

fn summary(command: &Command) -> String {
    format!("{:30}{}", command.usage(), command.about)
}

/// The function that a call by this name would reach: how to call it, and then what it does.
fn function(repl: &Repl, name: &str) -> Option<String> {
    match repl.definitions.parameters_of(name) {
        Some(parameters) => Some(reference::under(reference::call(name, parameters), ["Defined in this session."])),
        None => reference::entry(&repl.library, name),
    }
}
