//! How machine code is called, and the stubs that join it to Rust.
//!
//! | Register | Holds |
//! |---|---|
//! | `r15` | the world |
//! | `r14` | how many more calls may nest |
//! | `r11`, `xmm15` | nothing from one op to the next |
//! | `rax` | on entry, the [`Version`] being called |
//! | [`ARGUMENTS`] | the head and payload of each input, which the callee owns unless it is lent |
//! | `rax`, `rdx` | the result's head and payload, or 0 and an error |
//!
//! A function with too many inputs for that gets their address in the first argument register, and so does a loop.
//! A call keeps only `r14` and `r15`. Nothing ever unwinds through machine code.

use std::arch::naked_asm;

use pat_runtime::World;
use pat_runtime::error::Returned;

use crate::version::Version;
use crate::{exits, helpers};

pub type Register = u8;

pub const RAX: Register = 0;
pub const RCX: Register = 1;
pub const RDX: Register = 2;
pub const RBX: Register = 3;
pub const RSP: Register = 4;
pub const RBP: Register = 5;
pub const RSI: Register = 6;
pub const RDI: Register = 7;
pub const WORLD: Register = 15;

/// The version, and then the arguments.
pub const CALL: [Register; 11] = [RAX, RDI, RSI, RDX, RCX, 8, 9, 10, RBX, RBP, 12];
/// The first six are System V's too.
pub const ARGUMENTS: [Register; 10] = *CALL.last_chunk().expect("the arguments follow the version");
pub const RESULTS: [Register; 2] = [RAX, RDX];
pub const MAX_INPUTS_IN_REGISTERS: usize = ARGUMENTS.len() / 2;
/// What a System V function may overwrite, of the registers that hold variables.
pub const VOLATILE: [Register; 8] = [RAX, RCX, RDX, RSI, RDI, 8, 9, 10];
pub const PRESERVED: [Register; 4] = [RBX, RBP, 12, 13];
pub const FLOAT_REGISTERS: Register = 15;

/// Machine code runs only while this many calls may still nest, so it never has to check for itself or what it inlines.
pub const DEPTH_RESERVE: usize = 16;

/// Every register, as it was at an exit.
#[repr(C)]
pub struct Saved {
    pub floats: [u64; 16],
    pub integers: [u64; 16],
}

/// Calls machine code with these words in the argument registers.
///
/// # Safety
/// The code must be this world's, and the words what it expects.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn enter(
    world: &mut World,
    version: Option<&Version>,
    arguments: &[u64; ARGUMENTS.len()],
    code: usize,
    calls_left: usize,
) -> Returned {
    naked_asm!(
        ".irp r, rbx, rbp, r12, r13, r14, r15, rax",
        "push \\r",
        ".endr",
        "mov r15, rdi",
        "mov rax, rsi",
        "mov r13, rdx",
        "mov r11, rcx",
        "mov r14, r8",
        ".irp r, rdi, rsi, rdx, rcx, r8, r9, r10, rbx, rbp, r12",
        "mov \\r, [r13]",
        "add r13, 8",
        ".endr",
        "call r11",
        ".irp r, rcx, r15, r14, r13, r12, rbp, rbx",
        "pop \\r",
        ".endr",
        "ret",
    )
}

/// The entry of a version that has no machine code, and where one that has goes when it is short of stack.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn call_runtime() {
    naked_asm!(
        ".irp r, rax, r12, rbp, rbx, r10, r9, r8, rcx, rdx, rsi, rdi", "push \\r", ".endr",
        "mov rdi, r15", "mov rsi, rax", "mov rdx, rsp", "mov rcx, r14",
        "call {call}",
        "add rsp, 88",
        "ret",
        call = sym helpers::call_function,
    )
}

/// Takes the exit in `r11`, and gives the result of the whole call.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn take_exit() {
    naked_asm!(
        ".irp r, rax, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax", "push \\r", ".endr",
        "sub rsp, 128",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14", "movsd qword ptr [rsp + 8 * \\n], xmm\\n", ".endr",
        "mov rdi, r15", "mov rsi, r11", "mov rdx, rsp", "lea rcx, [rsp + 272]", "mov r8, r14",
        "call {take}",
        "add rsp, 264",
        "ret",
        take = sym exits::take,
    )
}

/// Declares a stub that calls a helper with up to four pushed words, gives its result in `r11`, and keeps every
/// register that holds a variable. A rare call then costs the common path nothing.
macro_rules! preserving {
    ($name:ident, $helper:path) => {
        #[unsafe(naked)]
        pub unsafe extern "sysv64" fn $name<const FLOATS: usize>() {
            naked_asm!(
                ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10", "push \\r", ".endr",
                "mov rdi, [rsp + 72]", "mov rsi, [rsp + 80]", "mov rdx, [rsp + 88]", "mov rcx, [rsp + 96]",
                "sub rsp, 120",
                ".if {floats}",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14", "movsd qword ptr [rsp + 8 * \\n], xmm\\n", ".endr",
                ".endif",
                "call {helper}",
                "mov r11, rax",
                ".if {floats}",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14", "movsd xmm\\n, qword ptr [rsp + 8 * \\n]", ".endr",
                ".endif",
                "add rsp, 120",
                ".irp r, r10, r9, r8, rdi, rsi, rdx, rcx, rax", "pop \\r", ".endr",
                "ret",
                helper = sym $helper,
                floats = const FLOATS,
            )
        }
    };
}
preserving!(free, helpers::free);
preserving!(unshare, helpers::unshare);
preserving!(find_object, helpers::find_object);
