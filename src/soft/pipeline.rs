//! A program, translated, and how its stages connect.

use super::shader::{Port, Row, Shader, Signal, VECTORS, Variant};
use super::simd::{WIDTH, Words};
use crate::Limits;
use crate::backend::{Error, MAX_COLOR_OUTPUTS};
use crate::csir::{BuiltIn, Interpolation};
use crate::mem::{Boxed, Buffer, with_scratch};
use crate::platform::Platform;
use crate::program::{Executable, StageCode};

/// The place of a row in a workspace.
pub(super) type RowIndex = u32;

/// Stands for an output that a shader lacks.
pub(super) static ZEROS: Row = Row([Words([0; WIDTH]); VECTORS]);

/// One scalar that goes from vertices to pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Varying {
    /// Where the vertex shader leaves it, if it does.
    pub source: Option<RowIndex>,
    /// Where the fragment shader wants it.
    pub input: Port,
}

pub(super) struct Pipeline {
    pub vertex: Boxed<Shader>,
    pub fragment: Boxed<Shader>,
    /// Those that the fragment shader reads, in their order in a vertex. The first `smooth` have perspective.
    pub varyings: Buffer<Varying>,
    pub smooth: usize,
    /// The fragment shader's inputs that are no varyings.
    pub built_ins: Buffer<Port>,
    pub position: [Option<RowIndex>; 4],
    pub point_size: Option<RowIndex>,
    /// The red, green, blue and alpha for each attachment.
    pub colors: [[Option<RowIndex>; 4]; MAX_COLOR_OUTPUTS],
    pub depth: Option<RowIndex>,
    pub fragment_coord_from_top: bool,
}

impl Pipeline {
    pub fn new(
        platform: &'static dyn Platform,
        executable: &Executable,
        limits: &Limits,
    ) -> Result<Boxed<Self>, Error> {
        let translate = |code: &StageCode, variant: &Variant| -> Result<_, Error> {
            Ok(with_scratch(platform, executable.scratch_bytes, |scratch| -> Result<_, crate::csir::Error> {
                Ok(Boxed::new(platform, Shader::new(platform, &code.module.thaw(scratch)?, limits, variant)?)?)
            })??)
        };
        let fragment = translate(&executable.stages.fragment, &Variant::WHOLE)?;
        let mut read = Variant { locations: [0; 32], built_ins: true };
        for port in fragment.inputs() {
            if let Signal::Location(location) = port.signal {
                read.locations[usize::from(location)] |= 1 << port.component;
            }
        }
        Self::connect(platform, executable, translate(&executable.stages.vertex, &read)?, fragment)
    }

    #[inline(never)]
    fn connect(
        platform: &'static dyn Platform,
        executable: &Executable,
        vertex: Boxed<Shader>,
        fragment: Boxed<Shader>,
    ) -> Result<Boxed<Self>, Error> {
        let is_varying =
            |port: &Port| matches!(port.signal, Signal::Location(_) | Signal::BuiltIn(BuiltIn::PointCoord));
        let is_smooth = |port: &Port| port.interpolation == Interpolation::Perspective;
        let inputs = || fragment.inputs().iter().copied();
        let smooth = || inputs().filter(is_varying).filter(is_smooth);
        let (mut varyings, mut built_ins) = (Buffer::new(platform), Buffer::new(platform));
        for input in smooth().chain(inputs().filter(|port| is_varying(port) && !is_smooth(port))) {
            varyings.push(Varying { source: output(&vertex, input.signal)[usize::from(input.component)], input })?;
        }
        built_ins.extend(inputs().filter(|port| !is_varying(port)))?;
        let color =
            |at: usize| output(&fragment, Signal::Location(if executable.broadcasts_color { 0 } else { at as u8 }));
        let pipeline = Self {
            varyings,
            smooth: smooth().count(),
            built_ins,
            position: output(&vertex, Signal::BuiltIn(BuiltIn::Position)),
            point_size: output(&vertex, Signal::BuiltIn(BuiltIn::PointSize))[0],
            colors: core::array::from_fn(color),
            depth: output(&fragment, Signal::BuiltIn(BuiltIn::FragmentDepth))[0],
            fragment_coord_from_top: executable.fragment_coord_from_top,
            vertex,
            fragment,
        };
        Ok(Boxed::new(platform, pipeline)?)
    }

    /// The slots of a shaded vertex: its place on the screen, and then the varyings.
    pub fn vertex_slots(&self) -> usize {
        1 + self.varyings.len().div_ceil(4)
    }

    /// Whether a fragment's fate is known only once it is shaded.
    pub fn tests_late(&self) -> bool {
        self.fragment.discards() || self.depth.is_some()
    }
}

/// The row of each component of `signal`.
fn output(shader: &Shader, signal: Signal) -> [Option<RowIndex>; 4] {
    let mut rows = [None; 4];
    for port in shader.outputs().iter().filter(|port| port.signal == signal) {
        rows[usize::from(port.component)] = Some(port.row);
    }
    rows
}
