//! A child process with its three streams piped.
//!
//! A thread serves each pipe, so neither side can block the other however much they write, and any wait can have a
//! deadline.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::hosts::waiting::poll_until;
use crate::value::MAX_LENGTH;

const CHUNK: usize = 64 << 10;

enum Chunk {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

/// Dropping it ends the process.
pub struct Child {
    process: process::Child,
    /// Whether it leads a process group, so that what it started can be killed with it.
    leads_group: bool,
    input: Option<Sender<Vec<u8>>>,
    /// An empty chunk ends its stream.
    chunks: Receiver<Chunk>,
    pub output: VecDeque<u8>,
    pub errors: Vec<u8>,
    output_has_ended: bool,
}

impl Child {
    pub fn start(mut command: Command, leads_group: bool) -> io::Result<Child> {
        #[cfg(unix)]
        if leads_group {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take()).zip(process.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.expect("all three are piped");
        let ((input, unwritten), (arrivals, chunks)) = (mpsc::channel::<Vec<u8>>(), mpsc::sync_channel(16));
        let (output, errors) = (VecDeque::new(), Vec::new());
        let child = Child { process, leads_group, input: Some(input), chunks, output, errors, output_has_ended: false };
        thread::Builder::new().spawn(move || unwritten.iter().try_for_each(|bytes| stdin.write_all(&bytes)))?;
        forward(stdout, Chunk::Output, arrivals.clone())?;
        forward(stderr, Chunk::Errors, arrivals)?;
        Ok(child)
    }

    /// Never waits. What a child no longer reads is lost.
    pub fn send(&mut self, bytes: Vec<u8>) {
        self.input.take_if(|input| input.send(bytes).is_err());
    }

    /// Takes in one chunk, and says whether there may be more.
    fn receive(&mut self, deadline: Option<Instant>) -> io::Result<bool> {
        let patience = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        match self.chunks.recv_timeout(patience) {
            Ok(Chunk::Output(bytes)) => {
                self.output_has_ended = bytes.is_empty();
                self.output.extend(&bytes);
            }
            Ok(Chunk::Errors(bytes)) => self.errors.extend(&bytes),
            Err(RecvTimeoutError::Disconnected) => return Ok(false),
            Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
        }
        if self.output.len() + self.errors.len() > MAX_LENGTH {
            return Err(io::Error::other(format!("it wrote more than {MAX_LENGTH} bytes")));
        }
        Ok(true)
    }

    /// Takes in chunks until `is_enough`, or both streams end. Endless output does not put the deadline off.
    fn receive_until(
        &mut self,
        deadline: Option<Instant>,
        mut is_enough: impl FnMut(&Child) -> bool,
    ) -> io::Result<()> {
        let mut is_late = false;
        while !is_enough(self) {
            if is_late {
                return Err(io::ErrorKind::TimedOut.into());
            }
            if !self.receive(deadline)? {
                break;
            }
            is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
        }
        Ok(())
    }

    /// With its ending. It is empty once the output has ended.
    pub fn read_line(&mut self, deadline: Option<Instant>) -> io::Result<Vec<u8>> {
        let mut searched = 0;
        self.receive_until(deadline, |child| {
            let mut unsearched = child.output.range(std::mem::replace(&mut searched, child.output.len())..);
            child.output_has_ended || unsearched.any(|&byte| byte == b'\n')
        })?;
        let mut line = Vec::new();
        self.output.read_until(b'\n', &mut line).map(|_| line)
    }

    /// Closes its input, and takes in all that it writes. `None` if it had to be killed at the deadline.
    pub fn finish(&mut self, deadline: Option<Instant>) -> io::Result<Option<ExitStatus>> {
        self.input = None;
        let status = match self.receive_until(deadline, |_| false).map(|()| deadline) {
            Ok(Some(deadline)) => poll_until(deadline, || self.process.try_wait())?,
            Ok(None) => Some(self.process.wait()?),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => None,
            Err(error) => return Err(error),
        };
        // The id of a process that has been waited for may be given to another.
        self.leads_group &= status.is_none();
        self.kill();
        Ok(status)
    }

    fn kill(&mut self) {
        if std::mem::take(&mut self.leads_group) {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
            }
        }
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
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
