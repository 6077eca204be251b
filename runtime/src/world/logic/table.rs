//! Loading a table of facts, and noticing when its writer cannot have meant what was read.
//!
//! Every field is data, and text is greater than any integer. So a blank or a `(3)` passes `N > 9` in silence.

use pat_datalog::{self as engine, Constant, Format, Value};

use super::Logic;
use super::error::{LogicError, Outcome};

impl Logic {
    /// Adds each row of a table as a fact, and gives how many were new. `file` is for messages.
    pub fn load_table(&mut self, name: &str, file: &str, bytes: &[u8], format: Format) -> Outcome<usize> {
        let predicate = self.database.predicate(name);
        let before = self.database.fact_count(predicate);
        let added = self.database.load(predicate, bytes, format).map_err(|error| match error {
            engine::Error::Table { flaw, line } => LogicError::in_table(file, line, flaw, name),
            other => self.word(other),
        })?;
        self.spellings.count_facts(&self.database, predicate, before, 1);
        Ok(added)
    }

    /// A line to show if the table just loaded, which `added` facts, seems to hold something other than data.
    pub fn table_warning(&self, name: &str, file: &str, added: usize) -> Option<String> {
        let predicate = self.database.find_predicate(name).filter(|_| added > 0)?;
        let columns = self.database.newest_columns(predicate, added);
        let row = |row: usize| self.written_fact(predicate, columns.iter().map(|column| column[row]));
        let (column, position) = columns.iter().find_map(|column| Some((column, self.doubtful_cell(column)?)))?;
        let (fact, cell) = (row(position), self.written_constant(column[position]));
        Some(format!("warning: {file}: in {fact}, {cell} is text, not an integer\n"))
    }

    fn is_text_that(&self, cell: Value, test: fn(&str) -> bool) -> bool {
        cell.is_text() && matches!(self.database.constant(cell), Constant::Text(text) if test(text))
    }

    /// A decimal at the top of the column, a word above integers, or a blank or an odd numeral among them.
    fn doubtful_cell(&self, column: &[Value]) -> Option<usize> {
        if self.is_text_that(column[0], |text| text.contains('.') && text.parse::<f64>().is_ok()) {
            return Some(0);
        }
        let texts = column.iter().filter(|cell| cell.is_text()).count();
        if texts == 1 && column.len() > 1 && column[0].is_text() {
            return Some(0);
        }
        let is_numeral = |text: &str| !text.chars().any(char::is_alphabetic) || text.parse().is_ok_and(f64::is_finite);
        (1..column.len())
            .contains(&texts)
            .then(|| column.iter().position(|&cell| self.is_text_that(cell, is_numeral)))?
    }
}
