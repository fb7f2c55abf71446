//! The VirGL back end.
