//! The `pat` command. It reads arguments and files; all that it then does is in the runtime or the bundled library.

mod allocator;
mod arguments;
mod bundled;
#[cfg(unix)]
mod c_driver;
mod commands;
mod failure;
mod lsp;
mod monitor;
mod reference;
mod repl;
mod runner;
mod saving;
mod script;
mod self_hosted;
mod spinner;
mod standalone;
mod tier;

use std::process;

use allocator::Thrifty;
use failure::Failure;
use pat_runtime::Metered;
use runner::Runner;

#[global_allocator]
static ALLOCATOR: Metered<Thrifty> = Metered(Thrifty);

fn main() {
    process::exit(standalone::run().unwrap_or_else(dispatch).unwrap_or_else(Failure::report));
}

/// Does what the command line asks, and gives the exit code.
fn dispatch() -> Result<i32, Failure> {
    let mut matches = arguments::definition().get_matches();
    let runner = Runner::from_matches(&matches)?;
    if let Some((name, matches)) = matches.subcommand() {
        return commands::run(name, matches, &runner);
    }
    let is_sandboxed = matches.get_flag(arguments::SANDBOX);
    let front_end = if matches.get_flag(arguments::SELF_HOSTED) { self_hosted::compile } else { script::compile };
    let mut words = matches.remove_many(arguments::SCRIPT).into_iter().flatten();
    match words.next() {
        Some(file) => script::run(file, words, is_sandboxed, front_end, &runner),
        None => repl::run(&runner),
    }
}
