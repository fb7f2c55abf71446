//! Finding the vertex outputs that transform feedback records.

use core::ops::Range;

use super::{Log, Stop, Tables, Unit};
use crate::csir::pass::PackedLeaf;
use crate::csir::{GlobalId, Scalar, Shape, Space};
use crate::limits::{MAX_CAPTURE_BUFFERS, MAX_CAPTURE_COMPONENTS};
use crate::mem::{HeapVec, List, OutOfMemory};
use crate::platform::Platform;
use crate::program::reflection::CapturedEntry;
use crate::program::{Capture, CaptureMode, CapturedOutput, LinkOptions, OutputSource, WORD_BYTES, split_subscript};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Position,
    PointSize,
    Varying(GlobalId),
}

/// What one of the names stands for.
pub(super) struct Request {
    output: Output,
    shape: Shape,
    elements: Range<u32>,
}

impl Request {
    pub fn varying(&self) -> Option<GlobalId> {
        if let Output::Varying(id) = self.output { Some(id) } else { None }
    }

    fn components(&self) -> u32 {
        self.shape.components() * self.elements.len() as u32
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.output == other.output
            && self.elements.start < other.elements.end
            && other.elements.start < self.elements.end
    }
}

/// Looks the names up and lists them, or logs why they cannot be recorded.
#[inline(never)]
pub(super) fn resolve<'s>(
    vertex: &Unit<'s>,
    options: &LinkOptions,
    tables: &mut Tables,
    log: &mut Log,
) -> Result<List<'s, Request>, Stop> {
    let mut requests = List::<Request>::new(vertex.module.scratch());
    let mut components = 0;
    for name in options.captured.iter().map(HeapVec::as_str) {
        let Some(request) = find(vertex, name) else {
            log.fault_of("transform feedback names no output of numbers, vectors or matrices", name);
            return Err(Stop::Logged);
        };
        components += request.components();
        let fits = match options.capture_mode {
            CaptureMode::Interleaved => components <= MAX_CAPTURE_COMPONENTS,
            CaptureMode::Separate => {
                request.components() <= MAX_CAPTURE_COMPONENTS && requests.len() < MAX_CAPTURE_BUFFERS
            }
        };
        if !fits {
            log.fault_of("transform feedback has no room for this output", name);
        } else if requests.iter().any(|earlier| earlier.overlaps(&request)) {
            log.fault_of("transform feedback names this output twice", name);
        }
        log.verdict()?;
        let name = tables.add_name(name)?;
        tables.captured.push(CapturedEntry { name, shape: request.shape, elements: request.elements.len() as u32 })?;
        requests.push(request)?;
    }
    Ok(requests)
}

fn find(vertex: &Unit, name: &str) -> Option<Request> {
    let floats = |rows| Shape { scalar: Scalar::Float, columns: 1, rows };
    match name {
        "gl_Position" => return Some(Request { output: Output::Position, shape: floats(4), elements: 0..1 }),
        "gl_PointSize" => return Some(Request { output: Output::PointSize, shape: floats(1), elements: 0..1 }),
        _ => (),
    }
    let (name, subscript) = split_subscript(name)?;
    let id = vertex.find(Space::Output, name)?;
    let global = Some(vertex.module.global(id)).filter(|global| global.built_in.is_none())?;
    let elements = match (subscript, vertex.length(global.ty)) {
        (None, length) => 0..length.unwrap_or(1),
        (Some(element), Some(length)) if element < length => element..element + 1,
        (Some(_), _) => return None,
    };
    Some(Request { output: Output::Varying(id), shape: vertex.element_type(global.ty).shape()?, elements })
}

/// Says where each column of the `requests` comes from and goes, once the outputs have their locations.
#[inline(never)]
pub(super) fn lay_out(
    platform: &'static dyn Platform,
    vertex: &Unit,
    requests: &[Request],
    mode: CaptureMode,
    packing: &[PackedLeaf],
) -> Result<Capture, OutOfMemory> {
    let mut capture = Capture { outputs: HeapVec::new(platform), strides: [0; _] };
    for (position, request) in requests.iter().enumerate() {
        let buffer = if mode == CaptureMode::Separate { position } else { 0 };
        let (columns, components) = (u32::from(request.shape.columns), request.shape.rows);
        for column in request.elements.start * columns..request.elements.end * columns {
            let (source, first_component) = match request.output {
                Output::Position => (OutputSource::Position, 0),
                Output::PointSize => (OutputSource::PointSize, 0),
                Output::Varying(id) => {
                    let location = vertex.module.global(id).location.unwrap_or(0) + column;
                    match packing.get(location as usize) {
                        Some(place) => (OutputSource::Location(place.slot), place.first_component),
                        None => (OutputSource::Location(location as u8), 0),
                    }
                }
            };
            let offset = capture.strides[buffer];
            capture.outputs.push(CapturedOutput {
                source,
                first_component,
                components,
                buffer: buffer as u8,
                offset,
            })?;
            capture.strides[buffer] += WORD_BYTES * u32::from(components);
        }
    }
    Ok(capture)
}
