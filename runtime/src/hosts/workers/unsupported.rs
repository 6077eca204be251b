//! Workers rest on process groups and `poll`, so elsewhere than on Unix none can start.

use std::io;
use std::process::Command;
use std::time::Duration;

use super::News;

pub enum Worker {}

impl Worker {
    pub fn start(_: Command, _: Vec<u8>, _: bool) -> io::Result<Worker> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn send(&mut self, _: &str) {}

    pub fn exchange(&mut self) -> io::Result<bool> {
        match *self {}
    }

    pub(super) fn news(&mut self) -> News<'_> {
        match *self {}
    }

    pub fn stop(&mut self) {}
}

pub fn sleep<'a>(_: impl Iterator<Item = &'a Worker>, patience: Duration) -> io::Result<()> {
    std::thread::sleep(patience);
    Ok(())
}
