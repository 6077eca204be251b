//! Running a plan on several threads.
//!
//! Workers take shares of the outermost loop in turn and send back their matches. The calling thread receives the
//! shares in order, so it sees just what it would have found alone, and stores them while the workers go on.
//! While most heads are already known the workers drop those themselves, or storing would hold them all up.

use std::cell::Cell;
use std::ops::Range;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{PoisonError, RwLock};

use super::batch::BATCH;
use super::run::Runner;
use super::{Join, Matches, Output, Parallelism};
use crate::budget::{Meter, STEPS_BETWEEN_POLLS};
use crate::storage::{Selection, Set, borrow, gather};
use crate::{Error, Value};

/// How many messages a worker may be ahead, which bounds memory.
const BACKLOG: usize = 6;

/// The most matches in a message. Waking a thread costs as much as finding thousands.
const PACKET: usize = 1 << 15;

/// After a full batch of mostly new heads, this many are passed on unsifted.
const RESPITE: usize = 16;

pub(super) struct Shares<'a> {
    join: Join<'a>,
    known: &'a RwLock<Set>,
    /// The positive atom whose rows are shared out.
    driver: usize,
    rows_each: usize,
    workers: usize,
    /// How many matches make a message.
    packet: usize,
}

#[derive(Default)]
struct Packet {
    columns: Vec<Vec<Value>>,
    len: usize,
    found: usize,
    steps: u64,
}

enum Message {
    Matches(Packet),
    /// Lets the caller poll during a share that finds nothing.
    Steps(u64),
    /// Ends a share, with its last matches.
    Done(Packet, Result<(), Error>),
}

impl<'a> Shares<'a> {
    /// `None` if the join is too small to share.
    pub fn new(join: Join<'a>, known: &'a RwLock<Set>, sharing: Parallelism) -> Option<Self> {
        let (driver, estimate) = join.plan.driver?;
        let matches_per_row = estimate.max(join.work_per_row);
        let rows = join.ranges[driver].len();
        let workers = sharing.threads_for((rows as f64 * matches_per_row) as usize).min(rows);
        let rows_each = ((sharing.share as f64 / matches_per_row) as usize).clamp(1, rows);
        (workers > 1).then_some(Shares { join, known, driver, rows_each, workers, packet: PACKET.min(sharing.share) })
    }

    fn shares(&self) -> impl Iterator<Item = Range<usize>> {
        let rows = self.join.ranges[self.driver].clone();
        rows.clone().step_by(self.rows_each).map(move |start| start..rows.end.min(start + self.rows_each))
    }

    pub fn run(&self, meter: &Meter, output: &mut Output) -> Result<(), Error> {
        let mut deliver = |Packet { columns, len, found, steps }| {
            meter.step(steps)?;
            output(Matches { columns: &borrow(&columns), len, found })
        };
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
                        Message::Matches(packet) => deliver(packet)?,
                        Message::Steps(steps) => meter.step(steps)?,
                        Message::Done(packet, outcome) => {
                            deliver(packet).and(outcome)?;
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
        let (mut scratch, mut totals, mut selection, mut respite) = Default::default();
        let mut ranges = self.join.ranges.to_vec();
        for share in self.shares().skip(worker).step_by(self.workers) {
            ranges[self.driver] = share;
            let mut packet = self.packet();
            let mut runner = Runner::new(Join { ranges: &ranges, ..self.join }, &mut scratch, &poll);
            runner.totals = totals;
            let outcome = runner.run(&mut |matches| {
                if packet.len > 0 && packet.len + matches.len > self.packet {
                    send(Message::Matches(std::mem::replace(&mut packet, self.packet())))?;
                }
                self.pack(&matches, &mut packet, &mut selection, &mut respite);
                Ok(())
            });
            totals = runner.totals;
            packet.steps = unreported.take();
            send(Message::Done(packet, outcome))?;
        }
        Ok(())
    }

    fn packet(&self) -> Packet {
        Packet { columns: vec![Vec::new(); self.join.plan.outputs.len()], ..Packet::default() }
    }

    fn pack(&self, matches: &Matches, packet: &mut Packet, unknown: &mut Selection, respite: &mut usize) {
        let columns = packet.columns.iter_mut().zip(matches.columns);
        packet.found += matches.len;
        if *respite > 0 {
            *respite -= 1;
            columns.for_each(|(packed, column)| {
                packed.reserve(self.packet.saturating_sub(packed.len()));
                packed.extend_from_slice(column);
            });
            packet.len += matches.len;
            return;
        }
        let heads = &matches.columns[..self.join.plan.arity];
        self.known.read().unwrap_or_else(PoisonError::into_inner).select(heads, matches.len, false, unknown);
        columns.for_each(|(packed, column)| gather(packed, column, unknown));
        packet.len += unknown.len();
        *respite = if unknown.len() > BATCH * 3 / 4 { RESPITE } else { 0 };
    }
}
