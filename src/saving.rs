//! The marks that an editor leaves on a file, which are no part of its text.

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Keeps the original's byte-order mark, and CRLF if its first line ends so.
pub fn saved_like(original: &str, text: String) -> String {
    let has_crlf = original.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let text = if has_crlf { text.replace('\n', "\r\n") } else { text };
    if original.starts_with(BYTE_ORDER_MARK) { [BYTE_ORDER_MARK, &text].concat() } else { text }
}
