//! The ways from C to a GPU: through the kernel's own driver, or through ours.

mod driver;
mod pci;
