//! The Rust functions that machine code calls.
//!
//! Only machine code calls them, and it passes the words of live values: that is what makes each of them sound.

use std::mem::{self, ManuallyDrop};
use std::slice;

use pat_runtime::bytecode::Test;
use pat_runtime::code::Target;
use pat_runtime::error::Returned;
use pat_runtime::hosts;
use pat_runtime::value::{Tag, layout};
use pat_runtime::world::Object;
use pat_runtime::{Value, World};

use crate::abi::MAX_INPUTS_IN_REGISTERS;
use crate::version::{Inputs, Version};

/// # Safety
/// The words must be those of a value that outlives the result.
pub unsafe fn borrow(head: u64, payload: u64) -> ManuallyDrop<Value> {
    // SAFETY: the value is live, and its reference is never given up through the result.
    ManuallyDrop::new(unsafe { Value::from_words([head, payload]) })
}

/// `registers` holds the argument registers.
pub unsafe extern "sysv64" fn call_function(
    world: &mut World,
    version: &Version,
    registers: *mut Value,
    calls_left: usize,
) -> Returned {
    let count = version.function.inputs();
    // SAFETY: the registers hold the inputs, or else the first holds their address. A version's driver outlives it.
    let (inputs, driver) = unsafe {
        let start = if count <= MAX_INPUTS_IN_REGISTERS { registers } else { *registers.cast() };
        (slice::from_raw_parts_mut(start, count), &*version.driver)
    };
    let lent = inputs.iter().zip(0..Inputs::BITS).filter(|&(_, index)| version.lent >> index & 1 == 1);
    lent.for_each(|(input, _)| mem::forget(input.clone()));
    world.calls_left = calls_left;
    let result = world.with_room(0, |world| driver.call_uncompiled(world, version, inputs));
    inputs.fill(Value::UNIT);
    result.into()
}

/// The plain version of what a closure runs, if there is one and it takes this many arguments.
pub extern "sysv64" fn find_version(world: &World, target: i64, arguments: usize) -> Option<&Version> {
    let Target::Function(id) = Target::decode(target) else { return None };
    world.code.made(id).filter(|function| function.parameters == arguments).and_then(Version::plain)
}

/// What `try_call` gives for a call that has returned these words.
pub unsafe extern "sysv64" fn caught(head: u64, payload: u64) -> Returned {
    // SAFETY: the caller passes on what a call has just returned.
    let result = unsafe { Returned { head, payload }.into_result() };
    hosts::caught(result.expect("only a loop returns nothing")).into()
}

/// Borrows both values.
pub unsafe extern "sysv64" fn passes(head: u64, payload: u64, head2: u64, payload2: u64, test: &Test) -> Returned {
    // SAFETY: the caller holds both.
    let (first, second) = unsafe { (borrow(head, payload), borrow(head2, payload2)) };
    hosts::passes(*test, &first, &second).map(Value::from).into()
}

pub unsafe extern "sysv64" fn find_object(head: u64, payload: u64, world: &mut World) -> Option<&mut Object> {
    // SAFETY: the caller holds the name.
    let name = unsafe { borrow(head, payload) };
    world.objects.find_mut(&name)
}

/// Borrows the key. The caller owns the whole, whose words do not change.
pub unsafe extern "sysv64" fn vacate(head: u64, payload: u64, key_head: u64, key_payload: u64) {
    // SAFETY: the caller holds both.
    let (mut whole, key) = unsafe { (borrow(head, payload), borrow(key_head, key_payload)) };
    whole.vacate(&key);
}

pub extern "sysv64" fn allocate(element_size: usize, capacity: u32) -> u64 {
    layout::allocate(element_size, capacity)
}

pub unsafe extern "sysv64" fn free(head: u64, payload: u64) {
    // SAFETY: the caller has just given up the last reference.
    unsafe { layout::free(head, payload) }
}

pub unsafe extern "sysv64" fn unshare(head: u64, payload: u64, form: Tag, extra: usize) -> u64 {
    // SAFETY: the caller gives up its reference, and takes the result's.
    layout::unshare(unsafe { Value::from_words([head, payload]) }, form, extra).into_words()[1]
}
