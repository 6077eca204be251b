//! PatLang's front end: source text to IR.

pub mod ir;
