//! Compiles `stdlib/` into the bytes that `src/bundled.rs` embeds.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use pat_compiler::ir::SourceFile;
use pat_compiler::{CompileError, Library, STACK_SIZE};
use walkdir::WalkDir;

const FOLDER: &str = "stdlib";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={FOLDER}");
    link_for_a_quick_start();
    if env::var("TARGET").is_ok_and(|target| target.starts_with("wasm")) {
        // WebAssembly cannot switch stacks, so its only one has the room that the compiler would ask for.
        println!("cargo::rustc-link-arg-bins=-zstack-size={STACK_SIZE}");
    }
    let Err(error) = build() else { return ExitCode::SUCCESS };
    match error.downcast_ref::<CompileError>() {
        Some(error) => eprint!("The library in {FOLDER}/ does not compile.\n\n{}", error.render(false)),
        None => eprintln!("cannot build the library in {FOLDER}/: {error}"),
    }
    ExitCode::FAILURE
}

/// Most of a short script's time goes to the dynamic loader, so this leaves it less to do.
fn link_for_a_quick_start() {
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is_static && env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // The unwinder, which would otherwise be the shared library libgcc_s.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        // At a fixed address, no table of pointers is patched at each start. The heap and stacks stay randomised.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

fn build() -> Result<(), Box<dyn Error>> {
    let files = if Path::new(FOLDER).exists() { read_sources()? } else { Vec::new() };
    let bytes = pat_runtime::with_stack(STACK_SIZE, || Library::build(files, pat_runtime::hosts::signatures()))?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("library.bin"), bytes)?)
}

fn read_sources() -> Result<Vec<SourceFile>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(FOLDER) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "patlang") {
            let parts: Vec<_> = path.strip_prefix(FOLDER)?.iter().map(|part| part.to_string_lossy()).collect();
            files.push(SourceFile { name: parts.join("/"), text: pat_compiler::decode(&path, fs::read(&path)?)? });
        }
    }
    Ok(files)
}
