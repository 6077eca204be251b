//! A worker's processes and pipes.
//!
//! ```text
//! pat ── a pipe that is never written ──▶ keeper ┐
//!     ◀─ stdin, stdout, stderr, channel ─▶ worker ├ one process group
//!                          whatever it starts ┘
//! ```
//!
//! The keeper is a shell that waits for its pipe to close, and then kills the group. The system closes the pipe however
//! `pat` ends, so not even `kill -9` leaves a worker behind.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::process::{Pid, Signal, kill_process_group};

use super::News;

const CHANNEL: i32 = 3;
const MAX_OUTPUT: usize = 64 << 20;
/// How much is kept of what a worker with a channel prints. It serves only to explain a crash.
const KEPT_NOISE: usize = 16 << 10;
/// The most that is read at once, so that endless output cannot put a deadline off.
const GULP: u64 = 1 << 20;
/// An exit is not an event that `poll` can wait for, so it is looked for this often, and sooner once pipes close.
const LONGEST_NAP: Duration = Duration::from_millis(20);
const SHORTEST_NAP: Duration = Duration::from_micros(50);

#[derive(Default)]
struct Inflow {
    pipe: Option<File>,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Outflow {
    pipe: Option<File>,
    unsent: VecDeque<u8>,
}

/// Dropping it kills the whole group.
struct Keeper(Child);

pub struct Worker {
    /// `None` once the worker is stopped.
    keeper: Option<Keeper>,
    process: Child,
    status: Option<ExitStatus>,
    has_channel: bool,
    stdin: Outflow,
    requests: Outflow,
    stdout: Inflow,
    stderr: Inflow,
    replies: Inflow,
    /// How many bytes of the replies are known to hold no line ending.
    searched: usize,
    silent_since: Option<Instant>,
}

fn unblocked(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let file = pipe.map(|pipe| File::from(pipe.into()));
    file.as_ref().map(|file| ioctl_fionbio(file, true)).transpose()?;
    Ok(file)
}

impl Inflow {
    fn fill(&mut self) {
        let Some(pipe) = &self.pipe else { return };
        match pipe.take(GULP).read_to_end(&mut self.bytes) {
            Ok(count) if count as u64 == GULP => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => self.pipe = None,
        }
    }
}

impl Outflow {
    /// What a worker no longer reads is lost.
    fn drain(&mut self) {
        while let Some(mut pipe) = self.pipe.as_ref().filter(|_| !self.unsent.is_empty()) {
            match pipe.write(self.unsent.as_slices().0) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return,
                Err(_) => *self = Outflow::default(),
            }
        }
    }
}

impl Keeper {
    fn start() -> io::Result<Keeper> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read _; kill -s KILL 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Keeper)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        // Until the keeper is waited for, no other group can be given its id.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

impl Worker {
    pub fn start(mut command: Command, input: Vec<u8>, has_channel: bool) -> io::Result<Worker> {
        let keeper = Keeper::start()?;
        command.process_group(Pid::from_child(&keeper.0).as_raw_pid());
        let (ours, theirs) = has_channel.then(UnixStream::pair).transpose()?.unzip();
        if let Some(theirs) = theirs {
            let mapping = FdMapping { parent_fd: theirs.into(), child_fd: CHANNEL };
            command.fd_mappings(vec![mapping]).map_err(io::Error::other)?;
        }
        let channel = unblocked(ours)?;
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        Ok(Worker {
            stdin: Outflow { pipe: unblocked(process.stdin.take())?, unsent: input.into() },
            requests: Outflow { pipe: channel.as_ref().map(File::try_clone).transpose()?, ..Outflow::default() },
            stdout: Inflow { pipe: unblocked(process.stdout.take())?, ..Inflow::default() },
            stderr: Inflow { pipe: unblocked(process.stderr.take())?, ..Inflow::default() },
            replies: Inflow { pipe: channel, ..Inflow::default() },
            keeper: Some(keeper),
            process,
            status: None,
            has_channel,
            searched: 0,
            silent_since: None,
        })
    }

    pub fn send(&mut self, line: &str) {
        self.requests.unsent.extend(line.bytes().chain([b'\n']));
        self.requests.drain();
    }

    /// Moves whatever bytes can be moved without waiting, and says whether there is news.
    pub fn exchange(&mut self) -> io::Result<bool> {
        // This comes first so that, if it has exited, all that it wrote is read below.
        self.status = self.process.try_wait()?;
        self.requests.drain();
        self.stdin.drain();
        self.stdin.pipe.take_if(|_| self.stdin.unsent.is_empty());
        self.replies.fill();
        for output in [&mut self.stdout, &mut self.stderr] {
            output.fill();
            if self.has_channel {
                output.bytes.drain(..output.bytes.len().saturating_sub(KEPT_NOISE));
            }
        }
        if self.has_flooded() {
            self.stop();
        }
        if self.is_silent() {
            self.silent_since.get_or_insert_with(Instant::now);
        }
        Ok(self.line_length().is_some() || self.has_ended())
    }

    pub(super) fn news(&mut self) -> News<'_> {
        if let Some(length) = self.line_length() {
            self.searched = 0;
            return News::Line(self.replies.bytes.drain(..length).collect());
        }
        let Some(status) = self.status.filter(|_| self.has_ended()) else { return News::Busy };
        let (stdout, stderr) = (&self.stdout.bytes, &self.stderr.bytes);
        News::Ended { code: status.code(), signal: status.signal(), stdout, stderr, flooded: self.has_flooded() }
    }

    pub fn stop(&mut self) {
        self.keeper = None;
        // It may have left the group.
        self.status = self.process.kill().and_then(|()| self.process.wait()).ok();
        (self.stdin, self.requests) = Default::default();
        (self.stdout.pipe, self.stderr.pipe, self.replies.pipe) = (None, None, None);
    }

    fn inflows(&self) -> [&Inflow; 3] {
        [&self.stdout, &self.stderr, &self.replies]
    }

    fn line_length(&mut self) -> Option<usize> {
        let unsearched = &self.replies.bytes[self.searched..];
        self.searched += unsearched.iter().take_while(|&&byte| byte != b'\n').count();
        (self.searched < self.replies.bytes.len()).then_some(self.searched + 1)
    }

    fn has_flooded(&self) -> bool {
        self.inflows().iter().any(|inflow| inflow.bytes.len() > MAX_OUTPUT)
    }

    fn is_silent(&self) -> bool {
        self.inflows().iter().all(|inflow| inflow.pipe.is_none())
    }

    /// A command's output is its result, and may be finished by a process that it started.
    fn has_ended(&self) -> bool {
        self.status.is_some() && (self.has_channel || self.is_silent())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Returns when an exchange may get further, or patience runs out.
pub fn sleep<'a>(workers: impl Iterator<Item = &'a Worker>, patience: Duration) -> io::Result<()> {
    let (mut pipes, mut nap) = (Vec::new(), patience.min(LONGEST_NAP));
    for worker in workers {
        let readable = worker.inflows().into_iter().flat_map(|inflow| &inflow.pipe);
        pipes.extend(readable.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        let writable = [&worker.stdin, &worker.requests].into_iter().filter(|outflow| !outflow.unsent.is_empty());
        pipes.extend(writable.flat_map(|outflow| &outflow.pipe).map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
        nap = worker.silent_since.map_or(nap, |since| nap.min(since.elapsed() / 4 + SHORTEST_NAP));
    }
    match poll(&mut pipes, Some(&Timespec::try_from(nap).map_err(io::Error::other)?)) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
