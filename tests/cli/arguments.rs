use crate::common::{folder_with, outcome, pat};
use crate::{assert_prints, assert_refused, run};

#[test]
fn help_lists_the_commands() {
    let help = run("", &["--help"]).stdout;
    assert!(["check", "test", "--no-jit", "--stats", "--ir-run"].iter().all(|word| help.contains(word)), "{help}");
    assert!(!help.contains("--jit-mode"));
    assert!(run("", &["check", "--help"]).stdout.contains("--max-states"));
}

#[test]
fn version() {
    assert_prints(run("", &["--version"]), concat!("pat ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn all_that_follows_the_file_goes_to_the_script() {
    for start in [&["main.patlang"][..], &["--ir-run", "main.patlang"], &["--no-jit", "--", "main.patlang"]] {
        for rest in [&[][..], &["check"], &["--help", "--no-jit", "two words", ""], &["--", "-x", "--"]] {
            assert_prints(run("print(argv())", &[start, rest].concat()), &format!("[{}]\n", rest.join(", ")));
        }
    }
}

#[test]
fn statistics_go_to_stderr() {
    let outcome = run("print(1)", &["--stats", "--no-jit", "main.patlang"]);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str(), outcome.code), ("1\n", "the JIT is off\n", Some(0)));
}

#[test]
fn a_flag_overrides_the_inherited_mode() {
    let folder = folder_with("print(1)");
    let with_mode =
        |mode, flags: &[&str]| outcome(pat(folder.path()).env("PAT_JIT_MODE", mode).args(flags).arg("main.patlang"));
    assert_prints(with_mode("eager", &[]), "1\n");
    assert_refused(with_mode("keen", &[]), &["PAT_JIT_MODE", "keen", "force-exits"]);
    assert_prints(with_mode("keen", &["--jit-mode", "eager"]), "1\n");
    assert_prints(with_mode("keen", &["--no-jit"]), "1\n");
}

#[test]
fn mistakes_are_named() {
    assert_refused(run("", &["chekc", "a.zschema"]), &["no command or file `chekc`", "did you mean `check`?"]);
    assert_refused(run("", &["frobnicate"]), &["no command or file `frobnicate`", "pat --help"]);
    assert_refused(run("", &["--nojit", "main.patlang"]), &["--nojit", "--no-jit"]);
    assert_refused(run("", &["--jit-mode", "keen", "main.patlang"]), &["keen", "eager"]);
    assert_refused(run("", &["--ir-run"]), &["FILE"]);
    assert_refused(run("", &["check"]), &["SCHEMA"]);
    for count in ["0", "-1", "many", "99999999999999999999"] {
        assert_refused(run("", &["check", "a.zschema", "--workers", count]), &["--workers", "whole number"]);
    }
}

#[cfg(unix)]
#[test]
fn an_argument_that_is_not_text_is_refused() {
    use std::os::unix::ffi::OsStrExt;
    let word = std::ffi::OsStr::from_bytes(b"caf\xe9");
    assert_refused(outcome(pat(folder_with("print(1)").path()).arg("main.patlang").arg(word)), &["not valid UTF-8"]);
}

#[test]
fn a_command_gives_the_exit_code_of_its_library_function() {
    assert_eq!(run("t_init()\ncheck(\"sum\", 1 + 1, 2)", &["--no-jit", "test", "main.patlang"]).code, Some(0));
    assert_eq!(run("t_init()\ncheck(\"sum\", 1 + 1, 3)", &["test", "."]).code, Some(1));
    assert_refused(run("", &["test", "nowhere"]), &["nowhere"]);
}
