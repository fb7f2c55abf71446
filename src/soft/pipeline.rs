//! A program, translated, and how its stages connect.

use super::shader::pattern::TintPattern;
use super::shader::{IoScalar, Shader, Signal, SpareRow, Variant};
use super::simd::encoder::Encoding;
use super::simd::{Level, Operands, RowId, WIDTH};
use crate::Limits;
use crate::backend::{Error, MAX_COLOR_OUTPUTS};
use crate::csir::{BuiltIn, Interpolation};
use crate::mem::{Boxed, HeapVec, OutOfMemory, with_scratch};
use crate::platform::Platform;
use crate::program::{Executable, OutputSource, StageCode};

/// One scalar that goes from vertices to pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Varying {
    /// Where it is once the vertex is shaded and placed.
    pub source: RowId,
    /// Where the fragment shader wants it.
    pub input: IoScalar,
}

/// Four varyings that are interpolated alike. The last ones may be padding.
pub(super) type VaryingSlot = [Varying; 4];

impl Varying {
    #[inline(always)]
    pub fn is_padding(&self) -> bool {
        self.input.row == Operands::UNWANTED
    }
}

/// What is worked out for each triangle that shows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Interpolated {
    /// The smooth varyings, and if there are any, 1 / w before them.
    pub numbers: u8,
    /// Whether it takes equations without perspective: for linear varyings, or for the fragment coordinate's z or w.
    pub on_screen: bool,
}

impl Interpolated {
    /// What is enough for both.
    pub fn with(self, other: Self) -> Self {
        Self { numbers: self.numbers.max(other.numbers), on_screen: self.on_screen | other.on_screen }
    }
}

/// Where the vertex shader wants the components of one attribute.
#[derive(Clone, Copy, Debug)]
pub(super) struct AttributeRows {
    pub location: u8,
    pub rows: [RowId; 4],
}

/// One scalar that transform feedback copies.
#[cfg(feature = "gles")]
#[derive(Clone, Copy, Debug)]
pub(super) struct CapturedWord {
    pub source: RowId,
    pub buffer: u8,
    /// The bytes before it in a vertex's record, and those of the whole record.
    pub offset: u32,
    pub stride: u32,
}

pub(super) struct Pipeline {
    pub vertex: Boxed<Shader>,
    pub fragment: Boxed<Shader>,
    /// Those that the vertex shader reads. Inputs that share a location each have their own.
    pub attributes: HeapVec<AttributeRows>,
    pub vertex_index: Option<RowId>,
    pub instance_index: Option<RowId>,
    #[cfg(feature = "gles")]
    pub captured: HeapVec<CapturedWord>,
    /// Those that the fragment shader reads, in their order in a vertex: smooth ones, which have perspective, linear ones
    /// and flat ones. Each kind is padded to whole slots.
    pub varyings: HeapVec<Varying>,
    pub first_linear: usize,
    pub first_flat: usize,
    pub interpolated: Interpolated,
    /// The row for each of its numbers, padded to whole vectors.
    pub smooth_rows: HeapVec<RowId>,
    /// The same with only those that are taken at the centroid. Empty if none is.
    pub centroid_rows: HeapVec<RowId>,
    /// Which of them are the components of `gl_PointCoord`.
    pub point_coord: [Option<usize>; 2],
    /// Whether one of them is `gl_PrimitiveID`, so that primitives cannot share vertices.
    pub numbers_primitives: bool,
    /// The fragment shader's other inputs.
    pub built_ins: HeapVec<IoScalar>,
    pub position: [RowId; 4],
    pub point_size: RowId,
    /// The red, green, blue and alpha for each attachment.
    pub colors: [[Option<RowId>; 4]; MAX_COLOR_OUTPUTS],
    pub depth: Option<RowId>,
    /// That of the fragment shader, whose inputs go by their places among the varyings.
    pub pattern: Option<TintPattern>,
    pub fragment_coord_from_top: bool,
}

impl Pipeline {
    pub fn new(
        platform: &'static dyn Platform,
        executable: &Executable,
        limits: &Limits,
        level: Level,
    ) -> Result<Boxed<Self>, Error> {
        let translate = |code: &StageCode, variant: &Variant| -> Result<_, Error> {
            Ok(with_scratch(platform, executable.scratch_bytes, |scratch| {
                Shader::new(platform, &code.module.thaw(scratch)?, limits, variant)
            })??)
        };
        let whole = Variant { encoding: Encoding::of(level).filter(|_| platform.runs_code()), ..Variant::WHOLE };
        let fragment = translate(&executable.stages.fragment, &Variant { opaque_alpha: false, ..whole })?;
        let mut read = Variant { locations: [0; 32], ..whole };
        for port in fragment.inputs() {
            if let Signal::Location(location) = port.signal {
                read.locations[usize::from(location)] |= 1 << port.component;
            }
        }
        for output in executable.capture.outputs.iter() {
            if let OutputSource::Location(location) = output.source {
                read.locations[usize::from(location)] |= ((1 << output.components) - 1) << output.first_component;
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
        let mut varyings = HeapVec::new(platform);
        let first_linear = add_varyings(&mut varyings, &vertex, &fragment, Interpolation::Perspective)?;
        let first_flat = add_varyings(&mut varyings, &vertex, &fragment, Interpolation::Linear)?;
        add_varyings(&mut varyings, &vertex, &fragment, Interpolation::Flat)?;
        let mut built_ins = HeapVec::new(platform);
        built_ins.extend(fragment.inputs().iter().copied().filter(|input| interpolation_of(input).is_none()))?;
        let smooth = &varyings[..varyings[..first_linear].partition_point(|varying| !varying.is_padding())];
        let find = |built_in, component| {
            let wanted = (Signal::BuiltIn(built_in), component);
            varyings.iter().position(|it| !it.is_padding() && (it.input.signal, it.input.component) == wanted)
        };
        let color =
            |at: usize| output(&fragment, Signal::Location(if executable.broadcasts_color { 0 } else { at as u8 }));
        let input =
            |built_in| vertex.inputs().iter().find(|it| it.signal == Signal::BuiltIn(built_in)).map(|it| it.row);
        let place_of = |row| varyings.iter().position(|varying| varying.input.row == row).map(|place| place as u16);
        let pipeline = Self {
            pattern: fragment.pattern.and_then(|pattern| pattern.renumbered(place_of)),
            attributes: attributes(platform, &vertex)?,
            vertex_index: input(BuiltIn::VertexIndex),
            instance_index: input(BuiltIn::InstanceIndex),
            #[cfg(feature = "gles")]
            captured: captured(platform, executable, &vertex)?,
            first_linear,
            first_flat,
            interpolated: Interpolated {
                numbers: if smooth.is_empty() { 0 } else { 1 + smooth.len() as u8 },
                on_screen: first_linear < first_flat || built_ins.iter().any(|input| input.component >= 2),
            },
            smooth_rows: rows_by_number(platform, smooth, |_| true)?,
            centroid_rows: rows_by_number(platform, smooth, |input| input.at_centroid)?,
            point_coord: [find(BuiltIn::PointCoord, 0), find(BuiltIn::PointCoord, 1)],
            numbers_primitives: find(BuiltIn::PrimitiveId, 0).is_some(),
            varyings,
            built_ins,
            position: output(&vertex, Signal::BuiltIn(BuiltIn::Position)).map(or_zeros),
            point_size: or_zeros(output(&vertex, Signal::BuiltIn(BuiltIn::PointSize))[0]),
            colors: core::array::from_fn(color),
            depth: output(&fragment, Signal::BuiltIn(BuiltIn::FragmentDepth))[0],
            fragment_coord_from_top: executable.fragment_coord_from_top,
            vertex,
            fragment,
        };
        Ok(Boxed::new(platform, pipeline)?)
    }

    #[inline(always)]
    pub fn slots(&self) -> &[VaryingSlot] {
        self.varyings.as_chunks().0
    }

    /// Whether the fragment shader has any inputs but smooth varyings at the centres of its pixels.
    #[inline(always)]
    pub fn has_other_inputs(&self) -> bool {
        self.first_linear < self.varyings.len() || !self.built_ins.is_empty() || !self.centroid_rows.is_empty()
    }

    /// The slots of a shaded vertex: its place on the screen, and then the varyings.
    pub fn vertex_slots(&self) -> usize {
        1 + self.slots().len()
    }

    /// Whether a fragment's fate is known only once it is shaded.
    pub fn tests_late(&self) -> bool {
        self.fragment.discards() || self.depth.is_some()
    }
}

#[inline(never)]
fn attributes(platform: &'static dyn Platform, vertex: &Shader) -> Result<HeapVec<AttributeRows>, OutOfMemory> {
    let mut attributes = HeapVec::<AttributeRows>::new(platform);
    for input in vertex.inputs() {
        let (Signal::Location(location), component) = (input.signal, usize::from(input.component)) else { continue };
        let has_room = |it: &AttributeRows| it.location == location && it.rows[component] == Operands::UNWANTED;
        let at = attributes.iter().position(has_room).unwrap_or(attributes.len());
        if at == attributes.len() {
            attributes.push(AttributeRows { location, rows: [Operands::UNWANTED; 4] })?;
        }
        attributes[at].rows[component] = input.row;
    }
    Ok(attributes)
}

#[cfg(feature = "gles")]
#[inline(never)]
fn captured(
    platform: &'static dyn Platform,
    executable: &Executable,
    vertex: &Shader,
) -> Result<HeapVec<CapturedWord>, OutOfMemory> {
    let mut words = HeapVec::new(platform);
    for captured in executable.capture.outputs.iter() {
        let signal = match captured.source {
            OutputSource::Position => Signal::BuiltIn(BuiltIn::Position),
            OutputSource::PointSize => Signal::BuiltIn(BuiltIn::PointSize),
            OutputSource::Location(location) => Signal::Location(location),
        };
        let (buffer, stride) = (captured.buffer, executable.capture.strides[usize::from(captured.buffer)]);
        let rows = output(vertex, signal).into_iter().skip(captured.first_component.into());
        for (row, offset) in rows.take(captured.components.into()).zip((captured.offset..).step_by(size_of::<u32>())) {
            words.push(CapturedWord { source: or_zeros(row), buffer, offset, stride })?;
        }
    }
    Ok(words)
}

/// How a fragment shader's `input` is interpolated, if vertices carry it.
fn interpolation_of(input: &IoScalar) -> Option<Interpolation> {
    match input.signal {
        Signal::Location(_) => Some(input.interpolation),
        Signal::BuiltIn(BuiltIn::PointCoord) => Some(Interpolation::Perspective),
        Signal::BuiltIn(BuiltIn::PrimitiveId) => Some(Interpolation::Flat),
        Signal::BuiltIn(_) => None,
    }
}

/// Adds those of one `kind`, in whole slots. Gives how many there are then.
fn add_varyings(
    varyings: &mut HeapVec<Varying>,
    vertex: &Shader,
    fragment: &Shader,
    kind: Interpolation,
) -> Result<usize, OutOfMemory> {
    for &input in fragment.inputs().iter().filter(|input| interpolation_of(input) == Some(kind)) {
        let source = match input.signal {
            Signal::BuiltIn(BuiltIn::PrimitiveId) => SpareRow::PrimitiveNumbers.id(),
            signal => or_zeros(output(vertex, signal)[usize::from(input.component)]),
        };
        varyings.push(Varying { source, input: IoScalar { interpolation: kind, ..input } })?;
    }
    if let Some(&last) = varyings.last() {
        let padding = Varying { source: or_zeros(None), input: IoScalar { row: Operands::UNWANTED, ..last.input } };
        varyings.resize(varyings.len().next_multiple_of(4), padding)?;
    }
    Ok(varyings.len())
}

/// The rows of those `smooth` varyings that are `wanted`, each at its number. Empty if none is.
#[inline(never)]
fn rows_by_number(
    platform: &'static dyn Platform,
    smooth: &[Varying],
    wanted: fn(&IoScalar) -> bool,
) -> Result<HeapVec<RowId>, OutOfMemory> {
    let mut rows = HeapVec::new(platform);
    for (at, varying) in smooth.iter().enumerate().filter(|(_, varying)| wanted(&varying.input)) {
        rows.resize((1 + smooth.len()).next_multiple_of(WIDTH), Operands::UNWANTED)?;
        rows[1 + at] = varying.input.row;
    }
    Ok(rows)
}

fn or_zeros(row: Option<RowId>) -> RowId {
    row.unwrap_or(SpareRow::Zeros.id())
}

/// The row of each component of `signal`.
fn output(shader: &Shader, signal: Signal) -> [Option<RowId>; 4] {
    let mut rows = [None; 4];
    for port in shader.outputs().iter().filter(|port| port.signal == signal) {
        rows[usize::from(port.component)] = Some(port.row);
    }
    rows
}
