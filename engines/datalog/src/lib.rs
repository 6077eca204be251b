//! A Datalog engine with stratified negation, arithmetic and aggregates. It knows no syntax: rules and errors are data.
//!
//! ```
//! use pat_datalog::{Atom, Budget, Constant, Database, FirstRow, Format, Label, Literal, Rule, Term, Variable};
//!
//! let mut database = Database::new();
//! let [edge, path] = ["edge", "path"].map(|name| database.predicate(name));
//! database.load(edge, b"a,b\nb,c\nc,a\nd,a\n", Format::Csv, FirstRow::Fact)?;
//!
//! let [x, y, z] = [0, 1, 2].map(|number| Term::Variable(Variable(number)));
//! let atom = |predicate, terms: [Term; 2]| Atom { predicate, terms: terms.into(), label: Label(0) };
//! let rule = |head, body: Vec<Atom>| Rule { head, body: body.into_iter().map(Literal::Positive).collect() };
//! database.add_rules([
//!     rule(atom(path, [x, y]), vec![atom(edge, [x, y])]),
//!     rule(atom(path, [x, z]), vec![atom(path, [x, y]), atom(edge, [y, z])]),
//! ])?;
//!
//! let b = Term::Constant(database.intern(Constant::Text("b")));
//! let mut answers = database.solve(&atom(path, [b, y]), Budget::default())?;
//! answers.sort(&database);
//! let reached: Vec<_> = answers.rows().flatten().map(|value| database.constant(value)).collect();
//! assert_eq!(reached, ["a", "b", "c"].map(Constant::Text));
//! # Ok::<(), pat_datalog::Error>(())
//! ```
//!
//! A goal passes through these modules:
//!
//! | Module | Job |
//! |---|---|
//! | `clause`, `program` | check rules, and order predicates into strata |
//! | `rewrite` | push the goal's constants into the rules |
//! | `view` | evaluate them semi-naively, and keep the result up to date |
//! | `join` | plan and run one body, in batches and on several threads |
//! | `storage` | columns, sets and indexes |

mod answers;
mod budget;
mod clause;
mod constant;
mod database;
mod error;
mod join;
mod program;
mod query;
mod rewrite;
mod rule;
mod scale;
mod storage;
mod table;
mod view;
mod why;
mod why_not;

pub use answers::Answers;
pub use budget::{Budget, Progress};
pub use clause::MAX_LITERALS;
pub use constant::{Constant, Value};
pub use database::Database;
pub use error::{Error, Fault, Flaw};
pub use join::Parallelism;
pub use rule::{
    Aggregate, Atom, Comparator, Comparison, Expression, Function, Label, Literal, Operator, Predicate, Rule, Term,
    Variable,
};
pub use scale::{Misfit, Scale};
pub use storage::MAX_ROWS;
pub use table::{FirstRow, Format};
pub use why::{Proof, ProofStep, Reason};
pub use why_not::{Attempt, Outcome};
