//! Just enough notation to write tests in. A variable is one capital, and a label counts the tokens before its literal.

use pat_datalog::*;

pub struct Reader<'a> {
    database: &'a mut Database,
    tokens: Vec<&'a str>,
    next: usize,
}

impl<'a> Reader<'a> {
    pub fn new(database: &'a mut Database, mut text: &'a str) -> Self {
        let class = |c: char| [c.is_alphanumeric() || c == '_', "<>=!".contains(c)].iter().position(|&is| is);
        let mut tokens = Vec::new();
        while let Some(first) = text.chars().next() {
            let end = text.find(|c| class(c) != class(first)).unwrap_or(text.len());
            let (token, rest) = text.split_at(if class(first).is_some() { end } else { 1 });
            tokens.extend((!first.is_whitespace()).then_some(token));
            text = rest;
        }
        Reader { database, tokens, next: 0 }
    }

    fn take(&mut self) -> &'a str {
        self.next += 1;
        self.tokens[self.next - 1]
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.tokens.get(self.next) == Some(&token);
        self.next += usize::from(found);
        found
    }

    fn term(&mut self) -> Term {
        let constant = match self.take() {
            "_" => return Term::Wildcard,
            name if name.starts_with(char::is_uppercase) => return Term::Variable(variable(name)),
            "-" => Constant::Integer(-self.take().parse::<i64>().unwrap()),
            word => word.parse().map_or(Constant::Text(word), Constant::Integer),
        };
        Term::Constant(self.database.intern(constant))
    }

    pub fn atom(&mut self) -> Atom {
        let (label, name, mut terms) = (Label(self.next as u32), self.take(), Vec::new());
        assert!(self.eat("("), "{name}");
        while !self.eat(")") {
            terms.push(self.term());
            self.eat(",");
        }
        Atom { predicate: self.database.predicate(name), terms, label }
    }

    /// Operators group to the left, with no precedence.
    fn expression(&mut self) -> Expression {
        use Operator::*;
        let operators = [("+", Add), ("-", Subtract), ("*", Multiply), ("/", Divide), ("%", Remainder)];
        let mut left = self.term().into();
        while let Some((_, operator)) = operators.into_iter().find(|(token, _)| self.eat(token)) {
            left = Expression::Binary(Box::new(left), operator, Box::new(self.term().into()));
        }
        left
    }

    fn literal(&mut self) -> Literal {
        use Comparator::*;
        if self.eat("not") {
            return Literal::Negative(self.atom());
        } else if self.tokens[self.next + 1] == "(" {
            return Literal::Positive(self.atom());
        }
        let (label, left, sign) = (Label(self.next as u32), self.expression(), self.take());
        let signs =
            [("=", Equal), ("!=", NotEqual), ("<", Less), ("<=", LessOrEqual), (">", Greater), (">=", GreaterOrEqual)];
        let comparator = signs.iter().find(|(token, _)| *token == sign).unwrap().1;
        let function = match () {
            () if self.eat("count") => Function::Count,
            () if self.eat("sum") => Function::Sum(self.expression()),
            () if self.eat("min") => Function::Min(self.expression()),
            () if self.eat("max") => Function::Max(self.expression()),
            () => return Literal::Comparison(Comparison { left, comparator, right: self.expression(), label }),
        };
        let Expression::Term(result) = left else { panic!("an aggregate's result is a term") };
        assert!(self.eat(":") && self.eat("{"));
        Literal::Aggregate(Aggregate { result, function, body: self.body("}"), label })
    }

    fn body(&mut self, end: &str) -> Vec<Literal> {
        let mut body = Vec::new();
        while !self.eat(end) {
            body.push(self.literal());
            self.eat(",");
        }
        body
    }

    pub fn rules(&mut self) -> Vec<Rule> {
        let mut rules = Vec::new();
        while self.next < self.tokens.len() {
            let head = self.atom();
            let _ = self.eat(":") && self.eat("-");
            rules.push(Rule { head, body: self.body(".") });
        }
        rules
    }
}

pub fn variable(name: &str) -> Variable {
    Variable(name.bytes().fold(0, |number, byte| number << 8 | u32::from(byte)))
}

pub fn ground(atom: &Atom) -> Option<Vec<Value>> {
    atom.terms.iter().map(|term| term.constant()).collect()
}

pub trait Notation {
    fn atom(&mut self, text: &str) -> Atom;
    fn state(&mut self, text: &str) -> Result<(), Error>;
    fn unstate(&mut self, fact: &str) -> bool;
    fn show(&self, values: impl IntoIterator<Item = Value>) -> String;
    fn show_all(&self, answers: &Answers) -> String;
    fn try_ask(&mut self, goal: &str) -> Result<String, Error>;

    /// The sorted answers, as in `a 1; b 2`.
    fn ask(&mut self, goal: &str) -> String {
        self.try_ask(goal).unwrap()
    }
}

impl Notation for Database {
    fn atom(&mut self, text: &str) -> Atom {
        Reader::new(self, text).atom()
    }

    fn state(&mut self, text: &str) -> Result<(), Error> {
        let mut rules = Vec::new();
        for rule in Reader::new(self, text).rules() {
            match ground(&rule.head).filter(|_| rule.body.is_empty()) {
                Some(values) => _ = self.insert(rule.head.predicate, &values)?,
                None => rules.push(rule),
            }
        }
        self.add_rules(rules)
    }

    fn unstate(&mut self, fact: &str) -> bool {
        let fact = self.atom(fact);
        self.retract(fact.predicate, &ground(&fact).unwrap()).unwrap()
    }

    fn show(&self, values: impl IntoIterator<Item = Value>) -> String {
        let show = |value| match self.constant(value) {
            Constant::Integer(integer) => integer.to_string(),
            Constant::Text(text) => text.to_owned(),
        };
        values.into_iter().map(show).collect::<Vec<_>>().join(" ")
    }

    fn show_all(&self, answers: &Answers) -> String {
        answers.rows().map(|row| self.show(row)).collect::<Vec<_>>().join("; ")
    }

    fn try_ask(&mut self, goal: &str) -> Result<String, Error> {
        let goal = self.atom(goal);
        let mut answers = self.solve(&goal, Budget::default())?;
        answers.sort(self);
        Ok(self.show_all(&answers))
    }
}

pub fn database(text: &str) -> Database {
    let mut database = Database::new();
    database.state(text).unwrap();
    database
}
