//! The variables of one function, closure or top level.

use std::collections::HashMap;

use super::Usage;
use crate::ir::{Span, Variable};
use crate::syntax::ast::{Name, Symbol};

/// Whether `x = e` is allowed, going by the bindings that come before it in the source.
#[derive(Clone, Copy, PartialEq)]
pub enum Mutability {
    Undeclared,
    Captured,
    Immutable,
    Mutable,
}

struct Slot {
    name: Name,
    mutability: Mutability,
}

#[derive(Default)]
pub struct Scope {
    /// By [`Variable`]: the parameters, then the captures, then the rest.
    slots: Vec<Slot>,
    /// The enclosing scope's variable for each capture.
    pub captures: Vec<Variable>,
    variables: HashMap<Symbol, Variable>,
}

impl Scope {
    /// A named function has no `enclosing` scope, and so captures nothing.
    pub fn new(parameters: &[Name], usage: &Usage, enclosing: Option<&Scope>) -> Scope {
        let mut scope = Scope::default();
        for &name in parameters {
            scope.add(name, Mutability::Mutable);
        }
        if let Some(enclosing) = enclosing {
            for outer in usage.inputs.iter().filter_map(|&symbol| enclosing.variable(symbol)) {
                scope.captures.push(outer);
                scope.add(enclosing.slots[outer as usize].name, Mutability::Captured);
            }
        }
        scope.with_bindings(usage)
    }

    /// For a step of a session, which captures earlier steps' variables, each with whether it may be assigned to.
    pub fn resuming(earlier: impl Iterator<Item = (Name, bool)>, usage: &Usage) -> Scope {
        let mut scope = Scope::default();
        for (name, is_mutable) in earlier {
            if scope.variable(name.symbol).is_none() {
                scope.captures.push(scope.slots.len() as Variable);
                scope.add(name, if is_mutable { Mutability::Mutable } else { Mutability::Immutable });
            }
        }
        scope.with_bindings(usage)
    }

    fn with_bindings(mut self, usage: &Usage) -> Scope {
        for &name in &usage.bindings {
            if self.variable(name.symbol).is_none() {
                self.add(name, Mutability::Undeclared);
            }
        }
        self
    }

    pub fn variable(&self, symbol: Symbol) -> Option<Variable> {
        self.variables.get(&symbol).copied()
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.slots.iter().map(|slot| slot.name.symbol)
    }

    /// The variable's mutability so far, and where it is first bound.
    pub fn declaration(&self, variable: Variable) -> (Mutability, Span) {
        let slot = &self.slots[variable as usize];
        (slot.mutability, slot.name.span)
    }

    /// Records a binding of `symbol`, which the scope's [`Usage`] lists. Once mutable, a variable stays so.
    pub fn declare(&mut self, symbol: Symbol, mutability: Mutability) -> Variable {
        let variable = self.variables[&symbol];
        let slot = &mut self.slots[variable as usize];
        if slot.mutability != Mutability::Mutable {
            slot.mutability = mutability;
        }
        variable
    }

    fn add(&mut self, name: Name, mutability: Mutability) {
        self.variables.insert(name.symbol, self.slots.len() as Variable);
        self.slots.push(Slot { name, mutability });
    }
}
