//! Hosts for CSV.

use std::io::Read;

use super::text::{Buffer, without_byte_order_mark};
use super::{Host, host};
use crate::budget;
use crate::error::{Result, fail};
use crate::value::{List, Text, Value};

pub const HOSTS: &[Host] = &[
    host!(csv_parse(text, separator), "The rows that are not blank, as lists of strings."),
    host!(csv_text(rows, separator), "Lists of values as lines of CSV, with commas unless `separator` is given."),
];

/// What spreadsheets put between fields.
const USUAL_SEPARATORS: [u8; 3] = *b",;\t";

fn separator_byte(separator: &str) -> Result<u8> {
    match *separator.as_bytes() {
        [byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => fail!("a CSV separator is one ASCII character, and no quote or line ending, but got {separator:?}"),
    }
}

/// The usual separator that stands outside quotes on the most lines.
fn separator_of(text: &str) -> Result<u8> {
    let (mut lines_with, mut on_this_line, mut quoted) = ([0_usize; 3], [false; 3], false);
    for byte in text.bytes() {
        match byte {
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'\n' | b'\r' => on_this_line = [false; 3],
            _ if let Some(which) = USUAL_SEPARATORS.iter().position(|&usual| usual == byte) => {
                lines_with[which] += usize::from(!std::mem::replace(&mut on_this_line[which], true));
            }
            _ => {}
        }
    }
    let mut ranked = [0, 1, 2].map(|which| (lines_with[which], USUAL_SEPARATORS[which]));
    ranked.sort_by_key(|&(lines, _)| std::cmp::Reverse(lines));
    let [(most, best), (next_most, rival), _] = ranked;
    if most > 0 && most == next_most {
        let (best, rival) = (char::from(best), char::from(rival));
        fail!("cannot tell whether {best:?} or {rival:?} separates this CSV's fields; pass csv_parse the separator");
    }
    Ok(best)
}

fn csv_parse(text: Text, separator: Option<Text>) -> Result<List> {
    let text = without_byte_order_mark(&text);
    // Excel may name the separator on a line of its own.
    let named = text.lines().next().and_then(|line| line.strip_prefix("sep=")).filter(|name| name.len() == 1);
    let separator = separator.as_deref().or(named).map_or_else(|| separator_of(text), separator_byte)?;
    // The reader lets a quote run to the end in silence. One that does swallows this blank row, which shows it up.
    let ending = [b'\n', separator];
    let source = text.as_bytes().chain(&ending[..]);
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(source);
    let (mut rows, mut row, mut open_row) = (List::new(), csv::StringRecord::new(), None);
    let mut is_preamble = named.is_some();
    while reader.read_record(&mut row).or_else(|error| fail!("cannot read the CSV: {error}"))? {
        budget::check()?;
        open_row = row.position().map(csv::Position::byte).filter(|_| !row.as_slice().is_empty());
        if !std::mem::take(&mut is_preamble) && !row.as_slice().trim().is_empty() {
            rows.push(List::from_iter(&row).into());
        }
    }
    if let Some(start) = open_row {
        let row_onwards = text[start as usize..].trim_start_matches(['\r', '\n']);
        let line = text[..text.len() - row_onwards.len()].matches('\n').count() + 1;
        fail!("cannot read the CSV: a quote in the row at line {line} is never closed");
    }
    Ok(rows)
}

/// Quotes a field that holds any of the usual separators, so that `csv_parse` finds the right one.
fn csv_text(rows: List, separator: Option<Text>) -> Result<String> {
    let separator = separator.as_deref().unwrap_or(",");
    let special = [&USUAL_SEPARATORS[..], b"\"\r\n", &[separator_byte(separator)?]].concat();
    let mut text = Buffer::default();
    for row in rows.iter() {
        let row: List = row.cast().or_else(|row: Value| fail!("a CSV row is a list, not {}", row.describe()))?;
        for (index, field) in row.iter().map(Text::printed).enumerate() {
            text.push(if index > 0 { separator } else { "" })?;
            if field.bytes().any(|byte| special.contains(&byte)) || field.starts_with("sep=") {
                text.push(&format!("\"{}\"", field.replace('"', "\"\"")))?;
            } else {
                text.push(&field)?;
            }
        }
        text.push("\n")?;
    }
    Ok(text.0)
}
