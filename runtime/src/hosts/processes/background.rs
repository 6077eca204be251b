//! Processes that run on their own, and may outlive the world that started them unless it is a child world.

use std::process::Stdio;

use super::process::Process;
use super::{cannot_run, command, exit_code};
use crate::error::{Error, Result, fail};
use crate::hosts::Rest;
use crate::hosts::waiting::Wait;
use crate::value::Text;
use crate::world::World;

/// A process's id is its position, from 1. Each remembers its exit code.
#[derive(Default)]
pub(crate) struct Background {
    processes: Vec<Process>,
    /// The positions of those not yet seen to end.
    running: Vec<usize>,
    ends_with_world: bool,
}

impl Background {
    /// Collects those that have ended, so that they do not linger as zombies.
    fn reap(&mut self) {
        self.running.retain(|&position| matches!(self.processes[position].try_wait(), Ok(None)));
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if self.ends_with_world {
            self.processes.iter_mut().for_each(|process| drop(process.kill()));
        }
        self.reap();
        for &position in self.running.iter().rev() {
            let mut process = self.processes.swap_remove(position);
            let _ = std::thread::Builder::new().spawn(move || process.handle.wait());
        }
    }
}

fn process(world: &mut World, id: usize) -> Result<&mut Process> {
    world.check_writable("use a background process")?;
    let process = world.resources.background.processes.get_mut(id.wrapping_sub(1));
    process.map_or_else(|| fail!("`spawn` has given no process the id {id}"), Ok)
}

fn lost(error: std::io::Error) -> Error {
    Error::raised(format!("cannot reach the process: {error}"))
}

pub fn spawn(world: &mut World, program: Text, Rest(arguments): Rest) -> Result<usize> {
    world.check_writable("start a background process")?;
    let mut command = command(world, &program, arguments)?;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let process = Process::start(command, world.watch.is_child());
    let background = &mut world.resources.background;
    background.ends_with_world = world.watch.is_child();
    background.reap();
    background.processes.push(process.map_err(cannot_run(&program))?);
    background.running.push(background.processes.len() - 1);
    Ok(background.processes.len())
}

pub fn is_alive(world: &mut World, id: usize) -> Result<bool> {
    Ok(process(world, id)?.try_wait().map_err(lost)?.is_none())
}

pub fn wait(world: &mut World, id: usize) -> Result<i64> {
    world.streams.flush()?;
    let wait = Wait::new(world, None);
    process(world, id)?.wait(&wait).map(exit_code).map_err(lost)
}

pub fn kill(world: &mut World, id: usize) -> Result<bool> {
    let was_alive = is_alive(world, id)?;
    process(world, id)?.kill().map(|()| was_alive).map_err(lost)
}
