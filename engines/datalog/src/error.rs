//! What can go wrong, as data. Callers supply the words.

use crate::{Label, Predicate, Value, Variable};

/// After any error the database holds the facts and rules that it held before the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// Nothing binds a variable of a head, a negation, a comparison or an aggregate. `None` is a wildcard.
    Unsafe { variable: Option<Variable>, at: Label },
    /// Recursion through the negated or aggregated atom `at`. Each predicate depends on the next, the last on the first.
    Unstratifiable { cycle: Vec<Predicate>, at: Label },
    /// A predicate used with two arities. A fact has no label.
    Arity { predicate: Predicate, expected: usize, found: usize, at: Option<Label> },
    /// A rule with more than [`MAX_LITERALS`](crate::MAX_LITERALS) literals; `at` is its head.
    RuleTooLong { at: Label },
    /// From [`Database::check_defined`](crate::Database::check_defined).
    Undefined { predicate: Predicate, at: Label },
    /// Arithmetic failed for a match that no literal rules out without needing the result.
    Arithmetic { fault: Fault, at: Label },
    /// Recursion through arithmetic passed [`Budget::max_computed`](crate::Budget) in the rule whose head is `at`.
    Budget { limit: u64, at: Label },
    /// A relation would pass [`MAX_ROWS`](crate::MAX_ROWS).
    TooManyRows { predicate: Predicate },
    /// The caller's [`Budget::poll`](crate::Budget) asked to stop.
    Interrupted,
    /// A table of facts cannot be read. Lines count from 1.
    Table { flaw: Flaw, line: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    NotAnInteger(Value),
    /// Text was to be ranked, but has no [`Scale`](crate::Scale) in common with the other value.
    Unranked(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// A row has another width than the predicate or, if that has no arity yet, than the first row.
    Ragged {
        expected: usize,
        found: usize,
    },
    UnclosedQuote,
    /// Two separators fit the rows equally well.
    Separator,
    /// The row may be a fact, or a title above the table.
    Title,
    /// The row may be a fact, or the names of the columns.
    Header,
    /// The row may be a title, or a header that leaves columns unnamed.
    Blanks,
    /// A row at the end may be a fact, or the sum of the others.
    Total,
    /// A column has integers, and this cell, which is one in another notation, such as `(3)` or `1,200`.
    Numeral(Value),
    /// Neither UTF-8, nor UTF-16 with a byte-order mark.
    Encoding,
}
