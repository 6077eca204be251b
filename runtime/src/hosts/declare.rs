//! How a plain Rust function becomes a host function.
//!
//! Its parameter types say what it accepts, so checks, argument counts and the reference page all follow from the one
//! declaration. It may take `&mut World` first, and may return anything that makes a value, or a `Result` of that.
//!
//! A host owns its arguments. One that a program passes for the last time is therefore unique, and can be updated in
//! place.

use smallvec::SmallVec;

use crate::budget;
use crate::error::{Error, Fault, Result, Returned, fail};
use crate::number::Number;
use crate::value::{Closure, Handle, Kind, List, Map, Set, Text, Value, Vector};
use crate::world::{Capability, World};

pub struct Host {
    pub name: &'static str,
    pub parameter_names: &'static [&'static str],
    pub parameters: &'static [Parameter],
    pub capability: Option<Capability>,
    /// If not, it cannot call a function or change an object.
    pub takes_world: bool,
    /// One line for the reference page.
    pub summary: &'static str,
    pub entry: Entry,
}

/// Calls a host with this many arguments, which it moves out whether or not it succeeds. Machine code calls this.
pub type Entry = unsafe extern "C" fn(&Host, &mut World, *mut Value, usize) -> Returned;

#[derive(Clone, Copy)]
pub struct Parameter {
    /// As a message says it: "a list".
    pub description: &'static str,
    pub count: Count,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    Rest,
}

/// Declares a host: `host!(list_push(xs, v), "A summary.")`, or `host!("$name" = function(x), "A summary.")`.
macro_rules! host {
    ($function:ident $parameters:tt, $summary:literal) => {
        $crate::hosts::host!(@stringify!($function), $function $parameters, $summary)
    };
    ($name:literal = $function:ident $parameters:tt, $summary:literal) => {
        $crate::hosts::host!(@$name, $function $parameters, $summary)
    };
    (@$name:expr, $function:ident($($parameter:ident),*), $summary:literal) => {
        $crate::hosts::Host::new($name, &[$(stringify!($parameter)),*], $summary, &$function, {
            unsafe extern "C" fn host_entry(
                host: &$crate::hosts::Host,
                world: &mut $crate::World,
                arguments: *mut $crate::Value,
                count: usize,
            ) -> $crate::error::Returned {
                // SAFETY: an entry's caller lends it that many arguments.
                host.enter(&$function, world, unsafe { std::slice::from_raw_parts_mut(arguments, count) })
            }
            host_entry
        })
    };
}
pub(crate) use host;

impl Host {
    pub const fn new<F: HostFunction<Shape>, Shape>(
        name: &'static str,
        parameter_names: &'static [&'static str],
        summary: &'static str,
        _function: &F,
        entry: Entry,
    ) -> Host {
        assert!(parameter_names.len() == F::PARAMETERS.len(), "a host names each of its parameters");
        Host {
            name,
            parameter_names,
            parameters: F::PARAMETERS,
            capability: None,
            takes_world: F::TAKES_WORLD,
            summary,
            entry,
        }
    }

    pub const fn needs(self, capability: Capability) -> Host {
        Host { capability: Some(capability), ..self }
    }

    /// A call with its parameters named: `print(x?)`.
    pub fn usage(&self) -> String {
        let parameters =
            self.parameter_names.iter().zip(self.parameters).map(|(name, parameter)| match parameter.count {
                Count::One => (*name).to_owned(),
                Count::Optional => format!("{name}?"),
                Count::Rest => format!("{name}..."),
            });
        format!("{}({})", self.name, Vec::from_iter(parameters).join(", "))
    }

    pub fn min_arguments(&self) -> usize {
        self.parameters.iter().filter(|parameter| parameter.count == Count::One).count()
    }

    pub fn max_arguments(&self) -> Option<usize> {
        self.parameters.iter().all(|parameter| parameter.count != Count::Rest).then_some(self.parameters.len())
    }

    /// The count of arguments must fit. Afterwards they are all unit, whether or not the call succeeded.
    #[inline]
    pub fn call(&self, world: &mut World, arguments: &mut [Value]) -> Result<Value> {
        // SAFETY: these are the arguments and their count, and what comes back is read once.
        let returned = unsafe { (self.entry)(self, world, arguments.as_mut_ptr(), arguments.len()).into_result() };
        returned.expect("a host gives a value or an error")
    }

    /// The body of every [`Entry`].
    #[inline(always)]
    pub(super) fn enter<F: HostFunction<Shape>, Shape>(
        &self,
        function: &F,
        world: &mut World,
        arguments: &mut [Value],
    ) -> Returned {
        let result = match self.capability {
            Some(capability) if !world.has(capability) => self.refuse(capability),
            // A host is not a step, but a world that must stop has no further effect.
            _ => budget::check().and_then(|()| function.run(self, world, arguments)),
        };
        result.map_err(|error| abandon(world, arguments, error)).into()
    }

    #[cold]
    fn refuse(&self, capability: Capability) -> Result<Value> {
        fail!("{} needs the \"{}\" capability, which this world lacks", self.name, capability.name())
    }

    #[cold]
    fn wrong_argument(&self, position: usize, found: &Value) -> Error {
        let (name, wanted) = (self.parameter_names[position], self.parameters[position].description);
        Error::raised(format!("{} needs {wanted} for `{name}`, but got {}", self.name, found.describe()))
    }
}

/// A host that gives up at the alarm may do so with any error. The alarm's is the true one.
#[cold]
fn abandon(world: &World, arguments: &mut [Value], error: Error) -> Error {
    arguments.fill(Value::UNIT);
    world.poll().err().filter(|_| matches!(error.fault(), Fault::Raised(_))).unwrap_or(error)
}

/// A type that one argument can be read as.
pub trait FromValue: Sized {
    /// As a message says it: "a list".
    const DESCRIPTION: &'static str;

    /// Gives the value back if it does not fit.
    fn from_value(value: Value) -> std::result::Result<Self, Value>;
}

impl FromValue for Value {
    const DESCRIPTION: &'static str = "any value";

    #[inline]
    fn from_value(value: Value) -> std::result::Result<Value, Value> {
        Ok(value)
    }
}

macro_rules! from_kinds {
    ($($kind:ty),*) => {$(
        impl FromValue for $kind {
            const DESCRIPTION: &'static str = <$kind as Kind>::DESCRIPTION;

            #[inline]
            fn from_value(value: Value) -> std::result::Result<$kind, Value> {
                value.cast()
            }
        }
    )*};
}
from_kinds!(Text, List, Set, Map, Closure, Vector, Handle);

/// A whole float counts too, since `floor` of a float is one.
impl FromValue for i64 {
    const DESCRIPTION: &'static str = "a 64-bit integer";

    #[inline]
    fn from_value(value: Value) -> std::result::Result<i64, Value> {
        let whole = || value.as_float().map(|float| float as i64).filter(|&whole| Value::from(whole) == value);
        value.as_int().or_else(whole).ok_or(value)
    }
}

/// An index, count or character code, truncated.
impl FromValue for usize {
    const DESCRIPTION: &'static str = "a number from 0 up";

    #[inline]
    fn from_value(value: Value) -> std::result::Result<usize, Value> {
        let plain = value.as_int().and_then(|integer| usize::try_from(integer).ok());
        plain.or_else(|| Number::of(&value)?.to_index()).ok_or(value)
    }
}

impl FromValue for f64 {
    const DESCRIPTION: &'static str = "a real number";

    #[inline]
    fn from_value(value: Value) -> std::result::Result<f64, Value> {
        Number::of(&value).and_then(Number::to_float).ok_or(value)
    }
}

/// All the remaining arguments.
pub struct Rest<T = Value>(pub SmallVec<[T; 6]>);

/// A type that a host's parameter can have.
pub trait FromArguments: Sized {
    const PARAMETER: Parameter;

    fn from_arguments(arguments: &mut [Value], position: usize) -> std::result::Result<Self, Value>;
}

impl<T: FromValue> FromArguments for T {
    const PARAMETER: Parameter = Parameter { description: T::DESCRIPTION, count: Count::One };

    #[inline]
    fn from_arguments(arguments: &mut [Value], position: usize) -> std::result::Result<T, Value> {
        T::from_value(arguments[position].take())
    }
}

impl<T: FromValue> FromArguments for Option<T> {
    const PARAMETER: Parameter = Parameter { description: T::DESCRIPTION, count: Count::Optional };

    #[inline]
    fn from_arguments(arguments: &mut [Value], position: usize) -> std::result::Result<Option<T>, Value> {
        arguments.get_mut(position).map(|argument| T::from_value(argument.take())).transpose()
    }
}

impl<T: FromValue> FromArguments for Rest<T> {
    const PARAMETER: Parameter = Parameter { description: T::DESCRIPTION, count: Count::Rest };

    #[inline]
    fn from_arguments(arguments: &mut [Value], position: usize) -> std::result::Result<Rest<T>, Value> {
        let rest = arguments.iter_mut().skip(position);
        rest.map(|argument| T::from_value(argument.take())).collect::<std::result::Result<_, _>>().map(Rest)
    }
}

/// A type that a host can return.
pub trait Outcome {
    fn into_result(self) -> Result<Value>;
}

impl<T: Into<Value>> Outcome for T {
    #[inline]
    fn into_result(self) -> Result<Value> {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Outcome for Result<T> {
    #[inline]
    fn into_result(self) -> Result<Value> {
        self.map(T::into)
    }
}

/// A Rust function that can be a host. `Shape` only keeps the implementations apart.
pub trait HostFunction<Shape> {
    const PARAMETERS: &'static [Parameter];
    const TAKES_WORLD: bool;

    fn run(&self, host: &Host, world: &mut World, arguments: &mut [Value]) -> Result<Value>;
}

macro_rules! host_functions {
    ($($type:ident $position:literal),*) => {
        impl<F: Fn(&mut World, $($type),*) -> R, R: Outcome, $($type: FromArguments),*> HostFunction<(World, $($type,)*)>
            for F
        {
            const PARAMETERS: &'static [Parameter] = &[$($type::PARAMETER),*];
            const TAKES_WORLD: bool = true;

            #[inline]
            fn run(&self, _host: &Host, world: &mut World, _arguments: &mut [Value]) -> Result<Value> {
                self(world, $(host_functions!(@read $type $position _host _arguments)),*).into_result()
            }
        }

        impl<F: Fn($($type),*) -> R, R: Outcome, $($type: FromArguments),*> HostFunction<((), $($type,)*)> for F {
            const PARAMETERS: &'static [Parameter] = &[$($type::PARAMETER),*];
            const TAKES_WORLD: bool = false;

            #[inline]
            fn run(&self, _host: &Host, _: &mut World, _arguments: &mut [Value]) -> Result<Value> {
                self($(host_functions!(@read $type $position _host _arguments)),*).into_result()
            }
        }
    };
    (@read $type:ident $position:literal $host:ident $arguments:ident) => {
        $type::from_arguments($arguments, $position).map_err(|found| $host.wrong_argument($position, &found))?
    };
}
host_functions!();
host_functions!(A 0);
host_functions!(A 0, B 1);
host_functions!(A 0, B 1, C 2);
host_functions!(A 0, B 1, C 2, D 3);
host_functions!(A 0, B 1, C 2, D 3, E 4);
host_functions!(A 0, B 1, C 2, D 3, E 4, G 5, H 6);
