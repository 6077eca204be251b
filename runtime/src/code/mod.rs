//! The code that a world has loaded: its functions, their names and the constants they share.
//!
//! Nothing is unloaded while any call is under way, so both tiers may hold plain pointers to functions and constants.

mod function;
mod session;
mod variables;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use pat_compiler::ir::{self, Span};
use pat_compiler::{Library, Location};

pub use function::{Function, FunctionId, Target};

use crate::bytecode::{self, Bytecode};
use crate::error::Result;
use crate::hosts;
use crate::jit::Patience;
use crate::value::{Closure, Value};
use function::Source;
use variables::Variables;

/// A program, and where its functions and globals start in the world's numbering.
#[derive(Clone)]
pub struct Unit {
    pub program: Arc<ir::Program>,
    pub first_function: u32,
    pub first_global: u32,
    /// Whether its public functions can be called by name.
    pub named: bool,
}

/// The tables that are as long as the library, both blank. One child world hands them on to the next.
pub(crate) struct Tables(Vec<Option<Rc<Function>>>, Vec<Value>);

/// A table with room for a program's entries too. Pages that are never touched cost nothing, and a copy would.
fn roomy<T: Clone>(blank: T, length: usize) -> Vec<T> {
    let mut table = Vec::with_capacity(2 * length);
    table.resize(length, blank);
    table
}

pub struct Code {
    pub library: Arc<Library>,
    patience: Patience,
    units: Vec<Unit>,
    /// Each is made when it is first referred to.
    functions: Vec<Option<Rc<Function>>>,
    /// Those that have been made.
    instantiated: Vec<FunctionId>,
    globals: Vec<Value>,
    /// The programs' public functions, and whichever others have been asked for by name.
    names: HashMap<Value, Closure>,
    constants: HashSet<Value>,
    variables: Variables,
    /// Whether a session has replaced a function or a global since the world was last relinked.
    pub(crate) is_stale: bool,
    /// Replaced code and globals that a suspended fiber may still point to.
    pub(crate) retired: Vec<Box<dyn Any>>,
    pub(crate) spare_tables: Option<Tables>,
}

impl Code {
    pub(crate) fn new(library: Arc<Library>, patience: Patience, spare: Option<Tables>) -> Code {
        let blank = || Tables(roomy(None, library.function_count()), roomy(Value::UNBOUND, library.global_count()));
        let Tables(functions, globals) = spare.unwrap_or_else(blank);
        Code {
            units: Vec::new(),
            functions,
            globals,
            names: HashMap::new(),
            constants: HashSet::new(),
            instantiated: Vec::new(),
            variables: Variables::new(),
            is_stale: false,
            retired: Vec::new(),
            spare_tables: None,
            library,
            patience,
        }
    }

    /// Adds a program that the compiler made or verified, and gives its first function.
    pub(crate) fn load(&mut self, program: Arc<ir::Program>, named: bool) -> FunctionId {
        let (first_function, first_global) = (self.functions.len() as u32, self.globals.len() as u32);
        self.functions.resize(self.functions.len() + program.functions.len(), None);
        self.globals.resize(self.globals.len() + program.globals.len(), Value::UNBOUND);
        for (function, id) in program.functions.iter().zip(first_function..) {
            if named && function.public && function.captures == 0 {
                let name = self.intern(function.name.as_str().into());
                self.names.insert(name, Closure::of(Target::Function(FunctionId(id))));
            }
        }
        self.units.push(Unit { program, first_function, first_global, named });
        FunctionId(first_function)
    }

    /// In the order loaded.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    #[inline]
    pub fn function(&mut self, id: FunctionId) -> &Rc<Function> {
        if self.functions[id.0 as usize].is_none() {
            self.instantiate(id);
        }
        self.functions[id.0 as usize].as_ref().expect("it has just been made")
    }

    /// The function, if it has been referred to.
    #[inline]
    pub fn made(&self, id: FunctionId) -> Option<&Function> {
        self.functions.get(id.0 as usize)?.as_deref()
    }

    #[cold]
    fn instantiate(&mut self, id: FunctionId) {
        let source = match self.units[..self.units.partition_point(|unit| unit.first_function <= id.0)].last() {
            Some(unit) => Source::Program(unit.clone(), (id.0 - unit.first_function) as usize),
            None => Source::Library(self.library.function(id.0)),
        };
        let function = Function::new(id, source);
        function.countdown.set(self.patience_with(&function).calls);
        self.functions[id.0 as usize] = Some(Rc::new(function));
        self.instantiated.push(id);
    }

    /// Code is generated in order to be run often, so it is offered to the JIT sooner.
    pub(crate) fn patience_with(&self, function: &Function) -> Patience {
        let haste = if function.unit().is_some_and(|unit| unit.program.files.is_empty()) { 8 } else { 1 };
        Patience { calls: self.patience.calls.div_ceil(haste), iterations: self.patience.iterations.div_ceil(haste) }
    }

    /// Keeps the functions from ever being freed.
    pub(crate) fn leak(&self) {
        std::mem::forget(self.units.clone());
        self.functions.iter().flatten().cloned().for_each(std::mem::forget);
    }

    /// Each is made again, with no bytecode, when it is next referred to.
    pub(crate) fn take_functions(&mut self) -> Vec<Rc<Function>> {
        self.instantiated.drain(..).filter_map(|id| self.functions[id.0 as usize].take()).collect()
    }

    /// No code can run after this.
    pub(crate) fn take_tables(&mut self) -> Tables {
        let (functions, globals) = (self.library.function_count(), self.library.global_count());
        self.globals.truncate(globals);
        // Only the library's own functions bind its globals.
        if self.take_functions().iter().any(|function| function.unit().is_none()) {
            self.globals.fill(Value::UNBOUND);
        }
        self.functions.truncate(functions);
        Tables(std::mem::take(&mut self.functions), std::mem::take(&mut self.globals))
    }

    pub(crate) fn generate<'f>(&mut self, function: &'f Function) -> Result<&'f Bytecode> {
        let generated = bytecode::generate(function, self)?;
        Ok(function.bytecode.get_or_init(|| generated))
    }

    /// A program's function, or else the library's, or else a host.
    #[inline]
    pub fn named(&mut self, name: &Value) -> Option<Closure> {
        self.names.get(name).cloned().or_else(|| {
            let text = name.as_str().filter(|text| !text.starts_with('$'))?;
            let bundled = self.library.function_named(text).map(|index| Target::Function(FunctionId(index)));
            let closure = Closure::of(bundled.or_else(|| hosts::find(text).map(Target::Host))?);
            self.names.insert(name.clone(), closure.clone());
            Some(closure)
        })
    }

    /// Every name that [`Code::named`] knows.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let hosts = hosts::signatures().iter().map(|host| host.name).filter(|name| !name.starts_with('$'));
        self.names.keys().filter_map(Value::as_str).chain(self.library.public_names()).chain(hosts)
    }

    /// The one copy of a text or a set of texts, so that equal constants are identical.
    pub fn intern(&mut self, constant: Value) -> Value {
        if constant.tag().is_heap() { self.constants.get_or_insert(constant).clone() } else { constant }
    }

    /// By slot. Each is bound at most once, until the world is relinked.
    #[inline]
    pub fn globals(&self) -> &[Value] {
        &self.globals
    }

    pub(crate) fn globals_mut(&mut self) -> &mut [Value] {
        &mut self.globals
    }

    /// The name of a global, and the function that computes it on first use, if any does.
    pub(crate) fn describe_global(&self, slot: u32) -> (String, Option<FunctionId>) {
        let (global, first_function) = match self.units.iter().rfind(|unit| unit.first_global <= slot) {
            Some(unit) => (unit.program.globals[(slot - unit.first_global) as usize].clone(), unit.first_function),
            None => (self.library.global(slot), 0),
        };
        (global.name, global.initializer.map(|index| FunctionId(first_function + index)))
    }

    pub fn locate(&self, function: &Function, span: Span) -> Option<Location> {
        function.unit().map_or_else(|| self.library.locate(span), |unit| unit.program.locate(span))
    }
}
