//! Integers as a spreadsheet formats them. Read as text, `1,200` would silently fail to equal `1200`.

use super::{Located, Part, Table};
use crate::constant::Constants;
use crate::{Constant, Flaw, Value};

/// What may surround an amount, and what may group its digits.
const ORNAMENTS: [char; 13] = ['$', '€', '£', '¥', '(', ')', '+', '-', '−', '\'', ' ', '\u{a0}', '\u{202f}'];
const GROUPERS: [char; 6] = [',', '.', '\'', ' ', '\u{a0}', '\u{202f}'];

impl Table<'_> {
    /// Refuses a spreadsheet's column of integers in which some, or all, are not plain.
    pub(super) fn check_numerals(&self, parts: &[Part], constants: &Constants) -> Result<(), Located> {
        // Where a semicolon separates fields, a comma marks decimals and a point may group digits.
        let is_numeral = |text: &str| is_formatted_integer(text, self.separator == b';');
        for column in (0..self.width).filter(|_| self.quoting) {
            let cells = || parts.iter().flat_map(|part| &part.columns[column]).copied();
            let text_is = |cell: Value, test: &dyn Fn(&str) -> bool| {
                cell.is_text() && matches!(constants.get(cell), Constant::Text(text) if test(text))
            };
            // A column in which every cell has a `+` holds telephone numbers.
            let is_amount = |text: &str| text.is_empty() || is_numeral(text) && !text.starts_with('+');
            let is_numeric = cells().any(|cell| !cell.is_text()) || cells().all(|cell| text_is(cell, &is_amount));
            if is_numeric && let Some((row, cell)) = cells().enumerate().find(|&(_, cell)| text_is(cell, &is_numeral)) {
                return Err((Flaw::Numeral(cell), self.offset_of_row(row)));
            }
        }
        Ok(())
    }
}

/// As in `(3)`, `$5`, `1 200`, `12.00` and `1.2E+11`, but not `007`, which is a code.
fn is_formatted_integer(text: &str, points_group: bool) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let bare = text.trim_matches(ORNAMENTS);
    if let Some((_, exponent)) = bare.split_once("E+") {
        return is_digits(exponent) && bare.parse::<f64>().is_ok();
    }
    let is_whole = |whole: &str| {
        let mut groups = whole.split(GROUPERS);
        let lead = groups.next().unwrap_or_default();
        let may_group = lead.len() <= 3 && (points_group || whole.matches('.').count() != 1);
        is_digits(lead) && groups.all(|group| may_group && group.len() == 3 && is_digits(group))
    };
    let without_zeros = bare.trim_end_matches('0').strip_suffix(['.', ',']);
    !is_digits(text.strip_prefix('-').unwrap_or(text)) && (is_whole(bare) || without_zeros.is_some_and(is_whole))
}
