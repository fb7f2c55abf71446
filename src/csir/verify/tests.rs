//! The modules in `tests/csir/refused`, each after a line that gives its error, and those that no text can spell.

use std::collections::HashSet;
use std::mem::{MaybeUninit, discriminant};
use std::{env, fs};

use strum::EnumCount;

use super::{Violation, verify};
use crate::csir::{Inst, Module, Op, TypeId, text};
use crate::mem::List;
use crate::{Limits, Scratch};

const HEADING: &str = "; refused: ";

/// Gives the violations that the files have. With `UPDATE_EXPECTED` set, it rewrites their headings.
fn check_files() -> Vec<Violation> {
    let (scratch, mut violations) = (Scratch::leaked(), Vec::new());
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/csir/refused")).unwrap() {
        let path = entry.unwrap().path();
        let (expected, mut found) = (fs::read_to_string(&path).unwrap(), String::new());
        for (_, source) in expected.split(HEADING).filter_map(|case| case.split_once('\n')) {
            let message = match text::read(scratch, source.as_bytes(), &Limits::GENERAL).map(|module| verify(&module)) {
                Ok(Ok(())) => panic!("this is accepted:\n{source}"),
                Ok(Err(error)) => {
                    violations.push(error.violation());
                    error.to_string()
                }
                Err(error) => error.to_string(),
            };
            found += &format!("{HEADING}{message}\n{source}");
        }
        if env::var_os("UPDATE_EXPECTED").is_some() {
            fs::write(&path, found).unwrap();
        } else {
            expected.lines().zip(found.lines()).for_each(|(expected, found)| assert_eq!(found, expected, "{path:?}"));
        }
    }
    violations
}

fn sound_module<'s>(scratch: &'s Scratch<'s>) -> Module<'s> {
    let source = b"(:module :vertex (:function main () :void (:sin (:float 1)) (:return)) (:entry-point main))";
    text::read(scratch, source, &Limits::GENERAL).unwrap()
}

/// What is wrong once the first instruction of a sound module is changed, as a faulty pass might.
fn after(change: fn(&mut Inst)) -> Violation {
    let mut module = sound_module(Scratch::leaked());
    change(&mut module.code.insts[0]);
    verify(&module).unwrap_err().violation()
}

fn without_memory() -> Violation {
    let mut block = [MaybeUninit::uninit(); 4096];
    let scratch = Scratch::new(&mut block);
    let module = sound_module(&scratch);
    let _rest: Vec<_> = std::iter::from_fn(|| List::filled(&scratch, 1, 0_u8).ok()).collect();
    verify(&module).unwrap_err().violation()
}

#[test]
fn each_rule_has_a_module_that_breaks_it() {
    let unspelled = [
        after(|inst| inst.op = Op::Else),
        after(|inst| inst.ty = TypeId::INT),
        after(|inst| inst.exact = true),
        after(|inst| inst.op = Op::Not),
        without_memory(),
    ];
    assert!(matches!(
        unspelled,
        [
            Violation::Markers,
            Violation::ResultMismatch,
            Violation::Exact,
            Violation::Operands(_),
            Violation::OutOfMemory
        ]
    ));
    let broken: HashSet<_> = check_files().iter().chain(&unspelled).map(discriminant).collect();
    assert_eq!(broken.len(), Violation::COUNT);
}
