//! Compute shaders on the CPU: their results, which must be lavapipe's too, and what they are kept from doing.

mod arithmetic;
mod lavapipe;
mod memory;
mod safety;
#[path = "../support/mod.rs"]
mod support;

use std::sync::LazyLock;

use chrisgfx::compute::{Binding, DispatchError, Kernel};
use chrisgfx::csir::{Module, text};
use chrisgfx::platform::{Host, Simd};
use chrisgfx::{Limits, Scratch};

static TWO_THREADS: LazyLock<Host> = LazyLock::new(|| Host::new(2, Simd::Portable));

#[derive(Clone, Copy)]
enum Kind {
    Storage,
    Uniform,
    Image { vk_format: u32, size: [u32; 2] },
}

/// What is bound to the next binding of group 0.
#[derive(Clone)]
struct Memory {
    kind: Kind,
    words: Vec<u32>,
}

fn storage(words: impl IntoIterator<Item = u32>) -> Memory {
    Memory { kind: Kind::Storage, words: words.into_iter().collect() }
}

fn scratch() -> &'static Scratch<'static> {
    Box::leak(Box::new(Scratch::new(Box::leak(Box::new_uninit_slice(Limits::default().scratch_bytes())))))
}

fn read(source: &str) -> Module<'static> {
    text::read(scratch(), source.as_bytes(), &Limits::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// The words that each of `memories` holds after the dispatch.
fn interpret(
    module: &Module,
    limits: &Limits,
    workgroups: [u32; 3],
    memories: &[Memory],
) -> Result<Vec<Vec<u32>>, DispatchError> {
    let kernel = Kernel::new(&*TWO_THREADS, module, limits).unwrap_or_else(|error| panic!("{error}"));
    let mut memories = memories.to_vec();
    let bindings = (0..).zip(&mut memories).map(|(binding, Memory { kind, words })| match *kind {
        Kind::Storage => Binding::buffer(0, binding, words),
        Kind::Uniform => Binding::read_only(0, binding, words),
        Kind::Image { size: [width, height], .. } => Binding::image(0, binding, [width, height, 1], words),
    });
    kernel.dispatch(workgroups, &bindings.collect::<Vec<_>>())?;
    Ok(memories.into_iter().map(|memory| memory.words).collect())
}

/// Interprets a shader, after which lavapipe must leave the very same words.
fn run_on_both(source: &str, workgroups: [u32; 3], memories: &[Memory]) -> Vec<Vec<u32>> {
    let module = read(source);
    let ours = interpret(&module, &Limits::default(), workgroups, memories).unwrap();
    if let Some(theirs) = lavapipe::run(&module, workgroups, memories) {
        assert_eq!(ours, theirs, "{source}");
    }
    ours
}
