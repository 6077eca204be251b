//! Starts bytecode and machine code afresh once a session has replaced something that they took for fixed.
//!
//! Both are made lazily from the IR, so this costs only what is run again. It happens between statements, when the
//! only calls under way are those of suspended fibers. They finish on the old code, which is kept for them.

use std::mem;

use super::World;

impl World {
    /// Nothing may be running.
    pub(crate) fn relink_if_stale(&mut self) {
        if !mem::take(&mut self.code.is_stale) {
            return;
        }
        let jit = mem::replace(&mut self.jit, self.jit_factory.as_ref().map(|factory| factory()));
        let functions = self.code.take_functions();
        self.code.retired.push(Box::new((jit, functions)));
        self.epoch += 1;
        if !self.has_suspended_calls() {
            self.code.retired.clear();
        }
    }

    pub(crate) fn has_suspended_calls(&self) -> bool {
        #[cfg(feature = "native")]
        return self.fibers.under_way > 0;
        #[cfg(not(feature = "native"))]
        false
    }
}
