//! Lays text out in columns.

use unicode_width::UnicodeWidthStr;

/// A longer cell pushes the rest of its own row along, and not the whole column.
const MAX_WIDTH: usize = 60;

/// The titles, a rule under each, and then the rows.
pub fn lines_of(titles: &[&str], rows: Vec<Vec<String>>) -> impl Iterator<Item = String> + use<> {
    let width = |(column, title): (usize, &&str)| {
        rows.iter().map(|row| row[column].width().min(MAX_WIDTH)).fold(title.width(), usize::max)
    };
    let widths = Vec::from_iter(titles.iter().enumerate().map(width));
    let titles = titles.iter().map(ToString::to_string).collect();
    let rules = widths.iter().map(|&width| "-".repeat(width)).collect();
    [titles, rules].into_iter().chain(rows).map(move |row: Vec<String>| {
        let pad = |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width.saturating_sub(cell.width()) + 2);
        row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()
    })
}
