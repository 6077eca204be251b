//! The machine's stack, which grows a segment at a time so that no depth of calls can overflow it.

#[cfg(feature = "native")]
use corosensei::stack::{DefaultStack, Stack};

use super::World;
use crate::error::Result;

/// Enough for a pass that recurses over a function's IR.
pub const COMPILER_STACK: usize = 12 << 20;

/// What stays free below the limit, for a host or a frame of machine code to use without asking.
#[cfg(feature = "native")]
const RED_ZONE: usize = 256 << 10;
#[cfg(feature = "native")]
const SEGMENT: usize = 32 << 20;
/// What a full stack counts as against a memory budget: the size of the smallest, which is a fiber's.
#[cfg(feature = "native")]
const FULL_STACK_CHARGE: usize = 1 << 20;

pub(crate) struct MachineStack {
    /// A call that would start below this address moves to a new segment. The first always does.
    pub limit: usize,
    #[cfg(feature = "native")]
    spare: Vec<DefaultStack>,
}

impl Default for MachineStack {
    fn default() -> MachineStack {
        MachineStack {
            limit: usize::MAX,
            #[cfg(feature = "native")]
            spare: Vec::new(),
        }
    }
}

#[cfg(feature = "native")]
impl MachineStack {
    /// The limit to use while running on this stack.
    pub fn limit_of(stack: &impl Stack) -> usize {
        stack.limit().get() + RED_ZONE
    }
}

#[cfg(feature = "native")]
impl World {
    /// Runs `work` with at least this many bytes of stack, besides the red zone. They must fit a segment.
    #[inline]
    pub fn with_room<T>(&mut self, bytes: usize, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        let here = 0_u8;
        let has_room = (&raw const here as usize).saturating_sub(bytes) >= self.machine_stack.limit;
        if has_room { work(self) } else { self.on_new_segment(bytes, work) }
    }

    #[cold]
    fn on_new_segment<T>(&mut self, bytes: usize, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        let segment = self.machine_stack.spare.pop().map_or_else(|| DefaultStack::new(SEGMENT), Ok);
        let mut segment =
            segment.map_err(|error| crate::Error::raised(format!("no memory for more calls: {error}")))?;
        let outer = std::mem::replace(&mut self.machine_stack.limit, MachineStack::limit_of(&segment));
        // Calls that asked for no room have filled the stack that they leave.
        let charge = if bytes == 0 { FULL_STACK_CHARGE } else { 0 };
        crate::budget::charge(charge);
        let result = corosensei::on_stack(&mut segment, || work(self));
        crate::budget::refund(charge);
        self.machine_stack.limit = outer;
        self.machine_stack.spare.push(segment);
        result
    }
}

#[cfg(not(feature = "native"))]
impl World {
    /// There is only the one stack here.
    pub fn with_room<T>(&mut self, _bytes: usize, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        work(self)
    }
}

/// Runs `work` on a stack of its own, if the platform can make one.
#[cfg_attr(not(feature = "native"), expect(unused_variables))]
pub fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    #[cfg(feature = "native")]
    if let Ok(stack) = DefaultStack::new(bytes) {
        return corosensei::on_stack(stack, work);
    }
    work()
}
