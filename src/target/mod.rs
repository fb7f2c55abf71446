//! CSIR out, to other code and to files.
