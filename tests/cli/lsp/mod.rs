//! `pat lsp`, over its protocol. `selftests/editor/` has more on schemas and features.

mod editor;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use editor::Editor;

const SHAPES: &str = "# The area.\nfn area(w, h) { w * h }\nprivate fn hidden() { 1 }\n";
const POT: &str = "schema Pot\nstate cups\ninit cups = 2\noperation Pour\n  ensure cups' == 0\nend\n\
    do the 🫖 is tipped {how} => Pour()\n";
const TEA: &str = "Feature: Thé\n  Scenario: One\n    When the 🫖 is tipped gently\n";

/// The line, and the first and last character, of each diagnostic or location.
fn spans(found: &[Value]) -> Vec<[u64; 3]> {
    let span = |range: &Value| {
        [&range["start"]["line"], &range["start"]["character"], &range["end"]["character"]]
            .map(|number| number.as_u64().unwrap())
    };
    found.iter().map(|each| span(&each["range"])).collect()
}

fn labels(items: &Value) -> Vec<&str> {
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect()
}

fn says(diagnostic: &Value, phrase: &str) -> bool {
    diagnostic["message"].as_str().unwrap().contains(phrase)
}

#[test]
fn a_mistake_is_placed_in_utf16_however_the_file_is_saved() {
    let mut editor = Editor::new();
    for line_end in ["\n", "\r\n", "\r"] {
        let found = editor.check("a.patlang", &["let total = 1", "print(\"é🫖\" + totl)"].join(line_end));
        assert_eq!(spans(&found), [[1, 14, 18]]);
        assert!(says(&found[0], "did you mean `total`?"));
        let found = editor.check("a.zschema", &["schema A", "", "const c = [\"é🫖\", nope]"].join(line_end));
        assert_eq!(spans(&found), [[2, 18, 22]]);
    }
    assert_eq!(spans(&editor.check("a.patlang", "\u{feff}print(x)")), [[0, 7, 8]]);
    assert_eq!(spans(&editor.check("a.zschema", "\u{feff}schema")), [[0, 1, 7]]);
    assert!(editor.check("a.patlang", "print(1)").is_empty());
}

#[test]
fn an_open_file_counts_for_more_than_the_saved_one() {
    let mut editor = Editor::new();
    editor.save("formes é.patlang", "let = 1");
    let found = editor.check("main.patlang", "\ninclude \"./formes é.patlang\"\nprint(area(1, 2))");
    assert_eq!(spans(&found), [[1, 8, 28]]);
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri("formes é.patlang"));

    editor.edit("formes é.patlang", SHAPES);
    editor.await_diagnostics("main.patlang", |published| published["diagnostics"] == json!([]));
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("formes é.patlang")}}));
    editor.await_diagnostics("main.patlang", |published| published["diagnostics"] != json!([]));

    editor.edit("never saved.zschema", POT);
    assert!(
        editor.check("more.zschema", "schema More\ninclude \"never saved.zschema\"\ninvariant cups < 3").is_empty()
    );
}

#[test]
fn a_part_may_use_the_names_of_an_open_script_that_includes_it() {
    let mut editor = Editor::new();
    assert_eq!(editor.check("part.patlang", "fn twice() { 2 * once() }").len(), 1);
    editor.edit("whole.patlang", "include \"part.patlang\"\nfn once() { 1 }");
    assert!(editor.check("part.patlang", "fn twice() { 2 * once() }").is_empty());
    assert_eq!(spans(&editor.check("part.patlang", "fn twice() { once() + onse() }")), [[0, 22, 26]]);
}

#[test]
fn a_part_may_use_the_names_of_a_saved_script_that_includes_it() {
    let mut editor = Editor::new();
    fs::create_dir(editor.folder.path().join("lib")).unwrap();
    editor.save("lib/all.patlang", "include \"part.patlang\"");
    editor.save("main.patlang", "# Without \"lib/all.patlang\"\nfn once() { 1 }");
    let part = "fn twice() { once() + onse() }";
    assert_eq!(spans(&editor.check("lib/part.patlang", part)), [[0, 13, 17], [0, 22, 26]]);
    editor.save("main.patlang", "include \"lib/all.patlang\"\nfn once() { 1 }\nprint(elsewhere)");
    assert_eq!(spans(&editor.check("lib/part.patlang", part)), [[0, 22, 26]]);
    editor.save("main.patlang", "include \"lib/all.patlang\"\nfn once() {");
    assert_eq!(editor.check("lib/part.patlang", part).len(), 2);
}

#[test]
fn every_mistake_is_shown_once() {
    let mut editor = Editor::new();
    let names = "let mut n = nope\nn = len(1, 2)\nfn f() { [one, || { two }] }\nbreak\nprint(n)";
    assert_eq!(spans(&editor.check("a.patlang", names)), [[0, 12, 16], [1, 4, 7], [2, 10, 13], [2, 20, 23], [3, 0, 5]]);
    let syntax = "fn f() {\n  let = 1\n}\nfn g() { f() }\nfn h() { 1 + }\nprint(h())";
    assert_eq!(spans(&editor.check("a.patlang", syntax)), [[1, 6, 7], [4, 13, 14]]);
    editor.save("b.patlang", names);
    assert_eq!(spans(&editor.check("a.patlang", "include \"b.patlang\"\nnope()")), [[0, 8, 19], [1, 0, 4]]);
    assert_eq!(editor.check("a.patlang", &"nope()\n".repeat(1000)).len(), 100);
}

#[test]
fn only_a_model_needs_no_include() {
    let mut editor = Editor::new();
    assert!(editor.check("a.patlang", "model(\"Gate\")\nstate(\"open\", false)").is_empty());
    assert!(labels(&editor.ask("completion", "a.patlang", "model(\"Gate\")\ninv")).contains(&"invariant"));
    assert_eq!(spans(&editor.check("a.patlang", "print(state)")), [[0, 6, 11]]);
}

#[test]
fn a_name_leads_to_the_declaration_in_scope() {
    let script = "let x = \"🫖\"; let [y, [z, _]] = [1, [2, 3]]
make a function called f takes x returns r
  for item in x do print(map(item, |x| { x + y })) end
  let r = $\"{x}\"
end
class Pot { field cups = 1; fn pour(n) { self.cups - n } }
print([x, f(z), {x: 1}, new(\"Pot\", \"p\").pour(1)])";
    let mut editor = Editor::new();
    for (old, new, expected) in [
        ("{ x + y", "{ ‸x + y", vec![[2, 36, 37]]),
        ("{ x + y", "{ x + y‸", vec![[0, 19, 20]]),
        ("map(item", "map(it‸em", vec![[2, 6, 10]]),
        ("{x}", "{x‸}", vec![[1, 31, 32]]),
        ("let r", "let ‸r", vec![[1, 41, 42]]),
        ("[x, f", "[‸x, f", vec![[0, 4, 5]]),
        ("f(z)", "‸f(z)", vec![[1, 23, 24]]),
        (".cups", ".cu‸ps", vec![[5, 18, 22]]),
        (".pour", ".‸pour", vec![[5, 31, 35]]),
        ("{x: 1}", "{‸x: 1}", vec![]),
        ("print([", "pri‸nt([", vec![]),
    ] {
        // A bracket and a string that are still open, further up, change nothing.
        for (above, lines) in [("", 0), ("print(é, [\"\n", 1)] {
            let found = editor.ask("definition", "a.patlang", &(above.to_owned() + &script.replace(old, new)));
            let expected = Vec::from_iter(expected.iter().map(|&[line, start, end]| [line + lines, start, end]));
            assert_eq!(spans(found.as_array().unwrap()), expected, "{new}");
        }
    }
}

#[test]
fn a_half_typed_script_has_completions_and_hovers() {
    let mut editor = Editor::new();
    editor.save("shapes.patlang", SHAPES);
    let head = "include \"shapes.patlang\"\ninclude \"pset.patlang\"\nfn other(elsewhere) { 1 }\nfn f(side) {\n  ";
    let items = editor.ask("completion", "a.patlang", &format!("{head}print(\"é🫖\", ar‸\n"));
    let offered = labels(&items);
    assert!(
        ["area", "side", "other", "sort_by", "pset_new", "substr", "while"].iter().all(|name| offered.contains(name))
    );
    assert!(!["hidden", "elsewhere", "w", "zs_load"].iter().any(|name| offered.contains(name)));
    assert_eq!(spans(&[items[0]["textEdit"].clone()]), [[4, 15, 17]]);
    for quiet in ["# ar", "print(\"ar", "print(\"ar‸\")", "print($\"{side} ar‸\")"] {
        assert_eq!(editor.ask("completion", "a.patlang", &format!("{head}{quiet}")), json!([]), "{quiet}");
    }

    let mut hover = |line| editor.ask("hover", "a.patlang", &format!("{head}{line}"))["contents"]["value"].clone();
    assert_eq!(hover("print(ar‸ea(side,"), "area(w, h)\n  The area.");
    assert_eq!(hover("tri‸m("), "trim(s)\n  Without white space at either end.");
    assert_eq!(hover("side.tri‸m"), Value::Null);
    let found = editor.ask("definition", "a.patlang", &format!("{head}ar‸ea("));
    assert_eq!((&found[0]["uri"], spans(&[found[0].clone()])), (&editor.uri("shapes.patlang").into(), vec![[1, 3, 7]]));
}

#[test]
fn a_schema_has_completions_hovers_and_definitions() {
    let mut editor = Editor::new();
    let typed = format!("{POT}invariant \"🫖\" != min(cups‸, ").replace('\n', "\r\n");
    assert!(labels(&editor.ask("completion", "a.zschema", &typed)).contains(&"cups"));
    assert_eq!(editor.ask("hover", "a.zschema", &typed)["contents"]["value"], "state cups");
    assert_eq!(spans(editor.ask("definition", "a.zschema", &typed).as_array().unwrap()), [[1, 6, 10]]);
    let hover = editor.ask("hover", "a.zschema", &format!("{POT}invariant ab‸s(cups)"));
    assert!(hover["contents"]["value"].as_str().unwrap().starts_with("abs("));
}

#[test]
fn a_step_is_matched_against_the_schema_beside_its_feature() {
    let mut editor = Editor::new();
    editor.save("pot.zschema", POT);
    let found = editor.ask("definition", "tea.feature", &TEA.replace("tipped", "tip‸ped"));
    assert_eq!((&found[0]["uri"], spans(&[found[0].clone()])), (&editor.uri("pot.zschema").into(), vec![[6, 0, 35]]));
    let items = editor.ask("completion", "tea.feature", &format!("{TEA}    And th"));
    assert_eq!(items[0]["textEdit"]["newText"], "the 🫖 is tipped ${1:how}");

    assert_eq!(spans(&editor.check("tea.feature", &format!("{TEA}  Scenario Two\n"))), [[3, 2, 14]]);
    assert!(editor.check("tea.feature", TEA).is_empty());
    editor.edit("pot.zschema", &POT.replace("tipped", "tilted"));
    let found = editor.await_diagnostics("tea.feature", |published| published["diagnostics"] != json!([]));
    assert_eq!(spans(&found), [[2, 4, 32]]);
    assert!(says(&found[0], "no template matches") && says(&found[0], "tilted"));
}

#[test]
fn formatting_keeps_line_ends_and_leaves_what_does_not_parse() {
    let mut editor = Editor::new();
    let edits = editor.ask("formatting", "a.patlang", "if true{\r\nprint( \"🫖\" )}");
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 14}});
    assert_eq!(edits, json!([{"range": range, "newText": "if true {\r\n  print(\"🫖\") }\r\n"}]));
    assert_eq!(editor.ask("formatting", "a.zschema", &POT.replace("  ensure", "ensure"))[0]["newText"], POT);
    assert_eq!(editor.ask("formatting", "a.zschema", POT), json!([]));
    assert_eq!(editor.ask("formatting", "a.patlang", "print( 1"), Value::Null);
    assert_eq!(editor.ask("formatting", "a.zschema", "const  c = \"a"), Value::Null);
}

#[test]
fn nothing_is_run_and_nothing_is_awaited_for_ever() {
    let mut editor = Editor::new();
    assert!(editor.check("a.patlang", "write_file(\"ran\", 1)\nwhile true do end").is_empty());
    assert!(!editor.folder.path().join("ran").exists());

    let endless = "schema A\nconst s = range(1, 9999)\nconst c = sum x, y, z in s : (x * y + z) % 2";
    let found = editor.check("a.zschema", endless);
    assert!(says(&found[0], "not checked"), "{found:?}");
    let unbounded = "schema A\nstate n\ninit n = 0\noperation Up\n  ensure n' == n + 1\nend";
    assert!(editor.check("a.zschema", unbounded).is_empty());

    #[cfg(unix)]
    {
        let made = std::process::Command::new("mkfifo").arg(editor.folder.path().join("pipe")).status();
        assert!(made.unwrap().success());
        assert!(says(&editor.check("a.patlang", "include \"pipe\"")[0], "ordinary file"));
        assert!(says(&editor.check("a.zschema", "schema A\ninclude \"pipe\"")[0], "ordinary file"));
    }
}

#[test]
fn any_damaged_text_gets_answers() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut editor = Editor::new();
    editor.save("pot.zschema", POT);
    for (name, text, rounds) in [("a.patlang", SHAPES, 100), ("a.zschema", POT, 8), ("a.feature", TEA, 8)] {
        for _ in 0..rounds {
            let mut characters = Vec::from_iter(text.chars().take(random.usize(..2 * text.len())));
            for extra in [random.choice("\"$({[|.#\\\né🫖".chars().collect::<Vec<_>>()).unwrap(), editor::CURSOR] {
                characters.insert(random.usize(..=characters.len()), extra);
            }
            let damaged = String::from_iter(characters);
            for question in ["completion", "hover", "definition", "formatting"] {
                editor.ask(question, name, &damaged);
            }
            let found = editor.check(name, &damaged.replace(editor::CURSOR, ""));
            assert!(!found.iter().any(|each| says(each, "this file is not checked")), "{damaged}: {found:?}");
        }
    }
}

#[test]
fn the_protocol_is_kept_to_the_end() {
    let mut editor = Editor::new();
    editor.edit("a.patlang", "let x = 1");
    let document = json!({"uri": editor.uri("a.patlang")});
    let far = json!({"textDocument": document, "position": {"line": u32::MAX, "character": u32::MAX}});
    assert_eq!(editor.request("textDocument/definition", far).unwrap(), json!([]));
    assert_eq!(editor.request("textDocument/hover", json!({"textDocument": document})).unwrap_err().code, -32602);
    assert_eq!(editor.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.ask("hover", "notes.txt", "trim"), Value::Null);
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, -32600);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::new().exit(), Some(1));
}

#[test]
fn the_grammars_and_completions_know_every_keyword() {
    let read = |path| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let mut editor = Editor::new();
    let mut keywords = |name, texts: &[&str]| -> Vec<String> {
        let items = texts.iter().flat_map(|text| editor.ask("completion", name, text).as_array().unwrap().clone());
        items.filter(|item| item["kind"] == 14).map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    };
    let of_scripts = keywords("a.patlang", &[""]);
    let of_schemas = keywords("a.zschema", &["", "operation A\n", "invariant "]);

    let lexer = read("compiler/src/syntax/token.rs");
    let reserved = lexer.split("#[token(\"").skip(1).filter_map(|rest| rest.split('"').next());
    for word in reserved.filter(|word| word.starts_with(char::is_alphabetic)) {
        assert!(of_scripts.iter().any(|known| known == word), "{word}");
    }
    for (grammar, words) in [
        (read("editors/vscode/syntaxes/patlang.tmLanguage.json"), of_scripts),
        (read("editors/vscode/syntaxes/zschema.tmLanguage.json"), of_schemas),
    ] {
        let patterns = grammar.lines().filter(|line| line.contains("\"match\"") || line.contains("\"begin\""));
        let coloured = patterns.collect::<String>().replace("\\\\b", " ");
        let coloured = Vec::from_iter(coloured.split(|c: char| !c.is_alphabetic()));
        assert!(words.len() > 40);
        assert_eq!(words.iter().find(|word| !coloured.contains(&word.as_str())), None);
    }
}
