//! The REPL in a pseudo-terminal.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use rexpect::session::{PtySession, spawn_command};

use crate::common::{TIERS, pat};
use crate::folder_of;

const PATIENCE_MS: u64 = 60_000;
const UP: &str = "\x1b[A";
const LEFT: &str = "\x1b[D";
const HOME: &str = "\x01";
const CONTROL_C: &str = "\x03";
const CONTROL_D: &str = "\x04";
const BACKSPACE: &str = "\x7f";
/// The editor turns bracketed paste on as it starts to read a line, and off once it has.
const READING: &str = "\x1b[?2004h";
const DONE_READING: &str = "\x1b[?2004l";

struct Terminal(PtySession);

impl Terminal {
    /// `home` is the working folder too.
    fn open(home: &Path, flags: &[&str]) -> Terminal {
        let mut command = pat(home);
        command.args(flags).stdin(Stdio::inherit()).env("TERM", "xterm").env("NO_COLOR", "1");
        command.env("HOME", home).env("XDG_STATE_HOME", home).env("XDG_DATA_HOME", home);
        let mut terminal = Terminal(spawn_command(command, Some(PATIENCE_MS)).unwrap());
        terminal.until(READING);
        terminal
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    /// Types the keys and Enter, and gives what is printed before the next prompt.
    #[track_caller]
    fn enter(&mut self, keys: &str) -> String {
        self.press(&format!("{keys}\r"));
        self.until(DONE_READING);
        self.until(READING).trim().replace('\r', "")
    }

    /// Presses Ctrl-C once the entry has printed `started`.
    #[track_caller]
    fn interrupt(&mut self, entry: &str) {
        self.press(&format!("{entry}\r"));
        self.until(DONE_READING);
        self.until("started");
        self.press(CONTROL_C);
        assert!(self.until(READING).contains("error: interrupted"));
    }

    #[track_caller]
    fn leave(mut self, keys: &str) {
        self.press(keys);
        self.0.exp_eof().unwrap();
        assert!(matches!(self.0.process().wait(), Ok(rexpect::process::WaitStatus::Exited(_, 0))));
    }
}

#[test]
fn a_line_can_be_edited_and_an_error_does_not_change_the_exit_code() {
    let home = folder_of(&[]);
    let mut terminal = Terminal::open(home.path(), &[]);
    assert_eq!(terminal.enter(&format!("2 + 39{BACKSPACE}{LEFT}1{HOME}10")), "115");
    assert!(terminal.enter("1 / 0").contains("division by zero"));
    assert!(terminal.enter("fn f() { prnt(1) }").contains("`prnt`, which is not defined yet; did you mean `print`?"));
    terminal.leave(CONTROL_D);
}

#[test]
fn tab_completes_names_commands_and_files() {
    let home = folder_of(&[("greeting.patlang", "print(\"hello\")")]);
    let mut terminal = Terminal::open(home.path(), &[]);
    terminal.enter("let quantity = 4; fn quadruple(n) { 4 * n }");
    assert_eq!(terminal.enter("[quadr\t(quan\t), byte_l\t(\"é\")]"), "[16, 2]");
    terminal.enter("include \"pset.patlang\"");
    assert_eq!(terminal.enter("pset_ne\t()"), "{}");
    assert_eq!(terminal.enter(":lo\t gre\t"), "hello");
    terminal.enter("quarrels(ann, bob).");
    assert_eq!(terminal.enter("?- qua\t(ann, bob)."), "yes");
    terminal.leave(":qu\t\r");
}

#[test]
fn history_outlasts_the_session_and_holds_whole_entries() {
    let home = folder_of(&[]);
    let mut terminal = Terminal::open(home.path(), &[]);
    assert_eq!(terminal.enter("sum([1,"), "");
    terminal.until("...> ");
    assert_eq!(terminal.enter("2])"), "3");
    terminal.leave(CONTROL_D);

    let mut terminal = Terminal::open(home.path(), &[]);
    assert_eq!(terminal.enter(&format!("{UP} + 10")), "13");
    terminal.leave(CONTROL_D);
}

#[test]
fn a_history_that_cannot_be_kept_does_not_stop_the_session() {
    let home = folder_of(&[("pat", "not a folder")]);
    let mut terminal = Terminal::open(home.path(), &[]);
    assert_eq!(terminal.enter("1"), "1");
    terminal.leave(CONTROL_D);
    assert_eq!(fs::read_to_string(home.path().join("pat")).unwrap(), "not a folder");
}

#[test]
fn a_paste_is_read_whole_and_keys_typed_ahead_are_kept() {
    let home = folder_of(&[]);
    let mut terminal = Terminal::open(home.path(), &[]);
    assert_eq!(terminal.enter("\x1b[200~if false { 1 }\nelse { 2 }\x1b[201~"), "2");
    terminal.press("let n = 20\rn * n\r");
    terminal.until("400");
    terminal.until(READING);
    terminal.leave(CONTROL_D);
}

#[test]
fn a_paste_may_mix_facts_questions_and_scripts() {
    let home = folder_of(&[]);
    let mut terminal = Terminal::open(home.path(), &[]);
    assert_eq!(terminal.enter("\x1b[200~p(1).\nq(X) :-\n  p(X).\n?- q(1).\n1 + 1\x1b[201~"), "yes\n2");
    terminal.leave(CONTROL_D);
}

#[test]
fn control_c_stops_a_long_question_and_keeps_the_facts() {
    let home = folder_of(&[]);
    let mut terminal = Terminal::open(home.path(), &[]);
    terminal.enter("for i in range(1, 3000) do fact(\"n\", i) end");
    terminal
        .interrupt("\x1b[200~print(\"started\")\n?- n(A), n(B), n(C), n(D), A * B + C * D < 0.\n:retract n\x1b[201~");
    assert_eq!(terminal.enter("?- n(3000)."), "yes");
    terminal.leave(CONTROL_D);
}

#[test]
fn control_c_at_the_prompt_drops_the_entry() {
    let home = folder_of(&[]);
    let mut terminal = Terminal::open(home.path(), &[]);
    terminal.enter("let n = 1");
    terminal.enter("let n = [2,");
    terminal.press(&format!("3{CONTROL_C}"));
    terminal.until(READING);
    assert_eq!(terminal.enter("n"), "1");
    terminal.leave(CONTROL_D);
}

#[test]
fn control_c_stops_whatever_runs_and_keeps_the_rest() {
    for flags in TIERS {
        let home = folder_of(&[]);
        let mut terminal = Terminal::open(home.path(), flags);
        terminal.enter("let n = 0; fn start(i) { if i == 5000 then print(\"started\") end }");
        terminal.enter("fn tree(depth) { if depth == 14 then print(\"started\") end; depth > 0 and (tree(depth - 1) or tree(depth - 1)) }");
        terminal.interrupt("while true do let n = n + 1; start(n) end");
        terminal.interrupt("print(\"started\"); while true do end");
        terminal.interrupt("tree(99)");
        terminal.interrupt("while true do try_call(|| { start(5000); sleep_ms(3600000) }) end");
        terminal.interrupt("print(\"started\"); parallel_map([1, 2, 3], |x| { while true do end })");
        terminal.interrupt("print(\"started\"); while true do world_run(\"while true do end\") end");
        terminal.interrupt("print(\"started\"); tcp_accept(tcp_listen(0))");
        assert_eq!(terminal.enter("[n, tree(2)]"), "[0, false]");
        terminal.leave(CONTROL_D);
    }
}
