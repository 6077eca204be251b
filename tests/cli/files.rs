use std::fs;

use crate::common::{folder_with, outcome, pat};
use crate::{assert_prints, assert_refused, run};

#[test]
fn a_file_that_cannot_be_read_is_named() {
    assert_refused(run("", &["other.patlang"]), &["there is no file `other.patlang`"]);
    assert_refused(run("", &["main"]), &["did you mean `main.patlang`?"]);
    assert_refused(run("", &["."]), &["cannot read `.`"]);
    assert_refused(run("include \".\"", &["main.patlang"]), &["cannot read `.`", "main.patlang:1:1"]);
}

#[test]
fn a_file_for_a_command_leads_to_that_command() {
    let project = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_refused(outcome(pat(project).arg("examples/vending.zschema")), &["not a script", "`pat check SCHEMA`"]);
}

#[test]
fn a_temporary_folder_outlasts_its_handle_but_not_the_program() {
    let script =
        "let path = scratch_path(scratch_new())\nprint(is_dir(path))\nwrite_file(path + \"/a\", 1)\nprint(path)";
    let printed = run(script, &["main.patlang"]).stdout;
    let path = printed.strip_prefix("true\n").unwrap_or_else(|| panic!("{printed}"));
    assert!(!fs::exists(path.trim_end()).unwrap());
}

#[test]
fn an_empty_script_does_nothing() {
    assert_prints(run("", &["main.patlang"]), "");
}

#[test]
fn a_byte_order_mark_and_crlf_are_not_seen() {
    assert_prints(run("\u{feff}# Two lines.\r\nprint(len(\"a\r\nb\"))\r\n", &["main.patlang"]), "3\n");
}

#[test]
fn another_encoding_is_refused_at_its_first_strange_byte() {
    assert_refused(run(b"print(1)\nprint(\"caf\xe9\")", &["main.patlang"]), &["not valid UTF-8", "main.patlang:2:11"]);
    let folder = folder_with("include \"part.patlang\"");
    fs::write(folder.path().join("part.patlang"), b"\n# caf\xe9").unwrap();
    assert_refused(outcome(pat(folder.path()).arg("main.patlang")), &["not valid UTF-8", "part.patlang:2:6"]);
}

#[test]
fn an_include_is_found_beside_its_file_from_any_folder() {
    let folder = folder_with("print(\"beside\")");
    fs::create_dir(folder.path().join("deep")).unwrap();
    fs::write(folder.path().join("deep/start.patlang"), "include \"../main.patlang\"").unwrap();
    assert_prints(outcome(pat(folder.path()).arg("deep/start.patlang")), "beside\n");
}

#[cfg(unix)]
#[test]
fn a_file_with_no_end_is_refused() {
    assert_refused(run("", &["/dev/zero"]), &["64 MiB"]);
}

#[cfg(unix)]
#[test]
fn a_child_world_cannot_read_its_callers_input_as_source() {
    for call in
        [r#"read_source(\"/dev/stdin\")"#, r#"run_source(\"a\", \"include \\\"/dev/stdin\\\"\", \"pset.patlang\")"#]
    {
        let script = format!(r#"print(contains(world_run("print({call})", {{allow: ["fs"]}})[0], "only ordinary"))"#);
        assert_prints(run(&script, &["main.patlang"]), "true\n");
    }
}
