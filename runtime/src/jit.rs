//! The one way the runtime reaches a compiler to machine code.

use std::rc::Rc;
use std::sync::Arc;

use crate::code::Function;
use crate::error::{Place, Result};
use crate::interpreter::Activation;
use crate::value::Value;
use crate::world::World;

/// Makes a JIT for each new world, on whichever thread that world lives.
pub type JitFactory = Arc<dyn Fn() -> Rc<dyn Jit> + Send + Sync>;

/// How long code is interpreted before the JIT is offered it.
#[derive(Clone, Copy)]
pub struct Patience {
    pub calls: u32,
    pub iterations: u32,
}

impl Patience {
    pub const ENDLESS: Patience = Patience { calls: u32::MAX, iterations: u32::MAX };
}

pub enum LoopOutcome {
    /// Nothing has changed.
    Declined,
    /// The function ran to its end.
    Finished(Result<Value>),
    /// The interpreter must go on with these calls, outermost first. The first replaces the one that entered.
    Left(Vec<Activation>),
}

/// A place at which hot code has been left to the interpreter.
pub struct Departure {
    pub place: Place,
    pub reason: &'static str,
    pub count: u64,
}

/// Serves one world. Code is offered whenever its countdown stands at 0, so a JIT that declines winds it up again.
pub trait Jit {
    fn patience(&self) -> Patience;

    /// Makes the call, already counted against the depth limit, and moves the arguments out; or declines.
    fn call(&self, world: &mut World, function: &Rc<Function>, arguments: &mut [Value]) -> Option<Result<Value>>;

    /// Takes over at the `Repeat` at `position`, and moves the registers out unless it declines.
    fn enter_loop(
        &self,
        world: &mut World,
        function: &Rc<Function>,
        position: usize,
        registers: &mut [Value],
    ) -> LoopOutcome;

    fn departures(&self) -> Vec<Departure>;

    /// Lines for a person to read.
    fn statistics(&self) -> String;
}
