//! An executable made by `pat build` is a copy of `pat` with a program's IR after it.
//!
//! ```text
//! | pat, with SLOT somewhere inside | IR |
//!                                   ^ the copy's SLOT holds this offset
//! ```
//!
//! So `pat` learns that it is no such copy by reading its own memory, and opens no file.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use memchr::memmem;
use pat_compiler::ir::Program;
use pat_compiler::{STACK_SIZE, verify};
use pat_runtime::{hosts, with_stack};

use crate::failure::Failure;
use crate::runner::Runner;
use crate::script;

const OFFSET_BYTES: usize = size_of::<u64>();

/// An offset, which is 0 in `pat` itself, and then a mark to find it by.
static SLOT: [u8; 32] = *b"\0\0\0\0\0\0\0\0is where the IR starts.\n";

fn slot() -> [u8; 32] {
    // SAFETY: it is a static, so it is readable and aligned. The read is volatile because a copy's bytes are not those
    // that the compiler saw.
    unsafe { (&raw const SLOT).read_volatile() }
}

/// The bytes of an executable that runs `program`.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "elsewhere, an executable may be signed"))]
pub fn executable(program: Program) -> Result<Vec<u8>, Failure> {
    let cannot = |reason: String| Failure::new(format!("cannot copy pat's own executable: {reason}"));
    let mut bytes = env::current_exe().and_then(fs::read).map_err(|error| cannot(error.to_string()))?;
    let [at] = Vec::from_iter(memmem::find_iter(&bytes, &slot()))[..] else {
        return Err(cannot("it has been packed or altered".to_owned()));
    };
    let offset = bytes.len() as u64;
    bytes[at..][..OFFSET_BYTES].copy_from_slice(&offset.to_le_bytes());
    bytes.extend(with_stack(STACK_SIZE, move || program.to_bytes()));
    Ok(bytes)
}

/// If this executable holds a program, runs it with every argument and gives the exit code.
pub fn run() -> Option<Result<i32, Failure>> {
    let offset = u64::from_le_bytes(*slot().first_chunk::<OFFSET_BYTES>()?);
    (offset != 0).then(|| {
        let runner = Runner::without_options()?;
        let arguments = script::arguments(env::args_os().skip(1))?;
        let program = Arc::new(program_at(offset, &runner)?);
        Ok(runner.run(arguments, |world| world.run(program)))
    })
}

fn program_at(offset: u64, runner: &Runner) -> Result<Program, Failure> {
    let bytes = tail(offset).map_err(|error| Failure::new(format!("this executable cannot read itself: {error}")))?;
    let is_sound = |program: &Program| verify(program, hosts::signatures(), &runner.library).is_ok();
    with_stack(STACK_SIZE, || Program::from_bytes(&bytes).filter(is_sound)).ok_or_else(|| Failure::Other {
        message: "the program in this executable is damaged".to_owned(),
        hint: Some("build it again, and do not `strip` it".to_owned()),
    })
}

fn tail(offset: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(env::current_exe()?)?, Vec::new());
    file.seek(SeekFrom::Start(offset))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
