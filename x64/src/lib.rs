//! PatLang's x86-64 JIT.
