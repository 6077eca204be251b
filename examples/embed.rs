//! Runs PatLang that is not trusted from a Rust program: `cargo run --example embed`.

use std::alloc::System;
use std::sync::Arc;
use std::time::Duration;

use pat_compiler::Library;
use pat_runtime::{Grant, Metered, Setup, World};

/// `max_memory` needs an allocator that counts. Any can be wrapped.
#[global_allocator]
static ALLOCATOR: Metered<System> = Metered(System);

/// What `build.rs` makes of `stdlib/`.
static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.bin"));

const SCRIPTS: [&str; 4] = [
    r#"print(sum(map(split(read_line(), " "), to_num)))"#,
    r#"write_file("notes.txt", "overwritten")"#,
    r#"let text = "x"; while true do let text = text + text end"#,
    "while true do end",
];

fn main() -> pat_runtime::Result<()> {
    // With `jit: Some(pat_x64::factory(mode))` as well, hot code would be compiled.
    let mut world = World::new(Setup { library: Arc::new(Library::open(LIBRARY)), ..Setup::default() });
    for script in SCRIPTS {
        let grant = Grant {
            input: "1 2 39".to_owned(),
            max_memory: Some(8 << 20),
            timeout: Some(Duration::from_millis(200)),
            ..Grant::default()
        };
        let remains = world.run_isolated(script, grant)?;
        let said = String::from_utf8_lossy(if remains.succeeded { &remains.output } else { &remains.errors });
        println!("{script}\n  => {}", said.lines().next().unwrap_or_default());
    }
    Ok(())
}
