//! The options that show how a script runs.

use super::run;

const SCRIPT: &str = "fn double(x) { x + x }
fn busy() { let total = 0; for n in range(1, 2000) do let total = total + double(n) end; total }
let start = now_ms()
while now_ms() < start + 50 do busy() end
print(busy() + double(0.5))
";

#[track_caller]
fn assert_shows(options: &[&str], phrases: &[&str]) {
    let outcome = run(SCRIPT, &[options, &["main.patlang"]].concat());
    assert_eq!((&*outcome.stdout, outcome.code), ("4002001\n", Some(0)));
    assert!(phrases.iter().all(|phrase| outcome.stderr.contains(phrase)), "{}", outcome.stderr);
}

#[test]
fn a_profile_names_functions_and_their_places() {
    assert_shows(&["--no-jit", "--profile"], &["time by function", "0%  busy at main.patlang:2:"]);
}

#[test]
fn the_ir_is_listed() {
    assert_shows(&["--dump", "ir"], &["function 1: double, with variables [\"x\"]"]);
}

#[cfg(all(target_arch = "x86_64", unix))]
mod machine_code {
    use std::fs;
    use std::process::Stdio;

    use super::{SCRIPT, assert_shows, run};
    use crate::common::{folder_with, pat};

    #[test]
    fn a_profile_says_why_code_left_the_jit() {
        let script = "let n = 1\nfor step in range(1, 20000) do\nlet n = n + step * 90000000000\nend";
        let report = run(script, &["--profile", "main.patlang"]).stderr;
        assert!(report.contains("main at main.patlang:3:11: an integer outgrew 64 bits"), "{report}");
    }

    #[test]
    fn a_profile_places_a_test_that_cannot_fail() {
        let script = r#"fn f(tree) {
match tree do case ["leaf", x] then x; case _ then trim(" a") end
}
for step in range(1, 90000) do f([["leaf", "fork"][div(step, 80000)], step]) end"#;
        let report = run(script, &["--profile", "main.patlang"]).stderr;
        assert!(report.contains("f at main.patlang:2:1: the test went"), "{report}");
    }

    #[test]
    fn each_stage_of_a_compilation_is_listed() {
        assert_shows(
            &["--dump", "jit"],
            &["== busy, from the loop", "$add", "Checked(Add)", "-- machine code", "  jo "],
        );
    }

    #[test]
    fn the_perf_map_names_the_code() {
        let folder = folder_with(SCRIPT);
        let mut child = pat(folder.path()).args(["--perf-map", "main.patlang"]).stdout(Stdio::null()).spawn().unwrap();
        assert!(child.wait().unwrap().success());
        let path = format!("/tmp/perf-{}.map", child.id());
        let map = fs::read_to_string(&path).unwrap();
        fs::remove_file(path).unwrap();
        assert!(map.lines().any(|line| line.contains(" busy, from the loop")), "{map}");
    }
}
