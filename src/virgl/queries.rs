//! Occlusion queries.
//!
//! OpenGL cannot go on with a query that has ended, and other devices, clears and blits interrupt ours. So each
//! unbroken run of draws gets a query of the host's, and their results meet in a tally.

use core::sync::atomic::Ordering;
use core::time::Duration;

use zerocopy::FromBytes;

use super::protocol::{Command, Object};
use super::session::stored;
use super::{GpuError, Session, Stopwatch};
use crate::backend::{Arena, Error, QueryId, Store, define_ids};
use crate::mem::HeapVec;
use crate::platform::Platform;

/// With this many runs under way, we wait for their results.
const MOST_RUNS: usize = 1024;
/// How long after its fence a result may take.
const DEADLINE: Duration = Duration::from_secs(2);

define_ids!(TallyId);

#[derive(Clone, Copy)]
struct Run {
    handle: u32,
    tally: TallyId,
}

pub(super) struct Queries {
    /// Whether a sample is known to have passed.
    tallies: Arena<TallyId, bool>,
    /// Those whose result has not been read.
    runs: HeapVec<Run>,
    open: Option<Run>,
}

impl Queries {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { tallies: Arena::new(platform), runs: HeapVec::new(platform), open: None }
    }
}

/// What the host writes to the start of the mailbox.
#[derive(FromBytes)]
#[repr(C)]
struct Answer {
    is_done: u32,
    _bytes: u32,
    samples: u32,
}

impl Session<'_> {
    /// Has the draws from now on count for `query` alone.
    pub(super) fn count_samples_for(&mut self, query: Option<QueryId>) -> Result<(), Error> {
        let tally = query.map(|query| self.tally(query)).transpose()?;
        if self.renderer.queries.open.map(|run| run.tally) == tally {
            return Ok(());
        }
        self.end_run()?;
        tally.map_or(Ok(()), |tally| self.begin_run(tally))
    }

    fn tally(&mut self, query: QueryId) -> Result<TallyId, Error> {
        if let Some(&tally) = self.tables.queries.get(query) {
            return Ok(tally);
        }
        let tallies = &mut self.renderer.queries.tallies;
        let tally = tallies.add(false)?;
        Ok(*self.tables.queries.insert(query, tally).inspect_err(|_| _ = tallies.remove(tally))?)
    }

    #[inline(never)]
    fn begin_run(&mut self, tally: TallyId) -> Result<(), Error> {
        const OCCLUSION_COUNTER: u32 = 0;
        if self.renderer.queries.runs.len() >= MOST_RUNS {
            self.collect_runs(None)?;
        }
        let run = Run { handle: self.renderer.new_handles(1)?, tally };
        self.renderer.queries.runs.push(run)?;
        self.renderer.queries.open = Some(run);
        self.port.counters.count_object();
        let unused_offset = 0;
        self.emit(
            Command::Create(Object::Query),
            &[run.handle, OCCLUSION_COUNTER, unused_offset, self.renderer.mailbox.0],
        )?;
        self.emit(Command::BeginQuery, &[run.handle])
    }

    fn end_run(&mut self) -> Result<(), Error> {
        self.renderer.queries.open.take().map_or(Ok(()), |run| self.emit(Command::EndQuery, &[run.handle]))
    }

    pub(super) fn read_query(&mut self, store: &Store, query: QueryId) -> Result<(), Error> {
        let Some(&tally) = self.tables.queries.get(query) else { return Ok(()) };
        self.collect_runs(Some(tally))?;
        let passed = *stored(self.renderer.queries.tallies.get(tally))?;
        stored(store.queries.get(query))?.fetch_or(passed, Ordering::Relaxed);
        Ok(())
    }

    /// Reads the results of one tally, or of all.
    pub(super) fn collect_runs(&mut self, only: Option<TallyId>) -> Result<(), Error> {
        while let Some(run) = self.take_run(only)? {
            if self.renderer.queries.tallies.get(run.tally) == Some(&false) {
                let passed = self.read_result(run.handle)?;
                *stored(self.renderer.queries.tallies.get_mut(run.tally))? = passed;
            }
            self.destroy_object(Object::Query, run.handle)?;
        }
        Ok(())
    }

    fn take_run(&mut self, only: Option<TallyId>) -> Result<Option<Run>, Error> {
        let runs = &mut self.renderer.queries.runs;
        let Some(index) = runs.iter().rposition(|run| only.is_none_or(|tally| run.tally == tally)) else {
            return Ok(None);
        };
        let last = runs.len() - 1;
        runs.swap(index, last);
        let run = runs.pop();
        if self.renderer.queries.open.map(|open| open.handle) == run.map(|run| run.handle) {
            self.end_run()?;
        }
        Ok(run)
    }

    /// The host never waits for a result, but writes it whenever it comes. So we stay until it has, or it would
    /// land in the middle of a readback.
    fn read_result(&mut self, handle: u32) -> Result<bool, Error> {
        const WAIT: u32 = 1;
        self.send_canary(true)?;
        self.renderer.staging.bytes()[..size_of::<Answer>()].fill(0);
        let mut watch = Stopwatch::start(self.port.platform);
        // Without a clock, the deadline would be one of millions of requests.
        for _ in 0..1 << 16 {
            self.emit(Command::QueryResult, &[handle, WAIT])?;
            self.send_canary(true)?;
            match Answer::read_from_prefix(self.renderer.staging.bytes()) {
                Ok((answer, _)) if answer.is_done == 1 => return Ok(answer.samples != 0),
                _ if watch.elapsed() > DEADLINE => break,
                _ => watch.relax(),
            }
        }
        Err(GpuError::Timeout.into())
    }

    pub(super) fn release_query(&mut self, query: QueryId) -> Result<(), Error> {
        let Some(tally) = self.tables.queries.remove(query) else { return Ok(()) };
        self.renderer.queries.tallies.remove(tally);
        self.collect_runs(Some(tally))
    }
}
