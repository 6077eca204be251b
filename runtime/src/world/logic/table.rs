//! Loading a table of facts.

use pat_datalog::{self as engine, FirstRow, Flaw, Format, Literal, Predicate};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Logic;
use super::error::{LogicError, Outcome, counted};

/// A file of facts.
pub struct TableFile<'a> {
    /// For messages.
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub format: Format,
    /// Whether its first row names the columns, if the user has said.
    pub header: Option<bool>,
}

/// The one of `known` that a file's stem names. Letter case does not count, and `Staff list` is `staff_list`.
pub fn predicate_for_file<'a>(stem: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = plain_name(stem);
    known
        .filter(|name| *name == stem || !plain.is_empty() && plain_name(name) == plain)
        .max_by_key(|name| *name == stem)
}

/// The words of the text in lower case, without accents, and joined by `_`.
pub fn plain_name(text: &str) -> String {
    let letters = String::from_iter(text.nfd().filter(|&c| !is_combining_mark(c))).to_lowercase();
    Vec::from_iter(letters.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())).join("_")
}

impl Logic {
    /// Adds each row of a table as a fact, and gives how many were new.
    pub fn load_table(&mut self, name: &str, file: &TableFile) -> Outcome<usize> {
        let predicate = self.database.predicate(name);
        let before = self.database.fact_count(predicate);
        let variables = self.column_names(predicate);
        let names = &Vec::from_iter(variables.iter().map(String::as_str).chain([name]));
        let first = match file.header {
            Some(true) => FirstRow::Header,
            Some(false) => FirstRow::Fact,
            None => FirstRow::Unknown { names },
        };
        let added = self.database.load(predicate, file.bytes, file.format, first).map_err(|error| match error {
            engine::Error::Table { flaw, line } => self.word_flaw(flaw, &format!("{}:{line}", file.name), name),
            other => self.word(other),
        })?;
        self.spellings.count_facts(&self.database, predicate, before, 1);
        Ok(added)
    }

    /// What rules call the predicate's arguments, other than by the likes of `X` and `Y2`.
    fn column_names(&self, predicate: Predicate) -> Vec<String> {
        let rules = self.database.predicates().flat_map(|head| self.database.rules(head));
        let terms = rules.flat_map(|rule| &rule.body).flat_map(|literal| match literal {
            Literal::Positive(atom) | Literal::Negative(atom) if atom.predicate == predicate => &atom.terms[..],
            _ => &[],
        });
        let names = terms.filter_map(|term| term.variable()).map(|variable| self.variable_name(variable));
        names.filter(|name| name.len() > 2).map(str::to_owned).collect()
    }

    fn word_flaw(&self, flaw: Flaw, place: &str, predicate: &str) -> LogicError {
        let doubt = |what| format!("cannot tell whether this row is {what} or a fact of `{predicate}`");
        let delete = "delete it if it is no fact; if it is one, give `pat query` --no-header, \
            or load_facts the option {header: false}";
        let (problem, hint) = match flaw {
            Flaw::Ragged { expected, found } => (
                format!("this row has {}, but `{predicate}` has {expected}", counted(found, "field")),
                "each row is one fact, with no title row; fields are separated by tabs, or by commas in a .csv file",
            ),
            Flaw::UnclosedQuote => {
                ("a quote in this row is never closed".to_owned(), "write \"\" for a quote in quotes")
            }
            Flaw::Separator => (
                "cannot tell which of `,`, `;` and a tab separates the fields".to_owned(),
                "name it in a first line, such as `sep=;`",
            ),
            Flaw::Title => (doubt("a title"), delete),
            Flaw::Blanks => (
                "cannot tell whether this row is a title or the header".to_owned(),
                "delete it if it is a title; if it is the header, give every column a name",
            ),
            Flaw::Total => (doubt("a total"), delete),
            Flaw::Header => (
                doubt("a header"),
                "give `pat query` --header or --no-header, or load_facts the option {header: true} or {header: false}",
            ),
            Flaw::Numeral(cell) => (
                format!("cannot tell whether {} is text or an integer", self.written_constant(cell)),
                "format the column as plain numbers, such as -1200; a .facts file is read exactly as written",
            ),
            Flaw::Encoding => ("this line is not UTF-8 text".to_owned(), "save the file with the UTF-8 encoding"),
        };
        LogicError::new(format!("{place}: {problem}"), None).hint(hint)
    }
}
