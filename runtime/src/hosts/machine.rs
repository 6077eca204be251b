//! Hosts for a long job: how much of the machine it can have, and how it is going.

use super::{Host, host};
use crate::budget;
use crate::value::Value;
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(core_count(), "How many threads can run at once."),
    host!(memory_available(), "How many more bytes the world can expect to be given, in a container too."),
    host!(report_progress(line), "Tells a command's user how a job is going; unit ends it. Gives whether to go on."),
];

/// For a platform that does not say how much memory it has. A browser can be relied on to grant this much.
const ASSUMED_MEMORY: usize = 1 << 30;

fn report_progress(world: &mut World, line: Value) -> bool {
    world.observer.as_mut().is_none_or(|observer| observer.progress(line.as_str()))
}

fn core_count(world: &mut World) -> usize {
    std::thread::available_parallelism().ok().filter(|_| world.watch.may_use_threads).map_or(1, usize::from)
}

fn memory_available() -> usize {
    free_memory().min(budget::room().unwrap_or(usize::MAX))
}

/// How many more bytes the machine, its container and `ulimit -v` leave to this process.
pub fn free_memory() -> usize {
    #[cfg(feature = "native")]
    if let (Ok(mut system), Ok(pid)) = (sysinfo::System::new(), sysinfo::get_current_pid()) {
        use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate};
        system.refresh_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        let container = system.process(pid).and_then(Process::cgroup_limits);
        let in_container = container.map(|limits| limits.total_memory.saturating_sub(limits.rss));
        let limits = [Some(system.available_memory()), in_container, address_space()];
        return limits.into_iter().flatten().min().unwrap_or_default() as usize;
    }
    ASSUMED_MEMORY
}

/// A share of what `ulimit -v` allows, since the allocator and the stacks reserve more than they use.
#[cfg(feature = "native")]
fn address_space() -> Option<u64> {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current.map(|bytes| bytes / 3),
        _ => None,
    }
}
