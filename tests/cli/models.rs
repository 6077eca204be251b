//! `pat explore`, and conformance with systems in other processes. These need `python3`, `node` and `sh`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Outcome, assert_refused, outcome, pat};

const MODEL: &str = r#"
model("Counter")
state("count", 0)
action("Add", [[1]], |s, n| do
  guard(s.count + n <= 2, "full")
  s.count = s.count + n
end)
action("Read", [], |s| { s.count })
"#;

const PYTHON: &str = "\
import os, sys, time
class Counter:
    count = 0
    def add(self, n):
        print('noise')
        if self.count + n > 2: REFUSAL
        self.count += n
    def read(self): return self.count
";

const NODE: &str = "\
exports.Counter = class {
  count = 0;
  async add(n) { console.log('noise'); if (this.count + n > 2) { REFUSAL; } this.count += n; }
  read() { return this.count; }
};";

const SHELL: &str = r#"
count=$(cat "$PAT_STATE/count" 2>/dev/null || echo 0)
if [ "$1" = read ]; then echo "$count"; exit; fi
if [ $((count + $2)) -gt 2 ]; then REFUSAL; fi
echo $((count + $2)) > "$PAT_STATE/count"
"#;

/// The files are in a folder of their own, so that a path must be taken from the model's.
fn explore(files: &[(&str, &str)], options: &[&str]) -> Outcome {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("my system")).unwrap();
    for (name, text) in files {
        fs::write(folder.path().join("my system").join(name), text).unwrap();
    }
    outcome(pat(folder.path()).args(["explore", "my system/model.patlang"]).args(options))
}

fn conform(start: &str, file: (&str, &str), settings: &str) -> Outcome {
    let binding = format!(r#"implementation("it", {{start: "{start}", Add: "add", Read: "read", {settings}}})"#);
    let files = [("model.patlang", MODEL), ("binding.patlang", &binding), file];
    explore(&files, &["--conform", "my system/binding.patlang", "--json"])
}

/// The exit code and the kind of the mismatch, for each way of refusing.
fn kinds(start: &str, (name, text): (&str, &str), refusals: &[&str]) -> Value {
    let kind = |refusal: &&str| {
        let outcome = conform(start, (name, &text.replace("REFUSAL", refusal)), "");
        let report: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:#?}"));
        json!([outcome.code, report["failure"]["kind"]])
    };
    refusals.iter().map(kind).collect()
}

fn refusal_acceptance_and_two_crashes() -> Value {
    json!([[0, null], [1, "accepted_disabled"], [1, "crashed"], [1, "crashed"]])
}

#[test]
fn python_is_judged_by_how_it_refuses() {
    let refusals = ["raise ValueError('full')", "return", "self.oops", "sys.exit(0)"];
    let found = kinds("python_module(counter).Counter", ("counter.py", PYTHON), &refusals);
    assert_eq!(found, refusal_acceptance_and_two_crashes());
}

#[test]
fn node_is_judged_by_how_it_refuses() {
    let refusals = ["throw new Error('full')", "return", "oops()", "process.exit(0)"];
    let found = kinds("node(./counter.js).Counter", ("counter.js", NODE), &refusals);
    assert_eq!(found, refusal_acceptance_and_two_crashes());
}

#[test]
fn a_command_is_judged_by_how_it_refuses() {
    let refusals = ["exit 1", "exit 0", "exit 127", "kill -9 $$"];
    let found = kinds("cli(sh 'the counter.sh')", ("the counter.sh", SHELL), &refusals);
    assert_eq!(found, refusal_acceptance_and_two_crashes());
}

#[test]
fn a_hang_is_a_finding() {
    let outcome = conform("cli(sh hang.sh)", ("hang.sh", "sleep 60"), "timeout_ms: 50");
    assert!(outcome.code == Some(1) && outcome.stdout.contains("timed out"), "{outcome:#?}");
}

#[test]
fn code_that_is_not_there_is_named() {
    let file = ("counter.py", "class Counter: pass");
    assert_refused(conform("python_module(countr).Counter", file, ""), &["countr"]);
    assert_refused(conform("python_module(counter).Counter", file, ""), &["has no `add`"]);
    assert_refused(conform("cli(./no-such-program)", file, ""), &["no-such-program"]);
}

#[test]
fn a_mistake_in_a_model_is_located() {
    let with = |more: &str| explore(&[("model.patlang", &format!("{MODEL}{more}"))], &[]);
    assert_refused(with("state(\"count\", 1)"), &["declared twice", "model.patlang:9"]);
    assert_refused(with("acton(1)"), &["did you mean `action`?", "model.patlang:9"]);
    assert_refused(explore(&[("model.patlang", "")], &[]), &["there is no model"]);
    assert_refused(explore(&[], &[]), &["model.patlang"]);
}

#[test]
fn a_model_can_neither_pass_by_exiting_nor_print_into_the_report() {
    let with = |rule: &str| {
        explore(&[("model.patlang", &format!("{MODEL}action(\"Odd\", [], |s| {{ {rule} }})"))], &["--json"])
    };
    let exiting = with("exit_with(0)");
    assert!(exiting.code == Some(1) && exiting.stdout.contains("exited"), "{exiting:#?}");
    let noisy = with("print(\"noise\")");
    assert!(serde_json::from_str::<Value>(&noisy.stdout).is_ok() && noisy.stderr.contains("noise"), "{noisy:#?}");
}

#[test]
fn a_features_scenarios_run_on_the_real_system() {
    let folder = TempDir::new().unwrap();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let read = |name: &str| fs::read_to_string(examples.join(name)).unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("vending.zschema", &read("vending.zschema"));
    write("binding.patlang", &read("models/vending_binding.patlang").replace("models.", ""));
    // The planted bug is mended, and one is put where only a coin outside the domain can find it.
    let machine = read("models/vending_machine.py")
        .replace("if self.credit < PRICES[snack]:", "if self.credit < PRICES[snack] or self.shelf[snack] == 0:")
        .replace("self.credit += coin", "self.credit += 1 if coin == 2 else coin");
    write("vending_machine.py", &machine);
    write("coins.feature", "Feature: Coins\nScenario: Two\nGiven there is no credit\nWhen a coin worth 2 goes in\n");
    let check = |features: &[&str]| {
        outcome(pat(folder.path()).args(["check", "vending.zschema", "--conform", "binding.patlang"]).args(features))
    };
    assert_eq!(check(&[]).code, Some(0));
    let found = check(&["coins.feature"]);
    assert!(found.code == Some(1) && found.stdout.contains("Found by coins.feature:2: Two."), "{found:#?}");
}
