//! Hosts between text and bytes, which a program holds as a list of integers from 0 to 255.

use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::system::decode;
use super::text::check_size;
use super::{FromValue, Host, host};
use crate::error::Result;
use crate::value::{List, Text, Value};

pub const HOSTS: &[Host] = &[
    host!(utf8_bytes(s), "The UTF-8 bytes of `s`, as a list of integers."),
    host!(utf8_text(bytes), "The text that the bytes spell. Whatever is not UTF-8 becomes U+FFFD."),
    host!(base64_text(bytes), "The bytes in base64."),
    host!(base64_bytes(s), "The bytes that base64 text spells, or unit. Padding and white space do not matter."),
];

const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone),
);

pub(super) struct Bytes(pub Vec<u8>);

impl FromValue for Bytes {
    const DESCRIPTION: &'static str = "a list of integers from 0 to 255";

    fn from_value(value: Value) -> std::result::Result<Bytes, Value> {
        let byte = |element: Value| u8::try_from(element.as_int()?).ok();
        value.view::<List>().and_then(|list| list.iter().map(byte).collect()).map(Bytes).ok_or(value)
    }
}

fn listed(bytes: &[u8]) -> List {
    bytes.iter().map(|&byte| i64::from(byte)).collect()
}

fn utf8_bytes(text: Text) -> List {
    listed(text.as_bytes())
}

fn utf8_text(Bytes(bytes): Bytes) -> Result<Text> {
    decode(&bytes)
}

fn base64_text(Bytes(bytes): Bytes) -> Result<String> {
    check_size(bytes.len().div_ceil(3) * 4).map(|()| BASE64_STANDARD.encode(bytes))
}

fn base64_bytes(text: Text) -> Option<List> {
    let digits: String = text.split_ascii_whitespace().collect();
    LENIENT.decode(digits.trim_end_matches('=')).ok().map(|bytes| listed(&bytes))
}
