//! What hosts keep in a world from one call to the next.

use super::regexes::Regexes;
use super::virtual_files::VirtualFiles;
#[cfg(feature = "native")]
use super::{parallel::Costs, processes::Background, scratch::Folders, sockets::Sockets};

#[derive(Default)]
pub(crate) struct Resources {
    pub virtual_files: VirtualFiles,
    pub(super) regexes: Regexes,
    /// Whether the input's buffer is known to hold more, so that reading will not wait.
    pub(super) has_unread_input: bool,
    #[cfg(feature = "native")]
    pub(super) background: Background,
    #[cfg(feature = "native")]
    pub(super) sockets: Sockets,
    #[cfg(feature = "native")]
    pub(super) parallel_costs: Costs,
    #[cfg(feature = "native")]
    pub(super) folders: Folders,
}
