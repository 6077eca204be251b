//! The one thread that rings alarms at their deadlines. It starts with the first `timeout_ms`.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::{Alarm, Cause};
use crate::error::{Result, fail};

/// A deadline, and the alarm's address to tell equal ones apart.
type Key = (Instant, usize);

struct Agenda {
    alarms: BTreeMap<Key, Arc<Alarm>>,
    /// When the thread will look next, if it has started. A later deadline need not wake it.
    next_look: Option<Instant>,
}

static AGENDA: Mutex<Agenda> = Mutex::new(Agenda { alarms: BTreeMap::new(), next_look: None });
static EARLIER_DEADLINE: Condvar = Condvar::new();

fn agenda() -> MutexGuard<'static, Agenda> {
    AGENDA.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Dropping it calls the timeout off.
pub(crate) struct Timer(Key);

impl Timer {
    pub fn start(alarm: &Arc<Alarm>, time: Duration) -> Result<Timer> {
        let (deadline, mut agenda) = (Instant::now() + time, agenda());
        if agenda.next_look.is_none() {
            thread::Builder::new().spawn(keep_time).or_else(|error| fail!("cannot start a timer: {error}"))?;
        }
        if agenda.next_look.is_none_or(|next_look| deadline < next_look) {
            agenda.next_look = Some(deadline);
            EARLIER_DEADLINE.notify_one();
        }
        if time.is_zero() {
            alarm.ring(Cause::Timeout);
        }
        let key = (deadline, Arc::as_ptr(alarm).addr());
        agenda.alarms.insert(key, alarm.clone());
        Ok(Timer(key))
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        agenda().alarms.remove(&self.0);
    }
}

fn keep_time() {
    const IDLE: Duration = Duration::from_secs(3600);
    let mut agenda = agenda();
    loop {
        let now = Instant::now();
        while let Some(due) = agenda.alarms.first_entry().filter(|first| first.key().0 <= now) {
            due.remove().ring(Cause::Timeout);
        }
        // Keeping to the look that was planned saves a run of short worlds from waking this thread for each.
        let planned = agenda.next_look.filter(|&planned| planned > now);
        let next_look = agenda.alarms.keys().map(|key| key.0).take(1).chain(planned).min().unwrap_or(now + IDLE);
        agenda.next_look = Some(next_look);
        agenda = EARLIER_DEADLINE.wait_timeout(agenda, next_look - now).unwrap_or_else(PoisonError::into_inner).0;
    }
}
