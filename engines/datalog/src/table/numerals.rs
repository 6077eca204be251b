//! Integers as a spreadsheet formats them. Read as text, `1,200` would silently fail to equal `1200`.

use super::{Located, Part, Table};
use crate::constant::Constants;
use crate::{Constant, Flaw};

/// What may surround an amount, and what may group its digits.
const ORNAMENTS: [char; 13] = ['$', '€', '£', '¥', '(', ')', '+', '-', '−', '\'', ' ', '\u{a0}', '\u{202f}'];
const GROUPERS: [char; 6] = [',', '.', '\'', ' ', '\u{a0}', '\u{202f}'];

impl Table<'_> {
    /// Refuses a spreadsheet's column in which some integers are plain and others are not.
    pub(super) fn check_numerals(&self, parts: &[Part], constants: &Constants) -> Result<(), Located> {
        for column in (0..self.width).filter(|_| self.quoting) {
            let cells = || parts.iter().flat_map(|part| &part.columns[column]).copied();
            let is_numeral = |cell| matches!(constants.get(cell), Constant::Text(text) if is_formatted_integer(text));
            if cells().any(|cell| !cell.is_text())
                && let Some((row, cell)) = cells().enumerate().find(|&(_, cell)| is_numeral(cell))
            {
                let offset = self.records().nth(row).map_or(self.start, |record| self.offset_of(&record));
                return Err((Flaw::Numeral(cell), offset));
            }
        }
        Ok(())
    }
}

/// As in `(3)`, `$5`, `1 200`, `12.00` and `1.2E+11`, but not `007`, which is a code.
fn is_formatted_integer(text: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let bare = text.trim_matches(ORNAMENTS);
    if let Some((_, exponent)) = bare.split_once("E+") {
        return is_digits(exponent) && bare.parse::<f64>().is_ok();
    }
    let is_whole = |whole: &str| {
        let mut groups = whole.split(GROUPERS);
        let lead = groups.next().unwrap_or_default();
        // `1.234` is more likely a decimal.
        let may_group = lead.len() <= 3 && whole.matches('.').count() != 1;
        is_digits(lead) && groups.all(|group| may_group && group.len() == 3 && is_digits(group))
    };
    let without_zeros = bare.trim_end_matches('0').strip_suffix(['.', ',']);
    !is_digits(text.strip_prefix('-').unwrap_or(text)) && (is_whole(bare) || without_zeros.is_some_and(is_whole))
}
