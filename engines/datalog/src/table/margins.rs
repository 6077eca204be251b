//! The rows that people put around a table's data: titles, a header and a total.
//!
//! No format marks them. Dropping a fact is as wrong as making one up, so a header is skipped only when two separate
//! signs agree, and a row that shows just one sign is refused.

use csv::ByteRecord;

use super::heading::{SEVERAL, has_digit, is_heading, is_number, is_over_numbers, stands_out};
use super::{FirstRow, Located, Table, filled};
use crate::Flaw;

/// How many rows at the top are looked at.
pub(super) const SAMPLE: usize = 64;

/// How far below the first wide row a header is looked for.
const PREAMBLE: usize = 8;

struct Row {
    offset: usize,
    /// Without the empty ones at its end.
    fields: Vec<String>,
    is_padded: bool,
}

impl Table<'_> {
    /// The offset at which the facts start.
    pub(super) fn start_of_data(&self, told: FirstRow) -> Result<usize, Located> {
        let rows: Vec<Row> = self.records().take(SAMPLE).map(|record| self.row(&record)).collect();
        let titles = rows.iter().position(|row| row.fields.len() > 1).filter(|_| self.width > 1).unwrap_or(0);
        let [first, below @ ..] = &rows[titles..] else { return Ok(self.start) };
        let after_first = below.first().map_or(self.end, |row| row.offset);
        let names = match told {
            FirstRow::Header => return Ok(after_first),
            FirstRow::Fact => return Ok(self.start),
            FirstRow::Unknown { names } => names,
        };

        let is_heading = |field: &str| is_heading(field, names);
        let names_numbers = |row, below| unlike(row, below, is_over_numbers).any(is_heading);
        let fits = first.fields.len() <= self.width;
        if fits && names_numbers(first, below) {
            return Ok(after_first);
        }
        // No spreadsheet saves a `.facts` file, so there a doubtful row is data.
        if !self.quoting {
            return Ok(self.start);
        }
        let is_unique = |field: &String| !below.iter().any(|row| row.fields.contains(field));
        let is_apart = first.fields.iter().all(|field| !field.is_empty() && is_unique(field));
        let names_columns = is_apart && first.fields.iter().all(|field| is_heading(field));
        let is_odd = is_apart && unlike(first, below, stands_out).any(|field| !has_digit(field));
        let is_above_header =
            (1..below.len().min(PREAMBLE)).any(|next| names_numbers(&below[next - 1], &below[next..]));
        let is_over_data =
            below.len() >= SEVERAL && !below.iter().flat_map(|row| &row.fields).any(|cell| is_heading(cell));
        if fits && names_columns && (is_odd || is_over_data) && !is_above_header && self.width > 1 {
            return Ok(after_first);
        }
        let is_header =
            names_columns || is_odd || is_above_header || unlike(first, below, is_over_numbers).next().is_some();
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

/// The fields of a row with no number in it that `differ` from the cells under them, blanks aside.
fn unlike<'a>(row: &'a Row, below: &'a [Row], differ: fn(&str, &[&str]) -> bool) -> impl Iterator<Item = &'a str> {
    let is_words = !row.fields.iter().any(|field| is_number(field));
    row.fields.iter().enumerate().filter_map(move |(column, field)| {
        let cells = below.iter().filter_map(|row| row.fields.get(column)).filter(|cell| !cell.is_empty());
        (is_words && differ(field, &Vec::from_iter(cells.map(String::as_str)))).then_some(field.as_str())
    })
}
