//! Fibers: calls that can be set aside and taken up again.
//!
//! Each runs on a machine stack of its own, so it can be suspended under any mix of interpreted code, machine code
//! and hosts. A suspended stack owns values, and nothing may unwind through machine code. So a fiber that is no longer
//! wanted is resumed with [`Fault::Cancelled`], and lets go of them as it does for any error.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;
use std::time::Instant;

use corosensei::stack::DefaultStack;
use corosensei::{CoroutineResult, Yielder};
use slotmap::{DefaultKey, SlotMap};

use super::stack::MachineStack;
use super::{MAX_DEPTH, World};
use crate::budget;
use crate::code::Target;
use crate::error::{Fault, Result, fail};
use crate::value::{Closure, Value};

/// Only the pages that a fiber touches take memory, and deep calls move on to further segments.
const STACK: usize = 1 << 20;
/// What a stack counts as against a memory budget.
const STACK_CHARGE: usize = 64 << 10;
const MAX_SPARE_STACKS: usize = 64;

/// How many may be under way at once. Each takes two of the 65,530 mappings that Linux allows by default.
pub const MAX_FIBERS: usize = 30_000;
/// How many may be waiting for one another.
pub const MAX_NESTED_FIBERS: usize = 10_000;

/// The world goes along with each switch, so that the compiler knows that the other side may change it.
type Input = (*mut World, Result<Value>);
type Output = (*mut World, Step);
type Coroutine = corosensei::Coroutine<Input, Output, Result<Value>, DefaultStack>;

/// Why a fiber has stopped.
pub enum Step {
    Yielded(Value),
    /// Its deadline has passed.
    Paused,
    Returned(Value),
}

enum State {
    Fresh(Closure),
    Suspended(Coroutine),
    Running,
}

/// The right to resume a fiber. Once this is dropped, the world cancels the fiber when it next makes one.
pub struct Fiber {
    key: DefaultKey,
    abandoned: Rc<RefCell<Vec<DefaultKey>>>,
}

impl Drop for Fiber {
    fn drop(&mut self) {
        self.abandoned.borrow_mut().push(self.key);
    }
}

/// The fiber that is running now.
#[derive(Clone, Copy)]
struct Current {
    yielder: *const Yielder<Input, Output>,
    /// It cannot be suspended from under a `parallel_map` that it began.
    frozen_before: u64,
}

#[derive(Default)]
pub(crate) struct Fibers {
    /// A fiber leaves as it ends.
    alive: SlotMap<DefaultKey, State>,
    abandoned: Rc<RefCell<Vec<DefaultKey>>>,
    current: Option<Current>,
    /// When the running fiber should pause.
    deadline: Option<Instant>,
    nested: usize,
    pub(super) under_way: usize,
    spare_stacks: Vec<DefaultStack>,
}

impl World {
    pub(crate) fn new_fiber(&mut self, body: Closure) -> Fiber {
        while let Some(key) = { self.fibers.abandoned.borrow_mut().pop() } {
            self.cancel_fiber(key);
        }
        Fiber { key: self.fibers.alive.insert(State::Fresh(body)), abandoned: self.fibers.abandoned.clone() }
    }

    pub(crate) fn is_alive(&self, fiber: &Fiber) -> bool {
        self.fibers.alive.contains_key(fiber.key)
    }

    /// `input` is the argument of a fresh fiber, or else the outcome of the call that suspended it.
    pub(crate) fn resume(&mut self, fiber: &Fiber, input: Result<Value>, deadline: Option<Instant>) -> Result<Step> {
        match self.fibers.alive.get(fiber.key) {
            None => fail!("this fiber has finished, and cannot be resumed"),
            Some(State::Running) => fail!("this fiber is running already, and cannot be resumed"),
            // A fiber that is being cancelled must get through to any that it holds suspended.
            Some(_) if input.is_ok() && self.fibers.nested >= MAX_NESTED_FIBERS => {
                fail!("fibers nest more than {MAX_NESTED_FIBERS} deep; is there a recursion with no end?")
            }
            Some(State::Fresh(body)) => self.fibers.alive[fiber.key] = State::Suspended(self.start(body.clone())?),
            Some(State::Suspended(_)) => {}
        }
        self.switch_to(fiber.key, input, deadline)
    }

    fn start(&mut self, body: Closure) -> Result<Coroutine> {
        if self.fibers.under_way == MAX_FIBERS {
            fail!("more than {MAX_FIBERS} fibers cannot be under way at once");
        }
        let stack = self.fibers.spare_stacks.pop().map_or_else(|| DefaultStack::new(STACK), Ok);
        let stack = stack.or_else(|error| fail!("no memory for another fiber: {error}"))?;
        let limit = MachineStack::limit_of(&stack);
        let calls_left = if self.watch.limits_depth { self.calls_left } else { MAX_DEPTH };
        self.fibers.under_way += 1;
        budget::charge(STACK_CHARGE);
        Ok(Coroutine::with_stack(stack, move |yielder, (world, input): Input| {
            // SAFETY: the resumer lends its world until the next switch, and a world never moves.
            let world = unsafe { &mut *world };
            (world.machine_stack.limit, world.calls_left) = (limit, calls_left);
            world.fibers.current = Some(Current { yielder, frozen_before: world.frozen_before });
            let takes_input = !matches!(body.target(), Target::Function(id) if world.function(id).parameters == 0);
            world.call_closure(&body, takes_input.then_some(input?))
        }))
    }

    /// Each side of a switch keeps its own part of the world's state, and puts it back when it runs again.
    #[inline]
    fn switching<T>(&mut self, switch: impl FnOnce(*mut World) -> T) -> T {
        let own = (self.machine_stack.limit, self.calls_left, self.fibers.current);
        let result = switch(self);
        (self.machine_stack.limit, self.calls_left, self.fibers.current) = own;
        result
    }

    fn switch_to(&mut self, key: DefaultKey, input: Result<Value>, deadline: Option<Instant>) -> Result<Step> {
        let State::Suspended(mut coroutine) = mem::replace(&mut self.fibers.alive[key], State::Running) else {
            unreachable!("only a suspended fiber is switched to")
        };
        let outer_deadline = mem::replace(&mut self.fibers.deadline, deadline);
        self.fibers.nested += 1;
        let outcome = self.switching(|world| coroutine.resume((world, input)));
        self.fibers.nested -= 1;
        self.fibers.deadline = outer_deadline;
        match outcome {
            CoroutineResult::Yield((_, step)) => {
                self.fibers.alive[key] = State::Suspended(coroutine);
                Ok(step)
            }
            CoroutineResult::Return(result) => {
                self.fibers.alive.remove(key);
                self.fibers.under_way -= 1;
                budget::refund(STACK_CHARGE);
                if self.fibers.spare_stacks.len() < MAX_SPARE_STACKS {
                    self.fibers.spare_stacks.push(coroutine.into_stack());
                }
                result.map(Step::Returned)
            }
        }
    }

    /// Suspends the running fiber, and gives what it is resumed with.
    pub(crate) fn suspend(&mut self, step: Step) -> Result<Value> {
        let Some(current) = self.fibers.current.filter(|current| current.frozen_before == self.frozen_before) else {
            fail!("fiber_yield is called outside any fiber");
        };
        // SAFETY: the yielder lives at the base of the running fiber's stack, which this call is under.
        self.switching(|world| unsafe { &*current.yielder }.suspend((world, step)).1)
    }

    pub(crate) fn is_past_deadline(&self) -> bool {
        self.fibers.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// One that counts as running is held by a suspended one, and ends with that.
    fn cancel_fiber(&mut self, key: DefaultKey) {
        while let Some(State::Suspended(_)) = self.fibers.alive.get(key) {
            let _ = self.switch_to(key, Err(Fault::Cancelled.into()), None);
        }
        if let Some(State::Fresh(_)) = self.fibers.alive.get(key) {
            self.fibers.alive.remove(key);
        }
    }

    pub(super) fn cancel_fibers(&mut self) {
        Vec::from_iter(self.fibers.alive.keys()).into_iter().for_each(|key| self.cancel_fiber(key));
    }
}
