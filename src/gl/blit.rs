//! Copies between framebuffers: section 4.3.3.

use super::Gl;
use super::attachment::{DEPTH_POINT, STENCIL_POINT};
use super::clear::aspects;
use super::error::{Result, invalid_operation, require};
use super::limits::DRAW_BUFFERS;
use super::target::Plane;
use crate::backend::{Aspects, Attachment, Blit, Corners, Filter, Rect};

/// One buffer that a blit copies to another.
struct Pair {
    source: Plane,
    target: Plane,
    aspects: Aspects,
}

impl Pair {
    fn check(&self, filter: Filter) -> Result {
        let source = self.source.format;
        let target = self.target.format;
        if self.aspects == Aspects::COLOR {
            let alike = source.storage.scalar() == target.storage.scalar();
            require(alike, invalid_operation("the buffers hold different kinds of number"))?;
            require(
                filter == Filter::Nearest || !source.is_integer(),
                invalid_operation("integers cannot be filtered"),
            )?;
            let resolvable = self.source.samples == 0 || source.matches(target);
            require(resolvable, invalid_operation("samples can only be resolved into the same format"))?;
        } else {
            require(source.storage == target.storage, invalid_operation("the depth and stencil formats differ"))?;
        }
        require(self.source.place != self.target.place, invalid_operation("a buffer cannot be copied to itself"))
    }
}

type Pairs = heapless::Vec<Pair, { DRAW_BUFFERS + 2 }>;

fn corners([x0, y0, x1, y1]: [i32; 4]) -> Corners {
    Corners { start: [x0, y0], end: [x1, y1] }
}

fn is_empty(corners: Corners) -> bool {
    corners.start[0] == corners.end[0] || corners.start[1] == corners.end[1]
}

impl Gl<'_> {
    #[inline(never)]
    pub fn blit(&mut self, from: [i32; 4], to: [i32; 4], mask: u32, filter: Filter) -> Result {
        let aspects = aspects(mask)?;
        let filterable = filter == Filter::Nearest || !aspects.intersects(Aspects::DEPTH | Aspects::STENCIL);
        require(filterable, invalid_operation("depth and stencil cannot be filtered"))?;
        let mut pairs = Pairs::new();
        let whole = self.pair_buffers(aspects, from == to, &mut pairs)?;
        pairs.iter().try_for_each(|pair| pair.check(filter))?;
        let [from, to] = [from, to].map(corners);
        let scissor = self.state.raster.scissored(whole).filter(|_| !is_empty(from) && !is_empty(to));
        let Some(scissor) = scissor else { return Ok(()) };
        for Pair { source, target, aspects } in &pairs {
            if target.format.layout().channels[3].is_some() {
                self.set_spare_alpha(source)?;
            }
            self.device.blit(&Blit {
                context: self.state.id,
                source: source.place,
                from,
                target: target.place,
                to,
                scissor,
                filter,
                aspects: *aspects,
            })?;
        }
        Ok(())
    }

    /// Lists the buffers that both framebuffers have, and gives the extent of the one that is drawn to.
    #[inline(never)]
    fn pair_buffers(&self, aspects: Aspects, in_place: bool, pairs: &mut Pairs) -> Result<Rect> {
        let read = &self.state.framebuffers[self.state.read_framebuffer];
        let draw = &self.state.framebuffers[self.state.draw_framebuffer];
        let sources = self.objects.target(read)?;
        let targets = self.objects.target(draw)?;
        require(targets.samples == 0, invalid_operation("a multisampled framebuffer cannot be copied to"))?;
        require(sources.samples == 0 || in_place, invalid_operation("samples can only be resolved in place"))?;
        pairs.extend((0..=STENCIL_POINT).filter_map(|point| {
            let (source, aspect) = match point {
                DEPTH_POINT => (point, Aspects::DEPTH),
                STENCIL_POINT => (point, Aspects::STENCIL),
                _ => (read.reads_from.filter(|_| draw.draws_to[point])?, Aspects::COLOR),
            };
            let pair = Pair { source: sources.planes[source]?, target: targets.planes[point]?, aspects: aspect };
            aspects.contains(aspect).then_some(pair)
        }));
        if let [.., depth, Pair { aspects: Aspects::STENCIL, .. }] = &mut pairs[..]
            && depth.aspects == Aspects::DEPTH
        {
            depth.aspects |= Aspects::STENCIL;
            pairs.pop();
        }
        Ok(targets.whole())
    }

    /// Copies between two rectangles of one size, each inside its plane.
    pub(super) fn copy_area(
        &mut self,
        source: Attachment,
        from: Rect,
        target: Attachment,
        to: Rect,
        aspects: Aspects,
    ) -> Result {
        let ends = |rect: Rect| corners([rect.x, rect.y, rect.x + rect.width as i32, rect.y + rect.height as i32]);
        let context = self.state.id;
        let filter = Filter::Nearest;
        Ok(self.device.blit(&Blit {
            context,
            source,
            from: ends(from),
            target,
            to: ends(to),
            scissor: to,
            filter,
            aspects,
        })?)
    }
}
