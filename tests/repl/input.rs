//! Piped input: where an entry ends, what is shown, commands and exit codes.

use crate::session;

#[test]
fn values_are_shown_quoted_and_unit_not_at_all() {
    session("1 / 2\n\"a\\n\"\n[\"b\", unit]\nunit\nprint(\"c\")\nlet d = 1\n1; 2\nif d then \"e\" end\n# comment\n\n")
        .shows(&["1/2", r#""a\n""#, r#"["b", unit]"#, "c", "2", r#""e""#], &[]);
}

#[test]
fn a_command_without_its_colon_is_pointed_to() {
    session("help\nquit()\nlet exit = 1\nexit").shows(&["1"], &["`:help`", "`:quit`"]);
}

#[test]
fn a_huge_value_is_cut_short() {
    let shown = session("list_repeat(\"é\", 1000000)").stdout;
    assert!(shown.len() < 2100 && shown.ends_with("... (length 1000000; `print` shows it all)\n"), "{shown}");
}

#[test]
fn an_unfinished_entry_takes_more_lines() {
    let input = "make a function called f takes x\n\n  x +\n  1\nend\nf([\n1][0]) *\n2\n\"a\n:quit\n\"\n$\"{\n1}\"\nlet y = # why\n3\ny";
    session(input).shows(&["4", r#""a\n:quit\n""#, r#""1""#, "3"], &[]);
}

#[test]
fn a_long_entry_ends_where_it_is_closed() {
    let (rows, statements, prose) = ("[1, \")\"],\n".repeat(3000), "n = n + 1\n".repeat(300), "(text\n".repeat(300));
    let input = format!("len([\n{rows}[]])\nn = 0\nif true then\n{statements}end\nn\nlen(\"{prose}\")\n0");
    session(input).shows(&["3001", "300", "1800", "0"], &[]);
}

#[test]
fn a_mistake_in_a_block_does_not_let_the_rest_of_it_run() {
    session("if false then\n  let = 1\n  print(\"inside\")\nend\n1 2\n)\n3")
        .shows(&["3"], &["<line 1>:2:7", "<line 5>:1:3", "<line 6>"]);
}

#[test]
fn a_stray_word_or_character_spoils_only_its_own_entry() {
    session("if a && b then\n  print('inside')\nend\nelse\nprint(class)\nif true print(1)\n3")
        .shows(&["3"], &["`&", "`else`", "`class`", "`then`"]);
}

#[test]
fn input_that_ends_inside_an_entry_is_an_error() {
    session("1\nwhile true do").shows(&["1"], &["still open"]);
}

#[test]
fn text_is_read_as_people_save_it() {
    session("\u{feff}:help len\r\nlet xs = [1,\r\n2]\r\n\txs\r\n")
        .shows(&Vec::from_iter(session(":help len\n[1, 2]").stdout.lines()), &[]);
    session("1\r[2,\r3]\r").shows(&["1", "[2, 3]"], &[]);
    session(b"\"\xff\"\n1").shows(&["1"], &["UTF-8"]);
}

#[test]
fn read_line_gives_the_line_after_its_entry() {
    session("let name = read_line()\nAda\nname").shows(&["\"Ada\""], &[]);
}

#[test]
fn the_exit_code_tells_whether_all_went_well() {
    for (input, code) in
        [("", 0), ("1 / 0\n:quit", 1), (":quit\n1 / 0", 0), ("exit_with(7)\n1 / 0", 7), ("check(\"c\", 1, 2)", 1)]
    {
        assert_eq!(session(input).code, Some(code), "{input}");
    }
}

#[test]
fn help_describes_every_kind_of_name() {
    let help =
        session("let n = [1]\nfn f(a, b) { a }\n:help n\n:help f\n:help print\n:help pset_new\n:help :load\n:help")
            .stdout;
    let phrases = [
        "the list [1]",
        "f(a, b)",
        "print(x?)\n  Writes",
        "The empty set",
        "include \"pset.patlang\"",
        ":load FILE",
        ":quit",
    ];
    assert!(phrases.iter().all(|phrase| help.contains(phrase)), "{help}");
}

#[test]
fn a_wrong_command_says_what_is_right() {
    session(":hlep\n:\n:load\n:quit now\n:help prnt").shows(
        &[],
        &["did you mean `:help`?", "lists the commands", "`:load FILE`", "`:quit`", "did you mean `print`?"],
    );
}
