//! The ways into a function. Machine code calls a [`Version`], and each version is compiled by itself.
//!
//! An input that the caller keeps alive anyway can be *lent*: the caller takes no count for it, and the callee gives
//! none up. It was shared in any case, so no update in place is lost. A walk over a tree then counts nothing at all.

use std::cell::Cell;
use std::rc::Rc;

use pat_runtime::code::Function;

use crate::abi;
use crate::driver::Driver;

/// A bit for each input. Only inputs that go in registers can be lent.
pub type Inputs = u8;

/// The most versions of one function, so that compiling does not multiply.
const MAX_VERSIONS: usize = 4;

pub struct Version {
    /// Where to call, with this version in `rax`.
    pub entry: Cell<usize>,
    /// 1 if the function takes its closure after its parameters, and else 0.
    pub closures: u64,
    pub function: Rc<Function>,
    pub lent: Inputs,
    /// For a version that is lent something: calls left before it is compiled.
    own_countdown: Cell<u32>,
    /// Calls and iterations left before provisional code is replaced.
    pub fuel: Cell<i64>,
    /// It owns the version.
    pub driver: *const Driver,
}

impl Version {
    /// The version that is lent nothing, if the function has one yet. It is the one that the runtime calls.
    pub fn plain(function: &Function) -> Option<&Version> {
        // SAFETY: only `Versions::new` sets this, and a JIT lasts as long as the functions that it has seen.
        unsafe { (function.compiled.get() as *const Version).as_ref() }
    }

    pub fn is_compiled(&self) -> bool {
        self.entry.get() != uncompiled()
    }

    pub fn countdown(&self) -> &Cell<u32> {
        if self.lent == 0 { &self.function.countdown } else { &self.own_countdown }
    }
}

/// The entry of a version that has no machine code.
pub fn uncompiled() -> usize {
    abi::call_runtime as *const () as usize
}

/// Those of one function. The first is the plain one.
pub struct Versions(Vec<Rc<Version>>);

impl Versions {
    pub fn new(function: &Rc<Function>, driver: &Driver) -> Versions {
        let mut versions = Versions(Vec::new());
        function.compiled.set(Rc::as_ptr(&versions.add(function, 0, driver)) as usize);
        versions
    }

    fn add(&mut self, function: &Rc<Function>, lent: Inputs, driver: &Driver) -> Rc<Version> {
        self.0.push(Rc::new(Version {
            entry: uncompiled().into(),
            closures: function.has_captures.into(),
            function: function.clone(),
            lent,
            own_countdown: driver.first_offer().calls.into(),
            fuel: driver.fuel().into(),
            driver,
        }));
        self.0[self.0.len() - 1].clone()
    }

    /// The best version for a call that can lend some inputs, and whose `uncounted` ones may go either way.
    pub fn choose(&mut self, lendable: Inputs, uncounted: Inputs, driver: &Driver) -> Rc<Version> {
        let usable = self.0.iter().filter(|version| version.lent & !(lendable | uncounted) == 0);
        let rank = |version: &&Rc<Version>| ((version.lent & lendable).count_ones(), !version.lent);
        let best = usable.max_by_key(rank).expect("any call can use the plain version").clone();
        let is_good_enough = lendable & !best.lent == 0 || self.0.len() == MAX_VERSIONS;
        if is_good_enough { best } else { self.add(&best.function, lendable, driver) }
    }
}
