//! PatLang's values, worlds, interpreter and host functions.
