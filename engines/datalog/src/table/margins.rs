//! The rows that people put around a table's data: titles, a header and a total.
//!
//! No format marks them. Dropping a fact is as wrong as making one up, so a header is skipped only when two separate
//! signs agree, and a row that shows just one sign is refused.

use csv::ByteRecord;

use super::{Located, Table, filled};
use crate::Flaw;

/// How many rows at the top are looked at.
pub(super) const SAMPLE: usize = 64;

/// How far below the first wide row a header is looked for.
const PREAMBLE: usize = 8;

/// What columns are often called.
const HEADINGS: &str = "age amount balance category child city code column cost count country customer date \
    department description destination distance dst email employee from group id item key label length level manager \
    name number owner parent person price product qty quantity rank role salary score size source src status target \
    title to total type user value weight year";

struct Row {
    offset: usize,
    /// Without the empty ones at its end.
    fields: Vec<String>,
    is_padded: bool,
}

impl Table<'_> {
    /// The offset at which the facts start.
    pub(super) fn start_of_data(&self, predicate: &str) -> Result<usize, Located> {
        let records = self.reader().into_byte_records().flatten().filter(|record| filled(record) > 0);
        let rows: Vec<Row> = records.take(SAMPLE).map(|record| self.row(&record)).collect();
        let titles = rows.iter().position(|row| row.fields.len() > 1).filter(|_| self.width > 1).unwrap_or(0);
        let [first, below @ ..] = &rows[titles..] else { return Ok(self.start) };

        let is_heading = |field: &String| is_heading(field, predicate);
        let over_numbers = headings_over_numbers(first, below);
        if first.fields.len() <= self.width && over_numbers.iter().copied().any(is_heading) {
            return Ok(below[0].offset);
        }
        // No spreadsheet saves a `.facts` file, so there a doubtful row is data.
        if !self.quoting {
            return Ok(self.start);
        }
        let recurs = |field| below.iter().any(|row| row.fields.contains(field));
        let names_columns = first.fields.iter().all(|name| is_heading(name) && !recurs(name));
        let is_above_header = (1..below.len().min(PREAMBLE))
            .any(|next| headings_over_numbers(&below[next - 1], &below[next..]).into_iter().any(is_heading));
        let is_header = !over_numbers.is_empty() || names_columns || is_above_header;
        let top = &rows[0];
        let is_phrase = top.fields.len() == 1 && top.fields[0].contains(' ');
        let is_title = match titles {
            0 => is_phrase && below.first().is_some_and(|next| self.has_blank_row(top, next)),
            _ => is_header || is_phrase || (top.is_padded && self.has_blank_row(top, &rows[1])),
        };
        match (is_title, is_header) {
            (true, _) => Err((Flaw::Title, top.offset)),
            (_, true) => Err((Flaw::Header, first.offset)),
            _ => Ok(self.start),
        }
    }

    /// Refuses a last row such as `Total,12`.
    pub(super) fn check_last_row(&self) -> Result<(), Located> {
        let is_blank = |c: char| c.is_ascii_whitespace() || c == '"' || c == char::from(self.separator);
        let Some(offset) = self.text.trim_end_matches(is_blank).rfind(['\r', '\n']) else { return Ok(()) };
        if !self.quoting || offset <= self.start {
            return Ok(());
        }
        let last = Table { start: offset, ..*self };
        let fields = last.reader().into_byte_records().flatten().next().map(|record| last.row(&record).fields);
        let is_total = |label: &str| matches!(&*label.to_lowercase(), "total" | "total:" | "totals" | "grand total");
        match fields.as_deref() {
            Some([label, rest @ ..]) if is_total(label) && rest.iter().any(|field| is_number(field)) => {
                Err((Flaw::Total, offset))
            }
            _ => Ok(()),
        }
    }

    fn row(&self, record: &ByteRecord) -> Row {
        let text = |field: &[u8]| String::from_utf8_lossy(field.trim_ascii()).into_owned();
        let fields: Vec<_> = record.iter().take(filled(record)).map(text).collect();
        Row { offset: self.offset_of(record), is_padded: fields.len() < record.len(), fields }
    }

    fn has_blank_row(&self, above: &Row, below: &Row) -> bool {
        super::line_at(self.text, below.offset) > super::line_at(self.text, above.offset) + 1
    }
}

/// The words of a row with no number in it that have nothing but numbers under them.
fn headings_over_numbers<'a>(row: &'a Row, below: &[Row]) -> Vec<&'a String> {
    let is_over_numbers = |column: usize| {
        let mut cells = below.iter().filter_map(|row| row.fields.get(column)).filter(|cell| !cell.is_empty());
        cells.next().is_some_and(|cell| is_number(cell)) && cells.all(|cell| is_number(cell))
    };
    if row.fields.iter().any(|field| is_number(field)) {
        return Vec::new();
    }
    let words = row.fields.iter().enumerate().filter(|(_, field)| field.chars().any(char::is_alphabetic));
    words.filter(|&(column, _)| is_over_numbers(column)).map(|(_, field)| field).collect()
}

/// As in `Age`, `user_id` and `Price (EUR)`.
fn is_heading(field: &str, predicate: &str) -> bool {
    let without_unit = field.split('(').next().unwrap_or_default();
    let noun = without_unit.trim_end().rsplit([' ', '_']).next().unwrap_or_default();
    HEADINGS.split(' ').chain([predicate]).any(|heading| heading.eq_ignore_ascii_case(noun))
}

/// In any notation, dates included.
fn is_number(field: &str) -> bool {
    field.contains(|c: char| c.is_ascii_digit()) && !field.chars().any(char::is_alphabetic)
}
