//! The choice between the interpreter and the JIT's modes.

use std::env;

use clap::{Arg, ArgMatches};
use pat_runtime::JitFactory;

use crate::arguments::flag;
use crate::failure::Failure;

/// Stands in for `--jit-mode`, and reaches every `pat` that this one starts.
const MODE_VARIABLE: &str = "PAT_JIT_MODE";

const MODES: [(&str, Tier); 3] =
    [("adaptive", Tier::Adaptive), ("eager", Tier::Eager), ("force-exits", Tier::ForceExits)];

#[derive(Clone, Copy, PartialEq)]
pub enum Tier {
    Interpreter,
    /// Compiles code once it is hot.
    Adaptive,
    /// Compiles code as early as it can, so that small tests reach the JIT.
    Eager,
    /// Leaves machine code at its guards, to test the way back to the interpreter.
    ForceExits,
}

impl Tier {
    pub fn options() -> [Arg; 2] {
        let mode = Arg::new("jit-mode").long("jit-mode").value_name("MODE").value_parser(MODES.map(|(name, _)| name));
        [flag("no-jit", "Run on the interpreter alone"), mode.hide(true).conflicts_with("no-jit")]
    }

    pub fn from_matches(matches: &ArgMatches) -> Result<Tier, Failure> {
        if matches.get_flag("no-jit") {
            return Ok(Tier::Interpreter);
        }
        Tier::of_mode(matches.get_one("jit-mode"))
    }

    /// The mode of this name, or else the inherited one.
    pub fn of_mode(name: Option<&String>) -> Result<Tier, Failure> {
        let inherited = || env::var_os(MODE_VARIABLE).filter(|value| !value.is_empty());
        let Some(wanted) = name.map(Into::into).or_else(inherited) else {
            return Ok(Tier::Adaptive);
        };
        MODES.iter().find(|(name, _)| *name == wanted).map(|&(_, tier)| tier).ok_or_else(|| Failure::Other {
            message: format!("{MODE_VARIABLE} is `{}`, which is no mode", wanted.display()),
            hint: Some(format!("the modes are {}", MODES.map(|(name, _)| name).join(", "))),
        })
    }

    /// The flags that put another `pat` on this tier, whatever its environment holds.
    pub fn flags(self) -> Vec<&'static str> {
        match MODES.iter().find(|(_, tier)| *tier == self) {
            Some((name, _)) => vec!["--jit-mode", name],
            None => vec!["--no-jit"],
        }
    }

    #[cfg(all(target_arch = "x86_64", unix))]
    pub fn jit(self, dumps: bool, writes_perf_map: bool) -> Option<JitFactory> {
        let mode = match self {
            Tier::Interpreter => return None,
            Tier::Adaptive => pat_x64::Mode::Adaptive,
            Tier::Eager => pat_x64::Mode::Eager,
            Tier::ForceExits => pat_x64::Mode::ForceExits,
        };
        Some(pat_x64::factory(pat_x64::Options { mode, dumps, writes_perf_map }))
    }

    /// There is no JIT for this platform.
    #[cfg(not(all(target_arch = "x86_64", unix)))]
    pub fn jit(self, _dumps: bool, _writes_perf_map: bool) -> Option<JitFactory> {
        None
    }
}
