//! Runs the examples in the README and the manual: each `patlang` block that an `output` block follows, and the
//! commands on the pages about features.

mod common;

use std::fs;
use std::path::Path;

use tempfile::TempDir;

/// Each fenced block's first line number, language and text.
fn blocks(page: &str) -> Vec<(usize, &str, String)> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines().zip(1..));
    while let Some((language, number)) = lines.find_map(|(line, n)| Some((line.trim_start().strip_prefix("```")?, n))) {
        let inside = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
        blocks.push((number, language.trim(), inside.map(|(line, _)| format!("{line}\n")).collect()));
    }
    blocks
}

/// An example runs as `main.patlang`, and its output is stdout and then stderr.
#[test]
fn examples_print_what_they_show() {
    let (mut examples, mut failures) = (0, Vec::new());
    for page in [common::project_files(".", 1, "md"), common::project_files("docs", 1, "md")].concat() {
        for pair in blocks(&fs::read_to_string(&page).unwrap()).windows(2) {
            let [(line, "patlang", script), (_, "output", shown)] = pair else { continue };
            let outcome = common::outcome(common::pat(common::folder_with(script).path()).arg("main.patlang"));
            let printed = outcome.stdout + &outcome.stderr;
            if !printed.lines().map(str::trim_end).eq(shown.lines().map(str::trim_end)) {
                failures.push(format!("{}:{line} prints\n{printed}", page.display()));
            }
            examples += 1;
        }
    }
    assert!(examples > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

/// A block that opens with `# NAME` is written to that file, and a `console` block holds one command and its output.
#[test]
fn commands_print_what_they_show() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    for page in [
        "advice.md",
        "conformance.md",
        "features.md",
        "notation.md",
        "models.md",
        "generation.md",
        "inference.md",
        "properties.md",
        "refinement.md",
        "specs.md",
        "tutorial.md",
        "zsdl.md",
    ] {
        let scratch = TempDir::new().unwrap();
        for (line, language, text) in blocks(&fs::read_to_string(project.join("docs").join(page)).unwrap()) {
            let (first, shown) = text.split_once('\n').unwrap();
            if let Some(name) = first.strip_prefix("# ") {
                fs::write(scratch.path().join(name), &text).unwrap();
            } else if language == "console" {
                let folder = if first.contains(" examples/") { project } else { scratch.path() };
                let outcome = common::outcome(common::pat(folder).args(first.split(' ').skip(2)));
                assert_eq!(outcome.stdout + &outcome.stderr, shown, "{page}:{line}");
            }
        }
    }
}

/// The README leaves lines out, and marks each gap with `...`.
#[test]
fn the_readme_shows_a_real_finding() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(project.join("README.md")).unwrap();
    let (_, _, text) = blocks(&page).into_iter().find(|block| block.1 == "console").unwrap();
    let (command, shown) = text.split_once('\n').unwrap();
    let printed = common::outcome(common::pat(project).args(command.split(' ').skip(2))).stdout;
    assert!(shown.split("...\n").all(|part| printed.contains(part)), "{printed}");
}
