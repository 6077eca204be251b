//! The reference in `docs/library.md` is made from the library's comments. `UPDATE_DOCS=1` writes it afresh.

mod common;

use std::path::Path;
use std::{env, fs};

/// Everything below this line is generated.
const MARKER: &str = "<!-- From the comments in stdlib/, by `UPDATE_DOCS=1 cargo test --test library_reference`. -->\n";

const SECTIONS: &[(&str, &[&str])] = &[
    ("Sequences", &["prelude/sequences"]),
    ("Sorting", &["prelude/sorting"]),
    ("Grouping", &["prelude/grouping"]),
    ("Messages", &["prelude/messages"]),
    ("Checks", &["testing/checks"]),
    ("Features", &["testing/features"]),
    ("Plans", &["planning/goap_contracts"]),
    ("`gherkin.patlang`", &["gherkin/gherkin"]),
    ("`pset.patlang`", &["collections/pset"]),
    ("`pmap.patlang`", &["collections/pmap"]),
    ("`schema_bdd.patlang`", &["schema/schema_bdd", "schema/schema_bdd_bindings", "schema/schema_bdd_questions"]),
    ("`schema_goap_bridge.patlang`", &["schema/schema_goap_bridge"]),
    ("`model.patlang`", &["model/model"]),
    ("`schema_synthesis_bridge.patlang`", &["schema/schema_synthesis_bridge"]),
    (
        "`induce.patlang`",
        &[
            "induce/induce",
            "induce/induce_program",
            "induce/induce_chain",
            "induce/induce_folder",
            "induce/induce_wording",
        ],
    ),
];

/// The comment that opens a paragraph of source. An indented line in it becomes a line of code.
fn comment(paragraph: &str) -> Vec<String> {
    let lines = paragraph.lines().map_while(|line| line.strip_prefix('#'));
    lines.map(|line| if line.starts_with("   ") { format!(" {line}") } else { line.trim().to_owned() }).collect()
}

/// A table's row, if the paragraph opens a public function.
fn row(paragraph: &str) -> Option<String> {
    let header = paragraph.lines().find_map(|line| line.strip_prefix("make a function called "))?;
    let (name, parameters) = header.split_once(" takes ").expect("a library function says what it takes");
    let parameters = parameters.split(" returns ").next().filter(|&listed| listed != "none").unwrap_or("");
    let summary = comment(paragraph).join(" ");
    assert!(!summary.is_empty(), "{name} has no comment");
    Some(format!("| `{name}({parameters})` | {} |\n", summary.replace('|', "\\|")))
}

#[test]
fn the_reference_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = root.join("docs/library.md");
    let page = fs::read_to_string(&path).unwrap();
    let mut current = page.split_once(MARKER).expect("the page has the marker").0.to_owned() + MARKER;
    for (title, files) in SECTIONS {
        let read = |file| fs::read_to_string(root.join(format!("stdlib/{file}.patlang"))).unwrap();
        let sources = Vec::from_iter(files.iter().map(read));
        current += &format!("\n## {title}\n\n{}\n\n| Function | |\n|---|---|\n", comment(&sources[0]).join("\n"));
        current.extend(sources.iter().flat_map(|source| source.split("\n\n")).filter_map(row));
    }
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(page == current, "run `UPDATE_DOCS=1 cargo test --test library_reference`");
    }
}

/// `pat doc` and an editor's hover show it, whether or not the reference does.
#[test]
fn every_public_function_has_a_comment() {
    let mut bare = Vec::new();
    for path in common::project_files("stdlib", usize::MAX, "patlang") {
        let source = fs::read_to_string(&path).unwrap();
        let pairs = [""].into_iter().chain(source.lines()).zip(source.lines());
        let headers = pairs.filter(|(above, line)| line.starts_with("make a function") && !above.starts_with('#'));
        bare.extend(headers.map(|(_, header)| format!("{}: {header}", path.display())));
    }
    assert!(bare.is_empty(), "{}", bare.join("\n"));
}
