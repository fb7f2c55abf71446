//! Compute shaders on the CPU.
