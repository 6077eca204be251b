//! What each compile error says: the problem, what its second place is, and what to try.

use std::fmt;

use crate::MAX_SOURCE_BYTES;
use crate::error::{Habit, Problem};
use crate::ir::MAX_NESTING;
use crate::rules::MAX_DEPTH;

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use Problem::*;
        match self {
            InvalidUtf8 => write!(f, "this file is not valid UTF-8"),
            StrayCharacter(c) if c.is_ascii_graphic() => write!(f, "unexpected character `{c}`"),
            StrayCharacter(c) if c.is_control() => write!(f, "unexpected character U+{:04X}", u32::from(*c)),
            StrayCharacter(c) => write!(f, "unexpected character `{c}` (U+{:04X})", u32::from(*c)),
            UnterminatedString => write!(f, "this string has no closing quote"),
            UnterminatedHole => write!(f, "a `{{` in this string has no closing `}}`"),
            Unexpected { expected, found, .. } => write!(f, "expected {}, found {found}", alternatives(expected)),
            Unclosed { closer, found } => write!(f, "expected {closer}, found {found}"),
            ReservedWord(word) => write!(f, "`{word}` is a reserved word, so it cannot be a name"),
            LayoutMatters => write!(f, "the usual spacing would change what this means"),
            TooDeep => write!(f, "this is nested too deeply"),
            TooLarge => write!(f, "a program's text cannot be larger than {} MiB", MAX_SOURCE_BYTES >> 20),
            NotAConstant(number) => write!(f, "a constant is a string or a 64-bit integer, and {number} is neither"),
            LoneVariable(name) => write!(f, "the variable `{name}` cannot stand alone"),
            ArithmeticTooDeep => write!(f, "arithmetic in a rule cannot be more than {MAX_DEPTH} operators deep"),

            MissingInclude { path, .. } => write!(f, "cannot find `{path}` beside this file or in the bundled library"),
            UnreadableInclude { path, reason } => write!(f, "cannot read `{path}`: {reason}"),

            Undefined { name, .. } if name == "end" => write!(f, "this `end` closes no block, and is no variable"),
            Undefined { name, .. } => write!(f, "undefined name `{name}`"),
            NotIncluded { name, file } => write!(f, "`{name}` is in `{file}`, which is not included"),
            PrivateElsewhere { name, file } => write!(f, "`{name}` is private to `{file}`"),
            NotConstant(name) => write!(f, "a function cannot read the top-level variable `{name}`"),
            Repeated { what, name } => write!(f, "the {what} `{name}` is defined twice"),
            ArgumentCount { name, min, max, given } => {
                write!(f, "`{name}` takes {}, but is given {given}", argument_count(*min, *max))
            }
            AssignsImmutable(name) => write!(f, "cannot assign to `{name}`, which is not mutable"),
            AssignsOuter(name) => write!(f, "cannot assign to `{name}`, which belongs to an outer scope"),
            AssignsElement => write!(f, "cannot assign to an element"),
            AssignsExpression => write!(f, "only a variable or a field can be assigned to"),
            OutsideLoop(keyword) => write!(f, "`{keyword}` is not inside a loop"),
            NotAtTopLevel(what) => write!(f, "{what} must be at the top level, outside any block"),
            LogicUnavailable => write!(f, "logic and planning are not available in this build"),
            MissingHost(name) => write!(f, "this needs the host function `{name}`, which this build lacks"),

            NotADeclaration => write!(f, "a library file holds only functions, includes and `let NAME = ...`"),
            HidesHost(name) => write!(f, "the public function `{name}` has the name of a host function"),
        }
    }
}

impl Problem {
    pub(crate) fn related_label(&self) -> &'static str {
        match self {
            Problem::Unexpected { .. } | Problem::Unclosed { .. } => "this is still open",
            Problem::Repeated { .. } => "first defined here",
            Problem::NotConstant(_) | Problem::AssignsImmutable(_) | Problem::AssignsOuter(_) => "bound here",
            _ => "defined here",
        }
    }

    /// What to try.
    pub fn hint(&self) -> Option<String> {
        use Problem::*;
        Some(match self {
            InvalidUtf8 => "save it with the UTF-8 encoding".into(),
            StrayCharacter('\'' | '‘' | '’' | '“' | '”') => {
                "a string is written in straight double quotes".into()
            }
            StrayCharacter('&') => "write `and`, or `band` for bits".into(),
            StrayCharacter('^') => "write `pow(x, y)`, or `bxor` for bits".into(),
            StrayCharacter(c) if c.is_whitespace() => "replace it with an ordinary space".into(),
            NotAConstant(number) => format!("write \"{number}\" to keep it as text"),
            LayoutMatters => "put its operand or the whole expression in parentheses".into(),
            UnterminatedHole => "write `{{` for a brace".into(),
            Unexpected { habit: Some(habit), .. } => habit.correction(),
            TooDeep => format!("the limit is about {MAX_NESTING} levels, and each operator in a chain adds one"),
            Undefined { name, .. } if name == "end" => return None,
            MissingInclude { nearest: Some(name), .. } | Undefined { nearest: Some(name), .. } => {
                format!("did you mean `{name}`?")
            }
            NotIncluded { file, .. } => format!("add `include \"{file}\"`"),
            NotConstant(_) => {
                "pass it as an argument, or bind it with exactly one plain `let` outside any block".into()
            }
            AssignsImmutable(name) => format!("declare it with `let mut {name}`, or rebind it with `let {name} = ...`"),
            AssignsOuter(_) => "return the new value instead, or keep it in an object's field".into(),
            AssignsElement => "start the line with `let` to rebind the variable to an updated value".into(),
            NotAtTopLevel("a function") => "a closure can go anywhere: `let f = |x| { ... }`".into(),
            _ => return None,
        })
    }
}

impl Habit {
    fn correction(self) -> String {
        String::from(match self {
            Habit::SingleEquals => "write `==` to compare",
            Habit::CompoundAssignment => "there is no compound assignment; write it out, as in `let n = n + 1`",
            Habit::BarForOr => "write `or`, or `bor` for bits",
            Habit::ElseIf => "write `elif` in place of `else if`",
            Habit::MixedBranches => "an `if` and each `elif` take one form: all with `then`, or all with braces",
            Habit::SlashComment => "a comment starts with `#`, and `div(a, b)` divides integers",
            Habit::Power => "write `pow(x, y)`",
            Habit::BareNot => "`not` binds more loosely than the operator before it, so write `(not ...)`",
            Habit::IfAsValue => "`if` is a statement, so bind the name in each branch, or end a function with it",
            Habit::PatternAsParameter => "a parameter is a name, so take it apart inside, as in `let [k, v] = pair`",
            Habit::BarePair => "put a pattern in brackets, as in `for [k, v] in map_entries(m)`",
            Habit::Keyword(keyword) => return format!("did you mean `{keyword}` at the start of the statement?"),
        })
    }
}

fn alternatives(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

fn argument_count(min: usize, max: Option<usize>) -> String {
    let noun = if max.unwrap_or(min) == 1 { "argument" } else { "arguments" };
    match max {
        None => format!("at least {min} {noun}"),
        Some(max) if max == min => format!("{min} {noun}"),
        Some(max) if min == 0 => format!("at most {max} {noun}"),
        Some(max) if max == min + 1 => format!("{min} or {max} {noun}"),
        Some(max) => format!("{min} to {max} {noun}"),
    }
}
