//! A deadline for what the standard library can only wait for without one.

use std::io;
use std::time::{Duration, Instant};

/// Tries often at first and then less so, until there is a result or the deadline has passed.
pub fn poll_until<T>(deadline: Instant, mut attempt: impl FnMut() -> io::Result<Option<T>>) -> io::Result<Option<T>> {
    let mut pause = Duration::from_micros(50);
    loop {
        let (result, left) = (attempt()?, deadline.saturating_duration_since(Instant::now()));
        if result.is_some() || left.is_zero() {
            return Ok(result);
        }
        std::thread::sleep(pause.min(left));
        pause = (pause * 2).min(Duration::from_millis(2));
    }
}
