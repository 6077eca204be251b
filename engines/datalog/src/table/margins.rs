//! The rows that people put above a table's data: titles and a header.
//!
//! No format marks them. Dropping a fact is as wrong as making one up, so a header is skipped only when two separate
//! signs agree, and a row that shows just one sign is refused.

use csv::ByteRecord;

use super::heading::{
    SEVERAL, has_digit, is_heading, is_number, is_only_heading, is_over_numbers, is_sure_heading, is_year, stands_out,
};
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

/// The top of a table.
struct Top<'a> {
    /// The rows of one field that stand above wider ones.
    titles: &'a [Row],
    first: &'a Row,
    below: &'a [Row],
    names: &'a [&'a str],
}

impl Table<'_> {
    /// The offset at which the facts start.
    pub(super) fn start_of_data(&self, told: FirstRow) -> Result<usize, Located> {
        let rows: Vec<Row> = self.records().take(SAMPLE).map(|record| self.row(&record)).collect();
        let narrow = rows.iter().position(|row| row.fields.len() > 1).filter(|_| self.width > 1).unwrap_or(0);
        let (titles, [first, below @ ..]) = rows.split_at(narrow) else { return Ok(self.start) };
        let has_header = match told {
            FirstRow::Fact => false,
            FirstRow::Header => self.check_header(&Top { titles, first, below, names: &[] }).map(|()| true)?,
            FirstRow::Unknown { names } => self.has_header(&Top { titles, first, below, names })?,
        };
        Ok(if has_header { below.first().map_or(self.end, |row| row.offset) } else { self.start })
    }

    /// There is a header, but it may not be the first wide row: a title may be wide, and a header may have blanks.
    fn check_header(&self, top: &Top) -> Result<(), Located> {
        let Top { titles, first, below, .. } = *top;
        let is_cut_off = |row| below.first().is_some_and(|next| self.has_blank_row(row, next));
        let may_be_title = top.is_above_header() || is_cut_off(first) && (first.is_padded || first.is_phrase());
        let rival = titles.last().filter(|row| !row.is_phrase() && !self.has_blank_row(row, first));
        match rival {
            _ if top.names_columns() || top.has_label() || top.names_numbers() && !top.is_above_header() => Ok(()),
            _ if may_be_title => Err((Flaw::Title, first.offset)),
            Some(row) if !top.has_word_over_numbers() => Err((Flaw::Blanks, row.offset)),
            _ => Ok(()),
        }
    }

    fn has_header(&self, top: &Top) -> Result<bool, Located> {
        let Top { titles, first, below, names } = *top;
        let fits = first.fields.len() <= self.width;
        if fits && top.names_numbers() {
            return Ok(true);
        }
        // No spreadsheet saves a `.facts` file, so there a doubtful row is data.
        if !self.quoting {
            return Ok(false);
        }
        let (names_columns, is_above_header) = (top.names_columns(), top.is_above_header());
        let is_odd = top.is_apart() && unlike(first, below, stands_out).any(|field| !has_digit(field));
        let sure = first.fields.iter().filter(|field| is_sure_heading(field, names)).count();
        let is_over_data =
            below.len() >= SEVERAL && !below.iter().flat_map(|row| &row.fields).any(|cell| is_heading(cell, names));
        let is_unmistakable = first.fields.iter().any(|field| is_only_heading(field, names));
        let has_second_sign = is_odd && sure > 0 || is_over_data && is_unmistakable;
        if fits && names_columns && has_second_sign && !is_above_header && self.width > 1 {
            return Ok(true);
        }
        let heads_years =
            sure > 0 && first.fields.iter().filter(|field| is_year(field)).count() + sure == first.fields.len();
        let is_header =
            names_columns || is_odd || top.has_label() || top.has_word_over_numbers() || heads_years && top.is_apart();
        let is_title = match titles {
            [] => first.is_phrase() && below.first().is_some_and(|next| self.has_blank_row(first, next)),
            [title, rest @ ..] => {
                is_header
                    || title.is_phrase()
                    || is_only_heading(&title.fields[0], &[])
                    || title.is_padded && self.has_blank_row(title, rest.first().unwrap_or(first))
            }
        };
        match (is_title || is_above_header && !names_columns, is_header) {
            (true, _) => Err((Flaw::Title, titles.first().unwrap_or(first).offset)),
            (_, true) => Err((Flaw::Header, first.offset)),
            _ => Ok(false),
        }
    }

    fn row(&self, record: &ByteRecord) -> Row {
        let text = |field: &[u8]| String::from_utf8_lossy(self.bare(field)).into_owned();
        let fields: Vec<_> = record.iter().take(filled(record)).map(text).collect();
        Row { offset: self.offset_of(record), is_padded: fields.len() < record.len(), fields }
    }

    fn has_blank_row(&self, above: &Row, below: &Row) -> bool {
        super::line_at(self.text, below.offset) > super::line_at(self.text, above.offset) + 1
    }
}

impl Row {
    fn is_phrase(&self) -> bool {
        matches!(&self.fields[..], [only] if only.contains(' '))
    }
}

/// The signs that the first row shows.
impl Top<'_> {
    /// It has no blank, and nothing that recurs below.
    fn is_apart(&self) -> bool {
        self.first.fields.iter().all(|field| !field.is_empty() && !self.recurs(field))
    }

    fn names_columns(&self) -> bool {
        self.is_apart() && self.first.fields.iter().all(|field| is_heading(field, self.names))
    }

    /// It has a field such as `Name` or `user_id`, which does not recur.
    fn has_label(&self) -> bool {
        let is_label = |field: &String| is_only_heading(field, &[]) && !self.recurs(field);
        !self.below.is_empty() && self.first.fields.iter().any(is_label)
    }

    fn recurs(&self, field: &String) -> bool {
        self.below.iter().any(|row| row.fields.contains(field))
    }

    fn has_word_over_numbers(&self) -> bool {
        unlike(self.first, self.below, is_over_numbers).next().is_some()
    }

    fn names_numbers(&self) -> bool {
        let is_all_headings = self.first.fields.iter().all(|field| is_heading(field, self.names));
        unlike(self.first, self.below, is_over_numbers)
            .any(|field| is_all_headings || is_sure_heading(field, self.names))
    }

    fn is_above_header(&self) -> bool {
        (1..self.below.len().min(PREAMBLE)).any(|next| {
            let lower = Top { first: &self.below[next - 1], below: &self.below[next..], ..*self };
            lower.names_numbers() || next == 1 && lower.has_label() && lower.is_apart()
        })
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
