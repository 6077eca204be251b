//! `pat doc` and `pat completions`.

use crate::{assert_prints, assert_refused, run};

#[test]
fn doc_describes_hosts_and_library_functions() {
    let doc = |name| run("", &["doc", name]);
    assert_prints(doc("is_dir"), "is_dir(p)\n  Whether there is such a folder.\n  It needs the capability `fs`.\n");
    assert!(doc("any").stdout.starts_with("any(xs, f)\n  Whether `f(x)` is true for some element."));
    assert!(doc("tokenize").stdout.ends_with("\n  It needs `include \"compiler.patlang\"`.\n"));
    assert_refused(doc("pritn"), &["no function `pritn`", "did you mean `print`?"]);
    assert_refused(doc("csv"), &["see `csv_parse`, `csv_text`"]);
    assert_refused(doc("$when"), &["no function `$when`"]);
}

#[test]
fn doc_lists_every_name_in_order() {
    let listing = run("", &["doc"]).stdout;
    let names = Vec::from_iter(listing.lines());
    assert!(names.is_sorted() && ["print", "sort", "zs_load"].iter().all(|name| names.contains(name)), "{listing}");
    assert!(!listing.contains('$'));
}

#[test]
fn completions_know_each_command_s_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = run("", &["completions", shell]).stdout;
        assert!(["no-jit", "query", "max-states"].iter().all(|word| script.contains(word)), "{shell}: {script}");
    }
    assert_refused(run("", &["completions", "csh"]), &["csh", "bash"]);
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_command_and_an_option() {
    let complete = |words: &[&str]| {
        let script = run("", &["completions", "bash"]).stdout
            + "\nCOMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _pat pat \"${@: -1}\" \"${@: -2:1}\"; echo $COMPREPLY";
        crate::outcome(std::process::Command::new("bash").args(["-c", &script, "bash"]).args(words))
    };
    assert_prints(complete(&["pat", "que"]), "query\n");
    assert_prints(complete(&["pat", "fmt", "--ch"]), "--check\n");
}
