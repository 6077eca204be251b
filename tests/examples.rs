//! Each script in `examples/` prints what the `.out` file beside it holds.

mod common;

use std::fs;

use common::{Outcome, on_every_tier, project_files};

#[test]
fn examples_print_what_is_pinned() {
    let scripts = project_files("examples", 1, "patlang");
    assert!(!scripts.is_empty());
    for script in scripts {
        let name = script.file_name().unwrap().to_str().unwrap();
        let pinned = fs::read_to_string(script.with_extension("out")).unwrap_or_else(|_| panic!("{name} has no .out"));
        let outcome = on_every_tier(script.parent().unwrap(), &[name]).unwrap_or_else(|why| panic!("{name}: {why}"));
        assert_eq!(outcome, Outcome { stdout: pinned, stderr: String::new(), code: Some(0) }, "{name}");
    }
}
