//! CSI version 1: ChrisOS's 33 operations on temporaries of four floats, with no names and no loops.

mod export;
mod import;
mod rules;
mod wire;

pub(super) use self::export::save;
pub(super) use self::import::load;

pub(super) const VERSION: u32 = 1;

const MOST_INSTRUCTIONS: usize = 384;
const MOST_IMMEDIATES: usize = 160;
const MOST_TEMPORARIES: usize = 96;
const MOST_NESTING: usize = 32;
const ATTRIBUTES: usize = 8;
const VARYINGS: usize = 8;
const SAMPLERS: usize = 4;
const UNIFORM_SLOTS: usize = 32;
