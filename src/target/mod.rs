//! CSIR out, to other code and to files.

pub(crate) mod tgsi;
