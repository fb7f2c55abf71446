//! The C symbols.
