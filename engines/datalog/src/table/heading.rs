//! The signs that a field names its column: what it says, and how it differs from the cells under it.

/// What columns are often called.
const HEADINGS: &str = "age amount balance category child city code column cost count country customer date \
    department description destination distance dst email employee from group id item key label length level manager \
    name number owner parent person price product qty quantity rank role salary score size source src status target \
    title to total type user value weight year";

/// Fewer cells than this may be alike by chance.
pub(super) const SEVERAL: usize = 3;
const MANY: usize = 6;

/// Nouns that end the names of columns, and seldom those of people, places or jobs.
const SUFFIXES: [&str; 6] = ["code", "date", "id", "name", "number", "type"];

/// As in `Name` and `user_id`, or one of `names` however its words are joined. Such a field is hardly ever data.
pub(super) fn is_only_heading(field: &str, names: &[&str]) -> bool {
    let letters = |text: &str| text.replace([' ', '_', '-'], "").to_lowercase();
    SUFFIXES.iter().any(|suffix| suffix.eq_ignore_ascii_case(noun(field)))
        || names.iter().any(|name| letters(name) == letters(without_unit(field)))
}

/// The same, or wholly a usual name, as in `Owner` and `Price (EUR)`.
pub(super) fn is_sure_heading(field: &str, names: &[&str]) -> bool {
    is_usual(without_unit(field)) || is_only_heading(field, names)
}

/// The same, or as in `Shoe size`, which may also be a cell such as `Sales Manager`.
pub(super) fn is_heading(field: &str, names: &[&str]) -> bool {
    is_usual(noun(field)) || is_only_heading(field, names)
}

fn is_usual(word: &str) -> bool {
    HEADINGS.split(' ').any(|heading| heading.eq_ignore_ascii_case(word))
}

fn without_unit(field: &str) -> &str {
    field.split('(').next().unwrap_or_default().trim_end()
}

fn noun(field: &str) -> &str {
    without_unit(field).rsplit([' ', '_']).next().unwrap_or_default()
}

/// A column is often headed by one.
pub(super) fn is_year(field: &str) -> bool {
    matches!(field.parse(), Ok(1900..=2100))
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
