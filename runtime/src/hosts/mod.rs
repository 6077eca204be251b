//! Host functions. Each is declared once, in its group's table, which serves the compiler, both tiers and the manual.

mod bits;
mod buffers;
mod bytes;
mod calls;
mod codebooks;
mod declare;
mod enclosures;
#[cfg(feature = "native")]
mod fibers;
mod files;
pub mod front_end;
mod handles;
mod internal;
mod json;
mod lists;
mod load;
mod logic;
mod machine;
#[cfg(all(test, feature = "native"))]
mod manual;
mod maps;
mod maths;
mod members;
mod numerals;
mod objects;
mod operators;
pub(crate) mod options;
pub(crate) mod ordinary;
mod parallel;
mod planning;
#[cfg(feature = "native")]
mod processes;
mod random;
mod regexes;
mod replacing;
mod resources;
mod rounding;
#[cfg(feature = "native")]
mod scratch;
mod session;
mod sets;
#[cfg(feature = "native")]
mod sockets;
mod stores;
mod system;
mod tables;
mod text;
mod values;
mod viewer;
mod virtual_files;
#[cfg(feature = "native")]
mod waiting;
#[cfg(feature = "native")]
mod workers;
mod worlds;
mod yaml;

use std::fmt;
use std::sync::LazyLock;

use hashbrown::HashMap;
use pat_compiler::Signature;

pub use calls::caught;
pub(crate) use declare::host;
pub use declare::{Count, FromValue, Host, HostFunction, Parameter, Rest};
pub use handles::copy_handle;
pub use machine::free_memory;
pub use members::LENGTH_MEMBERS;
pub(crate) use objects::VARIABLES;
pub use operators::passes;
pub use replacing::replace as replace_file;
pub(crate) use resources::Resources;
pub use virtual_files::VirtualFiles;

/// Hosts that belong under one heading of the manual.
pub struct Group {
    pub title: &'static str,
    pub hosts: &'static [Host],
}

/// What IR may call. A name that starts with `$` stands for a form of the language, and no source can spell it.
pub static GROUPS: &[Group] = &[
    Group { title: "Values", hosts: values::HOSTS },
    Group { title: "Lists", hosts: lists::HOSTS },
    Group { title: "Sets", hosts: sets::HOSTS },
    Group { title: "Maps", hosts: maps::HOSTS },
    Group { title: "Rounding and extremes", hosts: rounding::HOSTS },
    Group { title: "Calls and events", hosts: calls::HOSTS },
    Group { title: "Code under test", hosts: enclosures::HOSTS },
    Group { title: "Objects", hosts: objects::HOSTS },
    Group { title: "Vecs and string builders", hosts: buffers::HOSTS },
    Group { title: "Strings", hosts: text::HOSTS },
    Group { title: "Regular expressions", hosts: regexes::HOSTS },
    Group { title: "JSON", hosts: json::HOSTS },
    Group { title: "YAML", hosts: yaml::HOSTS },
    Group { title: "CSV", hosts: tables::HOSTS },
    Group { title: "Bytes", hosts: bytes::HOSTS },
    Group { title: "Numbers as text", hosts: numerals::HOSTS },
    Group { title: "Powers and angles", hosts: maths::HOSTS },
    Group { title: "Bits", hosts: bits::HOSTS },
    Group { title: "Random numbers", hosts: random::HOSTS },
    #[cfg(feature = "native")]
    Group { title: "Fibers", hosts: fibers::HOSTS },
    Group { title: "Threads", hosts: parallel::HOSTS },
    Group { title: "The running program", hosts: system::HOSTS },
    Group { title: "Files", hosts: files::HOSTS },
    #[cfg(feature = "native")]
    Group { title: "Folders", hosts: scratch::HOSTS },
    Group { title: "Virtual files", hosts: virtual_files::HOSTS },
    #[cfg(feature = "native")]
    Group { title: "Processes", hosts: processes::HOSTS },
    #[cfg(feature = "native")]
    Group { title: "Workers", hosts: workers::HOSTS },
    #[cfg(feature = "native")]
    Group { title: "TCP", hosts: sockets::HOSTS },
    Group { title: "Facts and rules", hosts: logic::HOSTS },
    Group { title: "Planning", hosts: planning::HOSTS },
    Group { title: "Generated code", hosts: load::HOSTS },
    Group { title: "Long jobs", hosts: machine::HOSTS },
    Group { title: "Stores of states", hosts: stores::HOSTS },
    Group { title: "Codebooks", hosts: codebooks::HOSTS },
    Group { title: "Worlds", hosts: worlds::HOSTS },
    Group { title: "Front ends", hosts: front_end::HOSTS },
    Group { title: "Pages", hosts: viewer::HOSTS },
];

/// What only bytecode may call.
static PRIVATE: &[&[Host]] = &[operators::HOSTS, members::HOSTS, internal::HOSTS, session::HOSTS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostId(pub u32);

struct Table {
    hosts: Vec<&'static Host>,
    ids: HashMap<&'static str, HostId>,
    signatures: Vec<Signature>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let public = || GROUPS.iter().flat_map(|group| group.hosts);
    let hosts: Vec<&Host> = public().chain(PRIVATE.iter().copied().flatten()).collect();
    let ids: HashMap<_, _> = hosts.iter().zip(0..).map(|(host, id)| (host.name, HostId(id))).collect();
    assert_eq!(ids.len(), hosts.len(), "two hosts share a name");
    let signature = |host: &Host| Signature { name: host.name, min: host.min_arguments(), max: host.max_arguments() };
    Table { hosts, ids, signatures: public().map(signature).collect() }
});

impl HostId {
    pub fn host(self) -> &'static Host {
        TABLE.hosts[self.0 as usize]
    }
}

/// What the compiler needs to know of the hosts that IR may call.
pub fn signatures() -> &'static [Signature] {
    &TABLE.signatures
}

pub fn find(name: &str) -> Option<HostId> {
    TABLE.ids.get(name).copied()
}

/// A host that the runtime itself relies on.
pub(crate) fn internal(name: &str) -> &'static Host {
    find(name).unwrap_or_else(|| panic!("there is no host called {name}")).host()
}

impl fmt::Debug for Host {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}
