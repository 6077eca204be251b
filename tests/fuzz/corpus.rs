//! The sound inputs that mutation starts from. Most are the project's own examples and tests.

use std::fs;
use std::path::Path;

use crate::common::project_files;
use crate::fuzzer::Input;

/// A longer file is slow to try, and teaches no more.
const MAX_BYTES: usize = 6000;

/// The text of a file of the project.
pub fn text(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// The texts of the short files with this extension, in these folders and below.
pub fn texts(folders: &[&str], extension: &str) -> Vec<String> {
    let paths = folders.iter().flat_map(|folder| project_files(folder, usize::MAX, extension));
    paths.flat_map(fs::read_to_string).filter(|text| text.len() <= MAX_BYTES).collect()
}

/// The manual's blocks in this language.
pub fn blocks(language: &str) -> Vec<String> {
    let (pages, fence) = (project_files("docs", 1, "md"), format!("```{language}\n"));
    let manual = String::from_iter(pages.iter().flat_map(fs::read_to_string));
    manual.split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

pub fn input<const N: usize>(files: [(&str, String); N]) -> Input {
    files.into_iter().map(|(name, text)| (name.to_owned(), text.into_bytes())).collect()
}

/// An input for each text, as the one file `name`.
pub fn each_as(name: &str, texts: impl IntoIterator<Item = String>) -> Vec<Input> {
    texts.into_iter().map(|text| input([(name, text)])).collect()
}

/// The paragraphs of a file in `corpus/`.
pub fn samples(name: &str) -> Vec<String> {
    text(&format!("tests/fuzz/corpus/{name}")).split("\n\n").map(|sample| format!("{}\n", sample.trim_end())).collect()
}
