//! Properties of the software rasteriser, on seeded random geometry.

mod budget;
#[path = "../support/counting.rs"]
mod counting;
mod coverage;
#[path = "../support/drawing.rs"]
mod drawing;
mod equivalence;
mod hostile;
mod interpolation;
mod memory;
mod precision;
mod rectangles;
mod rig;
mod spans;
