//! What a draw's state comes down to, and which way its fragments therefore take.

use super::geometry;
use super::grid::Bounds;
use super::pipeline::Pipeline;
use crate::backend::{ColorMask, Compare, Cull, Draw, Format, Framebuffer, PolygonOffset, State, Store, Winding};

/// How the fragments of a pass find their way to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// The nearest one wins, so visibility is settled first, in any order.
    Opaque,
    /// The same, but the shader may discard, so it has to run first.
    Cutout,
    /// One after another.
    Ordered,
}

/// The state that neighbouring draws share, without whatever has no effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pass {
    pub state: State,
    pub bounds: Bounds,
    pub route: Route,
}

impl Pass {
    pub fn new(store: &Store, draw: &Draw, pipeline: &Pipeline) -> Self {
        let Framebuffer { width, height, colors, depth } = draw.framebuffer;
        let mut state = State { cull: Cull::None, front_face: Winding::CounterClockwise, ..*draw.state };
        let mut bounds = Bounds::of_size(*width, *height).within(draw.viewport.into());
        if let Some(scissor) = state.scissor.take() {
            bounds = bounds.within(scissor.into());
        }
        let format = || Some(store.images.get((*depth)?.image)?.descriptor.format);
        state.stencil = state.stencil.filter(|_| format() == Some(Format::Depth24Stencil8));
        state.depth_test = state.depth_test.filter(|_| depth.is_some());
        state.depth_write &= state.depth_test.is_some();
        if !geometry::makes_triangles(draw.primitive) {
            state.polygon_offset = PolygonOffset::default();
        }
        // An attachment that the shader does not write keeps what earlier draws left there.
        let written = || {
            colors.iter().zip(&pipeline.colors).filter(|(color, _)| color.is_some()).map(|(_, rows)| *rows != [None; 4])
        };
        if !written().any(|written| written) {
            state.color_mask = ColorMask::empty();
        }
        let replaces = state.color_mask.is_all() && state.blend.is_none() && written().all(|written| written);
        let nearest_wins = matches!(state.depth_test, Some(Compare::Less | Compare::LessEqual)) && state.depth_write;
        let any_order = nearest_wins && state.stencil.is_none() && (replaces || state.color_mask.is_empty());
        let route = match (any_order, pipeline.tests_late()) {
            (true, false) => Route::Opaque,
            (true, true) => Route::Cutout,
            (false, _) => Route::Ordered,
        };
        Self { state, bounds, route }
    }
}
