//! The library that `build.rs` compiles from `stdlib/`.

use std::sync::Arc;

use pat_compiler::Library;

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.bin"));

pub fn library() -> Arc<Library> {
    Arc::new(Library::open(BYTES))
}
