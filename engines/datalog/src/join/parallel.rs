//! Running a plan on several threads.
//!
//! Workers take shares of the outermost loop in turn and send back their matches. The calling thread receives the
//! shares in order, so it sees just what it would have found alone, and stores them while the workers go on.

use std::cell::Cell;
use std::ops::Range;
use std::sync::mpsc::{SyncSender, sync_channel};

use super::run::Runner;
use super::{Join, Output, Parallelism, Scratch};
use crate::budget::{Meter, STEPS_BETWEEN_POLLS};
use crate::storage::ColumnList;
use crate::{Error, Value};

/// How many messages a worker may be ahead, which bounds memory.
const BACKLOG: usize = 16;

pub(super) struct Shares<'a> {
    join: Join<'a>,
    /// The positive atom whose rows are shared out.
    driver: usize,
    rows_each: usize,
    workers: usize,
    /// How many matches make a message.
    packet: usize,
}

enum Message {
    Matches(Vec<Vec<Value>>, usize),
    /// Lets the caller poll during a share that finds nothing.
    Steps(u64),
    Done(Result<(), Error>),
}

impl<'a> Shares<'a> {
    /// `None` if the join is too small to share.
    pub fn new(join: Join<'a>, sharing: Parallelism) -> Option<Self> {
        let (driver, matches_per_row) = join.plan.driver?;
        let rows = join.ranges[driver].len();
        let workers = sharing.threads_for((rows as f64 * matches_per_row) as usize).min(rows);
        let rows_each = ((sharing.share as f64 / matches_per_row) as usize).clamp(1, rows);
        (workers > 1).then_some(Shares { join, driver, rows_each, workers, packet: sharing.share })
    }

    fn shares(&self) -> impl Iterator<Item = Range<usize>> {
        let rows = self.join.ranges[self.driver].clone();
        rows.clone().step_by(self.rows_each).map(move |start| start..rows.end.min(start + self.rows_each))
    }

    pub fn run(&self, meter: &Meter, output: &mut Output) -> Result<(), Error> {
        std::thread::scope(|scope| {
            let start = |worker| {
                let (sender, receiver) = sync_channel(BACKLOG);
                scope.spawn(move || self.work(worker, &sender));
                receiver
            };
            // Leaving early drops these, which stops the workers at their next message.
            let receivers: Vec<_> = (0..self.workers).map(start).collect();
            for (_, receiver) in self.shares().zip(receivers.iter().cycle()) {
                for message in receiver {
                    match message {
                        Message::Matches(columns, len) => {
                            output(&columns.iter().map(|c| &c[..]).collect::<ColumnList>(), len)?
                        }
                        Message::Steps(steps) => meter.step(steps)?,
                        Message::Done(outcome) => {
                            outcome?;
                            break;
                        }
                    }
                }
            }
            Ok(())
        })
    }

    fn work(&self, worker: usize, sender: &SyncSender<Message>) -> Result<(), Error> {
        let send = |message| sender.send(message).map_err(|_| Error::Interrupted);
        let unreported = Cell::new(0);
        let poll = |steps| {
            unreported.set(unreported.get() + steps);
            if unreported.get() < 4 * STEPS_BETWEEN_POLLS { Ok(()) } else { send(Message::Steps(unreported.take())) }
        };
        let empty = || (0..self.join.plan.outputs.len()).map(|_| Vec::with_capacity(self.packet)).collect::<Vec<_>>();
        let (mut scratch, mut totals) = (Scratch::default(), Default::default());
        let mut ranges = self.join.ranges.to_vec();
        for share in self.shares().skip(worker).step_by(self.workers) {
            ranges[self.driver] = share;
            let (mut packet, mut len) = (empty(), 0);
            let mut runner = Runner::new(Join { ranges: &ranges, ..self.join }, &mut scratch, &poll);
            runner.totals = totals;
            let outcome = runner.run(&mut |columns, more| {
                if len > 0 && len + more > self.packet {
                    send(Message::Matches(std::mem::replace(&mut packet, empty()), std::mem::take(&mut len)))?;
                }
                packet.iter_mut().zip(columns).for_each(|(packet, column)| packet.extend_from_slice(column));
                len += more;
                Ok(())
            });
            totals = runner.totals;
            send(Message::Matches(packet, len))?;
            send(Message::Done(outcome))?;
        }
        Ok(())
    }
}
