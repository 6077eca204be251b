//! Mutates the project's own files, and gives them to each of its readers. No input may cause a panic, a signal, a
//! hang or an accident in the library.
//!
//! Each test tries a few seeded inputs. With `PAT_FUZZ_SECONDS` it tries fresh ones for that much processor time.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod corpus;
#[allow(dead_code, reason = "only one text is compared at a time")]
#[path = "../self_hosted/front_ends.rs"]
mod front_ends;
mod fuzzer;
#[path = "../self_hosted/meaning.rs"]
mod meaning;
mod mutation;
mod readers;
mod sandbox;

use std::alloc::System;

use fuzzer::fuzz;
use pat_runtime::Metered;
use readers::*;

#[global_allocator]
static ALLOCATOR: Metered<System> = Metered(System);

macro_rules! targets {
    ($($name:ident: $reader:expr,)*) => {$(
        #[test]
        fn $name() {
            fuzz(&$reader);
        }
    )*};
}

targets! {
    compiler: COMPILER,
    front_ends: FRONT_ENDS,
    ir: IR,
    programs: PROGRAMS,
    host_calls: HOST_CALLS,
    datalog: DATALOG,
    tables: TABLES,
    pddl: PDDL,
    schemas: SCHEMAS,
    features: FEATURES,
    formats: FORMATS,
    specs: SPECS,
    logs: LOGS,
    induction: INDUCTION,
    scenarios: SCENARIOS,
}
