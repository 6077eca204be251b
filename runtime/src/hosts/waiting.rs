//! Waits that end at a deadline, or when their world must stop.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::budget::{self, Alarm};
use crate::world::World;

/// How long an alarm may go unnoticed.
const NAP: Duration = Duration::from_millis(10);

pub struct Wait {
    deadline: Option<Instant>,
    /// None if it can never ring.
    alarm: Option<Arc<Alarm>>,
}

impl Wait {
    pub fn new(world: &World, timeout: Option<Duration>) -> Wait {
        let alarm = world.watch.is_interruptible.then(|| world.watch.alarm.clone());
        Wait { deadline: timeout.map(|timeout| Instant::now() + timeout), alarm }
    }

    pub fn is_endless(&self) -> bool {
        self.deadline.is_none() && self.alarm.is_none()
    }

    pub fn is_over(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// How often to look at the alarm, if at all.
    pub fn nap(&self) -> Option<Duration> {
        self.alarm.as_ref().map(|_| NAP)
    }

    /// How long to block before asking again, if not for ever. Once the alarm rings this fails, and the host's error
    /// is replaced by the alarm's.
    pub fn slice(&self) -> io::Result<Option<Duration>> {
        if self.alarm.as_ref().is_some_and(|alarm| alarm.is_ringing()) {
            return Err(io::Error::other("the world is stopping"));
        }
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        Ok(left.into_iter().chain(self.nap()).min())
    }

    /// Tries often at first and then less so, until there is a result or the deadline has passed.
    pub fn poll<T>(&self, mut attempt: impl FnMut() -> io::Result<Option<T>>) -> io::Result<Option<T>> {
        let mut pause = Duration::from_micros(50);
        loop {
            let result = attempt()?;
            if result.is_some() || self.is_over() {
                return Ok(result);
            }
            thread::sleep(pause.min(self.slice()?.unwrap_or(pause)));
            pause = (pause * 2).min(Duration::from_millis(2));
        }
    }

    /// For work that cannot be interrupted. If the alarm can ring, it is done on a thread that can be left to finish.
    pub fn aside<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> io::Result<T> {
        if self.alarm.is_none() {
            return Ok(work());
        }
        budget::unmetered(|| {
            let (sender, outcome) = mpsc::channel();
            thread::Builder::new().spawn(move || sender.send(work()))?;
            loop {
                match outcome.recv_timeout(self.slice()?.unwrap_or(NAP)) {
                    Err(RecvTimeoutError::Timeout) => {}
                    outcome => return outcome.map_err(io::Error::other),
                }
            }
        })
    }
}
