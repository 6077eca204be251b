//! Loading tables of facts, as people and spreadsheets save them.

mod heading;
mod margins;
mod numerals;
mod totals;

use std::cmp::Reverse;
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder};

use crate::constant::Constants;
use crate::storage::borrow;
use crate::{Constant, Database, Error, Flaw, Parallelism, Predicate, Value};

/// In every format a row is a fact. An evident header, blank rows and spaces around fields are ignored.
/// A field is an integer if it is written as one prints, so `007` stays text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Separated by tabs, with no quoting.
    Facts,
    /// Separated by tabs or, if there are none and several columns are due, as `Csv` is; fields may be quoted.
    Tsv,
    /// Separated by commas or, if the first rows or a `sep=` line say so, by semicolons or tabs; fields may be quoted.
    Csv,
}

impl Format {
    /// By the extension, in any letter case.
    pub fn of_file(path: &Path) -> Option<Format> {
        let extension = path.extension()?;
        let known = [("facts", Format::Facts), ("tsv", Format::Tsv), ("csv", Format::Csv)];
        known.into_iter().find(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|(_, format)| format)
    }
}

/// What the caller knows of the top of a table.
#[derive(Clone, Copy, Debug)]
pub enum FirstRow<'a> {
    /// It names the columns, below any titles.
    Header,
    /// Every row is a fact, whatever it looks like.
    Fact,
    /// The table itself must show which. A header may well use these names.
    Unknown { names: &'a [&'a str] },
}

impl Database {
    /// Adds all of a table's rows or, on an error, none, and gives how many were new. An empty table still defines.
    pub fn load(
        &mut self,
        predicate: Predicate,
        bytes: &[u8],
        format: Format,
        first: FirstRow,
    ) -> Result<usize, Error> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let locate = |(flaw, offset)| Error::Table { flaw, line: line_at(&text, offset) };
        if malformed {
            return Err(locate((Flaw::Encoding, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0))));
        }
        let arity = self.arity(predicate);
        let table = Table::new(&text, format, arity).map_err(locate)?;
        let table = Table { start: table.start_of_data(first).map_err(locate)?, ..table };
        let mut parts = table.read_all(&mut self.constants, self.parallelism).map_err(locate)?;
        if !matches!(first, FirstRow::Fact) {
            table.check_totals(&parts, &self.constants).map_err(locate)?;
        }
        table.check_numerals(&parts, &self.constants).map_err(locate)?;
        let rows = parts.iter().map(|part| part.rows).sum();
        if rows == 0 {
            self.declare(predicate);
            return Ok(0);
        }
        // A spreadsheet pads every row to the last column that was ever used.
        let arity = arity.or(parts.iter().map(|part| part.widest).max()).unwrap_or_default();
        self.prepare(predicate, arity, rows)?;
        let facts = &mut self.stored[predicate.index()];
        let before = facts.len();
        parts.iter_mut().for_each(|part| part.columns.truncate(arity));
        facts.reserve(rows);
        for part in parts {
            facts.insert(&borrow(&part.columns), part.rows, &mut Default::default());
        }
        Ok(facts.len() - before)
    }
}

#[derive(Clone, Copy)]
struct Table<'a> {
    text: &'a str,
    /// The rows to read, in bytes.
    start: usize,
    end: usize,
    separator: u8,
    quoting: bool,
    width: usize,
}

struct Part {
    columns: Vec<Vec<Value>>,
    rows: usize,
    /// The most fields in a row, not counting empty ones at its end.
    widest: usize,
}

/// A flaw, and the offset at which its row is looked for.
type Located = (Flaw, usize);

impl<'a> Table<'a> {
    fn new(text: &'a str, format: Format, arity: Option<usize>) -> Result<Self, Located> {
        let (start, separators): (_, &[u8]) = match (format, text.as_bytes()) {
            (Format::Csv, [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..]) => {
                (5, std::slice::from_ref(separator))
            }
            (Format::Csv, _) => (0, b",;\t"),
            (Format::Tsv, _) if arity > Some(1) && !text.contains('\t') => (0, b",;"),
            _ => (0, b"\t"),
        };
        let with = |&separator: &u8| {
            let table = Table { text, start, end: text.len(), separator, quoting: format != Format::Facts, width: 0 };
            let rows: Vec<_> = table.records().take(margins::SAMPLE).collect();
            // A title does not show the separator.
            let first = rows.iter().find(|row| row.len() > 1).or(rows.first());
            let width = arity.or(first.map(ByteRecord::len)).unwrap_or_default();
            let fits = |row: &&ByteRecord| row.len() > 1 && (filled(row)..=row.len()).contains(&width);
            (Table { width, ..table }, rows.iter().filter(fits).count())
        };
        let mut choices = Vec::from_iter(separators.iter().map(with));
        let merit = |&(table, fitting): &(Table, usize)| (fitting, table.has_decimal_commas(), table.width);
        choices.sort_by_cached_key(|choice| Reverse(merit(choice)));
        match &choices[..] {
            [best, rival, ..] if best.1 > 0 && merit(best) == merit(rival) => Err((Flaw::Separator, start)),
            [best, ..] if best.1 > 0 => Ok(best.0),
            _ => Ok(with(&separators[0]).0),
        }
    }

    /// Whether its first fields have commas, and only in numbers.
    fn has_decimal_commas(&self) -> bool {
        let rows = Vec::from_iter(self.records().take(margins::SAMPLE));
        let mut fields = rows.iter().flatten().filter(|field| field.contains(&b',')).peekable();
        fields.peek().is_some() && fields.all(|field| heading::is_number(&String::from_utf8_lossy(field)))
    }

    fn reader(&self) -> csv::Reader<&'a [u8]> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator).quoting(self.quoting);
        builder.from_reader(&self.text.as_bytes()[self.start..self.end])
    }

    /// The rows that are not blank.
    fn records(&self) -> impl Iterator<Item = ByteRecord> + use<'a> {
        self.reader().into_byte_records().flatten().filter(|record| filled(record) > 0)
    }

    #[inline]
    fn offset_of(&self, record: &ByteRecord) -> usize {
        self.start + record.position().map_or(0, |position| position.byte() as usize)
    }

    /// Of the row at this position among those that are not blank.
    fn offset_of_row(&self, row: usize) -> usize {
        self.records().nth(row).map_or(self.start, |record| self.offset_of(&record))
    }

    /// A field without the spaces around it. The csv crate takes a quote after a space for data.
    #[inline]
    fn bare<'f>(&self, field: &'f [u8]) -> &'f [u8] {
        match trimmed(field) {
            [b'"', inner @ .., b'"'] if self.quoting && field[0] == b' ' => trimmed(inner),
            bare => bare,
        }
    }

    #[cfg(not(feature = "threads"))]
    fn read_all(self, constants: &mut Constants, _: Parallelism) -> Result<Vec<Part>, Located> {
        Ok(vec![self.read(constants)?])
    }

    #[cfg(feature = "threads")]
    fn read_all(self, constants: &mut Constants, parallelism: Parallelism) -> Result<Vec<Part>, Located> {
        // Inside quotes a line break does not end a row.
        let splits = !(self.quoting && self.text.contains('"'));
        let threads = if splits { parallelism.threads_for(self.end) } else { 1 };
        let boundary = |part: usize| {
            let guess = self.start.max(self.end / threads * part);
            let line_end = self.text.as_bytes()[guess..].iter().position(|&byte| byte == b'\n');
            line_end.filter(|_| part < threads).map_or(self.end, |distance| guess + distance)
        };
        std::thread::scope(|scope| {
            let start = |part: usize| {
                let table = Table { start: boundary(part), end: boundary(part + 1), ..self };
                scope.spawn(move || {
                    let mut own = Constants::default();
                    table.read(&mut own).map(|part| (part, own))
                })
            };
            let workers: Vec<_> = (1..threads).map(start).collect();
            let mut parts = vec![Table { end: boundary(1), ..self }.read(constants)?];
            for worker in workers {
                let (mut part, own) = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                let translate = constants.absorb(&own);
                part.columns.iter_mut().flatten().for_each(|value| *value = translate(*value));
                parts.push(part);
            }
            Ok(parts)
        })
    }

    fn read(&self, constants: &mut Constants) -> Result<Part, Located> {
        let bytes = &self.text.as_bytes()[self.start..self.end];
        let rows = bytes.iter().filter(|&&byte| byte == b'\n').count().min(bytes.len() / self.width.max(1)) + 1;
        let mut part =
            Part { columns: (0..self.width).map(|_| Vec::with_capacity(rows)).collect(), rows: 0, widest: 0 };
        let (mut reader, mut record) = (self.reader(), ByteRecord::new());
        // Reading from memory, with rows of any width, cannot fail.
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            let offset = self.offset_of(&record);
            let is_last = self.start + reader.position().byte() as usize == self.end;
            if is_last && self.quoting && ends_in_quotes(&self.text.as_bytes()[offset..self.end], self.separator) {
                return Err((Flaw::UnclosedQuote, offset));
            }
            let filled = filled(&record);
            if filled == 0 {
                continue;
            }
            if filled > self.width || record.len() < self.width {
                let found = if filled > self.width { filled } else { record.len() };
                return Err((Flaw::Ragged { expected: self.width, found }, offset));
            }
            for (column, field) in part.columns.iter_mut().zip(&record) {
                column.push(value(self.bare(field), constants));
            }
            part.rows += 1;
            part.widest = part.widest.max(filled);
        }
        Ok(part)
    }
}

/// Cells that were pasted from a page often end in a no-break space.
#[inline]
fn trimmed(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        bare @ ([0x80..=0xff, ..] | [.., 0x80..=0xff]) => {
            str::from_utf8(bare).map_or(bare, |text| text.trim().as_bytes())
        }
        bare => bare,
    }
}

/// How many fields there are up to the last that is not blank.
#[inline]
fn filled(record: &ByteRecord) -> usize {
    (0..record.len()).rfind(|&field| !trimmed(&record[field]).is_empty()).map_or(0, |last| last + 1)
}

/// The csv crate lets the end of the input close a quote, which would make the rest of the table one field.
fn ends_in_quotes(row: &[u8], separator: u8) -> bool {
    let extended = [row, b"\nnext"].concat();
    let mut builder = ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(separator).from_reader(&extended[..]);
    reader.into_byte_records().count() == 1 && row.contains(&b'"')
}

#[inline]
fn value(field: &[u8], constants: &mut Constants) -> Value {
    match integer(field) {
        Some(integer) => constants.integer(integer),
        None => constants.intern(Constant::Text(&String::from_utf8_lossy(field))),
    }
}

#[inline]
fn integer(field: &[u8]) -> Option<i64> {
    let digits = field.strip_prefix(b"-").unwrap_or(field);
    if !matches!(digits, [b'1'..=b'9', ..]) || digits.len() > 19 {
        return (field == b"0").then_some(0);
    }
    let digit = |sum: u64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + u64::from(byte - b'0'));
    let magnitude = i128::from(digits.iter().try_fold(0, digit)?);
    i64::try_from(if digits.len() < field.len() { -magnitude } else { magnitude }).ok()
}

/// The line of the first character from `offset` on that is not a line break.
fn line_at(text: &str, offset: usize) -> usize {
    let before = &text[..text.len() - text[offset..].trim_start_matches(['\r', '\n']).len()];
    1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count()
}
