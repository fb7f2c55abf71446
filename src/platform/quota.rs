//! A platform that counts what one owner holds, and refuses more than its limit.

use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::{Platform, Simd};

/// How many quotas can exist at once. Blocks refer to their platform for as long as they live, and may outlive their
/// owner, so the meters are static.
const MOST_QUOTAS: usize = 512;
/// What an allocator is taken to add to a block.
const BLOCK_OVERHEAD: u64 = 16;
const PAGE_BYTES: u64 = 4096;

static METERS: [Meter; MOST_QUOTAS] = [const { Meter(spin::Mutex::new(Reading::FREE)) }; _];

/// Held while a meter is looked for.
static SEARCH: spin::Mutex<()> = spin::Mutex::new(());

/// Whose memory a meter counts. All quotas of one account share it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Account {
    group: usize,
    member: i32,
}

impl Account {
    /// The first of those of the C API's owners.
    pub const C_API: Self = Self { group: 0, member: 0 };

    /// The first of a group of accounts that nobody else has.
    pub fn unique() -> Self {
        static GROUPS: AtomicUsize = AtomicUsize::new(1);
        Self { group: GROUPS.fetch_add(1, Ordering::Relaxed), member: 0 }
    }

    /// Another of the same group, which is on the same platform.
    pub fn member(self, member: i32) -> Self {
        Self { member, ..self }
    }
}

struct Meter(spin::Mutex<Reading>);

struct Reading {
    /// It changes only while `used` is 0.
    base: Option<&'static dyn Platform>,
    account: Account,
    claims: u32,
    used: u64,
    limit: u64,
    /// Whether the last refusal was the limit's, and not the platform's.
    hit_limit: bool,
    has_refused: bool,
}

impl Reading {
    const FREE: Self = Self {
        base: None,
        account: Account::C_API,
        claims: 0,
        used: 0,
        limit: 0,
        hit_limit: false,
        has_refused: false,
    };

    fn is_free(&self) -> bool {
        self.claims == 0 && self.used == 0
    }
}

/// One owner's claim to memory.
pub(crate) struct Quota(&'static Meter);

impl Quota {
    /// Sets the limit of `account`. `None` if there are too many accounts.
    pub fn new(base: &'static dyn Platform, account: Account, limit: u64) -> Option<Self> {
        let _search = super::lock(base, &SEARCH);
        let claim_if = |is_suitable: &dyn Fn(&Reading) -> bool| {
            METERS.iter().find(|meter| {
                let mut reading = meter.0.lock();
                let is_found = is_suitable(&reading);
                if is_found {
                    let base = if reading.is_free() { Some(base) } else { reading.base };
                    *reading = Reading { base, account, claims: reading.claims + 1, limit, ..*reading };
                }
                is_found
            })
        };
        claim_if(&|reading| !reading.is_free() && reading.account == account)
            .or_else(|| claim_if(&Reading::is_free))
            .map(Self)
    }

    pub fn platform(&self) -> &'static dyn Platform {
        self.0
    }

    pub fn set_limit(&self, limit: u64) {
        self.0.0.lock().limit = limit;
    }

    /// Whether the last allocation that failed would have passed the limit.
    pub fn was_exceeded(&self) -> bool {
        self.0.0.lock().hit_limit
    }

    /// Whether any allocation has failed since this was last asked.
    #[cfg(all(feature = "gles", feature = "ffi"))]
    pub fn take_refusal(&self) -> bool {
        core::mem::take(&mut self.0.0.lock().has_refused)
    }
}

impl Drop for Quota {
    fn drop(&mut self) {
        self.0.0.lock().claims -= 1;
    }
}

impl Meter {
    fn base(&self) -> Option<&'static dyn Platform> {
        self.0.lock().base
    }

    /// What `take` gives, if `bytes` more are within the limit.
    fn charge(&self, bytes: u64, take: &dyn Fn(&dyn Platform) -> Option<NonNull<u8>>) -> Option<NonNull<u8>> {
        let mut reading = self.0.lock();
        let base = reading.base?;
        let Some(used) = reading.used.checked_add(bytes).filter(|&used| used <= reading.limit) else {
            reading.hit_limit = true;
            reading.has_refused = true;
            return None;
        };
        reading.used = used;
        drop(reading);
        let block = take(base);
        if block.is_none() {
            let mut reading = self.0.lock();
            reading.used -= bytes;
            reading.hit_limit = false;
            reading.has_refused = true;
        }
        block
    }

    /// Gives the platform that the bytes came from.
    fn refund(&self, bytes: u64) -> Option<&'static dyn Platform> {
        let mut reading = self.0.lock();
        reading.used -= bytes;
        reading.base
    }
}

fn block_cost(bytes: usize) -> u64 {
    (bytes as u64).saturating_add(BLOCK_OVERHEAD)
}

fn code_cost(bytes: usize) -> u64 {
    (bytes as u64 / PAGE_BYTES + 1) * PAGE_BYTES
}

// SAFETY: every block and copy is the base's, and goes back to it: the base stays while any of them is counted.
unsafe impl Platform for Meter {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        self.charge(block_cost(bytes), &|base| base.allocate(bytes))
    }

    fn allocate_zeroed(&self, bytes: usize) -> Option<NonNull<u8>> {
        self.charge(block_cost(bytes), &|base| base.allocate_zeroed(bytes))
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        if let Some(base) = self.refund(block_cost(bytes)) {
            // SAFETY: the block came from there.
            unsafe { base.release(block, bytes) }
        }
    }

    fn nanoseconds(&self) -> Option<u64> {
        self.base()?.nanoseconds()
    }

    fn simd(&self) -> Simd {
        self.base().map_or(Simd::Portable, Platform::simd)
    }

    fn threads(&self) -> usize {
        self.base().map_or(1, Platform::threads)
    }

    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        match self.base() {
            Some(base) => base.parallel(count, job),
            None => (0..count).for_each(job),
        }
    }

    fn relax(&self) {
        self.base().inspect(|base| base.relax());
    }

    fn runs_code(&self) -> bool {
        self.base().is_some_and(Platform::runs_code)
    }

    fn install_code(&self, code: &[u8]) -> Option<NonNull<u8>> {
        self.charge(code_cost(code.len()), &|base| base.install_code(code))
    }

    unsafe fn remove_code(&self, copy: NonNull<u8>, bytes: usize) {
        if let Some(base) = self.refund(code_cost(bytes)) {
            // SAFETY: the copy came from there.
            unsafe { base.remove_code(copy, bytes) }
        }
    }
}
