//! A row of totals at the foot of a table. As a fact it would double every sum.

use super::heading::is_number;
use super::{Located, Part, Table};
use crate::constant::Constants;
use crate::{Constant, Flaw, Value};

/// How many rows at the end are looked at, since notes may follow a total.
const FOOT: usize = 3;

const LABELS: [&str; 10] =
    ["total", "totals", "subtotal", "sum", "gesamt", "summe", "somme", "suma", "totaal", "totale"];

impl Table<'_> {
    /// Refuses a row that is labelled `Total`, and one that holds a column's sum beside a blank or a label like that.
    pub(super) fn check_totals(&self, parts: &[Part], constants: &Constants) -> Result<(), Located> {
        let column = |at: usize| parts.iter().flat_map(move |part| &part.columns[at]).copied();
        let written = |cell: Value| match constants.get(cell) {
            Constant::Integer(integer) => integer.to_string(),
            Constant::Text(text) => text.to_lowercase(),
        };
        let amount = |cell: Value| match constants.get(cell) {
            Constant::Integer(integer) => Some(integer as f64),
            Constant::Text(text) => text.parse().ok(),
        };
        let rows: usize = parts.iter().map(|part| part.rows).sum();
        for row in (rows.saturating_sub(FOOT).max(1)..rows).filter(|_| self.quoting) {
            let cells = Vec::from_iter((0..self.width).filter_map(|at| column(at).nth(row)));
            let fields = Vec::from_iter(cells.iter().copied().map(written));
            let Some(labels) = fields.iter().position(|field| is_number(field)).map(|at| &fields[..at]) else {
                continue;
            };
            let is_sum = |at: usize| {
                let sum: f64 = column(at).take(row).filter_map(amount).sum();
                row > 1 && sum != 0.0 && amount(cells[at]).is_some_and(|own| (own - sum).abs() < 0.005)
            };
            let is_suspect = labels.iter().any(|label| label.is_empty() || label.split(' ').any(is_label));
            if labels.iter().any(|label| is_label(label)) || is_suspect && (0..self.width).any(is_sum) {
                return Err((Flaw::Total, self.offset_of_row(row)));
            }
        }
        Ok(())
    }
}

fn is_label(field: &str) -> bool {
    LABELS.contains(&field.trim_start_matches("grand ").trim_end_matches(':'))
}
