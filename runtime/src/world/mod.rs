//! Worlds. One owns every store that a program can change, so the runtime has no global state.

mod calls;
mod capture;
mod child;
mod events;
#[cfg(feature = "native")]
mod fibers;
pub mod logic;
mod marker;
mod objects;
pub(crate) mod planning;
#[cfg(feature = "native")]
mod profile;
mod recent;
mod relink;
mod report;
mod snapshot;
mod stack;
mod streams;
mod watch;

use std::any::Any;
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

use pat_compiler::{Library, ir};

pub use calls::MAX_DEPTH;
pub use capture::Capture;
pub(crate) use child::Prepared;
pub use child::{Grant, Remains};
pub use events::Handlers;
#[cfg(feature = "native")]
pub(crate) use fibers::{Fiber, Step};
#[cfg(feature = "native")]
pub use fibers::{MAX_FIBERS, MAX_NESTED_FIBERS};
pub use marker::Marker;
pub use objects::{Amendment, ClassId, Object, Objects};
pub use snapshot::Snapshot;
pub use stack::{COMPILER_STACK, with_stack};
pub use streams::Streams;
pub use watch::{Interrupter, Watch};

use crate::code::{Code, Tables};
use crate::error::{Result, fail};
use crate::hosts::Resources;
use crate::interpreter::Stack;
use crate::jit::{Jit, JitFactory, Patience};
use crate::value::{Handle, List, Value, Vector, Vectors};
use stack::MachineStack;

/// Something outside a world that it may be allowed to touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    Files,
    Subprocess,
    Tcp,
    Environment,
}

impl Capability {
    pub const ALL: [Capability; 4] =
        [Capability::Files, Capability::Subprocess, Capability::Tcp, Capability::Environment];

    pub fn name(self) -> &'static str {
        match self {
            Capability::Files => "fs",
            Capability::Subprocess => "subprocess",
            Capability::Tcp => "tcp",
            Capability::Environment => "env",
        }
    }
}

/// What a world starts with. By default: no library, no JIT, the process's streams and every capability.
pub struct Setup {
    pub library: Arc<Library>,
    pub jit: Option<JitFactory>,
    pub arguments: Vec<String>,
    pub streams: Streams,
    pub capabilities: Vec<Capability>,
    /// Whether [`World::interrupter`] is to work.
    pub interruptible: bool,
    pub max_steps: Option<u64>,
}

impl Default for Setup {
    fn default() -> Setup {
        Setup {
            library: Arc::default(),
            jit: None,
            arguments: Vec::new(),
            streams: Streams::standard(),
            capabilities: Capability::ALL.to_vec(),
            interruptible: false,
            max_steps: None,
        }
    }
}

/// Follows a long job from outside the world.
pub trait Observer {
    /// Takes a line that says how the job is going, or `None` at its end. Gives whether it should go on.
    fn progress(&mut self, line: Option<&str>) -> bool;
}

pub struct World {
    pub observer: Option<Box<dyn Observer>>,
    pub code: Code,
    pub objects: Objects,
    pub handlers: Handlers,
    pub streams: Streams,
    pub arguments: Vec<String>,
    pub(crate) capabilities: Vec<Capability>,
    /// The code to exit with if the program ends normally.
    pub(crate) exit_code: i32,
    /// Made when it is first used.
    logic: Option<Box<logic::Logic>>,
    planning: planning::Planning,
    /// Counts the changes to what a name, method or event stands for. Machine code checks it before relying on one.
    pub epoch: u64,
    /// How many more calls may nest.
    pub calls_left: usize,
    pub watch: Watch,
    pub marker: Marker,
    pub(crate) machine_stack: MachineStack,
    pub(crate) spare_stacks: Vec<Stack>,
    /// Inside `parallel_map`: the first serial that it gave out. Nothing older may be changed. Outside it, 0.
    pub(crate) frozen_before: u64,
    pub(crate) next_serial: u64,
    vectors: Vectors,
    #[cfg(feature = "native")]
    fibers: fibers::Fibers,
    pub(crate) resources: Resources,
    pub jit_factory: Option<JitFactory>,
    jit: Option<Rc<dyn Jit>>,
}

/// Where machine code finds what it reads and writes in a world.
pub mod layout {
    pub use super::recent::{MULTIPLIER as RECENT_MULTIPLIER, OBJECT_OFFSET as RECENT_OBJECT};
    use super::{MachineStack, Object, World, offset_of};

    pub const EPOCH: usize = offset_of!(World, epoch);
    pub const CALLS_LEFT: usize = offset_of!(World, calls_left);
    pub const STEPS_LEFT: usize = offset_of!(World, watch.steps_left);
    /// A call must not start with the stack pointer below this word.
    pub const STACK_LIMIT: usize = offset_of!(World, machine_stack) + offset_of!(MachineStack, limit);
    pub const FROZEN_BEFORE: usize = offset_of!(World, frozen_before);
    pub const RECENT_START: usize = offset_of!(World, objects.recent.start);
    pub const RECENT_MASK: usize = offset_of!(World, objects.recent.mask);
    pub const OBJECT_FIELDS: usize = offset_of!(Object, fields);
    pub const OBJECT_CLASS: usize = offset_of!(Object, class);
}

impl World {
    /// Boxed, because suspended fibers point to it.
    pub fn new(setup: Setup) -> Box<World> {
        World::with_tables(setup, None)
    }

    fn with_tables(setup: Setup, spare: Option<Tables>) -> Box<World> {
        let jit = setup.jit.as_ref().map(|factory| factory());
        Box::new(World {
            observer: None,
            code: Code::new(setup.library, jit.as_ref().map_or(Patience::ENDLESS, |jit| jit.patience()), spare),
            objects: Objects::default(),
            handlers: Handlers::default(),
            streams: setup.streams,
            arguments: setup.arguments,
            capabilities: setup.capabilities,
            exit_code: 0,
            logic: None,
            planning: planning::Planning::default(),
            epoch: 0,
            calls_left: MAX_DEPTH,
            watch: Watch::new(setup.interruptible, setup.max_steps),
            machine_stack: MachineStack::default(),
            spare_stacks: Vec::new(),
            frozen_before: 0,
            next_serial: 1,
            marker: Marker::default(),
            vectors: Vectors::default(),
            #[cfg(feature = "native")]
            fibers: fibers::Fibers::default(),
            resources: Resources::default(),
            jit_factory: setup.jit,
            jit,
        })
    }

    /// Runs a program that the compiler made or verified. Its public functions can then be called by name.
    pub fn run(&mut self, program: Arc<ir::Program>) -> Result<Value> {
        self.epoch += 1;
        let main = self.code.load(program, true);
        self.call_function(main, &mut [])
    }

    /// For a process that is about to exit, and need not spend time on freeing code.
    pub fn leak_code(&self) {
        self.code.leak();
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    #[inline]
    pub(crate) fn has_jit(&self) -> bool {
        self.jit.is_some()
    }

    #[inline]
    pub fn jit(&self) -> Option<Rc<dyn Jit>> {
        self.jit.clone()
    }

    /// What the JIT has done, for a person to read.
    pub fn statistics(&self) -> String {
        self.jit.as_ref().map_or_else(|| "the JIT is off\n".to_owned(), |jit| jit.statistics())
    }

    /// Whether it is inside `parallel_map`, and so may not change.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.frozen_before != 0
    }

    /// Refuses a change to the world from inside `parallel_map`. `change` completes "cannot ...".
    #[inline]
    pub(crate) fn check_writable(&self, change: &str) -> Result<()> {
        if self.is_frozen() {
            fail!("a function under parallel_map cannot {change}");
        }
        Ok(())
    }

    /// The same, for a change to the vec or handle with this serial.
    #[inline]
    pub(crate) fn check_own(&self, serial: u64) -> Result<()> {
        if serial < self.frozen_before {
            fail!("a function under parallel_map cannot change a handle that it did not make");
        }
        Ok(())
    }

    fn serial(&mut self) -> u64 {
        self.next_serial += 1;
        self.next_serial - 1
    }

    /// `kind` is what `type_of` gives.
    pub fn new_handle(&mut self, kind: &'static str, state: impl Any) -> Handle {
        Handle::new(kind, self.serial(), state)
    }

    pub fn new_vector(&mut self, items: List) -> Vector {
        let serial = self.serial();
        self.vectors.create(serial, items)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        #[cfg(feature = "native")]
        self.cancel_fibers();
        self.vectors.empty_all();
    }
}
