//! Fences. A share group's work is done in order, so whoever asks about a fence finishes what waits.

use super::Gl;
use super::consts::*;
use super::error::{Result, UNKNOWN_PARAMETER, invalid_enum, invalid_value, require};
use super::table::{Id, Table};
use super::value::Value;
use crate::platform::Platform;

/// A fence's place in the order of all fences.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) struct Fence(u64);

pub(crate) struct Syncs {
    pub(super) fences: Table<Fence>,
    last: Fence,
    passed: Fence,
}

impl Syncs {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { fences: Table::new(platform), last: Fence::default(), passed: Fence::default() }
    }

    /// A `GLsync` is a name in the place of a pointer.
    pub fn find(&self, sync: usize) -> Result<Id<Fence>> {
        let id = sync.try_into().ok().and_then(|name| self.fences.find(name));
        id.ok_or(invalid_value("this is no sync object"))
    }
}

impl Gl<'_> {
    pub fn fence_sync(&mut self, condition: u32, flags: u32) -> Result<usize> {
        require(condition == SYNC_GPU_COMMANDS_COMPLETE, invalid_enum("the condition is unknown"))?;
        require(flags == 0, invalid_value("a fence has no flags"))?;
        let syncs = &mut self.objects.syncs;
        syncs.last.0 += 1;
        let id = syncs.fences.create(syncs.last)?;
        Ok(syncs.fences.name(id) as usize)
    }

    pub fn delete_sync(&mut self, sync: usize) -> Result {
        if sync != 0 {
            let id = self.objects.syncs.find(sync)?;
            self.objects.syncs.fences.release(id);
        }
        Ok(())
    }

    /// Gives `GL_ALREADY_SIGNALED` or `GL_CONDITION_SATISFIED`. Work is only done in calls, so no time-out applies.
    pub fn client_wait_sync(&mut self, sync: usize, flags: u32, timeout: u64) -> Result<u32> {
        require(flags & !SYNC_FLUSH_COMMANDS_BIT == 0, invalid_value("the flags are unknown"))?;
        let waited = self.pass(sync)?;
        Ok(if waited && timeout > 0 { CONDITION_SATISFIED } else { ALREADY_SIGNALED })
    }

    /// Later commands follow the fence in any case.
    pub fn wait_sync(&self, sync: usize, flags: u32, timeout: u64) -> Result {
        self.objects.syncs.find(sync)?;
        require(flags == 0 && timeout == u64::MAX, invalid_value("only 0 and GL_TIMEOUT_IGNORED are allowed"))
    }

    pub fn sync_parameter(&mut self, sync: usize, parameter: u32) -> Result<Value> {
        self.objects.syncs.find(sync)?;
        Ok(Value::from(match parameter {
            OBJECT_TYPE => SYNC_FENCE,
            SYNC_CONDITION => SYNC_GPU_COMMANDS_COMPLETE,
            SYNC_FLAGS => 0,
            SYNC_STATUS => self.pass(sync).map(|_| SIGNALED)?,
            _ => return Err(UNKNOWN_PARAMETER),
        }))
    }

    /// Does the work before a fence, and says whether any was left.
    fn pass(&mut self, sync: usize) -> Result<bool> {
        let syncs = &mut self.objects.syncs;
        let is_pending = syncs.fences[syncs.find(sync)?] > syncs.passed;
        if is_pending {
            self.device.finish()?;
            syncs.passed = syncs.last;
        }
        Ok(is_pending)
    }
}
