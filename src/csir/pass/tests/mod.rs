//! Runs the file tests in `tests/passes`: CSIR text, with what is expected of it in comments.
//!
//! | Comment | Expects |
//! |---|---|
//! | `; run 1 2 => 3` | these scalars, in the order of locations, to give those: plain, optimised, and guarded first |
//! | `; count 2 (:add` | the optimised text to have that so many times |
//! | `; error TEXT` | a refusal that says so |
//! | `; live-outputs 5` | nothing, but sets that mask |
//!
//! Each word of the uniforms holds its own position, as a float.

mod control;
mod machine;
mod operations;

use std::fs;
use std::path::Path;

use super::{HardenedModule, Hardening, Linkage, guard, harden, harden_linked};
use crate::csir::{Error, Module, place_all, text, verify};
use crate::platform::Host;
use crate::{Limits, Scratch};

/// Few rounds, so that endless loops end soon.
const LIMITS: Limits = Limits { loop_rounds: 100, ..Limits::GENERAL };

fn read<'s>(scratch: &'s Scratch<'s>, source: &str) -> Module<'s> {
    let mut module = text::read(scratch, source.as_bytes(), &LIMITS).unwrap_or_else(|error| panic!("{error}"));
    verify(&module).unwrap_or_else(|error| panic!("{error}"));
    place_all(&mut module, &LIMITS).unwrap();
    module
}

fn check(source: &str) {
    let scratch = Scratch::leaked();
    let directives =
        |name: &'static str| source.lines().filter_map(move |line| line.strip_prefix("; ")?.strip_prefix(name));
    let numbers = |text: &str| text.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
    let live_outputs = directives("live-outputs ").next().map_or(u32::MAX, |mask| mask.parse().unwrap());
    let hardened = |module, optimize| harden(module, &LIMITS, Hardening { optimize, live_outputs });
    let optimized: Result<HardenedModule, Error> = hardened(read(scratch, source), true);
    if let Some(expected) = directives("error ").next() {
        let error = optimized.err().expect("a refusal").to_string();
        return assert!(error.contains(expected), "{error}");
    }
    assert!(directives("run ").chain(directives("count ")).next().is_some(), "nothing is expected");
    let mut guarded = read(scratch, source);
    guard(&mut guarded, &LIMITS).unwrap();
    verify(&guarded).unwrap_or_else(|error| panic!("{error}\n{}", guarded.display()));
    let mut modules = [optimized, hardened(read(scratch, source), false), hardened(guarded, true)].map(Result::unwrap);
    let text = modules[0].display().to_string();
    for (count, pattern) in directives("count ").filter_map(|line| line.split_once(' ')) {
        assert_eq!(text.matches(pattern).count().to_string(), count, "{pattern} in\n{text}");
    }
    for (inputs, outputs) in directives("run ").filter_map(|line| line.split_once("=>")) {
        for module in &mut modules {
            assert_eq!(
                machine::run(&mut module.module, &numbers(inputs)),
                numbers(outputs),
                "{inputs}\n{}",
                module.display()
            );
        }
    }
}

#[test]
fn files() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap();
    let mut failed: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert!(!failed.is_empty());
    failed.retain(|path| std::panic::catch_unwind(|| check(&fs::read_to_string(path).unwrap())).is_err());
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn calls_that_double_at_each_level_are_refused() {
    let level = |n: u32| format!("(:function f{} () :void (:call f{n}) (:call f{n}) (:return))", n + 1);
    let levels: String = (0..60).map(level).collect();
    let source = format!("(:module :vertex (:function f0 () :void (:return)) {levels} (:entry-point f60))");
    let refusal =
        harden(read(Scratch::leaked(), &source), &LIMITS, Hardening { optimize: true, live_outputs: 0 }).err();
    assert_eq!(refusal, Some(Error::Limit { name: "instructions", limit: LIMITS.instructions }));
}

/// If each of the first loops ran its counter for all the rounds allowed, none of the budget would be left for the last.
#[test]
fn loops_without_a_bound_leave_work_for_one_that_has() {
    let counting_to = |(n, limit): (usize, u32)| {
        format!(
            "(:store i (:int 0))
             (:loop (:body (a{n} (:load i)) (b{n} (:less a{n} (:int {limit})))
                           (:if b{n} (:then (:exit-if)) (:else (:exit-loop))) (:continue))
                    (:continuing (c{n} (:load i)) (d{n} (:add c{n} (:int 1))) (:store i d{n}) (:next-iteration)))"
        )
    };
    let loops: String = [100_000; 40].into_iter().chain([200]).enumerate().map(counting_to).collect();
    let source = format!(
        "(:module :fragment (:global front :input :bool :built-in :front-facing)
           (:function main () :void (i (:var :int)) (runs (:load front))
             (:if runs (:then {loops} (:exit-if)) (:else (:exit-if))) (:return))
           (:entry-point main))"
    );
    let limits = Limits { compile_work: 1 << 18, ..Limits::GENERAL };
    let mut module = read(Scratch::leaked(), &source);
    let (hardening, linkage) =
        (Hardening { optimize: false, live_outputs: 0 }, Linkage { platform: Host::shared(), packing: &[] });
    let most_steps = harden_linked(&mut module, &limits, hardening, linkage).unwrap().most_steps();
    // Each loop has its own exit, and each without a bound has the counter's too.
    assert_eq!(module.display().to_string().matches("(:exit-loop").count(), 41 + 40);
    // The loops that share the counter count as one, and each loop has about 15 instructions.
    let rounds = u64::from(limits.loop_rounds);
    assert!((10 * rounds..20 * rounds).contains(&most_steps), "{most_steps}");
}

#[test]
fn guarding_pays_for_the_zero_of_each_variable() {
    let globals: String = (0..100).map(|n| format!("(:global g{n} :private (:array :float 100000))")).collect();
    let source = format!("(:module :vertex {globals} (:function main () :void (:return)) (:entry-point main))");
    let refusal = guard(&mut read(Scratch::leaked(), &source), &LIMITS);
    assert_eq!(refusal, Err(Error::Limit { name: "compile_work", limit: LIMITS.compile_work }));
}

#[test]
fn a_chain_of_branches_that_each_set_their_own_variable_takes_linear_work() {
    const ARMS: usize = 1000;
    let each = |piece: &dyn Fn(usize) -> String| (0..ARMS).map(piece).collect::<String>();
    let source = format!(
        "(:module :fragment (:global c :input :bool :built-in :front-facing) {}
           (:function main () :void (b (:load c)) {} (:discard) {} (:return)) (:entry-point main))",
        each(&|n| format!("(:global v{n} :private :int)")),
        each(&|n| format!("(:if b (:then (:store v{n} (:int 1)) (:exit-if)) (:else ")),
        "(:exit-if)))".repeat(ARMS),
    );
    let limits = Limits { compile_work: 100 * ARMS as u32, ..Limits::GENERAL };
    let hardening = Hardening { optimize: true, live_outputs: 0 };
    assert_eq!(harden(read(Scratch::leaked(), &source), &limits, hardening).err(), None);
}
