//! A child process with its three streams piped.
//!
//! A thread serves each pipe, so neither side can block the other however much they write, and any wait can have a
//! deadline.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use super::process::Process;
use crate::budget;
use crate::hosts::waiting::Wait;
use crate::value::MAX_LENGTH;

const CHUNK: usize = 64 << 10;

enum Chunk {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

/// Dropping it ends the process.
pub struct Child {
    process: Process,
    input: Option<Sender<Vec<u8>>>,
    /// An empty chunk ends its stream.
    chunks: Receiver<Chunk>,
    pub output: VecDeque<u8>,
    pub errors: Vec<u8>,
    output_has_ended: bool,
}

impl Child {
    pub fn start(mut command: Command, leads_group: bool) -> io::Result<Child> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = Process::start(command, leads_group)?;
        budget::unmetered(|| Child::serve(process))
    }

    fn serve(mut process: Process) -> io::Result<Child> {
        let handle = &mut process.handle;
        let pipes = handle.stdin.take().zip(handle.stdout.take()).zip(handle.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.expect("all three are piped");
        let ((input, unwritten), (arrivals, chunks)) = (mpsc::channel::<Vec<u8>>(), mpsc::sync_channel(16));
        let (output, errors) = (VecDeque::new(), Vec::new());
        let child = Child { process, input: Some(input), chunks, output, errors, output_has_ended: false };
        thread::Builder::new().spawn(move || unwritten.iter().try_for_each(|bytes| stdin.write_all(&bytes)))?;
        forward(stdout, Chunk::Output, arrivals.clone())?;
        forward(stderr, Chunk::Errors, arrivals)?;
        Ok(child)
    }

    /// Never waits. What a child no longer reads is lost.
    pub fn send(&mut self, parts: &[&str]) {
        budget::unmetered(|| self.input.take_if(|input| input.send(parts.concat().into()).is_err()));
    }

    /// Takes in a chunk if one comes soon, and says whether there may be more.
    fn receive(&mut self, wait: &Wait) -> io::Result<bool> {
        let chunk = self.chunks.recv_timeout(wait.slice()?.unwrap_or(Duration::MAX));
        match &chunk {
            Ok(Chunk::Output(bytes)) => {
                self.output_has_ended = bytes.is_empty();
                self.output.extend(bytes);
            }
            Ok(Chunk::Errors(bytes)) => self.errors.extend(bytes),
            Err(RecvTimeoutError::Disconnected) => return Ok(false),
            Err(RecvTimeoutError::Timeout) => {}
        }
        budget::unmetered(|| drop(chunk));
        if self.output.len() + self.errors.len() > MAX_LENGTH {
            return Err(io::Error::other(format!("it wrote more than {MAX_LENGTH} bytes")));
        }
        Ok(true)
    }

    /// Takes in chunks until `is_enough`, or both streams end. Endless output does not put the deadline off.
    fn receive_until(&mut self, wait: &Wait, mut is_enough: impl FnMut(&Child) -> bool) -> io::Result<()> {
        let mut is_late = false;
        while !is_enough(self) {
            if is_late {
                return Err(io::ErrorKind::TimedOut.into());
            }
            if !self.receive(wait)? {
                break;
            }
            is_late = wait.is_over();
        }
        Ok(())
    }

    /// With its ending. It is empty once the output has ended.
    pub fn read_line(&mut self, wait: &Wait) -> io::Result<Vec<u8>> {
        let mut searched = 0;
        self.receive_until(wait, |child| {
            let mut unsearched = child.output.range(std::mem::replace(&mut searched, child.output.len())..);
            child.output_has_ended || unsearched.any(|&byte| byte == b'\n')
        })?;
        let mut line = Vec::new();
        self.output.read_until(b'\n', &mut line).map(|_| line)
    }

    /// Closes its input, and takes in all that it writes. `None` if it had to be killed at the deadline.
    pub fn finish(&mut self, wait: &Wait) -> io::Result<Option<ExitStatus>> {
        self.input = None;
        let status = match self.receive_until(wait, |_| false) {
            Ok(()) => self.process.wait(wait)?,
            Err(error) if error.kind() == io::ErrorKind::TimedOut => None,
            Err(error) => return Err(error),
        };
        let _ = self.process.kill();
        Ok(status)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
    }
}

fn forward(pipe: impl Read + Send + 'static, chunk: fn(Vec<u8>) -> Chunk, to: SyncSender<Chunk>) -> io::Result<()> {
    let mut pipe = BufReader::with_capacity(CHUNK, pipe);
    let work = move || {
        loop {
            let bytes = pipe.fill_buf().unwrap_or_default().to_vec();
            let count = bytes.len();
            pipe.consume(count);
            if to.send(chunk(bytes)).is_err() || count == 0 {
                break;
            }
        }
    };
    thread::Builder::new().spawn(work).map(drop)
}
