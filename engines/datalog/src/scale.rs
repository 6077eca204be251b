//! Which constants can be ranked together, by `<`, `min` and the like.
//!
//! Text is ranked by its bytes. That is refused wherever a reader would see another order.

use crate::Constant;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Only constants on one scale can be ranked. Otherwise a blank or an `n/a` would pass `Age >= 18`.
///
/// Of two that differ, the greater is the likelier to be out of place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scale {
    Integers,
    /// `2027-01`, `2027-01-31`, and either with more after it.
    Dates,
    /// `09:30`, on a clock of 24 hours.
    Times,
    Words,
}

/// Text that is on no scale, since its bytes would misplace it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misfit {
    /// `-3.5`, `1,200`, `$5`, or an integer past 64 bits.
    Number,
    /// `31/01/2027`, `Jan 31` or `9:30`.
    Moment,
}

impl Constant<'_> {
    pub fn scale(self) -> Result<Scale, Misfit> {
        let Constant::Text(text) = self else { return Ok(Scale::Integers) };
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let starts_with_clock = starts_like(text, "99:99") || starts_like(text, "9:99");
        match () {
            () if text.len() > 18 && is_digits(text) && !text.starts_with('0') => Err(Misfit::Number),
            () if text.bytes().all(is_plain) => Ok(Scale::Words),
            () if is_iso_date(text) => Ok(Scale::Dates),
            () if starts_like(text, "99:99") && !text.ends_with(['m', 'M']) => Ok(Scale::Times),
            () if starts_with_clock || is_date_in_digits(text) || is_date_in_words(text) => Err(Misfit::Moment),
            () if is_number(text) => Err(Misfit::Number),
            () => Ok(Scale::Words),
        }
    }
}

/// A `9` in the pattern stands for any digit.
fn starts_like(text: &str, pattern: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() >= pattern.len() && text.bytes().zip(pattern.bytes()).all(fits)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_iso_date(text: &str) -> bool {
    let has_month = starts_like(text, "9999-09") || starts_like(text, "9999-19");
    let hour_is_padded = || text.get(11..).is_none_or(|time| !starts_like(time, "9:"));
    has_month && (text.len() == 7 || starts_like(text, "9999-99-99") && hour_is_padded())
}

fn is_date_in_digits(text: &str) -> bool {
    let date = text.split(' ').next().unwrap_or_default();
    let mut widths = date.split(['/', '.', '-']).map(|part| if is_digits(part) { part.len() } else { 0 });
    match [(); 4].map(|()| widths.next()) {
        [Some(1 | 2), Some(1 | 2), Some(4), None] | [Some(4), Some(1 | 2), Some(1 | 2), None] => true,
        // With points, this is as likely a version.
        [Some(1 | 2), Some(1 | 2), Some(2), None] => !date.contains('.'),
        _ => false,
    }
}

fn is_date_in_words(text: &str) -> bool {
    let starts =
        |month: &str, word: &str| month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let is_month = |word| MONTHS.iter().any(|month| starts(month, word)) && word.len() >= 3;
    let mut words = text.split([' ', '-', ',', '.']).filter(|word| !word.is_empty());
    let (Some(first), Some(second)) = (words.next(), words.next()) else { return false };
    is_digits(first) && is_month(second) || is_digits(second) && is_month(first)
}

fn is_number(text: &str) -> bool {
    let bare = text.trim_matches(['$', '€', '£', '¥', '%', '(', ')', '+', '-', '−', ' ', '\u{a0}']);
    let is_grouped =
        bare.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',')) && bare.matches('.').count() < 2;
    bare.ends_with(|c: char| c.is_ascii_digit()) && (is_grouped || bare.parse::<f64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_ranked_only_where_its_bytes_give_a_readers_order() {
        let kinds: [(_, &[&str]); _] = [
            (Ok(Scale::Words), &["", "n/a", "e12", "007", "1.2.3", "A-12", "May Smith", "Room 12", "1234-567", "é"]),
            (Ok(Scale::Dates), &["2027-01", "2027-01-31", "2027-01-31T09:30:00Z", "2027-01-31 09:30"]),
            (Ok(Scale::Times), &["09:30", "23:59:59"]),
            (Err(Misfit::Number), &["3.5", "-3.5", "1,200", "$5", "+5", "12%", "9.5E-05", "9300000000000000000"]),
            (Err(Misfit::Moment), &["31/01/2027", "1/2/27", "31.01.2027", "2027-1-5", "2027/01/31", "1/2/2027 9:30"]),
            (Err(Misfit::Moment), &["31 Jan 2027", "January 31, 2027", "31-Jan-27", "9:30", "09:30 PM"]),
            (Err(Misfit::Moment), &["2027-01-31 9:30"]),
        ];
        for (scale, texts) in kinds {
            texts.iter().for_each(|text| assert_eq!(Constant::Text(text).scale(), scale, "{text}"));
        }
    }
}
