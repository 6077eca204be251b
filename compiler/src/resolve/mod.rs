//! What names mean: which a body binds and reads, which variable each is, and which function.

mod functions;
mod scope;
mod usage;

pub use functions::{Functions, Resolved, Visibility};
pub use scope::{Mutability, Scope};
pub use usage::Usage;
