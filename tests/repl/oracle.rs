//! Random sessions, against a script in which each statement works on copies and so changes nothing if it fails.

use crate::common::{folder_with, outcome, pat};
use crate::session;

const VARIABLES: &str = "[a, b, c, k]";
const START: &str = r#"let [a, b, c, k] = [[1, [2]], {n: 1, xs: [3]}, "a string too long to be inline", 0]"#;

fn statement(random: &mut fastrand::Rng) -> String {
    let mut pick = |choices: &[&'static str]| random.choice(choices).copied().unwrap();
    let variable = pick(&["a", "b", "c"]);
    let place = variable.to_owned() + pick(&["", "", "[k]", "[1]", ".n", ".xs", "[1][0]", ".xs[k]", "[k + 1]", ".new"]);
    let [x, y] = [(); 2].map(|()| pick(&["0", "1", "9", "\"s\"", "[5]", "k", "a", "len(b)", "1 / k", "2.5", "-1"]));
    let value = pick(&[
        "list_push(P, X)",
        "list_set(P, X, Y)",
        "list_pop(P)",
        "list_concat(P, X)",
        "map_put(P, X, Y)",
        "map_remove(P, X)",
        "P + X",
        "P + X + Y",
        "X + P",
        "X",
    ]);
    let update = format!("let {place} = {}", value.replace('P', &place).replace('X', x).replace('Y', y));
    pick(&["U", "U", "U", "U", "for i in [1, 2] do U end", "let k = 1 - k"]).replace('U', &update)
}

#[test]
fn a_statement_takes_effect_whole_or_not_at_all() {
    let (mut entries, mut script) = (String::new(), String::new());
    let mut random = fastrand::Rng::with_seed(1);
    for step in 0..600 {
        if step % 6 == 0 {
            entries += &format!("{START}\n");
            script += &format!("{START}\n");
        }
        let statement = statement(&mut random);
        entries += &format!("{statement}\nprint({VARIABLES})\n");
        script += &format!("let [tag, all] = try_call(|| {{ {statement}; {VARIABLES} }})\n");
        script += &format!("if tag == \"ok\" then let {VARIABLES} = all end\nprint({VARIABLES})\n");
    }
    let expected = outcome(pat(folder_with(script).path()).arg("main.patlang"));
    assert_eq!((expected.code, expected.stdout.lines().count()), (Some(0), 600), "{}", expected.stderr);
    let found = session(entries);
    assert!((100..500).contains(&found.stderr.matches("error: ").count()), "some statements fail, and some do not");
    assert_eq!(found.stdout, expected.stdout);
}
