//! Runs each script in these folders on every tier. A script states its own result in comments:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `# expect: TEXT` | the next line of output |
//! | `# runtime error: TEXT` | the script exits 1 at this line, with a message that holds the text |
//! | `# compile error: TEXT` | the same, but it exits 2 |
//!
//! Files one folder deeper are there to be included.

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::path::Path;

macro_rules! topics {
    ($($topic:ident),*) => {$(
        #[test]
        fn $topic() {
            check_folder(stringify!($topic));
        }
    )*};
}

topics!(
    lexical,
    syntax,
    control,
    scope,
    functions,
    includes,
    values,
    collections,
    patterns,
    objects,
    contracts,
    limits
);

fn check_folder(topic: &str) {
    let scripts = common::project_files(&format!("tests/language/{topic}"), 1, "patlang");
    assert!(!scripts.is_empty());
    let failure = |script: &Path| Some(format!("{}: {}", script.display(), check(script).err()?));
    let failures: Vec<_> = scripts.iter().filter_map(|script| failure(script)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn check(script: &Path) -> Result<(), String> {
    let (source, name) = (fs::read_to_string(script).unwrap(), script.file_name().unwrap().to_str().unwrap());
    let marked = |marker| source.lines().zip(1..).filter_map(move |(line, n)| Some((line.split_once(marker)?.1, n)));
    let output: String =
        marked("# expect:").map(|(text, _)| format!("{}\n", text.strip_prefix(' ').unwrap_or(text))).collect();
    let error = [("# runtime error: ", 1), ("# compile error: ", 2)]
        .into_iter()
        .find_map(|(marker, code)| Some((marked(marker).next()?, code)));
    if output.is_empty() && error.is_none() {
        return Err("it expects nothing".to_owned());
    }

    let outcome = common::on_every_tier(script.parent().unwrap(), &[name])?;
    let mut report = outcome.stderr.lines();
    let ends_as_expected = match error {
        None => outcome.code == Some(0) && outcome.stderr.is_empty(),
        Some(((text, line), code)) => {
            outcome.code == Some(code)
                && report.next().is_some_and(|message| message.contains(text))
                && report.next().is_some_and(|place| place.contains(&format!("{name}:{line}:")))
        }
    };
    if outcome.stdout == output && ends_as_expected {
        return Ok(());
    }
    Err(format!("expected\n{output}but it exits {:?} with\n{}{}", outcome.code, outcome.stdout, outcome.stderr))
}
