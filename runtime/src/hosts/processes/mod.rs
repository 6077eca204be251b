//! Hosts that run other programs. No shell comes between, so each argument arrives as it is.

mod background;
mod child;
mod process;

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

pub(crate) use background::Background;

use super::handles::{HandleTo, State};
use super::system::{decode, decode_line};
use super::text::printed;
use super::waiting::Wait;
use super::{Host, Rest, host};
use crate::error::{Error, Result};
use crate::value::{Handle, List, Text, Value};
use crate::world::Capability::Subprocess;
use crate::world::World;
use background::{is_alive, kill, spawn, wait};
use child::Child;

pub const HOSTS: &[Host] = &[
    host!(exec_capture(program, arguments), "Its stdout, then on a new line its stderr if it failed.")
        .needs(Subprocess),
    host!(
        exec_capture_io(program, arguments, stdin, timeout_ms),
        "`[stdout, stderr, ok]`. A timeout kills it and all that it started, and adds `timeout after N ms` to stderr."
    )
    .needs(Subprocess),
    host!(spawn(program, arguments), "Starts it with its output discarded, and gives an id.").needs(Subprocess),
    host!(is_alive(id), "Whether it is still running.").needs(Subprocess),
    host!(wait(id), "Waits for it, and gives its exit code, or -1 if a signal ended it.").needs(Subprocess),
    host!(kill(id), "Ends it, and says whether it was running.").needs(Subprocess),
    host!(
        child_start(program, arguments),
        "Starts a child to talk to. It is killed after the program's last use of the handle."
    )
    .needs(Subprocess),
    host!(child_write_line(child, x), "Sends the printed form of `x` and a newline, without waiting.")
        .needs(Subprocess),
    host!(
        child_read_line(child, timeout_ms),
        "`[\"line\", text]`, `[\"end\", \"\"]` once its output is closed, or `[\"timeout\", \"\"]`."
    )
    .needs(Subprocess),
    host!(
        child_close(child, timeout_ms),
        "Closes its input and waits: `[unread stdout, stderr, exit code]`. A timeout kills it, and the code is -1."
    )
    .needs(Subprocess),
];

fn command(world: &mut World, program: &str, arguments: impl IntoIterator<Item = Value>) -> Result<Command> {
    world.streams.flush()?;
    let mut command = Command::new(program);
    for argument in arguments {
        command.arg(printed(argument)?.as_str());
    }
    Ok(command)
}

fn cannot_run(program: &str) -> impl Fn(io::Error) -> Error {
    move |error| Error::raised(format!("cannot run `{program}`: {error}"))
}

fn exit_code(status: Option<ExitStatus>) -> i64 {
    status.and_then(|status| status.code()).map_or(-1, i64::from)
}

/// Whether it succeeded, and the child with all that it wrote.
fn run(world: &World, command: Command, input: &str, timeout: Option<Duration>) -> io::Result<(bool, Child)> {
    let mut child = Child::start(command, timeout.is_some() || world.watch.is_child())?;
    child.send(&[input]);
    let status = child.finish(&Wait::new(world, timeout))?;
    if let (None, Some(timeout)) = (status, timeout) {
        let gap = if child.errors.last().is_none_or(|&last| last == b'\n') { "" } else { "\n" };
        child.errors.extend(format!("{gap}timeout after {:.0} ms", timeout.as_secs_f64() * 1e3).bytes());
    }
    Ok((exit_code(status) == 0, child))
}

fn exec_capture(world: &mut World, program: Text, Rest(arguments): Rest) -> Result<Text> {
    let command = command(world, &program, arguments)?;
    let (succeeded, mut child) = run(world, command, "", None).map_err(cannot_run(&program))?;
    if !succeeded && !child.errors.is_empty() {
        child.output.extend(child.output.back().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        child.output.extend(&child.errors);
    }
    decode(child.output.make_contiguous())
}

fn exec_capture_io(
    world: &mut World,
    program: Text,
    arguments: List,
    input: Text,
    timeout: Option<Duration>,
) -> Result<[Value; 3]> {
    let command = command(world, &program, arguments.iter())?;
    let (succeeded, mut child) = run(world, command, &input, timeout).map_err(cannot_run(&program))?;
    outcome(&mut child, succeeded.into())
}

fn outcome(child: &mut Child, verdict: Value) -> Result<[Value; 3]> {
    Ok([decode(child.output.make_contiguous())?.into(), decode(&child.errors)?.into(), verdict])
}

impl State for Child {
    const KIND: &'static str = "child";
    const DESCRIPTION: &'static str = "a child process";
}

fn cannot_hear(error: io::Error) -> Error {
    Error::raised(format!("cannot read from the child process: {error}"))
}

fn child_start(world: &mut World, program: Text, arguments: List) -> Result<Handle> {
    let child = Child::start(command(world, &program, arguments.iter())?, world.watch.is_child())
        .map_err(cannot_run(&program))?;
    Ok(child.into_handle(world))
}

fn child_write_line(world: &mut World, child: HandleTo<Child>, line: Value) -> Result<()> {
    let line = printed(line)?;
    child.change(world).map(|mut child| child.send(&[&line, "\n"]))
}

fn child_read_line(world: &mut World, child: HandleTo<Child>, timeout: Option<Duration>) -> Result<[Text; 2]> {
    world.streams.flush()?;
    match child.change(world)?.read_line(&Wait::new(world, timeout)) {
        Ok(line) => Ok([if line.is_empty() { "end" } else { "line" }.into(), decode_line(&line)?]),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Ok(["timeout".into(), Text::EMPTY]),
        Err(error) => Err(cannot_hear(error)),
    }
}

fn child_close(world: &mut World, child: HandleTo<Child>, timeout: Option<Duration>) -> Result<[Value; 3]> {
    world.streams.flush()?;
    let mut child = child.change(world)?;
    let status = child.finish(&Wait::new(world, timeout)).map_err(cannot_hear)?;
    outcome(&mut child, exit_code(status).into())
}
