//! The signs that a field names its column: what it says, and how it differs from the cells under it.

/// What columns are often called.
const HEADINGS: &str = "age amount balance category child city code column cost count country customer date \
    department description destination distance dst email employee from group id item key label length level manager \
    name number owner parent person price product qty quantity rank role salary score size source src status target \
    title to total type user value weight year";

/// Fewer cells than this may be alike by chance.
pub(super) const SEVERAL: usize = 3;
const MANY: usize = 6;

/// As in `Age`, `user_id`, `Price (EUR)` and `Shoe size`, or one of `names` however its words are joined.
pub(super) fn is_heading(field: &str, names: &[&str]) -> bool {
    let without_unit = field.split('(').next().unwrap_or_default().trim_end();
    let noun = without_unit.rsplit([' ', '_']).next().unwrap_or_default();
    let letters = |text: &str| text.replace([' ', '_', '-'], "").to_lowercase();
    HEADINGS.split(' ').any(|heading| heading.eq_ignore_ascii_case(noun))
        || names.iter().any(|name| letters(name) == letters(without_unit))
}

/// In any notation, dates included.
pub(super) fn is_number(field: &str) -> bool {
    has_digit(field) && !field.chars().any(char::is_alphabetic)
}

pub(super) fn has_digit(field: &str) -> bool {
    field.contains(|c: char| c.is_ascii_digit())
}

/// Whether it is a word, with nothing but numbers under it.
pub(super) fn is_over_numbers(field: &str, cells: &[&str]) -> bool {
    field.chars().any(char::is_alphabetic) && !cells.is_empty() && cells.iter().all(|cell| is_number(cell))
}

/// Whether the cells are all written in some way that the field is not, or mostly repeat where it does not.
pub(super) fn stands_out(field: &str, cells: &[&str]) -> bool {
    let habits: [fn(&str) -> bool; _] = [
        has_digit,
        |text| text.starts_with(char::is_lowercase),
        |text| text.starts_with(char::is_uppercase),
        |text| text.contains(char::is_lowercase),
        |text| !text.contains(char::is_lowercase),
        |text| text.contains('@'),
        |text| text.contains('/'),
    ];
    let breaks = |habit: &fn(&str) -> bool| !habit(field) && cells.iter().all(|cell| habit(cell));
    let lone = cells.iter().filter(|cell| cells.iter().filter(|other| other == cell).count() == 1).count();
    cells.len() >= SEVERAL && habits.iter().any(breaks) || cells.len() >= MANY && 4 * lone <= cells.len()
}
