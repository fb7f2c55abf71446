//! Writing and destroying what waiting draws use.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Format, Indices, Region, TextureDescriptor, Usage};
use zerocopy::IntoBytes;

use crate::counting::Counting;
use crate::drawing::*;

const COLUMNS: u32 = 24;

/// Draws each column with new vertices and a new texel, in the same mesh and texture. Gives how often pixels were drawn.
fn stream(canvas: &mut Canvas, platform: &Counting, side: u32) -> usize {
    let fragment =
        "#version 330\nuniform sampler2D image; out vec4 c; void main() { c = texelFetch(image, ivec2(0), 0); }";
    canvas.use_program(&link(PLAIN_VERTEX, fragment)).unwrap();
    let (context, target, mut client) = (canvas.context, canvas.target, canvas.client());
    let descriptor = TextureDescriptor::d2(Format::Bgra8, side, side);
    let (mesh, texture) = (client.create_mesh(Usage::Stream).unwrap(), client.create_texture(&descriptor).unwrap());
    client.bind_texture(context, 0, Some(texture)).unwrap();
    let rounds = platform.parallel_calls();
    for column in 0..COLUMNS {
        let [left, right] = [column, column + 1].map(|x| 2.0 * x as f32 / COLUMNS as f32 - 1.0);
        let corners = [[left, -1.0, 0.0], [right, -1.0, 0.0], [right, 1.0, 0.0], [left, 1.0, 0.0]];
        client.upload_mesh(mesh, &XYZ, corners.as_bytes(), Indices::U16(&[0, 1, 2, 0, 2, 3])).unwrap();
        client
            .write_texture(texture, Region { width: 1, height: 1, ..descriptor.level(0) }, column.as_bytes())
            .unwrap();
        client.draw(context, mesh).unwrap();
    }
    client.destroy_mesh(mesh).and(client.destroy_texture(texture)).unwrap();
    let rounds = platform.parallel_calls() - rounds;
    let (width, height) = client.target_size(target).unwrap();
    assert_eq!(canvas.pixels(), (0..width * height).map(|at| at % COLUMNS).collect::<Vec<_>>());
    rounds
}

#[test]
fn each_draw_keeps_what_it_was_given_and_nothing_is_drawn_early() {
    let platform = Counting::new(2);
    let mut canvas = Canvas::on(platform, &Limits::GENERAL, COLUMNS, 300).unwrap();
    assert_eq!(stream(&mut canvas, platform, 4), 0);
    assert!(platform.parallel_calls() > 0, "drawing does not show in this count");
}

#[test]
fn a_part_of_a_large_texture_or_little_room_has_the_waiting_draws_drawn() {
    for (side, frame_kib) in [(512, 12 << 10), (100, 128)] {
        let (platform, mut limits) = (Counting::new(2), Limits::GENERAL);
        limits.frame_kib = frame_kib;
        stream(&mut Canvas::on(platform, &limits, COLUMNS, 300).unwrap(), platform, side);
    }
}
