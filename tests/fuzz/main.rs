//! Replays the seeds and the saved findings of each fuzz target. `run` does the fuzzing itself.

mod targets;

use std::path::Path;

#[test]
fn seeds_and_findings_are_harmless() {
    for target in targets::TARGETS {
        let inputs = target.inputs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"));
        let drawn = inputs.iter().filter(|input| (target.run)(input)).count();
        println!("{}: {drawn} of {} inputs got as far as a draw or a dispatch", target.name, inputs.len());
        assert!(drawn >= 4, "the target {} stops short", target.name);
    }
}
