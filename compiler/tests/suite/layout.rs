//! What `format` makes of each form. That it keeps the meaning is tested on whole programs, in `tests/self_hosted`.

use std::path::Path;

use pat_compiler::Problem;

fn format(text: &str) -> String {
    pat_compiler::format(Path::new("main.patlang"), text).unwrap_or_else(|error| panic!("{}", error.render(false)))
}

#[test]
fn spacing() {
    for (written, laid_out) in [
        ("let  x=f ( 1,-2 ,a-1 )[ 0 ] . b*- 3", "let x = f(1, -2, a - 1)[0].b * -3"),
        ("let[a,_]=[ ! b,not(c),- -1,bnot-1 ]", "let [a, _] = [!b, not (c), - -1, bnot -1]"),
        ("let r={ a : { },\"b\":-1,if:2 }", "let r = {a: {}, \"b\": -1, if: 2}"),
        ("xs|>map|>| x,y |{x}", "xs |> map |> |x, y| { x }"),
        ("f(| |{},||do 1 end)", "f(|| { }, || do 1 end)"),
        ("if(a){b}elif c{d}else{e};f()", "if (a) { b } elif c { d } else { e }; f()"),
        ("private  fn f (a,b){return(a)}", "private fn f(a, b) { return (a) }"),
        ("make  a  function  called f takes a ,b returns c  end", "make a function called f takes a, b returns c end"),
        ("let r=budgeted (1,r){ }", "let r = budgeted(1, r) { }"),
        ("match x do case  -1 then case[a]then end", "match x do case -1 then case [a] then end"),
        ("print  -1; print -  1; print  [1]; print[ 1]", "print -1; print - 1; print [1]; print[1]"),
        ("rule p(X,-1):-not(q),N=sum-X:{r(X)},X-1<N .", "rule p(X, -1) :- not (q), N = sum -X : { r(X) }, X - 1 < N."),
        ("goal g{p(a)q(b),}", "goal g { p(a) q(b), }"),
    ] {
        assert_eq!(format(written), format!("{laid_out}\n"));
    }
}

#[test]
fn text_that_the_program_can_see_is_kept() {
    let text = "\
assert x>0  and
      f(|| {y ;; z})
if a { require(b+1) } else { ensure (c) }
print(\"a  \n\n\n\t b # c\", $\"{ {a:1} }  {x+$\"{y}\"}\")
";
    assert_eq!(format(text), text);
}

#[test]
fn indentation_does_not_depend_on_what_it_was() {
    let text = "\
make a function called f takes xs
  if a
    and b then
    # inside
    let total = 1
      + g(2, [
        3
          * 4,
        # last
      ])
  # heads the branch
  elif c
  then
    match xs do
      case [] then
        1
      # heads the case
      case _ then map(xs, |x| {
        x
      })
    end
  else
    if d {
      1
    }
    else
    {
      2
    }
  end
end
rule p(N) :-
  N = count : {
    q(_)
  },
  r.
goal g {
  p(1)
  q(2)
}
";
    for margin in ["", "\t", "         "] {
        assert_eq!(format(&String::from_iter(text.lines().map(|line| format!("{margin}{}\n", line.trim())))), text);
    }
}

#[test]
fn comments_and_blank_lines() {
    for (written, laid_out) in [
        ("", ""),
        (" \n\n", ""),
        ("  # only  ", "# only\n"),
        ("\n\n#!/usr/bin/env pat\n \n\n\na#b \nc   # d\n\n\n #e\n\n", "#!/usr/bin/env pat\n\na #b\nc   # d\n\n#e\n"),
        ("\u{feff}a\r\n\r\nb\rc # d", "a\n\nb\nc # d\n"),
        ("if a then\nb\n # ends the branch\nelse\nend", "if a then\n  b\n  # ends the branch\nelse\nend\n"),
    ] {
        assert_eq!(format(written), laid_out);
    }
}

#[test]
fn it_refuses_what_it_cannot_read_or_would_change() {
    let refusal = |text| pat_compiler::format(Path::new("main.patlang"), text).unwrap_err();
    assert_eq!(refusal("a\nf(1 2)").location().to_string(), "main.patlang:2:5");
    // Without the space at the line's end, this would print `-x`.
    assert_eq!(*refusal("print - \nx").problem(), Problem::LayoutMatters);
}
