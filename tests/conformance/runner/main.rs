//! `cargo conformance`: runs piglit and dEQP cases and real shaders through the public API.

mod canvas;
mod case;
mod compile_test;
mod deqp;
mod partner;
mod report;
mod shader_test;
mod stages;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, ensure};
use clap::Parser;

use canvas::{Backend, Canvas};
use case::{Case, Outcome};
use report::{Expectations, Report};

/// Runs piglit compile tests, piglit .shader_test files, dEQP .test files and plain shaders, which must link.
#[derive(Parser)]
#[command(name = "cargo conformance")]
struct Arguments {
    /// Files, or folders to search
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// What draws
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Only the cases whose names contain this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Print all that is known about a failure, and not just its first lines
    #[arg(long, short)]
    verbose: bool,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Whether everything went as the list of expectations says.
fn run(arguments: &Arguments) -> Result<bool> {
    let known = Expectations::parse(include_str!("../expected.tsv"), arguments.backend)?;
    let mut cases = case::discover(&arguments.paths)?;
    cases.retain(|case| case.name.contains(&arguments.filter));
    ensure!(!cases.is_empty(), "there are no cases there");

    let mut report = Report::new(known, arguments.verbose);
    for (case, outcome) in cases.iter().zip(run_all(&cases, arguments.backend)?) {
        report.add(case, &outcome);
    }
    print!("{report}");
    Ok(report.is_as_expected())
}

/// The outcome of each case, in order. Each processor takes the next case as soon as it is free.
fn run_all(cases: &[Case], backend: Backend) -> Result<Vec<Outcome>> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<_>> {
        let mut canvas = Canvas::open(backend)?;
        let mut outcomes = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(case) = cases.get(position) else { return Ok(outcomes) };
            let outcome = case.run(&mut canvas);
            if matches!(outcome, Outcome::Failed(_)) {
                // A panic or a lost device must not spoil the cases that follow.
                canvas = Canvas::open(backend)?;
            }
            outcomes.push((position, outcome));
        }
    };
    let shares: Vec<_> = thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("each case catches its panics")).collect::<Result<_>>()
    })?;
    let mut outcomes: Vec<_> = shares.into_iter().flatten().collect();
    outcomes.sort_by_key(|&(position, _)| position);
    Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
}
