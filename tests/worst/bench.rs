//! How compile time and scratch memory grow, and how quickly excess is refused:
//! `cargo run --release --example limits`. With a directory as its argument, it writes the worst inputs there instead.

mod inputs;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::glsl::Options;
use chrisgfx::platform::Host;
use chrisgfx::program::{self, Compiler, Program};
use inputs::FAMILIES;
use rustix::time::{ClockId, clock_gettime};

fn build(options: Options, source: &str) -> Result<Program, program::Error> {
    let compiler = Compiler::new(Host::shared(), options);
    let vertex = compiler.compile(Stage::Vertex, "v", "#version 330\nvoid main() {}")?;
    compiler.link(&vertex, &compiler.compile(Stage::Fragment, "f", source)?)
}

fn best_milliseconds(source: &str) -> f64 {
    let cpu_time = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let time = || {
        let start = cpu_time();
        drop(build(Options::default(), source));
        cpu_time() - start
    };
    (0..5).map(|_| time()).min().unwrap_or(Duration::ZERO).as_secs_f64() * 1000.0
}

/// The least `scratch_kib` with which `source` compiles and links.
fn least_scratch_kib(source: &str) -> u32 {
    let mut options = Options::default();
    let sizes: Vec<_> = (1..=options.limits.scratch_kib).collect();
    let too_small = |&kib: &u32| {
        options.limits.scratch_kib = kib;
        build(options, source).is_err()
    };
    sizes.partition_point(too_small) as u32 + 1
}

fn write_inputs(directory: &Path) -> Result<()> {
    std::fs::create_dir_all(directory)?;
    for family in FAMILIES {
        for (verdict, size) in [("accepted", family.largest), ("refused", family.excessive)] {
            std::fs::write(
                directory.join(format!("{}.{verdict}.frag", family.name.replace(' ', "-"))),
                (family.source)(size),
            )?;
        }
    }
    for (number, source) in inputs::endless().iter().enumerate() {
        std::fs::write(directory.join(format!("endless-{number}.accepted.frag")), source)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    if let Some(directory) = std::env::args_os().nth(1) {
        return write_inputs(directory.as_ref());
    }
    println!("| Shader | Usual size | ms | KiB | 10 times: time | memory | Largest | ms | Excessive | Refused in ms |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for family in FAMILIES {
        let [usual, largest, excessive] = [family.usual, family.largest, family.excessive].map(family.source);
        ensure!(build(Options::default(), &excessive).is_err(), "{} is not refused", family.name);
        build(Options::default(), &largest)?;
        let (time, memory) = (best_milliseconds(&usual), least_scratch_kib(&usual));
        let growth = (10 * family.usual <= family.largest).then(|| {
            let tenfold = (family.source)(10 * family.usual);
            format!(
                "{:.1} | {:.1}",
                best_milliseconds(&tenfold) / time,
                f64::from(least_scratch_kib(&tenfold)) / f64::from(memory)
            )
        });
        println!(
            "| {} | {} | {time:.2} | {memory} | {} | {} | {:.1} | {} | {:.1} |",
            family.name,
            family.usual,
            growth.as_deref().unwrap_or(" | "),
            family.largest,
            best_milliseconds(&largest),
            family.excessive,
            best_milliseconds(&excessive),
        );
    }
    Ok(())
}
