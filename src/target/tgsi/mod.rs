//! TGSI text, the shader language of VirGL.
//!
//! The host turns each line into a line of GLSL, and checks almost nothing. Some valid forms come out wrong, without
//! an error: `docs/formats.md` lists them, and none is written here.
//!
//! A value lives in the first lanes of a register. Booleans are all ones or zero.

mod arithmetic;
mod body;
mod immediates;
mod interface;
mod memory;
mod operand;
mod overrun;
mod temporaries;
mod texture;

use core::fmt;

use self::body::Body;
use self::immediates::Immediates;
use self::interface::Interface;
use super::NO_ENTRY_POINT;
use super::liveness::{Liveness, Products};
use crate::Limits;
use crate::csir::pass::{self, HardenedModule, Hardening};
use crate::csir::{self, Dialect, Error, Module, Stage};
use crate::mem::OutOfMemory;

/// The uniform buffer of a stage's own slots, where they are too many to be constants.
pub(crate) const SLOTS_BUFFER: u8 = 1;
/// That of the program's first bound block. The others follow.
pub(crate) const FIRST_BLOCK_BUFFER: u8 = 2;
/// The word of storage buffer 0 that a loop sets when it is cut short.
pub(crate) const OVERRUN_OFFSET: u32 = 4;

/// How the shader meets the target that it draws to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Options {
    /// Whether the fragment coordinate's y counts from the target's last row.
    pub fragment_coord_lower_left: bool,
    /// The constant that has the target's rows, where the shader itself must turn the fragment coordinate over.
    pub rows_slot: Option<u16>,
    /// Whether colour 0 goes to every colour attachment.
    pub broadcast_color: bool,
    /// Whether the uniform slots are in [`SLOTS_BUFFER`], and not sent as constants.
    pub uniform_buffer: bool,
    /// Whether it says, at [`OVERRUN_OFFSET`], that a loop was cut short.
    pub reports_overruns: bool,
    /// After how many rounds in all the host ends loops.
    pub host_rounds: Option<u32>,
}

/// Writes `module` to `out`. A writer that fails counts as out of memory.
#[inline(never)]
pub(crate) fn write(module: &HardenedModule, options: &Options, out: &mut dyn fmt::Write) -> Result<(), Error> {
    let entry_point = module.entry_point().ok_or(Error::Unsupported("a shader without an entry point"))?;
    let liveness = Liveness::new(module, entry_point, Products::Fused)?;
    let interface = Interface::new(module, &liveness, options);
    let mut immediates = Immediates::new(module)?;
    let mut text = Text(Some(out));

    // The declarations come first, yet depend on the code. A rehearsal is cheaper than a buffer for all its text.
    let temporaries = Body::new(&interface, &mut immediates, Text(None))?.write(entry_point)?;

    if module.stage() == Stage::Fragment {
        writeln!(text, "FRAG")?;
        if options.fragment_coord_lower_left {
            writeln!(text, "PROPERTY FS_COORD_ORIGIN LOWER_LEFT")?;
        }
        if options.broadcast_color {
            writeln!(text, "PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1")?;
        }
    } else {
        writeln!(text, "VERT")?;
    }
    interface.declare(&mut text)?;
    temporaries.declare(&mut text)?;
    immediates.declare(&mut text)?;
    drop(temporaries);
    Body::new(&interface, &mut immediates, text)?.write(entry_point).map(drop)
}

/// The target `tgsi`: a shader by itself, with its interface numbered in the order of declaration.
#[inline(never)]
pub(super) fn compile(module: &Module, limits: &Limits, out: &mut dyn FnMut(&[u8])) -> Result<(), super::Error> {
    csir::verify(module)?;
    module.entry_point().ok_or(NO_ENTRY_POINT)?;
    let counts_from_top = module.dialect() == Dialect::ChrisOs || module.options().origin_upper_left;
    let options = Options { fragment_coord_lower_left: !counts_from_top, ..Options::default() };
    let mut module = module.try_clone()?;
    csir::place_all(&mut module, limits)?;
    // By reference, so that the module is not moved to a second place on the stack.
    match &pass::harden(module, limits, Hardening { optimize: true, live_outputs: u32::MAX }) {
        Ok(module) => Ok(write(module, &options, &mut Pieces(out))?),
        Err(error) => Err((*error).into()),
    }
}

struct Pieces<'a>(&'a mut dyn FnMut(&[u8]));

impl fmt::Write for Pieces<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0(text.as_bytes());
        Ok(())
    }
}

/// Where lines go: to a writer, or in a rehearsal nowhere.
struct Text<'o>(Option<&'o mut dyn fmt::Write>);

impl Text<'_> {
    fn write_fmt(&mut self, text: fmt::Arguments) -> Result<(), Error> {
        self.0.as_mut().map_or(Ok(()), |out| out.write_fmt(text)).map_err(|_| OutOfMemory::Platform.into())
    }
}

const NOT_HARDENED: Error = Error::Unsupported("TGSI for code outside the hardened form");

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scratch;

    /// The instructions for a fragment shader with the input `v`, the output `c` and the uniform `u`.
    fn instructions(body: &str) -> Vec<String> {
        let text = format!(
            "(:module :fragment (:global v :input :vec4 :location 0) (:global c :output :vec4 :location 0)
               (:global u :uniform :vec4) (:function main () :void (x (:load v)) (k (:load u)) {body} (:return))
               (:entry-point main))"
        );
        let module = csir::text::read(Scratch::leaked(), text.as_bytes(), &Limits::GENERAL).unwrap();
        let mut code = Vec::new();
        compile(&module, &Limits::GENERAL, &mut |piece| code.extend(piece)).unwrap();
        let lines = str::from_utf8(&code).unwrap().lines().skip(1);
        lines.filter(|line| !line.starts_with(['D', 'I', 'P'])).map(String::from).collect()
    }

    #[test]
    fn swizzles_negation_uniforms_and_a_product_make_one_instruction() {
        let code = instructions("(s (:swizzle k 3 2 1 0)) (p (:multiply x s)) (d (:subtract p k)) (:store c d)");
        assert_eq!(code, ["MAD TEMP[0], IN[0], CONST[0][0].wzyx, -CONST[0][0]", "MOV OUT[0], TEMP[0]", "END"]);
    }

    #[test]
    fn an_exact_product_stays_apart() {
        let code = instructions("(p (:multiply x k :exact t)) (s (:add p x)) (:store c s)");
        assert!(code[0].starts_with("MUL_PRECISE ") && code[1].starts_with("ADD "), "{code:?}");
    }

    #[test]
    fn a_long_chain_takes_two_temporaries() {
        let chain: String = (1..=50).map(|n| format!("(x{n} (:sin x{}))", n - 1)).collect();
        let code = instructions(&format!("(x0 (:abs x)) {chain} (:store c x50)"));
        assert!(code.len() > 200 && code.iter().all(|line| !line.contains("TEMP[2]")));
    }
}
