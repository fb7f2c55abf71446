//! What a draw's state comes down to, and which way its fragments therefore take.

use super::grid::Bounds;
use super::pipeline::Pipeline;
use super::{depth, geometry};
use crate::backend::{
    Attachment, Blend, BlendFactor, Clear, ColorMask, Compare, Cull, Draw, Image, PolygonOffset, QueryId, Samples,
    State, Store, Winding,
};
use crate::csir::Scalar;

/// How the fragments of a pass find their way to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// The nearest one wins, so visibility is settled first, in any order.
    Opaque,
    /// The same, but the shader may discard, so it has to run first.
    Cutout,
    /// One after another.
    Ordered,
    /// It has none, and stands for the clear with this place in the frame.
    Clear(u32),
}

/// The state that neighbouring draws share, without whatever has no effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pass {
    pub state: State,
    pub bounds: Bounds,
    pub route: Route,
    /// Whether each pixel that is covered gets new colours in all attachments, whatever it had.
    pub overwrites: bool,
    /// See [`depth::rounding_for`].
    pub depth_rounding: f32,
    pub samples: Samples,
    /// A bit for each sample that may be covered, if there are several.
    pub sample_mask: u8,
    pub alpha_to_coverage: bool,
    pub query: Option<QueryId>,
}

impl Pass {
    pub fn new(store: &Store, draw: &Draw, pipeline: &Pipeline) -> Self {
        let framebuffer = draw.framebuffer;
        let image = |attachment: &Attachment| store.images.get(attachment.image);
        let mut state = State { cull: Cull::None, front_face: Winding::CounterClockwise, ..*draw.state };
        let mut bounds = Bounds::of_size(framebuffer.width, framebuffer.height).within(draw.viewport.into());
        if let Some(scissor) = state.scissor.take() {
            bounds = bounds.within(scissor.into());
        }
        if !geometry::makes_triangles(draw.primitive) {
            state.polygon_offset = PolygonOffset::default();
        }
        let depth = framebuffer.depth.as_ref().and_then(image);
        simplify_tests(&mut state, depth);
        let replaces = simplify_output(&mut state, store, draw, pipeline);

        let samples = framebuffer.attachments().next().and_then(image).map_or(Samples::One, |image| image.samples);
        let has_samples = samples != Samples::One;
        let has_integers = |image: &Image| image.descriptor.format.scalar() != Scalar::Float;
        let alpha_to_coverage = has_samples
            && draw.raster.alpha_to_coverage
            && !framebuffer.colors[0].as_ref().and_then(image).is_some_and(has_integers);
        let sample_mask = if has_samples { draw.raster.sample_mask } else { u8::MAX };

        let nearest_wins = matches!(state.depth_test, Some(Compare::Less | Compare::LessEqual)) && state.depth_write;
        let any_order = nearest_wins && replaces && state.stencil.is_none() && !has_samples && draw.query.is_none();
        let route = match (any_order, pipeline.tests_late()) {
            (true, false) => Route::Opaque,
            (true, true) => Route::Cutout,
            (false, _) => Route::Ordered,
        };
        let has_tests = state.depth_test.is_some() || state.stencil.is_some() || pipeline.tests_late();
        let overwrites = replaces && state.color_mask.is_all() && !has_tests && !has_samples;
        let depth_rounding = depth.map_or(0.0, |image| depth::rounding_for(image.descriptor.format));
        Self {
            state,
            bounds,
            route,
            overwrites,
            depth_rounding,
            samples,
            sample_mask,
            alpha_to_coverage,
            query: draw.query,
        }
    }

    /// That of `clear`, which has this `place` in the frame.
    pub fn of_clear(clear: &Clear, place: u32, samples: Samples) -> Self {
        let has_colors = clear.colors.iter().any(Option::is_some);
        let color_mask = if has_colors { clear.color_mask } else { ColorMask::empty() };
        Self {
            state: State { color_mask, depth_test: None, ..State::default() },
            bounds: clear.scissor.unwrap_or(clear.framebuffer.whole()).into(),
            route: Route::Clear(place),
            samples,
            sample_mask: u8::MAX,
            alpha_to_coverage: false,
            query: None,
            depth_rounding: 0.0,
            overwrites: false,
        }
    }

    /// Whether anything asks for the fragments that pass the tests.
    #[inline(always)]
    pub fn wants_fragments(&self) -> bool {
        !self.state.color_mask.is_empty() || self.query.is_some()
    }
}

/// Drops the tests that have nothing to test, or can do nothing.
fn simplify_tests(state: &mut State, depth: Option<&Image>) {
    if !depth.is_some_and(|image| image.descriptor.format.has_stencil()) {
        state.stencil = None;
    }
    if depth.is_none() || (state.depth_test == Some(Compare::Always) && !state.depth_write) {
        state.depth_test = None;
    }
    state.depth_write &= state.depth_test.is_some();
}

/// Drops the masking and blending that change nothing. Tells whether the colours that are there then never matter.
fn simplify_output(state: &mut State, store: &Store, draw: &Draw, pipeline: &Pipeline) -> bool {
    let mut writes_all = true;
    let mut channels = ColorMask::empty();
    for (attachment, rows) in draw.framebuffer.colors.iter().zip(&pipeline.colors) {
        let Some(attachment) = attachment else { continue };
        // An attachment that the shader does not write keeps what earlier draws left there.
        if *rows == [None; 4] {
            writes_all = false;
        } else if state.color_mask.is_all() {
            channels = ColorMask::all();
        } else if let Some(image) = store.images.get(attachment.image) {
            let present = image.descriptor.format.layout().channels.into_iter().zip(ColorMask::all());
            channels.extend(present.filter_map(|(channel, bit)| channel.and(Some(bit))));
        }
    }
    if !state.color_mask.intersects(channels) {
        state.color_mask = ColorMask::empty();
    } else if state.color_mask.contains(channels) {
        state.color_mask = ColorMask::all();
    }
    let replacing = Blend::sum(BlendFactor::One, BlendFactor::Zero).color;
    let has_no_effect = |blend: &mut Blend| state.color_mask.is_empty() || [blend.color, blend.alpha] == [replacing; 2];
    state.blend.take_if(has_no_effect);
    state.color_mask.is_empty() || (state.color_mask.is_all() && state.blend.is_none() && writes_all)
}
