//! CSIR through its public API.

mod building;
mod examples;
mod files;
mod reading;
#[path = "../support/mod.rs"]
mod support;
mod uniformity;

use files::{read, scratch};
