//! Watching a long search, and stopping it from outside.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rexpect::process::WaitStatus;
use serde_json::Value;
use tempfile::TempDir;

use crate::common::{outcome, pat};

const ENDLESS: &str = "schema Endless\nstate n\ninit n = 0\noperation Up()\nensure n' == n + 1\nend\n";

/// A folder with a model that has no bound. It also holds the sockets, so that no other search is seen.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("endless.zschema"), ENDLESS).unwrap();
    folder
}

fn pat_in(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = pat(folder.path());
    command.args(arguments).env("XDG_RUNTIME_DIR", folder.path()).env("TMPDIR", folder.path());
    command
}

/// The report of a command that is stopped from outside, once its line of progress starts with this.
fn stopped(folder: &TempDir, arguments: &[&str], progress: &str) -> Value {
    let search = pat_in(folder, arguments).stdout(Stdio::piped()).spawn().unwrap();
    let asked = (0..1200).map(|_| outcome(&mut pat_in(folder, &["status"])));
    let status = asked.inspect(|_| sleep(Duration::from_millis(50))).find(|status| status.code == Some(0)).unwrap();
    assert!(status.stdout.starts_with(&format!("{}  {progress}", search.id())), "{status:?}");

    assert_eq!(outcome(&mut pat_in(folder, &["stop"])).code, Some(0));
    let output = search.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((report["verdict"].as_str(), output.status.code()), (Some("aborted"), Some(3)));
    report
}

#[test]
fn another_process_sees_a_search_and_stops_it() {
    let folder = folder();
    stopped(&folder, &["check", "endless.zschema", "--json"], "Endless: ");
    assert!(outcome(&mut pat_in(&folder, &["status"])).stderr.contains("no search of yours is running"));
}

#[test]
fn tests_of_a_real_system_can_be_stopped() {
    let folder = folder();
    let model = r#"model("Slow")
        action("Wait", [range(1, 100)], |s, n| { unit })
        implementation("slow", {start: || { 0 }, Wait: |instance, n| { sleep_ms(500) }})"#;
    fs::write(folder.path().join("slow.patlang"), model).unwrap();
    let report = stopped(&folder, &["explore", "slow.patlang", "--conform", "slow", "--json"], "Slow: ");
    assert!(report["conformance"]["calls"].as_u64().is_some_and(|calls| calls < 100), "{report}");
}

#[test]
fn a_socket_folder_that_others_can_enter_is_refused() {
    let folder = folder();
    let sockets = folder.path().join(format!("pat-{}", rustix::process::getuid().as_raw()));
    fs::create_dir(&sockets).unwrap();
    fs::set_permissions(&sockets, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(outcome(&mut pat_in(&folder, &["stop"])).stderr.contains("is not a folder that only you can enter"));
}

#[test]
fn a_terminal_shows_progress_and_ctrl_c_reports_what_is_known() {
    let folder = folder();
    let mut command = pat_in(&folder, &["check", "endless.zschema"]);
    command.env("TERM", "xterm").stdin(Stdio::inherit());
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    terminal.exp_regex(r"Endless: \d+ states, \d+ a second, depth \d+, \d+ MiB").unwrap();
    terminal.send_control('c').unwrap();
    terminal.exp_string("the search was stopped, with no violation").unwrap();
    assert!(matches!(terminal.process().wait().unwrap(), WaitStatus::Exited(_, 3)));
}
