//! Random programs that are safe and stratified, and always end.

use fastrand::Rng;

/// Predicates `p0` to `p2` have no rules, and each later pair shares a stratum.
pub const PREDICATES: usize = 9;
pub const FIRST_DEFINED: usize = 3;

pub fn stratum(predicate: usize) -> usize {
    predicate.saturating_sub(1) / 2
}

pub struct Generator {
    pub rng: Rng,
    arities: Vec<usize>,
    constants: &'static [&'static str],
    /// Whether every constant is an integer.
    numeric: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let arities = (0..PREDICATES).map(|_| [0, 1, 1, 2, 2, 2, 2, 2, 3, 3][rng.usize(..10)]).collect();
        // Each choice leads sets and indexes to other layouts.
        let choices: [&[_]; _] = [&["0", "1", "2", "3"], &["0", "1", "-2", "900", "5000000000"], &["a", "b", "c", "d"]];
        let choice = rng.usize(..3);
        Generator { rng, arities, constants: choices[choice], numeric: choice < 2 }
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn constant(&mut self) -> String {
        self.pick(self.constants).into()
    }

    fn known(&mut self, bound: &[String]) -> String {
        if bound.is_empty() || self.rng.u8(..10) == 0 { self.constant() } else { self.pick(bound) }
    }

    fn atom(&mut self, predicate: usize, mut term: impl FnMut(&mut Self) -> String) -> String {
        let terms: Vec<_> = (0..self.arities[predicate]).map(|_| term(self)).collect();
        format!("p{predicate}({})", terms.join(", "))
    }

    pub fn fact(&mut self, predicate: usize) -> String {
        self.atom(predicate, Self::constant)
    }

    pub fn goal(&mut self, predicate: usize) -> String {
        self.atom(
            predicate,
            |this| if this.rng.bool() { this.constant() } else { this.pick(&["X", "Y", "Z", "_"]).into() },
        )
    }

    pub fn rules(&mut self, predicate: usize) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.rule(predicate)).collect()
    }

    fn rule(&mut self, head: usize) -> String {
        let lower = 2 * stratum(head) + 1;
        let step = self.rng.usize(..lower);
        if self.arities[head] == 2 && self.arities[step] == 2 && self.rng.bool() {
            let shapes = [
                "h(A, B), s(B, C)",
                "s(A, B), h(B, C)",
                "h(A, B), h(B, C)",
                "s(A, B), h(B, C), not s(B, A)",
                "s(A, C)",
            ];
            let rule = format!("h(A, C) :- {}.\n", self.pick(&shapes));
            return rule.replace("h(", &format!("p{head}(")).replace("s(", &format!("p{step}("));
        }
        let mut bound = Vec::new();
        let body = self.body(lower + 2, lower, 0, &mut bound);
        format!("{} :- {body}.\n", self.atom(head, |this| this.known(&bound)))
    }

    /// Reads predicates below `positive`, and negates or aggregates those below `lower`.
    fn body(&mut self, positive: usize, lower: usize, depth: usize, bound: &mut Vec<String>) -> String {
        let mut literals = Vec::new();
        for _ in 0..self.rng.usize(1..4 - depth.min(1)) {
            let (predicate, outer) = (self.rng.usize(..positive), bound.clone());
            literals.push(self.atom(predicate, |this| match this.rng.u8(..10) {
                0 => "_".into(),
                1..4 => this.known(&outer),
                _ => {
                    bound.push(format!("{}{depth}", this.pick(&["A", "B", "C", "D"])));
                    bound[bound.len() - 1].clone()
                }
            }));
        }
        for extra in 0..self.rng.usize(..3) {
            let (left, right, fresh) = (self.known(bound), self.known(bound), format!("N{depth}{extra}"));
            literals.push(match self.rng.u8(..8) {
                0..3 => {
                    let predicate = self.rng.usize(..lower);
                    let atom =
                        self.atom(predicate, |this| if this.rng.u8(..4) == 0 { "_".into() } else { this.known(bound) });
                    format!("not {atom}")
                }
                3 if self.numeric => {
                    bound.push(fresh.clone());
                    format!("{fresh} = {left} % 7 {} {right} % 3", self.pick(&["+", "-", "*"]))
                }
                4 | 5 if depth < 2 => {
                    let mut inner = bound.clone();
                    let body = self.body(lower, lower, depth + 1, &mut inner);
                    let operand = self.known(&inner);
                    let functions = [
                        format!("min {operand}"),
                        format!("max {operand}"),
                        format!("sum {operand} % 3"),
                        "count".into(),
                    ];
                    // An integer could not be ranked among texts.
                    let function = self.pick(&functions[..if self.numeric { 4 } else { 2 }]);
                    let result = if self.rng.u8(..4) == 0 { left } else { fresh };
                    bound.push(result.clone());
                    format!("{result} = {function} : {{ {body} }}")
                }
                _ => format!("{left} {} {right}", self.pick(&["=", "!=", "!=", "<", "<=", ">", ">="])),
            });
        }
        literals.join(", ")
    }
}
