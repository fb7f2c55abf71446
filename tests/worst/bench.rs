//! How compile time and scratch memory grow, how quickly excess is refused, and how soon endless loops end:
//! `cargo run --release --example limits`.

#[path = "../support/drawing.rs"]
mod drawing;
mod inputs;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::Mode;
use chrisgfx::glsl::Options;
use chrisgfx::platform::Host;
use chrisgfx::program::{self, Compiler, Program};
use chrisgfx::virgl::HostRenderer;
use drawing::{Canvas, PLAIN_VERTEX};
use inputs::FAMILIES;
use rustix::time::{ClockId, clock_gettime};

fn build(options: Options, source: &str) -> Result<Program, program::Error> {
    let compiler = Compiler::new(Host::shared(), options);
    let vertex = compiler.compile(Stage::Vertex, "v", "#version 330\nvoid main() {}")?;
    compiler.link(&vertex, &compiler.compile(Stage::Fragment, "f", source)?)
}

/// The least CPU time of each source. They take turns, so that a spell of noise spoils no ratio between them.
fn best_milliseconds<const N: usize>(sources: [&str; N]) -> [f64; N] {
    const PATIENCE: Duration = Duration::from_millis(300);
    let cpu_time = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let (began, mut best) = (cpu_time(), [Duration::MAX; N]);
    for _ in (0..).take_while(|&round| round < 7 || cpu_time() - began < PATIENCE) {
        for (source, best) in sources.iter().zip(&mut best) {
            let start = cpu_time();
            drop(build(Options::default(), source));
            *best = (cpu_time() - start).min(*best);
        }
    }
    best.map(|time| time.as_secs_f64() * 1000.0)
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

/// The longest that an endless loop takes over a small target, by the wall clock.
fn endless_milliseconds(mode: Mode) -> Result<u128> {
    let mut canvas = Canvas::new(16, 16);
    canvas.gfx.attach_gpu(Box::leak(Box::new(HostRenderer::new()?)))?;
    canvas.gfx.boot(mode)?;
    let mut longest = Duration::ZERO;
    for source in inputs::endless() {
        let start = Instant::now();
        canvas.use_program(&drawing::link(PLAIN_VERTEX, &source))?;
        canvas.fill()?;
        let target = canvas.target;
        ensure!(canvas.client().read_target(target, &mut [0; 16 * 16]).is_err(), "an endless loop was not reported");
        longest = longest.max(start.elapsed());
    }
    Ok(longest.as_millis())
}

fn main() -> Result<()> {
    println!("| Shader | Usual size | ms | KiB | 10 times: time | memory | Largest | ms | Excessive | Refused in ms |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for family in FAMILIES {
        let [usual, largest, excessive] = [family.usual, family.largest, family.excessive].map(family.source);
        ensure!(build(Options::default(), &excessive).is_err(), "{} is not refused", family.name);
        build(Options::default(), &largest)?;
        let tenfold = (10 * family.usual <= family.largest).then(|| (family.source)(10 * family.usual));
        let [time, tenfold_time] = best_milliseconds([&usual, tenfold.as_ref().unwrap_or(&usual)]);
        let [largest_time, refusal_time] = best_milliseconds([&largest, &excessive]);
        let memory = least_scratch_kib(&usual);
        let growth = tenfold.map_or(" | ".into(), |source| {
            format!("{:.1} | {:.1}", tenfold_time / time, f64::from(least_scratch_kib(&source)) / f64::from(memory))
        });
        println!(
            "| {} | {} | {time:.2} | {memory} | {growth} | {} | {largest_time:.1} | {} | {refusal_time:.1} |",
            family.name, family.usual, family.largest, family.excessive,
        );
    }
    let [software, virgl] = [Mode::Software, Mode::Virgl].map(endless_milliseconds);
    println!("\nEndless loops end on 16 by 16 pixels in {} ms, and on VirGL in {} ms.", software?, virgl?);
    Ok(())
}
