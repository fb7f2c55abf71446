//! Feeding fragment inputs from vertex outputs.

use super::capture::Request;
use super::{Log, Matcher, Stop, Tables, Unit, packing};
use crate::csir::pass::PackedLeaf;
use crate::csir::{self, BuiltIn, Dialect, Global, GlobalId, Member, Name, Packing, Space, Stage};
use crate::limits::Limits;
use crate::mem::{List, OutOfMemory};
use crate::program::PerStage;
use crate::program::reflection::{VaryingEntry, VaryingMasks};

/// A fragment input, and the vertex output that feeds it.
#[derive(Clone, Copy)]
struct Pair {
    output: Option<GlobalId>,
    input: GlobalId,
}

/// How the varyings of a program lie.
pub(super) struct Varyings<'s> {
    pub masks: VaryingMasks,
    /// A bit for each location that the vertex stage must write.
    pub live_outputs: u32,
    /// Empty unless they share slots.
    pub packing: List<'s, PackedLeaf>,
}

/// Gives each fragment input the location of its vertex output, and each such output the interpolation of the input.
#[inline(never)]
pub(super) fn link<'s>(
    units: PerStage<&mut Unit<'s>>,
    captured: &[Request],
    limits: &Limits,
    tables: &mut Tables,
    log: &mut Log,
) -> Result<Varyings<'s>, Stop> {
    let PerStage { vertex, fragment } = units;
    let by_location = vertex.is_nameless() || fragment.is_nameless() || fragment.module.dialect() == Dialect::Csir;
    let places_every_output = by_location || vertex.conventions().keeps_every_varying;
    if by_location {
        fragment.place(Space::Input, limits)?;
    }
    if places_every_output {
        vertex.place(Space::Output, limits)?;
    }
    let pairs = pair_up(vertex, fragment, by_location, log)?;
    check_invariant_built_ins(vertex, fragment, log);
    log.verdict()?;
    let packing = match places_every_output {
        true => List::new(vertex.module.scratch()),
        false => place_needed_outputs(vertex, fragment, &pairs, captured, limits)?,
    };
    let masks = connect(PerStage { vertex, fragment }, &pairs, &packing, tables)?;
    let live_outputs = if places_every_output { masks.read | masks.written } else { u32::MAX };
    Ok(Varyings { masks, live_outputs, packing })
}

/// Finds the output for each input, by its name or else `by_location`, and checks that the two agree.
fn pair_up<'s>(
    vertex: &Unit<'s>,
    fragment: &Unit<'s>,
    by_location: bool,
    log: &mut Log,
) -> Result<List<'s, Pair>, OutOfMemory> {
    let must_be_written = matches!(vertex.module.dialect(), Dialect::Glsl(..=120));
    let must_exist_if_unused = vertex.conventions().keeps_every_varying;
    let (mut pairs, mut types) = (List::new(vertex.module.scratch()), Matcher::new(&vertex.module, &fragment.module));
    for (input, global) in fragment.globals(Space::Input) {
        let name = fragment.link_name(input);
        let mut output = vertex.find(Space::Output, source_name(name));
        if output.is_none() && by_location {
            output = vertex.globals(Space::Output).find(|(_, it)| it.location == global.location).map(|(id, _)| id);
        }
        match output {
            _ if name.starts_with("gl_") => (),
            Some(output) if must_be_written && fragment.uses(input) && !vertex.uses(output) => {
                log.fault_of("missing varying: the vertex shader never writes it", name);
            }
            Some(output) => check_pair(vertex.module.global(output), (fragment, input), &mut types, log)?,
            None if must_exist_if_unused || fragment.uses(input) => {
                log.fault_of("missing varying: the vertex shader has no such output", name);
            }
            None => (),
        }
        pairs.push(Pair { output, input })?;
    }
    Ok(pairs)
}

fn connect(
    units: PerStage<&mut Unit>,
    pairs: &[Pair],
    packing: &[PackedLeaf],
    tables: &mut Tables,
) -> Result<VaryingMasks, Stop> {
    let PerStage { vertex, fragment } = units;
    let slot_of = |location: u32| packing.get(location as usize).map_or(location, |place| place.slot.into());
    let layouts = vertex.layouts(Packing::Slots)?;
    let slots = |output: &Global| {
        let locations = output.location.map_or(0..0, |first| first..first + layouts.slots(output.ty));
        locations.fold(0, |mask, location| mask | 1_u32.unbounded_shl(slot_of(location)))
    };
    let assigned = vertex.globals(Space::Output).filter(|&(id, _)| vertex.uses(id));
    let written = assigned.fold(0, |mask, (_, output)| mask | slots(output));
    let mut read = 0;
    for pair in pairs {
        let mut input = *fragment.module.global(pair.input);
        input.location = pair.output.and_then(|output| vertex.module.global(output).location);
        if let (Some(id), Some(location)) = (pair.output, input.location) {
            let output = Global { interpolation: input.interpolation, ..*vertex.module.global(id) };
            read |= slots(&output);
            vertex.replace(id, output)?;
            let name = tables.add_name(fragment.link_name(pair.input))?;
            tables.varyings.push(VaryingEntry { name, shape: input.ty.shape(), location: slot_of(location) })?;
        }
        fragment.replace(pair.input, input)?;
    }
    Ok(VaryingMasks { read, written })
}

/// What the vertex stage calls the fragment input `name`.
fn source_name(name: &str) -> &str {
    match name {
        "gl_Color" => "gl_FrontColor",
        "gl_SecondaryColor" => "gl_FrontSecondaryColor",
        _ => name,
    }
}

/// Gives locations only to the outputs that are read or captured, so that the others do not count against the limit.
/// If they are too many even so, says how they share slots.
fn place_needed_outputs<'s>(
    vertex: &mut Unit<'s>,
    fragment: &Unit,
    pairs: &[Pair],
    captured: &[Request],
    limits: &Limits,
) -> Result<List<'s, PackedLeaf>, Stop> {
    let (output_layouts, input_layouts) = (vertex.layouts(Packing::Slots)?, fragment.layouts(Packing::Slots)?);
    for id in vertex.module.globals() {
        let global = *vertex.module.global(id);
        if global.space == Space::Output {
            vertex.replace(id, Global { location: None, ..global })?;
        }
    }
    let read = pairs.iter().filter(|pair| fragment.is_active(pair.input));
    let read = read.filter_map(|pair| Some((pair.output?, Some(fragment.module.global(pair.input)))));
    let (limit, mut leaves) = (limits.capped().varyings, List::new(vertex.module.scratch()));
    for (id, input) in read.chain(captured.iter().filter_map(|request| Some((request.varying()?, None)))) {
        let output = *vertex.module.global(id);
        if output.location.is_some() {
            continue;
        }
        vertex.replace(id, Global { location: Some(leaves.len() as u32), ..output })?;
        // The input says how it varies. Its size differs only for `gl_TexCoord`.
        let (unit, varying, slots) = match input {
            Some(input) if input_layouts.slots(input.ty) >= output_layouts.slots(output.ty) => {
                (fragment, input, input_layouts.slots(input.ty))
            }
            _ => (&*vertex, &output, output_layouts.slots(output.ty)),
        };
        check_room(vertex, leaves.len() + slots as usize, limit)?;
        packing::add_leaves(unit, varying, &mut leaves)?;
    }
    packing::pack(vertex, &leaves, limit)
}

/// Places the varyings of a stage as its most obliging partner would: a fragment shader's are those that it reads, and
/// a vertex shader needs none.
pub(super) fn place_alone<'s>(unit: &mut Unit<'s>, limits: &Limits) -> Result<List<'s, PackedLeaf>, Stop> {
    let (scratch, limit) = (unit.module.scratch(), limits.capped().varyings);
    let (layouts, mut leaves) = (unit.layouts(Packing::Slots)?, List::new(scratch));
    let space = if unit.module.stage() == Stage::Vertex { Space::Output } else { Space::Input };
    for id in unit.module.globals() {
        let global = *unit.module.global(id);
        if global.space != space || global.built_in.is_some() {
            continue;
        }
        let is_read = space == Space::Input && unit.is_active(id);
        unit.replace(id, Global { location: is_read.then_some(leaves.len() as u32), ..global })?;
        if is_read {
            check_room(unit, leaves.len() + layouts.slots(global.ty) as usize, limit)?;
            packing::add_leaves(unit, &global, &mut leaves)?;
        }
    }
    packing::pack(unit, &leaves, limit)
}

/// Refuses more leaves than could fit if each were a scalar.
fn check_room(unit: &Unit, leaves: usize, limit: u32) -> Result<(), Stop> {
    csir::within(leaves.div_ceil(4), "varyings", limit).map_err(|error| unit.stop(error))
}

fn check_pair(
    output: &Global,
    (fragment, input): (&Unit, GlobalId),
    types: &mut Matcher,
    log: &mut Log,
) -> Result<(), OutOfMemory> {
    let (name, input) = (fragment.link_name(input), fragment.module.global(input));
    // A file without names has no trustworthy types either.
    if name.is_empty() || (output.name == Name::NONE && !output.block) {
        return Ok(());
    }
    let interpolated_alike = |a: &Member, b: &Member| a.interpolation == b.interpolation;
    if output.block != input.block || !types.matches((output.ty, input.ty), &interpolated_alike)? {
        log.fault_of("type mismatch for varying", name);
    } else if output.interpolation != input.interpolation && fragment.module.dialect() != Dialect::Csir {
        log.fault_of("interpolation mismatch for varying", name);
    } else if output.invariant != input.invariant
        && matches!(fragment.module.dialect(), Dialect::Glsl(_) | Dialect::GlslEs(100))
    {
        log.fault_of("both stages or neither must declare this varying invariant", name);
    }
    Ok(())
}

/// GLSL ES 1.00, section 4.6.4.
fn check_invariant_built_ins(vertex: &Unit, fragment: &Unit, log: &mut Log) {
    let invariant = |unit: &Unit, built_in| unit.built_in(built_in).is_some_and(|id| unit.module.global(id).invariant);
    for (input, output, message) in [
        (BuiltIn::FragmentCoord, BuiltIn::Position, "gl_FragCoord can be invariant only if gl_Position is"),
        (BuiltIn::PointCoord, BuiltIn::PointSize, "gl_PointCoord can be invariant only if gl_PointSize is"),
    ] {
        if fragment.is_es() && invariant(fragment, input) && !invariant(vertex, output) {
            log.fault(format_args!("{message}"));
        }
    }
}
