//! Tail recursion, where a rule hands on its recursive atom's free arguments untouched.
//!
//! Plain demand answers `path(a, Z)` by finding every path from every node that `a` reaches, which is quadratic.
//! Factoring only tracks which nodes the goal has led to:
//!
//! ```text
//! led(S, S)  :- asked(S).
//! led(S, Y)  :- led(S, X), edge(X, Y).      from   path(X, Z) :- edge(X, Y), path(Y, Z).
//! path(S, Z) :- led(S, X), edge(X, Z).      from   path(X, Z) :- edge(X, Z).
//! ```
//!
//! Transitivity, `path(X, Z) :- path(X, Y), path(Y, Z)`, says that each answer leads on: `led(S, Y) :- path(S, Y)`.

use super::{Pattern, Rewriter, Role, Version, bound_part, variables};
use crate::clause::{Bound, Clause, Condition, written_order};
use crate::{Atom, Label, Predicate};

impl Rewriter<'_> {
    pub(super) fn can_factor(&self, predicate: Predicate, pattern: &Pattern) -> bool {
        let stratum = self.strata[&predicate];
        let clauses = self.program.definitions(predicate).iter().map(|definition| &definition.clause);
        let mut recursive = clauses.filter_map(|clause| take_recursion(clause.clone())).peekable();
        pattern.contains(&true)
            && pattern.contains(&false)
            && !self.whole.contains(&stratum)
            && self.strata.values().filter(|&&other| other == stratum).count() == 1
            && recursive.peek().is_some()
            && recursive.all(|(call, rest)| is_transitivity(&call, &rest) || is_tail_call(&call, &rest, pattern))
    }

    pub(super) fn factor(&mut self, predicate: Predicate, pattern: &Pattern, version: Version) {
        let asked = version.demand.expect("only a bound goal is factored");
        let width = pattern.iter().filter(|&&bound| bound).count();
        let led = self.relation(predicate, 2 * width, false);

        let seed = Atom { predicate: asked, terms: variables(0, width), label: Label::default() };
        let head = Atom { predicate: led, terms: seed.terms.repeat(2), ..seed };
        self.add(predicate, Role::Demand, Clause { head, body: Vec::new(), variables: width as u32 }, Some(seed));

        for (role, mut clause) in self.clauses(predicate, pattern.len()) {
            let source = variables(clause.variables, width);
            clause.variables += width as u32;
            let led_to = |atom: &Atom| {
                let mut led = bound_part(atom, pattern, led);
                led.terms.splice(..0, source.iter().copied());
                led
            };
            let guard = led_to(&clause.head);
            match take_recursion(clause.clone()).filter(|_| role != Role::Stored) {
                Some((call, rest)) if is_transitivity(&call, &rest) => {
                    let answer = Atom { predicate: version.answers, terms: variables(0, 2), ..call };
                    let terms = if pattern[0] { variables(0, 2) } else { variables(0, 2).into_iter().rev().collect() };
                    let clause =
                        Clause { head: Atom { predicate: led, terms, ..call }, body: Vec::new(), variables: 2 };
                    self.add(predicate, role, clause, Some(answer));
                    continue;
                }
                Some((call, rest)) => clause = Clause { head: led_to(&call), ..rest },
                None => {
                    clause.head.predicate = version.answers;
                    let bound = clause.head.terms.iter_mut().zip(pattern).filter(|&(_, &bound)| bound);
                    bound.zip(&source).for_each(|((term, _), source)| *term = *source);
                }
            }
            self.add(predicate, role, clause, Some(guard));
        }
    }
}

/// Splits a clause into its first recursive atom and the rest.
fn take_recursion(mut clause: Clause) -> Option<(Atom, Clause)> {
    let recursive = |condition: &Condition| matches!(condition, Condition::Present(atom) if atom.predicate == clause.head.predicate);
    let Condition::Present(call) = clause.body.remove(clause.body.iter().position(recursive)?) else { return None };
    Some((call, clause))
}

fn is_transitivity(call: &Atom, rest: &Clause) -> bool {
    let [Condition::Present(other)] = &rest.body[..] else { return false };
    let chains = |first: &Atom, second: &Atom| match (&rest.head.terms[..], &first.terms[..], &second.terms[..]) {
        (&[x, z], &[from, y], &[via, to]) => {
            [from, via, to] == [x, y, z]
                && [x, y, z].iter().filter_map(|term| term.variable()).collect::<Bound>().len() == 3
        }
        _ => false,
    };
    other.predicate == call.predicate && (chains(call, other) || chains(other, call))
}

fn is_tail_call(call: &Atom, rest: &Clause, pattern: &Pattern) -> bool {
    let [asked, passed] = [&rest.head, call].map(|atom| bound_part(atom, pattern, call.predicate));
    let mut bound: Bound = asked.variables().collect();
    let has_arithmetic = |condition: &Condition| matches!(condition, Condition::Compare(test) if test.has_arithmetic());
    let stands_alone = written_order(&rest.body, &mut bound).len() == rest.body.len()
        && passed.variables().all(|variable| bound.contains(&variable))
        && rest.positive_atoms().all(|atom| atom.predicate != call.predicate)
        && !rest.computes()
        && !rest.body.iter().any(has_arithmetic);
    let mut free = rest.head.terms.iter().zip(&call.terms).zip(pattern).filter(|&(_, &bound)| !bound);
    stands_alone && free.all(|((head, call), _)| head == call && head.variable().is_some_and(|only| bound.insert(only)))
}
