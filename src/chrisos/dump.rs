//! What a shader object shows of itself: its texts, and its code for a target.

use core::ffi::CStr;
use core::fmt::{self, Write};

use super::shader::Compiled;
use super::{Environment, ShShader, Text};
use crate::glsl::{self, Source};
use crate::mem::{HeapVec, Scratch, with_scratch};
use crate::platform::lock;
use crate::program::Error;
use crate::target::{self, Target};

/// A text that is made when it is first asked for.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumCount)]
pub(crate) enum Dump {
    Ast,
    Ir,
    Tgsi,
}

#[derive(Default)]
pub(super) struct Dumps {
    texts: [Text; <Dump as strum::EnumCount>::COUNT],
    pub tgsi_ticks: u64,
}

impl ShShader {
    /// Shows `dump` to `look`. Once it is not empty, it stays where it is for as long as the shader.
    pub fn dump<T>(&self, dump: Dump, look: impl FnOnce(&CStr) -> T) -> T {
        let Environment { platform, ticks, .. } = self.alive.0;
        let mut dumps = lock(platform, &self.dumps);
        if let Some(compiled) = self.compiled.as_ref().filter(|_| !dumps.texts[dump as usize].is_written()) {
            let started = ticks();
            let write =
                |scratch: &Scratch| Text::written(platform, |out| self.write_dump(scratch, compiled, dump, out));
            dumps.texts[dump as usize] =
                with_scratch(platform, compiled.options.limits.translation_scratch_bytes(), |scratch| write(scratch))
                    .unwrap_or_default();
            if dump == Dump::Tgsi {
                dumps.tgsi_ticks = ticks().wrapping_sub(started);
            }
        }
        look(dumps.texts[dump as usize].as_c_str())
    }

    fn write_dump(&self, scratch: &Scratch, compiled: &Compiled, dump: Dump, out: &mut HeapVec<u8>) -> fmt::Result {
        match dump {
            Dump::Ast if compiled.source.is_empty() => Ok(()),
            Dump::Ast => self.write_ast(scratch, compiled, out),
            Dump::Ir => self.write_ir(scratch, compiled, out),
            Dump::Tgsi => emit(scratch, compiled, "tgsi", out).or(Err(fmt::Error)),
        }
    }

    #[inline(never)]
    fn write_ast(&self, scratch: &Scratch, compiled: &Compiled, out: &mut HeapVec<u8>) -> fmt::Result {
        let (stage, source) = (compiled.shader.stage(), Source { name: &self.name, text: &compiled.source });
        glsl::write_ast(scratch, stage, source, &compiled.options, &mut |_| (), out).or(Err(fmt::Error))
    }

    #[inline(never)]
    fn write_ir(&self, scratch: &Scratch, Compiled { shader, .. }: &Compiled, out: &mut HeapVec<u8>) -> fmt::Result {
        writeln!(out, "; shader {}\n; stage {}", self.name.escape_debug(), <&str>::from(shader.stage()))?;
        write!(out, "{}", shader.module(scratch).or(Err(fmt::Error))?.display())
    }

    /// The shader as code or a file for the target of that name.
    pub fn emit(&self, target: &str) -> Result<HeapVec<u8>, Error> {
        let platform = self.alive.0.platform;
        let compiled = self.compiled.as_ref().ok_or_else(|| Error::new(platform, &"the shader did not compile"))?;
        with_scratch(platform, compiled.options.limits.translation_scratch_bytes(), |scratch| {
            let mut out = HeapVec::new(platform);
            emit(scratch, compiled, target, &mut out).map(|()| out)
        })?
    }
}

fn emit(scratch: &Scratch, compiled: &Compiled, target: &str, out: &mut HeapVec<u8>) -> Result<(), Error> {
    let platform = out.source();
    let module = compiled.shader.module(scratch)?;
    let target: target::BuiltIn = target.parse().map_err(|_| Error::new(platform, &"there is no such target"))?;
    let mut stored = Ok(());
    let mut store = |bytes: &[u8]| stored = stored.and_then(|()| out.extend_from_slice(bytes));
    target.compile(&module, &compiled.options.limits, &mut store).map_err(|error| Error::new(platform, &error))?;
    Ok(stored?)
}
