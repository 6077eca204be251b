//! The `pat` command. It reads arguments and files; all that it then does is in the runtime or the bundled library.

#![cfg_attr(target_family = "wasm", expect(dead_code, reason = "it leaves out commands, but not their helpers"))]

#[cfg(not(target_family = "wasm"))]
mod allocator;
mod arguments;
mod bundled;
#[cfg(unix)]
mod c_driver;
mod commands;
#[cfg(not(target_family = "wasm"))]
mod exhaustion;
mod failure;
#[cfg(not(target_family = "wasm"))]
mod lsp;
mod monitor;
mod reference;
#[cfg(not(target_family = "wasm"))]
mod repl;
mod runner;
mod saving;
mod script;
mod self_hosted;
mod spinner;
mod standalone;
mod tier;

#[cfg(target_family = "wasm")]
use std::alloc::System as Allocator;
use std::{env, process};

#[cfg(not(target_family = "wasm"))]
use allocator::Thrifty as Allocator;
use failure::Failure;
use pat_runtime::Metered;
use runner::Runner;

#[global_allocator]
static ALLOCATOR: Metered<Allocator> = Metered(Allocator);

fn main() {
    #[cfg(not(target_family = "wasm"))]
    exhaustion::prepare();
    let code = standalone::run().unwrap_or_else(dispatch).unwrap_or_else(Failure::report);
    #[cfg(not(target_family = "wasm"))]
    allocator::prepare_to_exit();
    process::exit(code);
}

/// Does what the command line asks, and gives the exit code.
fn dispatch() -> Result<i32, Failure> {
    // To build the parser would be a good part of a short script's time.
    let mut words = env::args_os().skip(1);
    if let Some(file) = words.next().filter(|word| arguments::can_only_be_a_file(word)) {
        return script::run(file, words, false, script::compile, &Runner::without_options()?);
    }
    let mut matches = match arguments::definition().try_get_matches() {
        Ok(matches) => matches,
        Err(help) => return commands::exit_code(help.print(), 0).map(|_| help.exit_code()),
    };
    let runner = Runner::from_matches(&matches)?;
    if let Some((name, matches)) = matches.subcommand() {
        #[cfg(not(target_family = "wasm"))]
        allocator::start_work();
        return commands::run(name, matches, &runner);
    }
    let is_sandboxed = matches.get_flag(arguments::SANDBOX);
    let front_end = if matches.get_flag(arguments::SELF_HOSTED) { self_hosted::compile } else { script::compile };
    let mut words = matches.remove_many(arguments::SCRIPT).into_iter().flatten();
    match words.next() {
        Some(file) => script::run(file, words, is_sandboxed, front_end, &runner),
        #[cfg(not(target_family = "wasm"))]
        None => repl::run(&runner),
        #[cfg(target_family = "wasm")]
        None => Err(Failure::new("name a script or a command; `pat --help` lists them".to_owned())),
    }
}
