//! Modules from text, and the valid modules in `valid/`, each of which is written just as it prints.

use std::fs;

use chrisgfx::csir::{Module, text};
use chrisgfx::{Limits, Scratch};

use crate::support::in_repository;

/// A block that lives as long as the test process.
pub fn scratch() -> &'static Scratch<'static> {
    Box::leak(Box::new(Scratch::new(Box::leak(Box::new_uninit_slice(Limits::GENERAL.scratch_bytes())))))
}

pub fn read(source: &str) -> Module<'static> {
    text::read(scratch(), source.as_bytes(), &Limits::GENERAL).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

pub fn valid(name: &str) -> String {
    fs::read_to_string(in_repository("tests/csir/valid").join(name)).unwrap()
}

/// The name and the text of each valid module.
pub fn all_valid() -> impl Iterator<Item = (String, String)> {
    let entries = fs::read_dir(in_repository("tests/csir/valid")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).map(|name| (name.clone(), valid(&name)))
}
