//! What a fragment shader gets must fit the place of its pixel.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Draw, Indices, Primitive};

use crate::drawing::{Canvas, GREEN, link};
use crate::rig::{HEIGHT, Random, VERTEX_SHADER, Vertex, WIDTH, in_order, levels};

/// A program that has a smooth, a linear and a flat varying, and so many more smooth `vectors`. It draws green where all
/// of them agree with the fragment coordinate.
fn checking(vectors: usize, needs_quads: bool) -> chrisgfx::program::Program {
    let varyings = |way| {
        format!(
            "#version 330
            {way} vec4 clip, more[{vectors}]; noperspective {way} vec2 on_screen; flat {way} ivec2 whole;"
        )
    };
    let vertex = "layout(location = 0) in vec4 position;
        void main() {
            gl_Position = clip = position;
            on_screen = position.xy / position.w;
            whole = ivec2(gl_VertexID, -gl_VertexID);
            for (int i = 0; i < more.length(); i++) more[i] = position.wzyx + float(i);
        }";
    let step = if needs_quads { "dFdx(gl_FragCoord.x)" } else { "1.0" };
    let fragment = format!(
        "out vec4 color;
        void main() {{
            vec2 size = vec2({WIDTH}, {HEIGHT}), place = gl_FragCoord.xy / size * 2.0 - 1.0;
            float error = distance(clip / clip.w, vec4(place, gl_FragCoord.z * 2.0 - 1.0, 1.0));
            error += distance(on_screen, place) + abs(clip.w * gl_FragCoord.w - 1.0) + abs({step} - 1.0);
            for (int i = 0; i < more.length(); i++) error += distance(more[i], clip.wzyx + float(i)) / 10.0;
            color = error < 0.002 && whole.x % 3 == 2 && whole.y == -whole.x ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
        }}"
    );
    link(&(varyings("out") + vertex), &(varyings("in") + &fragment))
}

#[test]
fn varyings_of_every_kind_and_number_agree_with_the_fragment_coordinate() {
    let programs = [checking(1, false), checking(6, true), checking(3, false)];
    let routes = [None, Some(in_order())];
    for (host, blend) in levels().flat_map(|host| routes.map(|blend| (host, blend))) {
        let (mut canvas, mut random) = (Canvas::standard(host, &Limits::GENERAL), Random(50));
        let background = canvas.pixels()[0];
        canvas.change(|state| state.blend = blend);
        for program in programs.iter().cycle().take(5) {
            canvas.use_program(program).unwrap();
            canvas.draw_triangles(&random.triangles(40));
        }
        let pixels = canvas.pixels();
        let count = |color| pixels.iter().filter(|&&pixel| pixel == color).count();
        assert_eq!(count(GREEN) + count(background), pixels.len(), "{host:?}, {blend:?}");
        assert!(count(GREEN) > pixels.len() / 2);
    }
}

#[test]
fn primitives_count_from_0_in_each_instance_however_they_are_cut_up() {
    let vertex = VERTEX_SHADER.replace("shade = color;", "gl_Position.y += float(gl_InstanceID) * 40.0 / 71.0;");
    let fragment = "#version 330
        out vec4 color;
        void main() { color = vec4(0.0, 1.0, float(gl_PrimitiveID) / 255.0, 1.0); }";
    // Triangle n of the strip has the centre of column n. Some in the middle cross the far plane.
    let mut strip: Vec<_> = (0..WIDTH + 2).map(|at| Vertex::at(at as f32 - 0.5, at as f32 % 2.0, [0.0; 4])).collect();
    strip[70].position[2] = 1.1;
    for frame_kib in [0, Limits::GENERAL.frame_kib] {
        let mut limits = Limits::GENERAL;
        limits.frame_kib = frame_kib;
        let mut canvas = Canvas::standard(chrisgfx::platform::Host::shared(), &limits);
        canvas.use_program(&link(&vertex, fragment)).unwrap();
        let draw = Draw { primitive: Primitive::TriangleStrip, instances: 3, ..Draw::default() };
        canvas.draw_as(&draw, &strip, Indices::None);
        let (pixels, expected) = (canvas.pixels(), Vec::from_iter((0..WIDTH).map(|column| GREEN | column)));
        assert_eq!(pixels.chunks(WIDTH as usize).filter(|row| **row == expected).count(), 3);
    }
}
