//! Lowers a `class` statement to a call of `$class`.

use super::body::{Lowering, Nested};
use crate::error::Outcome;
use crate::ir::{Expression, Literal};
use crate::syntax::ast::{Class, Member, Name};

impl Lowering<'_, '_> {
    pub fn class(&mut self, class: &Class) -> Outcome<Expression> {
        let (mut traits, mut fields, mut methods) = (Vec::new(), Vec::new(), Vec::new());
        for member in &class.members {
            match *member {
                Member::Traits(ref names) => traits.extend(names.iter().map(|name| self.quote(name.symbol))),
                Member::Field(name, default) => fields.push((name, self.expression(default)?)),
                Member::Method(name, body) => {
                    let full_name = format!("{}.{}", self.tree.text(class.name.symbol), self.tree.text(name.symbol));
                    methods.push((name, self.closure(body, Nested::Method(&full_name))?));
                }
            }
        }
        let arguments = vec![
            self.quote(class.name.symbol),
            class.parent.map_or(Expression::Literal(Literal::Unit), |parent| self.quote(parent.symbol)),
            Expression::List(traits),
            self.named_pairs("field", fields)?,
            self.named_pairs("method", methods)?,
        ];
        self.host_call("$class", arguments, class.name.span)
    }

    fn named_pairs(&self, what: &'static str, members: Vec<(Name, Expression)>) -> Outcome<Expression> {
        self.check_distinct(what, members.iter().map(|(name, _)| *name))?;
        let pairs = members.into_iter().map(|(name, value)| Expression::List(vec![self.quote(name.symbol), value]));
        Ok(Expression::List(pairs.collect()))
    }
}
