//! Hosts that say how much of the machine a program can have.

use super::{Host, host};

pub const HOSTS: &[Host] = &[
    host!(core_count(), "How many threads can run at once."),
    host!(memory_available(), "How many more bytes the process can expect to be given, in a container too."),
];

/// For a platform that does not say how much memory it has.
const ASSUMED_MEMORY: usize = 1 << 31;

fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn memory_available() -> usize {
    #[cfg(feature = "native")]
    if let Ok(mut system) = sysinfo::System::new() {
        system.refresh_memory();
        let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
        return system.available_memory().min(in_container.unwrap_or(u64::MAX)) as usize;
    }
    ASSUMED_MEMORY
}
