//! `pat spec`. A test that needs Python, Node or a C library other than libc passes over what is not installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::assert_refused;
use crate::common::{Outcome, outcome, pat};

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn spec(folder: &Path, arguments: &str) -> Outcome {
    outcome(pat(folder).arg("spec").args(arguments.split(' ')))
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A spec with an invariant for each `(id, script)`, which holds if the script exits with 0.
fn shell_spec(name: &str, scripts: &[(&str, &str)]) -> String {
    let block = |(id, script): &(&str, &str)| {
        format!("invariant {id}: {{kind: cli_exits_with, args: [-c, {}], expected_exit: 0}}\n", json!(script))
    };
    format!("spec: {name}\nbackend: cli(sh)\n{}", String::from_iter(scripts.iter().map(block)))
}

/// The invariants of each spec in a folder, but for those whose library is missing.
fn verified(folder: &str) -> Vec<Value> {
    let report = parsed(&spec(&project(folder), "verify . --json").stdout);
    let (ran, unrun): (Vec<_>, Vec<_>) = report["specs"].as_array().unwrap().iter().partition(|s| s["error"].is_null());
    assert_eq!(report["summary"]["specs_skipped"], unrun.len(), "{unrun:#?}");
    unrun.iter().for_each(|spec| eprintln!("passed over: {}", spec["error"]));
    assert!(!ran.is_empty());
    ran.iter().flat_map(|spec| spec["invariants"].as_array().unwrap().clone()).collect()
}

#[test]
fn invariants_fail_exactly_if_their_ids_say_bad() {
    let mut wrong = verified("tests/cli/specs");
    wrong.retain(|invariant| invariant["passed"] == invariant["id"].as_str().unwrap().contains(".bad."));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_examples_hold() {
    assert_eq!(spec(&project("examples"), "validate specs").code, Some(0));
    for invariant in verified("examples/specs") {
        assert_eq!(invariant["passed"], true, "{invariant}");
    }
}

#[test]
fn json_out_writes_what_json_prints_and_is_a_baseline() {
    let folder = folder_of(&[("a.zspec.zsdl", &shell_spec("a", &[("a.good", "true"), ("a.known", "false")]))]);
    let text = spec(folder.path(), "verify . --json-out out/known.json");
    assert!(text.stdout.contains("2 invariants: 1 passed, 1 failed, 0 skipped") && text.code == Some(1), "{text:#?}");
    let written = parsed(&fs::read_to_string(folder.path().join("out/known.json")).unwrap());
    let printed = parsed(&spec(folder.path(), "verify . --json").stdout);
    assert_eq!((&written["specs"], &written["summary"]), (&printed["specs"], &printed["summary"]));
    assert_eq!(written["specs"][0]["invariants"][1]["passed"], false);

    assert_eq!(spec(folder.path(), "verify . --baseline out/known.json").code, Some(0));
    fs::write(folder.path().join("a.zspec.zsdl"), shell_spec("a", &[("a.good", "false")])).unwrap();
    let changed = spec(folder.path(), "verify . --baseline out/known.json");
    assert!(changed.stdout.ends_with("1 regression(s), 0 fix(es), 0 added, 1 removed\n"), "{changed:#?}");
    assert_eq!(changed.code, Some(1));

    let update = spec(folder.path(), "verify typo.zspec.zsdl --baseline out/known.json --json-out out/known.json");
    assert_eq!(update.code, Some(2));
    assert_eq!(parsed(&fs::read_to_string(folder.path().join("out/known.json")).unwrap()), written);
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let folder = folder_of(&[("a.zspec.zsdl", &shell_spec("a", &[("a.good", "true")]))]);
    assert_eq!(spec(folder.path(), "verify . --json-out a.zspec.zsdl/out.json").code, Some(2));
}

#[test]
fn a_report_is_never_written_over_a_spec() {
    let text = shell_spec("a", &[("a.good", "true")]);
    let folder = folder_of(&[("a.zspec.zsdl", &text), ("b.zspec.zsdl", &text)]);
    for option in ["--junit", "--json-out"] {
        assert_eq!(spec(folder.path(), &format!("verify {option} a.zspec.zsdl b.zspec.zsdl")).code, Some(2));
        assert_eq!(fs::read_to_string(folder.path().join("a.zspec.zsdl")).unwrap(), text);
    }
}

#[test]
fn every_report_marks_a_self_check() {
    let text = "spec: k\nbackend: cli(sh)\nconstants: {all: {ONE: 1}}\n\
                invariant k.one: {kind: constant_eq, name: ONE, expected_value: 1}";
    let folder = folder_of(&[("k.zspec.zsdl", text)]);
    for options in ["--junit k.xml", "--verbose", "--list", "--json", "--list --json"] {
        let printed = spec(folder.path(), &format!("verify . {options}")).stdout;
        assert!(printed.replace('_', "-").contains("self-check"), "{options}: {printed}");
    }
    assert!(fs::read_to_string(folder.path().join("k.xml")).unwrap().contains("k.one [self-check]"));
}

#[test]
fn shards_share_out_the_specs() {
    let [a, b, c] = ["a", "b", "c"].map(|name| shell_spec(name, &[("it", "true")]));
    let folder = folder_of(&[("a.zspec.zsdl", &a), ("b.zspec.zsdl", &b), ("c.zspec.zsdl", &c)]);
    let names = |shard| {
        let report = parsed(&spec(folder.path(), &format!("verify . --json --shard {shard}")).stdout);
        Value::from_iter(report["specs"].as_array().unwrap().iter().map(|spec| spec["canonical_name"].clone()))
    };
    assert_eq!([names("1/2"), names("2/2")], [json!(["a", "c"]), json!(["b"])]);
    assert_refused(spec(folder.path(), "verify . --shard 4/4"), &["shard 4/4 is empty"]);
    assert_refused(spec(folder.path(), "verify . --shard 3/2"), &["I/N"]);
}

/// The first can end only once the second has run.
#[test]
fn specs_run_side_by_side_and_report_in_order() {
    let waits = shell_spec("a", &[("a.waits", "until [ -e done ]; do sleep 0.01; done")]);
    let folder = folder_of(&[("a.zspec.zsdl", &waits), ("b.zspec.zsdl", &shell_spec("b", &[("b.tells", ": >done")]))]);
    let Outcome { stdout, code, .. } = spec(folder.path(), "verify . --jobs 2");
    assert!(code == Some(0) && stdout.starts_with("./a.zspec.zsdl"), "{stdout}");
}

#[test]
fn only_verify_runs_anything() {
    let folder = folder_of(&[("a.zspec.zsdl", &shell_spec("a", &[("a.writes", ": >ran")]))]);
    for command in ["compile a.zspec.zsdl", "validate .", "coverage .", "verify . --list", "verify ."] {
        assert_eq!(spec(folder.path(), command).code, Some(0));
        assert_eq!(folder.path().join("ran").exists(), command == "verify .", "{command}");
    }
}

#[test]
fn setup_stays_in_its_folder_which_is_removed() {
    let folder = folder_of(&[]);
    let temporary = folder.path().join("tmp");
    fs::create_dir(&temporary).unwrap();
    let paths = [json!("a/b"), json!("../out"), json!("a/../../out"), json!(temporary.join("out"))];
    let rows = String::from_iter(paths.iter().map(|path| format!("[{path}, [{{path: {path}, content: x}}]], ")));
    let text = format!(
        "spec: s\nbackend: ctypes(c)\ntable t: {{kind: ctypes_sandbox_chain_eq, chain: [{{function: abs, args: [1]}}], \
         expected: 1, columns: [id, setup], rows: [{rows}]}}"
    );
    fs::write(folder.path().join("s.zspec.zsdl"), text).unwrap();
    let printed = outcome(pat(folder.path()).env("TMPDIR", &temporary).args(["spec", "verify", "."])).stdout;
    assert!(printed.contains("4 invariants: 1 passed, 3 failed"), "{printed}");
    // A slow run also leaves the empty folder in which `pat status` looks.
    let left = fs::read_dir(temporary).unwrap().map(|entry| entry.unwrap().file_name());
    let searches = format!("pat-{}", rustix::process::getuid().as_raw());
    assert_eq!(Vec::from_iter(left.filter(|name| *name != *searches)), [""; 0]);
}

#[test]
fn a_missing_interpreter_is_named() {
    for (name, program) in [("fractions", "`python3` is not installed"), ("url", "`node` is not installed")] {
        let mut command = pat(&project("examples/specs"));
        let ran = outcome(command.env("PATH", "").args(["spec", "verify", &format!("{name}.zspec.zsdl")]));
        assert!(ran.code == Some(2) && ran.stderr.contains(program), "{ran:#?}");
    }
}

/// Killed when dropped, so that a failing test leaves nothing running.
struct Running(Child);

impl Running {
    fn verify(folder: &Path, options: &[&str]) -> Running {
        let mut command = pat(folder);
        command.args(["spec", "verify", "."]).args(options).stdout(Stdio::null()).stderr(Stdio::null());
        Running(command.spawn().unwrap())
    }

    fn end(mut self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        sleep(Duration::from_millis(10));
    }
}

#[test]
fn watch_verifies_again_after_each_change_and_ctrl_c_exits_0() {
    let folder = folder_of(&[("a.zspec.zsdl", &shell_spec("a", &[("a.it", "true")]))]);
    let running = Running::verify(folder.path(), &["--watch", "--json-out", "out.json"]);
    let reaches = |key: &str, count: usize| {
        let read = || fs::read_to_string(folder.path().join("out.json"));
        wait_until(|| read().is_ok_and(|text| parsed(&text)["summary"][key] == count));
    };
    reaches("passed", 1);
    fs::write(folder.path().join("a.zspec.zsdl"), shell_spec("a", &[("a.it", "false")])).unwrap();
    reaches("failed", 1);
    fs::write(folder.path().join("b.zspec.zsdl"), "not: [a spec").unwrap();
    reaches("specs_failed", 2);
    assert_eq!(running.end(Signal::INT), Some(0));
}

/// What the command starts holds a named pipe open, so reading that ends only when it has died.
#[test]
fn nothing_that_a_command_starts_outlives_pat() {
    for signal in [Signal::TERM, Signal::KILL] {
        let script = "mkfifo alive; sleep 600 >alive & wait";
        let text = shell_spec("a", &[("a.lingers", script)]).replace("expected_exit", "timeout: 600, expected_exit");
        let folder = folder_of(&[("a.zspec.zsdl", &text)]);
        let (running, alive) = (Running::verify(folder.path(), &[]), folder.path().join("alive"));
        wait_until(|| alive.exists());
        let pipe = fs::File::open(alive).unwrap();
        let reader = std::thread::spawn(|| std::io::read_to_string(pipe));
        assert_ne!(running.end(signal), Some(0));
        wait_until(|| reader.is_finished());
    }
}
