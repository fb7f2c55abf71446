//! Frame memory follows the work, and drawing goes on with less.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Draw, Indices, Primitive};

use crate::counting::Counting;
use crate::drawing::{Canvas, GREEN};
use crate::rig::{Random, SHADE, assert_same};

#[test]
fn one_triangle_takes_little() {
    let platform = Counting::new(8);
    let mut canvas = Canvas::on(platform, &Limits::GENERAL, 64, 64).unwrap();
    canvas.use_tint([0.0, 1.0, 0.0, 1.0]);
    canvas.fill().unwrap();
    assert_eq!(canvas.pixels(), [GREEN; 64 * 64]);
    assert!(platform.live_bytes() < 256 << 10, "{}", platform.live_bytes());
}

/// Draws a light frame, and then a heavy one for which the platform grants so many more blocks.
fn heavy_after_light(threads: usize, granted: usize) -> (Vec<u32>, bool) {
    let (platform, mut random) = (Counting::new(threads), Random(80));
    let mut canvas = Canvas::standard(platform, &Limits::GENERAL);
    canvas.shade_with(SHADE);
    canvas.draw_triangles(&random.triangles(1));
    canvas.pixels();
    let (context, mesh) = (canvas.context, canvas.mesh(&random.triangles(150), Indices::None));
    platform.run_out_after(granted);
    for primitive in [Primitive::Triangles, Primitive::Lines, Primitive::Points].repeat(4) {
        let draw = Draw { primitive, ..Draw::default() };
        canvas.client().draw_with(context, mesh, &draw).unwrap();
    }
    (canvas.pixels(), platform.has_failed())
}

#[test]
fn refused_blocks_do_not_change_the_picture() {
    let (expected, _) = heavy_after_light(1, 1000);
    for (threads, granted) in [(1, 0), (1, 3), (1, 7), (2, 12)] {
        let (pixels, has_failed) = heavy_after_light(threads, granted);
        assert!(has_failed);
        assert_same(&pixels, &expected, &format!("{threads} threads with {granted} blocks"));
    }
}
