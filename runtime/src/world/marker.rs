//! Both tiers say which function is running, so that a profile can sample it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::code::FunctionId;

/// The running function and its tier, where another thread can see them.
#[derive(Default)]
pub struct Marker {
    pub(super) word: Arc<AtomicU32>,
    pub(super) is_sampled: bool,
}

impl Marker {
    pub fn encode(function: FunctionId, is_machine_code: bool) -> u32 {
        (function.0 + 1) << 1 | u32::from(is_machine_code)
    }

    #[inline]
    pub(crate) fn interpreting(&self, function: FunctionId) {
        self.word.store(Marker::encode(function, false), Ordering::Relaxed);
    }

    /// Where machine code must write, if anybody is looking.
    pub fn address(&self) -> Option<*mut u32> {
        self.is_sampled.then(|| self.word.as_ptr())
    }
}
