//! Runs the examples in the README and the manual, and follows their links.

mod common;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::Outcome;
use tempfile::TempDir;
use walkdir::WalkDir;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    [common::project_files(".", 1, "md"), common::project_files("docs", 1, "md")].concat()
}

/// Each fenced block's first line number, language and text.
fn blocks(page: &str) -> Vec<(usize, &str, String)> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines().zip(1..));
    while let Some((language, number)) = lines.find_map(|(line, n)| Some((line.trim_start().strip_prefix("```")?, n))) {
        let inside = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
        blocks.push((number, language.trim(), inside.map(|(line, _)| format!("{line}\n")).collect()));
    }
    blocks
}

/// A `patlang` block that an `output` block follows runs as `main.patlang`, and its output is stdout and then stderr.
#[test]
fn examples_print_what_they_show() {
    let (mut examples, mut failures) = (0, Vec::new());
    for page in pages() {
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

/// A scratch folder with a copy of `examples/`, since some commands write files.
fn folder_with_examples() -> TempDir {
    let scratch = TempDir::new().unwrap();
    for entry in WalkDir::new(Path::new(PROJECT).join("examples")).into_iter().map(Result::unwrap) {
        let copy = scratch.path().join(entry.path().strip_prefix(PROJECT).unwrap());
        if entry.file_type().is_dir() { fs::create_dir(copy) } else { fs::copy(entry.path(), copy).map(drop) }.unwrap();
    }
    scratch
}

/// Runs a command line that starts with `pat`, or with the path of a program in `folder`.
fn run(folder: &Path, line: &str) -> Outcome {
    let words = shlex::split(line).unwrap();
    let mut command = if words[0] == "pat" { common::pat(folder) } else { Command::new(folder.join(&words[0])) };
    common::outcome(command.args(&words[1..]))
}

/// A block that opens with `# NAME` is written to that file. In a `console` block, each line that starts with `$` is a
/// command and the next lines are its output. In an `sh` block, each `pat` command on an example must run.
#[test]
fn commands_print_what_they_show() {
    let mut failures = Vec::new();
    // `pat build` is only on Linux.
    let is_left_out = |page: &Path| page.ends_with("tools.md") && !cfg!(target_os = "linux");
    for page in common::project_files("docs", 1, "md").into_iter().filter(|page| !is_left_out(page)) {
        let scratch = folder_with_examples();
        for (line, language, text) in blocks(&fs::read_to_string(&page).unwrap()) {
            let mut fail = |printed: String| failures.push(format!("{}:{line} prints\n{printed}", page.display()));
            match (language, text.lines().next().and_then(|first| first.strip_prefix("# "))) {
                ("console", _) => {
                    for exchange in format!("\n{text}").trim_end().split("\n$ ").skip(1) {
                        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                        let Outcome { stdout, stderr, .. } = run(scratch.path(), command);
                        let printed = stdout + &stderr;
                        if printed.trim_end() != shown {
                            fail(printed);
                        }
                    }
                }
                ("sh", _) => {
                    for command in text.lines().filter(|line| line.starts_with("pat ") && line.contains(" examples/")) {
                        let Outcome { stdout, stderr, code } = run(scratch.path(), command);
                        if !matches!(code, Some(0 | 1)) {
                            fail(stdout + &stderr);
                        }
                    }
                }
                ("output", _) | (_, None) => {}
                (_, Some(name)) => fs::write(scratch.path().join(name), &text).unwrap(),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A heading's anchor, as GitHub spells it.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    String::from_iter(kept).replace(' ', "-").to_lowercase()
}

#[test]
fn links_lead_somewhere_and_reach_every_page() {
    let (mut broken, mut reached) = (Vec::new(), HashSet::new());
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect::<String>();
        let targets = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for target in targets.filter(|target| !target.starts_with("https://")) {
            let (file, part) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            reached.insert(file.trim_start_matches("docs/").to_owned());
            let has_part = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == part);
            if !path.exists() || !part.is_empty() && !fs::read_to_string(&path).is_ok_and(has_part) {
                broken.push(format!("{} links to {target}", page.display()));
            }
        }
    }
    let unreached = common::project_files("docs", 1, "md").into_iter();
    let unreached = unreached.filter(|page| !reached.contains(page.file_name().unwrap().to_str().unwrap()));
    broken.extend(unreached.map(|page| format!("nothing links to {}", page.display())));
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

/// The README leaves lines out, and marks each gap with `...`.
#[test]
fn the_readme_shows_a_real_finding() {
    let project = Path::new(PROJECT);
    let page = fs::read_to_string(project.join("README.md")).unwrap();
    let (_, _, text) = blocks(&page).into_iter().find(|block| block.1 == "console").unwrap();
    let (command, shown) = text.split_once('\n').unwrap();
    let printed = run(project, command.trim_start_matches("$ ")).stdout;
    assert!(shown.split("...\n").all(|part| printed.contains(part)), "{printed}");
}
