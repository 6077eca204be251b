//! The Rust functions that machine code calls.
//!
//! Only machine code calls them, and it passes the words of live values: that is what makes each of them sound.

use std::mem::ManuallyDrop;
use std::slice;

use pat_runtime::bytecode::Test;
use pat_runtime::code::Function;
use pat_runtime::error::Returned;
use pat_runtime::hosts;
use pat_runtime::value::{Tag, layout};
use pat_runtime::world::Object;
use pat_runtime::{Value, World};

use crate::abi::MAX_INPUTS_IN_REGISTERS;

/// # Safety
/// The words must be those of a value that outlives the result.
pub unsafe fn borrow(head: u64, payload: u64) -> ManuallyDrop<Value> {
    // SAFETY: the value is live, and its reference is never given up through the result.
    ManuallyDrop::new(unsafe { Value::from_words([head, payload]) })
}

/// `registers` holds the argument registers.
pub unsafe extern "sysv64" fn call_function(
    world: &mut World,
    function: &Function,
    registers: *mut Value,
    calls_left: usize,
) -> Returned {
    // SAFETY: the registers hold the owned inputs, or else the first holds their address.
    let inputs = unsafe {
        let in_registers = function.inputs() <= MAX_INPUTS_IN_REGISTERS;
        slice::from_raw_parts_mut(if in_registers { registers } else { *registers.cast() }, function.inputs())
    };
    world.calls_left = calls_left;
    let result = world.with_room(0, |world| world.run_function(function.id, inputs));
    inputs.fill(Value::UNIT);
    result.into()
}

/// Borrows both values.
pub unsafe extern "sysv64" fn passes(head: u64, payload: u64, head2: u64, payload2: u64, test: &Test) -> Returned {
    // SAFETY: the caller holds both.
    let (first, second) = unsafe { (borrow(head, payload), borrow(head2, payload2)) };
    hosts::passes(*test, &first, &second).map(Value::from).into()
}

/// Finds nothing while the world may not change, so what it finds may be written to.
pub unsafe extern "sysv64" fn find_object(head: u64, payload: u64, world: &mut World) -> Option<&mut Object> {
    // SAFETY: the caller holds the name.
    let name = unsafe { borrow(head, payload) };
    if world.is_frozen() { None } else { world.objects.find_mut(&name) }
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
