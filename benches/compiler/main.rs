//! `cargo bench --bench compiler`: lines a second of both front ends, as they compile the self-hosted one.

#[allow(dead_code, reason = "nothing is compared here")]
#[path = "../../tests/self_hosted/front_ends.rs"]
mod front_ends;

use std::fs;
use std::path::Path;
use std::time::Instant;

use front_ends::{SelfHosted, in_rust};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: usize = 20;

fn report<T>(name: &str, lines: usize, mut compile: impl FnMut() -> T) {
    let mut times = [(); ROUNDS].map(|()| {
        let started = Instant::now();
        let _result = compile();
        started.elapsed()
    });
    let first = times[0];
    times.sort();
    let [first, median] = [first, times[ROUNDS / 2]].map(|time| lines as f64 / time.as_secs_f64());
    println!("{name:8} {lines} lines: {first:.0} a second on the first run, and {median:.0} at the median");
}

fn main() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("stdlib/compiler/compiler.patlang");
    let text = fs::read_to_string(&path).unwrap();
    let lines = in_rust(&path, &text).unwrap().files.iter().map(|file| file.text.lines().count()).sum();
    report("Rust", lines, || in_rust(&path, &text));
    let mut front_end = SelfHosted::bundled();
    report("PatLang", lines, || front_end.compile(&path, &text));
}
