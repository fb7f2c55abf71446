//! Compute modules.

use chrisgfx::compute::{Binding, Kernel};
use chrisgfx::csir::text;
use chrisgfx::{Limits, ScratchBlock};

use crate::{Depths, hosts, support};

#[test]
#[cfg_attr(debug_assertions, ignore = "for release builds")]
fn compute_modules() {
    let (mut depths, host) = (Depths::new(), hosts()[0]);
    let mut block = ScratchBlock::new(host, Limits::GENERAL.scratch_bytes()).unwrap();
    for file in std::fs::read_dir(support::in_repository("tests/compute/shaders")).unwrap().map(Result::unwrap) {
        depths.input = file.file_name().into_string().unwrap();
        let scratch = block.lend();
        let module = text::read(&scratch, &std::fs::read(file.path()).unwrap(), &Limits::GENERAL).unwrap();
        let kernel = depths.of("make a kernel", || Kernel::new(host, &module, &Limits::GENERAL).ok()).unwrap();
        let mut buffers = vec![[1; 1024]; 4];
        let bindings: Vec<_> =
            (0..).zip(&mut buffers).map(|(number, words)| Binding::buffer(0, number, words)).collect();
        depths.of("dispatch", || kernel.dispatch([2, 1, 1], &bindings)).unwrap();
    }
    depths.check();
}
